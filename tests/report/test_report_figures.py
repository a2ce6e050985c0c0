"""The report's figures, in a real browser."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import CHROMIUM, assert_explorer_shows, download_figure, open_report, wait_for_figures
from support.figures import PNG_SIGNATURE, measure_smallest_text, read_key_colors, read_svg_texts

# This function returns the texts of a plot that overlap another text or leave the frame.
FIND_COLLISIONS_SCRIPT = """plot => {
    const frame = plot.querySelector("svg").getBoundingClientRect();
    const texts = [...plot.querySelectorAll("text:not([opacity='0'])")].filter(text => text.textContent);
    const boxes = texts.map(text => text.getBoundingClientRect());
    const tolerance = 2;
    const intersects = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > tolerance
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > tolerance;
    const overflows = box => Math.max(
        frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom) > tolerance;
    const collides = box => overflows(box) || boxes.some(other => other !== box && intersects(other, box));
    return texts.filter((_, index) => collides(boxes[index])).map(text => text.textContent);
}"""
# This function returns the displayed size in pixels of the smallest text of a plot.
MEASURE_SMALLEST_TEXT_SCRIPT = """plot => Math.min(...[...plot.querySelectorAll("text")].map(text => {
    const { a, b } = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
}))"""

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]


@pytest.fixture(scope="module")
def phone_page(browser, demo_report_path):
    with open_report(browser, demo_report_path, width=390) as page:
        yield page


def get_figure(page, title):
    return page.locator("figure", has=page.get_by_role("heading", name=title)).first


def list_visible_texts(element):
    return element.locator("svg text:not([opacity='0'])").all_text_contents()


def test_figures_are_drawn_from_the_displayed_sql(module_demo_db, demo_page):
    for section, plot_count in {"trust": 2, "polysemy": 6, "classification": 3}.items():
        assert demo_page.locator(f"#{section} .plot:has(svg)").count() == plot_count, section
    for query in set(demo_page.locator("figure pre").all_text_contents()):
        assert not query.startswith("--")
        assert len(module_demo_db.sql(query))

    points = get_figure(demo_page, "Feature sets").locator(".mark-symbol.role-mark path")
    drawn_scores = points.evaluate_all(
        "paths => paths.map(({__data__: {datum}}) => [datum.series, datum.k, datum.value])"
    )
    expected_scores = module_demo_db.sql(
        "SELECT features, k, bcubed_f FROM best_thresholds WHERE method = 'nmf' AND gold = 'de-fine'"
    )
    assert sorted(map(tuple, drawn_scores)) == sorted(expected_scores.rows())


def test_saved_figure_is_complete_whatever_the_window(demo_page, phone_page):
    for figure in phone_page.locator("figure:visible").all():
        path = download_figure(figure).path()
        texts = read_svg_texts(path)
        assert figure.locator("h3").inner_text() in texts
        assert figure.locator("figcaption p").inner_text() in texts
        assert "role-legend" in path.read_text()
        assert "<image" not in path.read_text()
        assert measure_smallest_text(path) >= 8
    desktop_path, phone_path = (download_figure(get_figure(page, "Methods")).path() for page in (demo_page, phone_page))
    assert desktop_path.read_text() == phone_path.read_text()
    assert download_figure(get_figure(demo_page, "Methods"), "PNG").path().read_bytes().startswith(PNG_SIGNATURE)


def test_figures_are_legible_on_a_phone_without_overlap(phone_page):
    for figure in phone_page.locator("figure:visible").all():
        plot = figure.locator(".plot")
        has_fixed_width = figure.get_attribute("data-name") in ("map", "memberships")
        assert plot.evaluate("plot => plot.scrollWidth > plot.clientWidth") == has_fixed_width
        assert figure.get_by_text("Scroll sideways").is_visible() == has_fixed_width
        assert plot.evaluate(MEASURE_SMALLEST_TEXT_SCRIPT) >= 11.9
        assert plot.evaluate(FIND_COLLISIONS_SCRIPT) == []


def test_wide_figure_scrolls_by_keyboard_only_on_a_phone(demo_page, phone_page):
    figure = get_figure(phone_page, "Self-organising map")
    figure.get_by_label("Grid").press("Tab")
    expect(figure.locator(".plot")).to_be_focused()
    phone_page.keyboard.press("ArrowRight")
    expect(figure.locator(".plot")).not_to_have_js_property("scrollLeft", 0)
    for plot in demo_page.locator(".plot:visible").all():
        assert plot.evaluate("plot => plot.scrollWidth <= plot.clientWidth")
        assert plot.evaluate(MEASURE_SMALLEST_TEXT_SCRIPT) >= 9.9


def test_key_hides_a_series_by_keyboard_and_by_click(demo_page):
    figure = get_figure(demo_page, "1. Methods")
    checkbox = figure.get_by_role("checkbox", name="lsc", exact=True)
    checkbox.press("Space")
    expect(checkbox).not_to_be_checked()
    expect(checkbox).to_be_focused()
    assert {"lsc", "nmf"} & read_key_colors(download_figure(figure).path()).keys() == {"nmf"}
    checkbox.click()
    expect(checkbox).to_be_checked()
    assert "lsc" in read_key_colors(download_figure(figure).path())


def test_heat_map_marks_unstable_classes_and_opens_prepositions(module_demo_db, demo_page):
    senses = module_demo_db.sql(
        "SELECT preposition, class, class_summaries.stability < 0.5 FROM senses JOIN class_summaries USING (class) "
        "WHERE share >= 0.03"
    )
    cells = demo_page.locator("#maps .plot").get_by_role("button")
    labels = cells.evaluate_all("cells => cells.map(cell => cell.ariaLabel)")
    drawn_senses = [
        (match[1], int(match[2]), "(unstable)" in label)
        for label in labels
        for match in [re.match(r"(.+?) in (\d+)\. ", label)]
    ]
    assert sorted(drawn_senses) == sorted(senses.rows())
    assert "Grey classes are unstable" in get_figure(demo_page, "Memberships").inner_text()

    first_cell = demo_page.locator("#maps .plot [role=button][tabindex='0']").first
    first_cell.focus()
    for _ in range(12):
        demo_page.keyboard.press("ArrowDown")
    label = demo_page.locator(":focus").get_attribute("aria-label")
    demo_page.keyboard.press("Enter")
    assert_explorer_shows(demo_page, re.match(r"(.+?) in \d", label)[1])


def test_map_is_selected_by_keyboard_and_labels_all_members(module_demo_db, demo_page):
    members = sorted(module_demo_db.sql("SELECT prepositions FROM runs WHERE method = 'som' LIMIT 1").item())
    figure = get_figure(demo_page, "Self-organising map")
    select = figure.get_by_label("Grid")
    grids = select.evaluate("select => [...select.options].map(option => option.value)")
    assert len(grids) == 96
    for index in range(0, 95, 5):
        select.select_option(grids[index])
        select.press("ArrowDown")
        wait_for_figures(demo_page)
        grid = grids[index + 1]
        assert grid.replace("x", " × ") in figure.locator("h3").inner_text()
        words = " ".join(figure.locator(".mark-text.role-mark text").all_text_contents()).replace(",", "").split()
        assert sorted(word for word in words if not word.startswith("(")) == members, grid
        assert figure.locator(".plot").evaluate(FIND_COLLISIONS_SCRIPT) == [], grid
    assert set(module_demo_db.sql(figure.locator("pre").text_content())["grid"]) == {grid}
    assert download_figure(figure).suggested_filename == f"self-organising-map-{grid}.svg"


def test_printing_to_a4_keeps_every_preposition(browser, module_demo_db, demo_report_path):
    prepositions = set(
        module_demo_db.sql("SELECT preposition FROM predicted_senses WHERE gold = 'de-fine'").to_series()
    )
    page_width, page_height = 718, 1047  # A4 with margins of 1 cm, in pixels
    with open_report(browser, demo_report_path) as page:
        page.emulate_media(media="print")
        page.set_viewport_size({"width": page_width, "height": page_height})
        wait_for_figures(page)
        assert prepositions <= set(list_visible_texts(get_figure(page, "Predicted number of senses")))
        for figure in page.locator("figure:visible").all():
            box = figure.locator(".plot svg").bounding_box()
            assert box["x"] + box["width"] <= page_width
            assert figure.bounding_box()["height"] <= page_height
