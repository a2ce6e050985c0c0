"""Tests of the step in which `classify` predicts the class of every occurrence."""

import errno
import io
import tempfile

import pytest
from polars.testing import assert_frame_equal
from support.treebank import make_planted_corpus, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common.limits import Limits

OCCURRENCE_COLUMNS = "corpus, file, sentence, position, preposition, object, governor"


class FullDiskFile(io.BytesIO):
    def write(self, _):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def partitioned_db(tmp_path):
    db = prepdb.open(tmp_path / "store", limits=Limits(block_bytes=100_000, max_classified_partitions=2))
    db.ingest(write_file(tmp_path / "planted.conllu", make_planted_corpus()))
    assert len(list((tmp_path / "store" / "occurrences").iterdir())) > 3
    return db


@pytest.mark.slow
def test_every_batch_is_stored_and_a_repeated_run_predicts_nothing(partitioned_db, monkeypatch):
    run_number = partitioned_db.classify().run
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: FullDiskFile())
    assert partitioned_db.classify().run == run_number
    assert_frame_equal(
        partitioned_db.sql(f"SELECT {OCCURRENCE_COLUMNS} FROM occurrence_classes ORDER BY ALL"),
        partitioned_db.sql(f"SELECT {OCCURRENCE_COLUMNS} FROM preposition_uses ORDER BY ALL"),
        check_dtypes=False,
    )
    assert partitioned_db.sql("FROM occurrence_classes WHERE (class IS NULL) <> fixed_phrase").is_empty()


@pytest.mark.slow
def test_a_full_disk_is_reported_before_the_store_is_opened_for_writing(partitioned_db, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: FullDiskFile())
    write_count = partitioned_db.store.write_count
    with pytest.raises(PrepdbError, match=r"No space left on device\. Free some disk space"):
        partitioned_db.classify()
    assert partitioned_db.store.write_count == write_count
