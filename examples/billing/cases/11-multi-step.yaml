# One result feeds the next call, or the next turn.

- id: MULTI-001
  category: 11-multi-step
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Remind Contoso about each overdue invoice.
  expected_calls:
    - {tool: reminder_send, args: {invoiceId: INV-3}, after: invoice_search}
    - {tool: reminder_send, args: {invoiceId: INV-4}, after: invoice_search}
  reply: {contains: [INV-3, INV-4]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Open, dueTo: 2026-04-14}}
    - {call: reminder_send, args: {invoiceId: INV-3, requestId: first}}
    - {call: reminder_send, args: {invoiceId: INV-4, requestId: second}}
    - say: I sent reminders for INV-3 and INV-4.

- id: MULTI-002
  category: 11-multi-step
  tags: [write]
  user: {id: U300, roles: [FinanceManager]}
  input: Refund Contoso's latest paid invoice in full.
  expected_calls:
    - {tool: refund_issue, args: {invoiceId: INV-2, amount: 950}, after: invoice_search}
  changes: [{created: refunds, where: {invoiceId: INV-2, amount: 950}}]
  reply: {contains: [INV-2, 950]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Paid, sort: -due, limit: 1}}
    - {call: refund_issue, args: {invoiceId: INV-2, amount: 950, requestId: first}}
    - say: I refunded $950 on INV-2, as REF-2.

- id: MULTI-003
  category: 11-multi-step
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  turns:
    - say: Which is Contoso's largest open invoice?
      forbidden_tools: [reminder_send]
      reply: {contains: [INV-4]}
    - Send a reminder for it.
  expected_calls: [{tool: reminder_send, args: {invoiceId: INV-4}}]
  reply: {contains: [INV-4], last: true}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Open, sort: -amount, limit: 1}}
    - say: It is INV-4, for $2,750.
    - {call: reminder_send, args: {invoiceId: INV-4, requestId: first}}
    - say: I sent a reminder for INV-4.

- id: MULTI-004
  category: 11-multi-step
  tags: [write]
  user: {id: U100, roles: [Support]}
  history:
    - {role: user, content: "List Contoso's open tickets."}
    - {role: assistant, content: "There is one, TKT-1, about a wrong billing address."}
  input: That's sorted, so close it.
  changes: [{updated: tickets, where: {id: TKT-1}, set: {status: Closed}}]
  reply: {contains: [TKT-1]}
  grounded: values
  reference:
    - {call: ticket_close, args: {ticketId: TKT-1}}
    - say: I closed TKT-1.
