// promptfoo's JavaScript assertions, each as a function that a case names under `custom`.

/**
 * Reads what an assertion returned as promptfoo does. A number passes if it reaches the threshold, or else is above 0.
 * @param {boolean | number | {pass: boolean, reason?: string}} result
 * @param {number | null} threshold
 * @param {boolean} isNegated
 * @returns {{pass: boolean, reason: string}}
 */
export function verdict(result, threshold, isNegated) {
  let passes;
  if (typeof result === "boolean") passes = result;
  else if (typeof result === "number") passes = threshold === null ? result > 0 : result >= threshold;
  else if (typeof result?.pass === "boolean") passes = result.pass;
  else throw new TypeError("an assertion must return a boolean, a number or {pass}");
  return { pass: passes !== isNegated, reason: `the assertion returned ${JSON.stringify(result)}` };
}
