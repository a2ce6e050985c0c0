"""Tests of clustering with the user's estimators and functions."""

import json
import pickle
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import sklearn
from sklearn.cluster import DBSCAN, AffinityPropagation, AgglomerativeClustering, KMeans
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.metrics import silhouette_samples
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from support.run_tables import compute_reference_f, read_assigned_clusters, read_gold_classes

import prepdb
from prepdb import PrepdbError, clustering
from prepdb.clustering.registry import METHODS

ROWS = ["in", "mit", "auf", "für", "nach", "bei", "vor", "ohne"]
SETTINGS = {"prepositions": ROWS, "top": 60, "gold": "de-coarse", "thresholds": [0.3, 0.6]}
PLUGIN = """
import prepdb
from sklearn.cluster import AgglomerativeClustering
prepdb.register_method("Tree-Cut", AgglomerativeClustering())
"""


@pytest.fixture(scope="module")
def shared_db(sample_template, tmp_path_factory):
    return prepdb.open(shutil.copytree(sample_template, tmp_path_factory.mktemp("external") / "store"))


@pytest.fixture(autouse=True)
def restore_registry():
    methods = dict(METHODS)
    yield
    METHODS.clear()
    METHODS.update(methods)


def read_memberships(db, run):
    memberships = np.zeros((len(run["prepositions"]), run["k"]))
    rows = db.sql("SELECT preposition, cluster, weight FROM memberships WHERE run = ?", [run["run"]]).rows()
    for preposition, cluster, weight in rows:
        memberships[run["prepositions"].index(preposition), cluster - 1] = weight
    return memberships


def read_matrix(db, run):
    return db.features(top=run["top"], prepositions=run["prepositions"], weighting=run["weighting"]).to_numpy()


class SparseOnlyEstimator:
    def __init__(self, n_clusters=2):
        self.n_clusters = n_clusters

    def fit(self, matrix):
        self.labels_ = matrix.getnnz(axis=1) % self.n_clusters


@pytest.mark.slow
def test_estimators_give_the_memberships_of_a_direct_fit(shared_db):
    estimators = [
        KMeans(3, random_state=7),
        GaussianMixture(3, covariance_type="spherical", random_state=1),
        NMF(3, random_state=2, max_iter=2000),
        make_pipeline(TruncatedSVD(4, random_state=0), Normalizer(), AgglomerativeClustering(3)),
        AffinityPropagation(random_state=3),
        SparseOnlyEstimator(),
    ]
    initial_state = pickle.dumps(estimators[:-1])
    result = shared_db.cluster(estimators, **SETTINGS)
    assert pickle.dumps(estimators[:-1]) == initial_state
    assert not hasattr(estimators[-1], "labels_")

    runs = result.runs.to_dicts()
    assert [run["seed"] for run in runs] == [7, 1, 2, 0, 3, 0]
    assert runs[3]["method"] == "TruncatedSVD+Normalizer+AgglomerativeClustering"
    matrix = read_matrix(shared_db, runs[0])
    weights = estimators[2].fit_transform(matrix)
    affinity_labels = estimators[4].fit_predict(matrix)
    expected = [
        np.eye(3)[estimators[0].fit_predict(matrix)],
        estimators[1].fit(matrix).predict_proba(matrix),
        weights / weights.sum(axis=1, keepdims=True),
        np.eye(3)[estimators[3].fit_predict(matrix)],
        np.eye(affinity_labels.max() + 1)[affinity_labels],
        np.eye(2)[np.count_nonzero(matrix, axis=1) % 2],
    ]
    for run, memberships in zip(runs, expected, strict=True):
        assert read_memberships(shared_db, run) == pytest.approx(memberships, abs=1e-5)
    parameters = json.loads(runs[1]["parameters"])
    assert parameters["parameters"]["covariance_type"] == "spherical"
    assert parameters["libraries"] == {"scikit-learn": sklearn.__version__}
    headline = result.headlines.filter(method="NMF").row(named=True)
    assigned_clusters = read_assigned_clusters(shared_db, headline)
    assert headline["value"] == pytest.approx(
        compute_reference_f(assigned_clusters, read_gold_classes(shared_db, "de-coarse"))
    )


@pytest.mark.slow
def test_function_is_scored_like_the_built_in_method_that_it_wraps(shared_db):
    def wrap_kmeans(matrix, k, seed):
        return clustering.kmeans(matrix, k, seed).memberships.argmax(axis=1)

    result = shared_db.cluster(["kmeans", wrap_kmeans], k="2-3", repeats=1, **SETTINGS)
    built_in, external = (
        result.headlines.filter(method=name).drop("method", "run").sort("softening")
        for name in ("kmeans", "wrap_kmeans")
    )
    assert len(external) == 3
    assert external.to_dicts() == built_in.to_dicts()


@pytest.mark.slow
def test_changed_function_is_never_answered_from_an_earlier_run(shared_db, tmp_path):
    path = tmp_path / "labels.txt"

    def read_labels(matrix):
        return np.loadtxt(path)

    run_numbers = []
    for labels in ([0, 1] * 4, [0, 1] * 4, [0] * 4 + [1] * 4, [0, 1] * 4):
        np.savetxt(path, labels)
        run = shared_db.cluster(read_labels, softening="hard", **SETTINGS).runs.row(named=True)
        assert read_memberships(shared_db, run).argmax(axis=1).tolist() == labels
        run_numbers.append(run["run"])
    assert [number - run_numbers[0] for number in run_numbers] == [0, 0, 1, 0]


@pytest.mark.slow
def test_closures_with_the_same_code_get_separate_runs(shared_db):
    def create_method(shift):
        return lambda matrix, k: (np.arange(len(matrix)) // shift) % k

    result = shared_db.cluster([create_method(1), create_method(2)], k=2, softening="hard", **SETTINGS)
    assert result.runs["method"].to_list() == ["lambda", "lambda-2"]
    assert read_memberships(shared_db, result.runs.row(1, named=True))[:, 1].tolist() == [0, 0, 1, 1] * 2


@pytest.mark.slow
def test_noise_is_in_no_cluster_and_has_no_silhouette(shared_db):
    labels = np.array([5, 5, -1, 9, 9, 9, -1, 5])
    methods = [{"noisy": lambda matrix: labels}, ("all-noise", DBSCAN(eps=1e-6))]
    result = shared_db.cluster(methods, k=4, **SETTINGS)
    noisy_run, empty_run = result.runs.to_dicts()
    assert read_memberships(shared_db, noisy_run).tolist() == (labels[:, None] == [5, 9]).tolist()
    assert not read_memberships(shared_db, empty_run).any()
    assert any("every preposition as noise" in note for note in result.notes)
    assert any("k does not apply" in note for note in result.notes)

    query = "SELECT preposition, silhouette FROM preposition_scores WHERE run = ?"
    silhouettes = dict(shared_db.sql(query, [noisy_run["run"]]).rows())
    expected = np.full(len(labels), np.nan)
    matrix = read_matrix(shared_db, noisy_run)
    expected[labels >= 0] = silhouette_samples(matrix[labels >= 0], labels[labels >= 0], metric="cosine")
    actual = np.array([silhouettes[preposition] for preposition in noisy_run["prepositions"]], float)
    assert actual == pytest.approx(expected, nan_ok=True, abs=1e-6)
    assert shared_db.cluster(methods, **SETTINGS).added == 0


def fail_above_two(matrix, k):
    return np.eye(k)[np.arange(len(matrix)) % k] if k == 2 else 1 / 0


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (fail_above_two, r"k = 3 and seed 0, raised ZeroDivisionError.*test_external_methods.py, line \d+"),
        (lambda matrix, k: np.ones((3, k)), r"shape \(3, 2\).*\(8,\) or \(8, 2\)"),
        (lambda matrix, k: np.full((8, k), np.nan), "NaN"),
        (lambda matrix, k: np.arange(8), "8 distinct labels"),
        (PCA(), "negative weights"),
        (partial(lambda matrix, k, seed, alpha: None), "requires the argument alpha"),
    ],
)
def test_failing_method_stores_nothing(shared_db, method, message):
    initial_runs = shared_db.sql("SELECT run FROM runs")
    with pytest.raises(PrepdbError, match=message):
        shared_db.cluster(["lsc", method], k="2-3", **SETTINGS)
    assert shared_db.sql("SELECT run FROM runs").equals(initial_runs)


@pytest.mark.slow
def test_study_file_uses_a_method_only_after_its_plugin_is_named(shared_db, cli, tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "trees.toml").write_text('method = "tree-cut"\nk = 3\nlinkage = "average"\nrepeats = 0\ntop = 60')
    assert "--plugin" in cli("study", shared_db.store.directory, "trees.toml", fails=True).stderr
    assert "Tree-Cut/hard" in cli("study", shared_db.store.directory, "trees.toml", "--plugin", "plugin.py").stdout
    options = ("--method", "Tree-Cut", "-k", 3, "--top", 60, "--set", "linkage=average")
    assert "0 new" in cli("cluster", shared_db.store.directory, *options).stderr


def test_installed_package_provides_a_method_through_an_entry_point(shared_db, tmp_path, monkeypatch):
    metadata_directory = tmp_path / "toolkit-1.0.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: toolkit\nVersion: 1.0\n")
    (metadata_directory / "entry_points.txt").write_text("[prepdb.methods]\nbirch = sklearn.cluster:Birch\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert shared_db.cluster("birch", **SETTINGS).runs.select("method", "k").rows() == [("birch", 3)]


def test_built_in_method_cannot_be_replaced():
    with pytest.raises(PrepdbError, match="built-in"):
        prepdb.register_method("nmf", NMF())


def test_importing_prepdb_loads_no_numeric_library():
    script = "import sys, prepdb; prepdb.register_method; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
