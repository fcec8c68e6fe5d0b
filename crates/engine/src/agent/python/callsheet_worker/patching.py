"""Replaces a framework's function with one of ours, which is handed the original."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


def around(original: Any, ours: Callable[..., Any]) -> Any:
    """A function that looks like `original`, and calls `ours(original, ...)`."""

    def call(*values: Any, **named: Any) -> Any:
        return ours(original, *values, **named)

    async def call_async(*values: Any, **named: Any) -> Any:
        return await ours(original, *values, **named)

    patched: Any = call_async if inspect.iscoroutinefunction(ours) else call
    functools.update_wrapper(patched, original)
    # The agent's own decorators copy attributes, so a mere flag would mark them too.
    patched.patched_by_callsheet = id(patched)
    return patched


def is_patched(function: Any) -> bool:
    return getattr(function, "patched_by_callsheet", None) == id(function)


def patch_once(owner: Any, name: str, ours: Callable[..., Any]) -> None:
    original = getattr(owner, name)
    if not is_patched(original):
        setattr(owner, name, around(original, ours))
