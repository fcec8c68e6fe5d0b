// Swaps the bodies of LangChain's and LangGraph's tools, which all run through one line of `StructuredTool`.

const { isPlainObject } = require("./reply.cjs");
const { aroundFunction } = require("./seams.cjs");

const TOOL_FILE = /\/node_modules\/@langchain\/core\/dist\/tools\/index\.c?js(\?|$)/;
const TYPES_FILE = /\/node_modules\/@langchain\/core\/dist\/tools\/types\.c?js(\?|$)/;
const AGENT_FILE = /\/node_modules\/langchain\/dist\/agents\/utils\.c?js(\?|$)/;
/** The name of the tool through which an agent gives structured output. */
const OUTPUT_TOOL = /^extract-\d+$/;
const HANDOFF_TOOL = /^(?:transfer_to|transfer_back_to|handoff_to)_(.+)/;
/** A call of LangGraph's `interrupt`, also as a compiler writes it. */
const PAUSES = /\binterrupt\)?\(/;

/** @typedef {import("./own_tools.cjs").OwnTools} OwnTools */

/** @type {WeakMap<object, Function>} The user's functions, which `tool` hides inside its own. */
const bodies = new WeakMap();

/**
 * @param {OwnTools} own
 * @returns {import("./seams.cjs").Seam[]}
 */
function seams(own) {
  return [
    {
      file: TOOL_FILE,
      find: /await this\._call\(/,
      replacement: (hook) => `await ${hook}(this, `,
      hook: (/** @type {any} */ tool, /** @type {any[]} */ ...given) => callBody(tool, given, own),
    },
    aroundFunction(TOOL_FILE, "tool", (real, body, ...rest) => {
      const tool = real(body, ...rest);
      bodies.set(tool, body);
      return tool;
    }),
    // `createAgent` does this before each call to its model.
    aroundFunction(AGENT_FILE, "bindTools", (real, model, tools, ...rest) => {
      own.startLoop(tools.filter(isSwapped).map((/** @type {any} */ tool) => tool.name));
      return real(model, tools, ...rest);
    }),
    // Each provider asks this of the tools that are bound to its model, which may be done only once.
    aroundFunction(TYPES_FILE, "isLangChainTool", (real, tool) => {
      if (isSwapped(tool)) {
        const target = handoffTarget(tool, own);
        own.claimForGood(target ? { handoffs: { [tool.name]: target } } : { tools: [tool.name] });
      }
      if (OUTPUT_TOOL.test(tool?.function?.name)) own.claim({ outputs: [tool.function.name] });
      return real(tool);
    }),
  ];
}

/**
 * @param {any} tool
 * @param {any[]} given The arguments of its `_call`.
 * @param {OwnTools} own
 */
async function callBody(tool, given, own) {
  const [input, , config] = given;
  const run = () => tool._call(...given);
  if (handoffTarget(tool, own)) return run();
  const body = bodies.get(tool) ?? tool.func ?? tool._call;
  if (own.suiteTools[tool.name] === "mocked" && PAUSES.test(String(body))) {
    own.unfit(
      `\`${tool.name}\` asks for approval inside its body, which a mock would skip: give it \`live: true\` ` +
        "in tools.yaml, and mock the function that it calls to do the work, with `tools.wrap(fn)`",
    );
  }
  // A tool that takes one string is offered to the model with the argument `input`.
  const validated = isPlainObject(input) ? input : { input };
  // A body that calls another tool hands on its own call's config.
  const sent = config?.toolCall?.name === tool.name ? config.toolCall.args : undefined;
  const args = own.asSent(tool.name, sent, validated);
  if (tool.responseFormat !== "content_and_artifact") return own.callInFramework(tool.name, args, body, run);
  let artifact;
  const content = await own.callInFramework(tool.name, args, body, async () => {
    const pair = /** @type {unknown[]} */ (await run());
    artifact = pair[1];
    return pair[0];
  });
  return [content, artifact];
}

/**
 * The agent that this tool hands over to, if it is one of LangGraph's handoffs.
 * @param {any} tool
 * @param {OwnTools} own
 */
function handoffTarget(tool, own) {
  if (Object.hasOwn(own.suiteTools, tool.name)) return undefined;
  const returnsCommand = /\bCommand\b/.test(String(bodies.get(tool) ?? tool.func));
  return tool.metadata?.__handoff_destination ?? (returnsCommand ? HANDOFF_TOOL.exec(tool.name)?.[1] : undefined);
}

/**
 * Whether a call of this tool reaches the edited line. A subclass may go its own way before that.
 * @param {any} tool
 */
function isSwapped(tool) {
  for (let level = tool; typeof level?.call === "function"; level = Object.getPrototypeOf(level)) {
    const source = (/** @type {string} */ method) => (Object.hasOwn(level, method) ? String(level[method]) : undefined);
    if (source("call")?.includes("callsheet.seams")) return true;
    for (const method of ["call", "invoke"]) {
      if (source(method)?.includes(`super.${method}(`) === false) return false;
    }
  }
  return false;
}

exports.seams = seams;
