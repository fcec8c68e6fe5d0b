"""`tools.wrap(fn)`: a tool of an agent whose framework is not known here, or that has none."""

import functools
import inspect
import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any

from .annotations import as_type, choices_of, holds_any_map, return_type
from .callables import identifier
from .channel import Json
from .decorators import WRAPPER, Unclear, layers_of, wrapper_of
from .own_call import OwnCall
from .trial import trial
from .values import as_json, is_record, json_text

wrapped_names: set[str] = set()
# The caches around wrapped bodies, each with the trial in which it was last emptied.
caches: weakref.WeakKeyDictionary[Any, str | None] = weakref.WeakKeyDictionary()


class Wrapper:
    """Stands between a function's callers and its real body."""

    def __init__(self, name: str, real: Callable[..., Any]) -> None:
        self.name, self.real = name, real
        self.signature = inspect.signature(real)
        self.is_async = inspect.iscoroutinefunction(real)
        self.returns = return_type(real)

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
        args, others = {}, {}
        for place, (name, value) in enumerate(given.items()):
            if self.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                others = value
            elif place > 0 or name not in ("self", "cls"):
                args[name] = value
        details = trial.tool_details.get(self.name)
        if not details or not details["properties"]:
            return args | others
        in_schema = named_by_schema(args | others, details)
        return in_schema | others if details["takes_others"] else in_schema

    def shape(self, value: Json, is_error: bool) -> Any:
        """The world's answer as the type that the function says it returns."""
        if is_error:
            return self.shape_error(value)
        try:
            return as_type(value, self.returns)
        except Exception as error:
            trial.unfit(
                f"the result that the suite gives `{self.name}` does not fit {self.returned()} "
                f"({' '.join(str(error).split())[:300]}): change its behaviour or its records"
            )

    def shape_error(self, error: Json) -> Any:
        # A loop may put a result into a message as it is, and text is safe there.
        if self.returns is Any or str in choices_of(self.returns):
            return json_text(error)
        if not holds_any_map(self.returns):
            trial.misfit = (
                f"`{self.name}` gave it an error as a value, which does not fit "
                f"{self.returned()}: a fault with `transport: true` is raised instead"
            )
        return error

    def returned(self) -> str:
        return f"`{inspect.formatannotation(self.returns)}`, the type that its function returns"


def named_by_schema(args: dict[str, Any], details: Json) -> dict[str, Any]:
    """Leaves out what the agent's code adds to a call, such as a client that holds a key."""
    # `from` is no name in Python.
    names = {identifier(name): name for name in details["properties"]}
    names |= {name: name for name in details["properties"]}
    if not names.keys() & args.keys():
        # The function may take all its arguments as one value.
        for value in args.values():
            fields = as_json(value) if is_record(value) else value
            if isinstance(fields, dict) and names.keys() & fields.keys():
                args = fields
    return {names[name]: value for name, value in args.items() if name in names}


def wrap(function: Any, name: str | None) -> Any:
    """Changes a function's body in place, so that every way to it is covered."""
    if not callable(function):
        trial.unfit(f"tools.wrap takes a function, not {type(function).__name__}")
    shown = name or getattr(function, "__name__", type(function).__name__)
    try:
        layers = layers_of(function)
    except Unclear:
        trial.unfit(
            f"tools.wrap cannot tell which function is the body of `{shown}`: "
            "wrap the undecorated function, or have its decorator use `functools.wraps`"
        )
    body = layers[-1]
    # Several tools may be partials of one function.
    outer = next((layer for layer in layers[-2::-1] if not inspect.ismethod(layer)), None)
    partial = outer if isinstance(outer, functools.partial) and not wrapper_of(body) else None
    if partial is None and type(body) is not FunctionType:
        trial.unfit(
            f"tools.wrap cannot change `{shown}` in place, as its body is a {type(body).__name__}: "
            "wrap the Python function or method that does the work, or one that calls it"
        )
    name = name_for(layers, name)
    if partial is not None:
        redirect_partial(partial, name)
    elif not wrapper_of(body):
        redirect(body, Wrapper(name, copy_of(body)))
    for layer in layers:
        if hasattr(layer, "cache_clear") and not inspect.ismethod(layer):
            caches.setdefault(layer, None)
    empty_caches()
    wrapped_names.add(name)
    claim()
    return function


def name_for(layers: list[Any], given: str | None) -> str:
    if earlier := wrapper_of(layers[-1]):
        if given and given != earlier.name:
            trial.unfit(
                f"tools.wrap has made this function `{earlier.name}`, so it cannot be `{given}` too"
            )
        return str(earlier.name)
    names = [getattr(layer, "__name__", None) for layer in layers]
    in_suite = [name for name in names if name in trial.suite_tools]
    name = given or (in_suite[0] if in_suite else names[-1])
    if name is None or name == "<lambda>":
        trial.unfit('this function has no name: write tools.wrap(fn, "NAME")')
    return str(name)


def empty_caches() -> None:
    """One trial's results must not answer another's calls."""
    for cache, emptied_in in list(caches.items()):
        if emptied_in != trial.conversation:
            cache.cache_clear()
            caches[cache] = trial.conversation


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


def redirect_partial(partial: Any, name: str) -> None:
    """Changes the partial, and leaves its function as it is."""

    def stand_in() -> None:
        pass

    real = functools.partial(partial.func, *partial.args, **partial.keywords)
    redirect(stand_in, Wrapper(name, real))
    partial.__setstate__((stand_in, (), {}, vars(partial)))


def redirect(function: Any, wrapper: Wrapper) -> None:
    """Gives a function new code, which calls `wrapper`."""
    # Python wants new code to have as many free variables as the old.
    free = "".join(f"free{place}, " for place in range(len(function.__closure__ or ())))
    define, wait = ("async def", "await") if wrapper.is_async else ("def", "")
    source = f"""
def outer({free}):
    {define} tool(*values, {WRAPPER}, **named):
        if False: ({free})
        return {wait} {WRAPPER}(*values, **named)
    return tool
code = outer({"None, " * len(function.__closure__ or ())}).__code__
"""
    made: dict[str, Any] = {}
    exec(source, made)
    function.__signature__ = wrapper.signature
    function.__code__ = made["code"]
    function.__kwdefaults__ = {WRAPPER: wrapper}


trial.lasting_claims += [empty_caches, claim]
