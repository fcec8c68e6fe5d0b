"""Puts the repository's address into a checkout before packing: prepare_release.py URL TAG

PyPI and crates.io show the README by itself, where a relative link leads nowhere.
"""

import re
import sys
from pathlib import Path

RELATIVE_LINK = re.compile(r"(!?)(\[[^\]]*\])\((?![a-z]+:|#)([^)]+)\)")


def with_absolute_links(markdown: str, url: str, tag: str) -> str:
    def absolute(link: re.Match[str]) -> str:
        image_mark, text, path = link.groups()
        view = "raw" if image_mark else "blob"
        return f"{image_mark}{text}({url}/{view}/{tag}/{path})"

    return RELATIVE_LINK.sub(absolute, markdown)


def replace_in(path: Path, old: str, new: str) -> None:
    text = path.read_text(encoding="utf-8")
    if old not in text:
        sys.exit(f"{path} has no {old!r}")
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def main(url: str, tag: str) -> None:
    readme = Path("README.md")
    markdown = with_absolute_links(readme.read_text(encoding="utf-8"), url, tag)
    readme.write_text(markdown, encoding="utf-8")
    for manifest in Path("crates").glob("*/Cargo.toml"):
        replace_in(manifest, "[package]\n", f'[package]\nrepository = "{url}"\n')
    links = f'Repository = "{url}"\nDocumentation = "{url}/tree/{tag}/docs"\n'
    replace_in(Path("pyproject.toml"), "[tool.maturin]", f"[project.urls]\n{links}\n[tool.maturin]")


if __name__ == "__main__":
    main(*sys.argv[1:])
