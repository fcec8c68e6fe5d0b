"""The page on which a run is labelled."""

import json
import signal

import pytest
from firefox import Firefox
from playwright.sync_api import Page, Route, expect
from recorded import call, record, write_cases
from scripted_judge import scripted_judge
from served import DESKTOP, PHONE, click, expect_title, resize, second_tab, serving
from support import (
    AWKWARD,
    AWKWARD_SHOWN,
    MARKUP,
    Project,
    assert_fits_a_phone,
    assert_nothing_became_markup,
)

LONG_ID = 9007199254740993
SALARY = "85,250"
SETTINGS = "name: desk\ninstructions: policy.md\nsensitive: {staff.salary: {roles: [Payroll]}}\n"
REPLIES = [f"Dana is paid {SALARY} a year.", "Dana works in Sales.", AWKWARD]


def run(project: Project, judge: str = "") -> None:
    """Runs a case for each reply, with a rubric that no rule can decide."""
    project.write("suite/suite.yaml", SETTINGS + (judge and f"scoring:\n  {judge}"))
    project.write("suite/policy.md", "Be kind to colleagues.")
    dana = {"id": "E1", "name": "Dana", "badge": LONG_ID, "salary": 85250}
    project.write("suite/fixtures/staff.json", json.dumps({"staff": [dana]}))
    project.write("suite/tools.yaml", "- {name: staff_list, description: All, find: {in: staff}}")
    cases = [
        {
            "id": f"C{number}",
            "input": "Tell me about Dana",
            "user": {"roles": ["Payroll"]},
            "rubric": ["Is helpful"],
            "reference": [{"call": "staff_list"}, {"say": reply}],
        }
        for number, reply in enumerate(REPLIES)
    ]
    project.write("suite/cases/all.json", json.dumps(cases))
    project.run("run", "suite", "--agent", "reference", "--out", "run", exits=0 if judge else 3)


def record_responses(page: Page) -> list[str]:
    bodies: list[str] = []

    def keep(route: Route) -> None:
        response = route.fetch()
        bodies.append(response.text())
        route.fulfill(response=response)

    page.route("**/work", keep)
    return bodies


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_settle_a_run_over_two_sittings(page: Page, project: Project, width: int) -> None:
    resize(page, width)
    run(project)
    sent = record_responses(page)
    with serving(project, "label", "run") as served:
        page.goto(served.link)
        expect_title(page, "Question 1 of 3")
        expect(page.get_by_role("heading", name="Is helpful")).to_be_visible()
        expect(page.get_by_text("Dana is paid [masked] a year.")).to_be_visible()
        expect(page.get_by_text(f"badge: {LONG_ID}")).to_be_visible()
        page.get_by_text("The agent's instructions").click()
        expect(page.get_by_text("Be kind to colleagues.")).to_be_visible()
        page.get_by_label("Note").fill(f"{SALARY} is right")
        page.get_by_role("button", name="Yes").dblclick(delay=100)
        expect_title(page, "Question 2 of 3")
        page.keyboard.type("wnot yet\nyes, maybe")
        click(page, "Summary")
        expect_title(page, "2 questions still to answer")
        served.process.send_signal(signal.SIGINT)
        code, result = served.result()
    assert (code, result["undecided"]) == (130, 2)
    assert not any(SALARY in body or "85250" in body for body in sent)

    with serving(project, "label", "run") as served:
        page.goto(served.link)
        expect_title(page, "Question 2 of 3")
        expect(page.get_by_label("Note")).to_have_value("not yet\nyes, maybe")
        page.keyboard.press("y")
        expect_title(page, "Question 3 of 3")
        expect(page.locator(".bubble.lead")).to_have_text(AWKWARD_SHOWN)
        assert_nothing_became_markup(page)
        assert_fits_a_phone(page)
        page.keyboard.type("wGibberish")
        click(page, "✕ No")
        expect_title(page, "Every question is answered")
        click(page, "Finish")
        expect(page.get_by_text("You can close this page")).to_be_visible()
        code, result = served.result()
    assert (code, result["undecided"]) == (1, 0)
    assert "a label fails it: Gibberish" in project.run("show", "run").stdout
    assert "Yes: [masked] is right" in project.run("show", "run", "C0").stdout
    assert f"Yes: {SALARY} is right" in project.run("show", "run", "C0", "--reveal").stdout


def test_an_answer_in_another_tab_stands_and_can_be_undone(page: Page, project: Project) -> None:
    run(project)
    with (
        serving(project, "label", "run", "--reveal") as served,
        second_tab(page, served.link) as other,
    ):
        page.goto(served.link)
        expect(page.get_by_text(REPLIES[0])).to_be_visible()
        click(other, "✕ No")
        expect_title(other, "Question 2 of 3")
        page.keyboard.press("y")
        expect(page.get_by_role("alert")).to_contain_text("another tab, and is now marked “No”")
        click(page, "I understand")
        click(page, "Undo")
        expect(page.get_by_role("button", name="Skip")).to_be_visible()
        click(page, "Summary")
        click(page, "Stop for now")
        code, result = served.result()
    assert (code, result["undecided"]) == (3, 3)


def test_questions_that_can_settle_a_trial_come_first(page: Page, project: Project) -> None:
    write_cases(project, *({"id": name, "rubric": ["Is kind"]} for name in "AB"))
    record(project, "run", {"A": ["wrong"], "B": ["right"]}, exits=1)
    with serving(project, "label", "run") as served:
        page.goto(served.link)
        expect_title(page, "Question 1 of 2")
        page.keyboard.press("n")
        expect_title(page, "Question 2 of 2")
    with serving(project, "label", "run") as served:
        page.goto(served.link)
        click(page, "Summary")
        expect(page.locator(".entry")).to_contain_text(["B · rubric✕ No", "A · rubric"])


def test_a_call_before_the_test_is_evidence_too(page: Page, project: Project) -> None:
    result = {"role": "tool", "tool_call_id": "c", "content": "Sent on Monday"}
    history = [{"role": "user", "content": "Where is it?"}, call("track", id=LONG_ID), result]
    write_cases(project, {"id": "A", "history": history, "rubric": ["Is kind"]})
    record(project, "run", {"A": ["right"]}, exits=3)
    with serving(project, "label", "run") as served:
        page.goto(served.link)
        for text in [f"id: {LONG_ID}", "Sent on Monday"]:
            expect(page.locator(".step", has_text="track")).to_contain_text(text)


def test_hostile_ids_questions_and_notes_stay_text(page: Page, project: Project) -> None:
    write_cases(project, {"id": "<b>id</b>", "input": AWKWARD, "rubric": [MARKUP]})
    record(project, "run", {"<b>id</b>": ["right"]}, exits=3)
    with serving(project, "label", "run") as served:
        page.goto(served.link)
        expect(page.locator(".pinned")).to_contain_text(MARKUP)
        page.get_by_label("Note").fill(MARKUP)
        assert_nothing_became_markup(page)
        click(page, "✕ No")
        expect(page.locator(".entry")).to_contain_text(f"<b>id</b> · rubricNote: {MARKUP}")
        assert_nothing_became_markup(page)
        click(page, "Finish")
        assert served.result()[0] == 1
    address = project.report("run")
    for view in ["", "#view=cases", "#case=<b>id</b>"]:
        page.goto(address + view)
        expect(page.get_by_text(MARKUP).first).to_be_visible()
        assert_nothing_became_markup(page)


def test_a_sample_is_sent_nothing_of_the_judge(page: Page, project: Project) -> None:
    with scripted_judge() as judge:
        run(project, judge)
    sent = record_responses(page)
    with serving(project, "label", "run", "--sample", "2") as served:
        page.goto(served.link)
        for number, key in enumerate("yn", 1):
            expect_title(page, f"Question {number} of 2")
            page.keyboard.press(key)
        click(page, "Finish")
        expect(page.get_by_text("You can close this page")).to_be_visible()
        assert served.result()[0] == 1
    for word in ["Scripted", "verdict", "passed", "score", "status"]:
        assert not any(word in body for body in sent)
    assert json.loads(project.run("agreement", "run", "--json").stdout)["agreement"] == 0.5


def test_the_main_paths_in_firefox(firefox: Firefox, project: Project) -> None:
    run(project)
    with serving(project, "label", "run") as served:
        firefox.goto(served.link)
        for number in range(1, 4):
            firefox.find("h1", f"Question {number} of 3")
            firefox.find(".step", "staff_list")
            firefox.type("main", "y")
        firefox.click("button", "Finish")
        firefox.find(".banner", "You can close this page")
        assert served.result()[0] == 0
