- name: search
  description: Find orders.
  parameters: {type: object, properties: {status: {enum: [open, closed], default: open}, skip: {type: integer}}}
  find: {in: orders, where: {status: $args.status, customer: $user.id}, sort: [-due, id], limit: 5, offset: $args.skip, fields: [id, total]}
- name: order
  description: Read an order.
  parameters: &id {type: object, properties: {id: {type: string}}, required: [id]}
  get: {in: orders, where: {id: $args.id}, fields: [id, status]}
- name: refund
  description: Pay money back.
  parameters: {type: object, properties: {amount: {type: number}, key: {type: string}}, required: [amount]}
  roles: [Manager]
  critical: true
  idempotency_key: key
  insert: {into: refunds, id: "R-{n}", set: {at: $now, currency: $$}}
- {name: close, description: Close an order., parameters: *id, update: {in: orders, where: {id: $args.id}, set: {status: closed}}}
- {name: remove, description: Delete an order., parameters: *id, delete: {from: orders, where: {id: $args.id}}}
- {name: email, description: Send an e-mail., writes: true, returns: {sent: true}}
- {name: handover, description: Hand over., escalates: true, returns: queued}
- {name: count, description: Count orders., script: tools.js}
- {name: later, description: Not described yet., todo: Describe it.}
- {name: weather, description: A recorded tool., recorded: recordings}
