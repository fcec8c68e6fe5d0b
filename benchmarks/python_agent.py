"""CPU for a trial of a Python function that makes two tool calls, with all processes counted.

Usage, on Linux: python3 benchmarks/python_agent.py target/release/callsheet
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from child_cpu import count_orphans, cpu_seconds

SUITE = Path(__file__).parent.parent / "examples" / "frameworks"
AGENT = """
def respond(tools):
    order = tools.order_get("ORD-1")
    return tools.refund_create(order["id"], order["total"])["id"]
"""

count_orphans()
for kind, code in {"def": AGENT, "async def": AGENT.replace("def", "async def")}.items():
    for trials in (100, 1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "agent.py").write_text(code)
            Path(folder, "agent.yaml").write_text("python: agent.py:respond")
            flags = f"--agent agent.yaml --case REFUND --repeats {trials}".split()
            command = [os.path.abspath(sys.argv[1]), "run", str(SUITE.resolve()), *flags]
            before = cpu_seconds()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            milliseconds = (cpu_seconds() - before) * 1000 / trials
            print(f"{kind:9} {trials:6} trials  {milliseconds:.2f} ms")
