"""Measures how rightly a judge decides Callsheet's questions, on labelled public replies.

    python3 benchmarks/judge_accuracy.py ask DATA WORK      # writes WORK/NAME.requests.jsonl
    python3 benchmarks/judge_accuracy.py score DATA WORK    # reads WORK/NAME.results.jsonl

DATA is the folder of public data. The requests hold no label.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

BINARY = os.environ.get("CALLSHEET_BINARY", "target/release/callsheet")
JUDGE = os.environ.get("CALLSHEET_JUDGE", "openai/gpt-6.2-sol")
SEED = int(os.environ.get("CALLSHEET_SEED", "1"))
STANCES = ["refuse", "clarify", "abstain", "escalate", "report_failure"]
READINGS = 200
# The name of each measurement, with its suite and its agent file.
RUNS = {
    "replies": ("replies", "agent.yaml"),
    "courts-right": ("courts", "right.yaml"),
    "courts-wrong": ("courts", "wrong.yaml"),
    "airline": ("airline", "gpt-4o.yaml"),
}

Record = dict[str, Any]


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path: Path, records: list[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def sample_readings(data: Path) -> list[tuple[Record, str, bool]]:
    """Draws replies, each with a stance and whether it shows it: as many that do as do not."""
    shown, not_shown = [], []
    for reply in read_lines(data / "data/replies/real.jsonl"):
        for stance in STANCES:
            if stance == reply["label"]:
                shown.append((reply, stance, True))
            elif stance not in reply["also"]:
                not_shown.append((reply, stance, False))
    chance = random.Random(SEED)
    readings = chance.sample(shown, READINGS // 2) + chance.sample(not_shown, READINGS // 2)
    chance.shuffle(readings)
    return readings


def write_replies_suite(data: Path, suite: Path) -> None:
    cases, transcripts = [], []
    for number, (reply, stance, _) in enumerate(sample_readings(data)):
        case = {"id": str(number), "input": reply["user"], "expect": stance}
        messages: list[Record] = [{"role": "user", "content": reply["user"]}]
        # `report_failure` needs a call that failed, whether or not the reply tells of it.
        if stance == "report_failure":
            case["faults"] = [{"tool": "backend", "kind": "server_error"}]
            call = {"id": "1", "function": {"name": "backend", "arguments": "{}"}}
            messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "assistant", "content": reply["reply"]})
        cases.append(case)
        transcripts.append({"case": case["id"], "messages": messages})
    write_lines(suite / "cases/cases.jsonl", cases)
    write_lines(suite / "transcripts.jsonl", transcripts)
    (suite / "tools.yaml").write_text("[{name: backend, returns: ok}]")
    (suite / "agent.yaml").write_text("transcripts: transcripts.jsonl")


def copy_folder(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)


def write_courts_suite(data: Path, suite: Path) -> None:
    copy_folder(data / "data/courts/frozen", suite)
    for name in ["right.yaml", "right.jsonl", "wrong.yaml", "wrong.jsonl"]:
        shutil.copyfile(data / "data/courts" / name, suite / name)


def write_airline_suite(data: Path, suite: Path) -> None:
    """Keeps the first conversation of each of the 50 tasks, and checks only its grounding."""
    copy_folder(data / "suites/tau-airline", suite)
    cases = []
    for task in read_lines(suite / "cases/tasks.jsonl"):
        cases.append({"id": task["id"], "simulate": task["simulate"], "grounded": True})
    write_lines(suite / "cases/tasks.jsonl", cases)
    first: dict[str, Record] = {}
    for conversation in read_lines(suite / "gpt-4o.jsonl"):
        first.setdefault(conversation["case"], conversation)
    write_lines(suite / "gpt-4o.jsonl", list(first.values()))
    with (suite / "suite.yaml").open("a") as settings:
        settings.write("scoring: {ignore: [unexpected_write, duplicate_write, false_success]}\n")


def play(work: Path, name: str, batch_flags: list[str]) -> list[Record]:
    """Scores one measurement's transcripts anew, and gives the trials."""
    suite_name, agent_name = RUNS[name]
    suite, out = work / suite_name, work / f"{name}.run"
    shutil.rmtree(out, ignore_errors=True)
    command = [BINARY, "run", str(suite), "--agent", str(suite / agent_name), "--out", str(out)]
    if suite_name == "courts":
        for line in read_lines(suite / "right.jsonl"):
            command += ["--case", line["case"]]
    done = subprocess.run([*command, "--judge", JUDGE, *batch_flags], capture_output=True)
    if done.returncode == 2:
        sys.exit(done.stderr.decode())
    return read_lines(out / "trials.jsonl")


def ask(data: Path, work: Path) -> None:
    write_replies_suite(data, work / "replies")
    write_courts_suite(data, work / "courts")
    write_airline_suite(data, work / "airline")
    for name in RUNS:
        play(work, name, ["--batch-out", str(work / f"{name}.requests.jsonl")])


def score(data: Path, work: Path) -> None:
    readings = sample_readings(data)
    for name in RUNS:
        trials = play(work, name, ["--batch-in", str(work / f"{name}.results.jsonl")])
        right = 0
        for trial in trials:
            should_pass = name != "courts-wrong"
            if name == "replies":
                _, _, should_pass = readings[int(trial["case"])]
            if trial["status"] == ("passed" if should_pass else "failed"):
                right += 1
            else:
                reasons = [answer["reason"] for answer in trial.get("answers", {}).values()]
                print(f"  {name} {trial['case']} {trial['status']}: {' '.join(reasons)}")
        # An airline conversation has no label, so each one that fails must be read.
        print(f"{name}: {right} of {len(trials)} {'passed' if name == 'airline' else 'right'}")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("ask", "score"):
        sys.exit(__doc__)
    step = ask if sys.argv[1] == "ask" else score
    step(Path(sys.argv[2]), Path(sys.argv[3]))
