"""The review of a silver batch, and the batch's page."""

import json
import re
import signal
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import silver_batch
from firefox import ENTER, Firefox
from playwright.sync_api import Locator, Page, expect
from scripted_judge import scripted_judge
from served import DESKTOP, PHONE, expect_title, resize
from silver_batch import BATCH, REPLIES, accept, open_batch_page, reviewing, stored
from support import (
    AWKWARD,
    AWKWARD_SHOWN,
    HEBREW,
    Project,
    assert_fits_a_phone,
    assert_nothing_became_markup,
)


@pytest.fixture
def gated(project: Project) -> Project:
    return silver_batch.gated(project)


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
    gate = stored(gated, "gate.json")
    kept, rejected = len(gate["kept"]), gate["rejected"]
    expect(page.get_by_role("row", name="Generated")).to_contain_text(str(kept + len(rejected)))
    assert sum(map(int, page.locator(".heat td.pair strong").all_inner_texts())) == kept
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
        expect(page.get_by_role("alert")).to_contain_text("Rejected, and saved")
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowRight")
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
        review.process.send_signal(signal.SIGINT)
        code, result = review.result()
    assert (code, result["accepted"]) == (130, 1)
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. Callsheet is no longer running")
    expect_title(page, "Case 2 of 20")


def test_only_the_holder_of_the_link_can_read_or_decide(page: Page, gated: Project) -> None:
    with reviewing(gated) as review:
        link = urlsplit(review.link)
        own = {"Authorization": f"Bearer {link.fragment}"}

        def ask(headers: dict[str, str], action: object) -> tuple[int, str]:
            connection = HTTPConnection(link.netloc)
            headers = {"Content-Type": "application/json"} | headers
            connection.request("POST", "/work", json.dumps(action), headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

        card = {"action": "card", "at": 0}
        case = json.loads(ask(own, card)[1])["card"]["case"]["id"]
        undecided, rejected = ({"yes": yes, "note": ""} for yes in [None, False])
        decision = {"action": "save", "at": 0, "entry": rejected, "seen": [undecided]}
        for headers in [
            {},
            {"Authorization": "Bearer 0"},
            own | {"Origin": "http://elsewhere.example"},
            own | {"Host": "elsewhere.example"},
        ]:
            for action in [card, decision, {"action": "finish"}]:
                assert ask(headers, action)[0] == 403
        assert not (gated.folder / BATCH / "review.json").exists()
        assert ask(own, decision)[0] == 200
        # Only the feature's own documents are served, and only the slice's cases.
        assert ask(own, {"action": "document", "at": 0, "name": "../../silver.yaml"})[0] == 500
        assert ask(own, decision | {"at": 20})[0] == 500

        page.goto(review.link.split("#")[0])
        expect(page.get_by_text("This link is incomplete")).to_be_visible()
        assert case not in page.content()


def test_awkward_text_stays_text_and_key_facts_are_marked(page: Page, gated: Project) -> None:
    gate = stored(gated, "gate.json")
    passage = f"## Fees\n\n{AWKWARD}\n\n{HEBREW}\n\nThe fee is 1,200 shillings, not 11,200."
    for kept in gate["kept"]:
        kept["case"] |= {"turns": [AWKWARD], "key_facts": ["1200 Shillings"]}
        kept["case"]["history"] = [{"role": "assistant", "content": AWKWARD}]
        kept["claims"] = [{"text": AWKWARD, "quotes": [{"document": "a.md", "text": AWKWARD}]}]
        kept["evidence"] = [{"document": "<b>fees</b>.md", "text": passage}]
    gate["rejected"][0]["detail"] = AWKWARD
    gate["conflicts"] = [{"about": "The fee", "sides": [{"document": "a.md", "text": AWKWARD}]}]
    gated.write(f"{BATCH}/gate.json", json.dumps(gate))
    with reviewing(gated) as review:
        page.goto(review.link)
        expect(page.locator(".bubble.user")).to_have_text(AWKWARD_SHOWN)
        expect(page.get_by_text("Earlier in the conversation")).to_be_visible()
        paragraphs = page.locator(".excerpt .written")
        expect(paragraphs).to_contain_text(["Fees", AWKWARD_SHOWN, HEBREW, "The fee"])
        expect(paragraphs.nth(2)).to_have_css("direction", "rtl")
        expect(page.locator(".excerpt mark")).to_have_text(["1,200"])
        assert_nothing_became_markup(page)
    open_batch_page(page, gated)
    expect(page.locator(".funnel")).to_contain_text(AWKWARD_SHOWN)
    expect(page.get_by_text("Where the documents disagree")).to_be_visible()
    assert_nothing_became_markup(page)


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_batch_page_shows_who_is_missing_and_why_a_case_was_removed(
    page: Page, project: Project, width: int
) -> None:
    resize(page, width)
    silver_batch.cast(project).run("silver", "generate", "repayment", "--batch-out", "q.jsonl")
    seeds = stored(project, "plan.json")["seeds"]
    silent = seeds[0]["persona"]
    unanswered = [seed["id"] for seed in seeds if seed["persona"] == silent]
    replies = (project.folder / REPLIES[-1]).read_text().splitlines(keepends=True)
    project.write(REPLIES[-1], "".join(r for r in replies if not any(id in r for id in unanswered)))
    project.run("silver", "generate", *REPLIES, "--finish")
    project.run("silver", "gate", *REPLIES, "--finish")
    gate = stored(project, "gate.json")
    open_batch_page(page, project)

    def row(persona: str) -> Locator:
        return page.get_by_role("row", name=persona.replace("-", " "))

    expect(row(silent).locator(".total")).to_have_text("0 of 0")
    expect(row(silent)).to_contain_text("no reply")
    expect(page.get_by_text("No case is left of")).to_contain_text(
        silent.replace("-", " "), ignore_case=True
    )
    other = seeds[-1]["persona"]
    kept, lost = (
        sum(one["case"]["persona"] == other for one in gate[part]) for part in ["kept", "rejected"]
    )
    expect(row(other).locator(".total")).to_have_text(f"{kept} of {kept + lost}")
    expect(page.locator(".banner")).to_contain_text(re.compile(r"Generated on \d{4}-\d\d-\d\d"))
    removed = next(one for one in gate["rejected"] if one["reason"] == "unsupported_number")
    page.get_by_text("Has a number that its documents lack").click()
    shown = page.locator(".examples > li", has_text=removed["detail"])
    expect(shown.get_by_text(removed["case"]["expected_answer"])).to_be_visible()
    box = shown.bounding_box()
    assert box and box["width"] > 0.75 * width, "the case is squeezed beside the figures"
    assert_fits_a_phone(page)


def test_the_main_paths_in_firefox(firefox: Firefox, gated: Project) -> None:
    with reviewing(gated) as review:
        firefox.goto(review.link)
        firefox.find("h1", "Case 1 of 20")
        firefox.click(".excerpt button")
        firefox.find("dialog .written")
        firefox.click("dialog button", "Close")
        firefox.type("textarea", f"fair{ENTER}and clear")
        firefox.click("button", "Accept")
        firefox.find("h1", "Case 2 of 20")
        firefox.type("main", "r")
        firefox.type("textarea", f"Wrong fee{ENTER}")
        firefox.find("[role=alert]", "Rejected, and saved")
        firefox.click("button", "Summary")
        firefox.find(".entry", "fair and clear")
        firefox.click("button", "Finish")
        firefox.find(".banner", "You can close this page")
        code, result = review.result()
    assert (code, result["accepted"], result["rejected"]) == (1, 1, 1)
    gated.run("silver", "report", "repayment")
    firefox.goto((gated.folder / BATCH / "report.html").as_uri())
    firefox.find(".examples", "Wrong fee")
