- name: order_get
  description: Read one order.
  parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id]}
  get: {in: orders, where: {id: $args.order_id}}

- name: refund_create
  description: Refund an order.
  parameters:
    type: object
    properties: {order_id: {type: string}, amount: {type: number}}
    required: [order_id, amount]
  critical: true
  insert: {into: refunds, id: "REF-{n}"}
