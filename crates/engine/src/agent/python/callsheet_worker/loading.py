"""Imports the user's function, and finds out which files it is made of."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

PROMPT_FILES = (".md", ".txt", ".prompt", ".j2", ".jinja", ".jinja2", ".yaml", ".yml", ".toml")


def load(target: str) -> Callable[..., Any]:
    source, _, name = target.rpartition(":")
    sys.argv = [source]
    sys.path.insert(0, os.getcwd())
    found: Any = load_file(source) if source.endswith(".py") else importlib.import_module(source)
    for part in name.split("."):
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"`{name}` is not a function")
    function: Callable[..., Any] = found
    return function


def load_file(source: str) -> Any:
    """Imports it by its own name, and as part of its package, so that its imports work as usual."""
    path = os.path.abspath(source)
    if not os.path.isfile(path):
        raise FileNotFoundError(f"there is no file {source} beside the agent file")
    folder, name = os.path.split(path[: -len(".py")])
    sys.path.insert(0, folder)
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    module = importlib.import_module(name)
    if not os.path.samefile(getattr(module, "__file__", None) or os.devnull, path):
        raise ImportError(f"Python has its own module `{name}`: rename {source}")
    return module


def wanted(function: Callable[..., Any], known: list[str]) -> list[str]:
    """The names of the arguments that the function takes."""
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        optional = parameter.default is not parameter.empty
        gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if not (name in known or optional or gathers):
            raise TypeError(f"the function takes `{name}`, but may take only {', '.join(known)}")
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        return [name for name in known if name != "request" or name in parameters]
    return [name for name in known if name in parameters]


def is_own(path: str) -> bool:
    """Whether a file is the user's, and not Python's or an installed package's."""
    installed = {"site-packages", "dist-packages"} & set(path.split(os.sep))
    standard = path.startswith(os.path.dirname(os.__file__) + os.sep)
    return not installed and not standard and os.path.isfile(path)


def watch_prompts(opened: set[str]) -> None:
    def note(event: str, args: Any) -> None:
        if event == "open" and str(args[0]).endswith(PROMPT_FILES) and args[1] == "r":
            opened.add(os.path.abspath(args[0]))

    sys.addaudithook(note)
