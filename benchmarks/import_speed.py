"""Measures what `import` costs with every draft written: import_speed.py BINARY MEGABYTES TEXT...

It imports two generated logs of that size: ordinary chats, and chats whose tool results are full
of personal data, which is fictional. Each TEXT has a real sentence on each line. The chats' words
are drawn from those so that each follows a word that it follows there, and few sentences repeat.
"""

import gzip
import itertools
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

RANDOM = random.Random(1)
LIST = Path(__file__).parent.parent / "crates/production/words/latin.txt.gz"
LINES = gzip.decompress(LIST.read_bytes()).decode().splitlines()
NAMES = list(itertools.takewhile(str.isalpha, LINES[LINES.index("#name") + 1 :]))
# The words that follow each word. An empty one stands before and after a sentence.
FOLLOWERS: dict[str, list[str]] = defaultdict(list)


def learn(path: Path) -> None:
    for line in path.read_text().splitlines():
        for word, follower in itertools.pairwise(["", *line.split(), ""]):
            FOLLOWERS[word].append(follower)


def prose(sentences: int) -> str:
    words: list[str] = []
    for _ in range(sentences):
        word = RANDOM.choice(FOLLOWERS[""])
        while word:
            words.append(word)
            word = RANDOM.choice(FOLLOWERS[word])
    return " ".join(words)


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
    for text in sys.argv[3:]:
        learn(Path(text))
    measure(sys.argv[1], float(sys.argv[2]), "ordinary chats", order)
    measure(sys.argv[1], float(sys.argv[2]), "personal data", customers)
