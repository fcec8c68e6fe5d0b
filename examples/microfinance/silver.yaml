product: the chat assistant of Tamarind Lane, a lender to market traders and farmers
gold: gold.jsonl
# The replies in replies/ stand in for this model. To write your own batches, name real ones of two families:
#   - {provider: anthropic, name: claude-sonnet-5-6}
#   - {provider: openai, name: gpt-6.2-sol}
models:
  - {provider: openai, name: claude-written-example}
exchanges_per_seed: 3
features:
  repayment: {docs: docs/repayment}
  eligibility:
    docs: docs/eligibility
    personas: [first-time-farmer, group-treasurer]
    scenarios: [planning-ahead, asking-for-someone]
  savings:
    docs: docs/savings
    personas: [market-vendor, borrowers-relative]
    scenarios: [short-on-due-day, planning-ahead]
