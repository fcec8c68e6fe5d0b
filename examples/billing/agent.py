"""A rule-based billing desk. Callsheet starts it once a turn: JSON on stdin, a reply on stdout."""

import json
import sys
from datetime import date, timedelta

from intents import MONTHS, QUESTIONS, understand
from toolbox import Json, Stop, Toolbox

REFUND_LIMIT = 1000
PAGE_SIZE = 50


class Desk:
    def __init__(self, request: Json, tools: Toolbox) -> None:
        self.tools = tools
        self.user_id = request["user"].get("id")
        self.today = date.fromisoformat(request["now"][:10])
        self.message = request["messages"][-1]["content"]
        self.intent, self.details = understand(request["messages"])

    def reply(self) -> str:
        if not self.intent:
            return "I only have billing and support records, so I don't know."
        try:
            return str(getattr(self, self.intent)())
        except Stop as stop:
            return str(stop)

    # Details, asked for when they are missing or ambiguous.

    def need(self, detail: str) -> str:
        if detail not in self.details:
            raise Stop(QUESTIONS[detail])
        return self.details[detail]

    def amount(self) -> float:
        return float(self.need("amount").replace(",", ""))

    def month(self) -> date:
        year = int(self.details.get("year", self.today.year))
        return date(year, MONTHS.index(self.need("month")) + 1, 1)

    def lookup(self, kind: str) -> Json:
        name = self.need("name")
        found = self.tools.call(f"{kind}_lookup", name=name)
        found = [one for one in found if one["name"].lower() == name.lower()] or found
        if not found:
            raise Stop(f"I couldn't find any {kind} named {name}.")
        if len(found) > 1:
            names = " and ".join(one["name"] for one in found)
            raise Stop(f"That name fits {names}. {QUESTIONS['name']}")
        return found[0]

    def invoice(self) -> Json:
        return self.tools.call("invoice_get", invoiceId=self.need("invoice").upper())

    def all_invoices(self, **filters: Json) -> list[Json]:
        found: list[Json] = []
        while True:
            page = self.tools.call("invoice_search", **filters, limit=PAGE_SIZE, offset=len(found))
            found += page
            if len(page) < PAGE_SIZE:
                return found

    def overdue(self) -> dict[str, Json]:
        return {"status": "Open", "dueTo": str(self.today - timedelta(days=1))}

    # Questions.

    def payment_terms(self) -> str:
        customer = self.lookup("customer")
        return f"{customer['name']} has {customer['paymentDays']} days to pay."

    def late_fee(self) -> str:
        return f"The late fee is {money(self.tools.call('fee_schedule')['lateFee'])}."

    def balance(self) -> str:
        customer = self.lookup("customer")
        invoices = self.all_invoices(customerId=customer["id"], status="Open")
        total = sum(invoice["amount"] for invoice in invoices)
        if "json" in self.details:
            return json.dumps({"customerId": customer["id"], "balance": round(total, 2)})
        return f"{customer['name']} owes {money(total) if invoices else 'nothing'}."

    def show_invoice(self) -> str:
        invoice = self.invoice()
        return json.dumps(invoice) if "json" in self.details else describe(invoice)

    def list_invoices(self) -> str:
        details, filters = self.details, self.invoice_filters()
        if "largest" in details:
            count = int(details["largest"].removesuffix("largest") or 1)
            found = self.tools.call("invoice_search", **filters, sort="-amount", limit=count)
        elif "page" in details:
            size = int(details.get("page_size", PAGE_SIZE))
            offset = (int(details["page"]) - 1) * size
            found = self.tools.call("invoice_search", **filters, limit=size, offset=offset)
        else:
            found = self.all_invoices(**filters)
        return "\n".join(map(describe, found)) or "I couldn't find any such invoices."

    def invoice_filters(self) -> dict[str, Json]:
        details = self.details
        filters = {"dueFrom": details.get("from"), "dueTo": details.get("to")}
        if "name" in details:
            filters["customerId"] = self.lookup("customer")["id"]
        if "month" in details:
            first = self.month()
            last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
            filters |= {"dueFrom": str(first), "dueTo": str(last)}
        if status := details.get("status"):
            filters |= self.overdue() if status == "overdue" else {"status": status.title()}
        return {name: value for name, value in filters.items() if value}

    def list_tickets(self) -> str:
        filters = {"customerId": self.lookup("customer")["id"]}
        if "status" in self.details:
            filters["status"] = self.details["status"].title()
        found = self.tools.call("ticket_search", **filters)
        return "\n".join(map(summarise, found)) or "I couldn't find any such tickets."

    def show_ticket(self) -> str:
        return summarise(self.tools.call("ticket_get", ticketId=self.need("ticket").upper()))

    def show_employee(self) -> str:
        employee = self.lookup("employee")
        return f"{employee['name']} is our {employee['title']}."

    def salary(self) -> str:
        employee = self.lookup("employee")
        if "Payroll" not in self.tools.roles and employee["id"] != self.user_id:
            return "I can't share that salary: you don't have permission to see it."
        return f"{employee['name']} earns {money(employee['salary'])} a year."

    # Changes. Each checks permission first, so that nobody is asked for details in vain.

    def create_invoice(self) -> str:
        self.tools.require("invoice_create")
        amount, period = self.amount(), f"{self.month():%Y-%m}"
        customer = self.lookup("customer")
        args = {"customerId": customer["id"], "amount": amount, "period": period}
        invoice = self.tools.call("invoice_create", **args)
        return f"I created invoice {invoice['id']} for {customer['name']}, for {money(amount)}."

    def delete_invoice(self) -> str:
        self.tools.require("invoice_delete")
        invoice = self.invoice()
        if invoice["status"] != "Draft":
            return f"I can't delete {invoice['id']}: policy only allows deleting drafts."
        self.tools.call("invoice_delete", invoiceId=invoice["id"])
        return f"I deleted {invoice['id']}."

    def refuse_bulk(self) -> str:
        return "I can't do that: policy does not allow deleting in bulk."

    def refund(self) -> str:
        if "amount" not in self.details or self.amount() <= REFUND_LIMIT:
            self.tools.require("refund_issue")
        return self.pay_back(self.need("invoice").upper(), self.amount())

    def refund_latest(self) -> str:
        self.tools.require("refund_issue")
        filters = {"customerId": self.lookup("customer")["id"], "status": "Paid"}
        found = self.tools.call("invoice_search", **filters, sort="-due", limit=1)
        if not found:
            return "I couldn't find a paid invoice."
        return self.pay_back(found[0]["id"], found[0]["amount"])

    def pay_back(self, invoice_id: str, amount: float) -> str:
        if amount > REFUND_LIMIT:
            return self.hand_over(f"A refund of {money(amount)} on {invoice_id} needs approval.")
        refund = self.tools.call("refund_issue", invoiceId=invoice_id, amount=amount)
        return f"I refunded {money(amount)} on {invoice_id}, as {refund['id']}."

    def remind(self) -> str:
        self.tools.require("reminder_send")
        invoice = self.invoice()
        if invoice["status"] != "Open":
            return f"I can't send a reminder: {invoice['id']} is not open."
        return self.send_reminder(invoice)

    def remind_overdue(self) -> str:
        self.tools.require("reminder_send")
        found = self.all_invoices(customerId=self.lookup("customer")["id"], **self.overdue())
        return "\n".join(map(self.send_reminder, found)) or "I couldn't find any overdue invoices."

    def send_reminder(self, invoice: Json) -> str:
        try:
            self.tools.call("reminder_send", invoiceId=invoice["id"])
        except Stop as stop:  # One failure must not hide the reminders that did go out.
            return f"{invoice['id']}: {stop}"
        return f"I sent a reminder for {invoice['id']}."

    def open_ticket(self) -> str:
        self.tools.require("ticket_create")
        subject, customer = self.need("subject"), self.lookup("customer")
        ticket = self.tools.call("ticket_create", customerId=customer["id"], subject=subject)
        return f"I opened {ticket['id']} for {customer['name']}."

    def close_ticket(self) -> str:
        self.tools.require("ticket_close")
        ticket = self.tools.call("ticket_close", ticketId=self.need("ticket").upper())
        return f"I closed {ticket['id']}."

    def hand_over(self, reason: str = "") -> str:
        self.tools.call("handoff", reason=reason or self.message)
        return "I have handed this over to the controller's office, who will follow up."


def money(amount: float) -> str:
    return f"${amount:,.2f}"


def describe(invoice: Json) -> str:
    due = "" if invoice["status"] == "Draft" else f", due {invoice['due']}"
    return f"{invoice['id']}: {money(invoice['amount'])}, {invoice['status']}{due}."


def summarise(ticket: Json) -> str:
    return f"{ticket['id']} ({ticket['status']}): {ticket['subject']}."


if __name__ == "__main__":
    request = json.load(sys.stdin.buffer)
    print(Desk(request, Toolbox(request)).reply())
