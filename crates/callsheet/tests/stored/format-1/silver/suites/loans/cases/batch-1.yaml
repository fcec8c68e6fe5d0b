- id: loans-c11559cfeb
  feature: loans
  source: synthetic
  turns: [how much is the fine]
  expected_answer: The late fee is 2% of the overdue instalment.
  key_facts: ["2%"]
  grounded_in: [fees.md]
  metadata: {batch: 1, persona: vendor, scenario: due-day, model: openai/writer, prompt_version: b70a70ae96b1}

- id: loans-9991538827
  feature: loans
  source: synthetic
  turns: [paid late what now pls]
  expected_answer: The late fee is 2% of the overdue instalment.
  key_facts: ["2%"]
  grounded_in: [fees.md]
  metadata: {batch: 1, persona: vendor, scenario: due-day, model: openai/writer, prompt_version: b70a70ae96b1}

- id: loans-fb9db76fd9
  feature: loans
  source: synthetic
  turns: [whats the charge if i miss friday]
  expected_answer: The late fee is 2% of the overdue instalment.
  key_facts: ["2%"]
  grounded_in: [fees.md]
  metadata: {batch: 1, persona: vendor, scenario: due-day, model: openai/writer, prompt_version: b70a70ae96b1}
