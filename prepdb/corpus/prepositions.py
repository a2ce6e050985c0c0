"""The prepositions of a selection of corpora: their frequencies, and the resolution of names that users type."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from prepdb.common.errors import create_unknown_name_error
from prepdb.corpus.feature_sets import BUILT_IN_FEATURE_SETS, WINDOW_NAME_PATTERN
from prepdb.corpus.lookups import fetch_cached_rows
from prepdb.corpus.selection import Selection
from prepdb.ingest.grammar.language import load_known_languages
from prepdb.storage import Connection

# The limits on the prepositions that are selected by default.
MAX_DEFAULT_PREPOSITIONS = 100
MIN_DEFAULT_FREQUENCY = 3
MIN_DEFAULT_SHARE = 2e-5  # of all preposition tokens


class RowSelection(NamedTuple):
    """The rows of a feature matrix."""

    rows: list[str]
    frequencies: dict[str, int]  # of all available rows, selected or not
    units: bool  # whether complex prepositions are rows


def get_preposition_frequencies(
    connection: Connection, selection: Selection, features: Sequence[str] = (), units: bool = False
) -> dict[str, int]:
    """Return the frequency of each row that a matrix of the feature sets `features` can have, most frequent first.

    A saved feature set defines its rows itself, which may include names such as `in+Dat`. If `units` is true, complex
    prepositions are included, and the prepositions inside them are counted only where they occur outside a unit.
    """
    corpus_frequencies = dict(
        fetch_cached_rows(connection, "prepositions.frequencies", corpora=selection.names, units=units)
    )
    saved_sets = [
        name for name in features if name not in BUILT_IN_FEATURE_SETS and not WINDOW_NAME_PATTERN.fullmatch(name)
    ]
    has_only_saved_sets = 0 < len(saved_sets) == len(features)
    frequencies = {} if has_only_saved_sets else dict(corpus_frequencies)
    for name in saved_sets:
        for row, row_total in get_row_totals(connection, selection, name).items():
            frequencies.setdefault(row, corpus_frequencies.get(row, row_total))
    return dict(sorted(frequencies.items(), key=lambda item: (-item[1], item[0])))


def get_row_totals(connection: Connection, selection: Selection, relation: str) -> dict[str, int]:
    """Return the sum of each row's counts in a relation or saved feature set."""
    return dict(fetch_cached_rows(connection, "prepositions.row_totals", corpora=selection.names, relation=relation))


def get_frequencies_including_units(connection: Connection, selection: Selection) -> dict[str, int]:
    """Return the frequency of every preposition and unit, including prepositions that occur only inside units."""
    frequencies = get_preposition_frequencies(connection, selection)
    return frequencies | get_preposition_frequencies(connection, selection, units=True)


def resolve_rows(
    connection: Connection,
    selection: Selection,
    names: str | Iterable[str] | None,
    features: Sequence[str] = (),
    units: bool = False,
) -> RowSelection:
    """Return the rows that `names` lists, or all rows if it is None. Naming a complex preposition implies `units`."""
    frequencies = get_preposition_frequencies(connection, selection, features, units)
    if names is None:
        return RowSelection(list(frequencies), frequencies, units)
    unit_frequencies = get_preposition_frequencies(connection, selection, features, units=True)
    rows = resolve_prepositions(names, frequencies | unit_frequencies)
    if frequencies.keys() >= set(rows):
        return RowSelection(rows, frequencies, units)
    return RowSelection([row for row in rows if row in unit_frequencies], unit_frequencies, units=True)


def select_frequent_prepositions(frequencies: Mapping[str, int]) -> list[str]:
    """Return the default rows: the frequent prepositions, without abbreviations and symbols.

    `frequencies` must be ordered from most to least frequent.
    """
    min_frequency = max(MIN_DEFAULT_FREQUENCY, MIN_DEFAULT_SHARE * sum(frequencies.values()))
    prepositions = [
        name
        for name, frequency in frequencies.items()
        if frequency >= min_frequency and "." not in name and name[:1].isalpha()
    ]
    return prepositions[:MAX_DEFAULT_PREPOSITIONS]


def resolve_prepositions(names: str | Iterable[str], available: Iterable[str]) -> list[str]:
    """Return the distinct members of `available` that `names` refers to. A string is split at its commas.

    Raise PrepdbError if a name matches none of them.
    """
    known_names = dict.fromkeys(available)
    if isinstance(names, str):
        names = [name for name in names.split(",") if name.strip()]
    normalized_names = [unicodedata.normalize("NFC", name.strip()) for name in names]
    resolved_names = (name if name in known_names else _resolve_variant(name, known_names) for name in normalized_names)
    return list(dict.fromkeys(resolved_names))


def _resolve_variant(name: str, known_names: Collection[str]) -> str:
    """Resolve `name` as ingest would: `Im` becomes `in`, and `in hinblick auf` becomes `im Hinblick auf`."""
    names_by_lowercase = {known_name.lower(): known_name for known_name in known_names}
    for spelling in (name, *(language.get_canonical_name(name) for language in load_known_languages())):
        if resolved_name := names_by_lowercase.get(" ".join(spelling.lower().split())):
            return resolved_name
    raise create_unknown_name_error("preposition", name, known_names)
