"""What can be told about a tool's body without running it."""

import dis
import functools
import gc
import inspect
import itertools
import threading
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .loading import is_own

# How far a search goes, in references followed and in objects seen.
MAX_DEPTH = 10
MAX_OBJECTS = 20_000
# Through these, anything in the process leads to anything else.
HUBS = ("asyncio", "_asyncio", "logging", "concurrent", __package__)
# How LangGraph, Pydantic AI and Google ADK let a body pause for approval.
APPROVAL_NAMES = {"interrupt", "ApprovalRequired", "request_confirmation"}


def leads_to_world(roots: list[Any], address: str | None) -> bool:
    """Whether these hold one of the world's functions or the trial's `address`.

    Such a body is the agent's client for the world, and its timeouts and retries are under test.
    """
    if address is None:
        return False

    def is_world(thing: Any) -> bool:
        if type(thing) is str:
            return address in thing
        return type(thing) is FunctionType and "leads_to_world" in vars(thing)

    return reaches(roots, is_world)


def reaches(roots: list[Any], is_sought: Callable[[Any], bool]) -> bool:
    seen: dict[int, Any] = {}
    for _ in range(MAX_DEPTH):
        further = []
        for thing in roots:
            if id(thing) in seen or len(seen) > MAX_OBJECTS:
                continue
            seen[id(thing)] = thing
            if is_sought(thing):
                return True
            further += held_by(thing)[:MAX_OBJECTS]
        roots = further
    return False


def held_by(thing: Any) -> list[Any]:
    kind = type(thing)
    if kind is FunctionType:
        return used_by(thing)
    if kind is ContextVar:
        return [thing.get(None)]
    if kind is weakref.ref:
        return [thing()]
    if issubclass(kind, threading.local):
        return [vars(thing)]
    # A list is no hub, not even our own list of the world's tools.
    is_hub = str(kind.__module__).partition(".")[0] in HUBS and not issubclass(kind, list)
    is_code = issubclass(kind, (type, ModuleType)) or kind.__name__ in ("frame", "coroutine")
    return [] if is_hub or is_code else gc.get_referents(thing)


def used_by(function: Any) -> list[Any]:
    """A function's closure and defaults, and in the agent's own code the globals that it names."""
    used = [*(function.__closure__ or ()), function.__defaults__, function.__kwdefaults__]
    if is_own(function.__code__.co_filename):
        names = names_in(function.__code__)
        for value in (function.__globals__.get(name) for name in names):
            is_module = type(value) is ModuleType
            used += [vars(value).get(name) for name in names] if is_module else [value]
    return used


def code_of(body: Any) -> CodeType | None:
    while isinstance(body, functools.partial):
        body = body.func
    code = getattr(inspect.unwrap(body), "__code__", None) if callable(body) else None
    return code if isinstance(code, CodeType) else None


def names_in(code: CodeType | None) -> set[str]:
    """The globals, attributes and keys that some code mentions."""
    names = set(code.co_names if code else ())
    for constant in code.co_consts if code else ():
        if isinstance(constant, CodeType):
            names |= names_in(constant)
        elif isinstance(constant, str):
            names.add(constant)
    return names


def names_set_by(code: CodeType | None) -> set[str]:
    """The attributes and keys that some code assigns to."""
    names = set()
    for before, step in itertools.pairwise(dis.get_instructions(code) if code else ()):
        if step.opname == "STORE_ATTR":
            names.add(step.argval)
        elif step.opname == "STORE_SUBSCR" and before.opname == "LOAD_CONST":
            names.add(before.argval)
    return names


def asks_for_approval(body: Any) -> bool:
    code = code_of(body)
    return bool(code and APPROVAL_NAMES & set(code.co_names))
