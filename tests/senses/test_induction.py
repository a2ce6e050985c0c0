"""Tests of the vectorizers and the clustering algorithm behind `classify`."""

import hashlib
import os
import shutil
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
import scipy.sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from support.planted_senses import MINIMAL_CORPORA, ingest_planted_corpus
from support.treebank import PLANTED_SENSES, make_phrase_sentence, make_trip_sentence, make_trip_sentences, write_file

import prepdb
from prepdb.clustering.geometry import normalize_rows, sample_initial_centroids
from prepdb.clustering.kmeans import run_lloyd
from prepdb.common.limits import Limits
from prepdb.senses.induction.algorithm import compute_diversity, induce_senses
from prepdb.senses.induction.context_vectorizer import fit_context_vectorizer
from prepdb.senses.induction.cooccurrence_vectorizer import (
    CooccurrenceVectorizer,
    draw_samples,
    fit_cooccurrence_vectorizer,
)
from prepdb.senses.induction.points import compute_cosines
from prepdb.senses.induction.settings import InductionSettings
from prepdb.senses.induction.stability import compute_agreement
from prepdb.senses.induction.svd import compute_principal_axes
from prepdb.senses.induction.word_vectors import compute_profiles

SETTINGS = InductionSettings()
PLANTED_CLASSES = {frozenset(members.split()) for members in ("nach vor seit", "nach gen", "vor laut")}


class VectorizedCorpus(NamedTuple):
    """All occurrences of a store, with a vectorizer that is fitted to them."""

    db: prepdb.Database
    corpora: list[str]
    occurrences: pl.DataFrame
    frequencies: dict[str, int]
    vectorizer: CooccurrenceVectorizer

    def draw_sample(self, seed):
        with self.db.store.begin_read() as connection:
            return draw_samples(connection, self.corpora, self.frequencies, seed).for_clustering

    def fit_model(self, seed=0):
        sample = self.draw_sample(seed)
        points, indices = self.vectorizer.build_points(sample), self.vectorizer.find_preposition_indices(sample)
        return induce_senses(points, indices, list(self.frequencies.values()), seed, SETTINGS)

    def predict_classes(self, model, occurrences):
        indices = self.vectorizer.find_preposition_indices(occurrences)
        return model.predict_classes(self.vectorizer.build_points(occurrences), indices)

    def get_class_members(self, model):
        return {frozenset(np.array(list(self.frequencies))[column > 0]) for column in model.memberships.T}


def vectorize_corpus(db):
    occurrences = db.sql(
        "SELECT *, object_word(object, object_class) AS word FROM occurrences WHERE is_counted(kind) "
        "ORDER BY file, sentence, position"
    )
    corpora = occurrences["corpus"].unique().to_list()
    frequencies = dict(occurrences["preposition"].value_counts().sort("preposition").rows())
    with db.store.begin_read() as connection:
        vectorizer = fit_cooccurrence_vectorizer(
            connection, draw_samples(connection, corpora, frequencies, 0), SETTINGS
        )
    return VectorizedCorpus(db, corpora, occurrences, frequencies, vectorizer)


def make_blobs(counts, noise=0.1, seed=0):
    """Return points around one axis per meaning, with their preposition indices and meanings.

    `counts` has the shape (prepositions, meanings).
    """
    preposition_indices, meanings = np.divmod(np.repeat(np.arange(np.size(counts)), np.ravel(counts)), len(counts[0]))
    points = np.eye(20)[meanings] + np.random.default_rng(seed).normal(0, noise, (len(meanings), 20))
    return points.astype(np.float32), preposition_indices, meanings


def compute_reference_draw(*key):
    digest = hashlib.md5(" ".join(map(str, key)).encode()).digest()
    return int.from_bytes(digest[8:], "little") / 2**64


@pytest.fixture(scope="module")
def planted_corpus(build_store_once, tmp_path_factory):
    template = build_store_once("planted", ingest_planted_corpus)
    return vectorize_corpus(prepdb.open(shutil.copytree(template, tmp_path_factory.mktemp("planted") / "store")))


@pytest.fixture(scope="module")
def planted_model(planted_corpus):
    return planted_corpus.fit_model()


def test_planted_classes_are_recovered_and_stable(planted_corpus, planted_model):
    expected_polysemy = [len(PLANTED_SENSES[preposition].split()) for preposition in planted_corpus.frequencies]
    assert planted_corpus.get_class_members(planted_model) == PLANTED_CLASSES
    assert planted_model.polysemy == pytest.approx(expected_polysemy, abs=0.1)
    assert planted_model.class_stability == pytest.approx(1, abs=0.05)
    assert all(planted_corpus.get_class_members(refit) == PLANTED_CLASSES for refit in planted_model.refits)


def test_every_occurrence_outside_fixed_phrases_gets_its_meaning(planted_corpus, planted_model):
    occurrences = planted_corpus.occurrences
    assert planted_corpus.vectorizer.fixed_phrases.rows() == [("nach", "Ort0"), ("vor", "alle")]
    classes, confidences = planted_corpus.predict_classes(planted_model, occurrences)
    is_fixed = occurrences.select(pl.concat_str("preposition", "object").is_in(["nachOrt0", "voralle"])).to_series()
    assert (classes == -1).tolist() == np.isnan(confidences).tolist() == is_fixed.to_list()
    meanings = occurrences.filter(~is_fixed)["governor"].str.head(3)
    assert adjusted_rand_score(meanings, classes[classes >= 0]) == 1


def test_unknown_words_are_classified_but_unknown_prepositions_are_not(planted_corpus, planted_model):
    occurrences = planted_corpus.occurrences.head(3).with_columns(
        preposition=pl.Series(["nach", "nach", "trotz"]),
        word=pl.Series(["Einhorn", None, "Zeit1"]),
        governor=pl.Series(["orten1", None, None]),
    )
    classes, _ = planted_corpus.predict_classes(planted_model, occurrences)
    assert classes[0] == planted_model.memberships[list(planted_corpus.frequencies).index("gen")].argmax()
    assert classes[1] >= 0 and classes[2] == -1


def test_large_corpus_is_sampled_by_md5_and_gives_the_same_classes(planted_corpus):
    limits = Limits(max_induction_rows=500, max_clustered_rows=350)
    corpus = vectorize_corpus(prepdb.open(planted_corpus.db.store.directory, limits=limits))
    occurrences = corpus.occurrences.filter(preposition="vor")
    keys = occurrences["file", "sentence", "position"].rows()
    for seed in (0, 1):
        expected = occurrences.filter([compute_reference_draw(seed, *key) < 350 / 1100 for key in keys])
        sample = corpus.draw_sample(seed).filter(preposition="vor")
        assert sample["object"].to_list() == expected["object"].to_list()
    assert corpus.get_class_members(corpus.fit_model()) == PLANTED_CLASSES


@pytest.mark.parametrize("shape", [(90, 40), (40, 90), (6, 6)])
@pytest.mark.parametrize("convert_matrix", [np.asarray, scipy.sparse.csr_array])
def test_principal_axes_equal_those_of_scikit_learn(shape, convert_matrix):
    matrix = convert_matrix(np.random.default_rng(0).random(shape, np.float32))
    _, _, expected = randomized_svd(matrix, 5, n_iter=3, random_state=0)
    np.testing.assert_allclose(compute_principal_axes(matrix, 5), expected, atol=1e-5)


@pytest.mark.parametrize("point_count", [0, 1, 3, 20_000])
@pytest.mark.parametrize("class_counts", [(1, 1), (1, 4), (3, 7)])
def test_agreement_equals_the_adjusted_rand_index_of_scikit_learn(point_count, class_counts):
    values = np.random.default_rng(0).random(point_count)
    classes, refit_classes = ((values * class_count).astype(int) for class_count in class_counts)
    [agreement] = compute_agreement(classes, [refit_classes], [np.arange(point_count)])
    assert agreement == pytest.approx(adjusted_rand_score(classes, refit_classes))


def test_lazy_points_have_the_cosines_of_their_dense_rows(planted_corpus, planted_model):
    points = planted_corpus.vectorizer.build_points(planted_corpus.occurrences)
    for rows in (np.arange(3), np.arange(len(planted_corpus.occurrences))):
        expected = planted_model.centroids @ normalize(points[rows]).T
        np.testing.assert_allclose(compute_cosines(points, rows, planted_model.centroids), expected, atol=1e-5)


def test_profiles_are_smoothed_ppmi_with_unit_length():
    counts = np.array([[9, 1, 4], [7, 2, 0], [1, 8, 5], [0, 6, 3]])
    pairs = [(f"w{row}", f"c{column}") for (row, column), count in np.ndenumerate(counts) for _ in range(count)]
    contexts = pl.DataFrame(pairs, ["word", "governor"], orient="row")
    profiles = compute_profiles(contexts, pl.Series(["w0", "w1", "w2", "w3"])).toarray()
    lift = normalize(counts, "l1") / normalize([counts.sum(axis=0) ** 0.75], "l1")
    np.testing.assert_allclose(profiles, normalize(np.log(np.maximum(lift, 1))), atol=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        *MINIMAL_CORPORA,
        pytest.param(make_trip_sentences(50), id="one preposition"),
        pytest.param(make_trip_sentence("Bonn"), id="one occurrence"),
    ],
)
def test_minimal_corpora_get_one_sense_per_preposition(db, tmp_path, text):
    db.ingest(write_file(tmp_path / "tiny.conllu", text))
    corpus = vectorize_corpus(db)
    model = corpus.fit_model()
    assert model.memberships.max(axis=1) == pytest.approx(1)
    assert model.polysemy == pytest.approx(1)
    min_frequency = 2 * SETTINGS.min_occurrences_per_sense
    assert model.is_too_rare.tolist() == [frequency < min_frequency for frequency in corpus.frequencies.values()]


@pytest.mark.slow
def test_memberships_are_the_shares_of_the_predicted_classes(sample):
    corpus = vectorize_corpus(sample)
    model = corpus.fit_model()
    preposition_indices = corpus.vectorizer.find_preposition_indices(corpus.occurrences)
    is_classified = preposition_indices >= 0
    classes, confidences = corpus.predict_classes(model, corpus.occurrences)
    counts = np.zeros_like(model.memberships)
    np.add.at(counts, (preposition_indices[is_classified], classes[is_classified]), 1)
    np.testing.assert_allclose(model.memberships, normalize(counts, "l1"))
    assert model.memberships[model.memberships > 0].min() >= SETTINGS.min_share
    assert (np.diff(list(corpus.frequencies.values()) @ model.memberships) <= 1e-9).all()
    assert ((confidences >= 0) & (confidences <= 1))[is_classified].all()
    assert (model.polysemy <= (model.memberships > 0).sum(axis=1) + 1e-6).all()
    assert ((model.sense_stability > 0) == (model.memberships > 0)).all()


@pytest.mark.slow
def test_result_does_not_depend_on_the_core_count(sample, monkeypatch):
    models = []
    for core_count in (1, 4):
        monkeypatch.setattr(os, "process_cpu_count", lambda core_count=core_count: core_count)
        models.append(vectorize_corpus(sample).fit_model(seed=7))
    for attribute in ("memberships", "centroids", "class_stability", "agreement"):
        np.testing.assert_array_equal(*(getattr(model, attribute) for model in models))


def test_planted_shares_are_recovered_and_a_preposition_without_points_has_no_senses():
    counts = np.array([[600, 300, 100], [0, 500, 500], [0, 0, 0], [400, 0, 0]])
    points, preposition_indices, _ = make_blobs(counts)
    model = induce_senses(points, preposition_indices, [1000, 1000, 50, 400], seed=0, settings=SETTINGS)
    np.testing.assert_allclose(model.memberships, normalize(counts, "l1"), atol=0.01)
    assert model.polysemy == pytest.approx([3, 2, 1, 1], abs=0.1)
    assert model.predict_classes(points[:1], np.array([2]))[0] == [-1]


@pytest.mark.parametrize("noise", [0.35, 1.0])
def test_agreement_matches_that_of_fits_on_independent_samples(noise):
    counts = [[500] * 6]
    models = []
    for seed in range(4):
        points, preposition_indices, _ = make_blobs(counts, noise, seed)
        models.append(induce_senses(points, preposition_indices, [3000], seed, replace(SETTINGS, max_senses=6)))
    test_points, test_indices, _ = make_blobs(counts, noise, seed=9)
    reference, *predictions = (model.predict_classes(test_points, test_indices)[0] for model in models)
    expected = np.mean([adjusted_rand_score(reference, classes) for classes in predictions])
    assert np.mean([model.agreement for model in models]) == pytest.approx(expected, abs=0.1)


@pytest.mark.slow
def test_contextual_vectors_separate_senses_with_identical_words(db, tmp_path):
    text = "".join(make_phrase_sentence(preposition, "Haus", "sein") * 400 for preposition in ("an", "in"))
    db.ingest(write_file(tmp_path / "identical.conllu", text))
    corpus = vectorize_corpus(db)
    blobs, _, meanings = make_blobs([[300, 100, 0], [0, 200, 200]], noise=0.02)
    vectors = (blobs @ np.random.default_rng(0).normal(size=(20, 48)) + 3).astype(np.float16)
    vectors[:, 0] = 1  # This dimension has no variance.
    points = fit_context_vectorizer(corpus.vectorizer, vectors).build_points(corpus.occurrences, vectors)
    preposition_indices = corpus.vectorizer.find_preposition_indices(corpus.occurrences)
    model = induce_senses(points, preposition_indices, list(corpus.frequencies.values()), seed=0, settings=SETTINGS)
    assert adjusted_rand_score(meanings, model.predict_classes(points, preposition_indices)[0]) == 1


def test_diversity_counts_orthogonal_senses_separately_and_identical_senses_once():
    assert compute_diversity(np.array([0.9, 0.1]), np.eye(2)) == pytest.approx(2)
    assert compute_diversity(np.array([0.5, 0.5]), np.ones((2, 2))) == pytest.approx(1)


def test_run_lloyd_accepts_one_matrix_per_restart_and_preserves_single_precision():
    matrices = np.array([make_blobs([[30, 30, 30]], 0.02, seed)[0] for seed in range(2)])
    centroids = normalize_rows(sample_initial_centroids(matrices[0], 3, 2, np.random.default_rng(0)))
    restarts = run_lloyd(matrices, centroids, 20)
    assert [adjusted_rand_score(np.arange(90) // 30, labels) for labels in restarts.labels] == [1, 1]
    assert restarts.centroids.dtype == np.float32 and restarts.converged.all()
