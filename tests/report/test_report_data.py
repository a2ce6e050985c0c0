"""The data that the report embeds, which needs no browser."""

import json
import re

import pytest
from support.treebank import make_phrase_sentence, make_sentence, write_file

pytestmark = pytest.mark.slow


def read_sketch_rows(report_path):
    report_data = json.loads(re.search(r'id="data">(.*?)</script>', report_path.read_text(), re.DOTALL)[1])
    return [tuple(row) for row in report_data["tables"]["sketches"]["rows"]]


def read_sketch_counts(report_path, relation):
    return {feature: count for _, name, feature, count, _ in read_sketch_rows(report_path) if name == relation}


def test_repeated_report_follows_the_corpus_and_its_feature_sets(db, tmp_path):
    db.ingest(write_file(tmp_path / "a", 2 * make_phrase_sentence("nach", "Ulm", "gehen")), corpus="c", language="de")
    first_page = db.report().read_text()
    assert db.report().read_text() == first_page

    for feature in ("first", "second"):
        db.define_features("mine", f"SELECT preposition, '{feature}' AS feature, 1 AS count FROM occurrences")
        assert read_sketch_counts(db.report(), "mine") == {feature: 2}
    db.remove(features="mine")
    assert read_sketch_counts(db.report(), "mine") == {}

    db.ingest(write_file(tmp_path / "b", 3 * make_phrase_sentence("nach", "Bonn", "gehen")), corpus="c", language="de")
    assert read_sketch_counts(db.report(), "nouns-dep") == {"Ulm": 2, "Bonn": 3}


def test_sketches_with_tied_scores_and_units_equal_those_of_the_macro(db, tmp_path):
    tied_sentences = [make_phrase_sentence("auf", f"Ort{index}", "gehen") for index in range(13)]
    unit_sentence = make_sentence(
        "gehen//VVFIN im//APPRART Hinblick//NN auf//APPR Ort1//NN", "0:root 3:case 1:obl 5:case 3:nmod"
    )
    db.ingest(write_file(tmp_path / "a", 2 * "".join(tied_sentences) + 3 * unit_sentence), corpus="c", language="de")
    report_rows = read_sketch_rows(db.report())
    for preposition in ("auf", "im Hinblick auf"):
        sketch = db.sql(f"SELECT relation, feature, count, round(log_dice, 1) FROM sketch('c', '{preposition}')")
        assert len(sketch) > 1
        assert sorted(row[1:] for row in report_rows if row[0] == preposition) == sorted(sketch.rows())
