"""Stores that the tiny model has tagged. Its tags are deterministic but meaningless."""

import functools
import shutil

import pytest
from support.paths import SAMPLE
from support.tagging import SAMPLING_LIMITS

import prepdb
from prepdb.common.executor import limit_blas_threads
from prepdb.senses.encoder.inference import Encoder


@pytest.fixture(scope="module")
def single_blas_thread():
    """On the tiny model's small matrices, additional BLAS threads only consume CPU time."""
    with limit_blas_threads():
        yield


@pytest.fixture(scope="package")
def tagged_template(tmp_path_factory, tiny_model):
    """The directory of a store in which run 1 has tagged every occurrence of the corpus `c`."""
    db = prepdb.open(tmp_path_factory.mktemp("tagged") / "store")
    db.ingest(SAMPLE / "news.conllu.gz", SAMPLE / "fiction.conllu.gz", corpus="c")
    db.subcorpus("news", "genre = 'news'")
    db.tag(model=tiny_model)
    return db.store.directory


@pytest.fixture(scope="package")
def sampled_template(tagged_template, tmp_path_factory, tiny_model):
    """The same store after run 2 has tagged a sample."""
    directory = shutil.copytree(tagged_template, tmp_path_factory.mktemp("sampled") / "store")
    prepdb.open(directory, limits=SAMPLING_LIMITS).tag(model=tiny_model)
    return directory


@pytest.fixture
def tagged_db(tagged_template, tmp_path):
    return prepdb.open(shutil.copytree(tagged_template, tmp_path / "tagged"))


@pytest.fixture
def limited_db(tagged_db):
    """`tagged_db`, opened with a sample size that is smaller than the corpus."""
    return prepdb.open(tagged_db.store.directory, limits=SAMPLING_LIMITS)


@pytest.fixture
def sampled_db(sampled_template, tmp_path):
    return prepdb.open(shutil.copytree(sampled_template, tmp_path / "sampled"), limits=SAMPLING_LIMITS)


@pytest.fixture
def encoded_row_counts(monkeypatch):
    """A list that receives the number of rows in each call of the encoder."""
    row_counts = []
    encode_contexts = Encoder.encode_contexts

    @functools.wraps(encode_contexts)  # A bound method is pickled by its name.
    def encode_and_count(encoder, contexts):
        row_counts.append(len(contexts))
        return encode_contexts(encoder, contexts)

    monkeypatch.setattr(Encoder, "encode_contexts", encode_and_count)
    return row_counts
