"""Random samples of occurrences to label, which are recorded so that their labels can correct the shares of senses."""

import json
from collections.abc import Sequence

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import PathLike
from prepdb.corpus import Selection
from prepdb.corpus.prepositions import get_preposition_frequencies, resolve_prepositions
from prepdb.corpus.selection import validate_single_language
from prepdb.query.filters import OccurrenceFilter
from prepdb.query.occurrences import build_occurrence_query
from prepdb.query.search import resolve_search
from prepdb.query.values import resolve_value
from prepdb.senses.labels.sheets import add_concordance_columns, build_labelling_sheet, save_labelling_sheet
from prepdb.sql import get_statement
from prepdb.storage import Connection

_MAX_INTEGER = 2**63 - 1
_MAX_SHEET_ROWS = 50_000  # A much larger sheet would exceed the size of table that `labels add` reads.


def draw_label_sample(
    connection: Connection,
    selection: Selection,
    prepositions: str | Sequence[str] | None,
    *,
    size: int,
    by: str | None,
    seed: int | None,
    output: PathLike | None,
) -> pl.DataFrame:
    """Draw and record a stratified random sample, and return its sheet.

    `Database.sample_for_labelling` documents the parameters. `connection` must be in a transaction, so that the sample
    is not recorded if `output` cannot be written.
    """
    if not 1 <= size <= _MAX_SHEET_ROWS:
        raise PrepdbError(f"--sample {size} is invalid: it must be from 1 to {_MAX_SHEET_ROWS:,}.")
    if seed is not None and abs(seed) > _MAX_INTEGER:
        raise PrepdbError(f"--seed {seed} is invalid: it must fit in 64 bits.")
    validate_single_language(connection, selection)
    names = None
    if prepositions:
        frequencies = get_preposition_frequencies(connection, selection, units=True)
        names = sorted(resolve_prepositions(prepositions, frequencies))
    design: dict[str, object] = {"corpora": selection.names, "prepositions": names, "by": by, "seed": seed}
    # Samples that differ in any option are independent, even if they have the same seed.
    draw_key = json.dumps([selection.names, names, by, size, seed or 0])
    connection.execute(
        get_statement("label_samples.create_frame").format(groups=_build_group_query(connection, selection, names, by)),
        design | {"size": size, "draw_key": draw_key},
    )
    sample_number = _record_sample(connection, selection, design)
    drawn_rows = connection.fetch_frame(get_statement("label_samples.read_drawn_rows"))
    connection.execute(get_statement("label_samples.drop_frame"))
    rows = add_concordance_columns(connection, drawn_rows).with_columns(sample=pl.lit(sample_number))
    sheet = build_labelling_sheet(connection, rows)
    if output is not None:
        save_labelling_sheet(connection, sheet, output)
    return sheet


def _build_group_query(connection: Connection, selection: Selection, names: list[str] | None, by: str | None) -> str:
    """Return a query for the token key of each occurrence with its `group_value`, which is the value of `by`."""
    if by is None:
        return get_statement("label_samples.ungrouped_occurrences")
    search = resolve_search(connection, selection, OccurrenceFilter(prepositions=names))
    value = resolve_value(connection, search, by, prefer_key=True)
    if value.is_list:
        raise PrepdbError(
            f"--by {by} is invalid: an occurrence can have several values of it. Name a metadata key, such as genre."
        )
    return build_occurrence_query(connection, search, {"group_value": value}, columns=()).sql


def _record_sample(connection: Connection, selection: Selection, design: dict[str, object]) -> int:
    """Store the table `sampling_frame`, unless the same sample is already stored. Return the sample's number."""
    [(frame_size, sample_size, fingerprint)] = connection.fetch_rows(get_statement("label_samples.describe_frame"))
    if not frame_size:
        raise PrepdbError(f"{selection} has no occurrence to sample. Choose another corpus with --corpus.")
    if not sample_size:
        raise PrepdbError(
            f"All {frame_size:,} occurrences have been labelled in earlier samples. To draw some again, add --seed."
        )
    if sample_size > _MAX_SHEET_ROWS:
        raise PrepdbError(
            f"The sample would have {sample_size:,} rows, but a sheet holds {_MAX_SHEET_ROWS:,}. --sample applies to "
            "each named preposition and each group of --by: lower it, or choose a key with fewer groups."
        )
    if numbers := connection.fetch_column(get_statement("label_samples.find_sample"), {"fingerprint": fingerprint}):
        return int(numbers[0])
    [number] = connection.fetch_column(
        get_statement("label_samples.insert_design"), design | {"fingerprint": fingerprint}
    )
    connection.execute(get_statement("label_samples.insert_frame"), {"sample": number})
    return int(number)
