python: own_pydantic_ai.py:respond
