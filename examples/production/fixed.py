"""An agent that does not repeat a refund which may have gone through."""

from collections.abc import Callable, Mapping


def respond(message: str, tools: Mapping[str, Callable[..., dict[str, object]]]) -> str:
    result = tools["refund"](order=message.split()[-1].rstrip("."))
    if "error" in result:
        return "I could not confirm the refund, so a colleague will check it."
    return "Your order is refunded."
