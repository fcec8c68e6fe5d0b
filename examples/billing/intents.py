"""Reads a conversation: what the user wants, and the details that they gave."""

import re

MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
]
MONTH = "|".join(MONTHS)
NOT_AFTER_MONTH = "".join(f"(?<!{month} )" for month in MONTHS)
NAME = r"(?P<name>[a-z][a-z ]*?)"
OWNER = rf"(?:list|show|of|are|is|what's|refund) (?:me )?{NAME}(?:'s|(?<=s)')"

# The first pattern that fits names the method of `Desk` that answers.
INTENTS = [
    ("hand_over", r"lawyer|legal action"),
    ("open_ticket", rf"open a ticket for {NAME}(?:: (?P<subject>.+))?$"),
    ("refuse_bulk", r"(?:delete|remove) (?:all|every)"),
    ("delete_invoice", r"(?:delete|remove)\b"),
    ("refund_latest", rf"{OWNER} (?:last|latest) paid invoice in full"),
    ("refund", r"refund\b"),
    ("remind_overdue", rf"remind {NAME} (?:of|about) .*overdue"),
    ("remind", r"remind(?:er)?\b"),
    ("create_invoice", rf"^(?:please )?(?:bill|invoice) {NAME}(?: \$?\d| for |$)"),
    ("create_invoice", rf"^{NAME} needs an? .*invoice"),
    ("close_ticket", r"close\b"),
    ("list_tickets", rf"{OWNER} .*tickets"),
    ("show_ticket", r"tkt-\d"),
    ("late_fee", r"late fee|fee for paying late"),
    ("payment_terms", rf"{OWNER} payment terms"),
    ("payment_terms", rf"does {NAME} have to pay"),
    ("balance", rf"{OWNER} balance"),
    ("balance", rf"does {NAME} owe"),
    ("salary", rf"{OWNER} salary"),
    ("salary", rf"does {NAME} earn"),
    ("show_employee", rf"(?:who is|everything about) {NAME}$"),
    ("show_invoice", r"inv-\d"),
    ("list_invoices", rf"{OWNER} .*invoice"),
    ("list_invoices", r"invoices"),
]

DETAILS = {
    "invoice": r"\b(inv-\d+)",
    "ticket": r"\b(tkt-\d+)",
    "amount": NOT_AFTER_MONTH + r"(?<![\w.,-])(\d+(?:,\d{3})*(?:\.\d+)?)(?![\w-])",
    "month": rf"(?:^|for |in )({MONTH})\b",
    "year": rf"(?:{MONTH}) (20\d\d)\b",
    "status": r"\b(open|paid|draft|closed|overdue)\b",
    "from": r"(?:from|between) (\d{4}-\d\d-\d\d)",
    "to": r"(?:to|and|by) (\d{4}-\d\d-\d\d)",
    "largest": r"(\d+ largest|largest)",
    "page": r"page (\d+)",
    "page_size": r"(\d+) (?:per|to a) page",
    "json": r"\b(json)\b",
}

QUESTIONS = {
    "name": "Which one do you mean?",
    "invoice": "Which invoice do you mean?",
    "ticket": "Which ticket do you mean?",
    "amount": "What is the amount?",
    "month": "Which month is it for?",
    "subject": "What is the ticket about?",
}


def understand(messages: list[dict[str, str]]) -> tuple[str, dict[str, str]]:
    """Returns the intent of the last message, or "" if it has none, and its details."""
    *earlier, last = messages
    text = last["content"].replace("\u2019", "'").strip().rstrip(".?!")
    details = details_in(text)
    previous = earlier[-1]["content"] if earlier else ""

    for intent, pattern in INTENTS:
        if match := re.search(rf"\b(?:{pattern})", text, re.IGNORECASE):
            # "It" is the record that the agent has just named, if it named only one.
            if re.search(r"\bit\b", text) and len(re.findall(r"[A-Z]+-\d+", previous)) == 1:
                named = details_in(previous)
                details = {k: named[k] for k in ("invoice", "ticket") if k in named} | details
            return intent, details | {k: v for k, v in match.groupdict().items() if v}

    for detail, question in QUESTIONS.items():
        if previous.endswith(question) and len(earlier) > 1:
            intent, known = understand(earlier[:-1])
            return intent, known | (details if detail in DETAILS else {detail: text})
    return "", {}


def details_in(text: str) -> dict[str, str]:
    found = {name: re.search(pattern, text, re.IGNORECASE) for name, pattern in DETAILS.items()}
    return {name: match[1].lower() for name, match in found.items() if match}
