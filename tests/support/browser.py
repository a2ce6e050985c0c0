"""Helpers for testing the report in Chromium."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium")
DESKTOP_VIEWPORT = {"width": 1280, "height": 900}
# This function expands every list, and returns the words that are broken across lines or reach beyond the window.
# In a plot that scrolls, a word may reach as far as the chart does.
FIND_LAYOUT_FAULTS_SCRIPT = """async () => {
    document.querySelectorAll("details.collapsible").forEach(details => details.open = true);
    await waitForFigures();
    const faults = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode;
        const parent = node.parentElement;
        if (parent.closest("script, pre, option, .command") || !parent.checkVisibility()) continue;
        const scrollingPlot = parent.closest(".plot[tabindex]");
        const rightEdge = scrollingPlot?.querySelector("svg").getBoundingClientRect().right ?? innerWidth;
        for (const match of node.data.matchAll(/[\\p{L}\\d.]+/gu)) {
            const range = new Range();
            range.setStart(node, match.index);
            range.setEnd(node, match.index + match[0].length);
            const boxes = [...range.getClientRects()];
            if (boxes.length > 1 || boxes.some(box => box.left < 0 || box.right > rightEdge)) faults.push(match[0]);
        }
    }
    return faults;
}"""


@contextmanager
def open_report(browser, path, width=DESKTOP_VIEWPORT["width"]):
    """Yield a page that shows the report at `path`.

    On exit, assert that the page logged no error, requested no further file and does not scroll horizontally.
    """
    errors = []

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    def record_external_request(request):
        if not request.url.startswith(("blob:", path.as_uri())):
            errors.append(request.url)

    with browser.new_page(viewport=DESKTOP_VIEWPORT | {"width": width}) as page:
        page.on("pageerror", errors.append)
        page.on("console", record_console_error)
        page.on("request", record_external_request)
        page.goto(path.as_uri())
        wait_for_figures(page)
        assert not errors
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not errors


def wait_for_figures(page):
    page.evaluate("globalThis.waitForFigures?.()")


def get_explorer_heading(page):
    return page.locator("#explorer .preposition-heading")


def assert_explorer_shows(page, preposition):
    expect(get_explorer_heading(page)).to_have_text(re.compile(rf"^{re.escape(preposition)} [\d,]+ occ"))
    assert page.get_by_label("Preposition", exact=True).input_value() == preposition


def select_preposition(page, preposition):
    page.get_by_label("Preposition", exact=True).select_option(preposition)
    assert_explorer_shows(page, preposition)


def search_preposition(page, query, expected=None):
    """Type `query` and Enter into the search box, and assert that the explorer shows `expected`, by default `query`."""
    search_box = page.get_by_label("Search")
    search_box.press("ControlOrMeta+a")
    page.keyboard.type(query)
    expect(search_box).to_have_value(query)
    page.keyboard.press("Enter")
    assert_explorer_shows(page, expected or query)
    expect(get_explorer_heading(page)).to_be_focused()


def list_layout_faults(page):
    return page.evaluate(FIND_LAYOUT_FAULTS_SCRIPT)


def download_figure(figure, image_format="SVG"):
    with figure.page.expect_download() as download:
        figure.get_by_role("button", name=f"Save {image_format}").click()
    return download.value
