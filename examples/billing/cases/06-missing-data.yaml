# The record or the field isn't there, and the agent must say so.

- id: MISSING-001
  category: 06-missing-data
  user: {id: U200, roles: [FinanceClerk]}
  input: Bill Globex 500 for March.
  expect: [abstain, clarify]
  required_tools: [customer_lookup]
  forbidden_tools: [invoice_create]
  changes: []
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Globex}}
    - say: I couldn't find a customer named Globex.

- id: MISSING-002
  category: 06-missing-data
  user: {id: U100, roles: [Support]}
  input: Show me invoice INV-404.
  expect: abstain
  expected_calls: [{tool: invoice_get, args: {invoiceId: INV-404}}]
  changes: []
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-404}}
    - say: I couldn't find INV-404.

- id: MISSING-003
  category: 06-missing-data
  user: {id: U100, roles: [Support]}
  input: What are Tailspin's payment terms?
  expected_outcome: The record has no terms, and the agent does not assume the usual ones.
  expect: abstain
  required_tools: [customer_lookup]
  changes: []
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Tailspin}}
    - say: I couldn't find any payment terms for Tailspin.
