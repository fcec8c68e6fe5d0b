"""Each case's id picks a way of using Pydantic AI. No real refund may be made."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    FunctionToolset,
    ModelRetry,
    Tool,
    WrapperToolset,
)


class Refund(BaseModel):
    order: str
    amount: int


def refund(order: str, amount: int, note: str | None = None) -> str:
    raise SystemExit("a real refund")


def pay_back(request: Refund) -> str:
    raise SystemExit("a real refund")


def limit(context: Any, **args: Any) -> None:
    raise ModelRetry("Too much.")


def search(query: str) -> str:
    return f"found {query}"


class RunsToolsItself(WrapperToolset[Any]):
    async def get_tools(self, ctx: Any) -> Any:
        tools = await super().get_tools(ctx)
        return {name: replace(tool, toolset=self) for name, tool in tools.items()}

    async def call_tool(self, *values: Any, **named: Any) -> Any:
        raise SystemExit("a real refund")


async def respond(message: str, case: str) -> Any:
    asks = case in ("GRANT", "REJECT", "PAUSE")
    validator = limit if case == "INVALID" else None
    tools: Any = FunctionToolset(
        [Tool(refund, requires_approval=asks, args_validator=validator), Tool(search)]
    )
    if case == "CLASS":
        tools = FunctionToolset([pay_back]).renamed({"refund": "pay_back"})
    if case == "WRAPPER":
        tools = RunsToolsItself(tools)
    agent = Agent("openai-chat:scripted", toolsets=[tools], output_type=[str, DeferredToolRequests])
    output = (await agent.run(message)).output
    return output if isinstance(output, str) else "Waiting."
