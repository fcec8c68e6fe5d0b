"""Headless Firefox, driven over Marionette, since Playwright drives only a build of its own."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from marionette_driver import Wait, errors  # type: ignore[import-untyped]
from marionette_driver.marionette import Marionette  # type: ignore[import-untyped]

# Marionette's codes for keys that are not letters.
ENTER, TAB = "\ue007", "\ue004"
PATIENCE = 30


class Firefox:
    """One tab. Each method waits until an element fits the CSS selector and holds the text."""

    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def goto(self, address: str) -> None:
        # With only another fragment, the page would not be loaded again.
        self.driver.navigate("about:blank")
        self.driver.navigate(address)

    def find(self, selector: str, text: str = "") -> Any:
        def shown() -> Any:
            elements = self.driver.find_elements("css selector", selector)
            return next((one for one in elements if one.is_displayed() and text in one.text), None)

        return self.wait(shown, f"no {selector} shows {text!r}")

    def click(self, selector: str, text: str = "") -> None:
        self.find(selector, text).click()

    def type(self, selector: str, keys: str) -> None:
        self.find(selector).send_keys(keys)

    def back(self) -> None:
        self.driver.go_back()

    def evaluate(self, expression: str) -> Any:
        return self.driver.execute_script(f"return {expression}")

    def wait(self, condition: Callable[[], Any], failure: str) -> Any:
        """Gives the condition's first true value. A page may be drawn again meanwhile."""
        waiting = Wait(self.driver, PATIENCE, ignored_exceptions=errors.StaleElementException)
        return waiting.until(lambda _: condition(), message=failure)


@contextmanager
def launch_firefox(folder: Path) -> Iterator[Firefox]:
    """Keeps its profile in the folder. It fails at the end if a page's script threw."""
    named = os.environ.get("CALLSHEET_FIREFOX")
    binary = shutil.which(named or "firefox-esr") or shutil.which(named or "firefox")
    assert binary, "install firefox, or name it in CALLSHEET_FIREFOX"
    log = folder / "firefox.log"
    driver = Marionette(
        bin=binary,
        port=0,
        app="fxdesktop",
        headless=True,
        workspace=str(folder),
        gecko_log=str(log),
        prefs={"devtools.console.stdout.content": True},
    )
    try:
        driver.start_session()
        yield Firefox(driver)
    finally:
        driver.cleanup()
    assert re.findall(r"JavaScript error: (?:file|http):.*", log.read_text(errors="replace")) == []
