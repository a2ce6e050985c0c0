"""Stacked bars of the shares of named senses."""

from collections.abc import Iterable
from dataclasses import replace

import altair as alt
import polars as pl

from prepdb.figures.figure import Chart, Figure, create_key, create_resizable_layers, without_validation
from prepdb.figures.palette import get_sense_color, sort_senses

_MAX_PREPOSITIONS = 25
_BAR_STEP = 24
_CHARACTER_WIDTH = 6.6  # An upper estimate of the mean width of a character in the name of a sense.


def build_sense_figure(shares: pl.DataFrame) -> Figure:
    """Return a bar for each of the most frequent prepositions in `shares`, which has the columns of `sense_shares`."""
    totals = shares.group_by("preposition").agg(pl.col("occurrences").sum())
    prepositions = totals.sort("occurrences", "preposition", descending=[True, False])["preposition"]
    rows = [
        {"label": preposition, "series": sense, "share": share, "description": f"{preposition}: {sense} {share:.0%}"}
        for preposition in prepositions[:_MAX_PREPOSITIONS]
        for sense, share in shares.filter(preposition=preposition)["sense", "share"].iter_rows()
    ]
    figure = build_empty_sense_figure(row["series"] for row in rows)
    caption = figure.caption
    if len(prepositions) > _MAX_PREPOSITIONS:
        caption += f" These are the {_MAX_PREPOSITIONS} most frequent of {len(prepositions):,} prepositions."
    return replace(figure, rows=rows, caption=caption)


def build_empty_sense_figure(senses: Iterable[str]) -> Figure:
    """Return a figure for any rows with a label, a share, a description, and one of `senses` as their series."""
    names = sort_senses(senses)
    caption = "The share of each sense in a preposition's uses, as a model has tagged them."
    return Figure(name="senses", title="Senses", caption=caption, chart=_create_chart(names), rows=[], key_series=names)


@without_validation
def _create_chart(names: list[str]) -> Chart:
    base = alt.Chart().encode(y=alt.Y("label:N", sort=None, title=None).axis(ticks=False, domain=False, labelPadding=5))
    bars = base.mark_bar(stroke="#ffffff", strokeWidth=0.7, height={"band": 0.9}).encode(
        x=alt.X("start:Q", title=["Share of the tagged uses", "(untagged uses are left out)"])
        .scale(domain=[0, 1])
        .axis(format=".0%", tickCount=5, grid=False),
        x2="end:Q",
        color=alt.Color("series:N", legend=create_key(names, symbolType="square", symbolStrokeWidth=0)).scale(
            domain=names, range=list(map(get_sense_color, names))
        ),
        description="description:N",
        tooltip="description:N",
    )
    fits_segment = f"datum.share * width > {_CHARACTER_WIDTH} * length(datum.series) + 4"
    labels = base.mark_text(aria=False).encode(
        x="middle:Q", text=alt.when(fits_segment).then("series:N").otherwise(alt.value(""))
    )
    return (
        create_resizable_layers(bars, labels, height=alt.Step(_BAR_STEP))
        .transform_calculate(rank="indexof(domain('color'), datum.series)")
        .transform_stack(stack="share", groupby=["label"], sort=[alt.SortField("rank")], as_=["start", "end"])
        .transform_calculate(middle="(datum.start + datum.end) / 2")
    )
