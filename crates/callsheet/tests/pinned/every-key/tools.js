export function count(_, { db }) {
  return db.all("orders").length;
}
