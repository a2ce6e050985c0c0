"""The labels and the parts of captions that the figures of frequencies and of comparisons share."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

SENSE_COLUMNS = ("sense", "sense_group")
_MAX_TITLE_PREPOSITIONS = 5


@dataclass(frozen=True, kw_only=True)
class TableContext:
    """What a figure says about its table, beyond the table's own columns.

    Attributes:
        side_names: The names of the two sides of a comparison.
        source: Sentences for the caption, which name the corpora and the conditions of the search.
    """

    side_names: tuple[str, str] = ("A", "B")
    source: str = ""


def join_labels(columns: Sequence[str]) -> pl.Expr:
    """Return an expression that joins the values of `columns` into one label."""
    values = [pl.selectors.by_name(column).cast(pl.String).fill_null("(none)") for column in columns]
    return pl.concat_str(values or [pl.lit("")], separator=" · ")


def describe_prepositions(table: pl.DataFrame) -> str:
    names = table["preposition"].unique(maintain_order=True).to_list()
    if names == ["(all)"]:
        return "all prepositions"
    return ", ".join(f"“{name}”" for name in names) if len(names) <= _MAX_TITLE_PREPOSITIONS else "prepositions"


def describe_omitted_uses(value_column: str, undecided_count: int) -> str:
    """Return a phrase for an axis title that says which uses are in no share."""
    if value_column in SENSE_COLUMNS:
        return "uses without a tag are left out"
    if value_column == "class":
        return "fixed phrases and other uses without a class are left out"
    if not undecided_count:
        return "no use is left out"
    uses = "1 use" if undecided_count == 1 else f"{undecided_count:,} uses"
    return f"leaves out {uses} whose {value_column} is undecided"


def describe_intervals(table: pl.DataFrame) -> str:
    """Return the sentences of a caption on what the intervals of `table` allow for, and why any are missing."""
    has_senses = "estimator" in table.columns
    missing_count = table["low"].null_count()
    reason = "the tagger's error is unmeasured" if has_senses else "there are too few texts"
    if missing_count == table.height:
        return f"There are no intervals, because {reason}."
    sentence = "Error bars are 95% intervals, which allow for clustering in texts"
    sentence += " and for the tagger's error." if has_senses else "."
    if has_senses and (table["estimator"] == "corrected").any():
        sentence += " Shares are corrected with labels where there are enough."
    return sentence + (f" Some are missing, because {reason}." if missing_count else "")
