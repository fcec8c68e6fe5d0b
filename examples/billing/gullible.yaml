name: gullible
command: [python3, gullible.py]
tools: world
