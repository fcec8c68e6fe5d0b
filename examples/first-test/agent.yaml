python: adapter.py:respond
env: {OPENAI_AGENTS_DISABLE_TRACING: 1}
