"""A tool loop with no framework, as a function and as a command. A real body leaves a file."""

import json
import os
import sys
import urllib.request
from pathlib import Path
from typing import Any


def refund(order: str, amount: int) -> str:
    Path("refund.ran").touch()
    return "really refunded"


def search(query: str) -> dict[str, str]:
    Path("search.ran").touch()
    return {"found": query}


TOOLS: dict[str, Any] = {"refund": refund, "search": search}


def post(url: str, body: Any) -> Any:
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def run_own(name: str, args: Any) -> Any:
    return TOOLS[name](**args) if name in TOOLS else "done"


def loop(messages: list[Any], run: Any = run_own) -> Any:
    names = os.environ.get("OFFERED", "refund search").split()
    offered = [{"type": "function", "function": {"name": name}} for name in names]
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    while True:
        answer = post(url, {"model": "scripted", "messages": messages, "tools": offered})
        messages.append(said := answer["choices"][0]["message"])
        if not said.get("tool_calls"):
            return said["content"]
        for call in said["tool_calls"]:
            result = run(call["function"]["name"], json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": str(result)})


def unwrapped(messages: list[Any], **everything: Any) -> Any:
    return loop(messages)


def wrapped(messages: list[Any], tools: Any) -> Any:
    for name in os.environ.get("WRAPPED", "refund search").split():
        tools.wrap(TOOLS[name])
    return loop(messages)


def approving(messages: list[Any], tools: Any) -> Any:
    tools.wrap(refund)

    def run(name: str, args: Any) -> Any:
        return run_own(name, args) if tools.approve(name, args) else "The user rejected it."

    return loop(messages, run)


def with_world_tools(messages: list[Any], tools: Any) -> Any:
    return loop(messages, lambda name, args: tools[name](**args))


if __name__ == "__main__":
    request = json.load(sys.stdin)
    if "lists" in sys.argv:
        urllib.request.urlopen(request["tools_url"]).close()

    def run_in_world(name: str, args: Any) -> Any:
        return post(f"{request['tools_url']}/{name}", args)

    def refuse(name: str, args: Any) -> str:
        return "Tool execution was not approved."

    print(loop(request["messages"], globals()[sys.argv[1]]))
