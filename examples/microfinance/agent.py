"""A stand-in for a support agent: it quotes the paragraph that shares most words with the user."""

import json
import math
import re
import sys
from pathlib import Path

LEAST_SCORE = 3.5
FILLERS = {"a", "an", "and", "can", "do", "for", "how", "i", "if", "is", "it", "my", "the", "to"}


def words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in FILLERS}


def paragraphs() -> list[str]:
    """Each paragraph of the documents, with the heading above it."""
    found: list[str] = []
    for path in sorted(Path(__file__).with_name("docs").glob("*/*")):
        text = re.sub(r"<[^>]+>", "", path.read_text(encoding="utf-8").replace("<h2>", "## "))
        found += text.split("## ")[1:] or text.split("\n\n")[1:]
    return [" ".join(paragraph.split()) for paragraph in found]


def reply(question: str) -> str:
    known = {paragraph: words(paragraph) for paragraph in paragraphs()}

    def rarity(word: str) -> float:
        return math.log(len(known) / sum(word in other for other in known.values()))

    def score(paragraph: str) -> float:
        return sum(rarity(word) for word in known[paragraph] & words(question))

    best = max(known, key=score)
    return best if score(best) >= LEAST_SCORE else "I don't know. Please ask at a branch."


if __name__ == "__main__":
    print(reply(json.load(sys.stdin)["messages"][-1]["content"]))
