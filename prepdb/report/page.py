"""Assembling the report's data, style sheet, scripts and Vega into one HTML file."""

import html
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from prepdb.corpus import Selection
from prepdb.figures.embedding import encode_embedded_json, load_vega_script, prefetch_vega_script
from prepdb.io.atomic import write_atomically
from prepdb.report.data import collect_report_data
from prepdb.storage import Store

DEFAULT_FILE_NAME = "report.html"
_STYLE_SHEET_NAMES = ("report", "components", "responsive", "figures")
# The scripts share one scope and run in this order. Each may use what the earlier ones define.
SCRIPT_NAMES = (
    "data",
    "address",
    "components",
    "charts",
    "senses",
    "classes",
    "scores",
    "grammar",
    "corpus",
    "maps",
    "paper_figures",
    "overview",
    "search",
    "preposition_senses",
    "preposition_details",
    "explorer",
    "navigation",
)


def write_report(store: Store, selection: Selection, path: Path | None, gold: str | None) -> Path:
    """Write the report on `selection` to `path`, by default in the store's directory, and return that path.

    `gold` names the gold standard for the figures. By default, each paper's figures use that paper's own.
    """
    prefetch_vega_script()
    with store.begin_read() as connection:
        report_data = collect_report_data(connection, selection, gold)
    page = _render_page(report_data)
    output_path = path or store.directory / DEFAULT_FILE_NAME
    with write_atomically(output_path) as temporary_path:
        temporary_path.write_text(page, "utf-8")
    return output_path


def _render_page(report_data: dict[str, Any]) -> str:
    return Template(_read_asset("report.html")).substitute(
        title=html.escape(report_data["title"]),
        style="".join(_read_asset(f"{name}.css") for name in _STYLE_SHEET_NAMES),
        data=encode_embedded_json(report_data),
        vega=load_vega_script(),
        script="\n".join(_read_asset(f"{name}.js") for name in SCRIPT_NAMES),
    )


def _read_asset(file_name: str) -> str:
    return (files("prepdb.report") / "assets" / file_name).read_text("utf-8")
