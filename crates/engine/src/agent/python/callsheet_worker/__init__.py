"""The program that runs an agent's Python function. It needs only the standard library."""
