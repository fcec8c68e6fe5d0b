// `tools.wrap(fn)`: swaps the body of a tool that no known framework runs.

const { isAsyncFunction } = require("node:util").types;
const { parameterNames } = require("./arguments.cjs");
const { beforeEachCall } = require("./inspector.cjs");
const { isPlainObject } = require("./reply.cjs");

/** @type {WeakSet<Function>} An adapter may wrap a function in place, and then does so again in each turn. */
const wrappers = new WeakSet();
/** @type {Set<string>} The code of the functions that are guarded. */
const guarded = new Set();
/** @type {string | undefined} The code of the live function that a wrapper is calling. */
let starting;

/**
 * @param {Function} body
 * @param {string | undefined} givenName
 * @param {import("./own_tools.cjs").OwnTools} own
 */
function wrap(body, givenName, own) {
  const name = givenName ?? body?.name;
  if (typeof body !== "function" || typeof name !== "string" || name === "") {
    throw new TypeError(
      'tools.wrap takes a function, and its name in tools.yaml if that differs: tools.wrap(fn, "name")',
    );
  }
  if (wrappers.has(body) && body.name === name) return body;
  const details = own.toolDetails[name] ?? { properties: {}, required: [], takes_others: true };
  const parameters = parameterNames(body);

  /** @type {(this: unknown, ...values: unknown[]) => unknown} */
  const call = function (...values) {
    const run = () => {
      starting = String(body);
      try {
        return body.apply(this, values);
      } finally {
        starting = undefined;
      }
    };
    return own.isRunning(name) ? run() : own.call(name, argumentsOf(values, parameters, details), run);
  };
  /** @type {typeof call} */
  const callAsync = async function (...values) {
    return call.apply(this, values);
  };
  const wrapper = Object.assign(isAsyncFunction(body) ? callAsync : call, body);
  Object.defineProperties(wrapper, { name: { value: name }, length: { value: body.length } });
  wrappers.add(wrapper);
  if (own.suiteTools[name] === "mocked") guard(body, name, own);
  own.claimForGood({ tools: [name] });
  return wrapper;
}

/**
 * Stops the run if the agent calls the real function all the same, since a function cannot be changed in place.
 * @param {Function} body
 * @param {string} name
 * @param {import("./own_tools.cjs").OwnTools} own
 */
function guard(body, name, own) {
  const code = `${name} ${body}`;
  if (guarded.has(code)) return;
  guarded.add(code);
  beforeEachCall(body, () => {
    // A live tool's function may have come from the same factory.
    if (starting === String(body)) return;
    own.unfit(
      `the agent called the real \`${name}\`, and was stopped: \`tools.wrap(fn)\` gives a new function, ` +
        "which must be put where the agent looks for the old one",
    );
  });
}

/**
 * The tool's arguments by name, from a function that takes them as one object or one by one.
 * @param {unknown[]} values
 * @param {string[]} parameters The function's names for them.
 * @param {import("./own_tools.cjs").ToolDetails} details
 */
function argumentsOf(values, parameters, details) {
  const properties = Object.keys(details.properties);
  if (properties.length === 0) {
    if (isPlainObject(values[0])) return values[0];
    return Object.fromEntries(parameters.slice(0, values.length).map((name, place) => [name, values[place]]));
  }
  // What the schema does not name is the agent's own, such as a client that holds a key.
  const bare = (/** @type {string} */ name) => name.replace(/[-_]/g, "").toLowerCase();
  const named = parameters.map((name) => properties.find((property) => bare(property) === bare(name)));
  const hasNames = named.some((name) => name !== undefined);
  const holdsArguments = (/** @type {unknown} */ value, /** @type {number} */ place) => {
    const keys = isPlainObject(value) ? Object.keys(Object(value)) : [];
    if (hasNames) return place === 0 && keys.some((key) => key === named[0]);
    return keys.some((key) => properties.includes(key));
  };
  const whole = values.find(holdsArguments) ?? (!hasNames && isPlainObject(values[0]) && isAllObjects(values) && {});
  if (whole) {
    return Object.fromEntries(
      Object.entries(whole).filter(([name]) => details.takes_others || properties.includes(name)),
    );
  }
  // A parameter with another name takes the next that is left: once some names agree, only a required one.
  const left = properties.filter((name) => !named.includes(name) && (!hasNames || details.required.includes(name)));
  /** @type {Record<string, unknown>} */
  const args = {};
  for (const [place, value] of values.entries()) {
    const name = named[place] ?? (mayFill(value, details.properties[left[0]]) ? left.shift() : undefined);
    if (name !== undefined) args[name] = value;
  }
  return args;
}

/** @param {unknown[]} values */
function isAllObjects(values) {
  return values.every((value) => typeof value === "object");
}

/**
 * A client or a context is not the text or number that the schema has next.
 * @param {unknown} value
 * @param {any} schema
 */
function mayFill(value, schema) {
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Date) return true;
  return isPlainObject(value) && [schema?.type ?? "object"].flat().includes("object");
}

exports.wrap = wrap;
