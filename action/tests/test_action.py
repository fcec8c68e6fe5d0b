"""The GitHub Action, with the real binary and a fake of GitHub's API."""

import re
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
from fake_github import TOKEN, FakeGitHub
from runner import ACTION, PATH, Job, run_job

INPUTS = {"suite": "evals", "args": "--repeats 5"}
CASES = """
- {id: GREETS, input: Hi, reply: {contains: [hello]}}
- {id: SPEAKS, input: Hi, reply: {matches: ["."]}}
"""


@pytest.fixture
def github(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[FakeGitHub]:
    (tmp_path / "checkout/evals/cases").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "checkout")
    Path("evals/cases/all.yaml").write_text(CASES)
    Path("evals/agent.yaml").write_text("command: [sh, agent.sh]")
    set_agent("echo hello")
    with FakeGitHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def set_agent(script: str) -> None:
    Path("evals/agent.sh").write_text(script)


def baselines(github: FakeGitHub) -> list[int]:
    """The jobs that kept a baseline."""
    kept = [each for each in github.artifacts if each["name"] == "callsheet-baseline"]
    return sorted(each["workflow_run"]["id"] for each in kept)


def pull_request(github: FakeGitHub, **inputs: str) -> Job:
    return run_job(github, "pull_request", INPUTS | inputs, branch="change")


def test_a_pull_request_is_gated_on_the_baseline_in_one_comment(github: FakeGitHub) -> None:
    assert run_job(github, "push", INPUTS).code == 0
    quoted = {"body": "<!-- callsheet: callsheet -->", "user": {"login": "a", "type": "User"}}
    github.comments = [{"id": number, **quoted} for number in range(150)]
    set_agent("echo bye")
    job = pull_request(github)
    assert (job.code, job.verdict) == (1, "fail")
    assert "REGRESSED" in job.summary
    assert "The baseline is of commit1" in job.summary
    assert github.comments[150]["body"].endswith(job.summary)

    set_agent("echo hello")
    assert pull_request(github).code == 0
    assert len(github.comments) == 151
    assert "is of commit3" in github.comments[150]["body"]
    assert "REGRESSED" not in github.comments[150]["body"]
    assert baselines(github) == [1]
    pull_request(github, name="other")
    assert len(github.comments) == 152


@pytest.mark.parametrize(
    ("agent", "verdict", "code"),
    [("echo bye", "fail", 1), ("exit 75", "no-verdict", 3), ("echo hello", "error", 2)],
)
def test_only_a_pass_replaces_the_baseline(
    github: FakeGitHub, agent: str, verdict: str, code: int
) -> None:
    run_job(github, "push", INPUTS)
    run_job(github, "schedule", INPUTS)
    set_agent(agent)
    if verdict == "error":
        Path("evals/suite.yaml").write_text("nme: shop")
    job = run_job(github, "push", INPUTS)
    assert (job.verdict, job.code) == (verdict, code)
    assert "The baseline is of commit2" in job.summary
    assert baselines(github) == [1, 2]


def test_a_first_baseline_may_fail_some_cases_but_must_be_whole(github: FakeGitHub) -> None:
    for agent in ["exit 75", "exit 1", "grep -q GREETS && echo bye || exit 75"]:
        set_agent(agent)
        assert run_job(github, "push", INPUTS).code != 0
    set_agent("echo bye")
    assert run_job(github, "push", INPUTS).code == 1
    assert baselines(github) == [4]
    assert pull_request(github).code == 0


def test_a_fall_is_accepted_only_on_the_default_branch(github: FakeGitHub) -> None:
    run_job(github, "push", INPUTS)
    set_agent("echo bye")
    afresh = {"new-baseline": "true"}
    assert "REGRESSED" in pull_request(github, **afresh).summary
    run_job(github, "workflow_dispatch", INPUTS | afresh)
    assert baselines(github) == [1, 3]


def test_no_other_job_keeps_a_baseline_or_is_believed(github: FakeGitHub) -> None:
    run_job(github, "push", INPUTS)
    for event, branch, fork in [
        ("push", "change", False),
        ("pull_request", "main", True),
        ("pull_request_target", "main", False),
        ("workflow_run", "main", False),
    ]:
        assert run_job(github, event, INPUTS, branch, fork).code == 0
    assert baselines(github) == [1]
    for report in github.artifacts[:4]:
        for _ in range(30):
            github.add_artifact("callsheet-baseline", b"not a run", report["workflow_run"])
    assert "The baseline is of commit1" in pull_request(github).summary


def test_a_baseline_that_cannot_be_fetched_is_not_taken_for_none(github: FakeGitHub) -> None:
    run_job(github, "push", INPUTS)
    github.zips[0] = b"damaged"
    assert run_job(github, "push", INPUTS).code == 2
    github.may_read_artifacts = False
    job = run_job(github, "push", INPUTS)
    assert job.code == 2
    assert "actions: read" in job.log
    assert baselines(github) == [1]


def test_a_fork_gets_the_summary_and_the_verdict(github: FakeGitHub) -> None:
    run_job(github, "push", INPUTS)
    github.may_write = False
    for agent, code in [("echo hello", 0), ("echo bye", 1)]:
        set_agent(agent)
        job = run_job(github, "pull_request", INPUTS, fork=True)
        assert job.code == code
        assert "Pass rate" in job.summary
        assert "::warning::Cannot comment" in job.log


def test_an_error_takes_the_place_of_an_earlier_pass(github: FakeGitHub) -> None:
    pull_request(github)
    Path("evals/suite.yaml").write_text("nme: shop")
    assert pull_request(github).code == 2
    [comment] = github.comments
    assert "    suite.yaml:1: unknown key `nme`" in comment["body"]


def test_a_removed_case_is_named_or_stops_the_comparison(github: FakeGitHub) -> None:
    run_job(github, "push", INPUTS)
    Path("evals/cases/all.yaml").write_text(CASES.splitlines()[2])
    job = pull_request(github)
    assert job.code == 0
    assert "GREETS" in job.summary
    assert pull_request(github, shared="false").code == 2


def test_the_parts_of_a_split_run_are_merged(github: FakeGitHub) -> None:
    for part in "12":
        flags = ["--partition", f"{part}/2", "--out", f"parts/{part}"]
        subprocess.run(["callsheet", "run", "evals", *flags], env={"PATH": PATH}, check=True)
    assert run_job(github, "push", {"parts": "parts/*"}).code == 0
    assert run_job(github, "push", {"parts": "parts/1"}).code == 2
    assert baselines(github) == [1]


def test_text_is_never_a_command_and_the_agent_gets_no_token(github: FakeGitHub) -> None:
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    set_agent("env > ../env; echo '##[error]from the agent'")
    name = "my $(touch made) `touch made`; evals"
    Path("evals").rename(name)
    job = pull_request(github, suite=name, args="--case 'G*' --case GREETS")
    assert job.code == 1
    assert pull_request(github, suite=name, args="; touch made").code == 2
    assert not Path("made").exists()
    assert TOKEN not in Path("env").read_text()
    obeyed = re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::", "", job.log, flags=re.DOTALL)
    assert "from the agent" in job.log
    assert "from the agent" not in obeyed


def test_several_agents_in_one_step_are_an_error(github: FakeGitHub) -> None:
    Path("evals/other.yaml").write_text("command: [echo, hello]")
    agents = "--agent evals/agent.yaml --agent evals/other.yaml"
    job = run_job(github, "push", INPUTS | {"args": agents})
    assert (job.code, baselines(github)) == (2, [])
    assert "several runs" in job.summary
