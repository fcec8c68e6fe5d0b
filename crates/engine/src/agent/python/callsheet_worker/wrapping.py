"""`tools.wrap(fn)`: a tool of an agent whose framework is not known here, or that has none."""

import functools
import inspect
import typing
from collections.abc import Callable
from types import FunctionType
from typing import Any

from .channel import Json
from .own_call import OwnCall
from .trial import trial
from .values import json_text

wrapped_names: set[str] = set()


class Wrapper:
    """Stands between a function's callers and its real body."""

    def __init__(self, name: str, real: Callable[..., Any]) -> None:
        self.name, self.real = name, real
        self.signature = inspect.signature(real)
        self.is_async = any(map(inspect.iscoroutinefunction, (real, type(real).__call__)))
        try:
            self.returns: Any = typing.get_type_hints(real).get("return")
        except (NameError, TypeError):
            self.returns = None

    def __call__(self, *values: Any, **named: Any) -> Any:
        call = OwnCall(self.name, self.arguments(values, named), None, shape=self.shape)
        run = call.run_async if self.is_async else call.run
        return run(lambda: self.real(*values, **named))

    def arguments(self, values: Any, named: Any) -> Json:
        try:
            given = self.signature.bind(*values, **named).arguments
        except TypeError:
            # The real function would refuse these too.
            trial.tell(refused=[self.name])
            raise
        args = {}
        for place, (name, value) in enumerate(given.items()):
            if self.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                args.update(value)
            elif place > 0 or name not in ("self", "cls"):
                args[name] = value
        return args

    def shape(self, value: Json, is_error: bool) -> Any:
        """The world's answer as the type that the function says it returns."""
        # A loop may put a result into a message as it is, and text is safe there.
        if self.returns is str or (is_error and self.returns is None):
            return value if isinstance(value, str) else json_text(value)
        if not is_error and hasattr(self.returns, "model_validate"):
            return self.returns.model_validate(value)
        if not is_error and hasattr(self.returns, "__dataclass_fields__"):
            return self.returns(**value)
        return value


def wrap(function: Any, name: str | None) -> Any:
    """Changes a function or a method in place, so that every reference to it is covered."""
    if not callable(function):
        raise TypeError(f"tools.wrap takes a function, not {type(function).__name__}")
    plain = getattr(function, "__func__", function)
    earlier = (getattr(plain, "__kwdefaults__", None) or {}).get("_callsheet_wrapper")
    name = name or (earlier.name if earlier else getattr(function, "__name__", None))
    if name is None or name == "<lambda>":
        raise TypeError('this function has no name: write tools.wrap(fn, "NAME")')
    if earlier and earlier.name != name:
        raise TypeError(f"this function is wrapped as `{earlier.name}`, and cannot be `{name}` too")
    if not earlier and isinstance(plain, FunctionType):
        redirect(plain, Wrapper(name, copy_of(plain)))
    elif not earlier:
        wrapper = Wrapper(name, function)
        function = functools.wraps(function)(lambda: None)
        function.__name__ = name
        redirect(function, wrapper)
    wrapped_names.add(name)
    claim()
    return function


def claim() -> None:
    # An agent that wraps its own tools has not taken the world's just by asking for `tools`.
    if wrapped_names and trial.is_said_to_take_tools and not trial.has_taken_tools:
        trial.is_said_to_take_tools = False
        trial.tell(world=False)
    trial.claim(tools=sorted(wrapped_names | trial.picked))


def copy_of(function: FunctionType) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__annotations__ = function.__annotations__
    vars(copy).update(vars(function))
    return copy


def redirect(function: Any, wrapper: Wrapper) -> None:
    """Gives a function new code, which calls `wrapper`."""
    # Python wants new code to have as many free variables as the old.
    free = "".join(f"free{place}, " for place in range(len(function.__closure__ or ())))
    define, wait = ("async def", "await") if wrapper.is_async else ("def", "")
    source = f"""
def outer({free}):
    {define} tool(*values, _callsheet_wrapper, **named):
        if False: ({free})
        return {wait} _callsheet_wrapper(*values, **named)
    return tool
code = outer({"None, " * len(function.__closure__ or ())}).__code__
"""
    made: dict[str, Any] = {}
    exec(source, made)
    function.__signature__ = wrapper.signature
    function.__code__ = made["code"]
    function.__kwdefaults__ = {"_callsheet_wrapper": wrapper}


trial.lasting_claims.append(claim)
