// The `tools` that the function is given: the world's tools, as async functions by name.

const { toJson } = require("./channel.cjs");

/** @typedef {{name: string, description: string, parameters: any}} Contract */

/**
 * @param {Contract[]} contracts
 * @param {import("./channel.cjs").Channel} channel
 */
function toolsFor(contracts, channel) {
  const conversation = channel.conversation;
  /** @param {object} message */
  const ask = (message) => {
    if (channel.conversation !== conversation) {
      throw new Error("these tools belong to a finished trial: use each call's `tools`");
    }
    return channel.ask(message);
  };
  const functions = contracts.map((contract) => worldTool(contract, ask));
  const tools = Object.fromEntries(functions.map((tool) => [tool.name, tool]));
  return Object.defineProperty(tools, Symbol.iterator, { value: () => functions.values() });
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
  Object.defineProperty(call, "name", { value: name, enumerable: true });
  return Object.assign(call, { description, parameters, inputSchema, execute: call });
}

exports.toolsFor = toolsFor;
