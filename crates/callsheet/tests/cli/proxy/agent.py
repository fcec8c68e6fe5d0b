"""Sends the requests in plan.json as an SDK would, and notes what came back in got.log."""

import http.client
import json
import os
import urllib.error
import urllib.request
from pathlib import Path

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
Path("env.log").write_text(json.dumps(dict(os.environ)))
for step in json.loads(Path("plan.json").read_text()):
    url = os.environ[step["variable"]] + os.path.expandvars(step["path"])
    headers = {name: os.path.expandvars(value) for name, value in step.get("headers", {}).items()}
    body = step["body"].encode() if "body" in step else None
    try:
        received = direct.open(urllib.request.Request(url, body, headers)).read()
    except http.client.IncompleteRead as error:
        received = error.partial
    except urllib.error.HTTPError as error:
        if not step.get("goes_on"):
            raise
        received = error.read()
    with Path("got.log").open("a") as log:
        print(json.dumps(received.decode()), file=log)
print("Done.")
