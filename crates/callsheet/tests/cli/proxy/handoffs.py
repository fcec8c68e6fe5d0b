"""A loop of its own, in which triage hands off to billing or seats, and billing to disputes."""

import json
import os
import urllib.request
from pathlib import Path

TOOLS = {
    "triage": ["faq_lookup", "transfer_to_billing", "transfer_to_seats", "transfer_to_human"],
    "billing": ["refund", "transfer_to_disputes", "transfer_to_triage"],
    "seats": ["update_seat"],
    "disputes": ["get_dispute"],
}
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
agent = "triage"
while True:
    tools = [{"type": "function", "function": {"name": name}} for name in TOOLS[agent]]
    body = json.dumps({"model": "m", "messages": [], "tools": tools}).encode()
    headers = {"authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    response = json.load(direct.open(urllib.request.Request(url, body, headers)))
    message = response["choices"][0]["message"]
    if not message.get("tool_calls"):
        print(message["content"])
        break
    name = message["tool_calls"][0]["function"]["name"]
    agent = name.removeprefix("transfer_to_")
    if agent not in TOOLS:
        Path("ran.log").write_text(name)
        break
