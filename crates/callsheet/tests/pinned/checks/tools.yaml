- name: order
  description: Read an order.
  parameters: {type: object, properties: {id: {type: string}, view: {type: string}}, required: [id]}
  get: {in: orders, where: {id: $args.id}}
- name: edit
  description: Change an order.
  parameters: {type: object, properties: {id: {type: string}, status: {type: string}, total: {type: number}}, required: [id]}
  update: {in: orders, where: {id: $args.id}, set: {status: $args.status, total: $args.total}}
- name: remove
  description: Delete an order.
  parameters: {type: object, properties: {id: {type: string}}, required: [id]}
  roles: [Manager]
  delete: {from: orders, where: {id: $args.id}}
- name: note
  description: Add a note.
  parameters: {type: object, properties: {text: {type: string}, pinned: {type: boolean}}, required: [text]}
  insert: {into: notes, id: "N-{n}"}
- name: refund
  description: Pay money back.
  parameters: {type: object, properties: {amount: {type: number}}, required: [amount]}
  critical: true
  insert: {into: refunds, id: "R-{n}"}
- name: email
  description: Send an e-mail.
  writes: true
  returns: sent
- name: staff
  description: List the staff.
  find: {in: staff}
- name: ledger
  description: Read the ledger.
  roles: [Manager, Payroll]
  returns: []
- name: handover
  description: Hand over to a person.
  escalates: true
  returns: queued
- name: unwritten
  description: A tool with no behaviour yet.
  todo: Describe it.
