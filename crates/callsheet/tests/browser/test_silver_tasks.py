"""The review of a batch of tasks, and its page."""

import shutil

from playwright.sync_api import Page, expect
from served import expect_title
from silver_batch import reviewing
from support import REPO, Project, assert_fits_a_phone


def test_a_task_shows_its_request_its_calls_and_what_changes(page: Page, project: Project) -> None:
    shutil.copytree(REPO / "examples/billing", project.folder, dirs_exist_ok=True)
    silver = Project(project.folder / "silver")
    silver.run("silver", "grow", "desk", "--batch-in", "replies/desk.jsonl")
    shown = ""
    with reviewing(silver, "desk") as review:
        page.goto(review.link)
        for number in range(1, 21):
            expect_title(page, f"Case {number} of 20")
            expect(page.get_by_role("heading", name="What changes")).to_be_visible()
            shown += page.locator("body").inner_text()
            if number > 10:
                assert_fits_a_phone(page)
            page.keyboard.press("a")
    for text in ["FinanceManager", "Refuse", "refund_issue\n", "is created", "Only a draft"]:
        assert text in shown

    silver.run("silver", "report", "desk")
    page.goto((silver.folder / "batches/desk/1/report.html").as_uri())
    expect(page.get_by_text("Must be handed over")).to_be_visible()
    expect(page.get_by_text("ticket_close")).to_be_visible()
