"""What the page shows of the user's own checks."""

from playwright.sync_api import Page, expect
from support import Project

CHECKS = """
def is_short(reply): return True
def is_kind(reply): return {"pass": False, "reason": "<b>curt</b>"}
"""


def test_their_answers_are_not_taken_for_the_judges(page: Page, project: Project) -> None:
    project.write("checks.py", CHECKS)
    project.write("agent.yaml", "command: [echo, No.]")
    custom = "[{python: checks.py:is_short}, {python: checks.py:is_kind}]"
    project.write("cases/a.yaml", f"{{id: A, input: Hi, custom: {custom}}}")
    project.run("run", ".", "--out", "run", exits=1)

    page.goto(project.report("run"))
    page.get_by_role("link", name="Cases").first.click()
    page.locator(".entry").click()
    expect(page.get_by_text("Passed: checks.py:is_short")).to_be_visible()
    expect(page.get_by_text("Failed: checks.py:is_kind. <b>curt</b>")).to_be_visible()
    expect(page.get_by_text("What the judge said")).to_have_count(0)
