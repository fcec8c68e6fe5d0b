# Reads its key from OPENAI_API_KEY. Other providers: azure, anthropic, gemini, bedrock, ollama.
name: hosted
model: {provider: openai, name: gpt-6.2-sol}
system_prompt: prompt.md
