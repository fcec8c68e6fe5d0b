# The agent under test. Keep exactly one kind.
#
# command: [python3, agent.py]
# model: {provider: openai, name: gpt-6.2-sol}
