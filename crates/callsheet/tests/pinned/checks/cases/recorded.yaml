# Played from ../recorded.jsonl, for what a reference cannot do.
- id: reference-differs
  input: Help
  changes: reference
  reference: [{call: note, args: {text: hi}}, {say: Done.}]
- id: reference-missing-and-extra
  input: Help
  changes: reference
  reference: [{call: note, args: {text: hi}}, {say: Done.}]
- id: reference-unplayable
  input: Help
  changes: reference
  reference: [{call: unwritten}, {say: Done.}]
- id: unexpected-write
  input: Help
  max_calls: 9
- id: unexpected-stateless
  input: Help
  max_calls: 9
- id: no-reply
  input: Help
  expected_answer: yes
  expect: abstain
  reply: {contains: [A1], schema: {type: object}}
- id: cut-off
  input: Help
  max_calls: 9
- id: over-budget
  input: Help
  max_tokens: 10
  max_seconds: 1
- id: tokens-unknown
  input: Help
  max_tokens: 10
- id: seconds-unknown
  input: Help
  max_seconds: 1
- id: ended-early
  turns: [Hello, {say: Help, max_calls: 9}]
