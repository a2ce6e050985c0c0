"""Tests of the classifier behind `tag` and of its retraining, on synthetic vectors."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge

from prepdb.senses.tagging import retraining
from prepdb.senses.tagging.kernel import PENALTY, compute_kernel
from prepdb.senses.tagging.retraining import retrain_tagger
from prepdb.senses.tagging.tagger import encode_labels, load_tagger, save_tagger, train_tagger

SENSES = np.array(["Goal", "Locus", "Time"])
DIMENSIONS = 18


def make_blobs(row_count, distance, seed=0):
    """Return vectors from one unit Gaussian per sense, with prepositions, labels and posterior probabilities."""
    rng = np.random.default_rng(seed)
    sense_indices = rng.integers(3, size=row_count)
    vectors = rng.normal(size=(row_count, DIMENSIONS)) + distance * np.eye(DIMENSIONS)[sense_indices]
    posteriors = softmax(distance * vectors[:, :3], axis=1)
    return (vectors + 5).astype(np.float16), ["in"] * row_count, SENSES[sense_indices].tolist(), posteriors


def retrain_by_row(earlier_tagger, vectors, prepositions, labels):
    return retrain_tagger(earlier_tagger, vectors, prepositions, labels, groups=np.arange(len(labels)))


def predict_senses(tagger, vectors, prepositions):
    return np.array(tagger.senses)[tagger.predict_probabilities(vectors, prepositions).argmax(axis=1)]


@pytest.fixture(scope="module")
def earlier_tagger():
    return train_tagger(*make_blobs(600, 2)[:3])


def test_scores_equal_those_of_scikit_learn(tmp_path):
    vectors, prepositions, labels, _ = make_blobs(100, 2)
    save_tagger(train_tagger(vectors, prepositions, labels), tmp_path / "tagger.npz")
    tagger = load_tagger(tmp_path / "tagger.npz")
    points = tagger.projection.build_points(vectors, np.array(prepositions))
    # For unit vectors, exp(1.5 * (cosine - 1)) is the Gaussian kernel with gamma 0.75.
    reference = KernelRidge(alpha=PENALTY, kernel="rbf", gamma=0.75)
    expected = reference.fit(points.coordinates, encode_labels(labels, SENSES)).predict(points.coordinates)
    assert tagger.compute_scores(points) == pytest.approx(expected, abs=1e-3)


def test_retrained_scores_equal_a_regression_of_the_residuals(earlier_tagger):
    vectors, prepositions, labels, _ = make_blobs(80, 2, seed=1)
    labels = ["Recipient" if label == "Goal" else label for label in labels]
    tagger, _, summary = retrain_by_row(earlier_tagger, vectors, prepositions, labels)
    points = tagger.projection.build_points(vectors, np.array(prepositions))
    earlier_scores = np.insert(earlier_tagger.compute_scores(points), 2, 0, axis=1)
    kernel = compute_kernel(points, points)
    reference = KernelRidge(alpha=PENALTY / summary.label_weight, kernel="precomputed")
    reference.fit(kernel, encode_labels(labels, ["Goal", "Locus", "Recipient", "Time"]) - earlier_scores)
    assert tagger.compute_scores(points) == pytest.approx(earlier_scores + reference.predict(kernel), abs=0.01)
    assert summary.accuracy_after > summary.accuracy_before + 0.15
    assert "retrained tagger is used" in summary.describe_outcome()


def test_probabilities_approximate_the_posteriors_with_fewer_landmarks_than_rows(monkeypatch):
    monkeypatch.setattr(retraining, "_MAX_LANDMARKS", 100)
    tagger = retrain_by_row(None, *make_blobs(1500, 1.5)[:3]).tagger
    vectors, prepositions, _, posteriors = make_blobs(3000, 1.5, seed=1)
    assert np.abs(tagger.predict_probabilities(vectors, prepositions) - posteriors).mean() < 0.07


def test_random_labels_give_low_confidence_and_an_accuracy_of_chance():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(400, 150)).astype(np.float16)
    results = [retrain_by_row(None, vectors[:60], ["in"] * 60, rng.choice(SENSES[:2], 60).tolist()) for _ in range(40)]
    # The mean has a standard error of about 0.013.
    assert np.mean([result.summary.accuracy_after for result in results]) == pytest.approx(0.5, abs=0.03)
    assert results[0].tagger.predict_probabilities(vectors[60:], ["in"] * 340).max(axis=1).mean() < 0.65


def test_labels_that_add_nothing_keep_the_earlier_tagger(earlier_tagger):
    vectors, prepositions, *_ = make_blobs(60, 2, seed=1)
    labels = predict_senses(earlier_tagger, vectors, prepositions).tolist()
    labels[:6] = ["Goal" if label == "Time" else "Time" for label in labels[:6]]
    tagger, probabilities, summary = retrain_by_row(earlier_tagger, vectors, prepositions, labels)
    assert (summary.label_weight, summary.accuracy_before) == (0, pytest.approx(0.9))
    assert (
        "90.0% before retraining" in summary.describe_outcome()
        and "earlier tagger is kept" in summary.describe_outcome()
    )
    assert probabilities == pytest.approx(tagger.predict_probabilities(vectors, prepositions), abs=1e-5)
    test_rows = make_blobs(500, 2, seed=2)[:2]
    assert (predict_senses(tagger, *test_rows) == predict_senses(earlier_tagger, *test_rows)).all()


def test_out_of_fold_sense_does_not_depend_on_the_label_of_its_row():
    vectors, prepositions, labels, _ = make_blobs(50, 1)
    senses = {
        retrain_by_row(None, vectors, prepositions, [label, *labels[1:]]).out_of_fold_probabilities[0].argmax()
        for label in SENSES
    }
    assert len(senses) == 1


def test_preposition_decides_between_equal_vectors():
    vectors = np.zeros((20, 6), np.float16)
    tagger = train_tagger(vectors, ["to", "during"] * 10, ["Goal", "Time"] * 10)
    goal_probabilities = tagger.predict_probabilities(vectors[:3], ["to", "during", "despite"])[:, 0]
    assert goal_probabilities[0] > 0.8
    assert goal_probabilities[1] < 0.2
    assert goal_probabilities[2] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("labels", ["a", "ab", "aaaa", "aaaaaaaaab", "abcdefghij", "abcdefghijklmnopqrstuvwxyz"])
def test_training_accepts_few_rows_rare_labels_and_missing_vectors(labels):
    vectors, prepositions, *_ = make_blobs(len(labels), 1)
    vectors[::2, 6:12] = vectors[:, 12:] = np.nan
    tagger = retrain_by_row(None, vectors, prepositions, list(labels)).tagger
    assert tagger.senses == sorted(set(labels))
    assert tagger.predict_probabilities(vectors, prepositions).sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert tagger.predict_probabilities(vectors[:0], []).shape == (0, len(set(labels)))


def test_rows_of_a_group_are_held_out_together():
    vectors = np.eye(12, dtype=np.float16).repeat(4, axis=0)
    prepositions, labels = ["in"] * 48, [letter for letter in "abcdefghijkl" for _ in range(4)]
    assert retrain_by_row(None, vectors, prepositions, labels).summary.accuracy_after > 0.7
    assert retrain_tagger(None, vectors, prepositions, labels, groups=labels).summary.accuracy_after == 0
    _, probabilities, summary = retrain_tagger(None, vectors, prepositions, labels, groups=[0] * 48)
    assert np.isnan(probabilities).all() and "one sentence" in summary.describe_outcome()
