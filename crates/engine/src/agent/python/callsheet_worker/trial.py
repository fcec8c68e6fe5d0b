"""The trial that this worker is serving, and all that the worker tells Callsheet during a turn."""

import threading
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn

from .channel import Channel, Json
from .values import json_text


class Trial:
    """A worker serves one trial at a time, so there is one of these. Any thread may use it."""

    channel: Channel

    def __init__(self) -> None:
        # The garbage collector may run the agent's code while a thread holds this.
        self.lock = threading.RLock()
        # For each tool of the suite: "mocked" or "live".
        self.suite_tools: dict[str, str] = {}
        # For each, its `properties`, the `required` ones, `takes_others` and `is_recorded`.
        self.tool_details: dict[str, Json] = {}
        # Each of these claims tools that outlive a trial, and is called as a turn starts.
        self.lasting_claims: list[Callable[[], None]] = []
        self.conversation: str | None = None
        self.is_in_turn = False
        # What the trial's URLs start with, if the function is given a way to the world.
        self.world_address: str | None = None
        self.forget()

    def forget(self) -> None:
        self.claimed: set[tuple[str, str]] = set()
        # Whether Callsheet now believes that the agent takes the world's tools.
        self.is_said_to_take_tools = False
        # What it has really taken: the whole list, or tools by name.
        self.has_taken_tools = False
        self.picked: set[str] = set()
        # The calls that have got as far as a body, and whose results are still to come.
        self.reached: Counter[str] = Counter()
        self.answered_ids: set[str] = set()
        # The tool and arguments for which a framework has paused in this turn.
        self.unanswered: tuple[str, Json] | None = None
        # Why the suite is at fault if the agent trips over a value's type in this turn.
        self.misfit: str | None = None

    def start_turn(self, conversation: str) -> None:
        with self.lock:
            if conversation != self.conversation:
                self.forget()
            self.conversation, self.is_in_turn = conversation, True
            self.unanswered = self.misfit = None

    def end_turn(self, message: Json) -> None:
        with self.lock:
            self.is_in_turn = False
            self.channel.send_last(message)

    def ask(self, message: Json) -> Json:
        with self.lock:
            if not self.is_in_turn:
                raise RuntimeError("a tool was called outside a trial's turn")
            self.channel.send(message)
            return self.channel.receive()

    def call(self, conversation: str, tool: str, args: Json) -> Json:
        """Calls one of the world's tools."""
        message = {"call": {"tool": tool, "args": json_text(args)}}
        with self.lock:
            # A thread that an earlier trial left running must not reach this trial's world.
            if conversation != self.conversation or not self.is_in_turn:
                raise RuntimeError(
                    "these tools belong to a finished trial: use each call's `tools`"
                )
            answer = self.ask(message)
        return answer.get("result", answer)

    def claim(self, **claims: Any) -> None:
        """Names the swapped `tools`, the `handoffs` and the `outputs`, each once a trial."""
        with self.lock:
            names = {(kind, name) for kind in claims for name in claims[kind]}
            if self.is_in_turn and not names <= self.claimed:
                self.claimed |= names
                self.ask({"claim": claims})

    def tell(self, **claim: Any) -> None:
        with self.lock:
            if self.is_in_turn:
                self.ask({"claim": claim})

    def starts_loop(self, swapped: list[str]) -> None:
        """A framework is about to call its model, and will itself run or hold back these tools."""
        if swapped:
            self.tell(in_loop=swapped)

    def takes_tools(self) -> None:
        """The agent has taken the whole list of the world's tools."""
        self.has_taken_tools = True
        if not self.is_said_to_take_tools:
            self.is_said_to_take_tools = True
            self.tell(world=True)

    def picks_tool(self, name: str) -> None:
        self.picked.add(name)
        if not self.is_said_to_take_tools:
            self.claim(tools=[name])

    def reaches_body(self, tool: str) -> None:
        with self.lock:
            self.reached[tool] += 1

    def framework_answered(self, tool: str, call_id: str) -> None:
        """A framework has a result for a call. If a swapped body was not reached, it refused."""
        with self.lock:
            if call_id in self.answered_ids:
                return
            self.answered_ids.add(call_id)
            if self.reached[tool]:
                self.reached[tool] -= 1
            elif ("tools", tool) in self.claimed:
                self.tell(refused=[tool])

    def approval(self, tool: str, args: Json, is_needed: bool = False) -> bool | None:
        """The user's answer, or None if the case has none and the framework should pause."""
        asked = {"tool": tool, "args": json_text(args), "needed": is_needed}
        granted: bool | None = self.ask({"approval": asked})["granted"]
        if granted is None:
            self.unanswered = (tool, args)
        return granted

    def unfit(self, why: str) -> NoReturn:
        """Stops the run, since no verdict on this agent could be trusted."""
        self.ask({"unfit": why})
        raise SystemExit(why)


trial = Trial()
