"""An export of labels restores them on the same words, and no corpus change hides them."""

import pytest
from support.labels import add_misc_label, fetch_labels_by_object
from support.treebank import make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.storage.transaction import Transaction

LABELS = {"Ulm": "+loc", "Rom": "=A1", "Hof": "'-dir", "Kiel": "# 1", "Bonn": "@Home", "Jena": "@home"}
SUFFIXES = ("csv", "tsv", "xlsx", "parquet", "json")

pytestmark = pytest.mark.slow


def write_cities(path, cities):
    return write_file(path, "".join(map(make_trip_sentence, cities)))


def ingest_labels(db, path):
    text = "".join(add_misc_label(make_trip_sentence(city), label) for city, label in LABELS.items())
    db.ingest(write_file(path, text), corpus="c")
    db.add_labels("mine", column="Sense")


def test_export_restores_all_labels_in_a_new_store(db, tmp_path):
    ingest_labels(db, tmp_path / "two  spaces")
    db.ingest(write_cities(tmp_path / "two  spaces", list(LABELS)[1:]), corpus="c")  # The label of Ulm is orphaned.
    for suffix in SUFFIXES:
        db.export(tmp_path / f"backup.{suffix}", tables="labels")
    assert ",'+loc," in (tmp_path / "backup.csv").read_text()
    result = db.add_labels("mine", tmp_path / "backup.csv")
    assert (result.added_count, result.changed_count, result.orphaned_count) == (0, 0, 1)

    new_db = prepdb.open(tmp_path / "new")
    new_db.ingest(write_cities(tmp_path / "b", ["Gera", *reversed(LABELS)]), corpus="renamed")
    for suffix in SUFFIXES:
        path = tmp_path / f"backup.{suffix}"
        with pytest.raises(PrepdbError, match="left as it is"):
            new_db.export(path, tables="labels")
        new_db.add_labels(suffix, path)
        assert fetch_labels_by_object(new_db, suffix) == LABELS

    new_db.export(tmp_path / "sets.xlsx", tables=["gold", "labels"])
    new_db.export(tmp_path / "sets.xlsx", tables=["gold", "labels"])  # This loses no label.
    with pytest.raises(PrepdbError, match="has the label sets csv, json"):
        db.add_labels("mine", tmp_path / "sets.xlsx")
    assert db.add_labels("json", tmp_path / "sets.xlsx").added_count == len(LABELS) - 1


def test_labels_follow_a_new_parse_to_a_new_corpus_despite_an_interrupt(db, tmp_path, monkeypatch):
    ingest_labels(db, tmp_path / "a")
    db.ingest(write_cities(tmp_path / "unrelated", ["Ulm", "Gera"]), corpus="unrelated")
    db.remove("c")
    assert fetch_labels_by_object(db) == {}

    retain_checkpoints = Transaction.retain_checkpoints

    def interrupt_after_commit(transaction, checkpoints):
        if "reparsed" in db.sql("FROM corpora")["corpus"]:
            raise KeyboardInterrupt
        return retain_checkpoints(transaction, checkpoints)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Transaction, "retain_checkpoints", interrupt_after_commit)
        db.ingest(write_cities(tmp_path / "b", ["Suhl", *LABELS]), corpus="reparsed")
    assert fetch_labels_by_object(db) == LABELS
    assert set(db.sql("FROM labels")["corpus"]) == {"reparsed"}
