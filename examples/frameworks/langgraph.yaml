python: with_langgraph.py:respond
