"""Measures `import` and `watch` on generated traffic: production.py BINARY import|watch SIZE

SIZE is megabytes of OTLP for `import`, and conversations for `watch`. All the data is fictional.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(20_000)]


def words(count: int) -> str:
    return " ".join(RANDOM.choices(WORDS, k=count))


def message(role: str, text: str) -> dict[str, object]:
    return {"role": role, "content": text}


def span(trace: int, number: int, attributes: dict[str, str]) -> dict[str, object]:
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"traceId": f"{trace:032x}", "spanId": f"{number:016x}", "attributes": pairs}


def trace_line(trace: int, instructions: str) -> str:
    """Every trace has its own words, name, address and phone number."""
    name = words(2).title()
    customer = {"name": name, "email": f"{words(1)}@example.org", "phone": f"+1 415 {trace:07}"}
    asked = [message("system", instructions), message("user", f"I am {name}. {words(20)}")]
    tool = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "customer_lookup",
        "gen_ai.tool.call.arguments": json.dumps({"name": name}),
        "gen_ai.tool.call.result": json.dumps({**customer, "notes": words(100)}),
    }
    model = {
        "gen_ai.input.messages": json.dumps(asked),
        "gen_ai.output.messages": json.dumps([message("assistant", words(60))]),
    }
    spans = [span(trace, 1, model), span(trace, 2, tool)]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}) + "\n"


def measure(folder: Path, *command: str) -> None:
    with subprocess.Popen(
        [*command, "--json"], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout
        report = json.loads(child.stdout.read())
        _, status, usage = os.wait4(child.pid, 0)
    report.pop("new_drafts", None)
    seconds, code = usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status)
    print(f"exit {code}, {seconds:.1f} CPU s, {usage.ru_maxrss // 1024} MB peak: {report}")


def bench_import(binary: str, folder: Path, megabytes: int) -> None:
    instructions, trace = words(300), 0
    with (folder / "log.jsonl").open("w") as log:
        while log.tell() < megabytes << 20:
            trace += 1
            log.write(trace_line(trace, instructions))
    measure(folder, binary, "import", "log.jsonl", "--out", "drafts.jsonl")


class Judge(BaseHTTPRequestHandler):
    """Fails a conversation that has the word WRONG."""

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        verdict = {"reason": "As seen.", "verdict": "no" if b"WRONG" in request else "yes"}
        choice = {"message": message("assistant", json.dumps(verdict)), "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"model": "judge", "choices": [choice]}).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def bench_watch(binary: str, folder: Path, conversations: int) -> None:
    """A run passes 180 cases of 200. Production passes 90% for half of the stream, and then 80%."""
    ThreadingHTTPServer.request_queue_size = 64
    server = ThreadingHTTPServer(("127.0.0.1", 0), Judge)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    judge = {
        "provider": "openai",
        "name": "judge",
        "base_url": f"http://127.0.0.1:{server.server_port}/v1",
    }
    (folder / "suite.yaml").write_text(json.dumps({"scoring": {"judge": judge}}))
    (folder / "cases").mkdir()
    reference = [[{"say": "Right" if case % 10 else "WRONG"}] for case in range(200)]
    cases = [
        {"id": n, "input": words(9), "rubric": ["It is right."], "reference": said}
        for n, said in enumerate(reference)
    ]
    (folder / "cases/all.json").write_text(json.dumps(cases))
    run = [binary, "run", ".", "--agent", "reference", "--out", "gold"]
    subprocess.run(run, cwd=folder, capture_output=True, check=False)
    for rate in (0.9, 0.8):
        with (folder / "log.jsonl").open("a") as log:
            for _ in range(conversations // 2):
                reply = "Right" if RANDOM.random() < rate else "WRONG"
                log.write(
                    json.dumps([message("user", words(20)), message("assistant", reply)]) + "\n"
                )
        measure(
            folder,
            binary,
            "watch",
            ".",
            "log.jsonl",
            "--gold",
            "gold",
            "--budget",
            "9999999",
            "--once",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench = {"import": bench_import, "watch": bench_watch}[sys.argv[2]]
        bench(str(Path(sys.argv[1]).resolve()), Path(scratch), int(sys.argv[3]))
