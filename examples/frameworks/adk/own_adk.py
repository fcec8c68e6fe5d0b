"""An agent on Google's Agent Development Kit, with tools of its own. Here they never run."""

from typing import Any

from google.adk.agents import LlmAgent
from google.adk.runners import InMemoryRunner


def order_get(orderId: str) -> dict[str, Any]:
    """Read one order."""
    raise RuntimeError("the real shop was asked for an order")


async def refund_create(orderId: str, amount: float) -> dict[str, Any]:
    """Refund an order."""
    raise RuntimeError("the real shop was asked for a refund")


def tell_the_model(
    tool: object, args: object, tool_context: object, error: Exception
) -> dict[str, Any]:
    return {"error": str(error)}


runner = InMemoryRunner(
    LlmAgent(
        name="shop",
        model="gemini-4-hydrogen",
        instruction="Help customers with their orders.",
        tools=[order_get, refund_create],
        on_tool_error_callback=tell_the_model,
    )
)


async def respond(message: str, conversation_id: str) -> str:
    events = await runner.run_debug(message, session_id=conversation_id, quiet=True)
    last = [event.content for event in events if event.content][-1]
    return "".join(part.text or "" for part in last.parts or ())
