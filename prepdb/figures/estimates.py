"""The figure of `frequencies`: rates or shares with their intervals, as lines over a numeric key or else as bars."""

import math
import re
from dataclasses import dataclass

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
from prepdb.figures.curves import SYMBOLS
from prepdb.figures.figure import (
    MAX_LABEL_WIDTH,
    Chart,
    Figure,
    Row,
    create_key,
    create_panels,
    create_resizable_layers,
    without_validation,
)
from prepdb.figures.palette import SERIES_COLORS, TEXT_COLOR, get_sense_color, sort_senses
from prepdb.figures.text import FONT_SIZE, measure_longest_text, wrap_text

_MAX_SERIES = 60
_MAX_CATEGORIES = 60
_MAX_OVERLAID_SERIES = 4  # The intervals of more lines would hide one another.
_MAX_LARGE_PANELS = 16
_PANEL_AXIS_WIDTH = 36
_BAR_COLOR = "#7fb2dc"
_PLACEHOLDER_GROUPS = ("(none)", "(undecided)")
_NUMBER_OR_BIN_PATTERN = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)(?:–.*)?")
_DATE_PATTERN = re.compile(r"([0-9]{4})-([0-9]{2})(?:-([0-9]{2}))?")


@dataclass(frozen=True, kw_only=True)
class _Layout:
    """The roles of a table's label columns.

    Attributes:
        category_column: The column along the axis.
        series_columns: The columns that distinguish the lines or panels.
        value_column: The column whose values have shares, or None in a table of rates.
        has_numeric_axis: Whether the categories are numbers, bins or dates.
    """

    category_column: str
    series_columns: list[str]
    value_column: str | None
    has_numeric_axis: bool

    @property
    def sense_column(self) -> str | None:
        return next((name for name in (self.category_column, *self.series_columns) if name in SENSE_COLUMNS), None)


@without_validation
def build_estimate_figure(table: pl.DataFrame, context: TableContext) -> Figure:
    """Return the figure of `table`, a long table of rates or shares."""
    label_columns = table.columns[: table.columns.index("count")]
    layout = _choose_layout(table, label_columns)
    rows, notes = _create_rows(table, label_columns, layout)
    subject = describe_prepositions(table)
    if layout.value_column:
        undecided_count = int(table.unique(label_columns[:-1])["undecided"].sum()) if "undecided" in table else 0
        omitted_uses = describe_omitted_uses(layout.value_column, undecided_count)
        title, value_title = f"Shares of {layout.value_column} for {subject}", f"Share of uses in % ({omitted_uses})"
    else:
        title, value_title = f"Frequency of {subject}", "Occurrences per million tokens"
    if groupings := [name for name in label_columns[1:] if name != layout.value_column and table[name].n_unique() > 1]:
        title += f", by {' and '.join(groupings)}"

    series = list(dict.fromkeys(row["series"] for row in rows))
    is_overlaid = len(series) == 1 or (
        layout.has_numeric_axis and len(series) <= _MAX_OVERLAID_SERIES and not layout.sense_column
    )
    has_own_scales = (
        layout.has_numeric_axis and not is_overlaid and (not layout.value_column or len(series) > _MAX_LARGE_PANELS)
    )
    if has_own_scales:
        notes.append("Each panel has its own scale.")
    if layout.has_numeric_axis:
        has_bins = any("–" in row["category"] for row in rows)
        x_title = f"{layout.category_column} (bin start)" if has_bins else layout.category_column
        chart = _create_line_chart(series, x_title, value_title, is_overlaid=is_overlaid, has_own_scales=has_own_scales)
    else:
        chart = _create_bar_chart(rows, series, value_title)
    return Figure(
        name="frequencies",
        title=title,
        caption=" ".join(filter(None, [describe_intervals(table), *notes, context.source])),
        chart=chart,
        rows=rows,
        key_series=series if is_overlaid and len(series) > 1 else (),
    )


def _choose_layout(table: pl.DataFrame, label_columns: list[str]) -> _Layout:
    value_column = label_columns[-1] if "per_million" not in table.columns else None
    varying_columns = [name for name in label_columns if table[name].n_unique() > 1]
    groupings = [name for name in varying_columns if name not in ("preposition", value_column)]
    numeric_groupings = [name for name in groupings if name != "class" and _is_numeric(table[name])]
    category_column = [*numeric_groupings, *groupings, *varying_columns[-1:], value_column or "preposition"][0]
    return _Layout(
        category_column=category_column,
        series_columns=[name for name in varying_columns if name != category_column],
        value_column=value_column,
        has_numeric_axis=bool(numeric_groupings),
    )


def _is_numeric(labels: pl.Series) -> bool:
    names = set(labels.drop_nulls().cast(pl.String)) - set(_PLACEHOLDER_GROUPS)
    return len(names) > 1 and all(_parse_position(name) is not None for name in names)


def _parse_position(label: str) -> float | None:
    """Return the number that `label` is or starts its bin with, or its date in years, or else None."""
    if match := _DATE_PATTERN.fullmatch(label):
        year, month, day = map(int, match.groups("1"))
        return year + (month - 1) / 12 + (day - 1) / 372
    match = _NUMBER_OR_BIN_PATTERN.fullmatch(label)
    return float(match[1]) if match else None


def _create_rows(table: pl.DataFrame, label_columns: list[str], layout: _Layout) -> tuple[list[Row], list[str]]:
    """Return the rows to draw, in their order, and a sentence for each kind of row that is left out."""
    if layout.value_column and layout.has_numeric_axis:
        table = _add_zero_shares(table, label_columns)
    if layout.sense_column:
        senses = pl.col(layout.sense_column).cast(pl.Enum(sort_senses(table[layout.sense_column].drop_nulls())))
        table = table.sort(senses, nulls_last=True, maintain_order=True)
    scale = 100 if layout.value_column else 1
    estimates = table.select(
        "count",
        pl.col("low", "high") * scale,
        value=pl.col("share" if layout.value_column else "per_million") * scale,
        category=join_labels([layout.category_column]),
        series=join_labels(layout.series_columns),
        sense=join_labels([layout.sense_column] if layout.sense_column else []),
    )
    notes = []
    limits = [("series", _MAX_SERIES, " and ".join(layout.series_columns))]
    if not layout.has_numeric_axis:
        limits.append(("category", _MAX_CATEGORIES, layout.category_column))
    elif estimates["category"].is_in(_PLACEHOLDER_GROUPS).any():
        estimates = estimates.filter(~pl.col("category").is_in(_PLACEHOLDER_GROUPS))
        notes.append(f"Uses without a value of {layout.category_column} are not shown.")
    for column, max_count, description in limits:
        totals = estimates.group_by(column, maintain_order=True).agg(pl.col("count").sum())
        if totals.height > max_count:
            kept_labels = totals.sort("count", descending=True, maintain_order=True).head(max_count)
            estimates = estimates.join(kept_labels, on=column, how="semi", maintain_order="left")
            notes.append(f"These are the {max_count} most frequent of the {totals.height:,} values of {description}.")

    rows = estimates.to_dicts()
    default_color = SERIES_COLORS[0] if layout.has_numeric_axis else _BAR_COLOR
    for row in rows:
        sense = row.pop("sense")
        row |= {"panel": row["series"], "color": get_sense_color(sense) if sense else default_color}
        if layout.has_numeric_axis:
            row["position"] = _parse_position(row["category"])
    return rows, notes


def _add_zero_shares(table: pl.DataFrame, label_columns: list[str]) -> pl.DataFrame:
    """Add the values that a group lacks, so that their lines fall to 0 instead of passing over the group."""
    groups = table.filter(pl.col("share").is_not_null()).select(label_columns[:-1]).unique(maintain_order=True)
    values = table.select("preposition", label_columns[-1]).drop_nulls().unique(maintain_order=True)
    cells = groups.join(values, on="preposition", maintain_order="left_right")
    return cells.join(table, on=label_columns, how="left", maintain_order="left").with_columns(
        pl.col("share", "count").fill_null(0)
    )


def _create_tooltip() -> list[alt.Tooltip]:
    numbers = [alt.Tooltip(f"{name}:Q", format=",.1f") for name in ("value", "low", "high")]
    return [alt.Tooltip("category:N"), alt.Tooltip("series:N"), alt.Tooltip("count:Q"), *numbers]


def _create_line_chart(
    series: list[str], x_title: str, value_title: str, *, is_overlaid: bool, has_own_scales: bool
) -> Chart:
    x_axis = alt.Axis(format=".2~f", grid=False, tickCount=8 if is_overlaid else 3, labelFlush=False)
    y_axis = alt.Axis(title=wrap_text(value_title, 280) if is_overlaid else None, tickCount=6 if is_overlaid else 2)
    if has_own_scales:
        y_axis.labelExpr = "datum.value < 1000 ? datum.label : datum.value / 1000 + 'k'"
        y_axis.minExtent = y_axis.maxExtent = _PANEL_AXIS_WIDTH - 6
    x = alt.X("position:Q", title=x_title, axis=x_axis).scale(zero=False, nice=False, padding=10)
    base = alt.Chart().encode(x)
    point_channels = []
    if is_overlaid and len(series) > 1:
        key = create_key(series)
        base = base.encode(alt.Color("series:N", legend=key).scale(domain=series, range=SERIES_COLORS[: len(series)]))
        point_channels.append(alt.Shape("series:N", legend=key).scale(domain=series, range=SYMBOLS[: len(series)]))
    else:
        base = base.encode(alt.Color("color:N", scale=None))
    y = alt.Y("value:Q", axis=y_axis)
    layers = [
        base.mark_rule(strokeWidth=1, opacity=0.7).encode(alt.Y("low:Q", axis=y_axis), y2="high:Q"),
        base.mark_line(strokeWidth=1.6).encode(y),
        base.mark_point(
            filled=True, opacity=1, size=40 if is_overlaid else 16, stroke=TEXT_COLOR, strokeWidth=0.5
        ).encode(y, *point_channels, tooltip=_create_tooltip()),
    ]
    if is_overlaid:
        return create_resizable_layers(*layers, height=280)
    return create_panels(
        *layers,
        panel_names=series,
        panel_height=90 if len(series) <= _MAX_LARGE_PANELS else 40,
        axis_width=_PANEL_AXIS_WIDTH,
        value_title=value_title,
        title_side="left",
        has_own_axes=has_own_scales,
    )


def _create_bar_chart(rows: list[Row], series: list[str], value_title: str) -> Chart:
    categories = list(dict.fromkeys(row["category"] for row in rows))
    has_panels = len(series) > 1
    x_axis = alt.Axis(
        title=None if has_panels else wrap_text(value_title, 390),
        tickCount=3 if has_panels else 8,
        format=",~f",
    )
    base = alt.Chart().encode(
        alt.Y("category:N", title=None).scale(domain=categories).axis(ticks=False, labelPadding=5)
    )
    layers = [
        base.mark_bar().encode(
            alt.X("value:Q", axis=x_axis, stack=None), alt.Color("color:N", scale=None), tooltip=_create_tooltip()
        ),
        base.mark_rule(color=TEXT_COLOR).encode(alt.X("low:Q", axis=x_axis), x2="high:Q"),
    ]
    height = len(categories) * (FONT_SIZE + 1 if has_panels or len(categories) > 30 else 20)
    if not has_panels:
        return create_resizable_layers(*layers, height=height)
    axis_width = math.ceil(min(measure_longest_text(categories), MAX_LABEL_WIDTH)) + 10
    return create_panels(
        *layers,
        panel_names=series,
        panel_height=height,
        axis_width=axis_width,
        value_title=value_title,
        title_side="bottom",
    )
