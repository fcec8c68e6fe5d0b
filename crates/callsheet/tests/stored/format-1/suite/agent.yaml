name: clerk
model: {provider: openai, name: clerk, base_url: 'http://127.0.0.1:18471/v1', max_retries: 0}
system_prompt: prompt.md
