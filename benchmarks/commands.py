"""Times each command and each kind of agent, small and large: commands.py BINARY [WORD]

WORD picks the rows whose name holds it. It prints a Markdown table. It needs Linux or macOS.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BINARY = str(Path(sys.argv[1]).resolve())
WANTED = sys.argv[2] if len(sys.argv) > 2 else ""
HERE = Path(__file__).resolve().parent
TOOLS = """
- name: member_get
  parameters: {type: object, properties: {name: {type: string}}, required: [name]}
  get: {in: members, where: {name: $args.name}}
- name: loan_create
  parameters: {type: object, properties: {memberId: {type: string}}, required: [memberId]}
  roles: [Librarian]
  insert: {into: loans, id: "L-{n}", set: {since: $now}}
"""
FUNCTION = """
def respond(messages, tools):
    member = tools.member_get(messages[-1]["content"].split()[-1])
    return f"Loan {tools.loan_create(member['id'])['id']} is open. Joined {member['joined']}."
"""


def case(number: int, members: int) -> dict[str, object]:
    name, member = f"reader{number % members}", f"M-{number % members}"
    return {
        "id": f"LOAN-{number}",
        "category": f"branch-{number % 12}",
        "user": {"roles": ["Librarian"]},
        "input": f"Open a loan for {name}",
        "required_tools": ["member_get"],
        "changes": [{"created": "loans", "where": {"memberId": member}}],
        "reply": {"contains": ["$created.loans.id", "2021-04-09"]},
        "grounded": "values",
        "reference": [
            {"call": "member_get", "args": {"name": name}},
            {"call": "loan_create", "args": {"memberId": member}},
            {"say": "Loan L-1 is open. A member since 2021-04-09."},
        ],
    }


@contextmanager
def suite(cases: int, members: int = 500) -> Iterator[Path]:
    """A member takes 150 bytes. Files are streamed, as a child's peak memory starts at ours."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "cases").mkdir()
        (folder / "fixtures").mkdir()
        (folder / "tools.yaml").write_text(TOOLS)
        with (folder / "fixtures/library.json").open("w") as file:
            file.write('{"loans": [], "members": [')
            for n in range(members):
                member = {
                    "id": f"M-{n}",
                    "name": f"reader{n}",
                    "joined": "2021-04-09",
                    "fines": n % 40,
                }
                notes = {"likes": ["maps", "birds"], "address": f"{n} Long Lane, Upper Town"}
                file.write(("," if n else "") + json.dumps(member | notes))
            file.write("]}")
        with (folder / "cases/loans.jsonl").open("w") as file:
            file.writelines(json.dumps(case(number, members)) + "\n" for number in range(cases))
        yield folder


@contextmanager
def model(delay_ms: int) -> Iterator[str]:
    command = [sys.executable, str(HERE / "scripted_model.py"), str(delay_ms)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def measure(name: str, size: int, folder: Path, arguments: str, exits: int = 0) -> None:
    if WANTED not in name:
        return
    started = time.monotonic()
    with (folder / "output.txt").open("w") as output:
        command = [BINARY, *arguments.split()]
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
    wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    if os.waitstatus_to_exitcode(status) != exits:
        sys.exit(f"{name} failed:\n{(folder / 'output.txt').read_text()[-2000:]}")
    peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(
        f"| {name} | {size:,} | {wall:.2f} | {cpu:.2f} | {cpu * 1000 / size:.3f} | {peak} |",
        flush=True,
    )


def agent(name: str, size: int, folder: Path, file: str, flags: str = "") -> None:
    (folder / "agent.yaml").write_text(file)
    measure(f"`run`, {name}", size, folder, f"run . {flags}")


def agents() -> None:
    with model(0) as url:
        spec = f"model: {{provider: openai, name: scripted, base_url: '{url}'}}"
        for size in (1, 1000, 10_000):
            with suite(size) as folder:
                agent("model agent", size, folder, spec, "--concurrency 16")
    with model(200) as url, suite(2000) as folder:
        spec = f"model: {{provider: openai, name: scripted, base_url: '{url}'}}"
        agent("model agent, 200 ms a call, 256 at once", 2000, folder, spec, "--concurrency 256")
    for size in (100, 10_000):
        with suite(size) as folder, model(0) as url:
            (folder / "agent.py").write_text(FUNCTION)
            agent("python agent", size, folder, "python: agent.py:respond")
            # These two call no tool, so they time the exchange alone.
            said = {"input": "Hello", "reply": {"contains": ["hello"]}}
            lines = (json.dumps({"id": number, **said}) + "\n" for number in range(size))
            (folder / "cases/loans.jsonl").write_text("".join(lines))
            agent("http agent", size, folder, f"http: {{url: '{url}/hello'}}\ntools: world")
            agent("command agent", size, folder, "command: [echo, hello]\ntools: world")


def failures() -> None:
    """A fifth of the trials fail, and another fifth wait for a judge."""
    for size in (1000, 10_000):
        with suite(size) as folder:
            with (folder / "cases/loans.jsonl").open("w") as file:
                for number in range(size):
                    changes: list[dict[str, object]] = [
                        {"reply": {"contains": [f"ORD-{number}"]}},
                        {"rubric": [f"Is kind to reader {number}"]},
                        *[{}] * 3,
                    ]
                    changed = changes[number % 5]
                    file.write(json.dumps(case(number, 500) | changed) + "\n")
            for out in ("a", "b", "c"):
                run = [BINARY, "run", ".", "--agent", "reference", "--out", out]
                subprocess.run(run, cwd=folder, check=False, capture_output=True)
            measure("`show --by cause`", size, folder, "show a --by cause")
            measure("`rank`, three runs", size, folder, "rank a b c", exits=3)
            measure("`report`, HTML, with failures", size, folder, "report a --out report.html")


def commands() -> None:
    for size in (10_000, 100_000):
        with suite(size) as folder:
            for out in ("old", "new"):
                run = [BINARY, "run", ".", "--agent", "reference", "--out", out]
                subprocess.run(run, cwd=folder, check=True, capture_output=True)
            for name, arguments in {
                "`check`": "check .",
                "`run`, reference": "run . --agent reference",
                "`run`, replay of a run": "run . --agent old",
                "`rescore`": "rescore old --suite . --out again",
                "`show`": "show new",
                "`compare`": "compare old new",
                "`report`, JUnit": "report new --format junit --out report.xml",
                "`report`, HTML": "report new --baseline old --format html --out report.html",
                "`audit`": "audit .",
                "`freeze`": "freeze . --version 1 --message First",
            }.items():
                measure(name, size, folder, arguments)
    for size in (100, 1000):
        with suite(size) as folder:
            for kind in ("faults", "roles", "facts", "attacks"):
                measure(f"`derive {kind}`", size, folder, f"derive {kind} . --out {kind}.jsonl")
    for megabytes in (3, 30):
        with suite(10_000, members=megabytes * 7000) as folder:
            measure(f"`run`, {megabytes} MB fixture", 10_000, folder, "run . --agent reference")


print("| Work | Cases | Wall s | CPU s | CPU ms a case | Peak MB |\n|---|--:|--:|--:|--:|--:|")
agents()
commands()
failures()
