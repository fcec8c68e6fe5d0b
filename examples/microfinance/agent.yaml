name: keyword-search
command: [python3, agent.py]
