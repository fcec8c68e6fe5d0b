"""An agent on Pydantic AI, whose tools come from the trial's MCP URL."""

from typing import Any

from pydantic_ai import Agent, ModelMessage
from pydantic_ai.mcp import MCPToolset

agent = Agent("openai-responses:gpt-6.2-sol", instructions="Help customers with their orders.")
histories: dict[str, list[ModelMessage]] = {}


async def respond(message: str, conversation_id: str, mcp_url: str) -> dict[str, Any]:
    tools = MCPToolset(mcp_url, read_timeout=5)
    history = histories.get(conversation_id)
    result = await agent.run(message, message_history=history, toolsets=[tools])
    histories[conversation_id] = result.all_messages()
    return {"reply": result.output, "usage": result.usage}
