// Swaps the bodies of the OpenAI Agents SDK's function tools, as they are made.

const { aroundFunction } = require("./seams.cjs");

const TOOL_FILE = /\/node_modules\/@openai\/agents-core\/dist\/tool\.m?js(\?|$)/;
const REQUEST_FILE = /\/node_modules\/@openai\/agents-core\/dist\/utils\/serialize\.m?js(\?|$)/;
const REJECTED = "Tool execution was not approved.";

/** @typedef {import("./own_tools.cjs").OwnTools} OwnTools */

/** @type {WeakMap<Function, string>} The name of each swapped tool, by its `invoke`. */
const swappedNames = new WeakMap();

/** @param {OwnTools} own */
function seams(own) {
  return [
    aroundFunction(TOOL_FILE, "tool", (real, options) => swapped(real, options, own)),
    // These two write a request to the model, so only the tools that it is offered are claimed.
    aroundFunction(REQUEST_FILE, "serializeTool", (real, tool, ...rest) => {
      if (tool.name && swappedNames.get(tool.invoke) === tool.name) own.claim({ tools: [tool.name] });
      return real(tool, ...rest);
    }),
    aroundFunction(REQUEST_FILE, "serializeHandoff", (real, handoff, ...rest) => {
      own.claim({ handoffs: { [handoff.toolName]: handoff.agentName } });
      return real(handoff, ...rest);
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
    return own.callInFramework(tool.name, input, options.execute, () => options.execute(input, context, details));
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
      if (granted === false) {
        rejected.add(id);
        own.refuse(tool.name);
      }
      return granted === null;
    };
  }
  const tool = makeTool(changed);
  swappedNames.set(tool.invoke, tool.name);
  return tool;
}

exports.seams = seams;
