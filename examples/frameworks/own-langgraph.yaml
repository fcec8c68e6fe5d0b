python: own_langgraph.py:respond
