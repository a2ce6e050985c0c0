"""Collecting the report's figures, which assets/charts.js draws."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from prepdb.corpus import Selection
from prepdb.figures.figure import STYLE, Figure, without_validation
from prepdb.figures.palette import get_sense_color, sort_senses
from prepdb.figures.scores import build_score_figures
from prepdb.figures.senses import build_empty_sense_figure
from prepdb.report.tables import Table
from prepdb.runs.figures import describe_source, load_heat_map, load_map_figures, load_paper_figures, split_query_result
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection


def load_run_figures(
    connection: Connection, selection: Selection, run_number: int, gold_standard_by_study: Mapping[str, str | None]
) -> list[Figure]:
    """Return the figures of the current runs on `selection`."""
    corpora = selection.names
    connection.execute(get_statement("report.materialize_runs"))
    if gold_standard_by_study["classification"]:
        connection.execute(get_statement("report.materialize_best_thresholds"))
    figures = [
        *load_heat_map(connection, corpora, run_number),
        *load_map_figures(connection, corpora, f"current_runs({quote_list(corpora)}, 'polysemy')"),
    ]
    for study, gold in gold_standard_by_study.items():
        if gold:
            figures += load_paper_figures(connection, corpora, study, gold)
    return figures


@without_validation
def serialize_figures(
    run_figures: Sequence[Figure], selection: Selection, best_scores: Table, senses: Collection[str]
) -> dict[str, Any]:
    """Return the entries of `reportData` for `run_figures`, and for the bars of `best_scores` and of `senses`.

    A chart that several figures share is included once.
    """
    figures = list(run_figures)
    for rows, sql in split_query_result(best_scores.frame, best_scores.sql, "gold", "measure"):
        score_figures = build_score_figures(rows, partial(describe_source, selection.names))
        figures += [replace(figure, sql=sql) for figure in score_figures]
    if senses:
        figures.append(build_empty_sense_figure(senses))
    charts = {id(figure.chart): figure.chart for figure in figures}
    return {
        "senseColors": [(sense, get_sense_color(sense)) for sense in sort_senses(senses)],
        "chartStyle": STYLE,
        "charts": [chart.to_dict(validate=False, context={"top_level": False}) for chart in charts.values()],
        "figures": [
            {
                "name": figure.name,
                "variant": figure.variant,
                "title": figure.title,
                "caption": figure.caption,
                "sql": figure.sql,
                "chartIndex": list(charts).index(id(figure.chart)),
                "properties": figure.get_properties(),
            }
            for figure in figures
        ],
    }
