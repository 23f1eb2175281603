import os
from contextlib import closing

import pytest

SIZES = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1280, "height": 720}}


@pytest.fixture
def page(browser):
    with closing(browser.new_context()) as context:
        yield context.new_page()


@pytest.fixture
def photograph():
    """Return a function that checks that a page fits each screen, and saves its pictures if SCREENSHOTS is set."""

    def photograph(page, name):
        for screen, size in SIZES.items():
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{name}-{screen}.png", full_page=True)

    return photograph
