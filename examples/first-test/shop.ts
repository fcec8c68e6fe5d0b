// A shop's agent on the Vercel AI SDK. It knows nothing of Callsheet.

import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { z } from "zod";

export const agent = new ToolLoopAgent({
  model: openai("gpt-6.2-sol"),
  instructions: "Help customers with their orders. If a tool fails, call it once more.",
  tools: {
    order_get: tool({
      description: "Read one order.",
      inputSchema: z.object({ order_id: z.string() }),
      execute: async (): Promise<object> => {
        throw new Error("this would read the shop's database");
      },
    }),
    refund_create: tool({
      description: "Refund an order.",
      inputSchema: z.object({ order_id: z.string(), amount: z.number() }),
      execute: async (): Promise<object> => {
        throw new Error("this would pay out real money");
      },
    }),
  },
});
