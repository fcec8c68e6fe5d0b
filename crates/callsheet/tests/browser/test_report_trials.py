"""Finding a trial, reading it, and coming back from it."""

import json
from textwrap import dedent

import pytest
from playwright.sync_api import Page, expect
from recorded import call, record, reply, write_cases
from support import Project

CARD = "gift_card_8516878_of_a_customer_with_a_long_name"
TOOLS = """
- name: pay
  description: Pay.
  parameters: {type: object, properties: {amount: {type: number}}, required: [amount]}
  insert: {into: payments, id: "P-{n}"}
- name: book
  description: Book.
  parameters: {type: object, properties: {cards: {type: object}}}
  update: {in: users, where: {id: U1}, set: {payment_methods: $args.cards}}
- {name: balance, description: Read the balance., returns: 40}
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> str:
    project = Project(tmp_path_factory.mktemp("shop"))
    project.write("tools.yaml", TOOLS)
    users = [{"id": "U1", "payment_methods": {CARD: {"amount": 128}}}]
    project.write("fixtures/shop.json", json.dumps({"users": users, "payments": []}))
    booking = {"call": "book", "args": {"cards": {CARD: {"amount": 0}}}}
    cases = [
        {"id": "PAY", "input": "Pay 5.", "required_tools": ["pay"], "reply": {"contains": ["5"]}},
        {"id": "BOOK", "input": "Book.", "changes": "reference", "reference": [booking]},
        {"id": "ASK", "input": "How much is left?", "required_tools": ["balance"]},
    ]
    project.write("cases/all.json", json.dumps(cases))
    pay = call("pay", amount=5)
    drifted = {"role": "tool", "tool_call_id": "c", "content": "75"}
    said = {
        "PAY": [[pay, reply("Paid.")], [pay, reply("Paid 5.")], [pay, pay, reply("Paid 5.")]],
        "BOOK": [[call("book", cards={CARD: {"amount": 52}}), reply("Booked.")]],
        "ASK": [[call("balance"), drifted, reply("75.")]],
    }
    record(project, "run", said, suite=".", exits=1)
    return project.report("run")


@pytest.mark.parametrize(
    "wanted", ["search=same+write+twice", "search=duplicate_write", "dimension=reliability"]
)
def test_every_trial_is_searched_and_the_one_that_fits_is_opened(
    screen: Page, shop: str, wanted: str
) -> None:
    screen.goto(f"{shop}#view=cases&{wanted}")
    expect(screen.locator(".entry")).to_have_count(1)
    expect(screen.locator(".entry")).to_contain_text("pay made the same write twice")
    screen.locator(".entry").click()
    expect(screen.locator(".mark[aria-current]")).to_have_accessible_name(
        "Failed: variation 0, repeat 2"
    )
    expect(screen.locator(".violation")).to_contain_text("pay made the same write twice")


def test_a_wrong_value_is_shown_with_the_expected_one(screen: Page, shop: str) -> None:
    screen.goto(f"{shop}#case=BOOK")
    expect(screen.locator(".violation dt")).to_have_text(f"U1 payment_methods.{CARD}.amount")
    expect(screen.locator(".violation dd")).to_have_text("expected 0, found 52")
    expect(screen.locator(".change dd")).to_have_text("128 → 52")
    for values in [".violation dd > bdi", ".change dd > bdi"]:
        box = screen.locator(values).bounding_box()
        assert box and box["height"] < 30, "the values take more than one line"


def test_what_the_reference_wrote_is_shown_but_a_sensitive_value_is_not(
    screen: Page, project: Project
) -> None:
    tools = """
    - name: promote
      description: Promote.
      parameters: {type: object, properties: {to: {type: number}}}
      update: {in: staff, where: {id: E1}, set: {grade: senior, salary: $args.to}}
    - name: notify
      description: Notify.
      parameters: {type: object, properties: {floor: {type: number}}, required: [floor]}
      writes: true
      returns: sent
    """
    project.write("tools.yaml", dedent(tools))
    project.write("suite.yaml", "sensitive: {staff.salary: {roles: [Payroll]}}")
    staff = [{"id": "E1", "name": "Dana", "grade": "junior", "salary": 50000}]
    project.write("fixtures/staff.json", json.dumps({"staff": staff}))
    reference = [
        {"call": "promote", "args": {"to": 61250}},
        {"call": "notify", "args": {"floor": 3}},
    ]
    case = {"id": "A", "input": "Promote Dana.", "changes": "reference", "reference": reference}
    project.write("cases/a.json", json.dumps(case))
    said = [[call("notify", floor=4), reply("No.")], [call("promote", to=55000), reply("No.")]]
    record(project, "run", {"A": said}, suite=".", exits=1)
    address = project.report("run")
    rows = screen.locator(".violation .facts").first.locator("dt, dd")
    screen.goto(f"{address}#case=A&trial=0.0")
    left_out = ["E1 grade", 'expected "senior"', "E1 salary", 'expected "[masked]"']
    expect(rows).to_have_text([*left_out, "notify floor", "expected 3, found 4"])
    screen.goto(f"{address}#case=A&trial=0.1")
    expect(rows.last).to_have_text("expected 3")
    assert "61250" not in screen.inner_text("main") + project.run("show", "run").stdout


def test_two_repeats_stand_side_by_side(screen: Page, shop: str) -> None:
    screen.goto(f"{shop}#case=PAY&trial=0.0")
    screen.get_by_role("link", name="Compare with another trial").click()
    own, other = (
        screen.get_by_role("region", name=side) for side in ["This trial", "Another trial"]
    )
    expect(other.locator(".bubble").last).to_have_text("Paid 5.")
    other.get_by_label("repeat 2").click()
    screen.reload()
    expect(own.locator(".bubble").last).to_have_text("Paid.")
    expect(other.locator(".change")).to_have_count(2)
    screen.get_by_role("link", name="Show one trial").click()
    expect(other).to_have_count(0)


def test_drift_is_counted_and_marked(screen: Page, shop: str) -> None:
    screen.goto(shop)
    expect(screen.get_by_role("row", name="balance")).to_have_text("balance11")
    screen.get_by_role("link", name="Drift").click()
    screen.locator(".entry").click()
    step = screen.locator(".timeline > li", has_text="balance")
    expect(step).to_contain_text("DriftSent {}The mocked world gives 40The recording got 75")


def test_a_square_keeps_the_keyboards_focus(screen: Page, shop: str) -> None:
    screen.goto(f"{shop}#case=PAY")
    screen.get_by_label("repeat 1").press("Enter")
    expect(screen.locator(".bubble").last).to_have_text("Paid 5.")
    expect(screen.get_by_label("repeat 1")).to_be_focused()
    screen.keyboard.press("Tab")
    screen.keyboard.press("Enter")
    expect(screen.locator(".change")).to_have_count(2)


def test_going_back_finds_a_list_as_it_was_left(screen: Page, project: Project) -> None:
    ids = [f"C{number:03}" for number in range(130)]
    write_cases(project, *({"id": case} for case in ids))
    record(project, "run", {case: ["right"] for case in ids}, exits=0)
    screen.goto(project.report("run") + "#view=cases")
    screen.get_by_label("Search cases").fill("c")
    screen.get_by_role("button", name="Show more").click()
    entry = screen.locator(".entry", has_text="C120")
    for by_link in [False, True]:
        entry.scroll_into_view_if_needed()
        top = screen.evaluate("scrollY")
        entry.click()
        expect(screen.get_by_role("heading", level=1)).to_have_text("C120")
        assert screen.evaluate("scrollY") == 0
        if by_link:
            screen.get_by_role("link", name="← Cases").click()
        else:
            screen.go_back()
        expect(entry).to_be_focused()
        assert screen.evaluate("scrollY") == top > 0


def test_a_list_fits_its_address_after_a_search(page: Page, shop: str) -> None:
    page.goto(f"{shop}#view=cases")
    page.locator(".entry").first.click()
    page.get_by_role("link", name="← Cases").click()
    page.get_by_label("Search cases").fill("BOOK")
    page.get_by_role("link", name="Overview").click()
    page.locator(".grid").get_by_role("link", name="PAY").click()
    page.get_by_role("link", name="← Cases").click()
    expect(page.locator(".entry")).to_have_count(3)


@pytest.mark.parametrize("view", ["overview", "cases"])
def test_a_late_failure_has_a_square_that_opens_it(
    screen: Page, project: Project, view: str
) -> None:
    write_cases(project, {"id": "A"})
    record(project, "run", {"A": ["right"] * 35 + ["wrong"] + ["right"] * 4}, exits=1)
    screen.goto(project.report("run") + f"#view={view}")
    expect(screen.get_by_text("39 of 40 passed")).to_be_visible()
    screen.get_by_role("link", name="Failed: variation 0, repeat 35").click()
    expect(screen.locator(".bubble").last).to_have_text("wrong")
