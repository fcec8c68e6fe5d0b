"""Times the page of a run: writing it, then opening it, searching it and opening its last case.

CALLSHEET_BINARY=target/release/callsheet python benchmark.py RUN [--baseline RUN]
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright
from support import BINARY, launch


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{label}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "report.html"
        with timed("written"):
            subprocess.run([BINARY, "report", *sys.argv[1:], "--out", out], check=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"CPU: {usage.ru_utime + usage.ru_stime:.2f} s, size: {out.stat().st_size / 1e6:.1f} MB"
        )
        with sync_playwright() as playwright:
            page = launch(playwright).new_page()
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable")
            with timed("whole page loaded"):
                page.goto(out.as_uri())
                page.get_by_text("Can we ship?").wait_for()
            last = page.evaluate("data.cases.at(-1).id")
            with timed("searched"):
                page.get_by_role("link", name="Cases", exact=True).click()
                page.get_by_label("Search cases").fill(last)
            with timed("trace opened"):
                page.locator(".entry").last.click()
                page.locator(".timeline").first.wait_for()
            metrics = tools.send("Performance.getMetrics")["metrics"]
            spent = next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
            print(f"the tab's CPU for all three: {spent:.2f} s")


if __name__ == "__main__":
    main()
