product: the billing desk that a company's own staff use
# The replies in replies/ stand in for this model. To write your own batches, name real ones of two families:
#   - {provider: anthropic, name: claude-sonnet-5-6}
#   - {provider: openai, name: gpt-6.2-sol}
models:
  - {provider: openai, name: claude-written-example}
exchanges_per_seed: 4
agent: ../agent.yaml
features:
  desk: {suite: .., tasks: 56}
