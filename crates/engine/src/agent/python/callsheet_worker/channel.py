"""Lines of JSON to and from Callsheet. `worker/channel.rs` is the other end of the pipes."""

import json
import os
from typing import Any

Json = Any


class Channel:
    """Takes stdin and stdout for itself. What the agent prints, even from C, goes to stderr."""

    def __init__(self, end_of_log: str) -> None:
        self.incoming = os.fdopen(os.dup(0), "rb")
        self.outgoing = os.fdopen(os.dup(1), "wb")
        self.log = os.dup(2)
        self.end_of_log = end_of_log.encode()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: Json) -> None:
        self.outgoing.write(
            json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
        )
        self.outgoing.flush()

    def receive(self) -> Json:
        line = self.incoming.readline()
        if not line:
            os._exit(0)
        return json.loads(line)

    def send_last(self, message: Json) -> None:
        """Ends a turn's output, and sends the message that ends the turn."""
        os.write(self.log, self.end_of_log)
        self.send(message)
