"""Tests of the validation of study files and of the arguments of `Database.cluster`."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.paths import ROOT

import prepdb
from prepdb import PrepdbError
from prepdb.studies.config import build_cluster_study, read_study_file


@pytest.fixture(scope="module")
def empty_run_db(sample_template, tmp_path_factory):
    """A store with the sample and no runs, shared by the tests that must not add any."""
    return prepdb.open(shutil.copytree(sample_template, tmp_path_factory.mktemp("settings") / "store"))


def test_classification_study_covers_the_approaches_of_the_2016_paper():
    study = read_study_file("classification", cbow=True)
    nmf_features = ["nouns-gov", "verbs-gov", "adjectives-gov", "adjectives-2nd", "adverbs-2nd", "window", "cbow"]
    expected = {(method, "nouns-dep") for method in ("kmeans", "cmeans", "lsc", "nmf")}
    expected |= {("nmf", features) for features in nmf_features}
    assert {(sweep.method, sweep.features) for sweep in study.sweeps} == expected
    assert {(sweep.weighting, sweep.k_ranges) for sweep in study.sweeps} == {("ppmi", ((5, 40),))}


def test_gold_argument_replaces_the_row_source_of_a_bundled_study():
    study = read_study_file("polysemy", gold="de-fine")
    assert (study.gold_names, study.rows_from) == (["de-fine"], None)
    assert read_study_file("polysemy", gold=["de-fine", "de-coarse"]).rows_from == "de-coarse"


def test_numpy_values_and_iterables_equal_builtin_values():
    numpy_settings = {"k": np.arange(3, 5), "seed": range(2), "top": np.int32(9), "thresholds": np.float32(0.5), "m": 2}
    builtin_settings = {"k": "3, 4", "seed": [0, 1], "top": 9, "thresholds": [0.5], "m": 2.0}
    study = build_cluster_study({"method": "C-Means", **numpy_settings})
    assert study == build_cluster_study({"method": "cmeans", **builtin_settings})
    assert study.sweeps[0].parameters == '{"thresholds": [0.5], "m": 2.0}'


def test_top_none_selects_all_features():
    assert build_cluster_study({"method": "nmf", "k": 3, "top": None}).sweeps[0].top is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 60}, "49 prepositions .* too few for k = 60"),
        ({"k": 1}, "2 or more, not '1'"),
        ({"k": "9-5"}, "must be ascending"),
        ({"k": "five"}, "k must be a number .* not 'five'"),
        ({"k": 2.5}, "k must be a whole number .* not 2.5"),
        ({"k": True}, "k must be a whole number .* not True"),
        ({}, "k is missing"),
        ({"k": 5, "method": "nfm"}, "Did you mean nmf"),
        ({"k": 5, "features": "noun-dep"}, "nouns-dep"),
        ({"k": 5, "gold": "fine"}, "de-fine"),
        ({"k": 5, "measures": "bcubed"}, "Did you mean bcubed_f"),
        ({"k": 5, "softening": "centroid"}, "Choose from: membership"),
        ({"k": 5, "seed": -1}, "seed must be .* not -1"),
        ({"k": 5, "repeats": 101}, "repeats must be .* 100, not 101"),
        ({"k": 5, "grid": "5x1"}, "only to som"),
        ({"k": 5, "m": 2}, "only to cmeans"),
        ({"k": 5, "method": "som", "grid": "3x2"}, "6 units"),
        ({"method": "som", "grid": "1x1"}, "two units or more"),
        ({"k": 5, "method": "cmeans", "m": 1}, "above 1"),
        ({"k": 5, "method": "cmeans", "m": "low"}, "m must be a number, not 'low'"),
        ({"k": 5, "thresholds": [0.5, 50]}, "at most 1, not 50"),
        ({"k": 5, "thresholds": float("nan")}, "at most 1, not nan"),
        ({"k": 5, "name": "tag"}, "reserved for a command"),
        ({"k": 2, "prepositions": "in"}, "two prepositions"),
    ],
)
def test_invalid_arguments_store_no_run(empty_run_db, arguments, message):
    with pytest.raises(PrepdbError, match=message):
        empty_run_db.cluster(**arguments)
    assert empty_run_db.sql("FROM internal.run_records").is_empty()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'method = "nmf"\nk = 5-40', "not valid TOML.*line 2"),
        (b'name = "\xfcber"', "not UTF-8"),
        pytest.param(b"#" * (2**20 + 1), "limit of 1 MB", id="oversized"),
        (b'methd = "nmf"\nk = 5', "'methd'. Did you mean method"),
        (b'k = 5\n[[sweep]]\nmethd = "nmf"', "'methd'. Did you mean method"),
        (b"k = 5", "method is missing"),
        (b"sweep = 3", r"sweep must be a table that starts with \[\[sweep\]\], not 3"),
        (b'k = 5\n[[sweep]]\nmethod = "nmf"\ngold = "de-fine"', "above the first"),
        (b'method = "nmf"\nk = 5\ntop = "many"', "top must be a whole number.* not 'many'"),
        (b'method = ["nmf", 7]\nk = 5', "method must be a name in quotes.* not 7"),
        (b'method = "nmf"\nk = 5\nname = " "', "name must not be empty"),
        (b'method = "nmf"\nk = 5\nname = "classify"', "reserved for a command"),
    ],
)
def test_invalid_study_file_error_names_the_file_and_the_cause(empty_run_db, tmp_path, content, message):
    path = tmp_path / "invalid.toml"
    path.write_bytes(content)
    with pytest.raises(PrepdbError, match=f"invalid.toml.*{message}"):
        empty_run_db.study(path)


def test_missing_study_file_is_reported(tmp_path):
    with pytest.raises(PrepdbError, match=r"no file .*missing\.toml"):
        read_study_file(tmp_path / "missing.toml")


def test_byte_order_mark_and_crlf_are_accepted(tmp_path):
    text = 'name = "small"\nk = "3-5"\n[[sweep]]\nmethod = ["nmf", "som"]\n'
    (tmp_path / "unix.toml").write_text(text)
    (tmp_path / "windows.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_study_file(tmp_path / "windows.toml") == read_study_file(tmp_path / "unix.toml")


@pytest.mark.slow
def test_documented_study_file_runs(sample, tmp_path):
    documentation = (ROOT / "docs" / "clustering.md").read_text("utf-8")
    path = tmp_path / "documented.toml"
    path.write_text(documentation.split("```toml")[1].split("```")[0])
    result = sample.study(path)
    assert (result.study, result.added) == ("weightings", 2 * 2 * 3 + 2)


def test_pydantic_is_not_imported_until_a_study_is_validated():
    script = "import sys, prepdb.cli, prepdb.studies; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
