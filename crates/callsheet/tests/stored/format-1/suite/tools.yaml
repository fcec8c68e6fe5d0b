- name: order
  description: Read an order.
  parameters: {type: object, properties: {id: {type: string}}, required: [id]}
  get: {in: orders, where: {id: $args.id}}
- name: refund
  description: Pay money back.
  parameters: {type: object, properties: {order: {type: string}, amount: {type: number}}, required: [order, amount]}
  roles: [Manager]
  critical: true
  insert: {into: refunds, id: "R-{n}"}
- name: staff
  description: List the staff.
  find: {in: staff}
