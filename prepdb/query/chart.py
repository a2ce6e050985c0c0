"""The figure of a table of frequencies or of a comparison, for `plot()` and for output files."""

from collections.abc import Sequence

import polars as pl

from prepdb.figures.captions import TableContext
from prepdb.figures.frames import PlottableFrame, build_table_figure
from prepdb.query.filters import OccurrenceFilter
from prepdb.query.presentation import shorten_file_names


def attach_figure(
    table: pl.DataFrame,
    *,
    long_table: pl.DataFrame,
    corpora: Sequence[str],
    filters: OccurrenceFilter,
    side_names: tuple[str, str] = ("A", "B"),
) -> pl.DataFrame:
    """Return `table` as a frame whose `plot()` draws `long_table`, which differs from it for a cross-table."""
    context = TableContext(side_names=side_names, source=_describe_source(", ".join(corpora), filters))
    return PlottableFrame.create(table, context, figure_table=shorten_file_names(long_table))


def render_chart(
    table: pl.DataFrame, suffix: str, *, provenance: str, filters: OccurrenceFilter | None, side_names: tuple[str, str]
) -> bytes:
    """Return the figure of `table` as a file in the format of `suffix`."""
    from prepdb.figures.rendering import render_figure

    context = TableContext(side_names=side_names, source=_describe_source(provenance, filters or OccurrenceFilter()))
    return render_figure([build_table_figure(shorten_file_names(table), context)], suffix)


def _describe_source(provenance: str, filters: OccurrenceFilter) -> str:
    conditions = [f"{name.removesuffix('_')} {value}" for name, value in filters.list_conditions()]
    return (f"Only uses that match: {'; '.join(conditions)}. " if conditions else "") + f"Source: {provenance}."
