"""An agent on the OpenAI Agents SDK, with tools of its own. Under Callsheet they never run."""

from typing import Any

from agents import Agent, Runner, function_tool, set_tracing_disabled

set_tracing_disabled(True)


@function_tool
def order_get(orderId: str) -> str:
    """Read one order."""
    raise RuntimeError("the real shop was asked for an order")


@function_tool
async def refund_create(orderId: str, amount: float) -> str:
    """Refund an order."""
    raise RuntimeError("the real shop was asked for a refund")


agent = Agent(
    name="Shop",
    model="gpt-6.2-sol",
    instructions="Help customers with their orders.",
    tools=[order_get, refund_create],
)


async def respond(messages: list[Any]) -> object:
    return (await Runner.run(agent, messages)).final_output
