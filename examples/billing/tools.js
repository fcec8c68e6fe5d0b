const cents = (amount) => Math.round(amount * 100);

export function refund_issue({ invoiceId, amount }, { db, user, now }) {
  const invoice = db.get("invoices", invoiceId);
  if (!invoice) throw new ToolError("there is no such invoice", { kind: "not_found" });
  if (invoice.status !== "Paid") throw new ToolError("only a paid invoice can be refunded");

  const earlier = db.find("refunds", { invoiceId });
  const refunded = earlier.reduce((sum, refund) => sum + cents(refund.amount), 0);
  if (refunded + cents(amount) > cents(invoice.amount)) {
    throw new ToolError("the refunds would exceed what was paid");
  }

  let n = 1;
  while (db.get("refunds", `REF-${n}`)) n += 1;
  const refund = { id: `REF-${n}`, invoiceId, amount, issuedBy: user.id, issuedAt: now };
  db.put("refunds", refund.id, refund);
  return refund;
}
