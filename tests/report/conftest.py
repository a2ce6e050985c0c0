"""A browser and the demo's report, which the tests of a module share.

Playwright's event loop must not outlive a module, because it would prevent later tests from starting their own.
"""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from support.browser import CHROMIUM, open_report

import prepdb


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def module_demo_db(demo_template, tmp_path_factory):
    """A copy of the demo's store that the tests of this module share, and must not change."""
    return prepdb.open(shutil.copytree(demo_template, tmp_path_factory.mktemp("report") / "demo"))


@pytest.fixture(scope="module")
def demo_report_path(module_demo_db):
    return module_demo_db.store.directory / "report.html"


@pytest.fixture(scope="module")
def demo_page(browser, demo_report_path):
    """The demo's report, loaded once. A test must not depend on its history or on the selected preposition."""
    with open_report(browser, demo_report_path) as page:
        yield page
