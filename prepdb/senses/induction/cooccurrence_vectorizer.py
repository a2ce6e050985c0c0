"""Vectorize occurrences from corpus counts: word vectors of the object and governor, the case and the word classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from prepdb.common.executor import start_executor
from prepdb.common.keys import TOKEN_KEY
from prepdb.evaluation.arrays import NumericArray
from prepdb.senses.induction.points import EmbeddingTable, LazyPoints, find_enum_indices
from prepdb.senses.induction.settings import InductionSettings
from prepdb.senses.induction.word_vectors import count_values, fit_word_vectors
from prepdb.sql import get_statement
from prepdb.storage import Connection

_GRAMMAR_COLUMNS = ("object_case", "object_class", "governor_class")
FEATURE_COLUMNS = ("word", "governor", *_GRAMMAR_COLUMNS)


@dataclass(frozen=True)
class CooccurrenceVectorizer:
    """Turns occurrences into points for clustering.

    The methods take frames with the columns preposition, object, object_class, object_case, governor and
    governor_class of `occurrences`, and with `object_word(object, object_class) AS word`. `fixed_phrases` has the
    columns preposition and object, and `embedding_tables` is keyed by column name.
    """

    prepositions: pl.Enum
    fixed_phrases: pl.DataFrame
    embedding_tables: dict[str, EmbeddingTable]
    settings: InductionSettings

    def build_points(self, occurrences: pl.DataFrame, columns: Sequence[str] = FEATURE_COLUMNS) -> LazyPoints:
        """Return the concatenated embeddings of `columns` for each row of `occurrences`."""
        tables = {column: self.embedding_tables[column] for column in columns}
        return LazyPoints([(table, table.find_indices(occurrences[column])) for column, table in tables.items()])

    def find_preposition_indices(self, occurrences: pl.DataFrame) -> NumericArray:
        """Return the index of each occurrence's preposition, or -1 if it is unknown or in a fixed phrase."""
        indices = find_enum_indices(occurrences["preposition"], self.prepositions).copy()
        candidates = (
            occurrences.select("preposition", "object")
            .with_row_index("row")
            .filter(pl.col("object").is_in(self.fixed_phrases["object"].to_list()))
            .cast({"preposition": pl.String, "object": pl.String})
        )
        indices[candidates.join(self.fixed_phrases, on=["preposition", "object"], how="semi")["row"].to_numpy()] = -1
        return indices


@dataclass(frozen=True)
class Samples:
    """Two independent uniform samples of each preposition. Their text columns are categorical, which saves memory.

    Attributes:
        for_word_vectors: The sample for word vectors and fixed phrases, which does not depend on the seed.
        for_clustering: The sample to cluster, in text order and with `weight` 1. Every word of the other sample has a
            vector, so its sense shares would be biased relative to the corpus.
        rates: The columns preposition, word_rate and clustering_rate.
    """

    for_word_vectors: pl.DataFrame
    for_clustering: pl.DataFrame
    rates: pl.DataFrame


def draw_samples(connection: Connection, corpora: Sequence[str], frequencies: Mapping[str, int], seed: int) -> Samples:
    """Sample the occurrences in `corpora` of each preposition in `frequencies`."""
    limits = connection.limits
    rates = pl.DataFrame(
        {
            "preposition": list(frequencies),
            "word_rate": [min(1.0, limits.max_induction_rows / count) for count in frequencies.values()],
            "clustering_rate": [min(1.0, limits.max_clustered_rows / count) for count in frequencies.values()],
        }
    )
    parameters = {"corpora": list(corpora), "seed": str(seed)}
    frames = connection.stream_frames(get_statement("cooccurrence.samples"), parameters, rates=rates)
    rows = pl.concat(frame.cast({pl.String: pl.Categorical}) for frame in frames)
    columns = ["preposition", "object", *FEATURE_COLUMNS]
    return Samples(
        for_word_vectors=rows.filter("is_in_word_sample").select(*columns, "adjective", "distance"),
        for_clustering=rows.filter("is_clustered").sort(TOKEN_KEY).select(columns).with_columns(weight=1),
        rates=rates,
    )


def fit_cooccurrence_vectorizer(
    connection: Connection, samples: Samples, settings: InductionSettings
) -> CooccurrenceVectorizer:
    """Learn fixed phrases and embeddings from `samples.for_word_vectors`."""
    sample, rates = samples.for_word_vectors, samples.rates
    fixed_phrases = connection.fetch_frame(get_statement("cooccurrence.fixed_phrases"), sample=sample, rates=rates)
    free_occurrences = sample.join(
        fixed_phrases.cast(pl.Categorical), on=["preposition", "object"], how="anti", maintain_order="left"
    )

    marker = pl.concat_str("preposition", "object_case", separator="+", ignore_nulls=True).cast(pl.Categorical)
    contexts = free_occurrences.with_columns(marker=marker)
    object_contexts = contexts.select("word", "governor", "adjective", "marker")
    governor_contexts = contexts.select("marker", word="governor", object="word")
    with start_executor() as executor:
        futures = {
            "word": executor.submit(fit_word_vectors, object_contexts, 1, settings),
            "governor": executor.submit(fit_word_vectors, governor_contexts, settings.governor_weight, settings),
        }
        embedding_tables = {column: future.result() for column, future in futures.items()}
    for column in _GRAMMAR_COLUMNS:
        embedding_tables[column] = _fit_one_hot_vectors(free_occurrences[column], settings.grammar_weight)
    return CooccurrenceVectorizer(pl.Enum(rates["preposition"]), fixed_phrases, embedding_tables, settings)


def _fit_one_hot_vectors(column: pl.Series, weight: float) -> EmbeddingTable:
    """Return centred one-hot vectors for the values of `column`, treating null as a value."""
    values = count_values(column)
    counts = values["count"].to_numpy()
    return EmbeddingTable.from_vectors(values[column.name], weight * (np.eye(len(values)) - counts / counts.sum()))
