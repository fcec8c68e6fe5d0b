// What only V8's inspector can do with a function. Within one thread it answers at once, and opens no port.

/** The global through which values pass to and from the inspector. */
const HANDOVER = "callsheet.inspected";
const HANDOVER_CODE = `globalThis[Symbol.for("${HANDOVER}")]`;

/** @type {{fn?: Function, scopes: any[], listeners: (() => void)[]}} */
const handover = { scopes: [], listeners: [] };
/** @type {import("node:inspector").Session | undefined} */
let session;

/**
 * A function's closures, innermost first.
 * @param {Function} fn
 */
function scopesOf(fn) {
  handover.scopes = [];
  withId(fn, (objectId) => {
    /** @type {{name: string, value: any}[]} */
    const hidden = post("Runtime.getProperties", { objectId, ownProperties: true }).internalProperties ?? [];
    const list = hidden.find((property) => property.name === "[[Scopes]]")?.value;
    const functionDeclaration = `function () { ${HANDOVER_CODE}.scopes = Array.from(this, (scope) => scope.object) }`;
    if (list) post("Runtime.callFunctionOn", { objectId: list.objectId, functionDeclaration });
  });
  return handover.scopes;
}

/**
 * Has `listener` called before the first line of this function, and of any other closure of the same code.
 * @param {Function} fn
 * @param {() => void} listener
 */
function beforeEachCall(fn, listener) {
  withId(fn, (objectId) => {
    // A breakpoint whose condition is never true does not pause.
    const condition = `void ${HANDOVER_CODE}.listeners[${handover.listeners.push(listener) - 1}]()`;
    post("Debugger.enable", {});
    post("Debugger.setBreakpointOnFunctionCall", { objectId, condition });
  });
}

/**
 * Does nothing in a Node that was built without the inspector.
 * @param {Function} fn
 * @param {(objectId: string) => void} use Is given the inspector's id for the function.
 */
function withId(fn, use) {
  if (!process.features.inspector) return;
  if (!session) {
    session = new (require("node:inspector").Session)();
    session.connect();
    Object.defineProperty(globalThis, Symbol.for(HANDOVER), { value: handover });
  }
  handover.fn = fn;
  use(post("Runtime.evaluate", { expression: `${HANDOVER_CODE}.fn`, objectGroup: HANDOVER }).result.objectId);
  post("Runtime.releaseObjectGroup", { objectGroup: HANDOVER });
}

/**
 * @param {string} method
 * @param {object} parameters
 * @returns {any}
 */
function post(method, parameters) {
  let answer;
  session?.post(method, parameters, (_, given) => (answer = given));
  return answer;
}

exports.beforeEachCall = beforeEachCall;
exports.scopesOf = scopesOf;
