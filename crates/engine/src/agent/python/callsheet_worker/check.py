"""Runs the functions of `custom` checks, a call at a time. Callsheet reads what they return."""

import contextlib
import inspect
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from .channel import Channel, Json
from .loading import load, wanted
from .threads import leave_with_parent, new_loop, started_since
from .values import as_json


class Check:
    def __init__(self, target: str, inputs: list[str]) -> None:
        self.function: Callable[..., Any] = load(target)
        self.wants = wanted(self.function, inputs)
        parameters = inspect.signature(self.function).parameters
        # Such a function would answer from its defaults, with nothing of the trial.
        if parameters and not self.wants:
            raise TypeError(f"the function takes none of {', '.join(inputs)} by name")
        # Most agents have no contexts, so `**kwargs` alone does not ask for them.
        if "contexts" not in parameters:
            self.wants = [name for name in self.wants if name != "contexts"]


class Checks:
    """The functions of one file."""

    def __init__(self, inputs: list[str]) -> None:
        self.inputs = inputs
        self.loaded: dict[str, Check] = {}
        self.folder = os.getcwd()
        self.loop: Any = None

    def get(self, target: str) -> Check:
        if target not in self.loaded:
            self.loaded[target] = Check(target, self.inputs)
        return self.loaded[target]

    def answer(self, request: Json) -> Json:
        os.chdir(self.folder)
        earlier_threads = set(threading.enumerate())
        try:
            outcome = self.call(self.get(request["target"]), request["evidence"])
        except BaseException as error:
            outcome = {"raised": describe(error)}
        is_spent = bool(started_since(earlier_threads)) or self.has_tasks()
        return {"outcome": outcome, "is_spent": is_spent}

    def call(self, check: Check, evidence: Json) -> Json:
        for name in check.wants:
            if name in evidence["unseen"]:
                return {"unseen": name}
        result = check.function(**{name: evidence["given"][name] for name in check.wants})
        if inspect.isawaitable(result):
            self.loop = self.loop or new_loop()
            result = self.loop.run_until_complete(result)
        return {"returned": as_json(result)}

    def has_tasks(self) -> bool:
        return self.loop is not None and bool(sys.modules["asyncio"].all_tasks(self.loop))


def describe(error: BaseException) -> str:
    """Prints the traceback, and names the exception with the user's own line."""
    import traceback

    from .failures import with_place

    # The function may have closed stderr.
    with contextlib.suppress(Exception):
        traceback.print_exception(type(error), error, error.__traceback__)
    return with_place(error)


def main(setup: Json) -> None:
    channel = Channel(setup["end_of_log"])
    leave_with_parent()
    # Python would take its cached code for current after a quick edit that keeps the file's length.
    sys.dont_write_bytecode = True
    checks = Checks(setup["keys"])
    # A failure here comes again at the call, and is reported then.
    with contextlib.suppress(BaseException):
        checks.get(setup["target"])
    channel.send_last({"ready": []})
    while True:
        channel.send_last({"reply": checks.answer(channel.receive())})
