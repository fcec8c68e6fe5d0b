"""The history of several runs."""

from playwright.sync_api import Page, expect
from recorded import record, write_cases
from support import Project, assert_fits_a_phone


def test_the_history_breaks_where_the_test_changes(page: Page, project: Project) -> None:
    for run, variation, reply in [
        (1, "Hi", "no"),
        (2, "Hi", "right"),
        (3, "Yo", "no"),
        (4, "Yo", "right"),
    ]:
        write_cases(project, {"id": "A", "input": variation})
        record(project, f"r{run}", {"A": [reply]}, exits=int(reply == "no"))
    page.goto(project.report("r1", "r2", "r3", "r4"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Yes: the gate passed")
    for part, count in [("circle", 4), (".trend", 2), (".break", 1)]:
        expect(page.locator(f".history {part}")).to_have_count(count)
    expect(page.get_by_role("row", name="test changed")).to_contain_text("r3")
    assert_fits_a_phone(page)


def test_an_incomplete_run_is_no_fall(screen: Page, project: Project) -> None:
    write_cases(project, *({"id": name} for name in "ABCD"))
    right = {name: ["right"] for name in "ABCD"}
    record(project, "r1", right | {"A": ["wrong"]}, exits=1)
    record(project, "cut", right, exits=0)
    trials = project.folder / "cut/trials.jsonl"
    trials.write_text(trials.read_text().splitlines(keepends=True)[0])
    record(project, "retry", right, "--failed-in", "r1", exits=0)
    record(project, "r2", right, exits=0)
    screen.goto(project.report("r1", "cut", "retry", "r2"))
    for part, count in [("circle", 2), (".incomplete", 2), (".trend", 1), (".break", 0)]:
        expect(screen.locator(f".history {part}")).to_have_count(count)
    expect(screen.get_by_role("row", name="incomplete")).to_contain_text(
        ["Only the cases that had failed", "1 of 4 trials have a result"]
    )
    expect(screen.locator("section", has_text="History").locator("tbody")).not_to_contain_text("25")


def test_runs_stand_in_the_order_in_which_their_agents_ran(screen: Page, project: Project) -> None:
    write_cases(project, {"id": "A", "critical": True})
    # Several of these start in one second, and their names are in the wrong order.
    for build in "dcb":
        record(project, f"ci/{build}/run", {"A": ["right"]}, exits=0)
    record(project, "ci/a/run", {"A": ["wrong"]}, exits=1)
    project.run("rescore", "ci/d/run", "--suite", "cases.json", "--out", "ci/e/run")
    screen.goto(project.report(*(f"ci/{build}/run" for build in "abcde")))
    expect(screen.get_by_role("heading", level=1)).to_have_text("No: the gate failed")
    names = screen.locator("section", has_text="History").locator("tbody th")
    expect(names).to_have_text(["a/run", "b/run", "c/run", "e/run rescored", "d/run"])


def test_the_newest_run_is_in_sight(screen: Page, project: Project) -> None:
    write_cases(project, {"id": "A"})
    runs = [f"nightly-build-{number}" for number in range(12)]
    for run in runs:
        record(project, run, {"A": ["right"]}, exits=0)
    screen.goto(project.report(*runs))
    screen.locator(".history-box").scroll_into_view_if_needed()
    for newest in [".history circle", ".history > text"]:
        expect(screen.locator(newest).last).to_be_in_viewport(ratio=0.9)
    expect(screen.locator(".history > text").last).to_have_text("nightly-build-11")
    expect(screen.locator(".history circle").first).to_be_in_viewport(ratio=0.9)
