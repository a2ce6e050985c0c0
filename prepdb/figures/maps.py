"""Self-organising maps. The layout is computed here, in pixels, so that all maps share one chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import altair as alt
import polars as pl

from prepdb.figures.figure import Chart, Figure, Row, create_layers, without_validation
from prepdb.figures.text import CONTENT_WIDTH, LINE_HEIGHT, measure_longest_text, split_word, wrap_words

_PREFERRED_GRID = (6, 4)
_MAX_SPACING = 170  # The spacing is the distance between the centres of neighbouring hexagons.
_MIN_STRIP_SPACING = 17
_MAX_HONEYCOMB_HEIGHT = 740
_MAX_STRIP_ROWS = 2
_MIN_STRIP_COLUMNS = 7
_LIST_NOTE = " The members of a numbered hexagon are listed below the map."
_SHADE_RANGE = ("#f1f4f8", "#8dbbe4")


@dataclass(frozen=True)
class _Unit:
    """A hexagon. Its coordinates start at 0, and neighbours are 1 apart."""

    x: float
    y: float
    members: list[str]


def build_map_figure(table: pl.DataFrame, corpus_name: str) -> Figure:
    """Return the figure of one map. `table` has a row for each unit, with grid, features, x, y and members."""
    grid = table["grid"][0]
    column_count, row_count = _parse_grid(grid)
    min_x, min_y = min(table["x"]), min(table["y"])
    units = [_Unit(x - min_x, y - min_y, members or []) for x, y, members in table["x", "y", "members"].iter_rows()]
    is_strip = row_count <= _MAX_STRIP_ROWS and column_count >= _MIN_STRIP_COLUMNS
    rows, height = _lay_out_strip(units) if is_strip else _lay_out_honeycomb(units)
    has_list = any(row.get("text") == "(1)" for row in rows)
    return Figure(
        name="map",
        variant=grid,
        title=f"Self-organising map, {column_count} × {row_count} units",
        caption=f"The prepositions of {corpus_name}, by the features {table['features'][0]}. Those in one hexagon have "
        "similar features, and those in neighbouring hexagons fairly similar ones." + (_LIST_NOTE if has_list else ""),
        chart=_create_map_chart(),
        rows=rows,
        height=round(height),
    )


def select_default_grid(grids: Iterable[str]) -> str:
    """Return the grid that is closest to a shape that suits a page."""
    return min(grids, key=lambda grid: math.dist(_parse_grid(grid), _PREFERRED_GRID))


def _parse_grid(grid: str) -> tuple[int, int]:
    column_count, _, row_count = grid.partition("x")
    return int(column_count), int(row_count)


def _lay_out_honeycomb(units: list[_Unit]) -> tuple[list[Row], float]:
    """Return the rows and the height of a map with the members inside their hexagons.

    A hexagon that is too small for its members shows a number, under which they are listed below the map.
    """
    width_in_units, height_in_units = max(unit.x for unit in units) + 1, max(unit.y for unit in units) + 1.2
    spacing = min(CONTENT_WIDTH / width_in_units, _MAX_HONEYCOMB_HEIGHT / height_in_units, _MAX_SPACING)
    rows, listed_units = [], []
    for unit in units:
        x, y = spacing * (unit.x + 0.5), spacing * (unit.y + 0.6)
        lines = _fit_members(unit.members, spacing)
        if lines is None:
            listed_units.append(unit)
            lines = [f"({len(listed_units)})"]
        rows += [_create_hexagon(unit, x, y, spacing, angle=0), *_create_lines(lines, x, y, "center")]
    height = spacing * height_in_units
    for number, unit in enumerate(listed_units, 1):
        lines = _wrap_members(unit.members, CONTENT_WIDTH - 30)
        rows += _create_lines([f"({number})"], 0, height + LINE_HEIGHT, "left")
        rows += _create_lines(lines, 30, height + LINE_HEIGHT * (len(lines) + 1) / 2, "left")
        height += LINE_HEIGHT * len(lines)
    return rows, height + (LINE_HEIGHT if listed_units else 0)


def _fit_members(members: list[str], spacing: float) -> list[str] | None:
    """Return the lines of `members` if they fit inside a hexagon, and otherwise None."""
    for relative_width in (0.94, 0.8, 0.66):
        lines = wrap_words(_punctuate_members(members), relative_width * spacing)
        # The hexagon narrows towards its top and bottom corners.
        if all(
            measure_longest_text([line]) <= min(0.94 * spacing, 2 * spacing - 2 * math.sqrt(3) * distance)
            for index, line in enumerate(lines)
            for distance in [LINE_HEIGHT * (abs(index - (len(lines) - 1) / 2) + 0.4)]
        ):
            return lines
    return None


def _lay_out_strip(units: list[_Unit]) -> tuple[list[Row], float]:
    """Return the rows and the height of a long map, drawn vertically with the members beside their hexagons."""
    has_two_rows = any(unit.y > 0 for unit in units)
    width_in_units = 2.3 if has_two_rows else 1.4
    spacing = _MIN_STRIP_SPACING
    while True:
        text_width = (CONTENT_WIDTH - width_in_units * spacing) / (2 if has_two_rows else 1)
        labels = [_wrap_members(unit.members, text_width) for unit in units]
        if LINE_HEIGHT * max(map(len, labels)) <= spacing:
            break
        if spacing > _MAX_SPACING / 2:
            return _lay_out_honeycomb(units)
        spacing += LINE_HEIGHT
    left_margin = text_width if has_two_rows else 0
    rows = []
    for unit, lines in zip(units, labels, strict=True):
        x, y = left_margin + spacing * (unit.y + 0.7), spacing * (unit.x + 0.5)
        label_x, align = (x - 0.7 * spacing, "right") if has_two_rows and not unit.y else (x + 0.7 * spacing, "left")
        rows += [_create_hexagon(unit, x, y, spacing, angle=90), *_create_lines(lines, label_x, y, align)]
    return rows, spacing * (max(unit.x for unit in units) + 1)


def _punctuate_members(members: list[str]) -> list[str]:
    return [f"{member}," for member in members[:-1]] + members[-1:]


def _wrap_members(members: list[str], max_width: float) -> list[str]:
    words = [fragment for member in _punctuate_members(members) for fragment in split_word(member, max_width)]
    return wrap_words(words, max_width)


def _create_hexagon(unit: _Unit, x: float, y: float, spacing: float, *, angle: int) -> Row:
    # Vega scales a symbol's path by half the square root of its size.
    return {"x": round(x, 1), "y": round(y, 1), "size": round(spacing**2), "angle": angle, "count": len(unit.members)}


def _create_lines(lines: list[str], x: float, center_y: float, align: str) -> list[Row]:
    first_y = center_y - LINE_HEIGHT * (len(lines) - 1) / 2
    return [
        {"x": round(x), "y": round(first_y + LINE_HEIGHT * index), "text": line, "align": align}
        for index, line in enumerate(lines)
    ]


@cache
@without_validation
def _create_map_chart() -> Chart:
    base = alt.Chart().encode(alt.X("x:Q", scale=None, axis=None), alt.Y("y:Q", scale=None, axis=None))
    legend = alt.Legend(title="Prepositions in the unit", format="d", tickMinStep=1, gradientThickness=10)
    hexagons = (
        base.transform_filter("datum.size")
        .mark_point(
            shape="M0,-1.155L1,-.577V.577L0,1.155L-1,.577V-.577Z", stroke="#b4bcc7", strokeWidth=0.7, aria=False
        )
        .encode(
            alt.Size("size:Q", scale=None),
            alt.Angle("angle:Q", scale=None),
            alt.Fill("count:Q", legend=legend).scale(range=list(_SHADE_RANGE), zero=True, interpolate="rgb"),
            opacity=alt.value(1),
        )
    )
    labels = (
        base.transform_filter("!datum.size")
        .mark_text(align={"expr": "datum.align"}, baseline="middle")
        .encode(text="text:N", description="text:N")
    )
    return create_layers(hexagons, labels, width=CONTENT_WIDTH)
