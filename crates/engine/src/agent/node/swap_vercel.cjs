// Swaps the bodies of the Vercel AI SDK's tools, in versions 5 to 7. Its agent classes call the same functions.

const { noteStreamError } = require("./failure.cjs");
const { aroundFunction } = require("./seams.cjs");

const FILE = /\/node_modules\/ai\/dist\/[^/]+\.m?js(\?|$)/;
const DENIED = "Tool call execution denied.";

/** @typedef {import("./own_tools.cjs").OwnTools} OwnTools */

/** @type {WeakMap<object, Set<string>>} For each swapped tool, the ids of its calls that the user has just rejected. */
const rejectedCalls = new WeakMap();
/** @type {WeakMap<object, string>} What the model sent, by what validation has made of it. */
const sentInputs = new WeakMap();

/** @param {OwnTools} own */
function seams(own) {
  /** @type {(real: Function, options: any) => unknown} */
  const stream = (real, options) => real(withErrorsNoted(withSwappedTools(options, own), own));
  return [
    aroundFunction(FILE, "generateText", async (real, options) => real(withSwappedTools(options, own))),
    aroundFunction(FILE, "streamText", stream),
    aroundFunction(FILE, "streamTextLowMemory", stream),
    aroundFunction(FILE, "doParseToolCall", async (real, asked) => {
      const call = await real(asked);
      if (Object(call.input) === call.input) sentInputs.set(call.input, asked.toolCall.input);
      return call;
    }),
    aroundFunction(FILE, "isApprovalNeeded", async (real, asked) => (await real(asked)) && stillWaits(asked, own)),
    aroundFunction(FILE, "resolveToolApproval", async (real, asked) => answered(await real(asked), asked, own)),
  ];
}

/**
 * A tool with no `execute` is run by the agent's own code or by the provider, and so is not claimed.
 * @param {any} options
 * @param {OwnTools} own
 */
function withSwappedTools(options, own) {
  // An agent that falls back on another model has dealt with the first one's failure.
  noteStreamError(undefined);
  if (!options?.tools) return options;
  const tools = { ...options.tools };
  const names = Object.keys(tools).filter((name) => typeof tools[name]?.execute === "function");
  for (const name of names) tools[name] = swapped(name, tools[name], own);
  if (names.length > 0) own.claim({ tools: names });
  own.startLoop(names);
  return { ...options, tools };
}

/**
 * @param {string} name
 * @param {any} tool
 * @param {OwnTools} own
 */
function swapped(name, tool, own) {
  // A callback may hand on the tools that it was shown.
  if (rejectedCalls.has(tool)) return tool;
  const rejected = new Set();
  /** @type {Record<string, Function>} */
  const replaced = {};
  replaced.execute = async (/** @type {object} */ input, /** @type {any} */ options) => {
    if (rejected.delete(options?.toolCallId)) return DENIED;
    const args = own.asSent(name, sentInputs.get(input), input);
    return own.callInFramework(name, args, tool.execute, () => tool.execute(input, options));
  };
  if (tool.toModelOutput) {
    // The user's function expects a result, which a denial or an error is not. Version 5 passes the output alone.
    replaced.toModelOutput = (/** @type {any} */ given) => {
      if (given?.output === DENIED) return { type: "text", value: DENIED };
      const error = [given, given?.output].find((value) => own.errors.has(value));
      return error ? { type: "json", value: error } : tool.toModelOutput(given);
    };
  }
  const copy = Object.create(Object.getPrototypeOf(tool), {
    ...Object.getOwnPropertyDescriptors(tool),
    ...Object.getOwnPropertyDescriptors(replaced),
  });
  rejectedCalls.set(copy, rejected);
  return copy;
}

/**
 * Answers version 6's request for approval, and says whether it must pause all the same. It cannot deny
 * a call without pausing, so the swapped body does that.
 * @param {{tool: object, toolCall: any}} asked
 * @param {OwnTools} own
 */
function stillWaits({ tool, toolCall: { toolName, input, toolCallId } }, own) {
  const rejected = rejectedCalls.get(tool);
  const granted = rejected ? own.approve(toolName, input, toolCallId) : null;
  if (granted === false) {
    rejected?.add(toolCallId);
    own.refuse(toolName);
  }
  return granted === null;
}

/**
 * Answers version 7's request for approval.
 * @param {{type: string}} status
 * @param {{toolCall: any}} asked
 * @param {OwnTools} own
 */
function answered(status, { toolCall: { toolName, input, toolCallId } }, own) {
  const granted = status.type === "user-approval" ? own.approve(toolName, input, toolCallId) : null;
  const answer = granted === null ? status : { type: granted ? "approved" : "denied" };
  if (answer.type === "denied") own.refuse(toolName);
  return answer;
}

/**
 * A stream does not throw its provider's failure, but only ends.
 * @param {any} options
 * @param {OwnTools} own
 */
function withErrorsNoted(options, own) {
  const onError = (/** @type {{error: unknown}} */ event) => {
    const isOutage = own.channel.isInTurn() && noteStreamError(event.error);
    if (options.onError) return options.onError(event);
    if (!isOutage) console.error(event.error);
  };
  return { ...options, onError };
}

exports.seams = seams;
