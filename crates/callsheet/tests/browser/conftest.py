from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from firefox import Firefox, launch_firefox
from playwright.sync_api import Browser, Page, expect, sync_playwright
from support import Project, launch

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """Fails its test if a script throws, or if anything is asked of another machine."""
    page = browser.new_page()
    errors: list[str] = []
    hosts: set[str | None] = set()
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    page.close()
    assert errors == []
    assert hosts <= {None, "127.0.0.1"}


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def screen(page: Page, request: pytest.FixtureRequest) -> Page:
    """The same as `page`, but its test runs once at each width."""
    page.set_viewport_size({"width": request.param, "height": 740})
    return page


@pytest.fixture
def firefox(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Firefox]:
    """Takes some seconds to start, so one test should walk all the main paths of a page."""
    with launch_firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path)
