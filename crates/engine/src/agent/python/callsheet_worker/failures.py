"""Turns an exception into the message that ends a turn."""

import os
import sys
import traceback
from collections.abc import Iterator

from .channel import Json
from .loading import is_own
from .trial import trial

PROVIDER_SDKS = {"openai", "anthropic", "groq"}
PROVIDER_ERRORS = {
    "APIConnectionError",
    "AuthenticationError",
    "InternalServerError",
    "OverloadedError",
    "RateLimitError",
}


def causes(error: BaseException, depth: int = 20) -> Iterator[BaseException]:
    yield error
    group = getattr(error, "exceptions", ())
    for inner in [error.__cause__, *(group if isinstance(group, tuple) else ())]:
        if isinstance(inner, BaseException) and depth:
            yield from causes(inner, depth - 1)


def failure(error: BaseException) -> Json:
    """Prints the traceback, and says whose failure it is."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    for cause in causes(error):
        for kind in type(cause).__mro__:
            if kind.__module__.split(".")[0] in PROVIDER_SDKS and kind.__name__ in PROVIDER_ERRORS:
                # Its text is left out, as a refusal of a key quotes part of the key.
                return {"outage": f"{kind.__module__}.{kind.__name__}"}
    traceback.print_exception(type(error), error, frames)
    # An exception group says nothing of its own.
    told = next((cause for cause in causes(error) if not hasattr(cause, "exceptions")), error)
    raised = f"{type(told).__name__}: {told}".removesuffix(": ")
    if trial.misfit and isinstance(told, (AttributeError, KeyError, TypeError)):
        trial.unfit(f"the agent raised {raised[:300]}, after {trial.misfit}")
    return {"raised": raised}


def with_place(error: BaseException) -> str:
    """Names the exception, and the last line of the user's own that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_own(frame.filename)]
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if own:
        cause += f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})"
    if isinstance(error, ModuleNotFoundError):
        cause += f"; the Python is {sys.executable}, and `interpreter` picks another"
    return cause
