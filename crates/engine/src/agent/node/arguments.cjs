// The one object that the function is given, and the mistakes in asking for it.

const WAYS_TO_WORLD = ["tools", "tools_url", "mcp_url", "request"];

/**
 * Refuses a function that would get `undefined`, or an object where it expects text.
 * @param {Function} respond
 * @param {string[]} keys
 * @param {string[]} [known] All that it may take, if that is more than the keys.
 */
function checkParameters(respond, keys, known = keys) {
  const names = parameterNames(respond);
  const isPositional = respond.length > 1 || keys.includes(names[0]);
  if (isPositional) {
    const wanted = names.filter((name) => keys.includes(name)).join(", ") || keys[0];
    throw new TypeError(`the function is given one object: write its parameters as ({ ${wanted} })`);
  }
  // Only a pattern of plain names is checked. A name with a default is optional.
  const pattern = /^[^(=]*\(\s*\{([\w\s,:=.$]*)\}/.exec(String(respond))?.[1] ?? "";
  for (const part of pattern.split(",")) {
    const name = /^\s*([\w$]+)[^=]*$/.exec(part)?.[1];
    if (name !== undefined && !known.includes(name)) {
      throw new TypeError(`the function takes \`${name}\`, but may take only ${known.join(", ")}`);
    }
  }
}

/**
 * The names of a function's parameters, as far as they are plain names.
 * @param {Function} fn
 */
function parameterNames(fn) {
  const source = String(fn).replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  const list = /^(?:async\s+)?([\w$]+)\s*=>/.exec(source) ?? /\(([^(){[]*)/.exec(source);
  const names = (list?.[1] ?? "").split(",").map((part) => /^\s*([\w$]+)/.exec(part)?.[1]);
  return names.filter((name) => name !== undefined);
}

/**
 * @param {Record<string, unknown>} request
 * @param {object} tools
 * @param {(key: string, isByName: boolean) => void} asksForWorld Is called when the function reads a way to the world.
 */
function argumentsFor(request, tools, asksForWorld) {
  // Otherwise a model would be asked about "[object Object]", and the agent blamed for its answer.
  const refuseAsText = () => {
    throw new TypeError("the function is given an object, not text: write its parameters as ({ message })");
  };
  const hidden = { request: { value: request }, [Symbol.toPrimitive]: { value: refuseAsText } };
  let takesAll = false;
  return new Proxy(Object.defineProperties({ ...request, tools }, hidden), {
    ownKeys(given) {
      takesAll = true;
      return Reflect.ownKeys(given);
    },
    get(given, key) {
      if (WAYS_TO_WORLD.includes(String(key))) asksForWorld(String(key), !takesAll);
      return Reflect.get(given, key);
    },
  });
}

exports.argumentsFor = argumentsFor;
exports.checkParameters = checkParameters;
exports.parameterNames = parameterNames;
