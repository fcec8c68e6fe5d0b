// An agent on the Vercel AI SDK, with tools of its own. Under Callsheet their bodies never run.

import { openai } from "@ai-sdk/openai";
import { type ModelMessage, ToolLoopAgent, tool } from "ai";
import { z } from "zod";

/** Stands for the shop's real API. */
async function shop(request: string): Promise<unknown> {
  throw new Error(`the real shop was sent ${request}`);
}

const agent = new ToolLoopAgent({
  model: openai("gpt-6.2-sol"),
  instructions: "Help customers with their orders.",
  tools: {
    order_get: tool({
      description: "Read one order.",
      inputSchema: z.object({ orderId: z.string().describe("Such as ORD-1.") }),
      execute: ({ orderId }) => shop(`GET /orders/${orderId}`),
    }),
    refund_create: tool({
      description: "Refund an order.",
      inputSchema: z.object({ orderId: z.string(), amount: z.number() }),
      execute: ({ orderId, amount }) => shop(`POST /orders/${orderId}/refunds?amount=${amount}`),
    }),
  },
});

export async function respond({ messages }: { messages: ModelMessage[] }): Promise<string> {
  return (await agent.generate({ messages })).text;
}
