"""Read the occurrences for a run: a sample of each preposition, the labelled occurrences, or all occurrences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prepdb.common.errors import PrepdbError
from prepdb.common.limits import Limits
from prepdb.corpus import Selection
from prepdb.query.occurrences import build_occurrence_query
from prepdb.query.search import Search
from prepdb.query.segments import build_occurrence_scan, group_segments_by_partition
from prepdb.query.values import resolve_value
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection, Store
from prepdb.storage.batches import PartitionBatch, map_batches, split_partitions

_BISECTION_STEPS = 40
_SELECTED_ROWS = "rows_in('preposition_uses', $corpora)"


@dataclass(frozen=True, kw_only=True)
class SampleDesign:
    """The options `--sample`, `--by` and `--bin` of `tag`. Creating an invalid design raises PrepdbError.

    Attributes:
        size: The number of occurrences to draw from each preposition in each group. None is the default sample.
        by: The key, column or expression whose values are the groups, or None for one group.
        bin_width: The width of the bins into which numbers and years are grouped.
    """

    size: int | None = None
    by: str | None = None
    bin_width: float | None = None

    def __post_init__(self) -> None:
        if self.size is not None and (
            isinstance(self.size, bool) or not isinstance(self.size, Integral) or self.size < 1
        ):
            raise PrepdbError(f"--sample must be an integer of at least 1, not {self.size!r}.")
        if self.by is not None and not (isinstance(self.by, str) and self.by.strip()):
            raise PrepdbError(f"--by must be one metadata key, file, subcorpus or expression, not {self.by!r}.")
        if self.by is not None and self.size is None:
            raise PrepdbError(f"--by {self.by} needs the number of occurrences to tag in each group. Add: --sample 200")
        width = self.bin_width
        if width is not None and not (self.by and isinstance(width, Real) and 0 < width < math.inf):
            raise PrepdbError(
                f"--bin {width} is invalid: it needs a finite width above 0, and a key with numbers or dates in --by. "
                "For example: --sample 200 --by year --bin 10"
            )


def allocate_sample_sizes(frequencies: Sequence[int], limits: Limits) -> list[int]:
    """Divide `limits.sample_size` between prepositions in proportion to the square root of their `frequencies`.

    Frequent prepositions get larger samples because they have more senses and more weight in sums. Each preposition
    gets at least `limits.min_sample_size` occurrences, or all of its occurrences if it has fewer.
    """
    frequency_array = np.array(frequencies)
    if frequency_array.sum() <= limits.sample_size:
        return list(frequencies)

    def compute_sizes(factor: float) -> NDArray[np.int_]:
        sizes = np.maximum(np.ceil(factor * np.sqrt(frequency_array)), limits.min_sample_size)
        return np.minimum(frequency_array, sizes).astype(int)

    # With the upper bound as the factor, the sample contains every occurrence.
    lower_bound, upper_bound = 0.0, float(np.sqrt(frequency_array.max()))
    for _ in range(_BISECTION_STEPS):
        midpoint = (lower_bound + upper_bound) / 2
        if compute_sizes(midpoint).sum() <= limits.sample_size:
            lower_bound = midpoint
        else:
            upper_bound = midpoint
    return compute_sizes(lower_bound).tolist()


def draw_encoder_sample(
    connection: Connection, selection: Selection, corpus_frequencies: dict[str, int], prepositions: list[str]
) -> pl.DataFrame:
    """Return a uniform sample of each of `prepositions`, and their other labelled occurrences with weight 0.

    Sample sizes are computed from `corpus_frequencies`, which has all prepositions of `selection`. A preposition's
    sample is therefore the same in every run, and runs can reuse its stored vectors.
    """
    counts = list(corpus_frequencies.values())
    strata = pl.DataFrame(
        {
            "preposition": list(corpus_frequencies),
            "frequency": counts,
            "size": allocate_sample_sizes(counts, connection.limits),
        }
    )
    strata = strata.filter(pl.col("preposition").is_in(prepositions))
    strata = strata.with_columns(group_value=pl.lit(""), stratum=pl.lit(""))
    return _draw_from_strata(connection, selection, _build_query("ungrouped", source=_SELECTED_ROWS), strata)


def draw_stratified_sample(
    connection: Connection, selection: Selection, prepositions: list[str], design: SampleDesign
) -> pl.DataFrame:
    """Return `design.size` occurrences of each of `prepositions` in each group, or all where there are fewer.

    A row's weight is the frequency of its stratum divided by the stratum's sample size. The draws are those of
    `draw_encoder_sample`, so a larger sample contains a smaller one, and labelled occurrences are added as there.
    """
    assert design.size is not None
    grouped_query = _build_grouped_query(connection, selection, prepositions, design.by)
    groups = connection.fetch_frame(
        get_statement("sampling.group_frequencies").format(grouped=grouped_query), {"corpora": selection.names}
    )
    stratum = pl.col("group_value")
    if design.bin_width is not None:
        stratum = stratum.replace(_find_bins(connection, groups["group_value"], design))
    strata = (
        groups.with_columns(stratum=stratum)
        .with_columns(pl.col("frequency").sum().over("preposition", "stratum"))
        .with_columns(size=pl.col("frequency").clip(upper_bound=min(int(design.size), int(groups["frequency"].sum()))))
    )
    return _draw_from_strata(connection, selection, grouped_query, strata)


def read_labelled_occurrences(connection: Connection, label_set: str) -> pl.DataFrame:
    """Return the occurrences in all corpora that have a label in `label_set`, with the column `label`."""
    return connection.fetch_frame(_build_query("labelled", source="preposition_uses"), {"name": label_set})


def iterate_occurrences(
    store: Store, selection: Selection, prepositions: list[str], partitions: Sequence[str]
) -> Iterator[pl.DataFrame]:
    """Yield the occurrences of `prepositions` in each of `partitions`. The store is closed between partitions."""
    with store.begin_read() as connection:
        segments_by_partition = group_segments_by_partition(connection, selection)

    def read_batch(connection: Connection, batch: PartitionBatch) -> pl.DataFrame:
        [partition] = batch.partitions
        scan = build_occurrence_scan(connection, selection, segments_by_partition.get(partition, []))
        query = _build_query("by_preposition", source=get_statement("sampling.merge_units").format(rows=scan))
        return connection.fetch_frame(query, {"prepositions": prepositions})

    return map_batches(store, read_batch, split_partitions(partitions))


def _build_grouped_query(connection: Connection, selection: Selection, prepositions: list[str], by: str | None) -> str:
    """Return a query for the occurrences of `prepositions` in `$corpora`, with their value of `by` as `group_value`."""
    source = get_statement("sampling.named_rows").format(source=_SELECTED_ROWS, prepositions=quote_list(prepositions))
    if by is None:
        return _build_query("ungrouped", source=source)
    if by.strip().lower() == "subcorpus":
        parameters = {"corpora": selection.list_parent_corpora(connection)}
        if not connection.fetch_rows(get_statement("sampling.has_subcorpus"), parameters):
            raise PrepdbError(f"{selection} has no subcorpus to sample by. Define one with: prepdb subcorpus")
        return _build_query("grouped_by_subcorpus", source=source)
    search = Search(selection=selection, prepositions=prepositions, rows=prepositions)
    value = resolve_value(connection, search, by, prefer_key=True)
    query = build_occurrence_query(connection, search, {"value": value})
    if value.is_list or query.is_weighted:
        cause = "an occurrence can have several values of it" if value.is_list else "it depends on senses or classes"
        raise PrepdbError(f"tag cannot sample by {by}, since {cause}. Use a metadata key, file or subcorpus.")
    return _build_query("grouped_by_value", source=source, values=query.sql)


def _find_bins(connection: Connection, values: pl.Series, design: SampleDesign) -> dict[str, str]:
    """Return the name of the bin for each of `values` that has a number or a year."""
    parameters = {"bin_width": design.bin_width, "key": design.by}
    group_values = values.replace("", None).to_frame("key_value")
    try:
        return dict(connection.fetch_rows(get_statement("sampling.bins"), parameters, group_values=group_values))
    except PrepdbError as error:  # DuckDB puts a prefix before the macro's messages about unsuitable values.
        raise PrepdbError(str(error).removeprefix("Invalid Input Error: ")) from None


def _draw_from_strata(
    connection: Connection, selection: Selection, grouped_query: str, strata: pl.DataFrame
) -> pl.DataFrame:
    query = get_statement("sampling.sample").format(grouped=grouped_query)
    return connection.fetch_frame(query, {"corpora": selection.names}, strata=strata)


def _build_query(statement_name: str, source: str, **subqueries: str) -> str:
    """Return the statement `sampling.<statement_name>` over the occurrences in the SQL table expression `source`."""
    attributes = get_statement("sampling.attributes").format(source=source)
    return get_statement(f"sampling.{statement_name}").format(attributes=attributes, **subqueries)
