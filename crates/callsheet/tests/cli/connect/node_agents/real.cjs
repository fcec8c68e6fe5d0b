// The real tools of the agents beside this file. Each leaves a line in a file when it runs.
const { appendFileSync } = require("node:fs");
const { z } = require("zod");

/** @param {string} name */
exports.body = (name) => async () => {
  appendFileSync("real.log", `${name}\n`);
  return `really ran ${name}`;
};
exports.refundInput = z.object({ orderId: z.string(), amount: z.number() });
// The body gets cents, but the world must get what the model sent.
exports.centsInput = exports.refundInput.extend({ amount: z.number().overwrite((amount) => amount * 100) });
exports.searchInput = z.object({ query: z.string() });
