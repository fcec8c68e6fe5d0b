"""An agent on Pydantic AI, with tools of its own. Under Callsheet they never run."""

from pydantic_ai import Agent, ModelMessage, RunContext
from pydantic_ai.capabilities import Hooks

hooks = Hooks[None]()
agent = Agent(
    "openai-responses:gpt-6.2-sol",
    instructions="Help customers with their orders.",
    capabilities=[hooks],
)
histories: dict[str, list[ModelMessage]] = {}


@agent.tool_plain
def order_get(orderId: str) -> str:
    """Read one order."""
    raise RuntimeError("the real shop was asked for an order")


@agent.tool_plain
async def refund_create(orderId: str, amount: float) -> str:
    """Refund an order."""
    raise RuntimeError("the real shop was asked for a refund")


@hooks.on.tool_execute_error
async def tell_the_model(ctx: RunContext[None], /, *, error: Exception, **call: object) -> str:
    return f"The tool failed: {error}"


async def respond(message: str, conversation_id: str) -> str:
    result = await agent.run(message, message_history=histories.get(conversation_id))
    histories[conversation_id] = result.all_messages()
    return result.output
