"""Prints the figures of docs/papers.md, from a store of de-open on which both studies have run.

Usage: python benchmarks/papers.py STORE [--resamples 30] [--only figures|scalings|verdicts]

The verdicts are computed on the corpus and on bootstrap resamples of its texts, with the settings of the stored runs.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import paper_findings
import text_resampling
from harness import create_argument_parser, print_markdown_table

import prepdb
from prepdb import clustering
from prepdb.clustering.nmf import SCALINGS
from prepdb.clustering.registry import METHODS
from prepdb.evaluation import compute_bcubed_f, sample_soft_clusterings
from prepdb.runs.gold_standards import read_gold_standards
from prepdb.runs.repository import parse_settings
from prepdb.studies.fitting import ClusteringInput, ClusteringJob, fit_batch, group_jobs

# The 2016 paper prints these for NMF at k = 17.
PAPER_RATES = {"In a cluster": 46, "Clusters each": 3.7, "Ambiguous": 28, "Clusters of 5 to 14": 15}
SCALING_SEEDS = range(10)
COMPARISONS = [
    ("kmeans/preposition", "kmeans/hard"),
    ("kmeans/probability", "kmeans/hard"),
    ("cmeans", "kmeans/hard"),
    ("nmf", "kmeans/hard"),
    ("lsc", "kmeans/hard"),
    ("nmf", "kmeans/preposition"),
    ("nmf", "kmeans/probability"),
    ("nmf", "lsc"),
    ("nmf/nouns-dep", "nmf/window"),
    ("kmeans/probability", "frequency_tuned"),
    ("nmf", "frequency_tuned"),
]


def read_queries():
    """Return the queries of papers.sql by title. Blank lines separate them, and each starts with its title."""
    queries = Path(__file__).with_suffix(".sql").read_text("utf-8").strip().split("\n\n")
    return {query.partition("\n")[0].removeprefix("-- "): query for query in queries}


def print_rounded_table(title, columns, rows):
    print(title)
    print_markdown_table(
        columns, [[round(cell, 3) if isinstance(cell, float) else cell for cell in row] for row in rows]
    )


def print_figures(db):
    for title, query in read_queries().items():
        table = db.sql(query)
        print_rounded_table(title, table.columns, table.rows())
    columns = ["a", "b", "score_a", "score_b", "difference", "low", "high", "p"]
    rows = [db.compare_runs(a, b, gold="de-fine")[columns].row() for a, b in COMPARISONS]
    print_rounded_table("2016: paired comparisons", columns, rows)


def print_scalings(db):
    """Print each scaling's rates at the threshold where they are closest to PAPER_RATES. No gold class is read."""
    prepositions = db.sql("SELECT DISTINCT preposition FROM gold WHERE gold = 'de-fine'")["preposition"].to_list()
    matrix = db.features(top=10_000, prepositions=prepositions).to_numpy()
    rows = []
    for scaling in SCALINGS:
        fits = [clustering.nmf(matrix, 17, seed, scaling=scaling) for seed in SCALING_SEEDS]
        assignments = np.array([clustering.by_membership(fit.scaled_memberships) for fit in fits])
        cluster_counts, sizes = assignments.sum(axis=-1), assignments.sum(axis=-2)
        covered_counts = np.count_nonzero(cluster_counts, axis=-1)
        rates = [
            covered_counts,
            cluster_counts.sum(axis=-1) / np.maximum(covered_counts, 1),
            (cluster_counts > 1).sum(axis=-1),
            ((sizes >= 5) & (sizes <= 14)).sum(axis=-1),
        ]
        mean_rates = np.mean(rates, axis=1).T
        errors = np.abs(mean_rates / list(PAPER_RATES.values()) - 1).mean(axis=1)
        index = errors.argmin()
        rows.append([scaling, clustering.DEFAULT_THRESHOLDS[index], *mean_rates[index], errors[index]])
    print_rounded_table("2016: NMF's scalings at k = 17", ["Scaling", "t", *PAPER_RATES, "Mean relative error"], rows)


def read_study_settings(connection, study):
    """Return the settings of the runs of `study` that the findings require, for the current version of each method."""
    records = connection.fetch_frame("FROM runs WHERE study = ? AND NOT stale", [study]).to_dicts()
    current_records = (record for record in records if record["method_version"] == METHODS[record["method"]].version)
    return list(filter(paper_findings.is_required, map(parse_settings, current_records)))


def refit_runs(run_settings, counts_by_relation, text_weights):
    """Fit `run_settings` on a resample. A preposition that has no features in it is left out, as in a study."""
    inputs = {}
    jobs = []
    for settings in run_settings:
        if settings.features not in inputs:
            counts = counts_by_relation[settings.features]
            matrix = counts.build_matrix(text_weights, settings.prepositions, settings.weighting, settings.top)
            has_features = matrix.any(axis=1)
            rows = tuple(np.compress(has_features, settings.prepositions).tolist())
            inputs[settings.features] = ClusteringInput(matrix[has_features]), rows
        data, rows = inputs[settings.features]
        if settings.k <= len(rows):
            jobs.append(ClusteringJob(data, replace(settings, prepositions=rows), METHODS[settings.method], {}))
    return [run for batch in group_jobs(jobs) for run in fit_batch(batch)]


def print_verdicts(db, resample_count):
    selection = db.select()
    [corpus] = selection.names
    with db.store.begin_read() as connection:
        gold_standards = read_gold_standards(connection, selection)
        coarse_gold, fine_gold = gold_standards["de-coarse"], gold_standards["de-fine"]
        polysemy_settings = read_study_settings(connection, "polysemy")
        classification_settings = read_study_settings(connection, "classification")
        texts = text_resampling.read_texts(connection, corpus)
        prepositions = sorted({*coarse_gold.prepositions, *fine_gold.prepositions})
        counts = {
            relation: text_resampling.read_relation_counts(connection, corpus, relation, texts, prepositions)
            for relation in paper_findings.PAPER_FEATURES
        }
    for relation, relation_counts in counts.items():
        matrix = relation_counts.build_matrix(np.ones(len(texts)), fine_gold.prepositions, "ppmi", 10_000)
        expected = db.features(relation, top=10_000, prepositions=fine_gold.prepositions).to_numpy()
        np.testing.assert_allclose(matrix, expected, atol=1e-9, err_msg=f"The texts' counts of {relation} are wrong.")
    soft_baselines = {
        k: compute_bcubed_f(sample_soft_clusterings(fine_gold.classes, k), fine_gold.classes).mean()
        for k in {settings.k for settings in classification_settings}
    }

    def check_findings(text_weights):
        polysemy_runs = refit_runs(polysemy_settings, counts, text_weights)
        classification_runs = refit_runs(classification_settings, counts, text_weights)
        return dict(paper_findings.check_polysemy_findings(polysemy_runs, coarse_gold)) | dict(
            paper_findings.check_classification_findings(classification_runs, fine_gold, soft_baselines)
        )

    verdicts = check_findings(np.ones(len(texts)))
    resampled_verdicts = []
    for seed in range(resample_count):
        resampled_verdicts.append(check_findings(text_resampling.draw_text_weights(texts, np.random.default_rng(seed))))
        print(f"Finished resample {seed + 1} of {resample_count}.", file=sys.stderr)
    rows = [
        [finding, "Yes" if verdict else "No", f"{np.mean([row[finding] == verdict for row in resampled_verdicts]):.0%}"]
        for finding, verdict in verdicts.items()
    ]
    title = f"Both: verdicts, on {resample_count} resamples of {len(texts):,} texts"
    print_rounded_table(title, ["Finding", "Holds?", "Resamples that agree"], rows)


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--resamples", type=int, default=30)
    parser.add_argument("--only", choices=["figures", "scalings", "verdicts"])
    arguments = parser.parse_args()
    db = prepdb.open(arguments.store)
    if arguments.only in (None, "figures"):
        print_figures(db)
    if arguments.only in (None, "scalings"):
        print_scalings(db)
    if arguments.only in (None, "verdicts"):
        print_verdicts(db, arguments.resamples)


if __name__ == "__main__":
    main()
