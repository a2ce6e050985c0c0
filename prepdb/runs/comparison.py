"""The paired comparison of stored runs with each other or with a baseline."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import polars as pl

from prepdb import evaluation
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.executor import limit_blas_threads
from prepdb.common.logging import logger
from prepdb.corpus.selection import get_parent_corpora, select_corpora
from prepdb.evaluation import MEASURES
from prepdb.evaluation.arrays import BoolArray
from prepdb.evaluation.batches import Clusterings
from prepdb.evaluation.paired_test import MIN_PREPOSITIONS, SIGNIFICANCE_LEVEL, PairedTestResult
from prepdb.runs.assignments import encode_ranks, load_runs
from prepdb.runs.candidates import Candidates
from prepdb.runs.gold_standards import GoldStandard, list_gold_standards, read_gold_standards
from prepdb.runs.models import DEFAULT_MEASURE
from prepdb.runs.references import RunGroup, RunRecord, resolve_references
from prepdb.runs.repository import parse_settings
from prepdb.sql import get_statement
from prepdb.storage import Connection
from prepdb.storage.empty_database import BUNDLED_GOLD_STANDARDS

MIN_PRINTED_P_VALUE = 0.001


def compare_runs(
    connection: Connection,
    references: tuple[object, object],
    *,
    gold_names: Sequence[str] = (),
    measure: str | None = None,
    corpora: Sequence[str] = (),
) -> pl.DataFrame:
    """Return a row for each of `gold_names`, or for the default gold standard. See `Database.compare_runs`."""
    measure = validate_choice("measure", measure or DEFAULT_MEASURE, MEASURES)
    for name in gold_names:
        validate_choice("gold standard", name, list_gold_standards(connection))
    for name in corpora:
        validate_choice("corpus", name, get_parent_corpora(connection))
    groups = resolve_references(read_run_records(connection), references, corpora)
    gold_standards = read_shared_gold_standards(connection, groups)
    with_corpora = len({tuple(record["corpora"]) for group in groups for record in group.records}) > 1
    label_a, label_b = labels = [group.format_label(with_corpora=with_corpora) for group in groups]

    rows = []
    for name in dict.fromkeys(gold_names or [_select_default_gold(gold_standards, groups)]):
        gold = gold_standards[name]
        for group, label in zip(groups, labels, strict=True):
            _validate_shared_rows(group, label, gold)
        result = compare_groups(connection, groups, gold, measure)
        for label, score in zip(labels, (result.score_a, result.score_b), strict=True):
            if isnan(score):
                raise PrepdbError(
                    f"{measure} on {name} is undefined for {label}. A τ is undefined if all prepositions have the same "
                    "number of clusters or of classes. Choose another measure, or a soft clustering."
                )
        rows.append(
            {"gold": name, "measure": measure, "a": label_a, "b": label_b}
            | result._asdict()
            | {"prepositions": len(gold.prepositions), "verdict": _describe_result(label_a, label_b, result)}
        )
    return pl.DataFrame(rows)


def read_run_records(connection: Connection) -> list[RunRecord]:
    return connection.fetch_frame(get_statement("comparison.run_records")).to_dicts()


def read_shared_gold_standards(connection: Connection, groups: Sequence[RunGroup]) -> dict[str, GoldStandard]:
    """Return the gold standards by name, restricted to the prepositions that the corpora of all `groups` have.

    The corpus of a stale run is no longer known, so its clustered prepositions are used instead. The frequencies are
    those of the first corpus.
    """
    records = [record for group in groups for record in group.records]
    existing_names = get_parent_corpora(connection).keys()
    gold_standards_by_corpus = [
        read_gold_standards(connection, select_corpora(connection, corpora, pooled=False))
        for corpora in dict.fromkeys(tuple(record["corpora"]) for record in records)
        if existing_names >= set(corpora)
    ]
    if not gold_standards_by_corpus:
        raise PrepdbError(
            f"The corpus {'+'.join(records[0]['corpora'])} of these runs has been removed. Ingest it again, or read "
            "their stored scores in the view headlines."
        )
    stale_rows = [record["prepositions"] for record in records if record["stale"]]
    return {
        name: gold.select_prepositions(
            set(gold.prepositions).intersection(
                *stale_rows, *(gold_standards[name].prepositions for gold_standards in gold_standards_by_corpus)
            )
        )
        for name, gold in gold_standards_by_corpus[0].items()
    }


@limit_blas_threads()
def compare_groups(
    connection: Connection, groups: tuple[RunGroup, RunGroup], gold: GoldStandard, measure_name: str
) -> PairedTestResult:
    measure = MEASURES[measure_name]
    batches_a, batches_b = (_load_candidates(connection, group, gold, measure_name) for group in groups)
    return evaluation.run_paired_test(measure, batches_a, batches_b, gold.classes, frequencies=gold.frequencies)


def format_p_value(p_value: float) -> str:
    if p_value < MIN_PRINTED_P_VALUE:
        return f"p < {MIN_PRINTED_P_VALUE}"
    return f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def _load_candidates(
    connection: Connection, group: RunGroup, gold: GoldStandard, measure_name: str
) -> Sequence[Clusterings]:
    """Return the clusterings of `group`, in batches of shape (n_candidates, n_gold_prepositions, n_clusters)."""
    if not group.records:
        return [_build_baseline(group.text, gold, for_polysemy=MEASURES[measure_name].is_polysemy_measure)]
    records = sorted(group.records, key=lambda record: (record["k"], record["run"]))
    runs = load_runs(connection, {record["run"]: parse_settings(record) for record in records})
    assignments = [
        run.assignments.select_softening(group.softening) if group.softening else run.assignments for run in runs
    ]
    return Candidates(assignments, gold).get_batches(measure_name)


def _build_baseline(name: str, gold: GoldStandard, *, for_polysemy: bool) -> BoolArray:
    if name == "one_cluster":
        return evaluation.build_single_cluster(len(gold.prepositions))[None]
    if for_polysemy:
        return encode_ranks(gold.frequencies)[None]
    if name == "frequency":
        return evaluation.build_frequency_clustering(gold.frequencies)[None]
    return evaluation.build_frequency_clusterings(gold.frequencies)


def _select_default_gold(gold_standards: dict[str, GoldStandard], groups: Sequence[RunGroup]) -> str:
    """Return the gold standard that best matches the clustered prepositions, among those that all runs are scored on.

    If there is none of those, the choice is among the applicable ones. In a tie, the user's precedes a bundled one.
    """
    records = [record for group in groups for record in group.records]
    row_sets = {frozenset(record["prepositions"]) for record in records}

    def rank_gold(gold: GoldStandard) -> tuple[Any, ...]:
        overlap = sum(
            len(rows.intersection(gold.prepositions)) / len(rows.union(gold.prepositions)) for rows in row_sets
        )
        return _is_scored(gold, records), overlap, gold.name not in BUNDLED_GOLD_STANDARDS

    candidates = [gold for gold in gold_standards.values() if gold.is_applicable or _is_scored(gold, records)]
    if not candidates:
        raise PrepdbError("No gold standard fits these runs. Name one with --gold, or add one with `prepdb gold add`.")
    return max(candidates, key=rank_gold).name


def _is_scored(gold: GoldStandard, records: Sequence[RunRecord]) -> bool:
    return all(gold.name in record["gold_standards"] for record in records)


def _validate_shared_rows(group: RunGroup, label: str, gold: GoldStandard) -> None:
    """Log the prepositions of `gold` that `group` did not cluster. Raise PrepdbError if it clustered too few."""
    if not group.records:
        return
    unclustered = gold.find_unclustered_prepositions(
        [row for rows in group.list_values("prepositions") for row in rows]
    )
    if (shared_count := len(gold.prepositions) - len(unclustered)) < MIN_PREPOSITIONS:
        raise PrepdbError(
            f"{label} can be compared on {shared_count} prepositions of {gold.name}, and a comparison requires "
            f"{MIN_PREPOSITIONS}. Cluster that gold standard's prepositions, or name another with --gold."
        )
    if unclustered:
        logger.info(f"Not clustered by {label}, so scored on {gold.name} as singletons: {', '.join(unclustered)}.")


def _describe_result(label_a: str, label_b: str, result: PairedTestResult) -> str:
    if result.p >= SIGNIFICANCE_LEVEL:
        return f"The difference between {label_a} and {label_b} is not significant ({format_p_value(result.p)})."
    winner, loser = (label_a, label_b) if result.difference > 0 else (label_b, label_a)
    return f"{winner} beats {loser} ({format_p_value(result.p)})."
