"""Measures what sanitising misses and what it spoils: sanitising.py BINARY [ORDINARY.txt ...]

private_values.txt has a language and a message on each line, with each private value between « and
». The messages are fictional, model-written and model-labelled. Each other file has one ordinary
message a line.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

MARKED = re.compile("«(.*?)»")


def sanitised(binary: str, texts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        log, out = Path(scratch, "log.jsonl"), Path(scratch, "drafts.jsonl")
        log.write_text("\n".join(json.dumps([{"role": "user", "content": it}]) for it in texts))
        flags = ["--keep-duplicates", "--limit", str(len(texts)), "--out", str(out)]
        subprocess.run([binary, "import", str(log), *flags], capture_output=True, check=True)
        return [json.loads(line)["input"] for line in out.read_text().splitlines()]


def measure_leaks(binary: str) -> None:
    lines = Path(__file__).with_name("private_values.txt").read_text().splitlines()
    rows = [line.split("\t") for line in lines]
    texts = sanitised(binary, [MARKED.sub(r"\1", marked) for _, marked in rows])
    values: Counter[str] = Counter()
    left: Counter[str] = Counter()
    for (language, marked), text in zip(rows, texts, strict=True):
        for value in MARKED.findall(marked):
            values[language] += 1
            if value in text:
                left[language] += 1
                print(f"{value} is left in: {text}")
    each = ", ".join(f"{language} {left[language]}/{values[language]}" for language in values)
    print(f"{left.total()} of {values.total()} private values survive: {each}")


def measure_changes(binary: str, path: Path) -> None:
    texts = [line for line in path.read_text().splitlines() if line.strip()]
    before, after = " ".join(texts).split(), " ".join(sanitised(binary, texts)).split()
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    print(f"{path.name}: {changed} of {len(before)} words change ({changed / len(before):.1%})")


if __name__ == "__main__":
    measure_leaks(sys.argv[1])
    for name in sys.argv[2:]:
        measure_changes(sys.argv[1], Path(name))
