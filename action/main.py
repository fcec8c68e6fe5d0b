"""The steps of the GitHub Action in action.yml: `fetch`, `run` and `finish`.

They share a folder, which holds `baseline`, `run`, the reports, and what `fetch` found out.
"""

import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from github_api import FAILURES, Repository
from workflow import (
    ActionError,
    annotate,
    append_to,
    event,
    flag_input,
    is_on_branch,
    log_as_text,
    set_output,
    text_input,
)

# By Callsheet's exit code. Any other is an error.
VERDICTS = {0: "pass", 1: "fail", 3: "no-verdict"}
OWN_FLAGS = ("--out", "--baseline", "--shared", "--partition", "--json", "--reveal")
# GitHub refuses a comment of more than 65,536 characters. Callsheet's own report is short enough.
MOST_ERROR_CHARS = 20_000


def fetch() -> int:
    name = text_input("name")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ActionError("`name` may have only letters, digits, `_`, `.` and `-`")
    folder = Path(tempfile.mkdtemp(prefix="callsheet-", dir=os.environ["RUNNER_TEMP"]))
    repository = Repository(text_input("token"))
    artifact = None
    try:
        branch = repository.default_branch()
        if not (flag_input("new-baseline") and is_on_branch(branch)):
            artifact = repository.latest_artifact(f"{name}-baseline", branch)
        if artifact:
            repository.download_run(artifact, folder / "baseline")
    except FAILURES as error:
        # To go on would take the run for the first, and could put a regression in its place.
        advice = "The job needs the permissions `actions: read` and `contents: read`"
        raise ActionError(f"cannot fetch the baseline: {error}. {advice}") from None
    commit = artifact["workflow_run"]["head_sha"] if artifact else None
    found = {"baseline_commit": commit, "may_keep": is_on_branch(branch)}
    (folder / "found.json").write_text(json.dumps(found))
    set_output("folder", str(folder))
    return 0


def run() -> int:
    folder = Path(os.environ["FOLDER"])
    found = json.loads((folder / "found.json").read_text())
    against = []
    if found["baseline_commit"]:
        against = ["--baseline", str(folder / "baseline")]
        if flag_input("shared"):
            against.append("--shared")
    out = str(folder / "run")
    code, printed = callsheet(*command(), "--out", out, *against, "--json")
    try:
        result = json.loads(printed)
    except ValueError:
        code, result = 2, {"error": f"callsheet gave no result, and exited with {code}"}
    if code in VERDICTS and not (folder / "run" / "run.json").exists():
        code, result = 2, {"error": "`args` made several runs: give each agent a step of its own"}

    verdict = VERDICTS.get(code, "error")
    report = error_report(result.get("error", "the run was interrupted"))
    if verdict != "error":
        _, report = callsheet("report", out, *against, "--format", "markdown")
        page = str(folder / "report.html")
        if callsheet("report", out, *against, "--out", page)[0] == 0:
            set_output("page", page)
    keeps = found["may_keep"] and is_fit_for_baseline(verdict, result, bool(against))
    report += f"\n\n{footer(found['baseline_commit'], keeps)}\n"
    (folder / "report.md").write_text(report, encoding="utf-8")
    append_to("GITHUB_STEP_SUMMARY", report)
    with log_as_text():
        sys.stdout.buffer.write(report.encode())
    set_output("run", out)
    set_output("keep", str(keeps).lower())
    set_output("verdict", verdict)
    return 0


def command() -> list[str]:
    suite, parts = text_input("suite"), text_input("parts")
    if bool(suite) == bool(parts):
        raise ActionError("give either `suite` or `parts`")
    try:
        flags = shlex.split(text_input("args"))
    except ValueError as error:
        raise ActionError(f"`args` cannot be read: {error}") from None
    for flag in flags:
        if flag.partition("=")[0] in OWN_FLAGS:
            raise ActionError(f"`args` may not hold {flag}")
    if suite:
        return ["run", suite, *flags]
    folders = sorted(glob.glob(parts))
    if not folders:
        raise ActionError(f"no folder matches `parts: {parts}`")
    return ["merge", *folders, *flags]


def callsheet(*arguments: str) -> tuple[int, str]:
    """Gives its exit code and its stdout. Its progress goes to the log."""
    binary = shutil.which("callsheet")
    if not binary:
        raise ActionError("`callsheet` is not on the PATH: install it in an earlier step")
    with log_as_text():
        done = subprocess.run([binary, *arguments], stdout=subprocess.PIPE, encoding="utf-8")
    return done.returncode, done.stdout


def is_fit_for_baseline(verdict: str, summary: Any, was_compared: bool) -> bool:
    """A regression is never kept. A first run is kept though some cases fail, as most do."""
    if verdict != "pass" and (verdict != "fail" or was_compared):
        return False
    had_outage = summary["errors"] > summary["undecided"]
    return not had_outage and summary["passed"] > 0


def error_report(message: str) -> str:
    message = message[:MOST_ERROR_CHARS]
    # An indented block has no fence that the text could close.
    block = "".join(f"    {line}\n" for line in message.splitlines())
    return f"## Callsheet could not give a verdict\n\n{block}"


def footer(baseline_commit: str | None, keeps: bool) -> str:
    commit = event().get("pull_request", {}).get("head", {}).get("sha") or os.environ["GITHUB_SHA"]
    job = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}".format_map(
        os.environ
    )
    text = f"[This run]({job}) is of {commit}."
    if baseline_commit:
        text += f" The baseline is of {baseline_commit}."
    else:
        text += " There was no baseline, so it is held to `gate.min_pass_rate`."
    return text + (" It is the new baseline." if keeps else "")


def finish() -> int:
    pull_request = event().get("pull_request")
    if pull_request and flag_input("comment"):
        report = Path(os.environ["FOLDER"], "report.md").read_text(encoding="utf-8")
        marker = f"<!-- callsheet: {text_input('name')} -->"
        try:
            Repository(text_input("token")).write_comment(pull_request["number"], marker, report)
        except FAILURES as error:
            advice = "That takes `pull-requests: write`, which a fork's job never has"
            annotate("warning", f"Cannot comment: {error}. {advice}. See the job's summary.")
    verdict = os.environ["VERDICT"]
    if verdict != "pass":
        annotate("error", f"Callsheet's verdict is `{verdict}`. The job's summary says why.")
    return next((code for code, name in VERDICTS.items() if name == verdict), 2)


if __name__ == "__main__":
    try:
        sys.exit({"fetch": fetch, "run": run, "finish": finish}[sys.argv[1]]())
    except ActionError as error:
        annotate("error", str(error))
        sys.exit(2)
