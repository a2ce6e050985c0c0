"""Storage of gold standards, and selection of those that apply to a corpus."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.corpus.prepositions import get_preposition_frequencies
from prepdb.corpus.selection import Selection, validate_name
from prepdb.evaluation.arrays import BoolArray, NumericArray
from prepdb.runs.reliability import DetailNote
from prepdb.runs.rows import delete_matching_rows
from prepdb.sql import get_statement
from prepdb.storage import Connection
from prepdb.storage.empty_database import BUNDLED_GOLD_STANDARDS

if TYPE_CHECKING:
    from prepdb.io.frames import TableSource

# The figures of each study show the scores on this gold standard, if there are any.
DEFAULT_GOLD_STANDARD_BY_STUDY = {"polysemy": "de-coarse", "classification": "de-fine", "classify": "de-fine"}
MIN_SCORED_PREPOSITIONS = 2


@dataclass(frozen=True, eq=False)
class GoldStandard:
    """A gold standard, restricted to the prepositions that occur in a corpus.

    Attributes
    ----------
    prepositions : list of str
        The prepositions that occur, by descending frequency.
    classes : boolean ndarray of shape (n_prepositions, n_classes)
    frequencies : ndarray of shape (n_prepositions,)
    missing_prepositions : list of str
        The prepositions that do not occur.
    """

    name: str
    prepositions: list[str]
    classes: BoolArray
    frequencies: NumericArray
    missing_prepositions: list[str]

    @property
    def is_scorable(self) -> bool:
        return len(self.prepositions) >= MIN_SCORED_PREPOSITIONS

    @property
    def is_applicable(self) -> bool:
        """Whether it is scorable and at least half of its prepositions occur in the corpus."""
        return self.is_scorable and len(self.prepositions) >= len(self.missing_prepositions)

    def select_prepositions(self, prepositions: Collection[str]) -> Self:
        """Return the gold standard without the prepositions that are not in `prepositions`."""
        mask = np.array([preposition in prepositions for preposition in self.prepositions], bool)
        return replace(
            self,
            prepositions=list(compress(self.prepositions, mask)),
            classes=self.classes[mask],
            frequencies=self.frequencies[mask],
            missing_prepositions=[*self.missing_prepositions, *compress(self.prepositions, ~mask)],
        )

    def find_unclustered_prepositions(self, run_prepositions: Sequence[str]) -> list[str]:
        clustered = set(run_prepositions)
        return [preposition for preposition in self.prepositions if preposition not in clustered]

    def reindex_values(
        self, run_prepositions: Sequence[str], values: NumericArray, *, fill_value: float, axis: int = 0
    ) -> NumericArray:
        """Reindex `axis` of `values` from `run_prepositions` to `self.prepositions`, filling gaps with `fill_value`."""
        index_by_preposition = {preposition: index for index, preposition in enumerate(run_prepositions)}
        indices = np.array([index_by_preposition.get(preposition, -1) for preposition in self.prepositions])
        result = values.take(indices, axis=axis)
        result.swapaxes(axis, 0)[indices < 0] = fill_value
        return result


def list_gold_standards(connection: Connection) -> list[str]:
    return connection.fetch_column(get_statement("scores.gold_standard_names"))


def add_gold_standard(connection: Connection, name: str, source: TableSource, encoding: str) -> pl.DataFrame:
    """Store the file or data frame `source` as the gold standard `name`, and return its rows of the table `gold`."""
    from prepdb.runs.gold_files import read_gold_file  # The table readers are slow to import.

    validate_name("gold standard", name)
    # A gold standard is never replaced, because the stored scores would then be attributed to the wrong classes.
    if name in list_gold_standards(connection):
        raise PrepdbError(f"The gold standard {name} already exists. Choose another name, or remove it first.")
    pairs = read_gold_file(source, encoding)
    rows = pl.DataFrame([(name, *pair) for pair in pairs], ["gold", "preposition", "class"], orient="row")
    connection.insert_rows("gold", rows)
    return rows


def remove_gold_standard(connection: Connection, name: str) -> None:
    """Delete the gold standard `name` and all scores against it."""
    delete_matching_rows(connection, "gold", [validate_choice("gold standard", name, list_gold_standards(connection))])


def read_gold_standards(connection: Connection, selection: Selection) -> dict[str, GoldStandard]:
    """Return all gold standards by name, each restricted to the prepositions that occur in `selection`."""
    frequencies = get_preposition_frequencies(connection, selection)
    classes_by_gold: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, preposition, class_name in connection.fetch_rows(get_statement("scores.gold_standard_rows")):
        classes_by_gold[name][preposition].add(class_name)
    return {name: _build_gold_standard(name, classes, frequencies) for name, classes in classes_by_gold.items()}


def select_gold_standards(
    gold_standards: Mapping[str, GoldStandard], names: Sequence[str], selection: Selection
) -> tuple[list[GoldStandard], list[str]]:
    """Return the gold standards in `names`, or all applicable ones if it is empty, and notes for the user.

    Raise PrepdbError if one of `names` is unknown or has too few prepositions in `selection`.
    """
    selected = [gold_standards[validate_choice("gold standard", name, gold_standards)] for name in dict.fromkeys(names)]
    for gold in selected:
        if not gold.is_scorable:
            raise PrepdbError(
                f"{selection} has {len(gold.prepositions)} of the prepositions of {gold.name}, too few to score. "
                "Name a gold standard for the corpus's language, or omit --gold."
            )
    if not names:
        selected = [gold for gold in gold_standards.values() if gold.is_applicable]

    notes: list[str] = [
        DetailNote(
            f"{selection} lacks {len(gold.missing_prepositions)} of the prepositions of {gold.name}, "
            f"which are excluded: {', '.join(gold.missing_prepositions)}."
        )
        for gold in selected
        if gold.missing_prepositions
    ]
    if not names:
        notes += [
            f"Not scored against {gold.name}: under half of its prepositions occur. To use it, add --gold {gold.name}."
            for gold in gold_standards.values()
            if gold.is_scorable and not gold.is_applicable and gold.name not in BUNDLED_GOLD_STANDARDS
        ]
    if not selected:
        notes.append(
            DetailNote(
                f"No gold standard fits {selection}, so the runs are stored unscored. "
                "Add one with `prepdb gold add` and repeat the command to score them."
            )
        )
    return selected, notes


def describe_caveats(gold_standards: Sequence[GoldStandard], run_prepositions: Sequence[str]) -> list[str]:
    """Return the notes that qualify the scores of a run on `run_prepositions`."""
    notes = [
        f"Not clustered, so scored against {gold.name} as singletons: {', '.join(unclustered)}."
        for gold in gold_standards
        if (unclustered := gold.find_unclustered_prepositions(run_prepositions))
    ]
    if bundled_names := [gold.name for gold in gold_standards if gold.name in BUNDLED_GOLD_STANDARDS]:
        notes.append(
            f"Scores on {' and '.join(bundled_names)} (model-labelled reconstructions) "
            "are not comparable with the papers'."
        )
    return [DetailNote(note) for note in notes]


def _build_gold_standard(
    name: str, classes_by_preposition: Mapping[str, set[str]], frequencies: Mapping[str, int]
) -> GoldStandard:
    prepositions = [preposition for preposition in frequencies if preposition in classes_by_preposition]
    class_sets = [classes_by_preposition[preposition] for preposition in prepositions]
    class_names = sorted(set().union(*class_sets))
    return GoldStandard(
        name=name,
        prepositions=prepositions,
        classes=np.array([[class_name in classes for class_name in class_names] for classes in class_sets], bool),
        frequencies=np.array([frequencies[preposition] for preposition in prepositions]),
        missing_prepositions=[preposition for preposition in classes_by_preposition if preposition not in frequencies],
    )
