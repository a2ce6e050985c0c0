"""Results have a short text form, and an HTML form in which the user's text stays text."""

import pytest
from support.treebank import make_trip_sentence, write_file

MAX_REPR_LENGTH = 1000


@pytest.mark.slow
def test_results_are_short_and_have_an_html_table(demo_db):
    with demo_db as db:
        results = [db.info(), db.features(), db.cluster("kmeans", k=5), db.classify()]
    for result in results:
        assert len(repr(result)) < MAX_REPR_LENGTH
        assert "<table" in result._repr_html_()


def test_markup_in_a_corpus_is_escaped(db, tmp_path):
    result = db.ingest(write_file(tmp_path / "<b>.conllu", make_trip_sentence("<i>Ulm")), corpus="c")
    assert "&lt;b&gt;.conllu" in result._repr_html_()
    for shown_result in (db.features(weighting="counts"), db.examples("nach")):
        assert "&lt;i&gt;Ulm" in shown_result._repr_html_()
