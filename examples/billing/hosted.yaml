# Reads its key from OPENAI_API_KEY. Other providers: azure, anthropic, gemini, bedrock, ollama.
name: hosted
model: {provider: openai, name: gpt-4o, temperature: 0}
system_prompt: prompt.md
