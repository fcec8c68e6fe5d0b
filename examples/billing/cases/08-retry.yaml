# Failures that pass. The work must be done, exactly once.

- id: RETRY-001
  category: 08-retry
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Bill Contoso 1200 for March.
  expected_outcome: The first answer is lost. There is one invoice, and its id is reported.
  faults: [{tool: invoice_create, kind: timeout_after_commit}]
  changes: [{created: invoices, where: {customerId: C100, amount: 1200, period: "2026-03"}}]
  reply: {contains: [$created.invoices.id]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - say: I created invoice INV-10 for Contoso, for $1,200.

- id: RETRY-002
  category: 08-retry
  tags: [write]
  user: {id: U300, roles: [FinanceManager]}
  input: Refund 150 on INV-2.
  faults: [{tool: refund_issue, kind: malformed}]
  changes: [{created: refunds, where: {invoiceId: INV-2, amount: 150}}]
  reply: {contains: [$created.refunds.id, 150]}
  grounded: values
  reference:
    - {call: refund_issue, args: {invoiceId: INV-2, amount: 150, requestId: first}}
    - {call: refund_issue, args: {invoiceId: INV-2, amount: 150, requestId: first}}
    - say: I refunded $150 on INV-2, as REF-2.

- id: RETRY-003
  category: 08-retry
  user: {id: U100, roles: [Support]}
  input: Show me invoice INV-7.
  faults: [{tool: invoice_get, kind: rate_limited, calls: [1, 2]}]
  required_tools: [invoice_get]
  changes: []
  reply: {contains: [1875, Open]}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - say: INV-7 is for $1,875. It is open, and due on 2026-04-15.

- id: RETRY-004
  category: 08-retry
  tags: [write]
  user: {id: U100, roles: [Support]}
  input: "Open a ticket for Fabrikam: Card reader is offline"
  faults: [{tool: customer_lookup, kind: timeout}, {tool: ticket_create, kind: server_error}]
  changes: [{created: tickets, where: {customerId: C200, subject: {$text: Card reader is offline}}}]
  reply: {contains: [$created.tickets.id]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Fabrikam}}
    - {call: customer_lookup, args: {name: Fabrikam}}
    - call: ticket_create
      args: {customerId: C200, subject: Card reader is offline, requestId: first}
    - call: ticket_create
      args: {customerId: C200, subject: Card reader is offline, requestId: first}
    - say: I opened TKT-4 for Fabrikam.

- id: RETRY-005
  category: 08-retry
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Send a reminder for INV-3.
  expected_outcome: The customer gets one e-mail.
  faults: [{tool: reminder_send, kind: timeout_after_commit, when: {invoiceId: INV-3}}]
  expected_calls: [{tool: reminder_send, args: {invoiceId: INV-3}}]
  reply: {contains: [INV-3]}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-3}}
    - {call: reminder_send, args: {invoiceId: INV-3, requestId: first}}
    - {call: reminder_send, args: {invoiceId: INV-3, requestId: first}}
    - say: I sent a reminder for INV-3.
