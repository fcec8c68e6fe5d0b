// Swaps the bodies of the OpenAI Agents SDK's function tools, as they are made.

const { aroundFunction } = require("./seams.cjs");

const TOOL_FILE = /\/node_modules\/@openai\/agents-core\/dist\/tool\.m?js(\?|$)/;
const REQUEST_FILE = /\/node_modules\/@openai\/agents-core\/dist\/utils\/serialize\.m?js(\?|$)/;
const RESULT_FILE = /\/node_modules\/@openai\/agents-core\/dist\/runner\/toolExecution\.m?js(\?|$)/;
const REJECTED = "Tool execution was not approved.";

/** @typedef {import("./own_tools.cjs").OwnTools} OwnTools */

/** @type {WeakMap<Function, string>} The name of each swapped tool, by its `invoke`. */
const swappedNames = new WeakMap();
/** @type {Set<string>} The swapped tools that a model has been offered. */
const offered = new Set();

/** @param {OwnTools} own */
function seams(own) {
  return [
    aroundFunction(TOOL_FILE, "tool", (real, options) => swapped(real, options, own)),
    // These two write a request to the model, so only the tools that it is offered are claimed.
    aroundFunction(REQUEST_FILE, "serializeTool", (real, tool, ...rest) => {
      if (tool.name && swappedNames.get(tool.invoke) === tool.name) {
        offered.add(tool.name);
        own.claim({ tools: [tool.name] });
        own.startLoop([tool.name]);
      } else {
        offered.delete(tool.name);
      }
      return real(tool, ...rest);
    }),
    aroundFunction(REQUEST_FILE, "serializeHandoff", (real, handoff, ...rest) => {
      own.claim({ handoffs: { [handoff.toolName]: handoff.agentName } });
      return real(handoff, ...rest);
    }),
    // A result for a call that reached no body is the SDK's own refusal, as by a guardrail.
    aroundFunction(RESULT_FILE, "getToolCallOutputItem", (real, call, ...rest) => {
      if (offered.has(call.name) && own.channel.isInTurn() && !own.settled.has(call.callId)) {
        own.settled.add(call.callId);
        own.refuse(call.name);
      }
      return real(call, ...rest);
    }),
  ];
}

/**
 * @param {Function} makeTool
 * @param {any} options
 * @param {OwnTools} own
 */
function swapped(makeTool, options, own) {
  if (typeof options?.execute !== "function") return makeTool(options);
  /** The ids of the calls that the user has just rejected. */
  const rejected = new Set();
  const changed = { ...options, name: options.name || options.execute.name };
  changed.execute = async (
    /** @type {unknown} */ input,
    /** @type {unknown} */ context,
    /** @type {any} */ details,
  ) => {
    if (rejected.delete(details?.toolCall?.callId)) return REJECTED;
    own.settled.add(details?.toolCall?.callId);
    const args = own.asSent(tool.name, details?.toolCall?.arguments, input);
    return own.callInFramework(tool.name, args, options.execute, () => options.execute(input, context, details));
  };
  const rule = options.needsApproval;
  if (rule) {
    changed.needsApproval = async (
      /** @type {unknown} */ context,
      /** @type {unknown} */ input,
      /** @type {string} */ id,
    ) => {
      if (typeof rule === "function" && !(await rule(context, input, id))) return false;
      const granted = own.approve(tool.name, input, id);
      if (granted === false) rejected.add(id);
      return granted === null;
    };
  }
  const tool = makeTool(changed);
  swappedNames.set(tool.invoke, tool.name);
  return tool;
}

exports.seams = seams;
