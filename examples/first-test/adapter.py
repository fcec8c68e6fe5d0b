from typing import Any

from agents import Runner
from shop import agent


async def respond(messages: list[Any]) -> object:
    return (await Runner.run(agent, messages)).final_output
