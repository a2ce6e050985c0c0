"""Detect a file's language from its function words. A file with too few of them takes the language of its corpus."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from prepdb.ingest.conll.arrays import IntArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.conll.words import Words
from prepdb.ingest.grammar.indexing import is_any_of
from prepdb.ingest.grammar.language import UNDETERMINED, load_known_languages, load_language
from prepdb.ingest.grammar.tags import WordClass, build_tag_mask, compute_tag_codes, get_word_classes

_FUNCTION_WORD_CLASSES = (
    WordClass.ADPOSITION,
    WordClass.PRONOUN,
    WordClass.DETERMINER,
    WordClass.CONJUNCTION,
    WordClass.PARTICLE,
)
# A language scores below UNDETERMINED unless its list covers this share of a file's function words.
_MIN_COVERAGE = 0.35
# This many function words are exempt from the coverage requirement, since they may belong to a quotation.
_MAX_FOREIGN_WORDS = 20
# A language is excluded if it trails the best score by at least this many votes, and by this share of that score.
_MIN_MARGIN = 5
_MIN_MARGIN_SHARE = 0.2

_get_known_languages = cache(load_known_languages)


def detect_possible_languages(words: Words, bounds: IntArray) -> list[str]:
    """Return, for each file, the space-separated codes that its words do not exclude, the most likely first.

    File `i` consists of the rows from `bounds[i]` up to `bounds[i + 1]`.
    """
    file_count = len(bounds) - 1
    file_indices = np.repeat(np.arange(file_count), np.diff(bounds))
    tag_codes = compute_tag_codes(words)
    is_closed_class = is_any_of(get_word_classes(tag_codes, prefer_upos=True), _FUNCTION_WORD_CLASSES)
    function_rows = np.flatnonzero(is_closed_class | build_tag_mask("AUX").take(tag_codes))

    # Column 0 holds the score of UNDETERMINED.
    scores = _sum_votes(words.form.take(function_rows), file_indices[function_rows], file_count, _get_word_votes)
    scores += _sum_votes(words.xpos, file_indices, file_count, _get_tag_votes)
    function_word_counts = np.bincount(file_indices[function_rows], minlength=file_count)
    scores[:, 0] = _MIN_COVERAGE * np.maximum(function_word_counts - _MAX_FOREIGN_WORDS, 0)

    best_scores = scores.max(axis=1, keepdims=True)
    # A single word that several languages share, such as "in", is no evidence.
    is_uninformative = (best_scores < 2) & ((scores == best_scores).sum(axis=1, keepdims=True) > 1)
    scores[:, :1] = np.where(is_uninformative, best_scores, scores[:, :1])

    candidate_counts = (best_scores - scores < np.maximum(_MIN_MARGIN, _MIN_MARGIN_SHARE * best_scores)).sum(axis=1)
    codes = np.array([UNDETERMINED, *(language.code for language in _get_known_languages())])
    rankings = codes[np.argsort(-scores, axis=1, kind="stable")].tolist()
    return [" ".join(ranking[:count]) for ranking, count in zip(rankings, candidate_counts.tolist(), strict=True)]


def resolve_file_languages(possible_languages: Sequence[str], token_counts: Sequence[int]) -> list[str]:
    """Return the majority language for each file whose `possible_languages` include it, else its most likely one."""
    candidates_by_file = [codes.split() for codes in possible_languages]
    votes: Counter[str] = Counter()
    for candidates, token_count in zip(candidates_by_file, token_counts, strict=True):
        if candidates[0] != UNDETERMINED or len(candidates) == 1:
            votes[candidates[0]] += math.ceil(token_count / len(candidates))
    majority_code = max(sorted(votes), key=votes.__getitem__, default=UNDETERMINED)
    return [majority_code if majority_code in candidates else candidates[0] for candidates in candidates_by_file]


def _sum_votes(
    texts: Column, file_indices: IntArray, file_count: int, get_votes: Callable[[str], Sequence[int]]
) -> np.ndarray:
    """Return the votes of `texts`, summed by file, as an array of shape (files, 1 + known languages)."""
    texts = texts.compact()
    votes = np.array([get_votes(text) for text in texts.values.to_pylist()], float)
    votes = votes.reshape(-1, len(_get_known_languages()) + 1)
    has_vote = votes.any(axis=1)
    voting_value_count = np.count_nonzero(has_vote)
    voting_rows = np.flatnonzero(has_vote.take(texts.codes))
    value_indices = (np.cumsum(has_vote) - 1).take(texts.codes[voting_rows])
    counts = np.bincount(
        file_indices[voting_rows] * voting_value_count + value_indices, minlength=file_count * voting_value_count
    )
    return counts.reshape(file_count, voting_value_count) @ votes[has_vote]


@lru_cache(1 << 14)
def _get_word_votes(form: str) -> Sequence[int]:
    """Return the votes of `form` for UNDETERMINED and each known language. A distinctive script is decisive."""
    word = load_language(UNDETERMINED).to_lowercase(form)
    votes = bytearray([0])
    for language in _get_known_languages():
        has_script = language.script_pattern and re.search(language.script_pattern, word)
        votes.append(int(word in language.function_words) + (_MIN_MARGIN if has_script else 0))
    return votes


@lru_cache(1 << 12)
def _get_tag_votes(tag: str) -> Sequence[int]:
    """Return the votes of the XPOS `tag` for UNDETERMINED and each known language."""
    main_tag = tag.partition("|")[0]
    return bytearray([0, *(main_tag in language.distinctive_tags for language in _get_known_languages())])
