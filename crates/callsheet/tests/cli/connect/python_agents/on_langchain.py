"""Each case's id picks a way of using LangChain. No real refund may be made."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt

model = ChatOpenAI(model="scripted", use_responses_api=False)


@tool(response_format="content_and_artifact")
async def refund(order: str, amount: int, runtime: ToolRuntime, note: str | None = None) -> Any:
    """Refund an order."""
    raise SystemExit("a real refund")


@tool("refund")
def asking_refund(order: str, amount: int) -> str:
    """Refund an order, if the user agrees."""
    interrupt("May I?")
    raise SystemExit("a real refund")


class Refund(BaseTool):
    name: str = "refund"
    description: str = "Refund an order."

    def _run(self, order: str, amount: int) -> str:
        raise SystemExit("a real refund")


class RefundByAnotherWay(Refund):
    async def ainvoke(self, *values: Any, **named: Any) -> Any:
        return ToolMessage("Really refunded.", tool_call_id="refund")


@tool
def search(query: str) -> str:
    """Search the shop."""
    return f"found {query}"


async def limit(request: Any, handler: Any) -> ToolMessage:
    return ToolMessage("Too much.", tool_call_id=request.tool_call["id"])


async def respond(message: str, case: str) -> str:
    ways: dict[str, list[Any]] = {"CLASS": [Refund()], "INSIDE": [asking_refund]}
    if case == "TWIN":
        ways[case] = [RefundByAnotherWay()]
    middleware: list[Any] = []
    if case in ("GRANT", "REJECT", "PAUSE"):
        middleware = [HumanInTheLoopMiddleware({"refund": True})]
    if case == "INVALID":
        as_middleware: Any = wrap_tool_call
        middleware = [as_middleware(limit)]
    tools = ways.get(case, [refund, search])
    if case == "ROUND":
        await model.bind_tools(tools).ainvoke(message)
        return "The agent's own code now has the call."
    graph: Any = create_agent(model, tools, middleware=middleware, checkpointer=InMemorySaver())
    if case == "HELD":
        settings = {"configurable": {"thread_id": "1"}}
        await graph.ainvoke({"messages": message}, settings, interrupt_before=["tools"])
        return "Waiting."
    state = await graph.ainvoke({"messages": message}, {"configurable": {"thread_id": "1"}})
    return "Waiting." if "__interrupt__" in state else str(state["messages"][-1].text)
