"""The one-sentence assessment of a run of `classify`, which the terminal output and the report share."""

from typing import Any

from prepdb.evaluation.paired_test import MIN_PREPOSITIONS, SIGNIFICANCE_LEVEL
from prepdb.runs.comparison import compare_groups, format_p_value, read_run_records, read_shared_gold_standards
from prepdb.runs.references import RunGroup
from prepdb.runs.reliability import DESIGN_GOLD_STANDARD, MIN_STABILITY, is_corpus_too_small
from prepdb.sql import get_statement
from prepdb.storage import Connection


def describe_class_reliability(connection: Connection, run_number: int) -> str:
    parameters = {"run": run_number}
    stabilities = connection.fetch_frame(get_statement("reliability.class_stabilities"), parameters)["stability"]
    stability_clause = f"{(stabilities >= MIN_STABILITY).sum()} of {len(stabilities)} recur in independent fits"
    if is_corpus_too_small(connection.fetch_frame(get_statement("reliability.preposition_agreements"), parameters)):
        return f"Do not rely on these classes: the corpus is too small for them, and {stability_clause}."
    baseline_clause = _describe_baseline_comparison(connection, run_number)
    return f"Treat the classes as hypotheses to check: {stability_clause}, and {baseline_clause}."


def _describe_baseline_comparison(connection: Connection, run_number: int) -> str:
    """Return a clause that compares the run's B-Cubed F with the strongest baseline, on each gold standard."""
    scores = connection.fetch_frame(get_statement("comparison.scores_and_baselines"), {"run": run_number}).to_dicts()
    if not scores:
        return "no gold standard fits"
    p_values = _test_against_baselines(
        connection, run_number, [row for row in scores if row["value"] > row["baseline"]]
    )
    significant: list[str] = []
    not_significant: list[str] = []
    for row in scores:
        p_value = p_values.get(row["gold"])
        caveat = ", which guided the method's design" if row["gold"] == DESIGN_GOLD_STANDARD else ""
        test_result = "" if p_value is None else f", {format_p_value(p_value)}"
        descriptions = significant if p_value is not None and p_value < SIGNIFICANCE_LEVEL else not_significant
        descriptions.append(f"{row['gold']}{caveat} (F {row['value']:.2f} against {row['baseline']:.2f}{test_result})")
    if not significant:
        return f"they do not beat the strongest baseline on {' or '.join(not_significant)}"
    clause = f"they beat the strongest baseline on {' and '.join(significant)}"
    if not_significant:
        clause += f", but not on {' or '.join(not_significant)}"
    return clause


def _test_against_baselines(connection: Connection, run_number: int, scores: list[dict[str, Any]]) -> dict[str, float]:
    """Return a p-value for the gold standard of each of `scores`, unless it has too few prepositions for a test.

    The candidates of `frequency_tuned` include the other deterministic baselines, and the shuffle test covers the
    random ones. The run must pass both tests, so the larger p-value counts.
    """
    if not scores:
        return {}
    records = [record for record in read_run_records(connection) if record["run"] == run_number]
    groups = RunGroup(f"run {run_number}", records), RunGroup("frequency_tuned")
    gold_standards = read_shared_gold_standards(connection, groups)
    p_values = {}
    for row in scores:
        gold = gold_standards[row["gold"]]
        if len(gold.prepositions) >= MIN_PREPOSITIONS:
            result = compare_groups(connection, groups, gold, "bcubed_f")
            if result.difference > 0:
                p_values[gold.name] = max(result.p, row["shuffle_p_value"])
    return p_values
