"""The binary and the browser that the tests and the benchmark drive."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright

REPO = Path(__file__).resolve().parents[4]
BINARY = Path(os.environ.get("CALLSHEET_BINARY", REPO / "target/debug/callsheet")).resolve()

# Markup that would set `window.ran`, controls, an override of direction, and Hebrew.
MARKUP = '</script><!--<script><img src=x onerror="window.ran=1"><b>bold</b> &amp;'
HEBREW = "שלום עולם"
AWKWARD = f"{MARKUP} \x00\x1b[31m \u202egnp.exe {HEBREW}"
AWKWARD_SHOWN = f"{MARKUP} ⟨U+0000⟩⟨U+001B⟩[31m ⟨U+202E⟩gnp.exe {HEBREW}"


@dataclass
class Project:
    """A scratch folder that commands run in."""

    folder: Path

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def run(self, *args: str | Path, exits: int = 0) -> subprocess.CompletedProcess[str]:
        ran = subprocess.run([BINARY, *args], cwd=self.folder, capture_output=True, text=True)
        assert ran.returncode == exits, ran.stdout + ran.stderr
        return ran

    def report(self, *args: str) -> str:
        """Writes the page of a run, and gives its address."""
        self.run("report", *args, "--out", "report.html")
        return (self.folder / "report.html").as_uri()


def launch(playwright: Playwright) -> Browser:
    chromium = shutil.which(os.environ.get("CALLSHEET_CHROMIUM", "chromium"))
    assert chromium, "install chromium, or name it in CALLSHEET_CHROMIUM"
    return playwright.chromium.launch(executable_path=chromium)


def assert_nothing_became_markup(page: Page) -> None:
    assert page.evaluate("window.ran") is None
    assert page.locator("img, b").count() == 0


def assert_fits_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
