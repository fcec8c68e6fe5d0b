"""Finds the body of a function inside its decorators."""

import functools
import inspect
from types import FunctionType, MethodType
from typing import Any

from .bodies import reaches

MAX_LAYERS = 50
# The keyword argument by which a wrapped function's new code finds its wrapper.
WRAPPER = "_callsheet_wrapper"


class Unclear(Exception):
    """A decorator holds several functions, and any of them might be the body."""


def wrapper_of(function: Any) -> Any:
    is_plain = type(function) is FunctionType
    return (function.__kwdefaults__ or {}).get(WRAPPER) if is_plain else None


def layers_of(outermost: Any) -> list[Any]:
    """What a call passes through, from the outside in. The last is the body."""
    layers = [outermost]
    while len(layers) < MAX_LAYERS:
        inner = next_layer(layers)
        if inner is None or is_among(inner, layers):
            break
        layers.append(inner)
    return layers


def next_layer(layers: list[Any]) -> Any:
    layer = layers[-1]
    if wrapper_of(layer):
        return None
    if type(layer) is MethodType:
        return layer.__func__
    if isinstance(layer, functools.partial):
        return layer.func
    wrapped = getattr(layer, "__wrapped__", None)
    if wrapped is not None:
        # A function may borrow another's name and docstring, and do the work itself.
        if type(layer) is not FunctionType or reaches([layer], lambda thing: thing is wrapped):
            return wrapped
        return None
    # This may be a decorator that does not use `functools.wraps`.
    held = [inner for inner in held_callables(layer) if not is_among(inner, layers)]
    for inner in held:
        if leads_to_definition(inner, layers):
            return inner
    if not passes_everything_on(layer):
        return None
    if len(held) > 1:
        raise Unclear
    return held[0] if held else None


def held_callables(layer: Any) -> list[Any]:
    """The functions in a closure or in an object's attributes, decorated or not."""
    values = []
    if type(layer) is FunctionType:
        for cell in layer.__closure__ or ():
            try:
                values.append(cell.cell_contents)
            except ValueError:
                continue  # The variable has no value yet.
    elif not isinstance(layer, type):
        values = list(getattr(layer, "__dict__", {}).values())
    return [value for value in values if is_function(value)]


def is_function(value: Any) -> bool:
    if isinstance(value, (FunctionType, MethodType, functools.partial)):
        return True
    return callable(value) and inspect.getattr_static(value, "__wrapped__", None) is not None


def leads_to_definition(inner: Any, layers: list[Any], depth: int = 5) -> bool:
    """Whether this is, or holds, the `def` whose name now stands for one of the layers."""
    if type(inner) is FunctionType:
        first, *rest = inner.__qualname__.split(".")
        named = inner.__globals__.get(first)
        for name in rest:
            named = inspect.getattr_static(named, name, None)
        if is_among(getattr(named, "__func__", named), layers):
            return True
    further = held_callables(inner) if depth else []
    return any(leads_to_definition(each, layers, depth - 1) for each in further)


def passes_everything_on(layer: Any) -> bool:
    """Whether it takes `*args` and `**kwargs`, as a decorator's function does."""
    try:
        parameters = inspect.signature(layer, follow_wrapped=False).parameters.values()
    except (TypeError, ValueError):
        return False
    kinds = {parameter.kind for parameter in parameters}
    return {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD} <= kinds


def is_among(thing: Any, layers: list[Any]) -> bool:
    return any(thing is layer for layer in layers)
