"""Tests of the values that studies store, against independent computations on the bundled sample."""

import shutil

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from support.run_tables import (
    RESULT_TABLES,
    compute_reference_f,
    group_into_sets,
    read_assigned_clusters,
    read_gold_classes,
    read_threshold_rows,
)

import prepdb

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study_db(build_store_once, sample_template, tmp_path_factory):
    """A store with the polysemy study, and each method of the 2016 paper at two values of k. Tests only read it."""

    def run_studies(db):
        shutil.copytree(sample_template, db.store.directory, dirs_exist_ok=True)
        db.study("polysemy")
        db.cluster(["kmeans", "cmeans", "lsc", "nmf"], k=[6, 12], repeats=2)

    template = build_store_once("studies", run_studies)
    return prepdb.open(shutil.copytree(template, tmp_path_factory.mktemp("studies") / "store"))


def test_polysemy_study_trains_96_maps_with_39_threshold_settings_each(study_db):
    maps = study_db.sql(
        "SELECT any_value(k) AS k, count(DISTINCT (x, y)) AS unit_count, "
        "count(DISTINCT (softening, threshold)) AS setting_count "
        "FROM runs JOIN clusters USING (run) JOIN cuts USING (run) WHERE study = 'polysemy' GROUP BY run"
    )
    assert len(maps) == 96
    assert maps["unit_count"].equals(maps["k"], check_names=False)
    assert set(maps["setting_count"]) == {39}


def test_stored_scores_match_the_stored_assignments(study_db):
    gold_classes = read_gold_classes(study_db, "de-fine")
    scores = study_db.sql("FROM scores WHERE gold = 'de-fine' AND measure = 'bcubed_f' ORDER BY ALL")
    for score in scores.sample(12, seed=0).vstack(scores.tail(3)).rows(named=True):
        expected = compute_reference_f(read_assigned_clusters(study_db, score), gold_classes)
        assert score["value"] == pytest.approx(expected)


def test_assignments_are_the_memberships_that_reach_the_threshold(study_db):
    expected = study_db.sql(
        "SELECT run, threshold, preposition, cluster FROM memberships JOIN cuts USING (run) JOIN runs USING (run) "
        "WHERE softening IN ('membership', 'hard') "
        "QUALIFY weight >= threshold * if(method = 'nmf', max(weight) OVER (PARTITION BY run, preposition), 1) "
        "ORDER BY ALL"
    )
    actual = study_db.sql(
        "SELECT * EXCLUDE softening FROM assignments WHERE softening IN ('membership', 'hard') ORDER BY ALL"
    )
    assert actual.equals(expected)
    weight_sums = study_db.sql("SELECT sum(weight) FROM memberships GROUP BY run, preposition").to_numpy()
    assert weight_sums == pytest.approx(1)


def test_polysemy_views_match_scipy_and_scikit_learn(study_db):
    gold_classes = read_gold_classes(study_db, "de-coarse")
    [(run_number, prepositions)] = study_db.sql("SELECT run, prepositions FROM runs WHERE grid = '5x4'").rows()
    memberships = study_db.sql("SELECT preposition, cluster FROM memberships WHERE run = ?", [run_number])
    cluster_by_preposition = dict(memberships.rows())
    labels = np.array([cluster_by_preposition[preposition] for preposition in prepositions])
    class_counts = np.array([len(gold_classes[preposition]) for preposition in prepositions])
    is_singleton = np.bincount(labels)[labels] == 1

    def read_view_row(view, condition="true"):
        query = f"FROM {view} WHERE run = ? AND gold = 'de-coarse' AND {condition}"
        return study_db.sql(query, [run_number]).row(named=True)

    observed_counts = [(class_counts[is_singleton] > 1).sum(), (class_counts[is_singleton] == 1).sum()]
    expected_test = stats.chisquare(observed_counts, is_singleton.sum() * np.array([24, 23]) / 47)
    singleton_row = read_view_row("polysemous_singletons")
    assert (singleton_row["chi_square"], singleton_row["p_value"]) == pytest.approx(expected_test)

    matrix = study_db.features(weighting="relative", top=10_000, prepositions=prepositions).to_numpy()
    silhouettes = metrics.silhouette_samples(matrix, labels)[~is_singleton]
    expected_tau = stats.kendalltau(silhouettes.round(9), class_counts[~is_singleton]).statistic
    assert read_view_row("silhouette_ambiguity")["tau"] == pytest.approx(expected_tau)

    clusters = read_assigned_clusters(study_db, {"run": run_number, "softening": "centroid", "threshold": 0.9})
    cluster_counts = np.array([len(clusters[preposition]) for preposition in prepositions])
    condition = "softening = 'centroid' AND threshold = 0.9"
    expected_tau = stats.kendalltau(cluster_counts, class_counts).statistic
    assert read_view_row("membership_ambiguity", condition)["tau"] == pytest.approx(expected_tau)
    assert read_view_row("soft_evaluation", condition)["coverage"] == pytest.approx(np.mean(cluster_counts > 0))


def test_classification_views_match_the_assignments_of_the_best_score(study_db):
    best_score = study_db.sql("FROM headlines WHERE method = 'nmf' AND gold = 'de-fine'").row(named=True)
    thresholds = study_db.sql("FROM best_thresholds WHERE method = 'nmf' AND gold = 'de-fine' ORDER BY bcubed_f DESC")
    assert thresholds.select("run", "threshold", "bcubed_f").row(0) == pytest.approx(
        (best_score["run"], best_score["threshold"], best_score["value"])
    )
    assignments = read_threshold_rows(study_db, "assignments", best_score, "preposition, cluster")
    clusters = group_into_sets(assignments)
    members_by_cluster = group_into_sets(assignments.select("cluster", "preposition"))

    rates = read_threshold_rows(study_db, "ambiguity_rates", best_score, "ambiguity_rate, ambiguous_share").row()
    ambiguous_share = np.mean([len(cluster_set) > 1 for cluster_set in clusters.values()])
    assert rates == pytest.approx((len(assignments) / len(clusters), ambiguous_share))

    sense_counts = read_threshold_rows(study_db, "predicted_senses", best_score).filter(gold="de-fine")
    assert set(sense_counts.select("preposition", "predicted_senses", "gold_senses").rows()) == {
        (preposition, len(clusters[preposition]), len(classes))
        for preposition, classes in read_gold_classes(study_db, "de-fine").items()
    }

    members_by_class = group_into_sets(study_db.sql("SELECT class, preposition FROM gold WHERE gold = 'de-fine'"))
    matches = read_threshold_rows(study_db, "cluster_matches", best_score).filter(gold="de-fine")
    assert len(matches) == len(members_by_cluster)
    for match in matches.rows(named=True):
        members = members_by_cluster[match["cluster"]]
        expected_f = max(
            2 * len(members & class_members) / (len(members) + len(class_members))
            for class_members in members_by_class.values()
        )
        assert match["members"] == sorted(members)
        assert match["f"] == pytest.approx(expected_f)
        assert len(match["top_features"]) == 10


def test_every_best_score_has_baselines_cross_validation_and_intervals(study_db):
    headlines = study_db.sql("FROM headlines WHERE measure <> 'ambiguity_tau'")
    assert len(headlines) == 2 * (3 + 6)
    assert headlines.drop("grid", "partial_tau").null_count().sum_horizontal().item() == 0
    assert headlines["tuned"].all()
    assert not headlines["supervised"].any()

    gold_classes = read_gold_classes(study_db, "de-fine")
    frequency_order = study_db.sql("SELECT preposition FROM prepositions ORDER BY count DESC, preposition").to_series()
    frequent_half = [name for name in frequency_order if name in gold_classes][: len(gold_classes) // 2]
    row = headlines.filter(gold="de-fine", measure="bcubed_f").row(0, named=True)
    assert row["frequency"] == pytest.approx(compute_reference_f({name: {0} for name in frequent_half}, gold_classes))
    assert row["one_cluster"] == pytest.approx(compute_reference_f({name: {0} for name in gold_classes}, gold_classes))


def test_every_bcubed_score_has_a_frequency_baseline(study_db):
    scores_without_baseline = study_db.sql(
        "FROM scores ANTI JOIN (FROM baselines WHERE baseline = 'frequency') "
        "USING (run, softening, threshold, gold, measure) WHERE measure = 'bcubed_f'"
    )
    assert scores_without_baseline.is_empty()


def test_undefined_values_are_null_rather_than_nan(study_db):
    for table in RESULT_TABLES:
        assert not any(column.is_nan().any() for column in study_db.sql(f"FROM {table}") if column.dtype == pl.Float64)
    assert study_db.sql("SELECT count(*) FROM clusters WHERE size < 2 AND silhouette IS NOT NULL").item() == 0
