"""A small version of benchmarks/intervals.py, on excerpts from the start of each file of de-open."""

import runpy

import pytest
from support.paths import ROOT


@pytest.mark.slow
def test_intervals_and_tests_hold_in_random_splits(shared, tmp_path):
    benchmark = runpy.run_path(ROOT / "benchmarks" / "intervals.py")
    pools = [
        benchmark["Pool"]("files", has_marks=False, lengths=(100,)),
        benchmark["Pool"]("documents", has_marks=True, lengths=(50, 100, 300)),
    ]
    paths = sorted((shared / "corpora" / "de-open").glob("*.conllu.zst"))
    store = benchmark["build_store"](tmp_path, paths, pools, excerpts_per_file=5, seed=0, max_lines=40_000)
    results = benchmark["simulate_error_rates"](store, pools, designs=((6, 6), (3, 45)), split_count=60, seed=0)
    assert benchmark["find_missed_targets"](results).rows() == []
    assert results.filter(design="6 against 6", is_frequent=True)["power"].min() > 0.1
