"""The report's named senses, in a real browser."""

import re
import shlex

import pytest
from playwright.sync_api import expect
from support.browser import CHROMIUM, assert_explorer_shows, list_layout_faults, open_report, search_preposition
from support.labels import add_misc_label
from support.treebank import make_trip_sentence, write_file

import prepdb

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]

# The genre, preposition, sense and number of the sentences. The object of each names its genre and its sense.
SENTENCE_GROUPS = [
    ("fiction", "über", "Topic", 3),
    ("fiction", "über", "Path", 20),
    ("law", "über", "Topic", 76),
    ("law", "über", "Time", 1),
    ("law", "wegen", "Explanation", 1),
]


@pytest.fixture(scope="module")
def tagged_db(tmp_path_factory, tiny_model):
    """A store whose tags equal its labels, since the run was trained on all of them."""
    directory = tmp_path_factory.mktemp("senses")
    sentences = [
        f"# genre = {genre}\n{add_misc_label(make_trip_sentence(f'{genre}{sense}{index}', preposition), sense)}"
        for genre, preposition, sense, count in SENTENCE_GROUPS
        for index in range(count)
    ]
    db = prepdb.open(directory / "store")
    db.ingest(write_file(directory / "texts.conllu", "".join(sentences)), corpus="texts", language="de")
    for genre in ("fiction", "law"):
        db.subcorpus(genre, f"genre = '{genre}'")
    db.add_labels("mine", column="Sense", corpus="texts")
    db.tag(corpus="texts", model=tiny_model, labels="mine")
    return db


@pytest.fixture(scope="module")
def page(browser, tagged_db):
    with open_report(browser, tagged_db.report(corpus="texts"), width=390) as page:
        yield page


def get_bar(page, section, name):
    return page.locator(section).get_by_role("button", name=re.compile(f"^{name} "))


def assert_sentences_have_objects(page, prefix, count):
    pattern = re.compile(f"^Sie reist über {prefix}")
    expect(page.locator(".sentence-panel li")).to_have_text(count * [pattern])
    expect(page.locator(".sentence-panel li").first).to_be_in_viewport()


def test_overview_says_what_was_found_and_tagged(page):
    overview = page.locator("#overview")
    expect(overview).to_contain_text("über (99%), wegen (1%)")
    expect(overview).to_contain_text("Topic (78%), Path (20%)")
    expect(overview).to_contain_text("read all 101 uses of 2 prepositions")
    expect(overview).to_contain_text("of the tags are right, against")


def test_trust_has_the_scores_of_senses_and_explains_terms(tagged_db, page):
    accuracy, baseline = tagged_db.sql("SELECT value, baseline FROM label_scores WHERE measure = 'accuracy'").row(0)
    cells = page.locator("#trust tr", has_text="Accuracy").locator("td").all_text_contents()
    assert cells[:4] == ["mine, cross-validated", "Accuracy", f"{accuracy:.2f}", f"{baseline:.2f}, commonest sense"]
    assert {"Read", "SNACS", "Senses and classes"} <= set(page.locator("#trust dt").all_text_contents())


def test_click_on_a_subcorpus_bar_shows_its_sentences(cli, tagged_db, page):
    search_preposition(page, "über")
    get_bar(page, "#explorer", "fiction: Topic").click()
    assert_sentences_have_objects(page, "fictionTopic", 3)
    assert page.url.endswith("#preposition=%C3%BCber&sense=Topic&subcorpus=fiction")
    expect(page.locator(".sentence-panel")).to_contain_text("3 of the 23 read")
    expect(page.locator("#explorer dd").first).to_contain_text("genre = 'fiction': 23 sentences with 115 tokens")
    command = shlex.split(page.locator(".sentence-panel code").inner_text())
    assert command[2] == tagged_db.store.directory.name  # a shared page reveals no absolute path
    assert cli(command[1], tagged_db.store.directory, *command[3:]).stdout.count("fictionTopic") >= 3

    page.reload()
    assert_sentences_have_objects(page, "fictionTopic", 3)


def test_sentences_are_reached_by_keyboard(page):
    search_preposition(page, "über")
    page.evaluate("waitForFigures()")
    page.keyboard.press("Tab")
    expect(get_bar(page, "#explorer", "whole corpus: Path")).to_be_focused()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert_sentences_have_objects(page, "fictionPath", 5)
    expect(get_bar(page, "#explorer", "fiction: Path")).to_be_focused()

    page.get_by_label("Subcorpus").press("l")
    expect(page.locator(".sentence-panel")).to_contain_text("None of the uses")
    page.get_by_label("Sense", exact=True).press("ArrowDown")
    assert_sentences_have_objects(page, "lawTime", 1)


def test_sense_under_two_percent_has_sentences(page):
    search_preposition(page, "wegen")
    page.locator("#senses .card", has_text="Time").get_by_role("link", name="über 1% of 100").press("Enter")
    assert_explorer_shows(page, "über")
    assert_sentences_have_objects(page, "lawTime", 1)
    page.locator("#explorer .card-title").get_by_role("link", name="Time").press("Enter")
    expect(page.locator("#senses .card:focus")).to_contain_text("Time")


def test_bar_of_a_preposition_opens_its_sentences(page):
    get_bar(page, "#senses", "über: Path").click()
    expect(page.locator(".sentence-panel h3")).to_have_text("über as Path in the whole corpus")
    expect(page.locator(".sentence-panel h3")).to_be_in_viewport()


def test_chip_from_one_use_shows_its_count(page):
    assert page.locator("#senses .card .chip", has_text="wegen").text_content() == "wegen 100% of 1"


def test_nothing_is_cut_off_at_phone_width(page):
    assert list_layout_faults(page) == []


def test_displayed_sql_runs(tagged_db, page):
    for statement in set(page.locator("pre").all_text_contents()):
        tagged_db.sql(statement)
