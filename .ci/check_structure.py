"""Checks the layout that docs/architecture.md describes: floors, sizes and no cycles."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

CRATES = Path(__file__).resolve().parent.parent / "crates"
# A crate may use only those in earlier rows.
FLOORS = [
    ["files", "text"],
    ["core"],
    ["models", "runs"],
    ["engine", "report"],
    ["authoring", "production"],
    ["silver"],
    ["callsheet"],
]
LARGEST_SHARE = 0.25

# A module is its path from the crate's root, such as ("suite", "load").
Module = tuple[str, ...]


def floor_problems() -> Iterator[str]:
    floor_of = {crate: floor for floor, row in enumerate(FLOORS) for crate in row}
    for manifest in CRATES.glob("*/Cargo.toml"):
        crate = manifest.parent.name
        for used in re.findall(r"^callsheet-(\w+)", manifest.read_text(), re.MULTILINE):
            if floor_of[used] >= floor_of[crate]:
                yield f"{crate} uses {used}, which is not on a lower floor"


def size_problems() -> Iterator[str]:
    lines = {}
    for crate in CRATES.iterdir():
        files = crate.glob("src/**/*.rs")
        lines[crate.name] = sum(len(file.read_text().splitlines()) for file in files)
    total = sum(lines.values())
    for name, count in lines.items():
        if count > LARGEST_SHARE * total:
            yield f"{name} is {count / total:.1%} of the source"


def read_modules(crate: Path) -> dict[Module, str]:
    """Gives each module's code, without its comments and its tests."""
    modules = {}
    for file in crate.glob("src/**/*.rs"):
        parts = file.relative_to(crate / "src").with_suffix("").parts
        if parts[-1] in ("mod", "lib", "main"):
            parts = parts[:-1]
        if "tests" not in parts:
            code = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
            modules[parts] = re.sub(r"//.*", "", code)
    return modules


def paths_in(code: str) -> list[list[str]]:
    """Gives every path in some code. `a::{b, c}` counts as `a::b` and `a::c`."""

    def spell_out(group: re.Match[str]) -> str:
        return ", ".join(group[1] + name.strip() for name in group[2].split(","))

    changes = 1
    while changes:
        code, changes = re.subn(r"((?:\w+::)+)\{([^{}]*)\}", spell_out, code)
    return [path.split("::") for path in re.findall(r"\w+(?:::\w+)+", code)]


def module_of(path: list[str], user: Module, modules: dict[Module, str]) -> Module | None:
    """Gives the module that a path leads into, or None if that is in another crate."""
    if path[0] not in ("crate", "super", "self") and (*user, path[0]) not in modules:
        return None
    target = user
    for name in path:
        if name == "crate":
            target = ()
        elif name == "super":
            target = target[:-1]
        elif name != "self":
            target = (*target, name)
    while target not in modules:
        target = target[:-1]
    return target


def cycle_problems() -> Iterator[str]:
    for crate in CRATES.iterdir():
        modules = read_modules(crate)
        graph: TopologicalSorter[Module] = TopologicalSorter()
        for user, code in modules.items():
            for path in paths_in(code):
                used = module_of(path, user, modules)
                if used is None or used == user:
                    continue
                # A use counts between the two branches of the tree that the modules are in.
                depth = 1
                while user[:depth] == used[:depth]:
                    depth += 1
                graph.add(user[:depth], used[:depth])
        try:
            graph.prepare()
        except CycleError as error:
            names = ["::".join(module) or "the root" for module in reversed(error.args[1])]
            yield f"{crate.name} has a cycle: {' uses '.join(names)}"


if __name__ == "__main__":
    problems = [*floor_problems(), *size_problems(), *cycle_problems()]
    if problems:
        sys.exit("\n".join(problems))
