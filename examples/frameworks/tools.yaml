- name: order_get
  description: Read one order.
  parameters:
    type: object
    properties:
      orderId: {type: string, description: Such as ORD-1.}
    required: [orderId]
  get: {in: orders, where: {id: $args.orderId}}

# Like many real endpoints it has no idempotency key, so sending a call again pays again.
- name: refund_create
  description: Refund an order.
  parameters:
    type: object
    properties:
      orderId: {type: string}
      amount: {type: number}
    required: [orderId, amount]
  critical: true
  insert: {into: refunds, id: "REF-{n}"}
