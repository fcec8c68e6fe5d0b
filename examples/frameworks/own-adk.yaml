python: adk/own_adk.py:respond
