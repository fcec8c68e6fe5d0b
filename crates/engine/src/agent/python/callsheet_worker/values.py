"""The agent's Python values as JSON."""

import enum
import json
from typing import Any

from .channel import Json


def is_record(value: Any) -> bool:
    """Whether it is an instance of a Pydantic model or of a dataclass."""
    kind = type(value)
    return hasattr(kind, "model_dump") or hasattr(kind, "__dataclass_fields__")


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=plain)


def as_json(value: Any) -> Json:
    """Never fails: what JSON cannot hold, such as NaN or a list within itself, becomes text."""
    try:
        return json.loads(json_text(value), parse_constant=str)
    except (TypeError, ValueError, RecursionError):
        return str(value)


def plain(value: Any) -> Json:
    if hasattr(type(value), "model_dump"):
        return value.model_dump(mode="json")
    if is_record(value):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    return float(value) if hasattr(value, "__float__") else str(value)
