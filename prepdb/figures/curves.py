"""Charts of scores against the number of clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import altair as alt
import polars as pl

from prepdb.figures.figure import (
    Chart,
    Figure,
    Row,
    create_key,
    create_panels,
    create_resizable_layers,
    without_validation,
)
from prepdb.figures.palette import BASELINE_LINE_COLORS, SERIES_COLORS

# Series differ in their symbols too, so that they can be told apart in greyscale.
SYMBOLS = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right", "triangle-left"),
    *("M-1,-.4H1V.4H-1Z", "M-.4,-1H.4V1H-.4Z"),
)
_BASELINE_DASHES = ([6, 3], [8, 3, 2, 3], [2, 2])
_BASELINE_SYMBOLS = (
    "M-1.8,-.2h1.5v.4h-1.5ZM.3,-.2h1.5v.4H.3Z",
    "M-1.8,-.2h2.2v.4h-2.2ZM1.2,-.2h.6v.4h-.6Z",
    "M-1.8,-.2h.6v.4h-.6ZM-.3,-.2h.6v.4h-.6ZM1.2,-.2h.6v.4h-.6Z",
)
_PLOT_HEIGHT = 280


@dataclass(frozen=True, kw_only=True)
class CurveData:
    """The values of a chart over k.

    Attributes:
        table: It has the column k, and optionally grid.
        series: The label of each column that is a series.
        series_column: The column that divides the only column of `series` into several series, if any.
        baselines: The label of each column that is a baseline. Its values are averaged for each k.
        has_lines: Whether the points of a series are connected.
    """

    table: pl.DataFrame
    series: Mapping[str, str]
    series_column: str | None = None
    baselines: Mapping[str, str]
    has_lines: bool = True


@without_validation
def build_curve_figure(data: CurveData, *, name: str, title: str, caption: str, y_title: str) -> Figure:
    """Return a figure of `data`. If there are more series than colours, each series has a panel of its own."""
    rows = [
        {"series": label, "k": row["k"], "value": row[column], "grid": row.get("grid") or "", "is_baseline": False}
        for column, column_label in data.series.items()
        for row in data.table.iter_rows(named=True)
        if row[column] is not None
        for label in [row[data.series_column] if data.series_column else column_label]
    ]
    baseline_rows = [
        {"series": label, "k": k, "value": value, "is_baseline": True}
        for column, label in data.baselines.items()
        for k, value in data.table.group_by("k").agg(pl.col(column).mean()).drop_nulls().sort("k").iter_rows()
    ]
    series, baselines = _list_series(rows), _list_series(baseline_rows)
    chart: Chart
    if len(series) > len(SERIES_COLORS):
        rows = [row | {"panel": row["series"], "series": y_title} for row in rows]
        rows += [row | {"panel": panel} for panel in series for row in baseline_rows]
        layers = _create_curve_layers([y_title], baselines, y_title=None, has_lines=data.has_lines, is_panel=True)
        chart = create_panels(
            *layers, panel_names=series, panel_height=70, axis_width=40, value_title=y_title, title_side="left"
        )
        series = [y_title]
    else:
        rows += baseline_rows
        layers = _create_curve_layers(series, baselines, y_title=y_title, has_lines=data.has_lines, is_panel=False)
        chart = create_resizable_layers(*layers, height=_PLOT_HEIGHT)
    return Figure(name=name, title=title, caption=caption, chart=chart, rows=rows, key_series=[*series, *baselines])


def _list_series(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row["series"] for row in rows))


def _create_curve_layers(
    series: list[str], baselines: list[str], *, y_title: str | None, has_lines: bool, is_panel: bool
) -> list[alt.Chart]:
    labels = series + baselines
    key = create_key(labels, symbolSize=90, labelOffset=8)
    colors = [*SERIES_COLORS[: len(series)], *BASELINE_LINE_COLORS[: len(baselines)]]
    symbols = [*SYMBOLS[: len(series)], *_BASELINE_SYMBOLS[: len(baselines)]]
    x_axis = alt.Axis(tickMinStep=1, format="d", grid=False, tickCount=3 if is_panel else 8)
    base = alt.Chart().encode(
        x=alt.X("k:Q", title="Clusters, k", axis=x_axis).scale(zero=False, nice=False, padding=8),
        y=alt.Y("value:Q", title=y_title).scale(zero=not has_lines).axis(tickCount=3 if is_panel else 6),
    )
    line_color = alt.Stroke("series:N", legend=None).scale(domain=labels, range=colors)
    baseline_lines = (
        base.transform_filter("datum.is_baseline")
        .mark_line(strokeWidth=1.5, aria=False)
        .encode(line_color, alt.StrokeDash("series:N", legend=None).scale(domain=baselines, range=_BASELINE_DASHES))
    )
    series_base = base.transform_filter("!datum.is_baseline")
    points = series_base.mark_point(filled=True, size=10 if is_panel else 26, opacity=0.9, aria=False).encode(
        alt.Fill("series:N", legend=key).scale(domain=labels, range=colors),
        alt.Shape("series:N", legend=key).scale(domain=labels, range=symbols),
        tooltip=[*map(alt.Tooltip, ("series:N", "k:Q", "grid:N")), alt.Tooltip("value:Q", format=".3~f")],
    )
    lines = [series_base.mark_line(strokeWidth=1.3, aria=False).encode(line_color)] if has_lines else []
    # Vega-Lite takes the legend of a field from the first layer that has it.
    return [points, *lines, baseline_lines]
