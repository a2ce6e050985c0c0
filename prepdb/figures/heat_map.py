"""The heat map of memberships, with a row for each preposition and a column for each class or cluster."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import altair as alt
import polars as pl

from prepdb.figures.figure import Chart, Figure, Row, create_layers, without_validation
from prepdb.figures.palette import BLUE_RANGE, GREY_RANGE
from prepdb.figures.text import measure_text

_CELL_SIZE = 14
_WIDE_CELL_WIDTH = 21
_MAX_WIDE_COLUMNS = 22
_MAX_ROW_LABEL_WIDTH = 140
_MAX_COLUMN_LABEL_WIDTH = 170
# A part of this size fits on a page. _MIN_WEIGHT ensures that the columns of one preposition fit in a part.
_MAX_COLUMNS = 33
_MAX_ROWS = 50
_MIN_WEIGHT = 0.03
_LABEL_WORD_COUNT = 2


def build_class_heat_map(memberships: pl.DataFrame, corpus_name: str, *, min_stability: float) -> list[Figure]:
    """Return the parts of the heat map of the classes of `classify`.

    `memberships` has the columns preposition, cluster and weight, and the label and the stability of the class.
    """
    rows = [
        row | {"column": _format_class_label(row), "is_stable": row["stability"] >= min_stability}
        for row in memberships.iter_rows(named=True)
    ]
    caption = (
        f"The share of each class in each preposition's uses in {corpus_name}. Several blue cells in a row suggest "
        f"polysemy. Grey classes are unstable (stability below {min_stability}), and so are no evidence of it."
    )
    chart = _create_heat_map_chart(has_classes=True)
    return _build_parts(rows, chart, caption)


def build_cluster_heat_map(memberships: pl.DataFrame, run_description: str) -> list[Figure]:
    """Return the parts of the heat map of `memberships`, which has the columns preposition, cluster and weight."""
    rows = [row | {"column": str(row["cluster"]), "is_stable": True} for row in memberships.iter_rows(named=True)]
    chart = _create_heat_map_chart(has_classes=False, is_wide=memberships["cluster"].n_unique() <= _MAX_WIDE_COLUMNS)
    return _build_parts(rows, chart, f"The membership of each preposition in each cluster of {run_description}.")


def _format_class_label(row: Row) -> str:
    """Return the number of the class, and its name or the first words of its label, as far as they fit."""
    words = re.split(", | · ", row["label"])[:_LABEL_WORD_COUNT]
    label = f"{row['cluster']}. {', '.join(words)}"
    return label if measure_text(label) <= _MAX_COLUMN_LABEL_WIDTH else f"{row['cluster']}. {words[0]}"


def _build_parts(rows: list[Row], chart: Chart, caption: str) -> list[Figure]:
    cells = [_create_cell(row) for row in rows if row["weight"] >= _MIN_WEIGHT]
    if len(cells) < len(rows):
        caption += f" Values below {_MIN_WEIGHT:.0%} are left blank."
    parts = list(_split_cells(cells))
    if len(parts) > 1:
        caption += " Each part has the columns of its own prepositions."
    return [
        Figure(
            name="memberships",
            title="Memberships" + (f", part {number} of {len(parts)}" if len(parts) > 1 else ""),
            caption=caption,
            chart=chart,
            rows=part,
        )
        for number, part in enumerate(parts, 1)
    ]


def _create_cell(row: Row) -> Row:
    stability_note = "" if row["is_stable"] else " (unstable)"
    description = f"{row['preposition']} in {row['column']}{stability_note}: {row['weight']:.0%}"
    cell = {column: row[column] for column in ("preposition", "cluster", "column", "weight", "is_stable")}
    return cell | {"description": description}


def _split_cells(cells: list[Row]) -> Iterator[list[Row]]:
    """Order the prepositions by their strongest cluster, and yield the cells of as many at a time as fit a page."""
    cells_by_preposition: dict[str, list[Row]] = {}
    for cell in sorted(cells, key=lambda cell: (-cell["weight"], cell["preposition"], cell["cluster"])):
        cells_by_preposition.setdefault(cell["preposition"], []).append(cell)
    max_row_count = _balance_row_count(len(cells_by_preposition))
    part: list[Row] = []
    row_count = 0
    for row_cells in sorted(cells_by_preposition.values(), key=lambda row_cells: row_cells[0]["cluster"]):
        if row_count == max_row_count or len({cell["cluster"] for cell in part + row_cells}) > _MAX_COLUMNS:
            yield part
            part, row_count = [], 0
        part += row_cells
        row_count += 1
    if part:
        yield part


def _balance_row_count(row_count: int) -> int:
    """Return the number of rows in each part if `row_count` rows are divided evenly into the fewest parts."""
    part_count = max(1, -(-row_count // _MAX_ROWS))
    return -(-row_count // part_count)


@cache
@without_validation
def _create_heat_map_chart(*, has_classes: bool, is_wide: bool = False) -> Chart:
    """Return the chart. If `is_wide`, its columns have room for horizontal numbers."""
    axis_style: dict[str, Any] = {"grid": True, "ticks": False, "domain": False, "labelPadding": 4, "zindex": 0}
    cells = (
        alt.Chart()
        .mark_rect(stroke="#ffffff", strokeWidth=1)
        .encode(
            x=alt.X(
                "column:N", title="Class" if has_classes else "Cluster", sort=alt.EncodingSortField("cluster", op="min")
            ).axis(orient="top", labelAngle=0 if is_wide else -90, labelLimit=_MAX_COLUMN_LABEL_WIDTH, **axis_style),
            y=alt.Y("preposition:N", title="Preposition", sort=alt.EncodingSortField("index", op="min")).axis(
                labelLimit=_MAX_ROW_LABEL_WIDTH, **axis_style
            ),
            description="description:N",
            tooltip="description:N",
        )
    )

    def create_layer(condition: str, title: list[str], color_range: tuple[str, str]) -> alt.Chart:
        legend = alt.Legend(title=title, format=".0%", values=[0, 0.5, 1], gradientLength=200, gradientThickness=10)
        color = alt.Color("weight:Q", legend=legend).scale(domain=[0, 1], range=list(color_range), interpolate="rgb")
        return cells.transform_filter(condition).encode(color)

    if has_classes:
        omitted_uses = "(fixed phrases are left out)"
        layers = [
            create_layer("datum.is_stable", ["Stable class: share of its uses", omitted_uses], BLUE_RANGE),
            create_layer("!datum.is_stable", ["Unstable class: share of its uses", omitted_uses], GREY_RANGE),
        ]
    else:
        layers = [create_layer("datum.is_stable", ["Membership"], BLUE_RANGE)]
    chart = create_layers(
        *layers, width=alt.Step(_WIDE_CELL_WIDTH if is_wide else _CELL_SIZE), height=alt.Step(_CELL_SIZE)
    )
    return chart.transform_window(index="row_number()").resolve_scale(color="independent")
