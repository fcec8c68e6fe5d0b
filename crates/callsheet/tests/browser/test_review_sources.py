"""Where the review page says that an answer comes from."""

import json

import pytest
from playwright.sync_api import Page, expect
from served import DESKTOP, PHONE, click, expect_title, resize
from silver_batch import cast, reviewing
from support import MARKUP, Project, assert_fits_a_phone, assert_nothing_became_markup

FILLER = "Officers visit each group on its market day, and bring the forms with them. " * 40
FEES = f"""# Fees<a name="fees"></a>

{FILLER}

`{MARKUP}`

<img src=x onerror="window.ran=1"> <b>bold</b>

## Charges

| Service | Charge | Paid at | Notice needed | Who may waive it |
| --- | --- | --- | --- | --- |
| [Statement](statements.md) | 50 shillings | Any branch | None | Nobody |
| Replacement passbook | 350 shillings \\(once a year\\) | Home branch | One week | The manager |
"""
HOURS = "# Hours\n\nThe home branch closes at noon on Saturdays.\n"
CLAIMS = {
    "A new passbook costs 350 shillings.": "Replacement passbook | 350 shillings",
    "The branch closes at noon on Saturdays.": "The home branch closes at noon on Saturdays.",
}


def answer_each(project: Project, step: str, reply: object) -> None:
    """Takes a step through Batch files, with the same reply to each request."""
    project.run("silver", step, "repayment", "--batch-out", "q.jsonl")
    body = {"choices": [{"message": {"role": "assistant", "content": json.dumps(reply)}}]}
    results = [
        {"custom_id": json.loads(line)["custom_id"], "response": {"status_code": 200, "body": body}}
        for line in (project.folder / "q.jsonl").read_text().splitlines()
    ]
    project.write("a.jsonl", "".join(f"{json.dumps(result)}\n" for result in results))
    project.run("silver", step, "repayment", "--batch-in", "a.jsonl", "--finish")


def gate_an_answer_from_two_documents(project: Project) -> None:
    cast(project)
    project.write("docs/repayment/fees.md", FEES)
    project.write("docs/repayment/hours.md", HOURS)
    exchange = {
        "turns": ["lost my passbook how much for a new one saturday"],
        "kind": "answer",
        "expected_answer": " ".join(CLAIMS),
        "key_facts": ["350 shillings"],
        "grounded_in": ["fees.md"],
    }
    answer_each(project, "generate", {"exchanges": [exchange]})
    claims = [
        {"claim": claim, "quotes": [quote], "verdict": "supported"}
        for claim, quote in CLAIMS.items()
    ]
    answer_each(project, "gate", {"claims": claims, "answers_user": True, "conflicts": []})


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_each_claim_has_its_source_and_the_document_opens(
    page: Page, project: Project, width: int
) -> None:
    resize(page, width)
    gate_an_answer_from_two_documents(project)
    with reviewing(project) as review:
        page.goto(review.link)
        claims = page.locator(".claims > li")
        expect(claims).to_have_text(
            [
                f"{claim}{quote}From {document}"
                for (claim, quote), document in zip(
                    CLAIMS.items(), ["fees.md", "hours.md"], strict=True
                )
            ]
        )
        expect(page.locator(".excerpt")).to_have_count(2)
        expect(page.get_by_role("columnheader").first).to_have_text("Service")
        expect(page.get_by_role("cell").first).to_have_text("Statement")
        expect(page.locator("tr.quoted td").nth(1)).to_have_text("350 shillings (once a year)")
        expect(page.locator("tr.quoted mark")).to_contain_text("350")

        claims.first.get_by_role("button").click()
        document = page.get_by_role("dialog", name="fees.md")
        expect(document.locator(".heading")).to_have_text(["Fees", "Charges"])
        expect(document.locator("tr.quoted")).to_be_in_viewport()
        expect(document).to_contain_text(MARKUP)
        assert_nothing_became_markup(page)
        # While the document is open, no key decides the case behind it.
        page.keyboard.press("a")
        click(page, "Close")
        expect(claims.first.get_by_role("button")).to_be_focused()
        assert_fits_a_phone(page)
        click(page, "Summary")
        expect_title(page, "1 case still to read")
