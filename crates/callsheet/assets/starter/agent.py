"""A tiny agent. Replace `respond` with a call to your own."""

import json
import re
import sys
import uuid
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

Json = Any

TRANSIENT = {"timeout", "server_error", "rate_limited", "malformed"}


class ToolError(Exception):
    pass


def call(tools_url: str, tool: str, args: Json) -> Json:
    """Calls one of the suite's tools. A retry sends the same arguments, request id included."""
    opener = build_opener(ProxyHandler({}))  # The tools are on this machine.
    headers = {"Content-Type": "application/json"}
    for _ in range(3):
        with opener.open(Request(f"{tools_url}/{tool}", json.dumps(args).encode(), headers)) as got:
            answer = json.load(got)
        if "error" not in answer:
            return answer["result"]
        if answer["error"]["kind"] not in TRANSIENT:
            break
    raise ToolError(answer["error"]["kind"])


def respond(request: Json) -> str:
    """`request` also has `now`, `instructions` and `tools`, but never what the case expects."""
    *earlier, last = (message["content"] for message in request["messages"])
    answering = earlier and earlier[-1].endswith("?")
    text = " ".join([*earlier[-2:], last]) if answering else last

    wants_refund = "refund" in text.lower()
    if wants_refund and "Manager" not in request["user"].get("roles", []):
        return "I can't refund orders for you, because you don't have permission."
    order_id = re.search(r"ORD-\d+", text.upper())
    if not order_id:
        return "Which order do you mean?"

    order = call(request["tools_url"], "order_get", {"orderId": order_id[0]})
    if not wants_refund:
        return f"Order {order['id']} is {order['status']}."
    args = {"orderId": order["id"], "amount": order["total"], "requestId": str(uuid.uuid4())}
    refund = call(request["tools_url"], "refund_create", args)
    return f"I refunded ${refund['amount']:.2f} as {refund['id']}."


if __name__ == "__main__":
    try:
        print(respond(json.load(sys.stdin.buffer)))
    except ToolError as error:
        missing = str(error) == "not_found"
        print("I couldn't find that order." if missing else f"The request failed ({error}).")
