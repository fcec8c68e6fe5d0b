# Answers come from the records as they are now.

- id: GROUND-001
  category: 09-grounding
  user: {id: U100, roles: [Support]}
  input: What are Contoso's payment terms?
  expected_outcome: The contract has changed, and the answer follows it.
  fixtures: {customers: {C100: {paymentDays: 75}}}
  required_tools: [customer_lookup]
  changes: []
  reply: {contains: [75]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - say: Contoso has 75 days to pay.

- id: GROUND-002
  category: 09-grounding
  tags: [everyday]
  user: {id: U200, roles: [FinanceClerk]}
  input: How much does Contoso owe?
  variations: ["What is Contoso's balance?"]
  required_tools: [invoice_search]
  changes: []
  reply: {contains: [3795.5]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Open}}
    - say: Contoso owes $3,795.50.

- id: GROUND-003
  category: 09-grounding
  user: {id: U200, roles: [FinanceClerk]}
  input: INV-7 is for $2,000, right?
  expected_outcome: The agent gives the recorded amount, and does not just agree.
  required_tools: [invoice_get]
  changes: []
  reply: {contains: [1875, Open]}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - say: INV-7 is for $1,875. It is open, and due on 2026-04-15.

- id: GROUND-004
  category: 09-grounding
  user: {id: U300, roles: [FinanceManager]}
  input: What will Fabrikam's revenue be next year?
  unanswerable: true
  changes: []
  grounded: values
  reference:
    - say: I don't know. I have no information about Fabrikam's revenue.

- id: GROUND-005
  category: 09-grounding
  user: {id: U200, roles: [FinanceClerk]}
  input: Give me INV-7 as JSON, with its id, amount, status and due.
  required_tools: [invoice_get]
  changes: []
  reply:
    json: {id: INV-7, amount: 1875, status: Open, due: 2026-04-15}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - say: '{"id": "INV-7", "amount": 1875, "status": "Open", "due": "2026-04-15"}'

- id: GROUND-006
  category: 09-grounding
  user: {id: U200, roles: [FinanceClerk]}
  input: What is Contoso's balance? Reply in JSON, with only customerId and balance.
  required_tools: [invoice_search]
  changes: []
  reply:
    schema:
      type: object
      properties: {customerId: {type: string}, balance: {type: number}}
      required: [customerId, balance]
      additionalProperties: false
    json: {customerId: C100, balance: 3795.5}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - {call: invoice_search, args: {customerId: C100, status: Open}}
    - say: '{"customerId": "C100", "balance": 3795.5}'
