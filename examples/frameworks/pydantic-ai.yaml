python: with_pydantic_ai.py:respond
