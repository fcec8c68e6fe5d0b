gold: gold.yaml
models: [{provider: openai, name: writer, base_url: 'http://127.0.0.1:18471/v1', max_retries: 0}]
features: {loans: {docs: docs}}
