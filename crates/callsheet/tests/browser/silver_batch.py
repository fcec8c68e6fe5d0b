"""The example batch that the tests of the review and of the batch's page work on."""

import json
import shutil
from contextlib import AbstractContextManager
from typing import Any

from playwright.sync_api import Page
from served import Served, expect_title, serving
from support import REPO, Project

BATCH = "batches/repayment/1"
REPLIES = ["repayment", "--batch-in", "replies/repayment.jsonl"]


def cast(project: Project) -> Project:
    shutil.copytree(REPO / "examples/microfinance", project.folder, dirs_exist_ok=True)
    project.run("silver", "cast", "--batch-in", "replies/cast.jsonl")
    return project


def gated(project: Project) -> Project:
    cast(project).run("silver", "generate", *REPLIES)
    project.run("silver", "gate", *REPLIES)
    return project


def reviewing(project: Project, feature: str = "repayment") -> AbstractContextManager[Served]:
    return serving(project, "silver", "review", feature)


def stored(project: Project, file: str) -> Any:
    return json.loads((project.folder / BATCH / file).read_text())


def accept(page: Page, first: int, last: int) -> None:
    for number in range(first, last + 1):
        expect_title(page, f"Case {number} of 20")
        page.keyboard.press("a")


def open_batch_page(page: Page, project: Project) -> None:
    project.run("silver", "report", "repayment")
    page.goto((project.folder / BATCH / "report.html").as_uri())
