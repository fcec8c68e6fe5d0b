python: own_openai_agents.py:respond
