"""Rendering of figures as SVG, PDF, PNG or a page that works offline."""

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template
from typing import Any

import vl_convert

from prepdb.figures.embedding import encode_embedded_json, load_vega_script
from prepdb.figures.figure import Figure, assemble_chart, without_validation
from prepdb.figures.text import FIGURE_WIDTH, PRINT_WIDTH_CM

_CM_PER_INCH = 2.54
_PNG_PIXELS_PER_INCH = 400
_POINTS_PER_INCH = 72
_POINTS_PER_PIXEL = PRINT_WIDTH_CM / _CM_PER_INCH * _POINTS_PER_INCH / FIGURE_WIDTH
# XML cannot represent these characters.
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")
# An output file replaces only a file with the same first line, and so no drawing from another program.
_SVG_HEADER = '<?xml version="1.0" encoding="UTF-8"?><!-- prepdb figure -->\n'
_SIZE_PATTERN = re.compile(r'width="([\d.]+)" height="([\d.]+)"')


def render_figure(parts: Sequence[Figure], suffix: str) -> bytes:
    """Return the file of a figure in the format of `suffix`. Only a page can hold several different figures."""
    renderers: dict[str, Callable[[], bytes]] = {
        ".html": lambda: _render_page(parts).encode(),
        ".svg": lambda: (_SVG_HEADER + _render_svg(parts, unit="pt")).encode(),
        # vl-convert takes a length without a unit to be in points.
        ".pdf": lambda: vl_convert.svg_to_pdf(_render_svg(parts, unit="")),
        ".png": lambda: vl_convert.svg_to_png(_render_svg(parts, unit=""), ppi=_PNG_PIXELS_PER_INCH),
    }
    return renderers[suffix]()


@without_validation
def _create_spec(parts: Sequence[Figure]) -> dict[str, Any]:
    return assemble_chart(parts).to_dict(validate=False)


def _render_svg(parts: Sequence[Figure], *, unit: str) -> str:
    """Return SVG whose width and height are those in print, in points followed by `unit`."""
    svg = vl_convert.vegalite_to_svg(_replace_control_characters(_create_spec(parts)), allowed_base_urls=[])

    def format_size(match: re.Match[str]) -> str:
        width, height = (float(length) * _POINTS_PER_PIXEL for length in match.groups())
        return f'width="{width:.2f}{unit}" height="{height:.2f}{unit}"'

    return _SIZE_PATTERN.sub(format_size, svg, count=1)


def _replace_control_characters(value: Any) -> Any:
    match value:
        case str():
            return _CONTROL_CHARACTER_PATTERN.sub("\ufffd", value)
        case list():
            return list(map(_replace_control_characters, value))
        case dict():
            return {key: _replace_control_characters(item) for key, item in value.items()}
    return value


def _render_page(figures: Sequence[Figure]) -> str:
    return Template(Path(__file__).with_name("page.html").read_text("utf-8")).substitute(
        title=html.escape(figures[0].title),
        specs=encode_embedded_json([_replace_control_characters(_create_spec([figure])) for figure in figures]),
        vega=load_vega_script(),
    )
