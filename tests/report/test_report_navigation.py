"""The report's search, addresses and history, in a real browser."""

import pytest
from playwright.sync_api import expect
from support.browser import (
    CHROMIUM,
    assert_explorer_shows,
    get_explorer_heading,
    open_report,
    search_preposition,
    wait_for_figures,
)
from support.treebank import make_phrase_sentence, make_sentence, write_file

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]


def open_fragment(page, fragment):
    page.goto(f"{page.url.partition('#')[0]}#{fragment}")
    wait_for_figures(page)


def get_fragment(page):
    return page.evaluate("decodeURIComponent(location.hash)")


def wait_for_scroll_position(page, expected):
    page.wait_for_function("expected => Math.abs(scrollY - expected) <= 1", arg=expected, timeout=10_000)


def test_search_resolves_spellings(demo_page):
    expected_by_query = {
        "im": "in",
        "Ueber": "über",
        "ins": "in",
        "zur": "zu",
        "auf Grund": "aufgrund",
        "gemass": "gemäß",
        "darauf": "auf",
        "zwisch": "zwischen",
        "an": "an",
    }
    for query, expected in expected_by_query.items():
        search_preposition(demo_page, query, expected)
    search_box = demo_page.get_by_label("Search")
    search_box.press_sequentially("xyz")
    expect(demo_page.get_by_role("status")).to_contain_text("no preposition")
    demo_page.keyboard.press("Tab")
    expect(search_box).not_to_be_focused()


def test_search_knows_spellings_from_the_corpus_and_the_lexicon(browser, db, tmp_path):
    polish_sentence = make_sentence("idzie/iść/VERB ze/z/ADP szkoły/szkoła/NOUN", "0:root 3:case 1:obl", xpos=False)
    sentences = polish_sentence + 2 * make_phrase_sentence("przez", "las", "iść")
    db.ingest(write_file(tmp_path / "a", sentences), language="pl")
    db.add_lexicon(write_file(tmp_path / "lexicon.csv", "pzez,przez\n"))
    with open_report(browser, db.report()) as page:
        search_preposition(page, "ze", "z")
        search_preposition(page, "pzez", "przez")


def test_address_is_resolved_like_a_search(demo_page):
    for name, expected in {"Über": "über", "zum": "zu", "auf%20Grund": "aufgrund"}.items():
        open_fragment(demo_page, f"preposition={name}")
        assert_explorer_shows(demo_page, expected)
        expect(get_explorer_heading(demo_page)).to_be_in_viewport()
        assert get_fragment(demo_page) == f"#preposition={expected}"


def test_unknown_address_is_reported(demo_page):
    notice = demo_page.get_by_role("alert")
    expected_by_fragment = {
        "nowhere": "no section “nowhere”",
        "class=9999": "no class “9999”",
        "sense=%3Cb%3E": "no sense “<b>”",
        "preposition=in&subcorpus=poems": "no subcorpus “poems”",
        "maps&map=0x0": "no map “0x0”",
        "prepositon=in": "no setting “prepositon”",
    }
    for fragment, expected in expected_by_fragment.items():
        open_fragment(demo_page, fragment)
        expect(notice).to_contain_text(expected)
        expect(notice).to_be_in_viewport()
    open_fragment(demo_page, "preposition=nahc")
    expect(demo_page.get_by_text("no preposition “nahc”")).to_be_in_viewport()
    expect(get_explorer_heading(demo_page)).to_have_count(0)
    expect(notice).to_be_empty()


def test_address_holds_every_choice(browser, demo_report_path):
    with open_report(browser, demo_report_path) as page:
        search_preposition(page, "nach")
        page.get_by_label("Gold standard").press("ArrowUp")
        page.get_by_label("Grid", exact=True).press("ArrowDown")
        grid = page.get_by_label("Grid", exact=True).input_value()
        page.locator("nav").get_by_role("link", name="Corpus").press("Enter")
        expect(page.locator("#corpus")).to_be_focused()
        fragment = get_fragment(page)
        assert fragment == f"#corpus&preposition=nach&gold=de-coarse&map={grid}"

        page.goto("about:blank")
        page.goto(demo_report_path.as_uri() + fragment)
        assert_explorer_shows(page, "nach")
        expect(page.locator("#corpus h2")).to_be_in_viewport()
        expect(page.locator("#trust figure").first).to_have_attribute("data-variant", "de-coarse")
        expect(page.locator("figure[data-name=map]")).to_have_attribute("data-variant", grid)


def test_back_and_reload_restore_the_view(browser, demo_report_path):
    with open_report(browser, demo_report_path, width=390) as page:
        page.locator("#classes .unstable summary").press("Enter")
        class_chip = page.locator("#classes .unstable .chip").last
        class_chip.focus()
        class_position = page.evaluate("scrollY")
        page.keyboard.press("Enter")
        expect(get_explorer_heading(page)).to_be_focused()

        search_preposition(page, "nach")
        neighbour_chip = page.locator("#explorer .chip[title]").first
        neighbour_chip.focus()
        neighbour, neighbour_position = neighbour_chip.inner_text(), page.evaluate("scrollY")
        page.keyboard.press("Enter")
        assert_explorer_shows(page, neighbour)

        page.go_back()
        assert_explorer_shows(page, "nach")
        wait_for_scroll_position(page, neighbour_position)
        expect(neighbour_chip).to_be_focused()
        page.reload()
        wait_for_scroll_position(page, neighbour_position)
        page.go_back()
        page.go_back()
        assert_explorer_shows(page, "in")
        wait_for_scroll_position(page, class_position)
        expect(class_chip).to_be_focused()
