"""`compare_runs` and `prepdb runs compare`."""

import shutil

import pandas as pd
import polars as pl
import pytest
from support.paths import SAMPLE

import prepdb
from prepdb import PrepdbError


@pytest.fixture(scope="module")
def runs_db(sample_template, tmp_path_factory):
    """A store with NMF (runs 1-2), k-means (3-4), NMF on `window` (5-6), and de-fine itself as `oracle` (7)."""
    db = prepdb.open(shutil.copytree(sample_template, tmp_path_factory.mktemp("runs") / "sample"))
    settings = {"top": 300, "gold": "de-fine", "thresholds": [0.3, 0.6]}
    db.cluster(["nmf", "kmeans"], k=[6, 12], **settings)
    db.cluster("nmf", "window", k=6, **settings)
    db.cluster("nmf", "window", k=6, scaling="row-sum", **settings)
    memberships = db.sql(
        "SELECT preposition, class AS cluster FROM gold "
        "WHERE gold = 'de-fine' AND preposition IN (SELECT preposition FROM occurrences)"
    )
    db.add_clustering("oracle", memberships)
    with db:
        yield db


def test_single_cuts_differ_by_their_stored_scores(runs_db):
    scores = runs_db.sql(
        "SELECT value FROM scores WHERE softening = 'hard' AND run IN (3, 4) AND gold = 'de-fine' "
        "AND measure = 'fuzzy_v' ORDER BY run"
    )["value"]
    row = runs_db.compare_runs("3/hard", "kmeans hard k=12", measure="fuzzy_v").row(named=True)
    assert (row["gold"], row["a"]) == ("de-fine", "kmeans/nouns-dep/hard (run 3)")
    assert row["difference"] == pytest.approx(scores[0] - scores[1])
    assert row["low"] < row["difference"] < row["high"]


def test_all_forms_of_a_reference_are_equivalent(runs_db):
    expected = runs_db.compare_runs([1, 2], 3)
    for reference in ("nmf", "nmf/nouns-dep", ("nmf", "nouns-dep"), "1-2", pl.DataFrame({"run": [1, 2]})):
        assert runs_db.compare_runs(reference, "3").equals(expected)


def test_name_takes_its_features_from_the_other_side(runs_db):
    row = runs_db.compare_runs("nmf/window", "nmf/scaling=row-sum").row(named=True)
    assert (row["a"], row["b"]) == ("nmf/window (run 5)", "nmf/window/scaling=row-sum (run 6)")
    assert runs_db.compare_runs("nmf", 3)["a"].item() == "nmf/nouns-dep (runs 1-2)"


def test_baselines_have_their_stored_scores(runs_db):
    for baseline, measure in [("one_cluster", "bcubed_f"), ("frequency", "bcubed_f"), ("frequency", "ambiguity_tau")]:
        expected = runs_db.sql(
            "SELECT DISTINCT value FROM baselines "
            f"WHERE run = 1 AND gold = 'de-fine' AND baseline = '{baseline}' AND measure = '{measure}'"
        ).item()
        assert runs_db.compare_runs(1, baseline, measure=measure)["score_b"].item() == pytest.approx(expected)


def test_command_names_the_winner_only_if_the_difference_is_significant(runs_db, cli):
    store = runs_db.store.directory
    assert "oracle (run 7) beats nmf/nouns-dep (runs 1-2)" in cli("runs", "compare", store, "nmf", "oracle").stdout
    assert "is not significant (p = 1.00)" in cli("runs", "compare", store, "1", "1", "--gold", "de-coarse").stdout


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        (99, 1, {}, "There is no run 99"),
        ("nfm", 1, {}, "Did you mean nmf"),
        ("kmeans/window", 1, {}, "No run matches all of 'kmeans/window'"),
        ("nouns-dep", "oracle", {}, r"(?s)matches 2 approaches.*runs 1-2: nmf.*runs 3-4: kmeans"),
        ("nmf/window", 1, {}, r"(?s)matches 2 approaches.*run 6: scaling=row-sum"),
        (1.5, 1, {}, "This float names no runs"),
        ([], 1, {}, "This list names no runs"),
        ("frequency", "one_cluster", {}, "both baselines"),
        (1, 2, {"measure": "bcubed"}, "Did you mean bcubed_f"),
        (1, 2, {"gold": "fine"}, "Did you mean de-fine"),
        ("one_cluster", 1, {"measure": "ambiguity_tau"}, "undefined for one_cluster"),
    ],
)
def test_invalid_comparison_names_its_cause(runs_db, a, b, options, message):
    with pytest.raises(PrepdbError, match=message):
        runs_db.compare_runs(a, b, **options)


@pytest.mark.slow
def test_different_rows_corpora_and_stale_runs(runs_db, tmp_path, capsys):
    db = prepdb.open(shutil.copytree(runs_db.store.directory, tmp_path / "copy"))
    rows = db.sql("SELECT prepositions FROM runs WHERE run = 1").item().to_list()
    settings = {"k": 2, "softening": "hard", "top": 300}
    partial = db.cluster("kmeans", prepositions=rows[:10], **settings)
    comparison = db.compare_runs(partial, "oracle", gold="de-fine")
    assert comparison["score_a"].item() == pytest.approx(partial.headlines.filter(gold="de-fine")["value"].item())
    assert f"as singletons: {rows[10]}," in capsys.readouterr().err
    with pytest.raises(PrepdbError, match="on 3 prepositions of de-fine, and a comparison requires 5"):
        db.compare_runs(db.cluster("kmeans", prepositions=rows[:3], **settings), 1, gold="de-fine")

    db.ingest(SAMPLE / "law.conllu.gz", corpus="law")
    db.cluster("kmeans", corpus="law", gold="de-fine", **settings)
    shared_count = db.sql(
        "SELECT count(DISTINCT preposition) FROM gold SEMI JOIN occurrences_in('law') USING (preposition) "
        "WHERE gold = 'de-fine'"
    ).item()
    row = db.compare_runs("kmeans/law", "oracle").row(named=True)
    assert (row["b"], row["prepositions"]) == ("oracle/sample (run 7)", shared_count)

    db.remove(corpus="law")
    with pytest.raises(PrepdbError, match=r"are stale.*by number: run 10"):
        db.compare_runs("kmeans/law", "oracle")
    assert "stale" in db.compare_runs(10, "oracle")["a"].item()


@pytest.mark.parametrize("create_frame", [pl.DataFrame, pd.DataFrame])
def test_gold_standard_from_a_frame(sample, create_frame):
    frame = create_frame({"class": ["time", "place", "time"], "preposition": ["nach", "nach", "Seit"]})
    assert sample.add_gold("mine", frame).drop("gold").rows() == [("nach", "place"), ("nach", "time"), ("seit", "time")]
    with pytest.raises(PrepdbError, match="The data frame, line 2: the class is missing"):
        sample.add_gold("incomplete", create_frame({"preposition": ["nach", "seit"], "class": ["time", None]}))
