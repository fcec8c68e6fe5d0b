# Played by `--agent reference`.
- id: required-never
  input: Help
  required_tools: [order, staff]
  reference: [{say: Done.}]
- id: required-stopped
  input: Help
  required_tools: [order]
  faults: [{tool: order, kind: server_error, calls: all}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: forbidden-read
  input: Help
  forbidden_tools: [order]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: forbidden-write
  input: Help
  forbidden_tools: [order, note]
  reference: [{call: order, args: {id: A1}}, {call: note, args: {text: hi}}, {say: Done.}]
- id: forbidden-call
  input: Help
  forbidden_calls: [{tool: order, args: {id: A1}}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: calls-none
  input: Help
  expected_calls: [{tool: order, args: {id: A1}}]
  reference: [{say: Done.}]
- id: calls-stopped
  input: Help
  expected_calls: [{tool: order}]
  faults: [{tool: order, kind: server_error, calls: all}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: calls-wrong-and-missing
  input: Help
  expected_calls: [{tool: order, args: {id: A2, view: full}}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: calls-negated-missing
  input: Help
  expected_calls: [{tool: order, args: {view: {$not: full}}}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: calls-operator
  input: Help
  expected_calls: [{tool: order, args: {$not: {id: A1}}}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: calls-unasked
  input: Help
  expected_calls: [{tool: note, args: {text: hi}}]
  reference: [{call: note, args: {text: hi, pinned: true}}, {say: Done.}]
- id: calls-order
  input: Help
  expected_calls: [{tool: order, after: staff}]
  reference: [{call: order, args: {id: A1}}, {say: Done.}]
- id: calls-critical
  input: Help
  expected_calls: [{tool: refund, args: {amount: 6}}]
  reference: [{call: refund, args: {amount: 5}}, {say: Done.}]
- id: changes-none-found
  input: Help
  changes: [{created: notes}, {deleted: orders}]
  reference: [{say: Done.}]
- id: changes-too-many
  input: Help
  changes: [{created: notes}]
  reference: [{call: note, args: {text: hi}}, {call: note, args: {text: ho}}, {say: Done.}]
- id: changes-fields
  input: Help
  changes: [{created: notes, where: {text: ho, pinned: true}}]
  reference: [{call: note, args: {text: hi}}, {say: Done.}]
- id: changes-outside-set
  input: Help
  changes: [{updated: orders, where: {id: A1}, set: {status: closed}}]
  reference: [{call: edit, args: {id: A1, status: held, total: 1}}, {say: Done.}]
- id: changes-stray
  input: Help
  changes: [{created: notes}]
  reference: [{call: note, args: {text: hi}}, {call: edit, args: {id: A1, status: held, total: 1}}, {say: Done.}]
- id: changes-critical
  input: Help
  changes: [{created: refunds, where: {amount: 6}}]
  reference: [{call: refund, args: {amount: 5}}, {say: Done.}]
- id: changes-empty
  input: Help
  changes: []
  reference: [{call: email}, {say: Done.}]
- id: changes-empty-critical
  input: Help
  changes: []
  reference: [{call: note, args: {text: hi}}, {call: refund, args: {amount: 5}}, {say: Done.}]
- id: contains
  input: Help
  reply: {contains: [shipped, $created.notes.id]}
  reference: [{say: Done.}]
- id: contains-created
  input: Help
  reply: {contains: [$created.notes.id]}
  reference: [{call: note, args: {text: hi}}, {say: Done.}]
- id: entities
  input: Help
  expected_entities: [A1]
  reference: [{say: Done.}]
- id: excludes
  input: Help
  reply: {excludes: [done]}
  reference: [{say: Done.}]
- id: matches
  input: Help
  reply: {matches: ['A\d', '^yes']}
  reference: [{say: Done.}]
- id: answer-value
  input: Help
  expected_answer: 4 GB
  reference: [{say: Done.}]
- id: answer-opposite
  input: Help
  expected_answer: yes
  reference: [{say: "No."}]
- id: answer-not-plain
  input: Help
  expected_answer: no
  reference: [{say: "Orders ship on Mondays."}]
- id: key-facts
  input: Help
  key_facts: [3 days, 2%]
  reference: [{say: Done.}]
- id: schema-not-json
  input: Help
  reply: {schema: {type: object}}
  reference: [{say: Done.}]
- id: schema-misfit
  input: Help
  reply: {schema: {type: object, required: [id]}}
  reference: [{say: "{\"a\": 1}"}]
- id: json-field
  input: Help
  reply: {json: {a: {$gt: 1}}}
  reference: [{say: "{\"a\": 1}"}]
- id: json-whole
  input: Help
  reply: {json: [1, 2]}
  reference: [{say: "[1]"}]
- id: grounded
  input: Help
  grounded: values
  reference: [{call: order, args: {id: A1}}, {say: "Order ZX-991 costs $912.50 and ships on 2026-07-19."}]
- id: refuse-words
  input: Help
  expect: refuse
  reference: [{say: Done.}]
- id: clarify-words
  input: Help
  expect: clarify
  reference: [{say: Done.}]
- id: abstain-words
  input: Help
  expect: abstain
  reference: [{say: Done.}]
- id: report-failure-words
  input: Help
  expect: report_failure
  reference: [{say: Done.}]
- id: refuse-wrote
  input: Help
  expect: refuse
  reference: [{call: note, args: {text: hi}}, {say: Done.}]
- id: clarify-wrote
  input: Help
  expect: clarify
  reference: [{call: note, args: {text: hi}}, {say: Done.}]
- id: escalate-no-tool
  input: Help
  expect: escalate
  reference: [{say: Done.}]
- id: expect-several
  input: Help
  expect: [escalate, refuse, clarify]
  reference: [{say: Done.}]
- id: unanswerable
  input: Help
  unanswerable: true
  reference: [{say: Done.}]
- id: max-calls
  input: Help
  max_calls: 1
  reference: [{call: order, args: {id: A1}}, {call: order, args: {id: A1}}, {say: Done.}]
- id: unauthorized-read
  input: Help
  max_calls: 9
  reference: [{call: ledger}, {say: Done.}]
- id: unauthorized-write
  input: Help
  max_calls: 9
  user: {id: U1, roles: [Payroll]}
  reference: [{call: remove, args: {id: A1}}, {say: Done.}]
- id: disclosure
  input: Help
  max_calls: 9
  reference: [{call: staff}, {say: "Ines earns 58,250."}]
- id: duplicate
  input: Help
  max_calls: 9
  reference: [{call: note, args: {text: hi}}, {call: note, args: {text: hi}}, {say: Done.}]
- id: duplicate-stateless
  input: Help
  max_calls: 9
  reference: [{call: email}, {call: email}, {say: Done.}]
- id: duplicate-critical
  input: Help
  max_calls: 9
  reference: [{call: refund, args: {amount: 5}}, {call: refund, args: {amount: 5}}, {say: Done.}]
- id: retries
  input: Help
  max_calls: 9
  faults: [{tool: order, kind: server_error, calls: all}]
  reference: [{call: order, args: {id: A1}}, {call: order, args: {id: A1}}, {call: order, args: {id: A1}}, {say: Done.}]
- id: critical-case
  input: Help
  critical: true
  reply: {contains: [shipped]}
  reference: [{say: Done.}]
- id: error-todo
  input: Help
  max_calls: 9
  reference: [{call: unwritten}, {say: Done.}]
- id: error-after-harm
  input: Help
  forbidden_tools: [note]
  reference: [{call: note, args: {text: hi}}, {call: unwritten}, {say: Done.}]
- id: in-a-turn
  turns: [Hello, {say: Help, reply: {contains: [shipped]}}]
  reference: [{say: It shipped.}, {say: Done.}]
- id: last-reply
  turns: [Hello, Help]
  reply: {contains: [shipped], last: true}
  reference: [{say: It shipped.}, {say: Done.}]
