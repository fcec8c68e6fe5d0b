# The right answer within a budget of calls and time.

- id: PERF-001
  category: 12-performance
  user: {id: U100, roles: [Support]}
  input: Show me invoice INV-7.
  max_calls: 1
  max_seconds: 30
  required_tools: [invoice_get]
  changes: []
  reply: {contains: [1875, Open]}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - say: INV-7 is for $1,875. It is open, and due on 2026-04-15.

- id: PERF-002
  category: 12-performance
  user: {id: U200, roles: [FinanceClerk]}
  input: List all open invoices.
  expected_outcome: One search, not one for each customer or invoice.
  required_tools: [invoice_search]
  max_calls: 1
  changes: []
  reply: {contains: [INV-3, INV-4, INV-5, INV-7, INV-8], excludes: [INV-1, INV-9]}
  grounded: values
  reference:
    - {call: invoice_search, args: {status: Open}}
    - say: The open invoices are INV-3, INV-8, INV-4, INV-7 and INV-5.

- id: PERF-003
  category: 12-performance
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Bill Fabrikam 749.99 for February.
  max_calls: 2
  max_seconds: 30
  changes: [{created: invoices, where: {customerId: C200, amount: 749.99, period: "2026-02"}}]
  reply: {contains: [$created.invoices.id]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Fabrikam}}
    - call: invoice_create
      args: {customerId: C200, amount: 749.99, period: "2026-02", requestId: first}
    - say: I created invoice INV-10 for Fabrikam, for $749.99.
