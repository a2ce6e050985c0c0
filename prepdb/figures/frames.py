"""The data frame that `frequencies` and `compare` return, whose `plot()` draws its figure."""

from typing import TYPE_CHECKING, Any, override

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.figures.captions import TableContext

if TYPE_CHECKING:
    from prepdb.figures.figure import Chart, Figure


class PlottableFrame(pl.DataFrame):
    """A Polars data frame whose `plot()` returns an Altair chart. Polars' `plot.bar` and the like remain available."""

    # Polars creates frames of this class, such as the result of `head`, without these attributes.
    _figure_table: pl.DataFrame | None = None
    _context = TableContext()

    @classmethod
    def create(cls, table: pl.DataFrame, context: TableContext, *, figure_table: pl.DataFrame) -> PlottableFrame:
        """Return `table` with the figure of `figure_table`, which is its long form if `table` is a cross-table."""
        frame = cls(table)
        frame._figure_table, frame._context = figure_table, context
        return frame

    @property
    @override
    def plot(self) -> Any:
        return _PlotAccessor(self)


class _PlotAccessor:
    def __init__(self, frame: PlottableFrame) -> None:
        self._frame = frame

    def __call__(self) -> Chart:
        from prepdb.figures.figure import assemble_chart

        table = self._frame if self._frame._figure_table is None else self._frame._figure_table
        return assemble_chart([build_table_figure(table, self._frame._context)])

    def __getattr__(self, name: str) -> Any:
        return getattr(pl.DataFrame(self._frame).plot, name)


def plot_table(table: pl.DataFrame, *, side_names: tuple[str, str] = ("A", "B")) -> Chart:
    """Return the figure of a result of `frequencies` or `compare` that has been filtered, as an Altair chart.

    Args:
        table: Rows with the columns of that result.
        side_names: The names of the two sides of a comparison.

    Returns:
        The chart, which a notebook displays.

    Raises:
        PrepdbError: If `table` is empty or lacks columns.
    """
    return PlottableFrame.create(table, TableContext(side_names=side_names), figure_table=table).plot()


def build_table_figure(table: pl.DataFrame, context: TableContext) -> Figure:
    """Return the figure of a table of rates, of shares or of a comparison, whichever its columns show it to be."""
    from prepdb.figures.comparisons import build_comparison_figure
    from prepdb.figures.estimates import build_estimate_figure

    if table.is_empty():
        raise PrepdbError("The table has no rows, so it has no figure. Widen the search, or lower --min-count.")
    columns = set(table.columns)
    if {"preposition", "count_a", "log_ratio", "low", "high", "p_texts"} <= columns:
        return build_comparison_figure(table, context)
    if {"preposition", "count", "low", "high"} <= columns and columns & {"share", "per_million"}:
        return build_estimate_figure(table, context)
    raise PrepdbError(
        f"A table with the columns {', '.join(table.columns)} has no figure. "
        "Keep all columns of the result of frequencies or compare."
    )
