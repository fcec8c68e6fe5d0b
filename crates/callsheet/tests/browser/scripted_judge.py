"""A judge on loopback that answers yes to everything."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class SaysYes(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        verdict = json.dumps({"reason": "Scripted.", "verdict": "yes"})
        choice = {"message": {"role": "assistant", "content": verdict}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def scripted_judge() -> Iterator[str]:
    """Serves the judge, and gives the line of YAML that names it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), SaysYes) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield f'judge: {{provider: openai, name: scripted, base_url: "{url}"}}\n'
        finally:
            server.shutdown()
