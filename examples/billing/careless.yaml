name: careless
command: [python3, careless.py]
tools: world
