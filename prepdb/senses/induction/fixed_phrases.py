"""Count the occurrences of fixed phrases, and find their most common wording."""

from collections.abc import Sequence

import polars as pl
import pyarrow as pa

from prepdb.common.keys import TOKEN_KEY
from prepdb.sql import get_statement
from prepdb.storage import Connection

_EXAMPLE_COUNT = 25
_PAIR = ["preposition", "object"]


class FixedPhraseCounter:
    """Describes `pairs` (preposition, object) from batches that are read anyway, or else by scanning `corpora`."""

    def __init__(self, pairs: pl.DataFrame, corpora: Sequence[str]) -> None:
        self._pairs = pairs
        self._corpora = list(corpora)
        self._examples: list[pa.Table] = []

    def add_batch(self, occurrences: pl.DataFrame) -> None:
        """Keep the first examples of each pair in `occurrences`. Add all batches or none, from any thread."""
        matches = (
            occurrences.select(*TOKEN_KEY, *_PAIR, "object_position")
            .cast(dict.fromkeys(("corpus", "file", "preposition"), pl.String))
            .join(self._pairs, on=_PAIR, how="semi")
            .sort("corpus", "file", "sentence", pl.min_horizontal("position", "object_position"))
        )
        index = pl.int_range(pl.len()).over(_PAIR)
        counted = matches.with_columns(count=pl.when(index == 0).then(pl.len().over(_PAIR)).otherwise(0))
        # The conversion copies the strings. In Polars they are views, which would keep the whole batch in memory.
        self._examples.append(counted.filter(index < _EXAMPLE_COUNT).to_arrow(compat_level=pl.CompatLevel.oldest()))

    def describe_phrases(self, connection: Connection) -> pl.DataFrame:
        """Return each pair with its most common `phrase` and its number of `occurrences`."""
        if self._pairs.is_empty():
            return self._pairs.with_columns(phrase=pl.lit(None, pl.String), occurrences=pl.lit(None, pl.Int64))
        source = "batch_examples" if self._examples else get_statement("cooccurrence.pair_occurrences")
        query = get_statement("cooccurrence.describe_pairs").format(source=source, example_count=_EXAMPLE_COUNT)
        if self._examples:
            return connection.fetch_frame(query, batch_examples=pa.concat_tables(self._examples))
        return connection.fetch_frame(query, {"corpora": self._corpora}, pairs=self._pairs)
