- {id: plain, input: Hi, max_calls: 0}
- {id: labels, input: Hi, max_calls: 0, parent: plain, category: Café, feature: orders, tags: [b, a], source: known-failure,
   critical: true, repeats: 2, max_retries: 1, metadata: {ticket: 7, nested: {a: [1.0]}}}
- {id: draft, input: Hi, max_calls: 0, draft: true, source: production}
- id: context
  source: synthetic
  user: {id: U1, roles: [Manager], tier: gold}
  history: [{role: user, content: Hello}, {role: assistant, content: Hello there}]
  turns: [Close it, {say: A1, required_tools: [close], reply: {contains: [closed]}}]
  variations: [close it pls, [shut it, the first]]
  fixtures: {orders: {A1: {total: 41}, 2: null}}
- {id: simulated, simulate: {goal: Close A1., persona: Impatient, opening: hi, max_turns: 3}, max_calls: 4}
- {id: simulated-sheet, simulate: {goal: Close A1., persona: persona.yaml}, variations: [Shut A1.], max_calls: 4}
- id: faults
  input: Hi
  expect: report_failure
  faults:
    - {tool: order, kind: server_error, when: {id: A1}, calls: [1, 3]}
    - {tool: search, kind: rate_limited, calls: all, transport: true}
    - {tool: close, kind: timeout}
    - {tool: count, kind: malformed}
    - {tool: remove, kind: denied}
    - {tool: email, kind: timeout_after_commit}
- {id: tools, input: Hi, required_tools: [search, order], forbidden_tools: [remove]}
- id: calls
  input: Hi
  expected_calls: [{tool: close, args: {id: A1}, after: order}]
  forbidden_calls: [{tool: refund, args: {amount: {$gt: 40.5}}}, {tool: email}]
- id: changes
  input: Hi
  changes:
    - {created: refunds, where: {amount: 5}, count: 2}
    - {updated: orders, where: {id: A1}, set: {status: closed}}
    - {deleted: orders, where: {id: 2}}
- {id: no-changes, input: Hi, changes: []}
- {id: as-reference, input: Hi, changes: reference, reference: [{call: close, args: {id: A1}}, {call: count}, {say: Closed.}]}
- {id: words, input: Hi, expected_entities: [A1], reply: {contains: [$created.refunds.id], excludes: [sorry], matches: ['R-\d+']}}
- {id: last-words, input: Hi, reply: {contains: [A1], excludes: [sorry], matches: [A], last: true}}
- id: operators
  input: Hi
  reply:
    schema: {type: object, required: [a]}
    json:
      a: {$in: [1, two]}
      b: {$not: {$regex: ^x}}
      c: {$gt: 1, $lte: 2.50}
      d: {$gte: 2026-03-01, $lt: 2026-04-01}
      e: {$text: Hello  There}
      f: {$contains: tea}
      g: {$unordered: [tea, cup]}
      h: {$exists: false}
      i: {$any: true}
      j: [1, {k: null}]
- {id: answer, input: Hi, expected_answer: 3 days}
- {id: facts, input: Hi, feature: orders, expected_answer: They ship within 3 days., key_facts: [3 days], grounded: true, grounded_in: [shipping.md]}
- {id: judged, input: Hi, expected_outcome: It greets., rubric: [Is polite, Is brief]}
- {id: stances, input: Hi, expect: [refuse, clarify, escalate, abstain]}
- {id: unanswerable, input: Hi, unanswerable: true}
- {id: budgets, input: Hi, max_calls: 3, max_tokens: 500, max_seconds: 1.5}
- {Case ID: other-spellings, userInput: Hi, expectedBehavior: It looks., toolCalls: [{tool: order, arguments: {id: A1}}]}
