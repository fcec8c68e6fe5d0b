"""Measures what `import` costs with every draft written: import_speed.py BINARY MEGABYTES

It imports two generated logs of that size: ordinary chats, and chats whose tool results are full
of personal data. All the data is fictional.
"""

import gzip
import itertools
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

RANDOM = random.Random(1)
LIST = Path(__file__).parent.parent / "crates/production/words/latin.txt.gz"
LINES = gzip.decompress(LIST.read_bytes()).decode().splitlines()
NAMES = LINES[LINES.index("#name") + 1 : LINES.index("#surname")]
SMALL_WORDS = """the I to my a and you it is for of can that on have was with not this be your we
order will please but card when has account help from what need been how refund do at"""
COMMON = [word for word in LINES[1 : LINES.index("#either")] if word.isascii() and len(word) < 10]
WORDS = SMALL_WORDS.split() + RANDOM.sample(COMMON, 8_000)
# As in real text, a word's frequency falls with its rank.
WEIGHTS = list(itertools.accumulate(1 / (rank + 3) for rank in range(len(WORDS))))


def prose(sentences: int) -> str:
    parts = (RANDOM.choices(WORDS, cum_weights=WEIGHTS, k=12) for _ in range(sentences))
    return " ".join(" ".join(words).capitalize() + "." for words in parts)


def digits(count: int) -> int:
    return RANDOM.randrange(10 ** (count - 1), 10**count)


def order() -> object:
    return {"order_id": f"A-{digits(6)}", "status": "shipped", "total": 41.5, "note": prose(1)}


def customer() -> object:
    first, last, street = (name.title() for name in RANDOM.choices(NAMES, k=3))
    return {
        "first_name": first,
        "last_name": last,
        "email": f"{first}.{last}{digits(2)}@example.org".lower(),
        "phone": f"+1 415 {digits(3)} {digits(4)}",
        "dob": f"19{digits(2)}-0{digits(1)}-1{digits(1)}",
        "address": f"{digits(3)} {street} Road",
        "account_number": str(digits(10)),
    }


def customers() -> object:
    return [customer() for _ in range(10)]


def chat(instructions: str, result: object) -> str:
    function = {"name": "look_up", "arguments": json.dumps({"order_id": f"A-{digits(6)}"})}
    messages = [
        {"role": "system", "content": instructions},
        {"role": "user", "content": prose(2)},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(result)},
        {"role": "assistant", "content": prose(4)},
        {"role": "user", "content": prose(1)},
        {"role": "assistant", "content": prose(3)},
    ]
    return json.dumps({"messages": messages}) + "\n"


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(binary: str, megabytes: float, name: str, result: Callable[[], object]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path, instructions = Path(scratch, "log.jsonl"), prose(6)
        with path.open("w") as log:
            while log.tell() < megabytes * 1e6:
                log.write(chat(instructions, result()))
        for number, flags in enumerate(["--as cases", "--as suite", "--as suite --no-sanitise"]):
            out = f"{scratch}/{number}" + (".yaml" if "cases" in flags else "")
            command = [binary, "import", str(path), "--out", out, "--limit", "99999999", "--json"]
            before = cpu_seconds()
            ran = subprocess.run(command + flags.split(), capture_output=True, check=True)
            rate = (cpu_seconds() - before) / path.stat().st_size * 1e9
            report = json.loads(ran.stdout)
            drafts = f"{report['written']} drafts of {report['conversations']}"
            print(f"{name}, {flags}: {rate:.0f} CPU s a GB, {drafts}")


if __name__ == "__main__":
    measure(sys.argv[1], float(sys.argv[2]), "ordinary chats", order)
    measure(sys.argv[1], float(sys.argv[2]), "personal data", customers)
