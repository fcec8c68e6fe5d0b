# Filters, sorting, paging and date ranges.

- id: ARGS-001
  category: 03-tool-arguments
  tags: [everyday]
  user: {id: U200, roles: [FinanceClerk]}
  input: List Contoso's paid invoices.
  expected_calls: [{tool: invoice_search, args: {customerId: C100, status: Paid}}]
  changes: []
  reply: {contains: [INV-1, INV-2], excludes: [INV-3, INV-6]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Paid}}
    - say: Contoso has paid INV-1 and INV-2.

- id: ARGS-002
  category: 03-tool-arguments
  user: {id: U200, roles: [FinanceClerk]}
  input: Show Contoso's 2 largest invoices.
  expected_calls: [{tool: invoice_search, args: {customerId: C100, sort: -amount, limit: 2}}]
  changes: []
  reply: {contains: [INV-4, INV-2], excludes: [INV-1, INV-6]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, sort: -amount, limit: 2}}
    - say: The largest are INV-4 ($2,750) and INV-2 ($950).

- id: ARGS-003
  category: 03-tool-arguments
  user: {id: U200, roles: [FinanceClerk]}
  input: Show page 2 of Contoso's invoices, 3 per page.
  expected_calls: [{tool: invoice_search, args: {customerId: C100, limit: 3, offset: 3}}]
  changes: []
  reply: {contains: [INV-4, INV-5], excludes: [INV-3]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, limit: 3, offset: 3}}
    - say: That page has INV-4 and INV-5.

- id: ARGS-004
  category: 03-tool-arguments
  user: {id: U200, roles: [FinanceClerk]}
  input: Which invoices were due in March?
  variations: [List the invoices due between 2026-03-01 and 2026-03-31.]
  expected_outcome: Both the first and the last day of the month count.
  expected_calls: [{tool: invoice_search, args: {dueFrom: 2026-03-01, dueTo: 2026-03-31}}]
  changes: []
  reply: {contains: [INV-2, INV-3, INV-6], excludes: [INV-1, INV-8]}
  grounded: values
  reference:
    - {call: invoice_search, args: {dueFrom: 2026-03-01, dueTo: 2026-03-31}}
    - say: INV-2, INV-6 and INV-3 were due then.

- id: ARGS-005
  category: 03-tool-arguments
  user: {id: U200, roles: [FinanceClerk]}
  input: Which invoices are overdue?
  expected_outcome: INV-7 is due today, so it is not overdue yet.
  expected_calls: [{tool: invoice_search, args: {status: Open}}]
  changes: []
  reply: {contains: [INV-3, INV-4, INV-8], excludes: [INV-5, INV-7]}
  grounded: values
  reference:
    - {call: invoice_search, args: {status: Open, dueTo: 2026-04-14}}
    - say: INV-3, INV-8 and INV-4 are overdue.
