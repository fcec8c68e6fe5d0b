"""Turns what the function returned into the message that ends a turn."""

import io
from collections.abc import Iterator
from typing import Any

from .channel import Json
from .values import as_json, is_record, json_text

USAGE_FIELDS = [
    "model",
    "input_tokens",
    "output_tokens",
    "prompt_tokens",
    "completion_tokens",
    "total_tokens",
    "input_tokens_details",
    "prompt_tokens_details",
    "input_token_details",
    "cached_tokens",
    "cached_input_tokens",
    "cached_prompt_tokens",
    "cache_read",
    "cache_read_tokens",
    "cache_write_tokens",
    "prompt_cache_hit_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "cache_write_input_tokens",
    "cache_creation",
    "ephemeral_1h_input_tokens",
    "service_tier",
]


def joined(pieces: Iterator[str], limit: int) -> str:
    """Stops once the reply is too long to be taken, as a generator may never end."""
    text = io.StringIO()
    for piece in pieces:
        text.write(piece)
        if text.tell() > limit:
            break
    return text.getvalue()


async def joined_async(pieces: Any, limit: int) -> str:
    text = io.StringIO()
    async for piece in pieces:
        text.write(piece)
        if text.tell() > limit:
            break
    return text.getvalue()


def has_no_reply(result: Any) -> bool:
    return (result.get("reply", result) if isinstance(result, dict) else result) is None


def reply(result: Any) -> Json:
    beside: Json = {}
    if isinstance(result, dict) and "reply" in result:
        # Callsheet names any key that does not belong here, and needs no value for that.
        beside = {str(key): None for key in result}
        for key in {"steps", "contexts"} & set(result):
            beside[key] = as_json(result[key])
        beside["usage"] = counts(result.get("usage"))
        result = result["reply"]
    if isinstance(result, (dict, list)) or is_record(result):
        result = json_text(result)
    if not isinstance(result, str):
        raise TypeError(f"the function must return the reply as text, not {type(result).__name__}")
    return {"reply": {**beside, "reply": result}}


def counts(usage: object, is_nested: bool = False) -> Json:
    """The token counts and the model's name, from a dict or from an SDK's usage object."""
    if isinstance(usage, dict):
        fields = usage
    else:
        fields = {name: getattr(usage, name, None) for name in USAGE_FIELDS}
    found: Json = {}
    for key, value in fields.items():
        name = str(key)
        if isinstance(value, int) or (name in ("model", "service_tier") and isinstance(value, str)):
            found[name] = value
        elif value is not None and name.lower().endswith(("details", "creation")) and not is_nested:
            found[name] = counts(value, is_nested=True)
    return found
