"""Tests of storing memberships that were computed outside prepdb."""

import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.run_tables import compute_reference_f, read_gold_classes

import prepdb
from prepdb import PrepdbError
from prepdb.runs.membership_tables import read_memberships

ROWS = ["in", "für", "mit"]
WEIGHTS = [[0.75, 0.25], [0.0, 1.0], [0.5, 0.5]]
ONE_HOT = [[1, 0], [0, 1], [0, 0]]
WIDE = pd.DataFrame(WEIGHTS, ROWS)
LONG = WIDE.reset_index(names="preposition").melt("preposition", var_name="cluster", value_name="weight")


@pytest.fixture(scope="module")
def shared_db(sample_template, tmp_path_factory):
    return prepdb.open(shutil.copytree(sample_template, tmp_path_factory.mktemp("added") / "store"))


def read_weights(memberships, prepositions=None):
    result = read_memberships(memberships, prepositions, ROWS, encoding="utf-8")
    assert list(result.prepositions) == ROWS
    return result.weights.tolist()


@pytest.mark.parametrize(
    ("memberships", "expected"),
    [
        (WIDE, WEIGHTS),
        (WIDE.stack(), WEIGHTS),
        (LONG, WEIGHTS),
        (LONG.to_dict("list"), WEIGHTS),
        (pl.from_pandas(LONG).reverse().with_columns(run=4), WEIGHTS),
        (dict(zip(ROWS, WEIGHTS, strict=True)), WEIGHTS),
        (WIDE.to_dict("index"), WEIGHTS),
        (WIDE.to_dict(), WEIGHTS),
        (pd.Series([0, 1, -1], ROWS), ONE_HOT),
        ({"Im": "local", "für": "modal", "mit": []}, ONE_HOT),
        ({"in": [2, 10], "für": [10], "mit": [2]}, [[1, 1], [0, 1], [1, 0]]),
        ({"a": ["in", "mit"], "b": {"für", "in"}}, [[1, 1], [0, 1], [1, 0]]),
    ],
)
def test_frames_and_dicts_are_read(memberships, expected):
    assert read_weights(memberships) == expected


def test_arrays_are_read_in_the_order_of_their_prepositions():
    assert read_weights(np.array(WEIGHTS)[::-1], ROWS[::-1]) == WEIGHTS
    assert read_weights([3.0, 7.0, -1.0], ROWS) == ONE_HOT
    with pytest.raises(PrepdbError, match=r"shape \(2, 3\)"):
        read_weights(np.array(WEIGHTS).T, ROWS)
    with pytest.raises(PrepdbError, match="Pass prepositions="):
        read_weights(np.array(WEIGHTS))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"","V1","V2"\n"in",0.75,0.25\n"für",0,1\n"mit",0.5,5e-01\n', WEIGHTS),
        ('"";"1";"2"\n"in";0,75;0,25\n"für";0;1\n"mit";0,5;0,5\n', WEIGHTS),
        ('"V1" "V2"\n"in" 0.75 0.25\n"für" 0 1\n"mit" 0.5 0.5\n', WEIGHTS),
        ("1\t2\nin\t0.75\t0.25\nfür\t0\t1\nmit\t0.5\t0.5\n", WEIGHTS),
        ("V1,V2,\n0.75,0.25,in\n0,1,für\n0.5,0.5,mit\n", WEIGHTS),
        ("in,0.75,0.25\nfür,0,1\nmit,0.5,0.5\n", WEIGHTS),
        (
            '"","Var1","Var2","Freq"\n"1","in",1,0.75\n"2","in",2,0.25\n"3","für",2,1\n"4","mit",1,.5\n"5","mit",2,.5',
            WEIGHTS,
        ),
        ('"","x"\n"in",1\n"für",2\n"mit",-1\n', ONE_HOT),
        ('"x"\n"in" 1\n"für" 2\n"mit" -1\n', ONE_HOT),
        ('"prep" "cluster"\n"1" "in" 1\n"2" "für" 2\n"3" "mit" -1\n', ONE_HOT),
        ('"","A","B"\n"in",TRUE,FALSE\n"für",FALSE,TRUE\n"mit",FALSE,FALSE\n', ONE_HOT),
        ("My clusters\n\nin,local\nfür,modal\nmit,-1\n", ONE_HOT),
    ],
)
def test_text_files_are_read_as_r_and_spreadsheets_save_them(tmp_path, text, expected):
    path = tmp_path / "memberships.csv"
    path.write_text(text, "utf-8")
    assert read_weights(path) == expected


@pytest.mark.parametrize("seed", range(10))
def test_random_weights_survive_each_table_form(tmp_path, seed):
    rng = np.random.default_rng(seed)
    weights = rng.random((len(ROWS), rng.integers(2, 13))) ** 8 * 10.0 ** rng.integers(-3, 4)
    wide = pd.DataFrame(weights, ROWS).sample(frac=1, random_state=seed)
    wide.to_csv(tmp_path / "wide.csv", sep=";", decimal=",")
    wide.stack().sample(frac=1, random_state=seed).rename_axis(["preposition", "cluster"]).rename("weight").to_csv(
        tmp_path / "long.tsv", sep="\t"
    )
    for memberships in (wide, tmp_path / "wide.csv", tmp_path / "long.tsv"):
        assert read_weights(memberships) == weights.tolist()


def test_parquet_files_and_workbooks_are_read(tmp_path):
    WIDE.rename(columns=str).to_parquet(tmp_path / "wide.parquet")
    WIDE.to_excel(tmp_path / "wide.xlsx")
    assert read_weights(tmp_path / "wide.parquet") == read_weights(tmp_path / "wide.xlsx") == WEIGHTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mti,1\nin,2\n", "line 1: There is no preposition 'mti'. Did you mean mit"),
        (",a,b\nin,1,0\nmit,-0.5,1\n", "line 3: the weight of mit in the column a is negative"),
        (",a,b\nin,1,NA\nmit,0,1\n", "line 2: .* missing or NaN"),
        (",a,b\nin,1,0\nmit,0,Inf\n", "line 3: .* not a finite number"),
        (",a,b\nin,1,0\nmit,0,1\nim,0,1\n", "line 4: in already has .* line 2"),
        (",a,b\nin,1,0\nmit,0,5,0,5\n", "line 3: the row has more cells"),
        ("preposition,cluster\nin,1\nmit,\n", "line 3: the cluster of mit is missing"),
        ("preposition,weight\nin,0.3\nmit,0.7\n", "line 2: .* looks like a weight"),
        ("preposition,cluster,frequency\nin,1,90\nmit,2,50\n", "Name it weight"),
        ("run,preposition,cluster\n1,in,1\n2,mit,2\n", "one run"),
        ("in,1,0.5\nmit,2,1\n", "no header"),
        ("V1,V2\n0.5,0.5\n1,0\n", "no column of prepositions"),
        (",a,b\nin,0,0\nmit,0,0\n", "no preposition in a cluster"),
        ("preposition,cluster\n", "no memberships"),
        ("", "no memberships"),
    ],
)
def test_invalid_file_error_names_the_file_and_the_cause(tmp_path, text, message):
    path = tmp_path / "invalid.csv"
    path.write_text(text, "utf-8")
    with pytest.raises(PrepdbError, match=f"invalid.csv.*{message}"):
        read_weights(path)


@pytest.mark.slow
def test_memberships_of_a_run_get_the_scores_of_that_run(shared_db, cli, tmp_path):
    original = shared_db.cluster("lsc", k=4, top=200, gold="de-fine")
    shared_db.sql("FROM memberships WHERE run = ?", [original.runs["run"][0]]).write_csv(tmp_path / "lsc.csv")
    output = cli("runs", "add", shared_db.store.directory, "copy", "lsc.csv", "--gold", "de-fine")
    assert "bcubed_f on de-fine" in output.stdout
    copy = shared_db.add_clustering("copy", tmp_path / "lsc.csv", gold="de-fine")
    assert copy.added == 0
    columns = ["threshold", "value", "cross_validated", "frequency", "random_hard", "shuffled"]
    assert copy.headlines.select(columns).row() == pytest.approx(original.headlines.select(columns).row())


@pytest.mark.slow
def test_overlapping_labels_are_scored_without_tuning_and_replace_the_headline(shared_db):
    gold_classes = read_gold_classes(shared_db, "de-coarse")
    headline = shared_db.add_clustering("mine", gold_classes, gold="de-coarse").headlines.row(named=True)
    assert (headline["value"], headline["tuned"]) == (pytest.approx(1), False)

    labels = {preposition: {len(preposition)} for preposition in gold_classes}
    shared_db.add_clustering("mine", labels, gold="de-coarse")
    assert shared_db.sql("SELECT softening, value FROM headlines WHERE study = 'mine'").rows() == [
        ("hard", pytest.approx(compute_reference_f(labels, gold_classes)))
    ]
    shared_db.remove(study="mine")
    assert shared_db.sql("FROM runs WHERE method = 'mine'").is_empty()


def test_invalid_input_stores_nothing(shared_db):
    with pytest.raises(PrepdbError, match="The dict, row 3: There is no preposition 'Haus'"):
        shared_db.add_clustering("invalid", {"in": 1, "mit": 2, "Haus": 2})
    with pytest.raises(PrepdbError, match="name of a method, study or command"):
        shared_db.add_clustering("classification", {"in": 1, "mit": 2})
    assert shared_db.sql("FROM runs WHERE method IN ('invalid', 'classification')").is_empty()


def test_insert_into_memberships_is_refused(shared_db):
    with pytest.raises(PrepdbError, match="add_clustering"):
        shared_db.sql("INSERT INTO memberships VALUES (999, 'in', 1, 1.0)", write=True)
    assert shared_db.sql("FROM memberships WHERE run = 999").is_empty()
