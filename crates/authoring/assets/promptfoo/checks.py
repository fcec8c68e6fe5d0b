"""promptfoo's Python assertions, each as a function that a case names under `custom`."""

from __future__ import annotations

import json


def verdict(result: object, threshold: float | None, is_negated: bool) -> dict[str, object]:
    """Reads what an assertion returned as promptfoo does."""
    if isinstance(result, str):
        result = json.loads(result if result.startswith("{") else result.lower())
    if isinstance(result, bool):
        passes = result
    elif isinstance(result, (int, float)):
        passes = result > 0 if threshold is None else result >= threshold
    elif isinstance(result, dict) and isinstance(result.get("pass"), bool):
        passes = result["pass"] and (threshold is None or result["score"] >= threshold)
    else:
        raise TypeError("an assertion must return a boolean, a number or {'pass': ...}")
    return {"pass": passes != is_negated, "reason": f"the assertion returned {result}"}
