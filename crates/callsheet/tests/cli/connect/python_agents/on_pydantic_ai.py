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
    ToolOutput,
    WrapperToolset,
)
from pydantic_ai.models.test import TestModel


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
    if case == "OUTPUT":
        await Agent(TestModel(call_tools=[]), tools=[refund]).run(message)
        output_tool = ToolOutput(Refund, name="refund")
        await Agent("openai-chat:scripted", output_type=output_tool).run(message)
        return "The agent's own code now has the call."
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
