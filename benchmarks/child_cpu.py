"""The CPU that a script's children have used, on Linux."""

import contextlib
import ctypes
import os
import resource

PR_SET_CHILD_SUBREAPER = 36


def count_orphans() -> None:
    """Workers that end after Callsheet become this script's children, so that they are counted."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def cpu_seconds() -> float:
    with contextlib.suppress(ChildProcessError):
        while os.wait():
            pass
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
