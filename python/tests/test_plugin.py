"""The plug-in as a user meets it. Run it where the wheel and pytest-xdist are installed."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

AGENT = """
import os
with open("starts.log", "a") as log:
    log.write("started\\n")

def respond(message):
    with open("asked.log", "a") as log:
        log.write(message + "\\n")
    return message
"""
CASES = """
- {id: GOOD-1, input: good one, tags: [smoke], reply: {contains: [good]}}
- {id: "GOOD*[2]", input: good two, reply: {contains: [good]}}
- {id: BAD, input: bad, reply: {contains: [refund]}}
- {id: UNDECIDED, input: undecided, rubric: Is kind}
- {id: BROKEN, input: broken, custom: {command: [echo, maybe]}}
- {id: KNOWN, input: known, known_failure: Not built yet, reply: {contains: [refund]}}
"""
EVERY_CASE = "1 failed, 2 passed, 1 xfailed, 2 errors"


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("evals/cases").mkdir(parents=True)
    Path("evals/suite.yaml").write_text("name: shop")
    Path("evals/agent.yaml").write_text("python: agent.py:respond")
    Path("evals/agent.py").write_text(AGENT)
    Path("evals/cases/all.yaml").write_text(CASES)


def run_pytest(*arguments: str, exits: int) -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "pytest", "-W", "error", "--strict-markers", *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout + done.stderr


def logged(name: str) -> list[str]:
    return sorted(Path("evals", name).read_text().splitlines())


def test_each_case_is_a_test_and_all_share_one_run() -> None:
    flags = "--callsheet-args=--concurrency 1"
    output = run_pytest("--callsheet", flags, "--junitxml=out.xml", exits=1)
    assert EVERY_CASE in output
    assert 'does not mention "refund"' in output
    assert "cases/all.yaml:4" in output
    assert "a judge is needed" in output
    assert "which is not JSON" in output
    # One start looks at the agent's imports, and the other serves every case.
    assert len(logged("starts.log")) == 2
    tests = ElementTree.parse("out.xml").iter("testcase")
    assert {test.get("name"): [each.tag for each in test] for test in tests if len(test)} == {
        "BAD": ["failure"],
        "UNDECIDED": ["error"],
        "BROKEN": ["error"],
        "KNOWN": ["skipped"],
    }


@pytest.mark.parametrize(
    ("selection", "asked"),
    [
        (["-k", "GOOD"], ["good one", "good two"]),
        (["-k", "smoke"], ["good one"]),
        (["-k", "GOOD and not smoke"], ["good two"]),
        (["evals/suite.yaml::GOOD-1"], ["good one"]),
        (["evals/cases/all.yaml", "-k", "smoke"], ["good one"]),
        (["evals/suite.yaml::GOOD-1", "evals/suite.yaml::KNOWN"], ["good one", "known"]),
    ],
)
def test_only_the_selected_cases_are_run(selection: list[str], asked: list[str]) -> None:
    run_pytest("--callsheet", *selection, exits=0)
    assert logged("asked.log") == asked


def test_it_stops_at_the_first_failure_and_runs_only_that_again() -> None:
    assert "1 failed, 2 passed in" in run_pytest("--callsheet", "-x", exits=1)
    Path("evals/asked.log").unlink()
    run_pytest("--callsheet", "--last-failed", exits=1)
    assert logged("asked.log") == ["bad"]


def test_the_workers_of_xdist_share_one_run() -> None:
    assert EVERY_CASE in run_pytest("--callsheet", "-n", "3", exits=1)
    assert len(logged("asked.log")) == 6
    assert len(list(Path("runs").iterdir())) == 1


def test_a_run_that_cannot_start_passes_nothing() -> None:
    Path("evals/agent.py").write_text("import no_such_module")
    output = run_pytest("--callsheet", exits=1)
    assert "6 errors" in output
    assert "no_such_module" in output


def test_a_broken_suite_fails_the_collection() -> None:
    Path("evals/cases/all.yaml").write_text("{id: A, input: Hi, requird_tools: []}")
    assert "cases/all.yaml:1: unknown key" in run_pytest("--callsheet", exits=2)


def test_a_baseline_is_refused_since_no_test_would_show_its_verdict() -> None:
    run_pytest("--callsheet", "--callsheet-args=--baseline base", exits=4)


def test_cases_are_selected_by_pytest_alone() -> None:
    run_pytest("--callsheet", "--callsheet-args=--failed-in base", exits=4)


def test_a_project_may_ask_for_it_in_its_settings() -> None:
    Path("pytest.ini").write_text("[pytest]\ncallsheet = true\ncallsheet_args = --repeats 2")
    run_pytest("-m", "callsheet", "-k", "smoke", exits=0)
    assert logged("asked.log") == ["good one", "good one"]


def test_it_changes_nothing_for_a_project_that_does_not_ask() -> None:
    Path("test_own.py").write_text(
        "import sys\ndef test_own(): assert 'pytest_callsheet.plugin' not in sys.modules"
    )
    assert "1 passed in" in run_pytest(exits=0)
    assert not Path("runs").exists()


def test_several_agents_at_once_pass_nothing() -> None:
    Path("evals/other.yaml").write_text("command: [echo, good]")
    agents = "--callsheet-args=--agent evals/agent.yaml --agent evals/other.yaml"
    assert "several runs" in run_pytest("--callsheet", agents, "-k", "smoke", exits=1)
