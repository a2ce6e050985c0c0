"""The figure of `compare`: log ratios with their intervals."""

import altair as alt
import polars as pl

from prepdb.figures.captions import (
    SENSE_COLUMNS,
    TableContext,
    describe_intervals,
    describe_omitted_uses,
    describe_prepositions,
    join_labels,
)
from prepdb.figures.figure import Figure, create_key, create_resizable_layers, without_validation
from prepdb.figures.palette import SERIES_COLORS, TEXT_COLOR, sort_senses
from prepdb.figures.text import wrap_text

_MAX_ROWS = 51
_ROW_HEIGHT = 14
_SIGNIFICANCE_LEVEL = 0.05
_SIGNIFICANT = f"Corrected p by texts < {_SIGNIFICANCE_LEVEL}"
_FILL_COLORS = {_SIGNIFICANT: SERIES_COLORS[0], "Not significant, or not tested": "#ffffff"}
_MAX_AXIS_TITLE_WIDTH = 390


@without_validation
def build_comparison_figure(table: pl.DataFrame, context: TableContext) -> Figure:
    """Return a row for each of the first rows of `table`, a result of `compare`, ordered by log ratio or by sense."""
    label_columns = table.columns[: table.columns.index("count_a")]
    value_column = label_columns[-1] if len(label_columns) > 1 else None
    varying_columns = [column for column in label_columns if table[column].n_unique() > 1] or label_columns[-1:]
    shown_table = table.head(_MAX_ROWS).sort("log_ratio", descending=True, nulls_last=True, maintain_order=True)
    if value_column in SENSE_COLUMNS:
        sense_rank = pl.col(value_column).cast(pl.Enum(sort_senses(table[value_column].drop_nulls())))
        shown_table = shown_table.sort("preposition", sense_rank)
    significant, insignificant = _FILL_COLORS
    rows = shown_table.select(
        "log_ratio",
        "low",
        "high",
        label=join_labels(varying_columns),
        series=pl.when(pl.col("p_texts") < _SIGNIFICANCE_LEVEL)
        .then(pl.lit(significant))
        .otherwise(pl.lit(insignificant)),
    ).to_dicts()

    name_a, name_b = context.side_names
    x_title = wrap_text(
        f"Log ratio (base 2): below 0, more in {name_b}; above 0, more in {name_a}", _MAX_AXIS_TITLE_WIDTH
    )
    subject = describe_prepositions(table)
    if value_column:
        undecided_count = table.unique("preposition").select(pl.sum_horizontal("undecided_a", "undecided_b").sum())
        x_title += wrap_text(f"({describe_omitted_uses(value_column, undecided_count.item())})", _MAX_AXIS_TITLE_WIDTH)
    measure = f"Shares of {value_column} for" if value_column else "Frequency of"
    sentences = [
        f"The ratio of the {'shares' if value_column else 'rates'} in {name_a} and in {name_b}.",
        describe_intervals(shown_table),
        f"These are the {_MAX_ROWS} most significant of {table.height:,} rows." if table.height > _MAX_ROWS else "",
        context.source,
    ]
    return Figure(
        name="comparison",
        title=f"{measure} {subject}: {name_a} against {name_b}",
        caption=" ".join(filter(None, sentences)),
        chart=create_resizable_layers(*_create_layers(x_title)),
        rows=rows,
        height=_ROW_HEIGHT * len(rows) + 10,
        key_series=list(_FILL_COLORS),
    )


def _create_layers(x_title: list[str]) -> list[alt.Chart]:
    series = list(_FILL_COLORS)
    base = alt.Chart().encode(y=alt.Y("label:N", sort=None, title=None).axis(ticks=False, labelPadding=5, grid=True))
    zero_line = alt.Chart().transform_aggregate(count="count()").mark_rule(color=TEXT_COLOR).encode(x=alt.datum(0))
    intervals = base.mark_rule(color=SERIES_COLORS[0], strokeWidth=1.3).encode(x="low:Q", x2="high:Q")
    points = base.mark_point(size=45, stroke=SERIES_COLORS[0], strokeWidth=1.3, opacity=1).encode(
        x=alt.X("log_ratio:Q", title=x_title).axis(tickCount=8),
        fill=alt.Fill("series:N", legend=create_key(series)).scale(domain=series, range=list(_FILL_COLORS.values())),
        tooltip=[
            alt.Tooltip("label:N"),
            *(alt.Tooltip(f"{name}:Q", format=".2f") for name in ("log_ratio", "low", "high")),
        ],
    )
    return [intervals, zero_line, points]
