"""Tests of the bundled example sentences and sense inventory."""

import polars as pl

from prepdb.senses import bundled


def test_annotations_are_parsed(tmp_path):
    (tmp_path / "de.txt").write_text("# A note\n\n[Im|Time|1|3] Mai [sic] fuhr er [zur|Goal|1|-2] See.\n", "utf-8")
    (tmp_path / "en.txt").write_text("Late [because of|Explanation|1|0] rain", "utf-8")
    assert bundled.load_examples(tmp_path).rows() == [
        ("de", 3, "in", "Time", "Im", "", " Mai [sic] fuhr er zur See.", 3, 6, 13, 17),
        ("de", 3, "zu", "Goal", "zur", "Im Mai [sic] fuhr er ", " See.", 25, 28, 13, 17),
        ("en", 1, "because of", "Explanation", "because of", "Late ", " rain", 16, 20, None, None),
    ]


def test_inventory_defines_each_sense_once():
    inventory = bundled.load_inventory()
    assert inventory.columns == ["sense", "group", "inventory", "definition"]
    assert inventory["sense"].is_unique().all()
    assert not any(inventory.null_count().row(0))


def test_examples_cover_both_languages_with_labels_from_the_inventory():
    examples = bundled.load_examples()
    sentence_counts = examples.group_by("language").agg(pl.col("sentence").n_unique())["sentence"]
    assert len(sentence_counts) == 2 and sentence_counts.min() >= 1250
    assert set(examples["label"]) <= set(bundled.load_inventory()["sense"])
    assert not (examples["before"] + examples["after"]).str.contains("|", literal=True).any()  # a malformed annotation
