"""An agent on LangGraph, with tools of its own. Under Callsheet they never run."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def order_get(orderId: str) -> str:
    """Read one order."""
    raise RuntimeError("the real shop was asked for an order")


@tool
def refund_create(orderId: str, amount: float) -> str:
    """Refund an order."""
    raise RuntimeError("the real shop was asked for a refund")


graph = create_agent(
    ChatOpenAI(model="gpt-6.2-sol", use_responses_api=True),
    [order_get, refund_create],
    system_prompt="Help customers with their orders.",
    # This tells the model of a tool's exception. With any retries, a lost reply would pay twice.
    middleware=[ToolRetryMiddleware(max_retries=0)],
)


def respond(messages: list[Any]) -> str:
    return str(graph.invoke({"messages": messages})["messages"][-1].text)
