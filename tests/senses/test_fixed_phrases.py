"""The memory that counting fixed phrases retains does not grow with the corpus."""

import polars as pl
import pyarrow as pa

from prepdb.senses.induction.fixed_phrases import FixedPhraseCounter


def test_counter_releases_the_batch_that_its_examples_come_from():
    row_count = 50_000
    word = "Zuhilfenahmen"  # Polars stores a string of more than 12 bytes as a view of the Arrow buffer.
    counter = FixedPhraseCounter(pl.DataFrame({"preposition": ["unter"], "object": word}), ["c"])
    initial_bytes = pa.total_allocated_bytes()
    objects = pa.array([word] * row_count)
    batch = pl.DataFrame({"object": objects}).with_columns(
        corpus=pl.lit("c"),
        file=pl.lit("f"),
        sentence=pl.int_range(pl.len()),
        position=1,
        preposition=pl.lit("unter"),
        object_position=2,
    )
    counter.add_batch(batch)
    del objects, batch
    assert pa.total_allocated_bytes() - initial_bytes < row_count
