"""The review of a silver batch, and the batch's page."""

import json
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, expect
from scripted_judge import scripted_judge
from support import (
    AWKWARD,
    AWKWARD_SHOWN,
    BINARY,
    HEBREW,
    REPO,
    Project,
    assert_fits_a_phone,
    assert_nothing_became_markup,
)

BATCH = "batches/repayment/1"
REPLIES = ["repayment", "--batch-in", "replies/repayment.jsonl"]


@dataclass
class Review:
    process: subprocess.Popen[str]
    link: str

    def result(self) -> tuple[int, Any]:
        printed, _ = self.process.communicate(timeout=30)
        return self.process.returncode, json.loads(printed)


@contextmanager
def reviewing(project: Project, feature: str = "repayment") -> Iterator[Review]:
    command = [str(BINARY), "silver", "review", feature, "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=project.folder, stdout=pipe, stderr=pipe, text=True
    ) as process:
        try:
            assert process.stderr
            yield Review(
                process, next(line.split()[-1] for line in process.stderr if "http://" in line)
            )
        finally:
            process.kill()


@pytest.fixture
def gated(project: Project) -> Project:
    shutil.copytree(REPO / "examples/microfinance", project.folder, dirs_exist_ok=True)
    project.run("silver", "cast", "--batch-in", "replies/cast.jsonl")
    project.run("silver", "generate", *REPLIES)
    project.run("silver", "gate", *REPLIES)
    return project


def expect_title(page: Page, title: str) -> None:
    expect(page.get_by_role("heading", level=1)).to_have_text(title)


def accept(page: Page, first: int, last: int) -> None:
    for number in range(first, last + 1):
        expect_title(page, f"Case {number} of 20")
        page.keyboard.press("a")


def open_batch_page(page: Page, project: Project) -> None:
    project.run("silver", "report", "repayment")
    page.goto((project.folder / BATCH / "report.html").as_uri())


def test_accept_a_batch_with_a_reload_halfway(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        page.goto(review.link)
        accept(page, 1, 10)
        expect_title(page, "Case 11 of 20")
        # The letters of a note are not commands.
        page.keyboard.type("na fair question")
        page.reload()
        expect(page.get_by_label("Note")).to_have_value("a fair question")
        accept(page, 11, 20)
        expect_title(page, "The batch is accepted")
        page.keyboard.press("f")
        expect(page.get_by_text("You can close this page")).to_be_visible()
        code, result = review.result()
    assert (code, result["accepted"], result["stage"]) == (0, 20, "reviewed")

    with scripted_judge() as judge:
        gated.write("silver.yaml", (gated.folder / "silver.yaml").read_text() + judge)
        gated.run("silver", "calibrate", "repayment")
    open_batch_page(page, gated)
    expect_title(page, "Calibrated")
    gate = json.loads((gated.folder / BATCH / "gate.json").read_text())
    kept, rejected = len(gate["kept"]), gate["rejected"]
    expect(page.get_by_role("row", name="Generated")).to_contain_text(str(kept + len(rejected)))
    assert sum(map(int, page.locator(".heat td strong").all_inner_texts())) == kept
    duplicate = next(case for case in rejected if case["reason"] == "duplicate")
    page.get_by_text("Repeats another case").click()
    expect(page.get_by_role("row", name="Median words")).to_contain_text("7.5")
    for text in [duplicate["detail"], "Beside gold", "Silver less gold, for", "a fair question"]:
        expect(page.get_by_text(text).first).to_be_visible()
    assert_fits_a_phone(page)


def test_kill_a_batch_with_a_reload_halfway(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        page.goto(review.link)
        accept(page, 1, 2)
        expect_title(page, "Case 3 of 20")
        page.keyboard.press("r")
        page.keyboard.press("Escape")
        page.keyboard.type("rThe fee was raised in March\n")
        expect_title(page, "Case 4 of 20")
        page.reload()
        expect_title(page, "Case 4 of 20")
        expect(page.get_by_text("this whole batch will not be used")).to_be_visible()
        page.keyboard.press("ArrowLeft")
        expect(page.get_by_label("Note")).to_have_value("The fee was raised in March")
        assert_fits_a_phone(page)
        page.get_by_role("button", name="Summary").click()
        expect_title(page, "The batch will not be used")
        page.get_by_role("button", name="Finish", exact=True).click()
        code, result = review.result()
    assert (code, result["accepted"], result["rejected"], result["stage"]) == (1, 2, 1, "killed")
    open_batch_page(page, gated)
    expect_title(page, "Killed in review")
    expect(page.get_by_text("The fee was raised in March")).to_be_visible()


def test_a_decision_that_is_not_saved_says_so(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        page.goto(review.link)
        accept(page, 1, 1)
        expect_title(page, "Case 2 of 20")
        gated.write("docs/repayment/new.md", "The rules have changed.")
        page.keyboard.press("a")
        expect(page.get_by_role("alert")).to_contain_text("changed since the gate")
        review.process.send_signal(signal.SIGINT)
        code, result = review.result()
    assert (code, result["accepted"]) == (130, 1)
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. The review is no longer running")
    expect_title(page, "Case 2 of 20")


def test_only_the_holder_of_the_link_can_read_or_decide(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        link = urlsplit(review.link)
        own = {"Authorization": f"Bearer {link.fragment}"}

        def ask(path: str, headers: dict[str, str], body: str | None = None) -> tuple[int, str]:
            connection = HTTPConnection(link.netloc)
            headers = {"Content-Type": "application/json"} | headers
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

        case = json.loads(ask("/review", own)[1])["cards"][0]["case"]["id"]
        decision = json.dumps({"case": case, "accepted": False})
        for headers in [
            {},
            {"Authorization": "Bearer 0"},
            own | {"Origin": "http://elsewhere.example"},
            own | {"Host": "elsewhere.example"},
        ]:
            for path, body in [("/review", None), ("/decision", decision), ("/finish", "{}")]:
                assert ask(path, headers, body)[0] == 403
        assert not (gated.folder / BATCH / "review.json").exists()
        assert ask("/decision", own, decision)[0] == 200

        page.goto(review.link.split("#")[0])
        expect(page.get_by_text("This link is incomplete")).to_be_visible()
        assert case not in page.content()


def test_awkward_text_stays_text_and_key_facts_are_marked(page: Page, gated: Project) -> None:
    gate = json.loads((gated.folder / BATCH / "gate.json").read_text())
    passage = f"## Fees\n\n{AWKWARD}\n\n{HEBREW}\n\nThe fee is 1,200 shillings, not 11,200."
    for kept in gate["kept"]:
        kept["case"] |= {"turns": [AWKWARD], "key_facts": ["1200 Shillings"]}
        kept["case"]["history"] = [{"role": "assistant", "content": AWKWARD}]
        kept["evidence"] = [{"document": "<b>fees</b>.md", "text": passage}]
    gate["rejected"][0]["detail"] = AWKWARD
    gate["conflicts"] = [{"about": "The fee", "sides": [{"document": "a.md", "text": AWKWARD}]}]
    gated.write(f"{BATCH}/gate.json", json.dumps(gate))
    with reviewing(gated) as review:
        page.goto(review.link)
        expect(page.locator(".bubble.user")).to_have_text(AWKWARD_SHOWN)
        expect(page.get_by_text("Earlier in the conversation")).to_be_visible()
        paragraphs = page.locator(".passage .written")
        expect(paragraphs).to_contain_text(["Fees", AWKWARD_SHOWN, HEBREW, "The fee"])
        expect(paragraphs.nth(2)).to_have_css("direction", "rtl")
        expect(page.locator(".passage mark")).to_have_text(["1,200"])
        assert_nothing_became_markup(page)
    open_batch_page(page, gated)
    expect(page.locator(".funnel")).to_contain_text(AWKWARD_SHOWN)
    expect(page.get_by_text("Where the documents disagree")).to_be_visible()
    assert_nothing_became_markup(page)
