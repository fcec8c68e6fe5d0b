python: fixed.py:respond
