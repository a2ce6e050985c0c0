"""The thresholds and notes for the reliability of a run, which the terminal output and the report share."""

import polars as pl

MIN_STABILITY = 0.5  # A class or preposition with a lower stability or agreement is unstable.
MIN_TOP_FREQUENCY = 500  # A corpus is too small for sense induction unless some preposition has this frequency.
DESIGN_GOLD_STANDARD = "de-fine"  # The settings of classify were compared on this gold standard.


class DetailNote(str):
    """A note that `info` and the report also show, so that a command's final summary can omit it."""


def is_corpus_too_small(prepositions: pl.DataFrame) -> bool:
    """Return whether all `prepositions` are rare, or most of those with several senses are unstable.

    `prepositions` has the columns `frequency` and `agreement`, which is null for a preposition with one sense.
    """
    agreements = prepositions["agreement"].drop_nulls()
    are_all_rare = (prepositions["frequency"] < MIN_TOP_FREQUENCY).all()
    return bool(are_all_rare or 2 * (agreements < MIN_STABILITY).sum() > len(agreements))
