"""Tests of running, resuming and scoring studies, through the API and the command line."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from support.run_tables import RESULT_TABLES, compute_reference_f, read_assigned_clusters, read_gold_classes

import prepdb
from prepdb import clustering
from prepdb.clustering.registry import METHODS
from prepdb.common.limits import Limits
from prepdb.runs import scoring
from prepdb.studies import fitting

SMALL_STUDY = """
k = "3-5"
top = 500
thresholds = [0.3, 0.6]
repeats = 2
[[sweep]]
method = ["nmf", "kmeans", "som"]
"""


@pytest.fixture
def study_path(tmp_path):
    path = tmp_path / "small.toml"
    path.write_text(SMALL_STUDY)
    return path


def read_result_tables(db):
    return {table: db.sql(f"FROM {table} ORDER BY ALL").rows() for table in RESULT_TABLES}


@pytest.mark.slow
def test_interrupted_study_resumes_to_the_same_tables_as_on_one_core(sample, study_path, tmp_path, monkeypatch):
    reference_db = prepdb.open(shutil.copytree(sample.store.directory, tmp_path / "reference"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "process_cpu_count", lambda: 1)
        reference_db.study(study_path)
    expected_tables = read_result_tables(reference_db)

    def raise_interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(METHODS, "kmeans", replace(METHODS["kmeans"], fit=raise_interrupt))
        sample.study(study_path)
    assert sample.sql("FROM runs")["method"].to_list() == ["nmf"] * 3
    assert sample.study(study_path).added == 3 + 4
    assert read_result_tables(sample) == expected_tables
    assert sample.study(study_path).added == 0
    assert read_result_tables(sample) == expected_tables


@pytest.mark.slow
def test_processes_give_the_same_tables_as_threads(sample, tmp_path, monkeypatch):
    study_path = tmp_path / "study.toml"
    study_path.write_text(SMALL_STUDY.replace("3-5", "3-9").replace('"som"', '"lsc", "som"'))
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    process_db = prepdb.open(
        shutil.copytree(sample.store.directory, tmp_path / "processes"), limits=Limits(min_process_fits=1)
    )
    sample.study(study_path)
    # Worker processes import their own copy of the module, so this fails only for a fit on a thread.
    monkeypatch.setattr(fitting, "_fit_clusterings", None)
    process_db.study(study_path)
    assert read_result_tables(process_db) == read_result_tables(sample)


@pytest.mark.slow
def test_large_study_runs_in_a_daemon_process(sample, study_path, monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    db = prepdb.open(sample.store.directory, limits=Limits(min_process_fits=1))
    assert db.study(study_path).added == 3 + 3 + 4


def test_worker_process_imports_no_table_library():
    script = "import sys, prepdb.studies.fitting; print({'duckdb', 'polars', 'pyarrow', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.slow
def test_cluster_command_and_study_share_runs(sample, study_path):
    sample.cluster("nmf", k=4, top=500, thresholds=[0.3, 0.6])
    assert sample.study(study_path).added == 9
    assert sample.cluster("nmf", k=range(3, 6), top=500, thresholds=[0.3, 0.6]).added == 0
    assert sample.sql("SELECT study, kind, count(*) FROM runs GROUP BY ALL").rows() == [("small", "clustering", 10)]
    baseline_keys = sample.sql("SELECT run, softening, threshold, gold, baseline, measure FROM baselines")
    assert baseline_keys.is_unique().all()


@pytest.mark.slow
def test_concurrent_identical_commands_store_no_duplicates(sample, monkeypatch):
    build_run_rows = scoring.build_run_rows
    concurrent_results = []

    def build_rows_after_concurrent_command(*arguments):
        monkeypatch.undo()
        concurrent_results.append(sample.cluster("kmeans", k=3))
        return build_run_rows(*arguments)

    monkeypatch.setattr(scoring, "build_run_rows", build_rows_after_concurrent_command)
    sample.cluster("kmeans", k=3)
    assert len(concurrent_results) == 1
    for table in RESULT_TABLES:
        assert sample.sql(f"FROM {table}").is_unique().all()


@pytest.mark.slow
def test_unscored_runs_are_scored_once_a_gold_standard_is_added(sample, tmp_path):
    sample.remove(gold="de-fine")
    sample.remove(gold="de-coarse")
    prepositions = ["in", "auf", "mit", "ohne", "nach"]
    result = sample.cluster("nmf", k=2, prepositions=prepositions)
    assert "unscored" in result.notes[0]
    assert result.headlines.is_empty()
    assert sample.sql("FROM scores").is_empty()

    gold_path = tmp_path / "custom.tsv"
    gold_path.write_text("preposition\tclass\nin\tlocal\nauf\tlocal\nunter\tlocal\nmit\tmodal\nxyz\tmodal\n")
    sample.add_gold("custom", gold_path)
    result = sample.cluster("nmf", k=2, prepositions=prepositions)
    assert result.added == 0
    assert "xyz" in result.notes[0]
    assert "as singletons: unter." in result.notes[1]
    assert sample.sql("SELECT left_out, missing FROM scorings").rows() == [(["unter"], ["xyz"])]
    best_score, gold_classes = result.headlines.row(named=True), read_gold_classes(sample, "custom")
    del gold_classes["xyz"]
    expected = compute_reference_f(read_assigned_clusters(sample, best_score), gold_classes)
    assert best_score["value"] == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(("features", "weighting"), [("window-1-left", "sqrt"), ("nouns-dep+verbs-gov", "t-score")])
def test_every_method_runs_on_window_and_joined_features(sample, features, weighting):
    result = sample.cluster(
        list(METHODS),
        features,
        k=3,
        weighting=weighting,
        prepositions="in,auf,mit,ohne,nach,vor",
        repeats=1,
        gold="de-coarse",
    )
    assert result.runs["method"].to_list() == list(METHODS)
    assert result.headlines["seeds_low"].null_count() == 0
    assert result.headlines["samples_low"].is_null().all() == features.startswith("window")


@pytest.mark.slow
def test_stored_run_matches_a_direct_call_of_the_method(sample):
    run = sample.cluster("nmf", k=7, seed=4, rows_from="frequency").runs.row(named=True)
    expected = clustering.nmf(sample.features(top=10_000, prepositions=run["prepositions"]), 7, seed=4)
    assert run["objective"] == pytest.approx(expected.objective, rel=1e-5)


def test_k_range_is_truncated_to_the_row_count_with_a_note(sample):
    result = sample.cluster("kmeans", k="2-999999999", prepositions=["in", "auf", "mit"])
    assert result.runs["k"].to_list() == [2, 3]
    assert any("larger k are skipped" in note for note in result.notes)


@pytest.mark.slow
def test_commands_print_scores_with_baselines(sample, study_path, cli):
    directory = sample.store.directory
    output = cli("cluster", directory, "--method", "som", "--grid", "3x2", "--gold", "de-fine")
    assert "bcubed_f on de-fine (baselines: frequency alone" in output.stdout
    assert "not comparable" in output.stderr
    assert "held out" in cli("study", directory, study_path).stdout
    assert "Did you mean polysemy" in cli("study", directory, "polysemie", fails=True).stderr


@pytest.mark.slow
def test_german_gold_standards_are_not_applied_to_english(db, shared):
    db.ingest(shared / "corpora" / "treebanks" / "en-ewt.conllu.zst")
    result = db.cluster("nmf", k=8)
    assert result.headlines.is_empty()
    assert "of" in result.runs["prepositions"][0]
