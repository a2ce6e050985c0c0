"""Tests of `classify` without the encoder."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.planted_senses import MINIMAL_CORPORA, ingest_planted_corpus
from support.treebank import (
    PLANTED_SENSES,
    make_phrase_sentence,
    make_planted_corpus,
    make_sentence,
    make_trip_sentence,
    make_trip_sentences,
    write_file,
)

import prepdb
from prepdb import PrepdbError
from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.runs.sense_runs import SENSE_VIEWS


def read_sense_views(db):
    return {view: db.sql(f"FROM {view} ORDER BY ALL") for view in SENSE_VIEWS}


def copy_store(source_directory, parent_directory, limits=DEFAULT_LIMITS):
    return prepdb.open(shutil.copytree(source_directory, parent_directory / "copy"), limits=limits)


def find_temporal_class(db):
    return db.sql("SELECT arg_max(class, share) FROM senses WHERE preposition = 'seit'").item()


def get_temporal_share(result, preposition):
    return result.senses.filter(pl.col("label").str.starts_with("Zeit"), preposition=preposition)["share"].sum()


@pytest.fixture(scope="module")
def planted_template(build_store_once):
    return build_store_once("planted", ingest_planted_corpus)


@pytest.fixture(scope="module")
def planted_run(planted_template, tmp_path_factory):
    """A store with the planted corpus, and the result of classifying it."""
    db = copy_store(planted_template, tmp_path_factory.mktemp("planted"))
    return db, db.classify()


@pytest.fixture(scope="module")
def sample_run(sample_template, tmp_path_factory):
    """A store with the bundled sample, and the result of classifying it."""
    db = copy_store(sample_template, tmp_path_factory.mktemp("classified"))
    return db, db.classify()


@pytest.mark.slow
def test_occurrences_with_different_meanings_never_share_a_class(planted_run):
    db, _ = planted_run
    meanings = db.sql(
        "SELECT class, list(DISTINCT regexp_extract(governor, '^(.*)en', 1)) AS meanings "
        "FROM occurrence_classes WHERE class IS NOT NULL GROUP BY class"
    )["meanings"]
    assert meanings.list.len().max() == 1
    assert set(meanings.list.first()) == {"zeit", "ort", "recht"}


def test_planted_classes_are_recovered(planted_run):
    _, result = planted_run
    classes = {label[:3]: set(members) for label, members in result.classes["label", "members"].rows()}
    assert len(result.classes) == 3
    assert classes == {"Zei": {"nach", "vor", "seit"}, "Ort": {"nach", "gen"}, "Rec": {"vor", "laut"}}


def test_polysemy_equals_the_number_of_planted_meanings(planted_run):
    _, result = planted_run
    expected = {preposition: len(meanings.split()) for preposition, meanings in PLANTED_SENSES.items()}
    assert dict(result.polysemy["preposition", "polysemy"].rows()) == pytest.approx(expected, abs=0.1)


def test_fixed_phrases_are_listed_and_excluded_from_senses(planted_run):
    db, result = planted_run
    phrases = {row["phrase"]: row for row in result.fixed_phrases.to_dicts()}
    assert phrases.keys() == {"vor allem", "nach Ort0"}
    assert (phrases["vor allem"]["occurrences"], phrases["vor allem"]["share"]) == (300, 300 / 1100)
    classes = db.sql("SELECT DISTINCT class, fixed_phrase FROM occurrence_classes WHERE object = 'alle'")
    assert classes.rows() == [(None, True)]
    assert get_temporal_share(result, "vor") == pytest.approx(0.5)


def test_years_are_normalized_to_one_word_and_classified(planted_run):
    db, _ = planted_run
    assert "<year>" in db.sql("FROM class_words WHERE preposition = 'seit'")["word"]
    assert db.sql("FROM occurrence_classes WHERE object LIKE '19__'")["class"].count() == 100


def test_run_is_unscored_without_an_applicable_gold_standard(planted_run):
    _, result = planted_run
    assert result.headlines.is_empty()
    assert any("No gold standard" in note for note in result.notes)


@pytest.mark.slow
def test_shares_match_the_occurrences_and_scores_are_in_range(sample_run):
    db, _ = sample_run
    shares = db.sql(
        "SELECT share, coalesce(count / sum(count) OVER (PARTITION BY preposition), 0) AS expected FROM senses "
        "FULL JOIN (SELECT preposition, class, count(*) AS count FROM occurrence_classes "
        "WHERE class IS NOT NULL GROUP BY ALL) USING (preposition, class)"
    )
    np.testing.assert_allclose(shares["share"], shares["expected"])
    np.testing.assert_allclose(db.sql("SELECT sum(weight) AS total FROM classes GROUP BY preposition")["total"], 1)
    assert db.sql("FROM polysemy WHERE polysemy NOT BETWEEN 1 AND senses + 1e-6").is_empty()
    assert db.sql("FROM occurrence_classes WHERE confidence NOT BETWEEN 0 AND 1").is_empty()
    assert db.sql("FROM class_summaries WHERE stability NOT BETWEEN 0 AND 1").is_empty()


def test_stored_run_matches_the_classes_and_has_untuned_scores_with_intervals(sample_run):
    db, result = sample_run
    assert_frame_equal(
        db.sql("SELECT run, class, preposition, weight FROM classes ORDER BY ALL"),
        db.sql("SELECT run, cluster AS class, preposition, weight FROM memberships ORDER BY ALL"),
        check_dtypes=False,
    )
    score = result.headlines.filter(gold="de-fine", measure="bcubed_f").row(0, named=True)
    assert not score["tuned"]
    assert score["value"] > score["shuffled"] and score["p_value"] < 0.05
    assert score["samples_low"] < score["samples_high"]


@pytest.mark.slow
def test_classes_do_not_depend_on_gold_standards(sample_run, sample):
    expected = read_sense_views(sample_run[0])
    sample.sql("DELETE FROM gold", write=True)
    assert sample.classify().headlines.is_empty()
    for view, rows in read_sense_views(sample).items():
        assert_frame_equal(rows, expected[view])


@pytest.mark.slow
def test_repeated_run_is_reused_and_another_seed_replaces_the_classes(sample_run, tmp_path):
    original_db, first_result = sample_run
    db = copy_store(original_db.store.directory, tmp_path)
    count_query = "SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM scores), (SELECT count(*) FROM headlines)"
    expected_counts, expected_views = db.sql(count_query).rows(), read_sense_views(db)
    assert db.classify().run == first_result.run
    assert db.sql(count_query).rows() == expected_counts
    assert all(rows.equals(expected_views[view]) for view, rows in read_sense_views(db).items())
    second_run = db.classify(seed=1).run
    assert second_run != first_result.run
    assert all(set(rows["run"]) <= {second_run} for rows in read_sense_views(db).values())


@pytest.mark.slow
def test_subcorpus_and_named_prepositions_restrict_the_run(sample):
    sample.subcorpus("news", "file LIKE '%news%'")
    result = sample.classify(corpus="news", prepositions="In, nach,mit")
    assert set(result.polysemy["preposition"]) == {"in", "nach", "mit"}
    occurrences = sample.sql("FROM occurrence_classes")
    assert len(occurrences) == result.polysemy["frequency"].sum()
    assert occurrences["file"].str.contains("news").all()


@pytest.mark.slow
def test_corpus_above_the_limits_is_sampled_but_fully_classified(planted_template, tmp_path):
    db = copy_store(planted_template, tmp_path, Limits(max_induction_rows=500, max_clustered_rows=300))
    result = db.classify()
    assert result.fixed_phrases.filter(phrase="vor allem")["occurrences"].to_list() == [300]
    assert get_temporal_share(result, "vor") == pytest.approx(0.5, abs=0.1)
    assert db.sql("FROM occurrence_classes WHERE preposition = 'vor'")["class"].count() == 800


@pytest.mark.slow
@pytest.mark.parametrize("text", MINIMAL_CORPORA)
def test_minimal_corpora_are_classified(db, tmp_path, text):
    db.ingest(write_file(tmp_path / "tiny.conllu", text))
    result = db.classify()
    assert result.senses["preposition"].n_unique() == len(db.sql("FROM prepositions"))
    assert result.polysemy["polysemy"].is_finite().all()
    assert result.classes["stability"].is_between(0, 1).all()


@pytest.mark.parametrize(
    "text",
    [make_trip_sentences(50), make_trip_sentence("Bonn"), make_sentence("Ja//ADV", "0:root")],
    ids=["one preposition", "one occurrence", "no occurrence"],
)
def test_insufficient_data_raises_and_stores_no_run(db, tmp_path, text):
    db.ingest(write_file(tmp_path / "tiny.conllu", text))
    with pytest.raises(PrepdbError, match=r"too little data to classify.*Add more text"):
        db.classify()
    assert db.sql("FROM runs").is_empty()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"seed": -1}, "seed"), ({"gold": "de-fien"}, "de-fine"), ({"prepositions": "in,nahc"}, "nach")],
)
def test_invalid_options_name_the_remedy(sample_run, options, message):
    db, _ = sample_run
    with pytest.raises(PrepdbError, match=message):
        db.classify(**options)


@pytest.mark.slow
def test_later_runs_inherit_a_class_name(planted_run, tmp_path, cli):
    db = copy_store(planted_run[0].store.directory, tmp_path)
    cli("name", db.store.directory, find_temporal_class(db), "time")
    with pytest.raises(PrepdbError, match="already"):
        db.name_class(find_temporal_class(db) % 3 + 1, "time")

    additional_text = "".join(make_phrase_sentence("gen", f"Ort{index % 30}", "orten1") for index in range(2000))
    db.ingest(write_file(tmp_path / "additional", additional_text), corpus="planted")
    assert db.classify(seed=1).classes.filter(label="time")["class"].to_list() == [find_temporal_class(db)]
    assert db.examples("nach", class_="time", limit=None)["object"].str.starts_with("Zeit").all()

    db.remove("planted", files=db.sql("SELECT path FROM files WHERE file = 'planted.conllu'").item())
    shifted_text = make_trip_sentence("Ulm", "gen") + make_planted_corpus()
    db.ingest(write_file(tmp_path / "shifted", shifted_text), corpus="planted")
    assert db.classify().classes.filter(label="time")["class"].to_list() == [find_temporal_class(db)]

    db.name_class("time", "")
    assert "time" not in db.classify(seed=2).classes["label"]


@pytest.mark.slow
def test_examples_of_a_class_can_be_sampled_randomly(planted_run):
    db, result = planted_run
    class_number = result.senses.filter(preposition="gen")["class"][0]
    first, same_seed, other_seed = (
        db.examples("gen", class_=class_number, sample=100, seed=seed) for seed in (0, 0, 1)
    )
    assert first.equals(same_seed) and len(first.unique("sentence")) == 100
    # Two samples of 100 from 400 occurrences are expected to share 25.
    assert 10 < len(first.join(other_seed, on="sentence")) < 45


def test_only_a_small_corpus_gets_a_note_about_its_size(sample_run, planted_run):
    assert "too small for senses" in sample_run[1].notes[0]
    assert not any("too small" in note for note in planted_run[1].notes)


@pytest.mark.slow
def test_command_output_fits_one_screen_and_info_prints_the_details(sample, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    directory = sample.store.directory
    output = cli("classify", directory)
    lines = (output.stdout + output.stderr).replace(str(directory), "study").splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "Do not rely on these classes" in output.stderr
    details = cli("info", directory, "--details").stdout
    assert "frequency_alone" in details and "shuffled" in details and "not comparable" in details
    assert all(label in details for label in sample.sql("FROM class_summaries")["label"])
    suggested_arguments = output.stdout.split("prepdb examples ")[1].splitlines()[0].split()[1:]
    assert suggested_arguments[0] in cli("examples", directory, *suggested_arguments).stdout.lower()


@pytest.mark.slow
@pytest.mark.parametrize(("treebank", "preposition"), [("ja-gsd", "に"), ("fi-tdt", "jälkeen")])
def test_other_languages_are_classified(db, shared, treebank, preposition):
    db.ingest(shared / "corpora" / "treebanks" / f"{treebank}.conllu.zst")
    result = db.classify()
    assert len(result.classes) > 3
    assert result.senses.filter(preposition=preposition)["share"].sum() == pytest.approx(1)


@pytest.mark.slow
def test_english_classes_exceed_the_shuffled_baseline_on_human_labels(db, shared):
    db.ingest(shared / "corpora" / "treebanks" / "en-ewt.conllu.zst")
    db.add_gold("en-streusle", shared / "gold" / "en-streusle.tsv")
    result = db.classify()
    score = result.headlines.filter(gold="en-streusle", measure="bcubed_f").row(0, named=True)
    assert score["value"] > score["shuffled"] and score["p_value"] < 0.05
    phrases = set(result.fixed_phrases["phrase"].str.to_lowercase())
    assert "in fact" in phrases
    assert "at least" not in phrases  # The language file declares that its `at` is not a preposition.


@pytest.mark.slow
def test_verdict_compares_each_score_with_the_strongest_baseline(planted_run, tmp_path):
    """One gold standard has the planted classes. The other has one class, so the one-cluster baseline scores 1."""
    db = copy_store(planted_run[0].store.directory, tmp_path)
    planted_rows = [f"{word}\t{meaning}\n" for word, meanings in PLANTED_SENSES.items() for meaning in meanings.split()]
    db.add_gold("planted", write_file(tmp_path / "planted.tsv", "".join(planted_rows)))
    db.add_gold("single", write_file(tmp_path / "single.tsv", "".join(f"{word}\tall\n" for word in PLANTED_SENSES)))
    verdict = db.classify().verdict
    assert re.search(
        r"beat the strongest baseline on planted \(F 1.00 against 0..., p = 0.0..\), but not on single", verdict
    )
    assert verdict.endswith("against 1.00).")
