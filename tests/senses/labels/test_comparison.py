"""Tests of `labels compare`, of the drop-down list in sheets, and of adding several sheets."""

import math

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn import metrics
from support.labels import fill_sheet

from prepdb import PrepdbError
from prepdb.senses.labels.comparison import compute_cohen_kappa, compute_krippendorff_alpha


def count_pairs(first, second):
    return metrics.confusion_matrix(list(first), list(second))


@pytest.mark.parametrize(
    ("first", "second", "expected_alpha"),
    [("0100000010", "1110010000", 0.095), ("aabbdcccedda", "babbbccceddd", 0.692)],
)
def test_alpha_matches_the_worked_examples_of_krippendorff_2011(first, second, expected_alpha):
    assert compute_krippendorff_alpha(count_pairs(first, second)) == pytest.approx(expected_alpha, abs=5e-4)


@pytest.mark.parametrize("seed", range(5))
def test_coefficients_match_scikit_learn_and_the_pairwise_definition(seed):
    generator = np.random.default_rng(seed)
    first = generator.integers(4, size=30)
    second = np.where(generator.random(30) < 0.6, first, generator.integers(5, size=30))
    matrix = count_pairs(first, second)
    assert compute_cohen_kappa(matrix) == pytest.approx(metrics.cohen_kappa_score(first, second))
    values = np.concatenate([first, second])
    expected_disagreement = (values[:, None] != values).sum() / (60 * 59)
    assert compute_krippendorff_alpha(matrix) == pytest.approx(1 - (first != second).mean() / expected_disagreement)


def test_coefficients_are_undefined_for_a_single_label():
    assert math.isnan(compute_cohen_kappa(np.array([[5]]))) and math.isnan(compute_krippendorff_alpha(np.array([[5]])))


@pytest.mark.slow
def test_disagreements_are_adjudicated_through_a_workbook(untagged_db, cli, tmp_path):
    db = untagged_db
    sheet = db.sample_for_labelling("nach", sample=13)
    anna, ben = (["Time"] * 6 + ["Goal"] * 7, ["Time"] * 4 + ["goal"] * 7 + ["Path", None])
    sheet.with_columns(label=pl.Series(anna)).write_csv(tmp_path / "anna.csv")
    sheet.with_columns(label=pl.Series(ben)).write_csv(tmp_path / "ben.csv")
    assert "anna.csv, line" in cli("labels", "add", "store", "both", "anna.csv", "ben.csv", fails=True).stderr
    db.add_labels("anna", tmp_path / "anna.csv")
    db.add_labels("ben", sheet.with_columns(label=pl.Series(ben)).to_pandas())

    result = db.compare_labels("anna", "ben")
    assert (result.count, result.unpaired_count, result.agreement) == (12, 1, 0.75)
    assert result.confusion.columns == ["sense", "Goal", "Time", "Path"]
    assert result.confusion.rows() == [("Goal", 5, 0, 1), ("Time", 2, 4, 0), ("Path", 0, 0, 0)]
    assert result.senses["precision", "recall"].rows() == [(5 / 7, 5 / 6), (1, 4 / 6), (0, None)]
    output = cli("labels", "compare", "store", "anna", "ben", "-o", "disagreements.xlsx").stdout
    assert f"kappa {(0.75 - 66 / 144) / (1 - 66 / 144):.3f}" in output and "3 disagreements" in output
    db.compare_labels("ben", "anna", output=tmp_path / "disagreements.xlsx")  # A blank sheet may be replaced.

    workbook = openpyxl.load_workbook(tmp_path / "disagreements.xlsx")
    [validation] = workbook.active.data_validations.dataValidation
    title, cell_range = validation.formula1.split("!")
    choices = [cell.value for (cell,) in workbook[title][cell_range]]
    assert str(validation.sqref) == "A2:A4" and not validation.showErrorMessage
    assert choices[0].startswith("Locus — Where something is")
    for row_number in (2, 3, 4):
        workbook.active.cell(row_number, 1, choices[0])
    workbook.save(tmp_path / "disagreements.xlsx")
    with pytest.raises(PrepdbError, match="a sheet with labels in it"):
        db.compare_labels("anna", "ben", output=tmp_path / "disagreements.xlsx")
    process = cli("labels", "add", "store", "final", "disagreements.xlsx", "anna.csv")
    assert "Goal 6, Time 4, Locus 3" in process.stdout and not process.stderr

    for sides, message in {("anna", "anna"): "two different", ("anna", "bent"): "ben", ("anna", "tag"): "Run:"}.items():
        with pytest.raises(PrepdbError, match=message):
            db.compare_labels(*sides)


@pytest.mark.slow
def test_labels_are_the_reference_for_tags(planted_db):
    labels = planted_db.add_labels("mine", fill_sheet(planted_db.sample_for_labelling(sample=80))).labels
    pairs = labels.join(planted_db.sql("FROM occurrence_senses"), on=["file", "sentence", "position"])
    result = planted_db.compare_labels("tag", "mine")
    assert result.kappa == pytest.approx(metrics.cohen_kappa_score(pairs["label"], pairs["sense"]))
    expected_precision = metrics.precision_score(pairs["label"], pairs["sense"], pos_label="Time")
    assert result.senses.filter(sense="Time")["precision"].item() == pytest.approx(expected_precision)
    assert result.disagreements["label_b"].to_list() == fill_sheet(result.disagreements)["label"].to_list()
