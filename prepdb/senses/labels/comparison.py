"""Implement `labels compare`: the agreement of two label sets, or of a label set and the tags."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.paths import PathLike
from prepdb.corpus.selection import CorpusNames
from prepdb.senses.labels.repository import resolve_label_corpora, validate_label_sets_exist
from prepdb.senses.labels.sheets import add_concordance_columns, build_labelling_sheet, save_labelling_sheet
from prepdb.senses.labels.spellings import map_to_inventory
from prepdb.sql import get_statement
from prepdb.storage import Connection

_TAGS = "tag"  # This name refers to the tags, unless a label set has it.
_MAX_SENSES = 1000  # The size of the confusion matrix is quadratic in the number of senses.


@dataclass(frozen=True, kw_only=True, repr=False)
class LabelComparison(Displayable):
    """The agreement of two sides on the words that both have labelled.

    Attributes:
        reference: The side that precision and recall take as right: the first, unless that is `tag`.
        candidate: The other side.
        count: The number of words that both sides have labelled.
        unpaired_count: The number of words that only one label set has, or that have a label but no tag.
        agreement: The share of the `count` words that have the same label on both sides.
        kappa: Cohen's kappa. It is NaN if both sides use one and the same label throughout.
        alpha: Krippendorff's alpha for nominal data. It is NaN in the same case.
        confusion: The confusion matrix. Its first column has the reference's label, and each other column has the
            counts for one label of the candidate.
        senses: A row for each sense, with the columns sense, reference_count, candidate_count, agreed_count,
            precision, recall and f1. A ratio whose denominator is 0 is null.
        disagreements: The sheet to adjudicate. It has an empty column label, and the labels of the first and second
            side as label_a and label_b.
    """

    reference: str
    candidate: str
    count: int
    unpaired_count: int
    agreement: float
    kappa: float
    alpha: float
    confusion: pl.DataFrame
    senses: pl.DataFrame
    disagreements: pl.DataFrame

    def _build_summary(self) -> Summary:
        headline = (
            f"{self.reference} and {self.candidate} agree on {self.agreement:.1%} of {self.count:,} words: "
            f"kappa {self.kappa:.3f}, alpha {self.alpha:.3f}."
        )
        return Summary(headline, {"senses": self.senses, "confusion": self.confusion})


def compare_label_sets(
    connection: Connection, name_a: str, name_b: str, *, corpus: CorpusNames, output: PathLike | None
) -> LabelComparison:
    """Compare two sides. `Database.compare_labels` documents the parameters."""
    label_sets = validate_label_sets_exist(connection)
    for name in (name_a, name_b):
        validate_choice("label set", name, [*label_sets, _TAGS])
    if name_a == name_b:
        raise PrepdbError(f"Both sides are {name_a}. Name two different label sets, or a label set and {_TAGS}.")
    is_swapped = name_a not in label_sets
    reference, candidate = (name_b, name_a) if is_swapped else (name_a, name_b)
    corpora = resolve_label_corpora(connection, corpus)
    reference_rows = _read_side(connection, "read_labels_to_compare", reference, corpora)
    if candidate in label_sets:
        candidate_rows = _read_side(connection, "read_labels_to_compare", candidate, corpora)
        remedy = "Add the same sheet, filled in by each annotator, to each set."
    else:
        candidate_rows = _read_side(connection, "read_tags_to_compare", reference, corpora)
        remedy = "tag reads every labelled occurrence. Run: prepdb tag STORE"
    # Letter case does not matter within a label set, so it does not between two either.
    spellings = {label.casefold(): label for label in reference_rows["label"].unique().sort()}
    respellings = {label: spellings.get(label.casefold(), label) for label in candidate_rows["label"].unique()}
    candidate_rows = candidate_rows.with_columns(pl.col("label").replace(respellings))
    pairs = reference_rows.rename({"label": "reference"}).join(candidate_rows.rename({"label": "candidate"}), TOKEN_KEY)
    if pairs.is_empty():
        raise PrepdbError(f"No word has a label from both {name_a} and {name_b}. {remedy}")

    senses, matrix = _count_confusions(pairs)
    column_a, column_b = ("candidate", "reference") if is_swapped else ("reference", "candidate")
    differing_pairs = pairs.filter(pl.col("reference") != pl.col("candidate")).sort(TOKEN_KEY)
    rows = add_concordance_columns(connection, differing_pairs.select(*TOKEN_KEY, label_a=column_a, label_b=column_b))
    disagreements = build_labelling_sheet(connection, rows)
    if output is not None:
        save_labelling_sheet(connection, disagreements, output)
    return LabelComparison(
        reference=reference,
        candidate=candidate,
        count=len(pairs),
        unpaired_count=len(reference_rows) + len(candidate_rows) - 2 * len(pairs),
        agreement=float(matrix.trace() / matrix.sum()),
        kappa=compute_cohen_kappa(matrix),
        alpha=compute_krippendorff_alpha(matrix),
        confusion=_build_confusion_table(senses, matrix),
        senses=_build_sense_table(senses, matrix),
        disagreements=disagreements,
    )


def compute_cohen_kappa(matrix: NDArray[np.int64]) -> float:
    """Return Cohen's kappa for a square confusion `matrix`, or NaN if chance agreement is certain."""
    pair_count = matrix.sum()
    return _correct_for_chance(matrix, (matrix.sum(axis=0) / pair_count) @ (matrix.sum(axis=1) / pair_count))


def compute_krippendorff_alpha(matrix: NDArray[np.int64]) -> float:
    """Return the nominal alpha of two annotators for a square confusion `matrix`, or NaN if all labels are equal."""
    label_counts = (matrix.sum(axis=0) + matrix.sum(axis=1)).astype(float)
    total = label_counts.sum()
    return _correct_for_chance(matrix, label_counts @ (label_counts - 1) / (total * (total - 1)))


def _correct_for_chance(matrix: NDArray[np.int64], chance_agreement: float) -> float:
    if chance_agreement >= 1:
        return math.nan
    return float((matrix.trace() / matrix.sum() - chance_agreement) / (1 - chance_agreement))


def _read_side(connection: Connection, statement_name: str, label_set: str, corpora: list[str]) -> pl.DataFrame:
    rows = connection.fetch_frame(get_statement(f"labels.{statement_name}"), {"name": label_set, "corpora": corpora})
    return rows.with_columns(pl.col("label").replace(map_to_inventory(rows["label"])))


def _count_confusions(pairs: pl.DataFrame) -> tuple[list[str], NDArray[np.int64]]:
    """Return the senses, the reference's most frequent first, and the matrix with a row for each reference label."""
    senses = sorted({*pairs["reference"], *pairs["candidate"]})
    if len(senses) > _MAX_SENSES:
        raise PrepdbError(
            f"The two sides have {len(senses):,} different labels, but at most {_MAX_SENSES:,} can be compared. "
            "Check that the labels are senses."
        )
    indices = pairs.select(pl.col("reference", "candidate").cast(pl.Enum(senses)).to_physical()).to_numpy()
    matrix = np.zeros((len(senses), len(senses)), np.int64)
    np.add.at(matrix, tuple(indices.T), 1)
    order = np.lexsort((-matrix.sum(axis=0), -matrix.sum(axis=1)))
    return [senses[index] for index in order], matrix[np.ix_(order, order)]


def _build_confusion_table(senses: list[str], matrix: NDArray[np.int64]) -> pl.DataFrame:
    heading = "sense"
    while heading in senses:
        heading += "_"
    return pl.DataFrame({heading: senses} | dict(zip(senses, matrix.T, strict=True)))


def _build_sense_table(senses: list[str], matrix: NDArray[np.int64]) -> pl.DataFrame:
    agreed_count = pl.col("agreed_count")
    counts = pl.DataFrame(
        {
            "sense": senses,
            "reference_count": matrix.sum(axis=1),
            "candidate_count": matrix.sum(axis=0),
            "agreed_count": matrix.diagonal().copy(),
        }
    )
    return counts.with_columns(
        precision=agreed_count / pl.col("candidate_count"),
        recall=agreed_count / pl.col("reference_count"),
        f1=2 * agreed_count / (pl.col("reference_count") + pl.col("candidate_count")),
    ).fill_nan(None)
