python: with_openai_agents.py:respond
