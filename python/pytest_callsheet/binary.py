"""Calls the `callsheet` binary, and reads what it says of each case."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree


class CallsheetError(Exception):
    """The binary gave no result. The message is its own."""


@dataclass
class Outcome:
    """What became of one case. `status` is `passed`, or JUnit's `failure`, `error` or `skipped`."""

    status: str
    cause: str = ""
    seconds: float = 0.0


@dataclass
class Results:
    """What became of a suite's cases, by id. With no `run`, `error` says why."""

    outcomes: dict[str, Outcome]
    run: str | None = None
    error: str = ""


def list_cases(suite: Path, folder: Path) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = result_of(["check", str(suite), "--list"], folder)["list"]
    return cases


def run_cases(suite: Path, ids: list[str] | None, flags: list[str], folder: Path) -> Results:
    """Runs the cases with these ids, or all, in one run."""
    # `--case` takes a pattern, in which brackets make a special character stand for itself.
    selection = ["--case=" + re.sub(r"[*?\[\]{}\\]", r"[\g<0>]", case) for case in ids or []]
    try:
        run = result_of(["run", str(suite), *selection, *flags], folder).get("run")
        if not isinstance(run, str):
            raise CallsheetError("these flags make several runs, and a test needs one")
        # JUnit has one verdict a case, with sensitive values masked.
        report = call(["report", run, "--format", "junit"], folder)
        if report.returncode != 0:
            raise CallsheetError(report.stderr)
    except CallsheetError as error:
        return Results({}, error=str(error))
    tests = ElementTree.fromstring(report.stdout).iter("testcase")
    return Results({test.attrib["name"]: outcome_of(test) for test in tests}, run)


def outcome_of(test: ElementTree.Element) -> Outcome:
    seconds = float(test.get("time", 0))
    for status in ("failure", "error", "skipped"):
        found = test.find(status)
        if found is not None:
            cause = f"{found.get('message', '')}\n\n{found.text or ''}"
            return Outcome(status, cause.strip(), seconds)
    return Outcome("passed", seconds=seconds)


def result_of(arguments: list[str], folder: Path) -> dict[str, Any]:
    done = call([*arguments, "--json"], folder)
    try:
        result: dict[str, Any] = json.loads(done.stdout)
    except ValueError:
        raise CallsheetError(done.stderr or f"callsheet exited with {done.returncode}") from None
    if done.returncode not in (0, 1, 3):
        raise CallsheetError(result.get("error") or done.stderr)
    return result


def call(arguments: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [binary(), *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
    except OSError as error:
        raise CallsheetError(f"cannot run callsheet: {error}") from None


def binary() -> str:
    """The binary of this plug-in's own wheel, even if its environment is not activated."""
    for wheel in metadata.distributions(name="callsheet"):
        for file in wheel.files or []:
            if file.name in ("callsheet", "callsheet.exe"):
                return str(file.locate())
    return shutil.which("callsheet") or "callsheet"
