import type { ModelMessage } from "ai";
import { agent } from "./shop.ts";

export async function respond({ messages }: { messages: ModelMessage[] }) {
  return (await agent.generate({ messages })).text;
}
