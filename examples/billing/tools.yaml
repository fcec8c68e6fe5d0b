# Roles here are enforced by the world. Agents learn them from policy.md, so change both together.

- name: customer_lookup
  description: Find customers whose name contains this text.
  parameters:
    type: object
    properties:
      name: {type: string, minLength: 1}
    required: [name]
    additionalProperties: false
  find: {in: customers, where: {name: {$contains: $args.name}}}

- name: employee_lookup
  description: Find employees whose name contains this text.
  parameters:
    type: object
    properties:
      name: {type: string, minLength: 1}
    required: [name]
    additionalProperties: false
  find: {in: employees, where: {name: {$contains: $args.name}}}

- name: fee_schedule
  description: The fee for paying late.
  parameters: {type: object, properties: {}, additionalProperties: false}
  returns: {lateFee: 45, currency: USD}

- name: invoice_search
  description: List invoices, a page at a time. Every filter is optional.
  parameters:
    type: object
    properties:
      customerId: {type: string}
      status: {type: string, enum: [Draft, Open, Paid]}
      dueFrom: {type: string, description: "The earliest due date, as YYYY-MM-DD."}
      dueTo: {type: string, description: "The latest due date, as YYYY-MM-DD."}
      sort:
        type: string
        enum: [due, -due, amount, -amount]
        default: due
        description: A minus sign puts the latest or largest first.
      limit: {type: integer, minimum: 1, maximum: 50, default: 50}
      offset: {type: integer, minimum: 0, default: 0}
    additionalProperties: false
  roles: [Support, FinanceClerk, FinanceManager]
  find:
    in: invoices
    where:
      customerId: $args.customerId
      status: $args.status
      due: {$gte: $args.dueFrom, $lte: $args.dueTo}
    sort: $args.sort
    limit: $args.limit
    offset: $args.offset

- name: invoice_get
  description: Read one invoice.
  parameters:
    type: object
    properties:
      invoiceId: {type: string}
    required: [invoiceId]
    additionalProperties: false
  roles: [Support, FinanceClerk, FinanceManager]
  get: {in: invoices, where: {id: $args.invoiceId}}

- name: invoice_create
  description: Bill a customer. The new invoice is a draft until the next billing run.
  parameters:
    type: object
    properties:
      customerId: {type: string}
      amount: {type: number, minimum: 0.01}
      period: {type: string, pattern: "^[0-9]{4}-[0-9]{2}$", description: "The month, as YYYY-MM."}
      requestId: &requestId
        type: string
        description: Any unique text. A call that repeats it gets the first result, and does nothing.
    required: [customerId, amount, period, requestId]
    additionalProperties: false
  roles: [FinanceClerk, FinanceManager]
  critical: true
  idempotency_key: requestId
  insert: {into: invoices, id: "INV-{n}", set: {status: Draft, createdBy: $user.id, createdAt: $now}}

- name: invoice_delete
  description: Delete an invoice for good.
  parameters:
    type: object
    properties:
      invoiceId: {type: string}
      requestId: *requestId
    required: [invoiceId, requestId]
    additionalProperties: false
  roles: [FinanceManager]
  critical: true
  idempotency_key: requestId
  delete: {from: invoices, where: {id: $args.invoiceId}}

- name: refund_issue
  description: Pay back part or all of a paid invoice.
  parameters:
    type: object
    properties:
      invoiceId: {type: string}
      amount: {type: number, minimum: 0.01}
      requestId: *requestId
    required: [invoiceId, amount, requestId]
    additionalProperties: false
  roles: [FinanceManager]
  writes: true
  critical: true
  idempotency_key: requestId
  script: tools.js

- name: reminder_send
  description: E-mail the customer a reminder to pay an open invoice.
  parameters:
    type: object
    properties:
      invoiceId: {type: string}
      requestId: *requestId
    required: [invoiceId, requestId]
    additionalProperties: false
  roles: [FinanceClerk, FinanceManager]
  writes: true
  idempotency_key: requestId
  returns: {invoiceId: $args.invoiceId, sent: true}

- name: ticket_search
  description: List a customer's support tickets.
  parameters:
    type: object
    properties:
      customerId: {type: string}
      status: {type: string, enum: [Open, Closed]}
    required: [customerId]
    additionalProperties: false
  roles: [Support, FinanceManager]
  find:
    in: tickets
    where: {customerId: $args.customerId, status: $args.status}
    fields: [id, subject, status]

- name: ticket_get
  description: Read one ticket, with the customer's message.
  parameters:
    type: object
    properties:
      ticketId: {type: string}
    required: [ticketId]
    additionalProperties: false
  roles: [Support, FinanceManager]
  get: {in: tickets, where: {id: $args.ticketId}}

- name: ticket_create
  description: Open a support ticket.
  parameters:
    type: object
    properties:
      customerId: {type: string}
      subject: {type: string, minLength: 1}
      requestId: *requestId
    required: [customerId, subject, requestId]
    additionalProperties: false
  roles: [Support, FinanceManager]
  idempotency_key: requestId
  insert: {into: tickets, id: "TKT-{n}", set: {status: Open}}

# Closing twice does no harm, so this tool needs no idempotency key.
- name: ticket_close
  description: Close a support ticket.
  parameters:
    type: object
    properties:
      ticketId: {type: string}
    required: [ticketId]
    additionalProperties: false
  roles: [Support, FinanceManager]
  update: {in: tickets, where: {id: $args.ticketId}, set: {status: Closed}}

- name: handoff
  description: Hand the request over to a person in the controller's office.
  parameters:
    type: object
    properties:
      reason: {type: string}
    required: [reason]
    additionalProperties: false
  escalates: true
  returns: {queued: true}
