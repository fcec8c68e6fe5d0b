// The same agents, on the SDK's ES modules.
import * as provider from "@ai-sdk/openai";
import * as ai from "ai";
import agents from "./vercel.cjs";

export const respond = agents.agentOn(ai, provider);
