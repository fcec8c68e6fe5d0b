"""The steps that come from an agent's own machinery."""

import json

from playwright.sync_api import Page, expect
from support import AWKWARD, Project, assert_fits_a_phone, assert_nothing_became_markup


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

    page.goto(project.report("run") + "#case=A")
    steps = page.locator(".timeline > li")
    expect(steps).to_contain_text(
        ["Pay.", "Handoff from triage", "Granted", "Result unseen", "[leave.md] Leave", "Here you"]
    )
    expect(page.get_by_text("Reported by the agent")).to_have_count(4)
    expect(page.get_by_text("A real tool wrote outside the mocked world")).to_be_visible()
    assert_nothing_became_markup(page)
    assert_fits_a_phone(page)
