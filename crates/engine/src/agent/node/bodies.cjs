// What can be told about a tool's body without running it.

const { scopesOf } = require("./inspector.cjs");

/** How many functions the search for a way to the world reads. */
const MAX_FUNCTIONS = 60;
const MAX_DEPTH = 12;

/**
 * Whether a body names one of the world's tools or the trial's address, itself or through what it calls.
 * Such a body is the agent's client for the world, and its timeouts and retries are under test. Only the
 * names in its code are followed, so that it does not count for all that merely lies beside it.
 * @param {unknown} body
 * @param {(value: unknown, names: Set<string>) => boolean} isWorld
 */
function leadsToWorld(body, isWorld) {
  const read = new Set();
  /** @type {(value: any, names: Set<string>, owner: unknown, depth: number) => boolean} */
  const search = (value, names, owner, depth) => {
    if (isWorld(value, names)) return true;
    if (depth === MAX_DEPTH || Object(value) !== value || value === globalThis || read.has(value)) return false;
    if (typeof value !== "function") {
      // The search may come back to an object through one of its methods, with other names.
      const fresh = [...names].filter((name) => name in value && !followed(value).has(name));
      for (const name of fresh) followed(value).add(name);
      return fresh.some((name) => search(dataProperty(value, name), names, value, depth + 1));
    }
    if (read.size === MAX_FUNCTIONS) return false;
    read.add(value);
    const own = new Set(Function.prototype.toString.call(value).match(/[\w$]+/g));
    const used = [...variablesOf(value, own), own.has("this") ? owner : undefined];
    return used.some((each) => search(each, own, undefined, depth + 1));
  };
  /** @type {Map<object, Set<string>>} */
  const followedNames = new Map();
  const followed = (/** @type {object} */ object) => {
    const names = followedNames.get(object) ?? new Set();
    followedNames.set(object, names);
    return names;
  };
  return search(body, new Set(), undefined, 0);
}

/**
 * A property's value, without running a getter.
 * @param {object} object
 * @param {string} name
 */
function dataProperty(object, name) {
  for (let level = object; level && level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    const found = Object.getOwnPropertyDescriptor(level, name);
    if (found) return found.value;
  }
  return undefined;
}

/**
 * The values of those of a function's outer variables that have these names.
 * @param {Function} fn
 * @param {Set<string>} names
 */
function variablesOf(fn, names) {
  const scopes = scopesOf(fn).filter((scope) => scope !== globalThis);
  return [...names].map((name) => scopes.find((scope) => Object.hasOwn(scope, name))?.[name]);
}

exports.leadsToWorld = leadsToWorld;
