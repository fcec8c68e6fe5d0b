"""The CPU that one `custom` check adds to a trial, with all processes counted.

Usage, on Linux: python3 benchmarks/custom_checks.py target/release/callsheet [CASES]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from child_cpu import count_orphans, cpu_seconds

FILES = {
    "checks.py": "def check(reply, case): return case['id'] in reply",
    "checks.mjs": "export const check = ({ reply, case: { id } }) => reply.includes(id);",
}
CHECKS = {
    "python": {"python": "checks.py:check"},
    "node": {"node": "checks.mjs:check"},
    "command": {"command": ["echo", "true"]},
}


def milliseconds_a_trial(cases: int, custom: list[object]) -> float:
    """Every case has a reply of its own, so that no two checks are given the same."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        with Path(folder, "cases.jsonl").open("w") as file:
            for number in range(cases):
                reference = [{"say": f"Order ORD-{number} has shipped."}]
                case = {"id": f"ORD-{number}", "input": "Where is it?", "reference": reference}
                print(json.dumps({**case, "max_calls": 0, "custom": custom}), file=file)
        command = [os.path.abspath(sys.argv[1]), "run", "cases.jsonl", "--agent", "reference"]
        before = cpu_seconds()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return (cpu_seconds() - before) * 1000 / cases


count_orphans()
for cases in [int(count) for count in sys.argv[2:]] or [100, 10_000]:
    without = milliseconds_a_trial(cases, [])
    for kind, check in CHECKS.items():
        total = milliseconds_a_trial(cases, [check])
        print(f"{kind:8} {cases:6} checks  {total - without:.2f} ms, in a trial of {total:.2f} ms")
