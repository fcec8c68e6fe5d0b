"""CPU for a call through Callsheet's model proxy and through LiteLLM's, in one run.

Usage, on Linux: python3 benchmarks/model_proxy.py target/release/callsheet VENV/bin/litellm

VENV needs `pip install 'litellm[proxy]'`. The same client makes the same calls through each, one
at a time, to a scripted model on loopback. It reads the proxy's CPU clock before and after, so
start-up is left out. Callsheet also reads each call and result into the trial's trace.
"""

import http.client
import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

HERE = Path(__file__).resolve()
CONVERSATIONS = 200
WARM_UP = 10
# The numbers of earlier messages, of 400 characters each, that every request carries.
HISTORIES = (0, 50)
RESULTS = {"member_get": {"id": "M-1", "joined": "2021-04-09"}, "loan_create": {"id": "L-1"}}
TOOLS = [
    {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}}
    for name in RESULTS
]


def cpu_seconds(pid: int) -> float:
    """User and system time of all of a process's threads, from Linux's clock for it."""
    return time.clock_gettime((~pid << 3) | 2)


def converse(connection: http.client.HTTPConnection, path: str, history: int) -> list[float]:
    """Runs a tool loop to its end, and gives the time of each call."""
    roles = ["user", "assistant"] * (history // 2)
    messages: list[Any] = [{"role": role, "content": "word " * 80} for role in roles]
    messages.append({"role": "user", "content": "Open a loan for Ann"})
    headers = {"content-type": "application/json"}
    headers["authorization"] = f"Bearer {os.environ['OPENAI_API_KEY']}"
    waits = []
    while True:
        body = json.dumps({"model": "scripted", "messages": messages, "tools": TOOLS}).encode()
        started = time.perf_counter()
        connection.request("POST", f"{path}/chat/completions", body, headers)
        said = json.load(connection.getresponse())["choices"][0]["message"]
        waits.append(time.perf_counter() - started)
        if not said.get("tool_calls"):
            assert said["content"].startswith("Loan L-1"), said
            return waits
        [call] = said["tool_calls"]
        result = json.dumps(RESULTS[call["function"]["name"]])
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


def measure(base_url: str, pid: int, history: int) -> dict[str, float]:
    url = urlsplit(base_url)
    connection = http.client.HTTPConnection(url.netloc)
    for _ in range(WARM_UP):
        converse(connection, url.path, history)
    before = cpu_seconds(pid)
    waits = []
    for _ in range(CONVERSATIONS):
        waits += converse(connection, url.path, history)
    cpu = (cpu_seconds(pid) - before) / len(waits)
    return {"cpu": cpu * 1000, "wait": statistics.median(waits) * 1000}


@contextmanager
def running(
    command: list[str], stdout: int, env: dict[str, str] | None = None
) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, stdout=stdout, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def through_callsheet(binary: str, model_url: str, history: int) -> dict[str, float]:
    """This script is the agent, and its reply is what it measured."""
    command = [sys.executable, str(HERE), "--as-agent", str(history)]
    files = {
        "agent.yaml": {"command": command, "max_steps": 10_000},
        "tools.yaml": [{"name": name, "live": True} for name in RESULTS],
        "cases/loans.yaml": [{"id": "LOANS", "input": "Go", "required_tools": list(RESULTS)}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases").mkdir()
        for name, content in files.items():
            Path(folder, name).write_text(json.dumps(content))
        env = {**os.environ, "OPENAI_BASE_URL": model_url}
        run = [os.path.abspath(binary), "run", ".", "--out", "run"]
        subprocess.run(run, cwd=folder, env=env, check=True, capture_output=True)
        trial = json.loads(Path(folder, "run", "trials.jsonl").read_text())
    measured: dict[str, float] = json.loads(trial["trace"][-1]["text"])
    return measured


@contextmanager
def litellm(program: str, model_url: str) -> Iterator[tuple[str, int]]:
    """Its proxy with one model, and no database, callbacks or logs. Gives its URL and pid."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"model": "openai/scripted", "api_base": model_url, "api_key": "none"}
    env = {**os.environ, "LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOG": "ERROR"}
    env["LITELLM_MASTER_KEY"] = env["OPENAI_API_KEY"]
    env["NO_PROXY"] = env["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        models = [{"model_name": "scripted", "litellm_params": settings}]
        config.write_text(json.dumps({"model_list": models}))
        flags = ["--config", str(config), "--host", "127.0.0.1", "--port", str(port)]
        with running([program, *flags], env=env, stdout=subprocess.DEVNULL) as process:
            while not is_open(port):
                assert process.poll() is None, "LiteLLM did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1", process.pid


def is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(binary: str, litellm_program: str) -> None:
    os.environ["OPENAI_API_KEY"] = f"sk-{secrets.token_hex(32)}"
    scripted = [sys.executable, str(HERE.with_name("scripted_model.py")), "0"]
    with running(scripted, stdout=subprocess.PIPE) as model:
        assert model.stdout
        model_url = model.stdout.readline().strip()
        with litellm(litellm_program, model_url) as (url, pid):
            print("| Earlier messages | CPU ms a call: Callsheet | LiteLLM | Ratio |", end="")
            print(" Median wait ms: direct | Callsheet | LiteLLM |\n" + "|--:" * 7 + "|")
            for history in HISTORIES:
                direct = measure(model_url, model.pid, history)
                ours = through_callsheet(binary, model_url, history)
                theirs = measure(url, pid, history)
                cpu = f"{ours['cpu']:.3f} | {theirs['cpu']:.1f} | {theirs['cpu'] / ours['cpu']:.0f}"
                waits = " | ".join(f"{each['wait']:.2f}" for each in (direct, ours, theirs))
                print(f"| {history} | {cpu} | {waits} |")


if sys.argv[1] == "--as-agent":
    print(json.dumps(measure(os.environ["OPENAI_BASE_URL"], os.getppid(), int(sys.argv[2]))))
else:
    main(*sys.argv[1:])
