"""A command that serves a page: `silver review` or `label`."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from playwright.sync_api import Page, expect
from support import BINARY, Project

DESKTOP, PHONE = 1280, 390


@dataclass
class Served:
    process: subprocess.Popen[str]
    link: str

    def result(self) -> tuple[int, Any]:
        printed, _ = self.process.communicate(timeout=30)
        return self.process.returncode, json.loads(printed)


@contextmanager
def serving(project: Project, *args: str) -> Iterator[Served]:
    command = [str(BINARY), *args, "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=project.folder, stdout=pipe, stderr=pipe, text=True
    ) as process:
        try:
            assert process.stderr
            link = next(line.split()[-1] for line in process.stderr if "http://" in line)
            yield Served(process, link)
        finally:
            process.kill()


@contextmanager
def second_tab(page: Page, link: str) -> Iterator[Page]:
    browser = page.context.browser
    assert browser
    with browser.new_page(viewport=page.viewport_size) as tab:
        tab.goto(link)
        yield tab


def resize(page: Page, width: int) -> None:
    page.set_viewport_size({"width": width, "height": 800})


def expect_title(page: Page, title: str) -> None:
    expect(page.get_by_role("heading", level=1)).to_have_text(title)


def click(page: Page, button: str) -> None:
    page.get_by_role("button", name=button, exact=True).click()
