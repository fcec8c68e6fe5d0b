"""Starts a worker: it makes the sources in the setup importable, as the package `callsheet_worker`.

A module is compiled only when it is first imported, so an agent pays for no framework but its own.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

SETUP: Any = globals()["SETUP"]
PACKAGE = "callsheet_worker"


class SourcesInSetup:
    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name.partition(".")[0] != PACKAGE or name not in SETUP:
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=name == PACKAGE)

    def create_module(self, spec: ModuleSpec) -> None:
        """Leaves it to Python."""

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(SETUP[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


sys.meta_path.insert(0, SourcesInSetup())
MAIN = {"agent": "main", "check": "check"}[SETUP["role"]]
import_module(f"{PACKAGE}.{MAIN}").main(SETUP)
