"""A small version of benchmarks/sense_shares.py, on generated tags."""

import importlib

import numpy as np
import polars as pl
import pytest
from support.paths import ROOT

pytestmark = pytest.mark.slow


def test_corrected_intervals_cover_the_true_share_and_comparisons_hold_their_level(untagged_db, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    benchmark = importlib.import_module("sense_shares")
    generator = np.random.default_rng(0)
    labels = generator.choice(["Locus", "Time", "Goal", "Theme"], 1000, p=[0.5, 0.25, 0.2, 0.05])
    # The tagger is biased: a fifth of its tags are Locus whatever the label.
    senses = np.where(generator.random(1000) < 0.2, "Locus", labels)
    rows = pl.DataFrame({"preposition": "in", "label": labels, "sense": senses})
    with untagged_db.store.begin_read() as connection:
        corrected, labels_alone, false_positive_rate = benchmark.measure_corrections(
            connection, rows, label_count=50, replicate_count=120, generator=generator
        )
    coverage, width = corrected
    assert coverage >= 0.93 and width < 0.9 * labels_alone[1]
    assert false_positive_rate <= 0.07
