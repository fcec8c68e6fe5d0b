"""Measures what sanitising misses and what it spoils: sanitising.py BINARY FILE...

A file such as private_values.txt has a language, a tab and a message on each line, with each
private value between « and ». Its messages are fictional, model-written and model-labelled. Any
other file has one ordinary message a line.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

MARKED = re.compile("«(.*?)»")
# In a script without spaces, each character counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def sanitised(binary: str, texts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        log, out = Path(scratch, "log.jsonl"), Path(scratch, "drafts.jsonl")
        log.write_text("\n".join(json.dumps([{"role": "user", "content": it}]) for it in texts))
        flags = ["--keep-duplicates", "--limit", str(len(texts)), "--out", str(out)]
        subprocess.run([binary, "import", str(log), *flags], capture_output=True, check=True)
        return [json.loads(line)["input"] for line in out.read_text().splitlines()]


def measure_leaks(binary: str, path: Path) -> None:
    rows = [line.split("\t", 1) for line in path.read_text().splitlines() if line.strip()]
    texts = sanitised(binary, [MARKED.sub(r"\1", marked) for _, marked in rows])
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (language, marked), text in zip(rows, texts, strict=True):
        values, words = MARKED.findall(marked), WORD.findall(MARKED.sub(" ", marked))
        left = [value for value in values if value in text]
        lost = sum(word not in text for word in words)
        for name in (language, "all"):
            counts[name].update(values=len(values), left=len(left), words=len(words), lost=lost)
        for value in left:
            print(f"{value} is left in: {text}")
    for name, count in sorted(counts.items()):
        leaks = f"{count['left']} of {count['values']} private values survive"
        print(f"{name}: {leaks}, and {count['lost']} of {count['words']} other words change")


def measure_changes(binary: str, path: Path) -> None:
    texts = [line for line in path.read_text().splitlines() if line.strip()]
    before, after = " ".join(texts).split(), " ".join(sanitised(binary, texts)).split()
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    print(f"{path.name}: {changed} of {len(before)} words change ({changed / len(before):.1%})")


if __name__ == "__main__":
    for file in map(Path, sys.argv[2:]):
        measure = measure_leaks if "«" in file.read_text() else measure_changes
        measure(sys.argv[1], file)
