"""`tag` after an interruption or a recount."""

from dataclasses import replace
from functools import partial
from unittest.mock import Mock

import pytest
from support.tagging import SAMPLE_SIZE, SAMPLING_LIMITS, add_label_set, count_rows
from support.treebank import make_trip_sentence, make_trip_sentences, write_file

import prepdb
from prepdb.common.limits import Limits
from prepdb.senses.encoder import checkpoints
from prepdb.senses.tagging.tagger import Tagger
from prepdb.storage.errors import LockedError

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("single_blas_thread")]


def test_interrupted_job_resumes_and_stores_only_the_sample_vectors(
    limited_db, tiny_model, encoded_row_counts, monkeypatch
):
    db = limited_db
    query = "SELECT corpus, file, sentence, position, sense, weight FROM occurrence_senses ORDER BY ALL"
    expected = db.sql(query)
    db.remove(runs=1)
    db.remove(vectors=True)
    save_checkpoint, checkpoint_sizes = checkpoints.save_checkpoint, []

    def save_or_interrupt(connection, job_key, predictions):
        if len(checkpoint_sizes) == 3:
            raise KeyboardInterrupt
        checkpoint_sizes.append(len(predictions))
        save_checkpoint(connection, job_key, predictions)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "save_checkpoint", save_or_interrupt)
        db.tag(all=True, model=tiny_model)
    assert db.sql("FROM runs").is_empty()
    vector_count = count_rows(db, "internal.occurrence_vectors")
    assert vector_count <= SAMPLE_SIZE

    # These five occurrences move from the checkpoints to the sample, so they are encoded again.
    add_label_set(db, "late", db.sql("SELECT *, 'x' AS label FROM internal.encoding_checkpoints LIMIT 5"))
    encoded_row_counts.clear()
    run = db.tag(all=True, model=tiny_model).run
    assert sum(encoded_row_counts) == len(expected) - vector_count - sum(checkpoint_sizes) + 5
    assert db.sql(query).equals(expected)
    assert count_rows(db, "internal.occurrence_vectors") == vector_count + 5
    assert count_rows(db, "internal.encoding_checkpoints") == 0

    encoded_row_counts.clear()
    assert db.tag(all=True, model=tiny_model).run == run
    assert not encoded_row_counts
    db.remove("c")
    assert count_rows(db, "internal.occurrence_vectors") == 0


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_only_changed_occurrences_are_encoded_after_a_recount(
    tmp_path, tiny_model, encoded_row_counts, monkeypatch, is_interrupted
):
    db = prepdb.open(tmp_path / "store", limits=Limits(sample_size=12, min_sample_size=1))
    prepositions = ["nach", "in"] * 15 + ["gen"] * 9
    text = "".join(
        make_trip_sentence(f"Ort{'abc'[index % 3] * index}", name) for index, name in enumerate(prepositions)
    )
    db.ingest(write_file(tmp_path / "a", text), language="de")
    db.add_labels("mine", write_file(tmp_path / "sheet.csv", "sentence,position,label\n1,3,Ziel\n2,3,Ort\n"))
    tag_all = partial(db.tag, labels="mine", all=True, model=tiny_model)
    if is_interrupted:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("prepdb.senses.tagging.tag.record_run", Mock(side_effect=KeyboardInterrupt))
            tag_all()
    else:
        tag_all()

    db.add_lexicon(write_file(tmp_path / "lexicon.csv", "gen,nach\n"))
    encoded_row_counts.clear()
    tag_all()
    assert sum(encoded_row_counts) == 9
    assert count_rows(db, "internal.encoding_checkpoints") == 0
    tags = db.sql("SELECT sentence, preposition, object, sense, weight FROM occurrence_senses ORDER BY ALL")
    assert tags["preposition"].to_list() == ["nach", "in"] * 15 + ["nach"] * 9
    if not is_interrupted:
        query = "SELECT sentence, preposition, object, sense, weight FROM occurrence_senses_of(1) ORDER BY ALL"
        assert tags.head(30).equals(db.sql(query))


def test_ctrl_c_saves_the_finished_tasks_and_the_next_call_skips_finished_partitions(
    tmp_path, tiny_model, encoded_row_counts, monkeypatch, capsys
):
    limits = Limits(block_bytes=1000, sample_size=1, min_sample_size=1, checkpoint_interval_seconds=3600)
    db = prepdb.open(tmp_path / "store", limits=limits)
    db.ingest(write_file(tmp_path / "a", make_trip_sentences(60)), language="de")
    partition_count = count_rows(db, "internal.segments")
    predict_probabilities, predicted_counts = Tagger.predict_probabilities, []

    def predict_or_interrupt(tagger, vectors, prepositions):
        if sum(predicted_counts) > 40:
            raise KeyboardInterrupt
        predicted_counts.append(len(vectors))
        return predict_probabilities(tagger, vectors, prepositions)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Tagger, "predict_probabilities", predict_or_interrupt)
        db.tag(all=True, model=tiny_model)
    saved_count = sum(predicted_counts[1:])  # The first call predicts the sample.
    assert count_rows(db, "internal.encoding_checkpoints") == saved_count

    encoded_row_counts.clear()
    select_pending = Mock(wraps=checkpoints.select_pending_occurrences)
    monkeypatch.setattr(checkpoints, "select_pending_occurrences", select_pending)
    db.tag(all=True, model=tiny_model)
    assert sum(encoded_row_counts) == 60 - sum(predicted_counts)
    assert select_pending.call_count < partition_count
    assert f"Resuming with {saved_count} saved predictions" in capsys.readouterr().err
    assert db.sql("SELECT sentence FROM occurrence_senses ORDER BY ALL")["sentence"].to_list() == list(range(1, 61))


@pytest.mark.parametrize("max_delay_seconds", [600, 0])
def test_checkpoint_is_postponed_while_the_store_is_locked(limited_db, tiny_model, monkeypatch, max_delay_seconds):
    limits = replace(SAMPLING_LIMITS, max_checkpoint_delay_seconds=max_delay_seconds)
    db = prepdb.open(limited_db.store.directory, limits=limits)
    expected_count = count_rows(db, "occurrence_senses WHERE preposition = 'in'")
    save_checkpoint, errors = checkpoints.save_checkpoint, [LockedError("The store is open in another program.")]

    def save_or_fail(*arguments):
        if errors:
            raise errors.pop()
        save_checkpoint(*arguments)

    monkeypatch.setattr(checkpoints, "save_checkpoint", save_or_fail)
    if max_delay_seconds:
        run = db.tag("in", model=tiny_model).run
        assert not errors and count_rows(db, f"occurrence_senses_of({run})") == expected_count
    else:
        with pytest.raises(LockedError):
            db.tag("in", model=tiny_model)
