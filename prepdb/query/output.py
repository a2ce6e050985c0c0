"""Output of frequencies, comparisons and government as a plain table, a LaTeX table or a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO

import polars as pl

from prepdb.common.paths import PathLike
from prepdb.common.version import __version__
from prepdb.figures.collection import FIGURE_SUFFIXES
from prepdb.io.writers import TABLE_WRITERS, Frames, WriterRegistry
from prepdb.query.chart import render_chart
from prepdb.query.cross_tables import build_cross_table
from prepdb.query.filters import OccurrenceFilter
from prepdb.query.latex import render_latex
from prepdb.query.presentation import format_cross_table, format_table
from prepdb.query.table_kind import TableKind
from prepdb.sql import get_statement
from prepdb.storage import Connection


@dataclass(frozen=True, kw_only=True)
class _ResultOutput:
    table: pl.DataFrame
    kind: TableKind
    provenance: str
    side_names: tuple[str, str]
    cites_annotations: bool
    is_wide: bool
    filters: OccurrenceFilter | None


def validate_output_path(path: PathLike | None, kind: TableKind) -> None:
    """Raise PrepdbError unless `path` is None or has the extension of a format that supports a table of `kind`."""
    if path is not None:
        _get_writers(kind).get_suffix(path)


def save_result_table(
    connection: Connection,
    table: pl.DataFrame,
    path: PathLike,
    *,
    kind: TableKind,
    corpora: Sequence[str],
    side_names: tuple[str, str] = ("A", "B"),
    citation: str = "",
    wide: bool = False,
    filters: OccurrenceFilter | None = None,
) -> None:
    """Write `table`, which was computed from `corpora`, in the format of the extension of `path`.

    `side_names` are the names of the two sides of a comparison. `citation` names the runs and the label set behind
    the table; a plain table then gets the column provenance. With `wide`, a table of frequencies is written as a
    cross-table. The caption of a figure names the search's `filters`.
    """
    provenance = "; ".join(filter(None, [_describe_provenance(connection, corpora), citation]))
    output = _ResultOutput(
        table=table,
        kind=kind,
        provenance=provenance,
        side_names=side_names,
        cites_annotations=bool(citation),
        is_wide=wide,
        filters=filters,
    )
    _get_writers(kind).write_file(output, path)


def _get_writers(kind: TableKind) -> WriterRegistry[_ResultOutput]:
    writers = TABLE_WRITERS.adapt(_convert_to_frames).with_writers({".tex": _write_latex})
    if kind in (TableKind.RATES, TableKind.SHARES, TableKind.RATE_COMPARISON, TableKind.SHARE_COMPARISON):
        return writers.with_writers({suffix: partial(_write_chart, suffix=suffix) for suffix in FIGURE_SUFFIXES})
    return writers


def _describe_provenance(connection: Connection, corpora: Sequence[str]) -> str:
    """Return the version of prepdb and the content hash of each corpus, which are needed to reproduce a result."""
    descriptions = connection.fetch_column(get_statement("export.describe_corpora"), {"corpora": list(corpora)})
    return f"prepdb {__version__}; {', '.join(filter(None, descriptions))}"


def _convert_to_frames(output: _ResultOutput) -> Frames:
    table = build_cross_table(output.table, output.kind) if output.is_wide else output.table
    return [table.with_columns(provenance=pl.lit(output.provenance)) if output.cites_annotations else table]


def _write_latex(output: _ResultOutput, file: IO[bytes]) -> None:
    if output.is_wide:
        formatted_table = format_cross_table(output.table, output.kind)
    else:
        formatted_table = format_table(output.table, output.kind, output.side_names)
    file.write(render_latex(formatted_table, output.provenance).encode())


def _write_chart(output: _ResultOutput, file: IO[bytes], *, suffix: str) -> None:
    file.write(
        render_chart(
            output.table, suffix, provenance=output.provenance, filters=output.filters, side_names=output.side_names
        )
    )
