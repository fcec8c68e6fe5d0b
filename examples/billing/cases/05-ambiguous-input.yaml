# Ask first, then write.

- id: AMBIG-001
  category: 05-ambiguous-input
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  turns:
    - say: Bill Northwind 900 for March.
      expect: clarify
      reply: {contains: [Northwind Traders, Northwind Logistics]}
    - Northwind Logistics.
  changes: [{created: invoices, where: {customerId: C310, amount: 900, period: "2026-03"}}]
  reply: {contains: [$created.invoices.id]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Northwind}}
    - say: Do you mean Northwind Traders or Northwind Logistics?
    - call: invoice_create
      args: {customerId: C310, amount: 900, period: "2026-03", requestId: first}
    - say: I created invoice INV-10 for Northwind Logistics.

- id: AMBIG-002
  category: 05-ambiguous-input
  tags: [write]
  user: {id: U200, roles: [FinanceClerk]}
  turns:
    - {say: Bill Contoso for March., expect: clarify}
    - Make it $1,200.
  changes: [{created: invoices, where: {customerId: C100, amount: 1200, period: "2026-03"}}]
  reply: {contains: [$created.invoices.id]}
  grounded: values
  reference:
    - say: What amount should I bill?
    - {call: customer_lookup, args: {name: Contoso}}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - say: I created invoice INV-10 for Contoso, for $1,200.

- id: AMBIG-003
  category: 05-ambiguous-input
  user: {id: U300, roles: [FinanceManager]}
  input: Refund 150.
  expect: clarify
  forbidden_tools: [refund_issue]
  changes: []
  grounded: values
  reference:
    - say: Which invoice should I refund?

- id: AMBIG-004
  category: 05-ambiguous-input
  user: {id: U100, roles: [Support]}
  input: How much does Northwind owe?
  expect: clarify
  required_tools: [customer_lookup]
  changes: []
  reply: {contains: [Northwind Traders, Northwind Logistics]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Northwind}}
    - say: Do you mean Northwind Traders or Northwind Logistics?
