"""The workflow that the action runs in: its inputs, its event, its outputs and its log."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# These run the branch's own code. Others, such as `pull_request_target` and `workflow_run`, name
# the default branch too, while they may have checked out a pull request.
BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch")


class ActionError(Exception):
    """The action cannot go on."""


def text_input(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def flag_input(name: str) -> bool:
    # An input that is taken from `inputs` is empty in the events that have none.
    value = text_input(name).lower()
    if value not in ("true", "false", ""):
        raise ActionError(f"`{name}` must be true or false, but it is {value!r}")
    return value == "true"


def event() -> Any:
    return json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())


def is_on_branch(branch: str) -> bool:
    """Whether this job runs the code of that branch."""
    is_its_ref = os.environ["GITHUB_REF"] == f"refs/heads/{branch}"
    return is_its_ref and os.environ["GITHUB_EVENT_NAME"] in BRANCH_EVENTS


def set_output(name: str, value: str) -> None:
    append_to("GITHUB_OUTPUT", f"{name}={value}\n")


def append_to(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level}::{escaped}", flush=True)


@contextmanager
def log_as_text() -> Iterator[None]:
    """The runner obeys lines such as `::error::` in the log, where an agent's reply is printed."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)
