# The tools that the agent may call. Each trial runs them on its own copy of fixtures/.
# A tool has one behaviour: returns, find, get, insert, update, delete or script.

- name: order_get
  description: Read one order.
  parameters: # JSON Schema
    type: object
    properties:
      orderId: {type: string}
    required: [orderId]
  get: {in: orders, where: {id: $args.orderId}}

- name: refund_create
  description: Refund an order. Only a Manager may do this.
  parameters:
    type: object
    properties:
      orderId: {type: string}
      amount: {type: number}
      requestId: {type: string, description: Any unique text. Send the same one when you retry.}
    required: [orderId, amount, requestId]
  roles: [Manager] # a call for anyone else is denied, and fails the case
  critical: true # it moves money, so one wrong write fails the whole run
  idempotency_key: requestId # a repeat with the same value writes nothing
  insert: {into: refunds, id: "REF-{n}"}
