"""The report, in a real browser. The other modules here cover its figures, navigation and senses."""

import shlex

import pytest
from playwright.sync_api import expect
from support.browser import (
    CHROMIUM,
    assert_explorer_shows,
    get_explorer_heading,
    list_layout_faults,
    open_report,
    search_preposition,
    select_preposition,
)
from support.treebank import make_phrase_sentence, make_planted_corpus, make_sentence, make_trip_sentence, write_file

import prepdb
from prepdb.ingest.relations import RELATIONS_IN_DISPLAY_ORDER

MARKUP_TEXT = "</script><img src=x onerror=alert(1)><!--$style&amp;"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]


def test_collocate_columns_follow_the_declared_relations(demo_page):
    select_preposition(demo_page, "mit")
    headings = demo_page.locator("#explorer .collocate-grid h3").all_text_contents()
    assert len(headings) > 2
    assert headings == [relation.label for relation in RELATIONS_IN_DISPLAY_ORDER if relation.label in headings]


def test_classes_and_prepositions_link_to_each_other(module_demo_db, demo_page):
    class_number, share = module_demo_db.sql(
        "SELECT class, share FROM senses JOIN class_summaries USING (class) WHERE preposition = 'vor' "
        "ORDER BY class_summaries.stability LIMIT 1"
    ).row(0)
    class_count = module_demo_db.sql("SELECT count(*) FROM class_summaries").item()
    assert demo_page.locator("#classes .card").count() == class_count
    unstable_count = module_demo_db.sql("SELECT count(*) FROM class_summaries WHERE stability < 0.5").item()
    assert demo_page.locator("#classes .unstable .card").count() == unstable_count > 0

    select_preposition(demo_page, "vor")
    demo_page.evaluate("document.querySelectorAll('#explorer details').forEach(details => details.open = true)")
    class_link = demo_page.locator("#explorer").get_by_role("link", name=f"class {class_number}", exact=True)
    assert class_link.locator("..").inner_text().startswith(f"{share:.0%}")
    class_link.click()
    class_card = demo_page.locator("#classes .card:focus")
    expect(class_card).to_be_in_viewport()
    class_card.get_by_role("link", name=f"vor {share:.0%}").click()
    expect(get_explorer_heading(demo_page)).to_be_in_viewport()


def test_reliability_and_terms_are_explained(module_demo_db, demo_page):
    header = demo_page.locator("header").inner_text()
    occurrence_count = module_demo_db.sql("SELECT sum(count) FROM prepositions").item()
    assert "model-written" in header
    assert f"{occurrence_count:,} counted occurrences of" in header
    assert "Do not rely on these classes" in demo_page.locator("#classes .verdict").inner_text()
    terms = demo_page.locator("#trust dt").all_text_contents()
    assert {"de-coarse", "Classes: F", "Frequency alone, tuned", "Shuffled", "All in one class"} <= set(terms)
    assert "guided the design" in demo_page.locator("#trust dd").nth(terms.index("de-fine")).inner_text()


def test_explorer_works_at_phone_width(browser, module_demo_db, demo_report_path):
    sense_count = len(module_demo_db.sql("FROM senses WHERE preposition = 'über'"))
    nearest_neighbour = module_demo_db.sql("FROM neighbours('sample', 'über', n := 1)")["neighbour"].item()
    with open_report(browser, demo_report_path, width=390) as page:
        select_preposition(page, "über")
        keywords = page.locator("#explorer mark").all_text_contents()
        assert {keyword.lower().rstrip("smn") for keyword in keywords} == {"über"}
        assert page.locator("#explorer .share-bar").count() == sense_count
        page.locator("#explorer .chip").first.click()
        assert_explorer_shows(page, nearest_neighbour)


def test_markup_in_a_corpus_is_shown_as_text(browser, db, tmp_path):
    markup_preposition = f"x{MARKUP_TEXT}"
    sentences = [
        make_trip_sentence("@", "%").replace("@", noun).replace("%", preposition)
        for preposition in ("nach", "aus", markup_preposition)
        for noun in (MARKUP_TEXT, "Ulm", preposition)
    ]
    db.ingest(write_file(tmp_path / "a", "".join(sentences * 7) + "1\tbroken\n"), corpus=MARKUP_TEXT)
    db.cluster("kmeans", k=2)
    with open_report(browser, db.report(tmp_path / "output" / "custom.html")) as page:
        assert page.title() == f"Prepositions in {MARKUP_TEXT}"
        select_preposition(page, markup_preposition.lower())
        assert markup_preposition in page.locator("#explorer .collocate-grid").inner_text()
        assert page.locator("#explorer mark").first.inner_text() == markup_preposition
        expect(page.locator("#maps").get_by_role("button", name=markup_preposition.lower())).to_have_count(1)
        assert page.locator("img").count() == 0
        assert "wrong column count" in page.locator("#corpus").inner_text()
        assert "prepdb classify" in page.locator("#classes").inner_text()


def test_stale_results_are_not_shown(browser, demo_db, tmp_path):
    demo_db.ingest(write_file(tmp_path / "addition", make_trip_sentence("Ulm")), corpus="sample")
    with open_report(browser, demo_db.report()) as page:
        assert page.locator("figure").count() == 0
        assert "The corpus has changed" in page.locator("#classes").inner_text()


def test_corpus_too_small_to_cluster_has_an_explorer(browser, db, tmp_path):
    result = db.run(write_file(tmp_path / "a", make_trip_sentence("Ulm")))
    assert len(result.skipped) == 3
    with open_report(browser, result.report) as page:
        assert page.locator("#explorer mark").all_text_contents() == ["nach"]


def test_japanese_corpus_has_classes_but_no_scores(browser, db, shared):
    db.ingest(shared / "corpora/treebanks/ja-gsd.conllu.zst")
    db.classify()
    with open_report(browser, db.report()) as page:
        select_preposition(page, "について")
        assert set(page.locator("#explorer mark").all_text_contents()) == {"について"}
        assert page.locator("#classes .card").count() > 1
        assert page.locator("#grammar .chip", has_text="について").count() == 1
        assert "gold add" in page.locator("#trust").inner_text()


def test_unclassified_and_complex_prepositions_are_explorable(browser, db, tmp_path):
    long_noun = "Grundstücksverkehrsgenehmigungszuständigkeitsübertragungsverordnung"
    rare_prepositions = [f"x{first}{second}" for first in "abcdefghijkl" for second in "abcdefghij"]
    rare_sentences = "".join(make_phrase_sentence(preposition, long_noun, "gehen") for preposition in rare_prepositions)
    unit_sentence = make_sentence(
        "gehen//VVFIN im//APPRART Hinblick//NN auf//APPR Ulm//NE", "0:root 3:case 1:obl 5:case 3:nmod"
    )
    db.ingest(write_file(tmp_path / "a", make_planted_corpus() + 2 * rare_sentences + unit_sentence), language="de")
    db.classify()
    db.study("polysemy")
    with open_report(browser, db.report(), width=1366) as page:
        assert page.locator("span.chip").count() == 0
        select_preposition(page, rare_prepositions[-1])
        assert "It is in no class" in page.locator("#explorer .note").inner_text()
        assert page.locator("#explorer mark").all_text_contents() == 2 * [rare_prepositions[-1]]
        collocate = page.locator("#explorer .collocate-grid span", has_text=long_noun).first
        assert collocate.evaluate("element => element.scrollWidth <= element.clientWidth")

        page.locator("#grammar").get_by_role("link", name="im Hinblick auf 1").click()
        assert_explorer_shows(page, "im Hinblick auf")
        assert page.locator("#explorer mark").all_text_contents() == ["im Hinblick auf"]
        for study in ("polysemy", "classification"):
            note = page.locator(f"#{study} .note").inner_text()
            assert "prepdb gold add" in note
            assert note.index("prepdb gold add") < note.index("prepdb study")
        government_rows = db.government(limit=200)["governor", "strength"].rows()
        expected_governors = [governor for governor, strength in government_rows if strength]
        assert page.locator("#grammar tr td:first-child").all_text_contents() == expected_governors


def test_nothing_is_cut_off_at_phone_width(browser, demo_report_path):
    with open_report(browser, demo_report_path, width=390) as page:
        assert list_layout_faults(page) == []


def test_sketch_equals_that_of_the_macro(module_demo_db, demo_page):
    select_preposition(demo_page, "mit")
    items = demo_page.locator("#explorer .collocate-grid li").evaluate_all(
        "items => items.map(item => [...item.children].map(cell => cell.textContent))"
    )
    sketch = module_demo_db.sql("SELECT feature, count, log_dice FROM sketch('sample', 'mit')")
    assert len(sketch) > 10
    assert sorted(items) == sorted([feature, str(count), f"{score:.1f}"] for feature, count, score in sketch.rows())


def make_governed_sentences(governor, preposition, count):
    """Return `count` sentences in which `governor`, a `form/lemma/tag`, takes `preposition` with different objects."""
    label = "nmod" if governor.endswith("NN") else "obl"
    return "".join(
        make_sentence(f"{governor} {preposition}//APPR Ort{index}//NN", f"0:root 3:case 1:{label}")
        for index in range(count)
    )


@pytest.fixture(scope="module")
def government_page(browser, tmp_path_factory):
    """The report on 210 verbs with `mit`, which all outrank the pairs of `in`, and on counts that seem to conflict."""
    directory = tmp_path_factory.mktemp("government")
    pronominal_sentence = make_sentence("darauf//PAV hinweisen//VVFIN", "2:obl 0:root")
    unit_sentence = make_sentence("gehen//VVFIN mithilfe//APPR von//APPR Ulm//NE", "0:root 4:case 4:case 1:obl")
    sentences = [
        *(make_governed_sentences(f"tun{index}//VVFIN", "mit", 20) for index in range(210)),
        *(make_governed_sentences(f"sein{index}//VVFIN", "in", 2) for index in range(3000)),
        make_governed_sentences("wohnen//VVFIN", "in", 3),
        make_governed_sentences("hinweisen//VVFIN", "auf", 4) + 6 * pronominal_sentence,
        make_governed_sentences("nachdenken//VVFIN", "über", 5),
        make_governed_sentences("Nachdenken/nachdenken/NN", "über", 3),
        make_governed_sentences("Weg//NN", "nach", 3),
        2 * unit_sentence,
    ]
    db = prepdb.open(directory / "store")
    db.ingest(write_file(directory / "a", "".join(sentences)), language="de")
    with open_report(browser, db.report()) as page:
        yield page


def read_governor_rows(page):
    return page.locator(".governors tr:has(td)").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def test_each_preposition_has_its_own_governors(government_page):
    assert "wohnen" not in government_page.locator("#grammar").text_content()
    search_preposition(government_page, "in")
    assert [row[0] for row in read_governor_rows(government_page)] == ["wohnen"]
    search_preposition(government_page, "mit")
    listed_count = len(read_governor_rows(government_page))
    expect(government_page.locator(".governors")).to_contain_text("210 words take it more often than chance")
    expect(government_page.locator(".governors")).to_contain_text(f"These {listed_count} are the strongest")


def test_governors_are_filtered_by_word_class(government_page):
    search_preposition(government_page, "über")
    assert [row[:2] for row in read_governor_rows(government_page)] == [["nachdenken", "verb"], ["nachdenken", "noun"]]
    word_class_select = government_page.get_by_label("Word class")
    word_class_select.press("n")
    assert [row[:2] for row in read_governor_rows(government_page)] == [["nachdenken", "noun"]]
    assert government_page.url.endswith("#preposition=%C3%BCber&governors=noun")
    word_class_select.press("ArrowDown")
    expect(government_page.locator(".governors")).to_contain_text("No adjective takes it")
    expect(word_class_select).to_be_focused()


def test_differing_counts_are_reconciled(government_page):
    explorer = government_page.locator("#explorer")
    search_preposition(government_page, "auf")
    [[governor, _, _, use_count, adverb_count, *_]] = read_governor_rows(government_page)
    assert (governor, use_count, adverb_count) == ("hinweisen", "10", "6")
    assert explorer.locator("li:has(> span:text-is('hinweisen')) > span").nth(1).inner_text() == "4"
    expect(explorer).to_contain_text("the sketch leaves out pronominal adverbs")

    search_preposition(government_page, "mithilfe")
    expect(explorer).to_contain_text("In 2 of these, it is part of a complex preposition, such as mit Hilfe von.")
    entry_count = explorer.get_by_label("Preposition", exact=True).locator("option").count()
    expect(explorer).to_contain_text(f"{entry_count} entries: the {entry_count - 1} prepositions of the corpus, and 1 ")
    expect(government_page.locator("header")).to_contain_text(f"of {entry_count - 1} prepositions")


def test_complex_prepositions_include_fixed_groups(browser, db, tmp_path):
    sentence = make_sentence(
        "left/leave/VERB thanks//ADP unto//ADP rain//NOUN", "0:root 4:case 2:fixed 1:obl", xpos=False
    )
    db.ingest(write_file(tmp_path / "a", 3 * sentence), language="en")
    with open_report(browser, db.report()) as page:
        assert page.locator("#grammar .chip").all_text_contents() == ["thanks unto 3"]


def test_commands_in_notes_run_as_shown(browser, cli, tmp_path):
    db = prepdb.open(tmp_path / "Anna's store")
    db.ingest(write_file(tmp_path / "a", make_planted_corpus()), corpus="first", language="de")
    db.ingest(write_file(tmp_path / "b", make_trip_sentence("Ulm")), corpus="second", language="de")
    write_file(tmp_path / "my-units.txt", "in Richtung auf\n")
    write_file(tmp_path / "classes.csv", "preposition,class\nin,a\nauf,a\nmit,b\nohne,b\n")
    with open_report(browser, db.report(corpus="first")) as page:
        commands = {tuple(shlex.split(text)[1:]) for text in page.locator(".note code").all_text_contents()}
    names = {command[0] for command in commands}
    assert names == {"tag", "classify", "lexicon", "gold", "study", "report"}
    for command in sorted(commands):
        if command[0] in {"tag", "study"}:  # These would load a model or fit hundreds of runs.
            assert (command[1], *command[-2:]) == (db.store.directory.name, "--corpus", "first")
        else:
            cli(*command)
