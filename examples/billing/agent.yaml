name: rule-based
command: [python3, agent.py]
tools: world
