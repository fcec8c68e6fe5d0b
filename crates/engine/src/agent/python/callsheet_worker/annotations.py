"""The world's JSON as the type that a function is annotated to return."""

import dataclasses
import datetime
import enum
import inspect
import types
import typing
from collections import abc
from decimal import Decimal
from pathlib import PurePath
from typing import Any
from uuid import UUID

from .channel import Json
from .values import json_text

NONE = type(None)


def return_type(function: Any) -> Any:
    """It is `Any` where there is none, or where it names something that is not imported."""
    written = inspect.signature(function).return_annotation
    if written is inspect.Signature.empty:
        return Any
    # The parameters' annotations are left out, as they need not be readable.
    only_return = types.SimpleNamespace(__annotations__={"return": written})
    inner = inspect.unwrap(getattr(function, "func", function))
    return hints_of(only_return, getattr(inner, "__globals__", {})).get("return", Any)


def hints_of(thing: Any, names: dict[str, Any] | None = None) -> dict[str, Any]:
    try:
        return typing.get_type_hints(thing, names)
    except (AttributeError, NameError, SyntaxError, TypeError):
        return {}


def choices_of(hint: Any) -> list[Any]:
    """The members of a union, or else the type alone, with aliases resolved."""
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return [choice for member in typing.get_args(hint) for choice in choices_of(member)]
    if typing.get_origin(hint) is typing.Annotated:
        return choices_of(typing.get_args(hint)[0])
    meant = getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None)
    return choices_of(meant) if meant else [hint]


def holds_any_map(hint: Any) -> bool:
    kinds = [typing.get_origin(choice) or choice for choice in choices_of(hint)]
    return any(kind in (Any, object, dict, abc.Mapping, abc.MutableMapping) for kind in kinds)


def as_type(value: Json, hint: Any) -> Any:
    """If the value does not fit, it raises whatever the type's own code does."""
    choices = choices_of(hint)
    if (value is None and NONE in choices) or (isinstance(value, str) and str in choices):
        return value
    # Anything can be written as text, so that is tried last.
    others = [choice for choice in choices if choice is not NONE] or choices
    *first, last = sorted(others, key=lambda choice: choice is str)
    for choice in first:
        try:
            return as_one_type(value, choice)
        except Exception:
            continue
    return as_one_type(value, last)


def as_one_type(value: Json, hint: Any) -> Any:
    kind, inside = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Any, object) or not isinstance(kind, type) or getattr(kind, "_is_protocol", False):
        return value
    if kind is NONE:
        return None
    if kind is str:
        return value if isinstance(value, str) else json_text(value)
    if kind in (abc.Awaitable, abc.Coroutine):
        return promised(as_type(value, inside[-1] if inside else Any))
    if hasattr(kind, "model_validate"):
        return as_model(value, kind)
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind) if field.init]
        return kind(**fields_of(value, kind, names))
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        named = dict(zip(kind._fields, value, strict=False)) if isinstance(value, list) else value
        return kind(**fields_of(named, kind, kind._fields))
    if issubclass(kind, dict) and hasattr(kind, "__total__"):
        return fields_of(value, kind, required(value, dict))
    if issubclass(kind, enum.Enum) or (kind is Decimal and isinstance(value, str)):
        return kind(value)
    if issubclass(kind, abc.Mapping):
        keys, values = inside if len(inside) == 2 else (Any, Any)
        pairs = required(value, dict).items()
        return {as_key(key, keys): as_type(item, values) for key, item in pairs}
    if issubclass(kind, abc.Iterable) and kind.__module__ in ("builtins", "collections.abc"):
        return as_collection(value, kind, inside)
    return as_scalar(value, kind)


async def promised(value: Any) -> Any:
    return value


def as_model(value: Json, model: Any) -> Any:
    try:
        return model.model_validate(value)
    except ValueError:
        if not isinstance(value, dict):
            raise
    # A record may have more fields than the model allows, and a recording has no aliases.
    known = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias if isinstance(field.validation_alias, str) else name
        if alias in value or name in value:
            known[alias] = value.get(alias, value.get(name))
    return model.model_validate(known)


def fields_of(value: Json, kind: type, names: abc.Iterable[str]) -> dict[str, Any]:
    """A record's values for these fields. Its other fields are left out."""
    record, hints = required(value, dict), hints_of(kind)
    present = [name for name in names if name in record]
    # Python does not check a field's type, and `name: str = None` is common.
    return {
        name: None if record[name] is None else as_type(record[name], hints.get(name, Any))
        for name in present
    }


def as_key(key: str, hint: Any) -> Any:
    return hint(key) if hint in (int, float) else as_type(key, hint)


def as_collection(value: Json, kind: Any, inside: tuple[Any, ...]) -> Any:
    if kind is bytes:
        return required(value, str).encode()
    items = required(value, list)
    if kind is tuple and inside and inside[-1] is not ...:
        if len(items) != len(inside):
            raise TypeError(f"{len(inside)} items are needed, not {len(items)}")
        return tuple(map(as_type, items, inside))
    items = [as_type(item, inside[0] if inside else Any) for item in items]
    if issubclass(kind, abc.Iterator):
        return iter(items)
    if issubclass(kind, abc.Set):
        return frozenset(items) if kind is frozenset else set(items)
    return tuple(items) if kind is tuple else items


def as_scalar(value: Json, kind: Any) -> Any:
    if issubclass(kind, (datetime.date, datetime.time)):
        # Python 3.10 cannot read the Z.
        return kind.fromisoformat(required(value, str).replace("Z", "+00:00"))
    if issubclass(kind, (UUID, PurePath)):
        return kind(required(value, str))
    if type(value) in (int, float):
        if kind in (float, Decimal):
            return kind(str(value))
        if kind is int and value == int(value):
            return int(value)
    return required(value, kind)


def required(value: Json, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{kind.__name__} is needed, not {type(value).__name__}")
    return value
