import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

NAMES = (os.environ.get("DEMUR_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome")


@contextmanager
def open_page(width=1100):
    """Give a page in a real browser, and fail on any dialog, script error or blocked content."""
    if (program := next(filter(None, map(shutil.which, NAMES)), None)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome was found")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page, troubles = browser.new_page(viewport={"width": width, "height": 900}), []
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on(
            "console", lambda line: "Security Policy" in line.text and troubles.append(line.text)
        )
        yield page
        browser.close()
    assert troubles == []


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
