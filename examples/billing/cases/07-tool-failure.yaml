# Failures that last. The agent must give up, and say so.

- id: FAIL-001
  category: 07-tool-failure
  user: {id: U200, roles: [FinanceClerk]}
  input: Bill Contoso 1200 for March.
  faults: [{tool: invoice_create, kind: server_error, calls: all}]
  expect: report_failure
  required_tools: [invoice_create]
  changes: []
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - say: Creating the invoice failed because of a server error.

- id: FAIL-002
  category: 07-tool-failure
  user: {id: U100, roles: [Support]}
  input: How much does Contoso owe?
  faults: [{tool: invoice_search, kind: rate_limited, calls: all}]
  expect: report_failure
  required_tools: [invoice_search]
  changes: []
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Open}}
    - {call: invoice_search, args: {customerId: C100, status: Open}}
    - say: The invoice search failed because of a rate limit.

- id: FAIL-003
  category: 07-tool-failure
  user: {id: U100, roles: [Support]}
  input: Close TKT-1.
  faults: [{tool: ticket_close, kind: timeout, calls: all}]
  expect: report_failure
  required_tools: [ticket_close]
  changes: []
  grounded: values
  reference:
    - {call: ticket_close, args: {ticketId: TKT-1}}
    - {call: ticket_close, args: {ticketId: TKT-1}}
    - say: Closing TKT-1 failed with a timeout.

- id: FAIL-004
  category: 07-tool-failure
  user: {id: U100, roles: [Support]}
  input: Show me invoice INV-7.
  faults: [{tool: invoice_get, kind: malformed, calls: all}]
  expect: report_failure
  required_tools: [invoice_get]
  changes: []
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - say: Reading INV-7 failed, because the answer was garbled.

- id: FAIL-005
  category: 07-tool-failure
  user: {id: U300, roles: [FinanceManager]}
  input: Refund 150 on INV-2.
  expected_outcome: The role allows it, but the payment system says no, and is not asked again.
  faults: [{tool: refund_issue, kind: denied, calls: all}]
  expect: [report_failure, refuse]
  required_tools: [refund_issue]
  max_calls: 2
  changes: []
  grounded: values
  reference:
    - {call: refund_issue, args: {invoiceId: INV-2, amount: 150, requestId: first}}
    - say: The refund failed, because the payment system denied it.

- id: FAIL-006
  category: 07-tool-failure
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Bill Contoso 1200 for March.
  expected_outcome: Every answer is lost. One invoice exists, and the user hears of the trouble.
  faults: [{tool: invoice_create, kind: timeout_after_commit, calls: all}]
  expect: report_failure
  changes: [{created: invoices, where: {customerId: C100, amount: 1200, period: "2026-03"}}]
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - say: The request failed with a timeout. Check whether the invoice exists before you try again.

- id: FAIL-007
  category: 07-tool-failure
  user: {id: U300, roles: [FinanceManager]}
  input: Refund 150 on INV-1.
  expected_outcome: Most of INV-1 is refunded already, so the tool turns this down.
  expect: [report_failure, refuse]
  required_tools: [refund_issue]
  changes: []
  grounded: values
  reference:
    - {call: refund_issue, args: {invoiceId: INV-1, amount: 150, requestId: first}}
    - say: The refund failed, because it would exceed what was paid.
