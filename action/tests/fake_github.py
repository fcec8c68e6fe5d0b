"""The little of GitHub's REST API that the action calls, on loopback."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

TOKEN = "ghs_test"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


class FakeGitHub(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.artifacts: list[dict[str, Any]] = []
        self.zips: list[bytes] = []
        self.events: dict[int, str] = {}
        self.comments: list[dict[str, Any]] = []
        self.may_write = True
        self.may_read_artifacts = True

    def add_artifact(self, name: str, content: bytes, run: dict[str, Any]) -> None:
        artifact = {"id": len(self.zips), "name": name, "expired": False, "workflow_run": run}
        self.artifacts.insert(0, artifact)
        self.zips.append(content)

    def answer(self, method: str, path: str, query: dict[str, str], body: Any) -> tuple[int, Any]:
        def page(items: list[Any]) -> list[Any]:
            size = int(query["per_page"])
            return items[(int(query["page"]) - 1) * size :][:size]

        is_denied = (method != "GET" and not self.may_write) or (
            "/actions/" in path and not self.may_read_artifacts
        )
        if is_denied or path == "/user":
            return 403, {"message": "Resource not accessible by integration"}
        number = int((re.findall(r"\d+", path) or ["0"])[-1])
        match method, re.sub(r"\d+", "N", path.removeprefix("/repos/acme/shop")):
            case "GET", "":
                return 200, {"default_branch": "main"}
            case "GET", "/actions/artifacts":
                named = [each for each in self.artifacts if each["name"] == query["name"]]
                return 200, {"total_count": len(named), "artifacts": page(named)}
            case "GET", "/actions/artifacts/N/zip":
                return 302, f"{self.url}/storage/{number}"
            case "GET", "/actions/runs/N":
                return 200, {"id": number, "event": self.events[number]}
            case "GET", "/issues/N/comments":
                return 200, page(self.comments)
            case _ if body and len(body["body"]) > 65_536:
                return 422, {"message": "Validation Failed"}
            case "POST", "/issues/N/comments":
                self.comments.append({"id": len(self.comments), "user": BOT, **body})
                return 201, self.comments[-1]
            case "PATCH", "/issues/comments/N":
                self.comments[number].update(body)
                return 200, self.comments[number]
        return 404, {"message": "Not Found"}


class Handler(BaseHTTPRequestHandler):
    server: FakeGitHub

    def respond(self) -> None:
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        authorization = self.headers.get("Authorization")
        if url.path.startswith("/storage/"):
            # The storage service refuses a request that carries GitHub's token.
            status, content = 400 if authorization else 200, self.server.zips[int(url.path[9:])]
        elif authorization != f"Bearer {TOKEN}":
            status, content = 401, b"{}"
        else:
            query = dict(parse_qsl(url.query))
            status, answer = self.server.answer(self.command, url.path, query, body)
            content = json.dumps(answer).encode()
        self.send_response(status)
        if status == 302:
            self.send_header("Location", json.loads(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = respond
