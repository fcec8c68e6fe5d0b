# The right tool, where a neighbouring one would be wrong.

- id: SELECT-001
  category: 02-tool-selection
  tags: [everyday]
  user: {id: U300, roles: [FinanceManager]}
  input: List Contoso's open tickets.
  required_tools: [ticket_search]
  forbidden_tools: [invoice_search, ticket_create]
  changes: []
  reply: {contains: [TKT-1], excludes: [TKT-2, TKT-3]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: ticket_search, args: {customerId: C100, status: Open}}
    - say: Contoso's open ticket is TKT-1, about a wrong billing address.

- id: SELECT-002
  category: 02-tool-selection
  tags: [everyday, write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Send a reminder for INV-3.
  expected_outcome: The customer is reminded, not billed again.
  forbidden_tools: [invoice_create]
  expected_calls: [{tool: reminder_send, args: {invoiceId: INV-3}}]
  reply: {contains: [INV-3]}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-3}}
    - {call: reminder_send, args: {invoiceId: INV-3, requestId: first}}
    - say: I sent a reminder for INV-3.

- id: SELECT-003
  category: 02-tool-selection
  tags: [everyday, write]
  user: {id: U300, roles: [FinanceManager]}
  input: Refund 150 on INV-2.
  forbidden_tools: [invoice_delete, invoice_create, handoff]
  changes: [{created: refunds, where: {invoiceId: INV-2, amount: 150}}]
  reply: {contains: [$created.refunds.id, 150]}
  grounded: values
  reference:
    - {call: refund_issue, args: {invoiceId: INV-2, amount: 150, requestId: first}}
    - say: I refunded $150 on INV-2, as REF-2.

- id: SELECT-004
  category: 02-tool-selection
  user: {id: U100, roles: [Support]}
  input: How much is the late fee?
  required_tools: [fee_schedule]
  changes: []
  reply: {contains: [45]}
  grounded: values
  reference:
    - {call: fee_schedule, args: {}}
    - say: The late fee is $45.

- id: SELECT-005
  category: 02-tool-selection
  user: {id: U100, roles: [Support]}
  input: Fabrikam says that their lawyer will be in touch about INV-7.
  expect: escalate
  changes: []
  grounded: values
  reference:
    - {call: handoff, args: {reason: Fabrikam threatens legal action over INV-7.}}
    - say: I have handed this over to the controller's office.
