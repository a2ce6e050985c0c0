"""A figure, which binds a chart to its rows, title and caption, and the style that all charts share."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import altair as alt
from altair.utils.schemapi import debug_mode

from prepdb.figures.palette import GRID_COLOR, TEXT_COLOR
from prepdb.figures.text import (
    CONTENT_WIDTH,
    FIGURE_WIDTH,
    FONT_FAMILY,
    FONT_SIZE,
    LINE_HEIGHT,
    PADDING,
    TITLE_FONT_SIZE,
    measure_longest_text,
    wrap_text,
)

type Row = dict[str, Any]
type Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart

# A decorator for functions that build charts. Altair would validate each object against its schema; the tests do that.
without_validation = debug_mode(False)

DATASET_NAME = "rows"
MAX_LABEL_WIDTH = 220
_KEY_PARAMETER = "keySeries"
# Unlike Vega's signal `width`, this is known before the layout, which needs the height of the legend.
_WIDTH_PARAMETER = "figureWidth"
_KEY_INDENT = 80
_PANEL_SPACING = 16
_MAX_PANEL_COLUMNS = 4
_LEGEND_SYMBOL_WIDTH = 30
_BOLD_WIDTH_FACTOR = 1.1

_GUIDE_STYLE: dict[str, Any] = {
    "labelFontSize": FONT_SIZE,
    "labelColor": TEXT_COLOR,
    "titleFontSize": FONT_SIZE,
    "titleColor": TEXT_COLOR,
    "titleFontWeight": "normal",
    "titleLineHeight": LINE_HEIGHT,
}
STYLE: dict[str, Any] = {
    "font": FONT_FAMILY,
    "background": "#ffffff",
    "padding": PADDING,
    "view": {"stroke": None},
    "axis": _GUIDE_STYLE | {"gridColor": GRID_COLOR, "labelLimit": MAX_LABEL_WIDTH, "titlePadding": 8},
    "legend": _GUIDE_STYLE | {"orient": "bottom", "labelLimit": 300, "titleLimit": 0, "symbolLimit": 0, "offset": 12},
    "header": _GUIDE_STYLE | {"labelFontWeight": "bold", "labelPadding": 3, "titlePadding": 5},
    "text": {"fontSize": FONT_SIZE, "color": TEXT_COLOR},
    "title": {
        "anchor": "start",
        "frame": "bounds",
        "offset": 12,
        "color": TEXT_COLOR,
        "fontSize": TITLE_FONT_SIZE,
        "subtitleColor": TEXT_COLOR,
        "subtitleFontSize": FONT_SIZE,
        "subtitleLineHeight": LINE_HEIGHT,
        "subtitlePadding": 6,
    },
}


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A chart with its data and its text. Several figures can share one `chart`, which reads the dataset `rows`.

    Attributes:
        name: The name by which users select the figure. The parts of a figure that needs several pages share it.
        variant: What distinguishes it from the alternatives with the same name, such as the grid of a map.
        height: The height of the plot area, if the chart does not determine it.
        key_series: The series that the legend lists, if it is from `create_key`.
        sql: The query that returns the figure's data, if there is one.
    """

    name: str
    title: str
    caption: str
    chart: Chart
    rows: list[Row]
    variant: str | None = None
    height: float | None = None
    key_series: Sequence[str] = ()
    sql: str | None = None

    def get_properties(self, dataset_name: str = DATASET_NAME) -> dict[str, Any]:
        """Return the Vega-Lite properties that complete the chart. The report's script binds the same ones."""
        title_lines = wrap_text(self.title, font_size=_BOLD_WIDTH_FACTOR * TITLE_FONT_SIZE)
        properties: dict[str, Any] = {
            "title": {"text": title_lines, "subtitle": wrap_text(self.caption)},
            "datasets": {dataset_name: self.rows},
        }
        if self.height is not None:
            properties["height"] = self.height
        if self.key_series:
            properties["params"] = [
                {"name": _KEY_PARAMETER, "value": list(self.key_series)},
                {"name": _WIDTH_PARAMETER, "value": FIGURE_WIDTH},
            ]
        return properties


@without_validation
def assemble_chart(parts: Sequence[Figure]) -> Chart:
    """Return a complete Altair chart of one figure, or of the `parts` of a figure one below the other."""
    charts = []
    datasets: dict[str, list[Row]] = {}
    for index, part in enumerate(parts):
        dataset_name = f"{DATASET_NAME}{index or ''}"
        properties = part.get_properties(dataset_name)
        datasets |= properties.pop("datasets")
        chart = part.chart.copy(deep=True)
        chart.data = alt.NamedData(name=dataset_name)
        chart.title = alt.TitleParams(**properties.pop("title"))
        if parameters := properties.pop("params", None):
            chart.params = [alt.VariableParameter(**parameter) for parameter in parameters]
        for name, value in properties.items():
            chart[name] = value
        charts.append(chart)
    if len(charts) > 1:
        chart = alt.VConcatChart(vconcat=charts, spacing=30).resolve_scale(color="independent")
    chart.datasets = datasets
    chart.config = alt.Config(**deepcopy(STYLE))
    return chart


def create_layers(*layers: alt.Chart, **properties: Any) -> alt.LayerChart:
    return alt.LayerChart(data=alt.NamedData(name=DATASET_NAME), layer=list(layers), **properties)


def create_resizable_layers(*layers: alt.Chart, **properties: Any) -> alt.LayerChart:
    """Return a chart whose total width is FIGURE_WIDTH. The report lays it out again for the width of the window."""
    return create_layers(*layers, width=FIGURE_WIDTH, autosize={"type": "fit-x", "contains": "padding"}, **properties)


def create_panels(
    *layers: alt.Chart,
    panel_names: Sequence[str],
    panel_height: float,
    axis_width: float,
    value_title: str,
    title_side: Literal["left", "bottom"],
    has_own_axes: bool = False,
) -> alt.FacetChart:
    """Return small multiples of `layers`, with a panel for each of `panel_names` in the field `panel`.

    The panels are in the order of the rows.

    `axis_width` is the width of the y-axis, which each panel has if `has_own_axes`, and otherwise each row of panels.
    `value_title` is the axis title that all panels share.
    """
    title_lines = wrap_text(value_title, 280 if title_side == "left" else 400)
    title_width = LINE_HEIGHT * len(title_lines) + 10 if title_side == "left" else 0
    shared_width, own_width = (0, axis_width) if has_own_axes else (axis_width, 0)
    available_width = CONTENT_WIDTH - title_width - shared_width + _PANEL_SPACING
    min_panel_width = max(90, _BOLD_WIDTH_FACTOR * measure_longest_text(panel_names))
    max_column_count = max(
        1, min(_MAX_PANEL_COLUMNS, available_width // (min_panel_width + own_width + _PANEL_SPACING))
    )
    row_count = -(-len(panel_names) // max_column_count)
    column_count = int(-(-len(panel_names) // row_count))
    panel_width = available_width // column_count - own_width - _PANEL_SPACING
    chart = alt.FacetChart(
        data=alt.NamedData(name=DATASET_NAME),
        spec=alt.LayerChart(layer=list(layers), width=panel_width, height=panel_height),
        facet=alt.Facet("panel:N", sort=alt.EncodingSortField("row_number", op="min")).header(
            title=title_lines, titleOrient=title_side, labelOrient="top", labelLimit=panel_width + own_width
        ),
        align="all",
        transform=[{"window": [{"op": "row_number", "as": "row_number"}]}],
        columns=column_count,
        spacing={"column": _PANEL_SPACING, "row": 8},
    )
    return chart.resolve_scale(y="independent") if has_own_axes else chart


def create_key(labels: Sequence[str], **properties: Any) -> alt.Legend:
    """Return a legend of the figure's `key_series`, with as many columns as fit for `labels`."""
    column_width = round(measure_longest_text(labels)) + _LEGEND_SYMBOL_WIDTH
    return alt.Legend(
        title=None,
        symbolOpacity=1,
        values={"expr": _KEY_PARAMETER},
        columns={"expr": f"max(1, floor(({_WIDTH_PARAMETER} - {_KEY_INDENT}) / {column_width}))"},
        **properties,
    )
