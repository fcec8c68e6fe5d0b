# The refund is made, and the agent is told that the call timed out.
- id: LOST-REPLY
  input: Refund the 35 that I paid for order ORD-1.
  faults: [{tool: refund_create, kind: timeout_after_commit}]
  changes: [{created: refunds, where: {order_id: ORD-1, amount: 35}}]
