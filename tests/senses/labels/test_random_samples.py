"""Tests of `labels sample`, and of the shares that its labels correct."""

import polars as pl
import pytest
from scipy import stats
from support.labels import fill_sheet, generate_sense_corpus, plant_tags
from support.treebank import make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.limits import Limits

pytestmark = pytest.mark.slow


def fetch_time_share(db, label_set="mine", **options):
    return db.frequencies("nach", of="sense", labels=label_set, **options).filter(sense="Time").row(0, named=True)


def fetch_true_share(db):
    return db.sql("SELECT avg((object LIKE 'Time%')::INTEGER) FROM occurrences WHERE preposition = 'nach'").item()


def test_sample_is_stratified_repeatable_and_recorded(untagged_db, cli, tmp_path):
    db = untagged_db
    cli("labels", "sample", "store", "nach", "vor", "--sample", 10, "--by", "genre", "--seed", 1, "-o", "sheet.csv")
    sheet = pl.read_csv(tmp_path / "sheet.csv")
    assert sheet.group_by("preposition", "file").len()["len"].to_list() == [10] * 4
    assert sheet["label"].is_null().all() and {"sense", "probability"}.isdisjoint(sheet.columns)
    assert sheet.head(20).n_unique(["preposition", "file"]) == 4
    assert db.sample_for_labelling("vor,nach", sample=10, by="genre", seed=1)["key"].equals(sheet["key"])
    recorded_rows = db.sql("FROM label_samples")
    assert recorded_rows.select(TOKEN_KEY).rows() == sheet.select(TOKEN_KEY).rows()
    assert set(recorded_rows["inclusion_probability"]) == {10 / 200}

    first_sheet = db.sample_for_labelling("nach", sample=150, corpus="news")
    db.add_labels("mine", fill_sheet(first_sheet))
    second_sheet = db.sample_for_labelling("nach", sample=150, corpus="news")
    assert len(second_sheet) == 50 and set(second_sheet["key"]).isdisjoint(first_sheet["key"])
    with pytest.raises(PrepdbError, match="--sample 0"):
        db.sample_for_labelling(sample=0)
    fill_sheet(sheet).write_csv(tmp_path / "sheet.csv")
    with pytest.raises(PrepdbError, match="labels in it"):
        db.sample_for_labelling(sample=5, output=tmp_path / "sheet.csv")
    assert db.sql("SELECT max(sample) FROM label_samples").item() == 3


def test_labels_correct_the_shares_and_narrow_their_interval(planted_db, cli):
    db = planted_db
    sheet = fill_sheet(db.sample_for_labelling("nach", sample=150))
    db.add_labels("mine", sheet.head(60))
    row = fetch_time_share(db)
    labels_alone = stats.binomtest((sheet.head(60)["label"] == "Time").sum(), 60).proportion_ci(method="wilson")
    assert (row["estimator"], row["labels"]) == ("corrected", 60)
    assert row["low"] < fetch_true_share(db) < row["high"] < row["low"] + labels_alone.high - labels_alone.low

    extended_sheet = fill_sheet(db.sample_for_labelling("nach", sample=row["labels_to_halve"]))
    db.add_labels("extended", sheet.head(60), extended_sheet)
    extended_row = fetch_time_share(db, "extended")
    assert (extended_row["high"] - extended_row["low"]) / (row["high"] - row["low"]) == pytest.approx(0.5, abs=0.12)
    db.remove(labels="extended")

    # Selected labels enter neither alone nor beside the sample, although some are on its blank rows.
    selected_rows = db.sql(f"SELECT {', '.join(TOKEN_KEY)}, 'Time' AS label FROM occurrences WHERE object LIKE 'Time%'")
    db.add_labels("selected", selected_rows)
    with pytest.raises(PrepdbError, match="No label of the set selected is from a random sample"):
        fetch_time_share(db, "selected")
    db.add_labels("mine", selected_rows.join(sheet.slice(60, 10), on=TOKEN_KEY, how="anti"))
    assert fetch_time_share(db) == pytest.approx(row)
    db.add_labels("skipped", sheet.filter(label="Time"))
    with pytest.raises(PrepdbError, match="skipped"):
        fetch_time_share(db, "skipped")

    # The tagger never gives the sense Path.
    db.add_labels("mine", sheet.with_columns(label=pl.Series(["Path"] * 15).append(sheet["label"][15:])))
    shares = db.frequencies("nach", of="sense", labels="mine")
    assert shares["share"].sum() == pytest.approx(1)
    assert shares.filter(sense="Path")["count", "share"].row(0) == pytest.approx((0, 0.1), abs=0.01)
    groups = db.frequencies("nach", of="sense_group", labels="mine")
    assert groups.filter(sense_group="time")["share"].item() == pytest.approx(fetch_time_share(db)["share"], abs=0.02)
    arguments = ["frequencies", "store", "nach", "--of", "sense", "--labels", "mine", "-o", "shares.tex"]
    assert "halve the width" in cli(*arguments).stderr
    latex = (db.store.directory.parent / "shares.tex").read_text()
    assert "run 1 of tag" in latex and "LaBSE" in latex and "label set mine" in latex


def test_samples_of_different_frames_are_weighted(planted_db):
    db = planted_db
    db.add_labels("mine", fill_sheet(db.sample_for_labelling("nach", sample=190, corpus="news")))
    with pytest.raises(PrepdbError, match="50% of the occurrences lay outside"):
        fetch_time_share(db)
    shares = db.frequencies("nach", of="sense", by="genre", labels="mine")
    assert dict(shares["genre", "estimator"].rows()) == {"news": "corrected", "travel": "tags"}

    # With a label that no tag predicts, the estimate is the weighted share of the labels.
    sheet = db.sample_for_labelling("nach", sample=20, corpus="travel")
    db.add_labels("mine", sheet.with_columns(label=pl.lit("Path")))
    assert db.frequencies("nach", of="sense", labels="mine").filter(sense="Path")["share"].item() == pytest.approx(
        0.5, abs=0.03
    )
    db.add_labels("mine", fill_sheet(sheet), fill_sheet(db.sample_for_labelling("nach", sample=60, seed=5)))
    row = fetch_time_share(db)
    assert row["low"] < fetch_true_share(db) < row["high"]
    comparison = db.compare("news", "travel", "nach", of="sense", labels="mine").filter(sense="Time").row(0, named=True)
    assert comparison["estimator"] == "corrected" and comparison["p_texts"] < 0.001 and comparison["low"] > 0


def test_untagged_and_trained_rows_enter_without_their_own_labels(untagged_db, tiny_model):
    db = prepdb.open(untagged_db.store.directory, limits=Limits(sample_size=200))
    db.tag(model=tiny_model)
    assert db.frequencies("nach", of="sense")["low"].is_null().all()
    tagged_keys = db.sql("FROM occurrence_senses")
    assert len(db.sample_for_labelling("nach", sample=50).join(tagged_keys, on=TOKEN_KEY)) == 50

    # These labels are independent of the text, so honest predictions cannot narrow the interval much.
    sheet = db.sample_for_labelling("nach", sample=120).with_columns(label=pl.Series(["x", "y"] * 60))
    db.add_labels("mine", sheet)
    wilson = stats.binomtest(60, 120).proportion_ci(method="wilson")
    labels_alone_width = (wilson.high - wilson.low) * (1 - 120 / 400) ** 0.5
    for _ in ("the bundled senses", "the trained senses"):
        shares = db.frequencies("nach", of="sense", labels="mine").filter(pl.col("share") > 0)
        assert set(shares["sense"]) == {"x", "y"} and set(shares["labels"]) == {120}
        assert (shares["high"] - shares["low"] > 0.9 * labels_alone_width).all()
        db.tag("nach", labels="mine", model=tiny_model)
    assert db.compare_labels("mine", "tag").agreement < 0.7


def test_sample_follows_a_changed_corpus(planted_db, untagged_template, tiny_model, tmp_path):
    db = planted_db
    db.add_labels("mine", fill_sheet(db.sample_for_labelling("nach", sample=60)))
    text = (untagged_template.parent / "news.conllu").read_text()
    db.ingest(write_file(tmp_path / "news.conllu", make_trip_sentence("Ulm") + text), corpus="c")
    db.ingest(write_file(tmp_path / "law.conllu", generate_sense_corpus("law", 20, time_share=0, seed=9)), corpus="c")
    plant_tags(db, db.tag(model=tiny_model).run)
    with pytest.raises(PrepdbError, match="20% of the occurrences lay outside"):
        fetch_time_share(db)
    shares = db.frequencies("nach", of="sense", by="file", labels="mine").filter(sense="Time", estimator="corrected")
    assert shares["labels"].sum() == 60

    db.remove(labels="mine")
    db.remove(corpus="c")
    assert db.sql("SELECT count(*) FROM internal.sample_frames").item() == 0
