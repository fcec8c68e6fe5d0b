"""An agent on the OpenAI Agents SDK, whose tools come from the trial's MCP URL."""

from typing import Any

from agents import Agent, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp

set_tracing_disabled(True)
agent = Agent(name="Shop", model="gpt-6.2-sol", instructions="Help customers with their orders.")


async def respond(messages: list[Any], mcp_url: str, retries: int = 0) -> dict[str, Any]:
    async with MCPServerStreamableHttp({"url": mcp_url}, max_retry_attempts=retries) as tools:
        result = await Runner.run(agent.clone(mcp_servers=[tools]), messages)
    return {"reply": result.final_output, "usage": result.context_wrapper.usage}


async def respond_with_retries(messages: list[Any], mcp_url: str) -> dict[str, Any]:
    return await respond(messages, mcp_url, retries=2)
