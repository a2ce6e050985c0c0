"""Reads all occurrences of some segments as points, without looking up the text of each."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from prepdb.corpus import Selection
from prepdb.evaluation.arrays import NumericArray
from prepdb.ingest.conll.arrays import NO_ROW, fill_nulls
from prepdb.query.occurrences import quote_tuple
from prepdb.query.segments import Segment, build_occurrence_scan
from prepdb.senses.induction.cooccurrence_vectorizer import FEATURE_COLUMNS, CooccurrenceVectorizer
from prepdb.senses.induction.points import LazyPoints, ProductCache
from prepdb.sql import get_statement
from prepdb.storage import Connection


class OccurrenceReader:
    """Reads the occurrences in `selection` of the prepositions of `vectorizer`. Threads can share it.

    DuckDB returns the hashes of the vectorized columns, which are much faster to fetch and to look up than their text.
    """

    def __init__(self, connection: Connection, selection: Selection, vectorizer: CooccurrenceVectorizer) -> None:
        self._selection = selection
        self._tables = {column: vectorizer.embedding_tables[column] for column in FEATURE_COLUMNS}
        self._product_cache: ProductCache = {}
        names = vectorizer.prepositions.categories.sort()
        self._prepositions = names.cast(pl.Enum(names))
        files = selection.list_segments(connection).select("segment", "corpus", "file")
        self._files = files.cast({column: pl.Enum(files[column].unique()) for column in ("corpus", "file")})
        # The last value stands for NULL, and an unknown value has the index NO_ROW.
        values = {column: table.values.categories.extend_constant(None, 1) for column, table in self._tables.items()}
        self._table_rows = {
            column: np.append(table.find_indices(values[column]), np.int32(NO_ROW))
            for column, table in self._tables.items()
        }
        self._value_hashes = {
            column: _compute_hashes(connection, texts) for column, texts in (values | {"preposition": names}).items()
        }

    def read_segments(self, connection: Connection, segments: Sequence[Segment]) -> tuple[pl.DataFrame, LazyPoints]:
        """Return the occurrences, with their token key, preposition, words and object_position, and their points."""
        rows = connection.fetch_frame(
            get_statement("cooccurrence.features").format(
                source=build_occurrence_scan(connection, self._selection, segments),
                prepositions=quote_tuple(self._prepositions),
            )
        )
        occurrences = (
            rows.select("segment", "sentence", "position", "object", "governor", "object_position")
            .with_columns(preposition=self._prepositions.gather(self._find_value_indices(rows, "preposition")))
            .join(self._files, on="segment", how="left", maintain_order="left")
        )
        columns = [
            (table, self._table_rows[column].take(self._find_value_indices(rows, column)))
            for column, table in self._tables.items()
        ]
        return occurrences, LazyPoints(columns, self._product_cache)

    def _find_value_indices(self, rows: pl.DataFrame, column: str) -> NumericArray:
        return fill_nulls(pc.index_in(rows[f"{column}_hash"].to_arrow(), self._value_hashes[column]), NO_ROW)


def _compute_hashes(connection: Connection, texts: pl.Series) -> pa.Array:
    statement = get_statement("cooccurrence.hash_texts")
    return connection.fetch_frame(statement, texts=texts.to_frame("text").with_row_index()).to_series().to_arrow()
