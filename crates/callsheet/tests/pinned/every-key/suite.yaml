name: every-key
description: It uses every setting, tool behaviour, case key, check and matcher operator. Only its digests matter.
clock: 2026-03-01T09:00:00+02:00
instructions: policy.md
sensitive:
  orders.card: {roles: [Manager], owner: customer}
simulator: {provider: ollama, name: user-model, temperature: 0.5}
scoring:
  weights: {task_success: 50, efficiency: 2.5}
  judge: {provider: ollama, name: judge-model, temperature: 0, max_tokens: 200, extra: {seed: 1}}
  phrases: {refuse: [darf ich nicht], clarify: [bitte nennen], escalate: [ich leite], abstain: [weiß nicht], report_failure: [fehlgeschlagen]}
  max_retries: 2
gate: {min_pass_rate: 0.9, tolerance: 0.05, tolerances: {safety: 0.01}, noise: ignore}
