"""`tag --scheduler` on loopback gives the tags that threads give, also while workers join or leave."""

import itertools
import os
import signal
from contextlib import chdir
from dataclasses import replace

import pytest
from support.dask_clusters import create_cluster, expect_late_worker
from support.tagging import SAMPLING_LIMITS

import prepdb
from prepdb.senses.encoder.inference import Encoder
from prepdb.senses.tagging.tagger import Tagger

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("single_blas_thread")]


TAG_QUERY = "SELECT file, sentence, position, sense FROM occurrence_senses_of(?) WHERE preposition = 'in' ORDER BY ALL"


@pytest.fixture
def db(tagged_db):
    """A store in which run 1 has tagged everything on threads. A new run of `in` has over 20 tasks."""
    limits = replace(SAMPLING_LIMITS, encoder_task_rows=5, checkpoint_interval_seconds=0.5)
    return prepdb.open(tagged_db.store.directory, limits=limits)


def assert_same_tags_as_on_threads(db, run):
    assert run != 1
    assert db.sql(TAG_QUERY, [run]).equals(db.sql(TAG_QUERY, [1]))


def test_tags_are_the_same_even_if_a_worker_is_killed(db, tmp_path, tiny_model, monkeypatch, encoded_row_counts):
    predict_probabilities, call_indices = Tagger.predict_probabilities, itertools.count()

    def predict_and_kill_worker(*arguments):
        if next(call_indices) == 3:
            os.kill(cluster.workers[0].pid, signal.SIGKILL)
        return predict_probabilities(*arguments)

    monkeypatch.setattr(Tagger, "predict_probabilities", predict_and_kill_worker)
    # The relative path of the model is also a valid Hub name, and does not exist in the worker's directory.
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with create_cluster(tmp_path, 2) as cluster, chdir(tiny_model.parent):
        run = db.tag("in", model=tiny_model.name, scheduler=cluster.scheduler_address).run
    assert next(call_indices) > 10
    assert not encoded_row_counts  # The driver has encoded nothing.
    assert_same_tags_as_on_threads(db, run)


def test_late_worker_gets_tasks(db, tmp_path, tiny_model, monkeypatch):
    with expect_late_worker(tmp_path, monkeypatch, Encoder, "build_windows") as scheduler:
        run = db.tag("in", model=tiny_model, scheduler=scheduler).run
    assert_same_tags_as_on_threads(db, run)
