"""Reading the figures of stored runs, for the report and for the results of studies."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from prepdb.figures import papers
from prepdb.figures.figure import Figure
from prepdb.figures.heat_map import build_class_heat_map, build_cluster_heat_map
from prepdb.figures.maps import build_map_figure, select_default_grid
from prepdb.figures.scores import build_score_figures
from prepdb.runs.gold_standards import DEFAULT_GOLD_STANDARD_BY_STUDY
from prepdb.runs.reliability import MIN_STABILITY
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection
from prepdb.storage.empty_database import BUNDLED_GOLD_STANDARDS

# Each statement of figures.sql gives one figure, or one for each softening if it has that column.
_PAPER_FIGURE_BUILDERS: dict[str, dict[str, Callable[[pl.DataFrame, str], Figure]]] = {
    "polysemy": {
        "singletons": papers.build_singleton_figure,
        "silhouettes": papers.build_silhouette_figure,
        "soft_evaluation": papers.build_soft_evaluation_figure,
        "membership_ambiguity": papers.build_ambiguity_figure,
    },
    "classification": {
        "approaches": papers.build_method_figure,
        "feature_sets": papers.build_feature_set_figure,
        "predicted_senses": papers.build_predicted_sense_figure,
    },
}


def load_paper_figures(connection: Connection, corpora: Sequence[str], study: str, gold: str) -> list[Figure]:
    """Return the figures of the paper that `study` repeats, from its current runs on `corpora`."""
    figures = []
    for statement_name, build_figure in _PAPER_FIGURE_BUILDERS.get(study, {}).items():
        sql = _format_statement(statement_name, corpora=quote_list(corpora), gold=quote_literal(gold))
        table = connection.fetch_frame(sql)
        if table.is_empty():
            continue
        tables = split_query_result(table, sql, "softening") if "softening" in table else [(table, sql)]
        source = describe_source(corpora, gold)
        figures += [replace(build_figure(rows, source), sql=rows_sql) for rows, rows_sql in tables]
    return figures


def load_map_figures(connection: Connection, corpora: Sequence[str], run_source: str) -> list[Figure]:
    """Return a map for each grid among `run_source`, an SQL table of runs. The default variant is the first."""
    sql = _format_statement("maps", runs=run_source)
    tables = split_query_result(connection.fetch_frame(sql), sql, "grid")
    figures = [replace(build_map_figure(rows, ", ".join(corpora)), sql=rows_sql) for rows, rows_sql in tables]
    default_grid = select_default_grid(str(figure.variant) for figure in figures) if figures else None
    return sorted(figures, key=lambda figure: figure.variant != default_grid)


def load_heat_map(connection: Connection, corpora: Sequence[str], run_number: int) -> list[Figure]:
    """Return the parts of the heat map of a run of `classify` or of a clustering."""
    sql = _format_statement("class_memberships", run=str(run_number))
    memberships = connection.fetch_frame(sql)
    if memberships.height:
        parts = build_class_heat_map(memberships, ", ".join(corpora), min_stability=MIN_STABILITY)
    else:
        sql = _format_statement("memberships", run=str(run_number))
        descriptions = connection.fetch_column(_format_statement("describe_run", run=str(run_number)))
        parts = build_cluster_heat_map(connection.fetch_frame(sql), "".join(descriptions))
    return [replace(part, sql=sql) for part in parts]


def load_class_figures(connection: Connection, run_number: int, headlines: pl.DataFrame) -> list[Figure]:
    """Return the heat map and the scores of a run of `classify`."""
    corpora = connection.fetch_column(_format_statement("list_corpora", run=str(run_number)))
    headlines = headlines.sort(pl.col("gold") != DEFAULT_GOLD_STANDARD_BY_STUDY["classify"], "gold", "measure")
    return [
        *load_heat_map(connection, corpora, run_number),
        *build_score_figures(headlines, partial(describe_source, corpora)),
    ]


def load_study_figures(connection: Connection, study: str, runs: pl.DataFrame, headlines: pl.DataFrame) -> list[Figure]:
    """Return the figures of the `runs` and `headlines` of a study, with the main one first."""
    corpora = runs["corpora"][0].to_list()
    run_source = f"(FROM runs WHERE run IN {runs['run'].to_list()})"
    best_run, figures = runs["run"][-1], []
    if headlines.height:
        gold_names = headlines["gold"].unique(maintain_order=True).to_list()
        gold = min(gold_names, key=lambda name: name != DEFAULT_GOLD_STANDARD_BY_STUDY.get(study, "de-fine"))
        # The default variant of a figure is the first.
        headlines = headlines.sort(pl.col("gold") != gold, "measure", -pl.col("value"), nulls_last=True)
        best_run = min(headlines.iter_rows(named=True), key=lambda row: row["measure"] != "bcubed_f")["run"]
        figures = load_paper_figures(connection, corpora, study, gold)
        if not figures and runs["k"].n_unique() > 1:
            sweep = connection.fetch_frame(_format_statement("sweep", runs=run_source, gold=quote_literal(gold)))
            figures = [papers.build_sweep_figure(sweep, describe_source(corpora, gold))] if sweep.height else []
    return [
        *figures,
        *load_map_figures(connection, corpora, run_source),
        *load_heat_map(connection, corpora, best_run),
        *build_score_figures(headlines, partial(describe_source, corpora)),
    ]


def split_query_result(table: pl.DataFrame, sql: str, *columns: str) -> list[tuple[pl.DataFrame, str]]:
    """Return the rows of `table`, the result of `sql`, for each value of `columns`, with the SQL that selects them."""

    def format_conditions(rows: pl.DataFrame) -> str:
        return " AND ".join(f"{column} = {quote_literal(rows[column][0])}" for column in columns)

    return [(rows, f"FROM (\n{sql}\n)\nWHERE {format_conditions(rows)}") for rows in table.partition_by(columns)]


def _format_statement(name: str, **sql_literals: str) -> str:
    """Return a statement of figures.sql without its leading comment."""
    return re.sub(r"\A(--.*\n)+", "", get_statement(f"figures.{name}")).format(**sql_literals)


def describe_source(corpora: Sequence[str], gold: str) -> str:
    """Return the sentences of a caption that name `corpora` and the gold standard `gold`."""
    provenance = " (a model-labelled reconstruction)" if gold in BUNDLED_GOLD_STANDARDS else ""
    return f"Corpus: {', '.join(corpora)}. Gold standard: {gold}{provenance}."
