"""Bar charts of the best scores on a gold standard, beside their baselines."""

from collections.abc import Callable
from functools import cache

import altair as alt
import polars as pl

from prepdb.figures.figure import Chart, Figure, Row, create_key, create_resizable_layers, without_validation
from prepdb.figures.palette import BASELINE_BAR_COLOR, SERIES_COLORS

_MEASURES = {
    "bcubed_f": ("Classes: F", "Fuzzy B-Cubed F"),
    "ambiguity_tau": ("Number of senses: τ", "Kendall's τ-b"),
}
_BASELINE_LABELS = {
    "frequency_tuned": "Frequency alone, tuned",
    "frequency": "Frequency alone",
    "shuffled": "Shuffled",
    "one_cluster": "All in one class",
    "random_soft": "Random, soft",
    "random_hard": "Random, hard",
}
_SERIES_COLORS = {"Result": SERIES_COLORS[0], "Result, tuned": SERIES_COLORS[5], "Baseline": BASELINE_BAR_COLOR}
_ROW_HEIGHT = 33


def build_score_figures(best_scores: pl.DataFrame, describe_source: Callable[[str], str]) -> list[Figure]:
    """Return a figure for each measure and gold standard in `best_scores`, which are rows of the view `headlines`.

    `describe_source` receives the name of a gold standard, and returns the start of the caption.
    """
    scores = best_scores.filter(pl.col("value").is_not_null(), pl.col("measure").is_in(list(_MEASURES)))
    return [
        _build_score_figure(table, describe_source(table["gold"][0]))
        for table in scores.partition_by("gold", "measure")
    ]


def _build_score_figure(table: pl.DataFrame, source: str) -> Figure:
    first_row = table.row(0, named=True)
    title, measure_name = _MEASURES[first_row["measure"]]
    bars = [bar for row in table.iter_rows(named=True) for bar in _list_result_bars(row)]
    bars += [(label, first_row[column], "Baseline") for column, label in _BASELINE_LABELS.items()]
    rows = [
        {"index": index, "label": label, "value": value, "series": series}
        for index, (label, value, series) in enumerate(bars)
        if value is not None
    ]
    return Figure(
        name=f"scores-{first_row['measure']}",
        variant=first_row["gold"],
        title=title,
        caption=source + _describe_statistics(first_row),
        chart=_create_score_chart(measure_name),
        rows=rows,
        height=_ROW_HEIGHT * len(rows),
        key_series=[series for series in _SERIES_COLORS if any(row["series"] == series for row in rows)],
    )


def _list_result_bars(row: Row) -> list[tuple[str, float | None, str]]:
    method = row["method"] if row["softening"] in (None, "membership") else f"{row['method']}/{row['softening']}"
    label = "These classes" if row["study"] == "classify" else f"{method}, {row['features']}"
    return [
        (f"{label}: tuned", row["value"], "Result, tuned") if row["tuned"] else (label, row["value"], "Result"),
        (f"{label}: held out", row["cross_validated"], "Result"),
    ]


def _describe_statistics(row: Row) -> str:
    statistics = [
        f"{row[f'{source}_low']:.2f}–{row[f'{source}_high']:.2f} over {source}"
        for source in ("seeds", "samples")
        if row[f"{source}_low"] is not None
    ]
    if row["p_value"] is not None:
        statistics.append(f"p = {row['p_value']:.3f} against its shuffle")
    return f" The first bar: {', '.join(statistics)}." if statistics else ""


@cache
@without_validation
def _create_score_chart(measure_name: str) -> Chart:
    """Return a chart with each label above its bar, where it fits on a narrow screen too."""
    series = list(_SERIES_COLORS)
    base = alt.Chart().encode(y=alt.Y("index:O", axis=None))
    bars = base.mark_bar(height=10, yOffset=7, aria=False).encode(
        x=alt.X("value:Q", title=measure_name).scale(domainMax=1).axis(tickCount=5, grid=False),
        color=alt.Color("series:N", legend=create_key(series)).scale(domain=series, range=[*_SERIES_COLORS.values()]),
    )
    labels = base.mark_text(align="left", dy=-6, limit={"expr": "width"}).encode(x=alt.value(0), text="label:N")
    values = (
        base.transform_calculate(end="max(datum.value, 0)")
        .mark_text(align="left", dx=4, dy=8)
        .encode(x="end:Q", text=alt.Text("value:Q", format=".2f"))
    )
    return create_resizable_layers(bars, labels, values)
