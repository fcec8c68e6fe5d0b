"""An agent on LangGraph, whose tools come from the trial's MCP URL."""

from typing import Any

from fastmcp import Client
from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_openai import ChatOpenAI

model = ChatOpenAI(model="gpt-6.2-sol", use_responses_api=True)
PROMPT = "Help customers with their orders."


async def respond(messages: list[Any], mcp_url: str) -> dict[str, Any]:
    async with MCPAdapter(Client(mcp_url, timeout=5)) as server:
        graph = create_agent(model, await server.list_tools(), system_prompt=PROMPT)
        with get_usage_metadata_callback() as counted:
            state = await graph.ainvoke({"messages": messages})
    usage = next(iter(counted.usage_metadata.values()), None)
    return {"reply": state["messages"][-1].text, "usage": usage}
