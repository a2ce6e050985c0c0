"""`tag --labels`, which trains on the user's labels."""

import polars as pl
import pytest
from support.tagging import add_label_set, count_rows
from support.treebank import write_file

from prepdb import PrepdbError
from prepdb.common.keys import TOKEN_KEY

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("single_blas_thread")]


def test_labels_from_a_custom_inventory_are_learned_and_preserved(tagged_db, tiny_model, encoded_row_counts):
    db, training_size = tagged_db, 80
    # The tiny model reads letters, so it can learn labels that depend on the spelling of the preposition.
    rows = db.sql(
        "SELECT corpus, file, sentence, position, "
        "if(lower(coalesce(multiword, form)) IN ('in', 'an'), 'wo', 'wann') AS label "
        "FROM occurrence_senses JOIN tokens USING (corpus, file, sentence, position) "
        "WHERE preposition IN ('in', 'an') ORDER BY ALL"
    )
    training_rows = rows.head(training_size).with_columns(
        label=pl.when(pl.int_range(training_size) == 0).then(pl.lit("egal")).otherwise("label")
    )
    add_label_set(db, "training", training_rows)
    add_label_set(db, "all", rows)
    result = db.tag(labels="training", model=tiny_model)
    assert not encoded_row_counts  # The first run stored all vectors.
    assert set(result.shares["preposition"]) == {"in", "an"}
    assert set(result.shares["sense"]) == {"egal", "wann", "wo"}
    assert "training alone" in result.notes[0]
    tagged_rows = db.sql("FROM occurrence_senses")
    trained_rows = tagged_rows.join(training_rows, on=TOKEN_KEY)
    assert (trained_rows["sense"] == trained_rows["label"]).all() and set(trained_rows["probability"]) == {1}

    accuracy = {row["label_set"]: row for row in result.label_scores.filter(measure="accuracy").to_dicts()}
    assert (accuracy["training"]["cross_validated"], accuracy["training"]["occurrences"]) == (True, training_size)
    out_of_fold = db.sql("FROM internal.out_of_fold_tags").join(training_rows, on=TOKEN_KEY)
    assert len(out_of_fold) == training_size and "egal" not in out_of_fold.filter(label="egal")["sense"]
    assert (out_of_fold["sense"] == out_of_fold["label"]).mean() == pytest.approx(result.retraining.accuracy_after)
    assert accuracy["training"]["value"] == pytest.approx(result.retraining.accuracy_after)
    description = db.sql(
        "SELECT label_set, language, has_bundled_inventory FROM internal.describe_tag_runs() ORDER BY run"
    )
    assert description.rows() == [(None, "de", True), ("training", "de", False)]
    assert accuracy["training"]["baseline"] < accuracy["training"]["value"] < 1
    test_rows = tagged_rows.join(rows.slice(training_size), on=TOKEN_KEY)
    assert (accuracy["all"]["occurrences"], accuracy["all"]["left_out"]) == (len(test_rows), training_size)
    assert accuracy["all"]["value"] == pytest.approx((test_rows["sense"] == test_rows["label"]).mean())

    totals = db.sql("SELECT inventory, sum(share) FROM sense_totals WHERE corpus = 'c' GROUP BY ALL")
    assert dict(totals.rows()) == pytest.approx({"bundled": 1, f"run {result.run}": 1})
    db.tag("in", corpus="news", model=tiny_model)
    shares = db.sql("FROM sense_shares WHERE preposition = 'in'")
    assert set(shares.filter(corpus="c")["sense"]) <= {"egal", "wann", "wo"} and "Locus" in shares["sense"]

    db.remove(labels="training")
    add_label_set(db, "training", training_rows)
    repeated_result = db.tag(labels="training", model=tiny_model)
    assert (repeated_result.run, repeated_result.label_scores.rows()) == (result.run, result.label_scores.rows())
    with pytest.raises(PrepdbError, match="no example of mit"):
        db.tag("mit", labels="training", model=tiny_model)


def test_labels_from_the_bundled_inventory_extend_the_examples(limited_db, tiny_model):
    db = limited_db
    rows = db.examples("in", uncertain=True, limit=None)
    assert rows["probability"].is_sorted()
    labelled_rows = rows.head(30).with_columns(label=pl.Series(["locus", "manner"] * 15))
    add_label_set(db, "training", labelled_rows)
    result = db.tag(labels="training", model=tiny_model)
    assert "Goal" in db.sql("SELECT name FROM internal.run_classes WHERE run = ?", [result.run])["name"]
    assert result.retraining.accuracy_before is not None and not result.notes
    total_weight = db.sql("SELECT sum(weight) FROM occurrence_senses WHERE preposition = 'in'").item()
    assert total_weight == pytest.approx(len(rows))
    assert count_rows(db, "occurrence_senses SEMI JOIN labels USING (file, sentence, position)") == 30
    assert db.examples("in", uncertain=True, limit=None).join(labelled_rows, on=TOKEN_KEY).is_empty()


def test_correcting_a_label_makes_the_run_stale(small_db, tmp_path, tiny_model):
    def add_labels(rows):
        small_db.add_labels("mine", write_file(tmp_path / "sheet.csv", f"sentence,position,label\n{rows}"))
        return small_db.sql("FROM runs")["stale"].to_list()

    add_labels("1,3,Ziel\n2,3,Ort\n")
    small_db.tag(labels="mine", model=tiny_model)
    assert add_labels("1,3,Ziel\n3,3,Ort\n") == [False]
    assert add_labels("2,3,Ziel\n") == [True]
    assert small_db.sql("FROM occurrence_senses").is_empty()
    add_labels("2,3,Ort\n3,3,-\n")
    assert small_db.tag(labels="mine", model=tiny_model).run == 1
    assert len(small_db.sql("FROM occurrence_senses")) == 3


def test_stored_spellings_are_mapped_or_refused_in_training(small_db, tmp_path, tiny_model):
    header = "label_set,sentence,position,label\n"  # The labels of an export are stored as they are.
    small_db.add_labels("mine", write_file(tmp_path / "labels.csv", f"{header}mine,1,3,p.Locus\nmine,2,3,Acordance\n"))
    with pytest.raises(PrepdbError, match=r"sentence 2: .*Did you mean Accordance"):
        small_db.tag(labels="mine", model=tiny_model)
    small_db.add_labels("mine", write_file(tmp_path / "labels.csv", f"{header}mine,2,3,RateUnit\n"))
    assert not small_db.tag(labels="mine", model=tiny_model).notes
    senses = small_db.sql("FROM occurrence_senses ORDER BY sentence")["sense"]
    assert senses.head(2).to_list() == ["Locus", "SetIteration"]
