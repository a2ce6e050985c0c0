"""The table of phrases does not depend on how many partitions one query reads."""

from dataclasses import replace

from support.treebank import make_trip_sentences, write_file

import prepdb
from prepdb.common.limits import Limits


def test_phrases_are_equal_in_one_batch_and_in_many(tmp_path):
    limits = Limits(block_bytes=1000)
    db = prepdb.open(tmp_path / "store", limits=limits)
    db.ingest(write_file(tmp_path / "trips.conllu", make_trip_sentences(40)))
    assert db.sql("SELECT len(parts) FROM files").item() > 2
    batched_db = prepdb.open(tmp_path / "store", limits=replace(limits, max_phrase_partitions=2))

    phrases = db.get_phrases("nach", text=True)
    assert phrases["sentence"].to_list() == list(range(1, 41))
    assert batched_db.get_phrases("nach", text=True).equals(phrases)
    sample = batched_db.get_phrases("nach", sample=15, text=True)
    assert len(sample) == 15
    assert sample.equals(phrases.filter(phrases["sentence"].is_in(sample["sentence"].to_list())))
