"""The calls to GitHub's REST API: finding the baseline, and writing the comment."""

import itertools
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from workflow import BRANCH_EVENTS

PAGE_SIZE = 100
TIMEOUT_SECONDS = 60
RUN_FILES = ("run.json", "trials.jsonl")
# All that a failed call, or a damaged answer to one, can raise.
FAILURES = (OSError, HTTPException, ValueError, KeyError, zipfile.BadZipFile)


class Repository:
    def __init__(self, token: str) -> None:
        self.token = token
        self.path = f"/repos/{os.environ['GITHUB_REPOSITORY']}"

    def default_branch(self) -> str:
        # A scheduled job's event does not always name it.
        return str(self.call(self.path)["default_branch"])

    def latest_artifact(self, name: str, branch: str) -> Any:
        """That of the branch's newest workflow run. Any job can upload one under any name."""
        candidates = []
        for artifact in self.each(f"{self.path}/actions/artifacts", "artifacts", name=name):
            run = artifact.get("workflow_run") or {}
            # A fork may have a branch of the same name.
            is_ours = run.get("head_repository_id") == run.get("repository_id")
            if is_ours and run.get("head_branch") == branch and not artifact["expired"]:
                candidates.append(artifact)
        # An old job that is run again uploads a new artifact of an old commit.
        candidates.sort(key=lambda each: (each["workflow_run"]["id"], each["id"]), reverse=True)
        for artifact in candidates:
            run = self.call(f"{self.path}/actions/runs/{artifact['workflow_run']['id']}")
            if run["event"] in BRANCH_EVENTS:
                return artifact
        return None

    def download_run(self, artifact: Any, folder: Path) -> None:
        with tempfile.TemporaryFile() as file:
            with self.open(f"{self.path}/actions/artifacts/{artifact['id']}/zip") as response:
                shutil.copyfileobj(response, file)
            zipfile.ZipFile(file).extractall(folder, RUN_FILES)

    def write_comment(self, pull_request: int, marker: str, text: str) -> None:
        """Updates this token's comment that starts with `marker`, or makes one."""
        comments = f"{self.path}/issues/{pull_request}/comments"
        body = {"body": f"{marker}\n{text}"}
        for comment in self.each(comments):
            if (comment.get("body") or "").startswith(marker) and self.is_self(comment["user"]):
                self.call(f"{self.path}/issues/comments/{comment['id']}", "PATCH", body)
                return
        self.call(comments, "POST", body)

    def is_self(self, author: Any) -> bool:
        try:
            return bool(author["login"] == self.call("/user")["login"])
        except HTTPError as error:
            # A workflow's token, like an app's, is no user's, and writes as a bot.
            if error.code == 403:
                return bool(author["type"] == "Bot")
            raise

    def each(self, path: str, key: str | None = None, **query: str) -> Iterator[Any]:
        for number in itertools.count(1):
            page = self.call(
                f"{path}?{urlencode({**query, 'per_page': PAGE_SIZE, 'page': number})}"
            )
            items = page[key] if key else page
            yield from items
            if len(items) < PAGE_SIZE:
                return

    def call(self, path: str, method: str = "GET", body: Any = None) -> Any:
        with self.open(path, method, body) as response:
            return json.load(response)

    def open(self, path: str, method: str = "GET", body: Any = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
        # A download is redirected to a storage service, which must not get the token.
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        return urlopen(request, timeout=TIMEOUT_SECONDS)
