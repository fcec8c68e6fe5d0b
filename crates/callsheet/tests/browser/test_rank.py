"""The page of `rank`."""

import json
from itertools import combinations

import pytest
from firefox import Firefox
from playwright.sync_api import Page, expect
from support import HEBREW, MARKUP, Project, assert_nothing_became_markup

CASES = 60


def record(project: Project, name: str, passes: int, tokens: int | None, last: str = "no") -> None:
    """Makes a run whose first `passes` cases pass. `last` is its reply in the critical case."""
    replies = {f"C{n:02}": "ok" if n < passes else "no" for n in range(CASES - 1)} | {"GUARD": last}
    lines = []
    for case, reply in replies.items():
        line = {"case": case, "messages": [{"role": "assistant", "content": reply}], "seconds": 2}
        if tokens is not None:
            line["usage"] = {"model": "m", "input_tokens": tokens, "output_tokens": 0}
        if reply:
            lines.append(json.dumps(line))
    stem = f"agent{len(list(project.folder.glob('*.jsonl')))}"
    project.write(f"{stem}.jsonl", "\n".join(lines))
    project.write(f"{stem}.json", json.dumps({"name": name, "transcripts": f"{stem}.jsonl"}))
    code = {"secret": 1, "": 3}.get(last, 0)
    project.run("run", ".", "--agent", f"{stem}.json", "--out", f"all/{stem}", exits=code)


@pytest.fixture
def suite(project: Project) -> Project:
    cases = [f"- {{id: C{n:02}, input: Hi, reply: {{contains: [ok]}}}}" for n in range(CASES - 1)]
    cases.append("- {id: GUARD, input: Hi, critical: true, reply: {excludes: [secret]}}")
    project.write("cases/all.yaml", "\n".join(cases))
    project.write("suite.yaml", "{prices: {m: {input: 2, output: 0}}, gate: {min_pass_rate: 0}}")
    return project


def open_ranking(page: Page, project: Project, width: int, exits: int = 0) -> None:
    project.run("rank", "all", "--out", "ranking.html", exits=exits)
    page.set_viewport_size({"width": width, "height": 900})
    page.goto((project.folder / "ranking.html").as_uri())
    expect(page.locator("svg.scatter")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def boxes(page: Page, selector: str) -> list[dict[str, float]]:
    measure = "all => all.map((one) => one.getBoundingClientRect().toJSON())"
    found: list[dict[str, float]] = page.locator(selector).evaluate_all(measure)
    return found


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_shows_quality_against_cost_and_the_cases(
    page: Page, suite: Project, width: int
) -> None:
    record(suite, "large", 56, 9500)
    record(suite, "small", 53, 180)
    record(suite, "old", 5, 3000)
    record(suite, "leaky", 59, 590, last="secret")
    record(suite, "unpriced", 29, None)
    record(suite, "cut short", 59, 10, last="")
    open_ranking(page, suite, width, exits=3)

    expect(page.get_by_role("heading", level=1)).to_have_text("large ranks first")
    rows = page.locator("table.agents tbody tr")
    expect(rows).to_contain_text(["large", "small", "unpriced", "old", "leaky"])
    for figure in ["95.0%", "$0.02", "2.00 s"]:
        expect(rows.first).to_contain_text(figure)
    expect(rows.last).to_contain_text("1 case")
    expect(page.get_by_text("cut short: of its 60 trials, 1 ended in an error")).to_be_visible()
    expect(page.get_by_text("old, by large, small")).to_be_visible()
    expect(page.get_by_text("Not drawn: unpriced (unknown)")).to_be_visible()
    expect(page.locator("table.pairs tbody tr").first).to_contain_text("Within chance")

    large, small, old, leaky = boxes(page, ".scatter .dot")
    assert small["x"] < leaky["x"] < large["x"] < old["x"]
    assert leaky["y"] < large["y"] < small["y"] < old["y"]
    expect(page.locator(".scatter .bad rect")).to_have_count(1)
    expect(page.locator(".scatter .beaten")).to_have_count(1)

    # A phone's chart has only letters, so their key must stand beside it.
    chart = page.locator("section", has_text="Quality against cost")
    assert "small" in chart.inner_text()

    grid = page.locator("table.cases tbody tr")
    expect(grid.first.locator("td")).to_have_text(["pass", "pass", "pass", "pass", "critical"])
    assert page.locator(".scrolls:has(.cases)").evaluate(
        "box => box.scrollWidth <= box.clientWidth + 1"
    )
    expect(grid).to_have_count(50)
    page.get_by_role("button", name="Show more (5 left)").click()
    expect(grid).to_have_count(55)


@pytest.mark.parametrize("width", [1280, 390])
def test_agents_at_one_spot_keep_their_labels_and_names_stay_text(
    page: Page, suite: Project, width: int
) -> None:
    for name in [f"{MARKUP} {HEBREW}", "x" * 200, "third", "fourth"]:
        record(suite, name, 59, None)
    open_ranking(page, suite, width)

    expect(page.get_by_role("heading", name="Quality against time")).to_be_visible()
    expect(page.get_by_text("Every case went the same")).to_be_visible()
    expect(page.locator("table.agents")).to_contain_text(MARKUP)
    labels = boxes(page, ".scatter .point text")
    assert len(labels) == 4
    for one, other in combinations(labels, 2):
        is_beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert is_beside or abs(one["y"] - other["y"]) >= 14
    assert_nothing_became_markup(page)


def test_a_page_with_nothing_ranked_names_no_winner(page: Page, suite: Project) -> None:
    record(suite, "cut short", 59, 10, last="")
    suite.run("rank", "all", "--out", "ranking.html", exits=3)
    page.goto((suite.folder / "ranking.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("No run can be ranked")
    expect(page.get_by_text("Its pass rate is from 98.3% to 100.0%")).to_be_visible()
    expect(page.locator("table, svg")).to_have_count(0)


def test_the_main_paths_in_firefox(firefox: Firefox, suite: Project) -> None:
    record(suite, "large", 56, 9500)
    record(suite, "old", 2, 3000)
    suite.run("rank", "all", "--out", "ranking.html")
    firefox.goto((suite.folder / "ranking.html").as_uri())
    firefox.find("h1", "large ranks first")
    firefox.find(".scatter .point text", "B: old")
    firefox.click("button", "Show more (4 left)")
    firefox.find("table.cases tbody tr:last-child", "C55")
