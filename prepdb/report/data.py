"""Collecting the data that the report's scripts read as `reportData`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus import Selection
from prepdb.corpus.stored_files import load_lexicon
from prepdb.ingest.grammar.language import load_language
from prepdb.ingest.relations import RELATIONS_IN_DISPLAY_ORDER
from prepdb.report.spellings import collect_spellings
from prepdb.report.tables import (
    Table,
    fetch_sense_tables,
    fetch_table,
    fetch_tables,
    load_corpus_tables,
    load_government_table,
)
from prepdb.runs.class_reliability import describe_class_reliability
from prepdb.runs.gold_standards import DEFAULT_GOLD_STANDARD_BY_STUDY, read_gold_standards
from prepdb.runs.kinds import RunKind
from prepdb.runs.reliability import DESIGN_GOLD_STANDARD, MIN_STABILITY
from prepdb.runs.tag_reliability import describe_tag_reliability
from prepdb.senses.bundled import load_inventory
from prepdb.sql import get_statement, quote_list, quote_literal
from prepdb.storage import Connection
from prepdb.storage.empty_database import BUNDLED_GOLD_STANDARDS

# A corpus has more prepositions than this only through tagging errors.
_MAX_EXPLORER_PREPOSITIONS = 1000
# No run has this number, so the queries of a run return no rows for it.
_NO_RUN_NUMBER = 0
_SUMMARY_STATEMENTS = (
    *(f"report.{name}" for name in ("corpora", "subcorpora", "files", "rejects")),
    *(f"report.{name}" for name in ("studies", "best_scores", "label_scores")),
    *(f"report_senses.{name}" for name in ("classes", "senses", "polysemy", "fixed_phrases")),
)

# Entries of `reportData`, and tables by name.
type _PartialData = tuple[dict[str, Any], dict[str, Table]]


@dataclass(frozen=True, kw_only=True)
class _Scope:
    """The corpora, the run and the gold standards that a report shows.

    Attributes:
        has_tag_runs: Whether the store has any run of `tag`.
    """

    selection: Selection
    run_number: int
    run_kind: str | None
    gold_standard_by_study: dict[str, str | None]
    has_tag_runs: bool

    @property
    def sql_literals(self) -> dict[str, str]:
        return {
            "corpora": quote_list(self.selection.names),
            "run": str(self.run_number),
            "has_tag_runs": str(self.has_tag_runs).lower(),
        }


def collect_report_data(connection: Connection, selection: Selection, gold: str | None) -> dict[str, Any]:
    """Return the data of the report on `selection`.

    Raise PrepdbError if `gold` is not a gold standard, or if no current run has been scored on it.
    """
    # DuckDB plans a query on one core and without the GIL, so threads overlap the planning and the import of Altair.
    # The queries that scan the corpus run in sequence on this thread, which bounds memory and lets Ctrl-C stop them.
    with (
        connection.open_cursor() as figure_cursor,
        connection.open_cursor() as summary_cursor,
        ThreadPoolExecutor(max_workers=2) as executor,
    ):
        figure_module = executor.submit(import_module, "prepdb.report.figures")
        gold_standards = read_gold_standards(connection, selection)
        if gold:
            validate_choice("gold standard", gold, gold_standards)
        scope = _select_scope(connection, selection, gold)
        summary_future = executor.submit(_collect_summaries, summary_cursor, scope)
        figure_future = executor.submit(
            lambda: figure_module.result().load_run_figures(
                figure_cursor, selection, scope.run_number, scope.gold_standard_by_study
            )
        )
        corpus_entries, corpus_tables = _collect_corpus_data(connection, scope)
        summary_entries, summary_tables = summary_future.result()
        figures = figure_future.result()
    tables = corpus_tables | summary_tables
    senses = [*tables["named_senses"].frame["sense"], *tables["subcorpus_senses"].frame["sense"]]
    return {
        "title": str(selection),
        "runKind": scope.run_kind,
        "runKinds": {kind.name.lower(): kind.value for kind in RunKind},
        "minStability": MIN_STABILITY,
        "goldStandardByStudy": scope.gold_standard_by_study,
        "hasApplicableGoldStandard": any(gold_standard.is_applicable for gold_standard in gold_standards.values()),
        "bundledGoldStandards": list(BUNDLED_GOLD_STANDARDS),
        "designGoldStandard": DESIGN_GOLD_STANDARD,
        "storeArgument": _format_store_argument(Path(connection.store_directory)),
        "relations": [(relation.name, relation.label) for relation in RELATIONS_IN_DISPLAY_ORDER],
        "senseDefinitions": dict(load_inventory()["sense", "definition"].rows()),
        "tables": {name: table.to_json_object() for name, table in tables.items()},
        **corpus_entries,
        **summary_entries,
        **figure_module.result().serialize_figures(figures, selection, tables["best_scores"], senses),
    }


def _select_scope(connection: Connection, selection: Selection, requested_gold: str | None) -> _Scope:
    connection.execute(get_statement("report.materialize_runs"))
    sql_literals = {"corpora": quote_list(selection.names)}
    gold_standard_by_study = {}
    for study, default_gold in DEFAULT_GOLD_STANDARD_BY_STUDY.items():
        preferred_golds = quote_list([requested_gold or default_gold, default_gold])
        study_literals = sql_literals | {"study": quote_literal(study), "preferred_golds": preferred_golds}
        golds = fetch_table(connection, "report.preferred_gold_standard", study_literals).frame["gold"]
        gold_standard_by_study[study] = next(iter(golds), None)
    if requested_gold and requested_gold not in gold_standard_by_study.values():
        raise PrepdbError(
            f"No current run of {selection} is scored on the gold standard {requested_gold}. "
            "Run first: prepdb run STORE"
        )
    displayed_runs = fetch_table(connection, "report.displayed_run", sql_literals).frame
    run_number, run_kind = next(displayed_runs.iter_rows(), (_NO_RUN_NUMBER, None))
    return _Scope(
        selection=selection,
        run_number=run_number,
        run_kind=run_kind,
        gold_standard_by_study=gold_standard_by_study,
        has_tag_runs=connection.fetch_column(get_statement("report.has_tag_runs"))[0],
    )


def _collect_summaries(connection: Connection, scope: _Scope) -> _PartialData:
    """Return the sizes of the corpora, the shares of classes and senses, and the verdicts on their reliability."""
    connection.execute(get_statement("report.materialize_runs"))
    tag_runs = []
    if scope.has_tag_runs:
        tag_runs = fetch_table(connection, "report.tag_runs", scope.sql_literals).frame.to_dicts()
    sql_literals = scope.sql_literals | {"tag_runs": str([run["run"] for run in tag_runs] or [_NO_RUN_NUMBER])}
    tables = fetch_tables(connection, _SUMMARY_STATEMENTS, sql_literals)
    tables |= fetch_sense_tables(connection, sql_literals, has_tag_runs=scope.has_tag_runs)
    has_classes = scope.run_kind == RunKind.CLASSIFY
    entries = {
        "classVerdict": describe_class_reliability(connection, scope.run_number) if has_classes else None,
        "tagRuns": [run | {"verdict": describe_tag_reliability(connection, run["run"])} for run in tag_runs],
    }
    return entries, tables


def _collect_corpus_data(connection: Connection, scope: _Scope) -> _PartialData:
    """Return the frequencies, spellings, collocates, governors and example sentences of the prepositions."""
    selection, sql_literals = scope.selection, scope.sql_literals
    summary = fetch_table(connection, "report.corpus_summary", sql_literals).frame.row(0, named=True)
    frequency_sql, frequencies = fetch_table(connection, "report_prepositions.frequencies", sql_literals)
    listed_frequencies = frequencies.head(_MAX_EXPLORER_PREPOSITIONS)
    tables = {
        "frequencies": Table(frequency_sql, listed_frequencies),
        "examples": fetch_table(connection, "report_senses.examples", sql_literals),
        "government": load_government_table(connection, selection, is_fully_scanned=summary["is_fully_scanned"]),
        **load_corpus_tables(connection, selection, listed_frequencies),
    }
    entries = {
        "isBundledSample": summary["is_bundled_sample"],
        "isFullyScanned": summary["is_fully_scanned"],
        "occurrenceCount": summary["occurrence_count"],
        "prepositionCount": summary["preposition_count"],
        "uncountedUnitCount": len(frequencies.filter(is_counted=False)),
        "omittedPrepositionCount": len(frequencies) - len(listed_frequencies),
        "spellings": list(_load_spellings(connection, scope, tables).items()),
        "corpusArguments": [] if summary["is_only_corpus"] else list(selection.names),
    }
    return entries, tables


def _load_spellings(connection: Connection, scope: _Scope, tables: dict[str, Table]) -> dict[str, str]:
    """Return the alternative spellings of the prepositions that the explorer lists."""
    corpus_spellings = dict(tables["written_forms"].frame["preposition", "spellings"].rows())
    written_forms = {name: corpus_spellings.get(name, []) for name in tables["frequencies"].frame["preposition"]}
    lexicon = load_lexicon(connection)
    codes = fetch_table(connection, "report_prepositions.languages", scope.sql_literals).frame["language"]
    return collect_spellings(written_forms, [load_language(code, lexicon.get(code, ())) for code in codes])


def _format_store_argument(store_directory: Path) -> str:
    """Return the store's path for the commands on the page: relative to the working directory, or else its name.

    A report is shared, so it must not reveal an absolute path.
    """
    working_directory = Path.cwd()
    is_inside = store_directory.is_relative_to(working_directory)
    return str(store_directory.relative_to(working_directory) if is_inside else store_directory.name)
