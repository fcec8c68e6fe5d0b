"""Loops that do not simply run each call and hand its result to the model."""

import functools
import json
import os
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from typing import Any

OFFERED = [
    {"type": "function", "function": {"name": name}}
    for name in ("refund", "order", "search", "helper")
]


def ask(messages: list[Any]) -> Any:
    body = json.dumps({"model": "scripted", "messages": messages, "tools": OFFERED}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def loop(message: str, run: Any) -> str:
    messages = [{"role": "user", "content": message}]
    while calls := (said := ask(messages)).get("tool_calls"):
        messages.append(said)
        with ThreadPoolExecutor() as pool:
            results = pool.map(run, [call["function"]["name"] for call in calls])
        for call, result in zip(calls, results, strict=True):
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": f"<{result}>"})
    return "Hello."


def wraps_another(messages: list[Any], tools: Any) -> str:
    tools.wrap(lambda: "real", "refund")
    tools.wrap(lambda: "real", "search")
    ask(messages)
    return "Hello."


def writes_first(messages: list[Any], tools: Any) -> str:
    tools.refund()
    ask(messages)
    return "Hello."


def stops_at_tool(messages: list[Any], tools: Any) -> str:
    ask(messages)
    return str(tools.refund())


def asks_first(messages: list[Any], tools: Any) -> str:
    ask(messages)
    return str(tools.refund()) if tools.approve("refund", {}) else "As you wish."


def confirms(messages: list[Any], tools: Any) -> str:
    if len(messages) > 1:
        return str(tools.refund())
    ask(messages)
    return "Shall I?"


def remembers(message: str, tools: Any) -> str:
    return loop(message, functools.cache(lambda name: tools[name]()))


def refuses(message: str, tools: Any) -> str:
    return loop(message, lambda name: os.environ["SAYS"])


def with_helper(message: str, tools: Any, helper: Any) -> str:
    own = {"helper": tools.wrap(helper, "helper"), "search": tools.wrap(lambda: "found", "search")}
    return loop(message, lambda name: own[name]())


def delegates(message: str, tools: Any) -> str:
    refund = tools.wrap(lambda: "real", "refund")
    return with_helper(message, tools, lambda: loop("refund", lambda name: refund()))


def calls_inside(message: str, tools: Any) -> str:
    refund = tools.wrap(lambda: "real", "refund")
    return with_helper(message, tools, lambda: str(refund()))


def side_by_side(message: str, tools: Any) -> str:
    both = threading.Barrier(2)
    own = {name: tools.wrap(lambda: str(both.wait()), name) for name in ("helper", "search")}
    return loop(message, lambda name: own[name]())


def unwrapped(message: str) -> str:
    return loop(message, lambda name: "found")


if __name__ == "__main__":
    told = json.load(sys.stdin)
    urllib.request.urlopen(told["tools_url"]).close()
    ask(told["messages"])
    print("Hello.")
