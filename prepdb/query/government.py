"""Government: which verbs, nouns and adjectives select which prepositions."""

import itertools
import unicodedata

import polars as pl

from prepdb.common.errors import PrepdbError, create_unknown_name_error, validate_choice
from prepdb.common.logging import logger
from prepdb.common.progress import track_progress
from prepdb.corpus import Selection
from prepdb.corpus.prepositions import get_frequencies_including_units, resolve_prepositions
from prepdb.query.government_ranking import REFLEXIVE_PREFIX, PairQuery, rank_pairs
from prepdb.query.words import count_governor, get_governor_frequencies, split_reflexive
from prepdb.storage import Connection
from prepdb.storage.errors import ResourceError
from prepdb.storage.table_cache import has_cached_table, load_cached_table

WORD_CLASSES = ("verb", "noun", "adjective")

_STORED_MIN_COUNT = 3  # The pairs with this count also answer every query with a higher min_count.
# Ranking all pairs costs as much as a few queries on a small corpus, and as many more on a large one. So a `with` block
# ranks them only after this many queries, and after one query for each so many tokens.
_MIN_QUERIES_BEFORE_RANKING = 2
_TOKENS_PER_QUERY_BEFORE_RANKING = 8_000_000


def compute_government(
    connection: Connection,
    selection: Selection,
    word: str | None,
    *,
    word_class: str | None,
    min_count: int,
    limit: int | None,
) -> pl.DataFrame:
    """Return the strongest pairs of governor and preposition, restricted to those with `word` in either role."""
    if limit is not None and limit < 0:
        raise PrepdbError(f"The number of rows cannot be negative, but limit is {limit}.")
    governor, preposition = _resolve_word(connection, selection, word) if word else (None, None)
    if word_class:
        word_class = validate_choice("word class", word_class.lower().removesuffix("s"), WORD_CLASSES)
    query = PairQuery(
        governor=governor, preposition=preposition, word_class=word_class or None, limit=limit, min_count=min_count
    )
    pairs = _find_pairs(connection, selection, query)
    if pairs.is_empty():
        logger.info(f"No matching pair occurs {min_count} times or more. Lower --min-count.")
    order = ["strength", "count", "governor", "governor_class", "preposition"]
    return pairs.drop("lemma", "reflexive", "rank").sort(order, descending=[True, True, False, False, False])


def load_all_pairs(connection: Connection, selection: Selection) -> pl.DataFrame | None:
    """Return the ranking of all pairs, which is computed and stored if necessary, or None if that is impossible."""

    def rank_all_pairs() -> pl.DataFrame:
        with track_progress("Ranking all governors, once", None):
            return rank_pairs(connection, selection, PairQuery(min_count=_STORED_MIN_COUNT))

    def load_pairs() -> pl.DataFrame | None:
        try:
            return load_cached_table(connection, *_identify_ranking(connection, selection), rank_all_pairs)
        except ResourceError:  # A query for fewer pairs may still fit in memory.
            return None

    return connection.get_cached(("government pairs", *selection.names), load_pairs)


def _find_pairs(connection: Connection, selection: Selection, query: PairQuery) -> pl.DataFrame:
    """Return the pairs that match `query`, by filtering the ranking of all pairs or else by a scan of their own."""
    if query.min_count >= _STORED_MIN_COUNT and _should_rank_all_pairs(connection, selection, query):
        all_pairs = load_all_pairs(connection, selection)
        if all_pairs is not None:
            return _filter_pairs(all_pairs, query)
    return rank_pairs(connection, selection, query)


def _should_rank_all_pairs(connection: Connection, selection: Selection, query: PairQuery) -> bool:
    """Return whether the ranking of all pairs is stored, is what `query` needs, or is likely to serve more queries."""
    query_counter = connection.get_cached(("government queries", *selection.names), lambda: itertools.count(0))
    min_query_count = max(_MIN_QUERIES_BEFORE_RANKING, selection.token_count // _TOKENS_PER_QUERY_BEFORE_RANKING)
    return (
        next(query_counter) >= min_query_count
        or (query.limit is None and query.governor is None and query.preposition is None)
        or has_cached_table(connection, *_identify_ranking(connection, selection))
    )


def _identify_ranking(connection: Connection, selection: Selection) -> tuple[str, str]:
    """Return the name and version of the cached table with all pairs of `selection`."""
    return f"government of {selection.names}", selection.compute_content_hash(connection)


def _filter_pairs(pairs: pl.DataFrame, query: PairQuery) -> pl.DataFrame:
    conditions = [pl.col("count") >= query.min_count]
    if query.governor:
        lemma = query.governor.removeprefix(REFLEXIVE_PREFIX)
        conditions.append((pl.col("lemma") == query.governor) | (pl.col("reflexive") & (pl.col("lemma") == lemma)))
    if query.preposition:
        conditions.append(pl.col("preposition") == query.preposition)
    if query.word_class:
        conditions.append(pl.col("governor_class") == query.word_class)
    return pairs.filter(conditions).sort("rank").slice(0, query.limit)


def _resolve_word(connection: Connection, selection: Selection, word: str) -> tuple[str | None, str | None]:
    """Return (governor, None) or (None, preposition) for `word`, or raise PrepdbError.

    Letter case matters: `Kraft` is a noun and `kraft` a preposition. A word that is both takes its more frequent role.
    """
    lemma, is_reflexive = split_reflexive(connection, selection, unicodedata.normalize("NFC", word))
    prefix = REFLEXIVE_PREFIX if is_reflexive else ""
    prepositions = get_frequencies_including_units(connection, selection)
    if count_governor(connection, selection, lemma) > (0 if is_reflexive else prepositions.get(lemma, 0)):
        return prefix + lemma, None
    try:
        return None, resolve_prepositions([word], prepositions)[0]
    except PrepdbError:
        governors = get_governor_frequencies(connection, selection)
        for governor in governors:
            if governor.lower() == lemma.lower():
                return prefix + governor, None
        raise create_unknown_name_error("governor or preposition", lemma, [*prepositions, *governors]) from None
