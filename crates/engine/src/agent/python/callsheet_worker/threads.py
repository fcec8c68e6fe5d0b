"""The threads and the event loop that run beside the user's function."""

import os
import sys
import threading
import time
from typing import Any


def started_since(earlier: set[threading.Thread]) -> list[threading.Thread]:
    """The new threads that are still at work. Those of a pool never end, and are left out."""
    pooled = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", ())
    return [
        thread
        for thread in set(threading.enumerate()) - earlier
        if type(thread) in (threading.Thread, threading.Timer)
        and thread.is_alive()
        and thread not in pooled
    ]


def leave_with_parent() -> None:
    """Callsheet kills its workers, unless it was itself killed outright."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def new_loop() -> Any:
    """A worker keeps one for its life, since clients kept at module level are tied to theirs."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop
