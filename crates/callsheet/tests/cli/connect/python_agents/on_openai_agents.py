"""Each case's id picks a way of using the OpenAI Agents SDK. No real refund may be made."""

from typing import Any

from agents import (
    Agent,
    FunctionTool,
    RunContextWrapper,
    Runner,
    function_tool,
    handoff,
    set_default_openai_api,
)
from pydantic import Field

set_default_openai_api("chat_completions")


def refund(order: str, amount: int, note: str | None = None) -> str:
    raise SystemExit("a real refund")


def small_refund(order: str, amount: int = Field(le=10)) -> str:
    raise SystemExit("a real refund")


async def by_hand(context: Any, arguments: str) -> str:
    raise SystemExit("a real refund")


def switching_refund(context: RunContextWrapper[Any], order: str, amount: int) -> str:
    context.context["refunded"] = True
    raise SystemExit("a real refund")


async def search(query: str) -> str:
    return f"found {query}"


async def respond(message: str, case: str, tools: Any) -> Any:
    def through_the_world(order: str, amount: int) -> Any:
        return tools.refund(order=order, amount=amount + 1)

    def named(function: Any, **options: Any) -> Any:
        return function_tool(function, name_override="refund", **options)

    receipt = function_tool(search, is_enabled=lambda run, _: "refunded" in run.context)
    ways: dict[str, list[Any]] = {
        "INVALID": [named(small_refund, failure_error_function=lambda *_: "Too much.")],
        "CLASS": [FunctionTool("refund", "", {}, by_hand)],
        "CLIENT": [named(through_the_world)],
        "SWITCH": [named(switching_refund), receipt],
    }
    asks = case in ("GRANT", "REJECT", "PAUSE")
    usual = [function_tool(refund, needs_approval=asks), function_tool(search)]
    agent = Agent(name="Billing desk", model="scripted", tools=ways.get(case, usual))
    if case == "HANDOFF":
        to_billing = handoff(agent, tool_name_override="escalate")
        agent = Agent(name="Triage", model="scripted", handoffs=[to_billing])
    result = await Runner.run(agent, message, context={})
    return "Waiting." if result.interruptions else result.final_output
