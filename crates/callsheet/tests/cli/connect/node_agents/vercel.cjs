// Agents on any version of the Vercel AI SDK. The case's id picks one.
const { body, centsInput, refundInput, searchInput } = require("./real.cjs");

/** @param {any} ai @param {any} provider */
exports.agentOn = (ai, { openai }) => {
  const refund = { inputSchema: refundInput, execute: body("refund") };
  const search = {
    inputSchema: searchInput,
    async *execute() {
      yield "searching";
      yield await body("search")();
    },
  };
  const settings = { model: openai.chat("scripted"), stopWhen: ai.stepCountIs(5), maxRetries: 0 };
  const Agent = ai.ToolLoopAgent ?? ai.Experimental_Agent;
  const agent = new Agent({ ...settings, tools: { refund, search } });

  return async (/** @type {any} */ given) => {
    const options = { ...settings, messages: given.messages, tools: { refund, search } };
    const generate = async (/** @type {object} */ tools) => (await ai.generateText({ ...options, tools })).text;
    const retrying = async (/** @type {object} */ args) => {
      const first = await given.tools.refund(args);
      return first.error ? given.tools.refund(args) : first;
    };
    const agents = {
      generate: () => generate(options.tools),
      stream: () => ai.streamText(options).textStream,
      route: () => ai.streamText(options).toUIMessageStreamResponse(),
      agent: async () => (await agent.generate({ messages: given.messages })).text,
      agentStream: async () => (await agent.stream({ messages: given.messages })).textStream,
      cents: () => generate({ refund: { ...refund, inputSchema: centsInput }, search }),
      unusedWorld: () => given.tools && generate(options.tools),
      world: () => generate({ ...given.tools, search }),
      worldRetrying: () => given.tools && generate({ refund: { ...refund, execute: retrying } }),
      noExecute: () => generate({ refund: { inputSchema: refundInput } }),
      approval: () => generate({ refund: { ...refund, needsApproval: true } }),
    };
    return Reflect.get(agents, given.case.split("-")[0])();
  };
};

exports.respond = (/** @type {any} */ given) => exports.agentOn(require("ai"), require("@ai-sdk/openai"))(given);
