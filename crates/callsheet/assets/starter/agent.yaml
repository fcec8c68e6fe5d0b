# The agent under test. Keep exactly one of these.

# A program, started once a turn in this folder: JSON on stdin, its reply on stdout.
command: [python3, agent.py]

# A Python function, such as `def respond(messages, mcp_url)`, which returns its reply.
# python: mine.py:respond

# A running service.
# http: {url: "http://localhost:8000/chat", body: {question: "{{ message }}"}, reply: $.answer}

# A hosted model, for which Callsheet runs the tool loop. This one reads OPENAI_API_KEY.
# Other providers: azure, anthropic, gemini, bedrock, ollama.
# model: {provider: openai, name: gpt-6.2-sol}
# system_prompt: prompt.md   # a file of yours, which may use {{ user }} and {{ now }}

# Conversations that were recorded elsewhere.
# transcripts: recorded.jsonl
