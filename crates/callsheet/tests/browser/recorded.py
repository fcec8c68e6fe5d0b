"""Small runs of an agent whose conversations are written out by the test."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from support import Project

Message = dict[str, Any]


def write_cases(project: Project, *cases: dict[str, Any]) -> None:
    """Unless a case says otherwise, it passes if the reply holds "right"."""
    plain = {"input": "Hi", "reply": {"contains": ["right"]}}
    project.write("cases.json", json.dumps([plain | case for case in cases]))


def call(tool: str, **args: Any) -> Message:
    function = {"name": tool, "arguments": json.dumps(args)}
    return {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]}


def reply(text: str) -> Message:
    return {"role": "assistant", "content": text}


def record(
    project: Project,
    out: str,
    said: Mapping[str, Sequence[str | list[Message]]],
    *flags: str,
    exits: int,
    suite: str = "cases.json",
) -> None:
    """Runs an agent that gave a reply, or these messages, in each repeat of a case."""
    lines = [
        json.dumps({"case": case, "messages": [reply(one)] if isinstance(one, str) else one})
        for case, repeats in said.items()
        for one in repeats
    ]
    project.write("said.jsonl", "\n".join(lines))
    project.write("agent.yaml", "transcripts: said.jsonl")
    project.run("run", suite, "--out", out, *flags, exits=exits)
