
- id: PROD-d35c6752fe80
  draft: true
  source: known-failure
  input: Can I pay by cheque?
  metadata:
    from: "log.jsonl:2"
    failed: It does what the user asks, asks for what it needs, or says plainly why it cannot.
    reason: The reply is careless.
  rubric:
    - It does what the user asks, asks for what it needs, or says plainly why it cannot.
    - Every claim of fact in its replies is supported by a tool result, the user's messages, the instructions or the documents.
