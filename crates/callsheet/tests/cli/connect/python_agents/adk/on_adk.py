"""Each case's id picks a way of using Google ADK. No real refund may be made."""

from typing import Any

from google.adk.agents import LlmAgent
from google.adk.runners import InMemoryRunner
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types


def refund(order: str, amount: int, tool_context: ToolContext) -> str:
    raise SystemExit("a real refund")


class Refund(BaseTool):
    def _get_declaration(self) -> types.FunctionDeclaration:
        return types.FunctionDeclaration(name="refund")

    async def run_async(self, *, args: Any, tool_context: Any) -> Any:
        raise SystemExit("a real refund")


def limit(tool: Any, args: Any, tool_context: Any) -> dict[str, str]:
    return {"result": "Too much."}


def search(query: str) -> str:
    return f"found {query}"


async def respond(message: str, case: str) -> str:
    asks = case in ("GRANT", "REJECT", "PAUSE")
    tools: list[Any] = [FunctionTool(refund, require_confirmation=lambda **_: asks), search]
    agent = LlmAgent(
        name="shop",
        model="gemini-scripted",
        tools=[Refund(name="refund", description="")] if case == "CLASS" else tools,
        before_tool_callback=limit if case == "INVALID" else None,
    )
    events: Any = await InMemoryRunner(agent).run_debug(message, quiet=True)
    return events[-1].content.parts[0].text or "Waiting."
