# The agent under test. Keep exactly one kind.
#
# command: [python3, agent.py]
# model: {provider: openai, name: gpt-4o, temperature: 0}
