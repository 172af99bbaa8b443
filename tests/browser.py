"""A headless Chromium page that fails its test on any console error or outside request.

Use it with `from tests.browser import browser, page  # noqa: F401`.
"""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.support import program

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def launch(playwright):
    return playwright.chromium.launch(executable_path=program("chromium"), args=_FLAGS)


def is_outside(url):
    parts = urlsplit(url)
    local = parts.scheme in ("file", "data", "blob") or parts.hostname in ("localhost", "127.0.0.1")
    return not local


# Not per session: Playwright keeps an event loop running, which would break later asyncio tests.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    problems = []

    def refuse(route):
        problems.append(f"request for {route.request.url}")
        route.abort()

    def note(message):
        if message.type == "error":
            problems.append(message.text)

    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(30_000)
    context.route(is_outside, refuse)
    context.on("console", note)
    context.on("weberror", lambda error: problems.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert problems == []
