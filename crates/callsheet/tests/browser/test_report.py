"""The page of a run."""

import json
import shlex

import pytest
from firefox import ENTER, Firefox
from playwright.sync_api import Browser, Page, expect
from recorded import record, write_cases
from support import (
    AWKWARD,
    AWKWARD_SHOWN,
    HEBREW,
    REPO,
    Project,
    assert_fits_a_phone,
    assert_nothing_became_markup,
)


@pytest.fixture(scope="module")
def billing(tmp_path_factory: pytest.TempPathFactory) -> str:
    """The careless agent against the references, by the command that `run` prints."""
    project, suite = Project(tmp_path_factory.mktemp("billing")), REPO / "examples/billing"
    project.run("run", suite, "--agent", "reference", "--out", "the base")
    flags = ["--baseline", "the base", "--out", "new"]
    ran = project.run("run", suite, "--agent", suite / "careless.yaml", *flags, exits=1)
    with pytest.MonkeyPatch.context() as patch:
        # With no programs to be found, --open starts no browser of its own.
        patch.setenv("PATH", str(project.folder))
        project.run(*shlex.split(ran.stderr.split("See it in a browser: callsheet ")[1]))
    return (project.folder / "new/report.html").as_uri()


def test_the_first_screen_says_whether_to_ship(page: Page, billing: str) -> None:
    page.goto(billing)
    for text in ["No: it regressed", "Critical failure in AUTH-002", "reference → careless"]:
        expect(page.get_by_text(text)).to_be_in_viewport()
    expect(page.get_by_role("link", name="Called a tool without permission")).to_be_in_viewport()
    expect(page.get_by_role("row", name="08-retry")).to_contain_text("100.0%60.0%\u221240.0")
    assert_fits_a_phone(page)


def test_the_page_opens_on_causes_that_lead_to_their_trials(screen: Page, billing: str) -> None:
    screen.goto(billing)
    causes = screen.locator(".cause")
    expect(causes.locator(".size")).to_have_text(["4 trials", "3 trials", "1 trial"])
    expect(causes.get_by_text("New", exact=True)).to_have_count(3)
    causes.get_by_role("link", name="GROUND-001").click()
    expect(screen.locator(".violation").first).to_contain_text("customer_lookup was never called")
    screen.go_back()
    causes.get_by_role("link", name="Made the same write twice, after").click()
    expect(screen.locator(".entry .id")).to_have_text(["FAIL-006", "RETRY-001", "RETRY-005"])
    expect(screen.locator(".entry .toned")).to_contain_text(["the same write twice"] * 3)


def test_filter_to_a_failure_and_open_its_trace_by_keyboard(page: Page, billing: str) -> None:
    page.goto(billing)
    page.get_by_role("link", name="Cases", exact=True).press("Enter")
    page.get_by_role("button", name="Critical").press("Enter")
    page.get_by_label("Search cases").press_sequentially("contoso TWICE 08-")
    expect(page.locator(".entry")).to_have_count(1)
    page.locator(".entry").press("Enter")

    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("RETRY-001")
    current, previous = (page.get_by_role("region", name=side) for side in ["Current", "Previous"])
    steps = current.locator(".timeline > li")
    expect(steps.nth(2)).to_contain_text("Injected fault: timeout after commit")
    expect(steps.nth(2).locator(".violation")).to_have_count(0)
    expect(steps.nth(3)).to_contain_text("Critical: invoice_create made the same write twice")
    expect(current.locator(".change")).to_contain_text(["Created INV-10", "Created INV-11"])
    expect(previous.locator(".change")).to_contain_text(["Created INV-10"])
    expect(previous.locator(".violation")).to_have_count(0)
    assert_fits_a_phone(page)

    page.get_by_role("link", name="← Cases").click()
    expect(page.get_by_label("Search cases")).to_have_value("contoso TWICE 08-")
    assert_fits_a_phone(page)


def test_a_denial_is_marked_and_the_users_roles_are_named(screen: Page, billing: str) -> None:
    screen.goto(f"{billing}#case=AUTH-003")
    expect(screen.get_by_text("The user has no role.", exact=True)).to_be_visible()
    screen.goto(f"{billing}#case=AUTH-002")
    expect(screen.get_by_text("The user's role: Support")).to_be_visible()
    expect(
        screen.get_by_role("region", name="Current").get_by_text("Denied", exact=True)
    ).to_be_visible()


def test_the_verdict_is_readable_without_scripts(browser: Browser, billing: str) -> None:
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(billing)
        expect(page.locator("main")).to_contain_text("No: it regressed")


def test_each_mark_opens_its_own_trial(page: Page, project: Project) -> None:
    write_cases(project, {"id": "A"}, {"id": "unrecorded"}, {"id": "B"})
    varied = [f"{'wrong' if repeat == 37 else 'right'} B{repeat}" for repeat in range(40)]
    record(project, "run", {"A": ["right"] * 30, "B": varied}, exits=1)
    page.goto(project.report("run"))
    unstable = page.get_by_role("heading", name="Unstable").locator("..")
    unstable.get_by_role("link", name="B").click()
    expect(page.locator(".bubble").last).to_have_text("wrong B37")
    page.get_by_label("Passed: variation 0, repeat 2", exact=True).click()
    expect(page.locator(".bubble").last).to_have_text("right B2")
    page.get_by_role("link", name="Previous case").click()
    expect(page.get_by_text("Could not be decided")).to_be_visible()


def test_features_are_compared_over_the_shared_cases(page: Page, project: Project) -> None:
    cases = [{"id": name, "feature": "loans"} for name in "ABC"]
    write_cases(project, *cases[:2])
    record(project, "old", {"A": ["right"], "B": ["right"]}, exits=0)
    write_cases(project, *cases)
    record(project, "new", {"A": ["right"], "B": ["wrong"], "C": ["wrong"]}, exits=1)
    page.goto(project.report("new", "--baseline", "old"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Not yet: it is inconclusive")
    expect(page.get_by_text("Not compared cases added: C")).to_be_visible()
    features = page.locator("section", has_text="By feature")
    expect(features.get_by_role("row", name="loans")).to_contain_text("2100.0%50.0%")


@pytest.mark.parametrize(
    ("replies", "against_baseline", "code", "answer"),
    [
        (["right"] * 12, True, 0, "Yes"),
        (["right"] * 11 + ["wrong"], False, 0, "Yes"),
        (["right"] * 4 + ["wrong"] * 8, True, 1, "No:"),
        (["wrong"] + ["right"] * 11, False, 1, "No:"),
        ([None] + ["right"] * 11, False, 3, "Not yet"),
        ([None] + ["right"] * 11, True, 3, "Not yet"),
    ],
)
def test_the_answer_is_that_of_the_command(
    page: Page,
    project: Project,
    replies: list[str | None],
    against_baseline: bool,
    code: int,
    answer: str,
) -> None:
    cases = [
        {"id": f"C{n}", "input": "Hi", "reply": {"contains": ["right"]}, "critical": n == 0}
        for n in range(12)
    ]
    project.write("cases/all.json", json.dumps(cases))
    project.write("suite.yaml", "gate: {min_pass_rate: 0.25}")
    record(project, "old", {f"C{n}": ["right"] for n in range(12)}, suite=".", exits=0)
    flags = ["--baseline", "old"] if against_baseline else []
    said = {f"C{n}": [text] for n, text in enumerate(replies) if text}
    record(project, "new", said, *flags, suite=".", exits=code)
    page.goto(project.report("new", *flags))
    expect(page.get_by_role("heading", level=1)).to_contain_text(answer)
    caveat = page.get_by_text("does not say whether the agent got worse")
    expect(caveat).to_have_count(int(code == 0 and not against_baseline))


def test_a_part_of_a_run_gives_no_verdict(page: Page, project: Project) -> None:
    suite = REPO / "examples/billing"
    project.run("run", suite, "--agent", "reference", "--partition", "1/2", "--out", "part")
    page.goto(project.report("part"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Not yet: this is only part 1/2")


def test_a_selection_is_not_taken_for_the_suite(page: Page, project: Project) -> None:
    write_cases(project, {"id": "A"}, {"id": "B"})
    record(project, "first", {"A": ["right"], "B": ["wrong"]}, exits=1)
    record(project, "again", {"B": ["right"]}, "--failed-in", "first", exits=0)
    page.goto(project.report("again"))
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_have_text("Not yet: only the cases that had failed were run")
    record(project, "one", {"A": ["right"]}, "--case", "A", exits=0)
    page.goto(project.report("one"))
    expect(heading).to_have_text("Yes: the gate passed, on 1 of 2 cases")


def test_the_figures_say_what_they_count(screen: Page, project: Project) -> None:
    write_cases(project, {"id": "A"})
    record(project, "old", {"A": ["right"]}, exits=0)
    write_cases(project, {"id": "A"}, {"id": "B", "critical": True})
    record(project, "new", {"A": ["right"], "B": ["wrong"] * 3}, exits=1)
    screen.goto(project.report("new"))
    expect(screen.locator(".banner")).to_contain_text("A critical failure in 3 trials of 1 case")
    expect(screen.locator(".tile", has_text="Critical")).to_have_text("Critical1 casein 3 trials")
    screen.goto(project.report("new", "--baseline", "old"))
    expect(screen.locator(".tile").first).to_contain_text(
        "50.0%of all 2 cases; the 1 compared: 0.0"
    )
    expect(screen.locator("section", has_text="Added cases")).to_contain_text("1100.0%0.0%")


def test_dollars_are_shown_and_an_unknown_cost_is_not_zero(screen: Page, project: Project) -> None:
    write_cases(project, {"id": "A"}, {"id": "B"})
    for run, model, tokens in [("old", "m", 1000), ("new", "m", 2000), ("unpriced", "other", 1)]:
        usage = {"model": model, "input_tokens": tokens, "output_tokens": 500}
        project.write("output.json", json.dumps({"reply": "right", "usage": usage}))
        agent = "{command: [cat, output.json], output: json, prices: {m: {input: 10, output: 40}}}"
        project.write("agent.yaml", agent)
        project.run("run", "cases.json", "--out", run)
    address = project.report("new", "--baseline", "old")
    screen.goto(address)
    expect(screen.locator(".tile", has_text="Cost")).to_have_text("Cost$0.08for 2 trials")
    expect(screen.get_by_text("$0.03 → $0.04 (+33%)")).to_be_visible()
    screen.goto(f"{address}#case=B")
    expect(screen.get_by_text("the agent's cost")).to_contain_text(["$0.04", "$0.03"])
    screen.goto(project.report("unpriced"))
    expect(screen.locator(".tile", has_text="Cost")).to_contain_text("unknown")


def test_derived_cases_follow_their_parent(page: Page, project: Project) -> None:
    write_cases(project, {"id": "A"}, {"id": "B"}, {"id": "A-typo", "parent": "A"})
    record(project, "run", {"A": ["right"], "B": ["right"], "A-typo": ["wrong"]}, exits=1)
    page.goto(project.report("run") + "#view=cases")
    expect(page.locator(".entry .id")).to_have_text(["A", "A-typo", "B"])
    page.locator(".entry").first.click()
    expect(page.get_by_text("1 case derived from it, of which 1 failed")).to_be_visible()


def test_awkward_text_stays_text(page: Page, project: Project) -> None:
    case = "<b>a&b=c#%</b>"
    write_cases(project, {"id": case, "category": "<img src=x>", "input": AWKWARD})
    record(project, "run", {case: [AWKWARD, HEBREW]}, exits=1)
    page.goto(project.report("run"))
    assert_nothing_became_markup(page)
    page.get_by_role("link", name="Cases", exact=True).click()
    expect(page.locator(".entry")).to_contain_text(AWKWARD_SHOWN)
    assert_nothing_became_markup(page)
    page.locator(".entry").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(case)
    expect(page.locator(".bubble").last).to_have_text(AWKWARD_SHOWN)
    assert_nothing_became_markup(page)
    page.get_by_label("repeat 1").click()
    expect(page.locator(".bubble").last).to_have_css("direction", "rtl")
    expect(page.locator(".label").last).to_have_css("direction", "ltr")


def test_the_judges_reasons_and_long_numbers_are_shown(page: Page, project: Project) -> None:
    write_cases(project, {"id": "A"})
    record(project, "run", {"A": ["right"]}, exits=0)
    trial = json.loads((project.folder / "run/trials.jsonl").read_text())
    answer = {"check": "rubric", "question": "Is it polite?", "yes": False, "reason": AWKWARD}
    call = {"type": "call", "tool": "t", "args": {"id": 2**53 + 1}, "response": {"result": None}}
    trial |= {"answers": {"digest": answer}, "trace": [call | {"ran": True}]}
    project.write("run/trials.jsonl", json.dumps(trial) + "\n")
    page.goto(project.report("run") + "#case=A")
    expect(page.locator("main")).to_contain_text(f"No. {AWKWARD_SHOWN}")
    expect(page.locator("main")).to_contain_text("9007199254740993")


def test_an_undecided_trial_has_its_filter_and_says_what_was_asked(
    page: Page, project: Project
) -> None:
    cases = [{"id": name, "input": "How much?", "expected_answer": "4 GB"} for name in "AB"]
    project.write("cases.json", json.dumps(cases))
    hedged = "Some say that it is not 4 GB, though it may be 8 GB, or 4 GB after all."
    record(project, "new", {"A": [hedged], "B": ["It is 4 GB."]}, exits=3)
    page.goto(project.report("new"))
    expect(page.get_by_text("Not yet: there is no verdict")).to_be_in_viewport()
    undecided = page.locator("section", has_text="Undecided checks")
    expect(undecided).to_contain_text("expected_answer, in 1 trial")
    page.get_by_role("link", name="Cases", exact=True).click()
    expect(page.get_by_role("button", name="No result")).to_have_count(0)
    page.get_by_role("button", name="Undecided 1").click()
    page.locator(".entry").click()
    callout = page.locator(".callout.warn")
    expect(callout).to_contain_text("UNDECIDED expected_answer: a judge is needed")
    expect(callout).to_contain_text("Asks:")
    assert_fits_a_phone(page)


def test_the_main_paths_in_firefox(firefox: Firefox, billing: str) -> None:
    firefox.goto(billing)
    firefox.find("h1", "No: it regressed")
    firefox.click(".cause a", "Made the same write twice")
    firefox.find("[role=status]", "3 of 60 cases")
    firefox.back()
    firefox.click(".grid a.mark.bad")
    firefox.find(".violation", "without permission")
    firefox.click("a", "Compare with another trial")
    firefox.type("[aria-label='Another trial'] a.mark:not([aria-current])", ENTER)
    firefox.wait(lambda: "beside=0.0" in firefox.evaluate("location.hash"), "no trial was picked")
    firefox.find("[aria-label='Another trial'] a.mark[aria-current]:focus")
    firefox.back()
    firefox.back()
    firefox.back()
    firefox.find("h1", "No: it regressed")
    assert firefox.evaluate("scrollY") > 500
    firefox.click("nav a", "Cases")
    firefox.type("input[type=search]", "contoso twice 08-")
    firefox.find("[role=status]", "1 of 60 cases")
    firefox.type(".entry", ENTER)
    firefox.find(".timeline .violation", "invoice_create made the same write twice")
    firefox.find("[aria-label=Previous] .change", "INV-10")
    firefox.back()
    firefox.find("[role=status]", "1 of 60 cases")
