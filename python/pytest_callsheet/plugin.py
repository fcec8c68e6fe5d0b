"""Finds suites, and gives each case a test. The selected cases of a suite are run together."""

import shlex
import tempfile
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from . import binary, shared
from .binary import CallsheetError, Outcome, Results

SUITE_FILES = [f"{stem}.{end}" for stem in ("suite", "tools") for end in ("yaml", "yml", "json")]
CASE_ENDINGS = {".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx"}
NO_GATE = "each test stands for one case, so none would show the comparison: use `callsheet run`"
REFUSED_FLAGS = {
    "--baseline": NO_GATE,
    **dict.fromkeys(["--case", "--category", "--tag", "--partition"], "select tests with -k"),
    "--failed-in": "use pytest's --last-failed",
}


class Plugin:
    def __init__(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "callsheet: a case of a Callsheet suite")
        typed = config.getoption("callsheet_args")
        try:
            self.flags = config.getini("callsheet_args") if typed is None else shlex.split(typed)
        except ValueError as error:
            raise pytest.UsageError(f"--callsheet-args cannot be read: {error}") from None
        for flag in self.flags:
            if advice := REFUSED_FLAGS.get(flag.partition("=")[0]):
                raise pytest.UsageError(f"{flag} cannot be given to Callsheet here: {advice}")
        self.config = config

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "Suite | None":
        if file_path.name.lower() in SUITE_FILES:
            if file_path != file_of_suite(file_path.parent):
                return None
            source = file_path.parent
        elif parent.session.isinitpath(file_path) and file_path.suffix.lower() in CASE_ENDINGS:
            source = file_path
        else:
            return None
        return Suite.from_parent(parent, path=file_path, source=source, flags=self.flags)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """pytest-xdist calls this for each worker that it starts."""
        node.workerinput["callsheet_folder"] = self.shared_folder

    @cached_property
    def shared_folder(self) -> str:
        folder = tempfile.TemporaryDirectory(prefix="pytest-callsheet-")
        self.config.add_cleanup(folder.cleanup)
        return folder.name

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """A test takes the agent's time on its case, and not the first test that of the run."""
        report = (yield).get_result()
        if isinstance(item, Case) and item.outcome is not None:
            report.duration = item.outcome.seconds if report.when == "call" else 0.0


def file_of_suite(folder: Path) -> Path | None:
    """The one file that stands for the suite in a folder, if that holds a suite."""
    entries = {entry.name.lower(): entry for entry in folder.iterdir()}
    files = [entries[name] for name in SUITE_FILES if name in entries]
    return files[0] if files and "cases" in entries else None


class Suite(pytest.File):
    def __init__(self, *, source: Path, flags: list[str], **others: Any) -> None:
        super().__init__(**others)
        self.source = source
        self.flags = flags
        self.case_count = 0

    def collect(self) -> Iterator["Case"]:
        try:
            cases = binary.list_cases(self.source, self.config.invocation_params.dir)
        except CallsheetError as error:
            raise self.CollectError(str(error)) from None
        self.case_count = len(cases)
        for case in cases:
            test = Case.from_parent(self, name=case["id"], suite=self)
            test.extra_keyword_matches.update([case["category"], *case["tags"]])
            test.add_marker("callsheet")
            yield test

    @cached_property
    def results(self) -> Results:
        folder = getattr(self.config, "workerinput", {}).get("callsheet_folder")
        return shared.once(Path(folder), self.source, self.run) if folder else self.run()

    def run(self) -> Results:
        tests = [test for test in self.session.items if isinstance(test, Case)]
        ids = sorted({test.name for test in tests if test.suite.source == self.source})
        selection = None if len(ids) == self.case_count else ids
        folder = self.config.invocation_params.dir
        return binary.run_cases(self.source, selection, self.flags, folder)


class Case(pytest.Item):
    def __init__(self, *, suite: Suite, **others: Any) -> None:
        super().__init__(**others)
        self.suite = suite
        self.outcome: Outcome | None = None

    def setup(self) -> None:
        """A case with no verdict ends here, so that pytest counts an error and not a failure."""
        results = self.suite.results
        self.outcome = results.outcomes.get(self.name)
        if self.outcome is None:
            pytest.fail(results.error or f"{results.run} does not have this case", pytrace=False)
        if self.outcome.status == "error":
            pytest.fail(self.explanation(self.outcome), pytrace=False)

    def runtest(self) -> None:
        assert self.outcome is not None
        if self.outcome.status == "skipped":
            # With --runxfail this returns, and the case fails below.
            pytest.xfail(self.outcome.cause)
        if self.outcome.status != "passed":
            pytest.fail(self.explanation(self.outcome), pytrace=False)

    def explanation(self, outcome: Outcome) -> str:
        command = shlex.join(["callsheet", "show", str(self.suite.results.run), self.name])
        return f"{outcome.cause}\n\nFor the whole trace: {command}"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
