"""What keeps a review from losing or inventing a decision. Labelling has the same guards."""

import json
import re
import signal
import subprocess
from collections.abc import Callable

import pytest
import silver_batch
from playwright.sync_api import Page, expect
from served import DESKTOP, PHONE, click, expect_title, resize, second_tab, serving
from silver_batch import accept, reviewing, stored
from support import BINARY, Project


@pytest.fixture(params=[DESKTOP, PHONE])
def gated(page: Page, project: Project, request: pytest.FixtureRequest) -> Project:
    resize(page, request.param)
    return silver_batch.gated(project)


def review_in_terminal(project: Project, lines: str) -> int:
    command = [str(BINARY), "silver", "review", "repayment", "--terminal", "--again"]
    ran = subprocess.run(command, cwd=project.folder, input=lines, text=True, capture_output=True)
    return ran.returncode


def decisions(project: Project) -> list[tuple[bool, str]]:
    made = stored(project, "review.json")["decisions"].values()
    return sorted((decision["accepted"], decision["note"]) for decision in made)


def reject(page: Page, reason: str) -> None:
    click(page, "✕ Reject")
    page.keyboard.type(reason)
    click(page, "Reject this case")


def finish(page: Page) -> None:
    click(page, "Finish")
    expect(page.get_by_text("You can close this page")).to_be_visible()


@pytest.mark.parametrize("typed", ["aaa", "nlooks fine, and all"])
def test_a_rejection_in_another_tab_stands(page: Page, gated: Project, typed: str) -> None:
    review_in_terminal(gated, "a\n" * 20)
    with reviewing(gated) as review, second_tab(page, review.link) as other:
        page.goto(review.link)
        for tab in [page, other]:
            tab.locator(".entry").first.click()
            expect_title(tab, "Case 1 of 20")
        reject(other, "Wrong fee")
        expect_title(other, "The batch will not be used")
        page.keyboard.type(typed, delay=50)
        expect(page.get_by_role("alert")).to_contain_text(
            "another tab, and is now marked “Rejected”"
        )
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.get_by_label("Note")).to_have_value("Wrong fee")
        click(page, "I understand")
        click(page, "Summary")
        finish(page)
        assert review.result()[0] == 1
    assert decisions(gated)[0] == (False, "Wrong fee")


def test_a_note_is_kept_however_its_case_is_left(page: Page, gated: Project) -> None:
    note = page.get_by_label("Note")
    with reviewing(gated) as review:
        page.goto(review.link)
        accept(page, 1, 1)
        expect_title(page, "Case 2 of 20")
        click(page, "Case 1: accepted")
        expect_title(page, "Case 1 of 20")
        note.press_sequentially("On second thought")
        click(page, "Case 3: not read yet")
        expect_title(page, "Case 3 of 20")
        assert decisions(gated) == [(True, "On second thought")]
        with page.expect_response(lambda saved: "Ask Amina" in (saved.request.post_data or "")):
            note.press_sequentially("Ask Amina")
    with reviewing(gated) as review:
        page.goto(review.link)
        click(page, "Case 3: not read yet")
        expect_title(page, "Case 3 of 20")
        expect(note).to_have_value("Ask Amina")
    assert decisions(gated) == [(True, "On second thought")]


def test_a_double_click_decides_no_more_than_a_single_one(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        page.goto(review.link)
        page.get_by_role("button", name="Accept").dblclick(delay=100)
        expect_title(page, "Case 2 of 20")
        page.get_by_label("Note").fill("A thought")
        page.get_by_role("button", name="Reject").dblclick(delay=100)
        page.get_by_label("Note").fill(" ")
        click(page, "Reject this case")
        expect(page.get_by_role("alert")).to_contain_text("Please give a reason")
        click(page, "Cancel")
        click(page, "Summary")
        expect_title(page, "19 cases still to read")
    assert decisions(gated) == [(True, "")]


def test_what_is_typed_after_enter_stays_in_the_note(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        page.goto(review.link)
        expect_title(page, "Case 1 of 20")
        page.keyboard.type("nFair.\nand a rare case", delay=20)
        click(page, "Skip")
        expect_title(page, "Case 2 of 20")
        page.keyboard.type("rWrong fee.\n")
        expect(page.get_by_role("alert")).to_contain_text("Rejected, and saved")
        page.keyboard.type("and a bad date", delay=20)
        click(page, "Summary")
        expect(page.locator(".entry").first).to_contain_text("Fair. and a rare case")
    assert decisions(gated) == [(False, "Wrong fee.\nand a bad date")]


def test_a_server_that_hangs_is_reported_and_nothing_is_lost(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        page.goto(review.link)
        expect_title(page, "Case 1 of 20")
        review.process.send_signal(signal.SIGSTOP)
        page.get_by_label("Note").press_sequentially("Fine")
        click(page, "✓ Accept")
        expect(page.get_by_text("Waiting for Callsheet")).to_be_in_viewport()
        expect(page.get_by_role("alert")).to_contain_text("Not saved. Callsheet does not answer")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect_title(page, "Case 1 of 20")
        review.process.send_signal(signal.SIGCONT)
        click(page, "✓ Accept")
        expect_title(page, "Case 2 of 20")
    assert decisions(gated) == [(True, "Fine")]


def kill(project: Project) -> None:
    assert review_in_terminal(project, "r Wrong fee\n") == 1


def change_a_document(project: Project) -> None:
    project.write("docs/repayment/new.md", "The rules have changed.")


def change_gold(project: Project) -> None:
    case = {"id": "NEW", "input": "Can I pay early?", "feature": "repayment", "expect": "answer"}
    project.write("gold.jsonl", (project.folder / "gold.jsonl").read_text() + json.dumps(case))


def supersede(project: Project) -> None:
    project.run("silver", "generate", "repayment", "--new", "--batch-out", "q.jsonl")


@pytest.mark.parametrize(
    ("meanwhile", "words", "code", "verdict"),
    [
        (kill, "The batch will not be used", 1, "killed"),
        (change_a_document, "have changed since this review began", 3, "void"),
        (change_gold, "have changed since this review began", 3, "void"),
        (supersede, "A newer batch has taken the place", 3, "void"),
    ],
)
def test_finishing_goes_by_what_is_on_disk(
    page: Page,
    gated: Project,
    meanwhile: Callable[[Project], None],
    words: str,
    code: int,
    verdict: str,
) -> None:
    review_in_terminal(gated, "a\n" * 20)
    with reviewing(gated) as review:
        page.goto(review.link)
        expect_title(page, "The batch is accepted")
        meanwhile(gated)
        finish(page)
        expect(page.locator(".banner")).to_contain_text(words)
        exit_code, result = review.result()
    assert (exit_code, result["verdict"]) == (code, verdict)


@pytest.mark.parametrize("meanwhile", [change_gold, supersede])
def test_no_page_calls_a_batch_accepted_once_its_review_is_void(
    page: Page, gated: Project, meanwhile: Callable[[Project], None]
) -> None:
    review_in_terminal(gated, "a\n" * 20)
    with reviewing(gated) as review:
        page.goto(review.link)
        page.locator(".entry").first.click()
        expect_title(page, "Case 1 of 20")
        meanwhile(gated)
        click(page, "Summary")
        expect_title(page, "This cannot go on")
    gated.run("silver", "report", "repayment", "--batch", "1", "--out", "batch.html")
    page.goto((gated.folder / "batch.html").as_uri())
    expect(page.locator(".banner.warn h1")).to_have_text(re.compile("Changed|replaced by batch 2"))
    expect(page.get_by_text("This review gives no verdict")).to_be_visible()
    assert "accepted" not in page.inner_text("main")


def test_an_error_gives_the_reviewer_no_command_and_the_terminal_one_that_works(
    page: Page, gated: Project
) -> None:
    outside = Project(gated.folder.parent)
    with serving(
        outside, "silver", "review", "repayment", "--project", gated.folder.name
    ) as review:
        page.goto(review.link)
        expect_title(page, "Case 1 of 20")
        change_a_document(gated)
        page.keyboard.press("a")
        expect(page.get_by_role("alert")).to_contain_text("Ask whoever sent you this link")
        assert "silver" not in page.locator("main").inner_text()
        assert review.process.stderr
        advice = next(line for line in review.process.stderr if "next: " in line)
        outside.run(*advice.split("next: callsheet ")[1].split(), "--dry-run")
        (gated.folder / "docs/repayment/new.md").unlink()
        click(page, "Try again")
        accept(page, 1, 2)
