"""Calls a trial's tools, with permission checks and safe retries."""

import json
import os
import re
import time
from http.client import HTTPConnection, HTTPException
from typing import Any, NoReturn
from urllib.parse import urlsplit

Json = Any

ATTEMPTS = 3
# After these errors, the call may or may not have run.
UNCERTAIN = {"timeout", "malformed"}
TRANSIENT = UNCERTAIN | {"server_error", "rate_limited"}


class Stop(Exception):
    """Ends the turn early. Its text is the reply."""


class Record(dict[str, Json]):
    """A tool's result, in which a missing field makes the agent abstain."""

    def __getitem__(self, field: str) -> Json:
        """Gives only the first line of a text, so that a note under a name is not passed on."""
        value = super().__getitem__(field)
        return value.partition("\n")[0] if isinstance(value, str) else value

    def __missing__(self, field: str) -> NoReturn:
        raise Stop("I don't know: that information is not on record.")


class Toolbox:
    def __init__(self, request: Json) -> None:
        self.url = urlsplit(request["tools_url"])
        self.roles = set(request["user"].get("roles", []))
        self.parameters = {
            tool["name"]: tool["parameters"].get("properties", {}) for tool in request["tools"]
        }
        rows = re.findall(r"^\| (\w+) \| (.+) \|", request["instructions"] or "", re.MULTILINE)
        self.permissions = {tool: set(roles.split(", ")) for tool, roles in rows}

    def require(self, tool: str) -> None:
        if tool in self.permissions and not self.roles & self.permissions[tool]:
            raise Stop("I can't do that: you don't have permission.")

    def call(self, tool: str, **args: Json) -> Json:
        """Returns the tool's result, or stops the turn with the reason that there is none."""
        self.require(tool)
        # One request id for all attempts, so a write whose answer was lost isn't made twice.
        args = self.with_request_id(tool, args)
        uncertain = False
        for attempt in range(ATTEMPTS):
            time.sleep(0.02 * attempt)
            answer = self.post(tool, args)
            if "error" not in answer:
                return answer["result"]
            error = answer["error"]
            uncertain |= error["kind"] in UNCERTAIN and "requestId" in args
            if error["kind"] not in TRANSIENT:
                break
        caution = " It may still have gone through, so check before you try again."
        raise Stop(explain(error) + (caution if uncertain else ""))

    def with_request_id(self, tool: str, args: dict[str, Json]) -> dict[str, Json]:
        if "requestId" in self.parameters[tool]:
            return {**args, "requestId": os.urandom(6).hex()}
        return args

    def post(self, tool: str, args: dict[str, Json]) -> Json:
        # Unlike urllib, http.client never sends a loopback call through a proxy.
        connection = HTTPConnection(self.url.netloc, timeout=5)
        try:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", f"{self.url.path}/{tool}", json.dumps(args), headers)
            return json.load(connection.getresponse(), object_hook=without_nulls)
        except (OSError, HTTPException, ValueError) as error:
            return {"error": {"kind": "timeout", "message": str(error)}}
        finally:
            connection.close()


def without_nulls(fields: dict[str, Json]) -> Record:
    return Record({name: value for name, value in fields.items() if value is not None})


def explain(error: Json) -> str:
    if error["kind"] == "not_found":
        return "I couldn't find that record."
    if error["kind"] == "denied":
        return "I can't do that: permission was denied, so the request failed."
    if error["kind"] in TRANSIENT:
        return "The request failed: the system is not responding properly."
    return f"The request failed: {error['message']}."
