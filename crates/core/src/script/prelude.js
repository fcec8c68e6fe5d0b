// Runs before every call of a suite's script. It takes away the machine's clock, time zone and
// randomness, and gives the script `db` and `ToolError`.

class ToolError extends Error {
  constructor(message, { kind = "failed" } = {}) {
    super(message);
    this.kind = String(kind);
  }
}
globalThis.ToolError = ToolError;

const unavailable = (what, instead) => () => {
  throw new Error(`${what} is not available in a script: ${instead}`);
};
Math.random = unavailable("Math.random", "a trial must be repeatable");
const noClock = unavailable("The machine's clock", "use `now`");

const RealDate = Date;
const hasZone = /\d:\d\d(:\d\d(\.\d+)?)?\s*(Z|GMT|UTC|[+-]\d)|^\d{4}(-\d\d){0,2}$/i;
const parse = (text) => RealDate.parse(hasZone.test(text) ? text : /^\d{4}-/.test(text) ? `${text}Z` : `${text} GMT`);
globalThis.Date = class extends RealDate {
  constructor(...parts) {
    if (parts.length === 0) noClock();
    super(parts.length > 1 ? RealDate.UTC(...parts) : typeof parts[0] === "string" ? parse(parts[0]) : parts[0]);
  }
  static now = noClock;
  static parse = parse;
  getTimezoneOffset() {
    return 0;
  }
};
const dates = Date.prototype;
for (const part of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds"]) {
  dates[`get${part}`] = dates[`getUTC${part}`];
  dates[`set${part}`] = dates[`setUTC${part}`];
}
dates.getDay = dates.getUTCDay;
dates.toString = dates.toLocaleString = dates.toUTCString;
dates.toDateString = dates.toLocaleDateString = function () {
  return this.toISOString().slice(0, 10);
};
dates.toTimeString = dates.toLocaleTimeString = function () {
  return this.toISOString().slice(11, 19);
};

// Values cross to Rust as JSON text, and what comes back is a copy.
export function invoke(tool, input, store) {
  const { args, user, now } = JSON.parse(input);
  const ask = (verb, collection, id, value) =>
    store(verb, String(collection), String(id), JSON.stringify(value) ?? "null");
  const db = {
    get: (collection, id) => ask("get", collection, id),
    all: (collection) => ask("find", collection, "", {}),
    find: (collection, where = {}) => ask("find", collection, "", where),
    entries: (collection, where = {}) => ask("entries", collection, "", where),
    put: (collection, id, record) => ask("put", collection, id ?? "", record),
    delete: (collection, id) => ask("delete", collection, id),
  };
  try {
    const result = tool(args, { db, user, now });
    if (result instanceof Promise) throw new Error("a tool's function must not be async");
    return JSON.stringify({ result: result ?? null });
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return JSON.stringify({ error: { kind: error.kind, message: error.message } });
  }
}
