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
  const properties = Object.keys(own.propertiesOf(name));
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
    return own.isRunning(name) ? run() : own.call(name, argumentsOf(values, parameters, properties), run);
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
 * @param {string[]} properties The names in the tool's schema. A live tool's are not known here.
 */
function argumentsOf(values, parameters, properties) {
  const bare = (/** @type {string} */ name) => name.replace(/[-_]/g, "").toLowerCase();
  const named = parameters.map((name) => properties.find((property) => bare(property) === bare(name)));
  const [first] = values;
  if (isPlainObject(first)) {
    const holdsItself = named[0] !== undefined && Object.hasOwn(Object(first), named[0]);
    if (named[0] === undefined || holdsItself) return first;
  }
  // A parameter with another name takes the schema's next that is left. What is left over, such as a client, is no argument.
  const left = properties.filter((property) => !named.includes(property));
  const pairs = values.map((value, place) => [
    properties.length > 0 ? (named[place] ?? left.shift()) : parameters[place],
    value,
  ]);
  return Object.fromEntries(pairs.filter(([name]) => name !== undefined));
}

exports.wrap = wrap;
