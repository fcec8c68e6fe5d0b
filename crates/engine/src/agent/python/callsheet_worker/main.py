"""Runs the user's function, a turn at a time. Slow modules are imported only when they are used."""

import inspect
import sys
import threading
import time
from collections.abc import Generator
from typing import Any

from .channel import Channel, Json
from .frameworks import swap_on_import
from .loading import is_own, load, wanted, watch_prompts
from .replies import has_no_reply, joined, joined_async, reply
from .threads import leave_with_parent, new_loop, started_since
from .trial import trial

BACKGROUND_SECONDS = 1.0
URLS = {"tools_url", "mcp_url"}


class Agent:
    def __init__(self, setup: Json) -> None:
        self.function = load(setup["target"])
        self.wants = wanted(self.function, [*setup["keys"], "request"])
        self.named = set(inspect.signature(self.function).parameters)
        self.max_reply = setup["max_reply"]
        self.loop: Any = None
        self.toolbox: Any = None

    def respond(self, request: Json) -> Json:
        self.start_turn(request)
        given = {**request, "request": request}
        if "tools" in self.wants:
            given["tools"] = self.tools(request)
        earlier_threads = set(threading.enumerate())
        result = self.function(**{name: given[name] for name in self.wants})
        if inspect.isawaitable(result):
            result = self.wait(result)
        if inspect.isasyncgen(result):
            result = self.wait(joined_async(result, self.max_reply))
        if isinstance(result, Generator):
            result = joined(result, self.max_reply)
        if trial.unanswered and has_no_reply(result):
            # The framework has paused, and Callsheet says what the case lacks.
            trial.approval(*trial.unanswered, is_needed=True)
        message = reply(result)
        if "tools" in self.wants or trial.claimed:
            wait_for_background_work(earlier_threads)
        return message

    def start_turn(self, request: Json) -> None:
        """Tells Callsheet how the agent's calls will reach it."""
        is_new_trial = request["conversation_id"] != trial.conversation
        trial.start_turn(request["conversation_id"])
        if {"tools", "request", *URLS} & set(self.wants):
            trial.world_address = request["tools_url"].removesuffix("tools")
        # To be handed everything, as `**kwargs` is, shows nothing.
        if is_new_trial and {"tools", *URLS} & self.named:
            trial.is_said_to_take_tools = "tools" in self.named
            trial.tell(world="tools" in self.named, urls=bool(URLS & self.named))
        for claim in list(trial.lasting_claims):
            claim()

    def tools(self, request: Json) -> Any:
        if self.toolbox is None:
            from .callables import Toolbox

            self.toolbox = Toolbox(request["tools"])
        return self.toolbox.bind(lambda *call: trial.call(request["conversation_id"], *call))

    def wait(self, work: Any) -> Any:
        self.loop = self.loop or new_loop()
        return self.loop.run_until_complete(work)


def wait_for_background_work(earlier_threads: set[threading.Thread]) -> None:
    """Gives the threads that a turn started a moment to end, so that their calls are scored."""
    deadline = time.monotonic() + BACKGROUND_SECONDS
    for thread in started_since(earlier_threads):
        if not thread.daemon:
            thread.join(max(0.0, deadline - time.monotonic()))


def main(setup: Json) -> None:
    channel = trial.channel = Channel(setup["end_of_log"])
    trial.suite_tools = setup["own_tools"]
    trial.tool_details = setup["tool_details"]
    leave_with_parent()
    if setup["swap"]:
        swap_on_import()
    files: set[str] = set()
    if setup["probe"]:
        watch_prompts(files)
    try:
        agent = Agent(setup)
    except BaseException as error:
        from .failures import with_place

        trial.end_turn({"raised": with_place(error)})
        channel.receive()  # To exit before the message is read would look like a death.
        return
    if setup["probe"]:
        modules = [module for module in list(sys.modules.values()) if inspect.ismodule(module)]
        files.update(str(vars(module).get("__file__")) for module in modules)
    trial.end_turn({"ready": [file for file in list(files) if is_own(file)]})
    while True:
        request = channel.receive()
        try:
            outcome = agent.respond(request)
        except BaseException as error:
            from .failures import failure

            outcome = failure(error)
        trial.end_turn(outcome)
