"""Cross-tables of frequencies, which have a column for each value, or for each group of the last grouping."""

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.query.table_kind import TableKind

_MAX_COLUMNS = 200


def list_label_columns(table: pl.DataFrame) -> list[str]:
    """Return the columns that label a row of a table of frequencies: the preposition, the groups and the value."""
    return table.columns[: table.columns.index("count")]


def build_cross_table(table: pl.DataFrame, kind: TableKind) -> pl.DataFrame:
    """Return the cross-table of the shares or the rates per million in `table`, with the total count of each row."""
    return pivot_cells(table, kind, table["share" if kind is TableKind.SHARES else "per_million"], zero_cell=0.0)


def pivot_cells(table: pl.DataFrame, kind: TableKind, cells: pl.Series, *, zero_cell: float | str) -> pl.DataFrame:
    """Return `cells`, one for each row of `table`, with a column for each value of its last label column.

    The other label columns come first, and `total` last. `zero_cell` stands for a row that `table` omits. Raise
    PrepdbError if there are too many values.
    """
    *row_labels, column_label = list_label_columns(table)
    total = pl.col("total").first() if kind is TableKind.SHARES else pl.col("count").sum()
    rows = table.group_by(row_labels, maintain_order=True).agg(total.alias("total"))
    values = table[column_label].drop_nulls().unique(maintain_order=True)
    if len(values) > _MAX_COLUMNS:
        raise PrepdbError(
            f"--wide would give {len(values):,} columns, one for each value of {column_label}, but the maximum is "
            f"{_MAX_COLUMNS}. Select fewer values with --where or --min-count, or leave out --wide."
        )
    is_defined = pl.col("total") > 0 if kind is TableKind.SHARES else pl.lit(True)
    labelled_cells = table.select(*row_labels, column_label, cells.alias("count"))  # no label has this name
    headings: list[str] = []
    for value in values:
        heading = f"{column_label}={value}" if value in (*row_labels, "count", "total") else value
        value_cells = labelled_cells.filter(pl.col(column_label) == value).drop(column_label)
        rows = rows.join(value_cells, on=row_labels, how="left", maintain_order="left")
        rows = rows.with_columns(count=pl.when(is_defined).then(pl.col("count").fill_null(zero_cell)))
        rows = rows.rename({"count": heading})
        headings.append(heading)
    return rows.select(*map(pl.selectors.by_name, (*row_labels, *headings, "total")))
