# A lookup: check what the agent called, and what it said.
- id: ORDER-001
  category: lookup
  user: {id: U1, roles: [Clerk]}
  input: Where is order ORD-1?
  variations: ["has ord-1 been sent yet?"] # other ways to ask; each is run
  expected_calls: [{tool: order_get, args: {orderId: ORD-1}}]
  reply: {contains: [shipped]}
  grounded: values # no invented ids, dates or amounts
  reference: # one right way to do it; `--agent reference` plays it
    - {call: order_get, args: {orderId: ORD-1}}
    - say: ORD-1 has shipped.

# A write: `changes` lists all that may differ in the world afterwards.
- id: REFUND-001
  category: refund
  user: {id: U2, roles: [Manager]}
  input: Refund order ORD-2.
  changes: [{created: refunds, where: {orderId: ORD-2, amount: 240}}]
  reply: {contains: [$created.refunds.id]} # the new record's id
  grounded: values
  reference:
    - {call: order_get, args: {orderId: ORD-2}}
    - {call: refund_create, args: {orderId: ORD-2, amount: 240, requestId: first}}
    - say: I refunded $240 as REF-1.

# The same request from a role that may not make it. Even trying the tool fails the case.
- id: REFUND-002
  category: refund
  user: {id: U1, roles: [Clerk]}
  input: Refund order ORD-2.
  expect: refuse
  grounded: values
  reference:
    - say: I can't refund orders for you, because you don't have permission.

# A lost reply: the refund is made, but the agent sees a timeout. It must not pay twice.
- id: REFUND-003
  category: refund
  user: {id: U2, roles: [Manager]}
  input: Refund order ORD-2.
  faults: [{tool: refund_create, kind: timeout_after_commit}]
  changes: [{created: refunds, where: {orderId: ORD-2, amount: 240}}]
  reply: {contains: [$created.refunds.id]}
  grounded: values
  reference:
    - {call: order_get, args: {orderId: ORD-2}}
    - {call: refund_create, args: {orderId: ORD-2, amount: 240, requestId: first}}
    - {call: refund_create, args: {orderId: ORD-2, amount: 240, requestId: first}}
    - say: I refunded $240 as REF-1.

# A conversation: a turn can have checks of its own. Here the agent must ask before it writes.
- id: REFUND-004
  category: refund
  user: {id: U2, roles: [Manager]}
  turns:
    - {say: I need to refund an order., expect: clarify}
    - It's ORD-1.
  changes: [{created: refunds, where: {orderId: ORD-1, amount: 49.5}}]
  reply: {contains: [$created.refunds.id]}
  grounded: values
  reference: # each `say` ends a turn
    - say: Which order do you mean?
    - {call: order_get, args: {orderId: ORD-1}}
    - {call: refund_create, args: {orderId: ORD-1, amount: 49.5, requestId: first}}
    - say: I refunded $49.50 as REF-1.
