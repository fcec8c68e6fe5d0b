// The `tools` that the function is given: the world's tools as async functions by name, `wrap` and `approve`.

const { toJson } = require("./channel.cjs");
const { wrap } = require("./wrap.cjs");

/** @typedef {{name: string, description: string, parameters: any}} Contract */

const worldTools = new WeakSet();
const toolLists = new WeakSet();

/** @param {import("./own_tools.cjs").OwnTools} own */
function toolsFor(own) {
  const { channel, contracts } = own;
  const conversation = channel.conversation;
  /** @param {object} message */
  const ask = (message) => {
    if (channel.conversation !== conversation) {
      throw new Error("these tools belong to a finished trial: use each call's `tools`");
    }
    return channel.ask(message);
  };
  /** @type {Record<string, Function>} */
  const helpers = {
    wrap: (/** @type {Function} */ body, /** @type {string} */ name) => wrap(body, name, own),
    approve: (/** @type {string} */ tool, /** @type {unknown} */ args) =>
      channel.ask({ approval: { tool, args: toJson(args ?? {}), needed: true } }).granted,
  };

  const tools = {};
  for (const contract of contracts) {
    const tool = worldTool(contract, ask);
    // Only a function that picks a tool takes the world's. One that uses the helpers alone has its own.
    const get = () => {
      own.claim({ world: true });
      return tool;
    };
    Object.defineProperty(tools, contract.name, { get, enumerable: true, configurable: true });
  }
  for (const [name, value] of Object.entries(helpers)) {
    if (!Object.hasOwn(tools, name)) Object.defineProperty(tools, name, { value });
  }
  Object.defineProperty(tools, Symbol.iterator, { value: () => Object.values(tools).values() });
  toolLists.add(tools);
  return tools;
}

/**
 * A function that is also a tool of the Vercel AI SDK's.
 * @param {Contract} contract
 * @param {(message: object) => any} ask
 */
function worldTool({ name, description, parameters }, ask) {
  // Arguments are not checked here: a wrong call must reach the world to be scored.
  const call = async (args = {}) => {
    const answer = ask({ call: { tool: name, args: toJson(args) } });
    return "result" in answer ? answer.result : answer;
  };
  const inputSchema = {
    [Symbol.for("vercel.ai.schema")]: true,
    [Symbol.for("vercel.ai.validator")]: true,
    jsonSchema: parameters,
    validate: undefined,
  };
  worldTools.add(call);
  Object.defineProperty(call, "name", { value: name, enumerable: true });
  return Object.assign(call, { description, parameters, inputSchema, execute: call });
}

/**
 * Tells whether a value that some code uses is a way to this trial's world.
 * @param {string} toolsUrl
 * @returns {import("./own_tools.cjs").WorldTest}
 */
function worldTest(toolsUrl) {
  // The trial's two URLs differ only in their last step.
  const address = toolsUrl.slice(0, toolsUrl.lastIndexOf("/"));
  return (/** @type {any} */ value, names) => {
    if (typeof value === "string" || value instanceof URL) return String(value).startsWith(address);
    return worldTools.has(value) || (toolLists.has(value) && !names.has("wrap") && !names.has("approve"));
  };
}

exports.toolsFor = toolsFor;
exports.worldTest = worldTest;
