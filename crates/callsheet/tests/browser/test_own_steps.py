"""The steps that come from an agent's own machinery."""

import json

from playwright.sync_api import Page, expect
from support import (
    AWKWARD,
    AWKWARD_SHOWN,
    Project,
    assert_fits_a_phone,
    assert_nothing_became_markup,
)

APP = """
def weather():
    return "rain"

def stock():
    return 0

def respond(messages, tools):
    tools.wrap(weather)
    tools.wrap(stock)
    return f"{weather()} {stock()}"
"""


def test_reported_steps_are_shown_and_marked(page: Page, project: Project) -> None:
    output = {
        "reply": "Here you are.",
        "steps": [
            {"handoff": AWKWARD, "from": "triage"},
            {"approval": "pay", "args": {"amount": 5}, "answer": "grant"},
            {"tool": "pay", "args": {"amount": 5}},
        ],
        "contexts": [{"source": "leave.md", "text": "Leave is 16 weeks."}, AWKWARD],
    }
    project.write("output.json", json.dumps(output))
    project.write("agent.yaml", "{command: [cat, output.json], output: json}")
    project.write("tools.yaml", "[{name: pay, live: true, writes: true}]")
    project.write("cases/a.yaml", "{id: A, input: Pay., required_tools: [pay]}")
    project.run("run", ".", "--out", "run")

    page.goto(project.report("run"))
    expect(page.get_by_role("row", name="pay")).to_have_text("pay1")
    expect(page.get_by_role("row", name="triage")).to_contain_text(f"{AWKWARD_SHOWN}1")
    assert_nothing_became_markup(page)
    page.get_by_role("link", name="Only reported").click()
    page.locator(".entry").click()
    steps = page.locator(".timeline > li")
    expect(steps).to_contain_text(
        ["Pay.", "Handoff from triage", "Granted", "Result unseen", "[leave.md] Leave", "Here you"]
    )
    expect(page.get_by_text("Reported by the agent")).to_have_count(4)
    expect(page.get_by_text("A real tool wrote outside the mocked world")).to_be_visible()
    assert_nothing_became_markup(page)
    assert_fits_a_phone(page)


def test_live_calls_are_told_from_mocked_ones(screen: Page, project: Project) -> None:
    project.write("app.py", APP)
    project.write("agent.yaml", "python: app.py:respond")
    tools = "[{name: weather, live: true}, {name: stock, description: Count., returns: 3}]"
    project.write("tools.yaml", tools)
    project.write("cases/a.yaml", "{id: A, input: Hi, required_tools: [weather, stock]}")
    project.run("run", ".", "--out", "run")

    screen.goto(project.report("run"))
    rows = screen.locator("section", has_text="A live call ran").locator("tr")
    expect(rows.locator("> *")).to_have_text(
        ["Tool", "Mocked", "Live", "stock", "1", "", "weather", "", "1"]
    )
    screen.get_by_role("link", name="Live", exact=True).click()
    screen.locator(".entry").click()
    expect(screen.locator(".timeline > li", has_text="Live tool")).to_contain_text("rain")
