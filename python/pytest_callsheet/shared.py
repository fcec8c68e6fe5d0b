"""Lets the workers of pytest-xdist share one run of each suite."""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from .binary import Outcome, Results

LONGEST_WAIT_SECONDS = 7 * 24 * 3600


def once(folder: Path, suite: Path, run: Callable[[], Results]) -> Results:
    """The first worker to come makes the run, and the others wait for its results."""
    # A worker on another machine does not have the folder.
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / hashlib.sha256(bytes(suite)).hexdigest()
    # SQLite's lock works on every platform, and ends with a worker that dies.
    with closing(sqlite3.connect(file, timeout=LONGEST_WAIT_SECONDS)) as store, store:
        store.execute("BEGIN EXCLUSIVE")
        store.execute("CREATE TABLE IF NOT EXISTS results (json TEXT)")
        for (text,) in store.execute("SELECT json FROM results"):
            stored = json.loads(text)
            outcomes = {case: Outcome(**each) for case, each in stored.pop("outcomes").items()}
            return Results(outcomes, **stored)
        results = run()
        store.execute("INSERT INTO results VALUES (?)", [json.dumps(asdict(results))])
        return results
