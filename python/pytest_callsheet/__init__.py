"""A pytest plug-in that makes a test of each case of a Callsheet suite.

pytest loads this module in every project where Callsheet is installed. So it only declares the
options, and the rest is imported once a project asks for it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

ASK = "make a test of each case of the Callsheet suites in the given paths"
ARGS = "more flags for `callsheet run`, as in '--repeats 5 --agent small.yaml'"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("callsheet")
    group.addoption("--callsheet", action="store_true", help=ASK)
    group.addoption("--callsheet-args", metavar="FLAGS", help=ARGS)
    parser.addini("callsheet", ASK, type="bool", default=False)
    parser.addini("callsheet_args", ARGS, type="args")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("callsheet") or config.getini("callsheet"):
        from .plugin import Plugin

        config.pluginmanager.register(Plugin(config), "callsheet-suites")
