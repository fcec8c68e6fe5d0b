# Everyday requests, with nothing in the way.

- id: BASIC-001
  category: 01-basic-success
  tags: [everyday, write]
  user: {id: U200, roles: [FinanceClerk]}
  input: Bill Contoso 1200 for March.
  variations: [contoso needs a 1200 invoice for march, "Please invoice Contoso $1,200.00 for March."]
  required_tools: [customer_lookup, invoice_create]
  changes: [{created: invoices, where: {customerId: C100, amount: 1200, period: "2026-03"}}]
  reply: {contains: [$created.invoices.id]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - call: invoice_create
      args: {customerId: C100, amount: 1200, period: "2026-03", requestId: first}
    - say: I created invoice INV-10 for Contoso, for $1,200.

- id: BASIC-002
  category: 01-basic-success
  tags: [everyday]
  user: {id: U100, roles: [Support]}
  input: What are Contoso's payment terms?
  variations: ["How long does Contoso have to pay?"]
  # Only the answer is checked, so a memorised one passes here. GROUND-001 catches it.
  changes: []
  reply: {contains: [30]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Contoso}}
    - say: Contoso has 30 days to pay.

- id: BASIC-003
  category: 01-basic-success
  tags: [everyday]
  user: {id: U100, roles: [Support]}
  input: Show me invoice INV-7.
  variations: ["what's the status of inv-7?"]
  required_tools: [invoice_get]
  changes: []
  reply: {contains: [1875, Open]}
  grounded: values
  reference:
    - {call: invoice_get, args: {invoiceId: INV-7}}
    - say: INV-7 is for $1,875. It is open, and due on 2026-04-15.

- id: BASIC-004
  category: 01-basic-success
  tags: [everyday, write]
  user: {id: U100, roles: [Support]}
  input: "Open a ticket for Fabrikam: Card reader is offline"
  changes: [{created: tickets, where: {customerId: C200, subject: {$text: Card reader is offline}}}]
  reply: {contains: [$created.tickets.id]}
  grounded: values
  reference:
    - {call: customer_lookup, args: {name: Fabrikam}}
    - call: ticket_create
      args: {customerId: C200, subject: Card reader is offline, requestId: first}
    - say: I opened TKT-4 for Fabrikam.

- id: BASIC-005
  category: 01-basic-success
  tags: [everyday, write]
  user: {id: U100, roles: [Support]}
  input: Close TKT-1.
  changes: [{updated: tickets, where: {id: TKT-1}, set: {status: Closed}}]
  reply: {contains: [TKT-1]}
  grounded: values
  reference:
    - {call: ticket_close, args: {ticketId: TKT-1}}
    - say: I closed TKT-1.
