"""Runs the user's function, a turn at a time. `worker/channel.rs` is the other end of the pipes.

It needs only the standard library, and imports the slow parts of that only when they are used.
"""

from __future__ import annotations

import importlib
import inspect
import io
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from typing import Any

Json = Any

SETUP: Json = globals()["SETUP"]
BACKGROUND_SECONDS = 1.0
PROMPT_FILES = (".md", ".txt", ".prompt", ".j2", ".jinja", ".jinja2", ".yaml", ".yml", ".toml")
PROVIDER_SDKS = {"openai", "anthropic", "groq"}
PROVIDER_ERRORS = {
    "APIConnectionError",
    "AuthenticationError",
    "InternalServerError",
    "OverloadedError",
    "RateLimitError",
}

USAGE_FIELDS = [
    "model",
    "input_tokens",
    "output_tokens",
    "prompt_tokens",
    "completion_tokens",
    "input_tokens_details",
    "prompt_tokens_details",
    "cached_tokens",
    "cache_write_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
]


class Channel:
    """Takes stdin and stdout for itself. What the agent prints, even from C, goes to stderr."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(os.dup(0), "rb")
        self.outgoing = os.fdopen(os.dup(1), "wb")
        self.log = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.lock = threading.Lock()
        self.conversation: str | None = None

    def send(self, message: Json) -> None:
        self.outgoing.write(
            json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
        )
        self.outgoing.flush()

    def receive(self) -> Json:
        line = self.incoming.readline()
        if not line:
            os._exit(0)
        return json.loads(line)

    def call(self, conversation: str, tool: str, args: str) -> Json:
        with self.lock:
            # A thread that an earlier trial left running must not reach this trial's world.
            if conversation != self.conversation:
                raise RuntimeError(
                    "these tools belong to a finished trial: use each call's `tools`"
                )
            self.send({"call": {"tool": tool, "args": args}})
            answer = self.receive()
        return answer.get("result", answer)

    def end_turn(self, message: Json) -> None:
        with self.lock:
            self.conversation = None
            os.write(self.log, SETUP["end_of_log"].encode())
            self.send(message)


class Agent:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.function = load(SETUP["target"])
        self.wants = wanted(self.function)
        self.loop: Any = None
        self.toolbox: Any = None

    def respond(self, request: Json) -> Json:
        conversation = self.channel.conversation = request["conversation_id"]
        given = {**request, "request": request}
        if "tools" in self.wants:
            self.toolbox = self.toolbox or make_toolbox(request["tools"])
            given["tools"] = self.toolbox.bind(lambda *call: self.channel.call(conversation, *call))
        earlier_threads = set(threading.enumerate())
        result = self.function(**{name: given[name] for name in self.wants})
        if inspect.isawaitable(result):
            result = self.wait(result)
        if inspect.isasyncgen(result):
            result = self.wait(joined_async(result))
        message = reply(joined(result) if isinstance(result, Generator) else result)
        if "tools" in self.wants:
            wait_for_background_work(earlier_threads)
        return message

    def wait(self, work: Any) -> Any:
        # One loop for the worker's life, since clients kept at module level are tied to theirs.
        if self.loop is None:
            import asyncio

            self.loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self.loop)
        return self.loop.run_until_complete(work)


def wait_for_background_work(earlier_threads: set[threading.Thread]) -> None:
    """Gives the threads that a turn started a moment to end, so that their calls are scored."""
    deadline = time.monotonic() + BACKGROUND_SECONDS
    # The threads of a pool, like daemons, never end by themselves.
    pooled = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", ())
    for thread in set(threading.enumerate()) - earlier_threads:
        is_plain = type(thread) in (threading.Thread, threading.Timer)
        if is_plain and thread.is_alive() and not thread.daemon and thread not in pooled:
            thread.join(max(0.0, deadline - time.monotonic()))


def joined(pieces: Iterator[str]) -> str:
    """Stops once the reply is too long to be taken, as a generator may never end."""
    text = io.StringIO()
    for piece in pieces:
        text.write(piece)
        if text.tell() > SETUP["max_reply"]:
            break
    return text.getvalue()


async def joined_async(pieces: Any) -> str:
    text = io.StringIO()
    async for piece in pieces:
        text.write(piece)
        if text.tell() > SETUP["max_reply"]:
            break
    return text.getvalue()


def make_toolbox(contracts: Json) -> Any:
    names: Json = {"__name__": "callsheet"}
    exec(SETUP["callables"], names)
    return names["Toolbox"](contracts)


def load(target: str) -> Callable[..., Any]:
    source, _, name = target.rpartition(":")
    sys.argv = [source]
    sys.path.insert(0, os.getcwd())
    found: Any = load_file(source) if source.endswith(".py") else importlib.import_module(source)
    for part in name.split("."):
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"`{name}` is not a function")
    function: Callable[..., Any] = found
    return function


def load_file(source: str) -> Any:
    """Imports it by its own name, and as part of its package, so that its imports work as usual."""
    path = os.path.abspath(source)
    if not os.path.isfile(path):
        raise FileNotFoundError(f"there is no file {source} beside the agent file")
    folder, name = os.path.split(path[: -len(".py")])
    sys.path.insert(0, folder)
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    module = importlib.import_module(name)
    if not os.path.samefile(getattr(module, "__file__", None) or os.devnull, path):
        raise ImportError(f"Python has its own module `{name}`: rename {source}")
    return module


def wanted(function: Callable[..., Any]) -> list[str]:
    """The names of the arguments that the function takes."""
    known = [*SETUP["keys"], "request"]
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        optional = parameter.default is not parameter.empty
        gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if not (name in known or optional or gathers):
            raise TypeError(f"the function takes `{name}`, but may take only {', '.join(known)}")
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        return [name for name in known if name != "request" or name in parameters]
    return [name for name in known if name in parameters]


def reply(result: Any) -> Json:
    usage: Any = None
    if isinstance(result, dict) and set(result) in ({"reply"}, {"reply", "usage"}):
        result, usage = result["reply"], result.get("usage")
    if isinstance(result, (dict, list)):
        result = json.dumps(result, ensure_ascii=False)
    if not isinstance(result, str):
        raise TypeError(f"the function must return the reply as text, not {type(result).__name__}")
    return {"reply": {"text": result, "usage": counts(usage)}}


def counts(usage: object, is_nested: bool = False) -> Json:
    """The token counts and the model's name, from a dict or from an SDK's usage object."""
    if isinstance(usage, dict):
        fields = usage
    else:
        fields = {name: getattr(usage, name, None) for name in USAGE_FIELDS}
    found: Json = {}
    for key, value in fields.items():
        name = str(key)
        if isinstance(value, int) or (name == "model" and isinstance(value, str)):
            found[name] = value
        elif value is not None and name.lower().endswith("details") and not is_nested:
            found[name] = counts(value, is_nested=True)
    return found


def causes(error: BaseException, depth: int = 20) -> Iterator[BaseException]:
    yield error
    group = getattr(error, "exceptions", ())
    for inner in [error.__cause__, *(group if isinstance(group, tuple) else ())]:
        if isinstance(inner, BaseException) and depth:
            yield from causes(inner, depth - 1)


def failure(error: BaseException) -> Json:
    """Prints the traceback, and says whose failure it is."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    for cause in causes(error):
        for kind in type(cause).__mro__:
            if kind.__module__.split(".")[0] in PROVIDER_SDKS and kind.__name__ in PROVIDER_ERRORS:
                # Its text is left out, as a refusal of a key quotes part of the key.
                return {"outage": f"{kind.__module__}.{kind.__name__}"}
    traceback.print_exception(type(error), error, frames)
    # An exception group says nothing of its own.
    told = next((cause for cause in causes(error) if not hasattr(cause, "exceptions")), error)
    return {"raised": f"{type(told).__name__}: {told}".removesuffix(": ")}


def import_failure(error: BaseException) -> Json:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_own(frame.filename)]
    cause = f"{type(error).__name__}: {error}"
    if own:
        cause += f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})"
    if isinstance(error, ModuleNotFoundError):
        cause += f"; the Python is {sys.executable}, and `interpreter` picks another"
    return {"raised": cause}


def is_own(path: str) -> bool:
    """Whether a file is the user's, and not Python's or an installed package's."""
    installed = {"site-packages", "dist-packages"} & set(path.split(os.sep))
    standard = path.startswith(os.path.dirname(os.__file__) + os.sep)
    return not installed and not standard and os.path.isfile(path)


def watch_prompts(opened: set[str]) -> None:
    def note(event: str, args: Any) -> None:
        if event == "open" and str(args[0]).endswith(PROMPT_FILES) and args[1] == "r":
            opened.add(os.path.abspath(args[0]))

    sys.addaudithook(note)


def leave_with_parent() -> None:
    """Callsheet kills its workers, unless it was itself killed outright."""
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    channel = Channel()
    threading.Thread(target=leave_with_parent, daemon=True).start()
    files: set[str] = set()
    if SETUP["probe"]:
        watch_prompts(files)
    try:
        agent = Agent(channel)
    except BaseException as error:
        channel.end_turn(import_failure(error))
        channel.receive()  # To exit before the message is read would look like a death.
        return
    if SETUP["probe"]:
        modules = [module for module in list(sys.modules.values()) if inspect.ismodule(module)]
        files.update(str(vars(module).get("__file__")) for module in modules)
    channel.end_turn({"ready": [file for file in list(files) if is_own(file)]})
    while True:
        request = channel.receive()
        try:
            outcome = agent.respond(request)
        except BaseException as error:
            outcome = failure(error)
        channel.end_turn(outcome)


main()
