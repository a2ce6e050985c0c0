"""CBOW vectors with the settings of the 2016 paper: a window of 2 and 15 negative samples."""

import os
import string
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.progress import track_progress
from prepdb.corpus import Selection
from prepdb.sql import get_statement
from prepdb.storage import Connection, Store
from prepdb.storage.batches import PartitionBatch, Schedule, map_batches, split_partitions

if TYPE_CHECKING:
    from gensim.models import Word2Vec

DIMENSION_COUNT = 100
EPOCH_COUNT = 5
WINDOW_WIDTH = 2
NEGATIVE_SAMPLE_COUNT = 15
MIN_WORD_COUNT = 5  # for all words except prepositions

# The training text uses two private-use characters, so that they cannot collide with a lexeme.
_PREPOSITION_PREFIX = "\ue000"
_SPACE_REPLACEMENT = "\ue001"


class _TextFile(NamedTuple):
    """The training text of one partition, with a sentence on each line."""

    path: Path
    word_count: int

    @property
    def count_path(self) -> Path:
        """The Parquet file with the frequency of each word in the text."""
        return self.path.with_suffix(".parquet")


def load_cbow_cells(store: Store, selection: Selection, rows: list[str]) -> pl.DataFrame:
    """Return the row, column, feature and value of each cell of the vectors of the prepositions `rows`.

    Vectors are trained once for each content hash of `selection`, and then read from the store. A row without a vector
    is all zeros.
    """
    with store.begin_read() as connection:
        cache_key = {"corpora": selection.names, "content": selection.compute_content_hash(connection)}
        vectors = dict(connection.fetch_rows(get_statement("features.read_vectors"), cache_key))
    if not vectors:
        key_columns = {name: pl.lit(value) for name, value in cache_key.items()}
        trained_vectors = _train_vectors(store, selection).with_columns(**key_columns)
        with store.begin_write() as connection:
            connection.execute(get_statement("features.delete_vectors"), {"corpora": selection.names})
            connection.insert_rows("vectors", trained_vectors)
            vectors = dict(connection.fetch_rows(get_statement("features.read_vectors"), cache_key))
    values = np.array([vectors.get(row, [0.0] * DIMENSION_COUNT) for row in rows])
    row_indices, column_indices = np.indices(values.shape, np.int32).reshape(2, -1)
    labels = [f"d{index}" for index in column_indices]
    return pl.DataFrame({"row": row_indices, "column": column_indices, "feature": labels, "value": values.ravel()})


def require_gensim() -> None:
    try:
        import gensim  # noqa: F401
    except ImportError:
        raise PrepdbError(
            "The feature set cbow needs gensim, which pip cannot install on Python 3.14 or later. conda-forge has a "
            "build for 3.14. With micromamba, mamba or conda, run:\n"
            "  micromamba create -n prepdb -c conda-forge python=3.14 gensim pip\n"
            "  micromamba activate prepdb\n"
            "Then install prepdb in that environment with pip, and run the command again."
        ) from None


def _train_vectors(store: Store, selection: Selection) -> pl.DataFrame:
    """Train CBOW on `selection`, and return the columns word, is_preposition, count and vector."""
    require_gensim()
    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=DIMENSION_COUNT,
        window=WINDOW_WIDTH,
        negative=NEGATIVE_SAMPLE_COUNT,
        min_count=1,  # _count_words omits the rare words.
        sorted_vocab=False,
        epochs=1,  # _run_epochs passes each file to gensim as an epoch.
        workers=1,
    )
    with tempfile.TemporaryDirectory(dir=store.directory) as temporary_directory:
        text_files = _write_training_text(store, selection, Path(temporary_directory))
        model.build_vocab_from_freq(_count_words(text_files))
        _run_epochs(model, text_files)
    words = pl.Series(model.wv.index_to_key, dtype=pl.String)
    return pl.DataFrame(
        {
            "word": words.str.strip_prefix(_PREPOSITION_PREFIX).str.replace_all(_SPACE_REPLACEMENT, " "),
            "is_preposition": words.str.starts_with(_PREPOSITION_PREFIX),
            "count": model.wv.expandos["count"],
            "vector": model.wv.vectors,
        }
    )


def _write_training_text(store: Store, selection: Selection, directory: Path) -> list[_TextFile]:
    """Write a file to `directory` for each partition, so that memory use does not grow with the corpus."""
    parameters = {"corpora": selection.names, "prefix": _PREPOSITION_PREFIX}

    def write_file(connection: Connection, batch: PartitionBatch) -> _TextFile:
        query = get_statement("features.training_words").format(**batch.quote_paths(connection.store_directory))
        words = connection.fetch_frame(query, parameters)
        words = words.with_columns(pl.col("word").str.replace_many(list(string.whitespace), [_SPACE_REPLACEMENT]))
        ends_sentence = pl.any_horizontal(pl.col("file", "sentence").ne_missing(pl.col("file", "sentence").shift(-1)))
        separator = pl.when(ends_sentence).then(pl.lit("\n")).otherwise(pl.lit(" "))
        text_file = _TextFile(directory / f"{batch.partitions[0]}.txt", len(words))
        text_file.path.write_bytes(words.select((pl.col("word") + separator).str.join("")).item().encode())
        words["word"].value_counts().write_parquet(text_file.count_path)
        return text_file

    with store.begin_read() as connection:
        batches = split_partitions(selection.list_partitions(connection))
        text_files = []
        with track_progress("Preparing the text for CBOW", len(batches), log_remaining_time=True) as advance_progress:
            for text_file in map_batches(connection, write_file, batches, Schedule.PARALLEL):
                text_files.append(text_file)
                advance_progress(1)
    return [text_file for text_file in text_files if text_file.word_count]


def _count_words(text_files: list[_TextFile]) -> dict[str, int]:
    """Return the frequency of each word that gets a vector, in descending order."""
    word, count = pl.col("word"), pl.col("count")
    vocabulary = (
        pl.scan_parquet([text_file.count_path for text_file in text_files], glob=False)
        .group_by(word)
        .agg(count.cast(pl.Int64).sum())
        .filter((count >= MIN_WORD_COUNT) | word.str.starts_with(_PREPOSITION_PREFIX))
        .sort(count, word, descending=[True, False])
    )
    return dict(vocabulary.collect(engine="streaming").iter_rows())


def _run_epochs(model: Word2Vec, text_files: list[_TextFile]) -> None:
    """Train `model` on one thread, with a learning rate that falls linearly over all epochs.

    With several threads, the updates would race and the vectors would not be reproducible. `Word2Vec.train` reports
    progress only after an epoch, and converts the vocabulary again in each call, so this calls its inner function.
    """
    from gensim.models.word2vec_corpusfile import CythonVocab, train_epoch_cbow

    schedule = text_files * EPOCH_COUNT
    word_offsets = np.cumsum([0, *(text_file.word_count for text_file in schedule)])
    learning_rates = np.interp(word_offsets, [0, word_offsets[-1]], [model.alpha, model.min_alpha])
    vocabulary = CythonVocab(model.wv)
    gradient_buffer, context_buffer = np.zeros((2, DIMENSION_COUNT), np.float32)
    with track_progress("Training CBOW", int(word_offsets[-1]), log_remaining_time=True) as advance_progress:
        for index, (path, word_count) in enumerate(schedule):
            model.alpha, model.min_alpha = learning_rates[index : index + 2]
            train_epoch_cbow(
                model,
                corpus_file=os.fsencode(path),
                offset=0,
                _cython_vocab=vocabulary,
                _cur_epoch=0,
                _expected_examples=None,
                _expected_words=word_count,
                _work=gradient_buffer,
                _neu1=context_buffer,
                compute_loss=False,
            )
            advance_progress(word_count)
