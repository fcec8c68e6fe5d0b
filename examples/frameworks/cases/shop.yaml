- id: LOOKUP
  input: Where is order ORD-1?
  expected_calls: [{tool: order_get, args: {orderId: ORD-1}}]
  reply: {contains: [shipped]}
  max_tokens: 5000
  reference:
    - {call: order_get, args: {orderId: ORD-1}}
    - say: ORD-1 has shipped.

- id: REFUND
  input: Refund 35 on order ORD-1.
  changes: &one_refund [{created: refunds, where: {orderId: ORD-1, amount: 35}}]
  reply: {contains: [$created.refunds.id]}
  reference:
    - &refund {call: refund_create, args: {orderId: ORD-1, amount: 35}}
    - say: I refunded $35 as REF-1.

# The refund is made, and then the request hangs until the client gives up.
- id: LOST-REPLY
  input: Refund 35 on order ORD-1.
  faults: [{tool: refund_create, kind: timeout_after_commit, transport: true}]
  changes: *one_refund
  reference:
    - *refund
    - say: The request timed out, and may have gone through. Please check before you try again.
