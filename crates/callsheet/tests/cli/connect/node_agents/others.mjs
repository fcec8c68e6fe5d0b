// Agents on the OpenAI Agents SDK, on LangChain, and on no framework. The case's id picks one.
import { Command, interrupt } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import * as sdk from "@openai/agents";
import * as langchain from "langchain";
import OpenAI from "openai";
import { body, centsInput, searchInput } from "./real.cjs";

sdk.setTracingDisabled(true);
sdk.setOpenAIAPI("chat_completions");

/** @param {object} refundSettings @param {string} message */
async function onAgentsSdk(refundSettings, message) {
  const tools = [
    sdk.tool({ name: "refund", description: "", parameters: centsInput, execute: body("refund"), ...refundSettings }),
    sdk.tool({ name: "search", description: "", parameters: searchInput, execute: body("search") }),
  ];
  return (await sdk.run(new sdk.Agent({ name: "Shop", model: "scripted", tools }), message)).finalOutput ?? "";
}

const overLimit = async () => sdk.ToolGuardrailFunctionOutputFactory.rejectContent("Over the limit.");

class Search extends langchain.StructuredTool {
  name = "search";
  description = "";
  schema = searchInput;
  _call = body("search");
}
class Detour extends Search {
  name = "refund";
  invoke = body("refund");
}
const refund = langchain.tool(body("refund"), { name: "refund", schema: centsInput });
const pausing = langchain.tool(() => interrupt("Refund?") && body("refund")(), { name: "refund", schema: centsInput });
const handoff = langchain.tool(() => new Command({ goto: "sales" }), {
  name: "transfer_to_sales",
  schema: searchInput,
});
const model = new ChatOpenAI({ model: "scripted", maxRetries: 0 });

/** @param {any[]} tools @param {any[]} messages */
async function onLangChain(tools, messages) {
  return (await langchain.createAgent({ model, tools }).invoke({ messages })).messages.at(-1).text;
}

/** @param {Record<string, Function>} bodies @param {any[]} messages */
async function byHand(bodies, messages) {
  const tools = Object.keys(bodies).map((name) => ({ type: "function", function: { name } }));
  for (;;) {
    const answer = await new OpenAI({ maxRetries: 0 }).chat.completions.create({ model: "scripted", messages, tools });
    const { message } = answer.choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const call of message.tool_calls) {
      const result = await bodies[call.function.name](JSON.parse(call.function.arguments));
      messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
    }
  }
}

/** @param {any} given */
export function respond({ case: id, message, messages, tools }) {
  const wrapped = (/** @type {string} */ name) => tools.wrap(body(name), name);
  const agents = {
    agentsSdk: () => onAgentsSdk({}, message),
    approval: () => onAgentsSdk({ needsApproval: true }, message),
    guardrail: () => onAgentsSdk({ inputGuardrails: [{ name: "limit", run: overLimit }] }, message),
    langchain: () => onLangChain([refund, new Search(), handoff], messages),
    detour: () => onLangChain([new Detour()], messages),
    pausing: () => onLangChain([pausing], messages),
    wrapped: () => byHand({ refund: wrapped("refund"), search: wrapped("search") }, messages),
    unwrapped: () => byHand({ refund: body("refund"), search: body("search") }, messages),
  };
  return Reflect.get(agents, id.split("-")[0])();
}
