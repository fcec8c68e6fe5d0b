"""Plays the steps of action.yml as GitHub's runner would, with the binary that cargo built."""

import io
import json
import os
import re
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from fake_github import TOKEN, FakeGitHub

ROOT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PATH = f"{ROOT / 'target' / 'debug'}{os.pathsep}{os.environ['PATH']}"


@dataclass
class Job:
    code: int = 0
    log: str = ""
    summary: str = ""
    verdict: str = ""


def run_job(
    github: FakeGitHub, event: str, inputs: dict[str, str], branch: str = "main", fork: bool = False
) -> Job:
    """Runs the action in the current folder. Its commit is named after the number of the job."""
    number = len(github.events) + 1
    github.events[number] = event
    commit = f"commit{number}"
    run = {"id": number, "repository_id": 1, "head_repository_id": 2 if fork else 1}
    workflow_run = {**run, "head_branch": branch, "head_sha": commit}
    temp = Path(tempfile.mkdtemp(dir=Path.cwd().parent))
    payload = {"pull_request": {"number": 7, "head": {"sha": commit}}}
    (temp / "event").write_text(json.dumps(payload if event.startswith("pull_request") else {}))
    (temp / "summary").touch()
    env = {
        "PATH": PATH,
        "RUNNER_TEMP": str(temp),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_API_URL": github.url,
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_REPOSITORY": "acme/shop",
        "GITHUB_RUN_ID": str(number),
        "GITHUB_SHA": commit,
        "GITHUB_REF": "refs/pull/7/merge" if event == "pull_request" else f"refs/heads/{branch}",
        "GITHUB_EVENT_NAME": event,
        "GITHUB_EVENT_PATH": str(temp / "event"),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
    }
    context = {"github.token": TOKEN}

    def filled(text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context.get(found[1], ""), text)

    for name, spec in ACTION["inputs"].items():
        context[f"inputs.{name}"] = inputs.get(name, filled(spec.get("default", "")))
    job = Job()
    for step in ACTION["runs"]["steps"]:
        if "if" in step:
            name, operator, value = step["if"].split()
            if (context.get(name, "") == value.strip("'")) != (operator == "=="):
                continue
        if "uses" in step:
            content = zipped(filled(step["with"]["path"]).splitlines())
            github.add_artifact(filled(step["with"]["name"]), content, workflow_run)
            continue
        (temp / "output").write_text("")
        own_env: Any = {name: filled(value) for name, value in step["env"].items()}
        command = ["bash", "-e", "-c", filled(step["run"])]
        done = subprocess.run(
            command, env=env | own_env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        job.code, job.log = done.returncode, job.log + done.stdout
        for line in (temp / "output").read_text().splitlines():
            name, _, value = line.partition("=")
            context[f"steps.{step['id']}.outputs.{name}"] = value
        if job.code:
            break
    job.summary = (temp / "summary").read_text()
    job.verdict = filled(ACTION["outputs"]["verdict"]["value"])
    return job


def zipped(paths: list[str]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in paths:
            archive.write(path, Path(path).name)
    return content.getvalue()
