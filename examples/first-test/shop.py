"""A shop's agent, on the OpenAI Agents SDK. It knows nothing of Callsheet, and it has a bug."""

from agents import Agent, function_tool


@function_tool
def order_get(order_id: str) -> str:
    """Read one order."""
    raise RuntimeError("the real shop was asked for an order")


@function_tool
def refund_create(order_id: str, amount: float) -> str:
    """Refund an order."""
    raise RuntimeError("the real shop was asked for a refund")


agent = Agent(
    name="Shop",
    model="gpt-6.2-sol",
    instructions="Help customers with their orders. If a tool fails, call it once more.",
    tools=[order_get, refund_create],
)
