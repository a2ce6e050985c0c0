"""The annotation of all words in a block, as arrays that do not depend on the scheme or the tag set."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray
from prepdb.ingest.conll.words import Words
from prepdb.ingest.grammar.indexing import decode_values, find_true_indices
from prepdb.ingest.grammar.language import UNDETERMINED, Language, load_language
from prepdb.ingest.grammar.schemes import SCHEMES, Scheme
from prepdb.ingest.grammar.tags import WordClass, compute_tag_codes, get_word_classes
from prepdb.ingest.grammar.text_search import find_lowercase_indices


class Segment(NamedTuple):
    """The consecutive words of a block that belong to one file."""

    word_count: int
    scheme: Scheme
    language: Language


class TreeArrays:
    """The arrays on which `Tree` operates.

    The arrays `parent`, `role`, `word_class` and `original_class` have one entry for each word, followed by a sentinel
    entry that NO_ROW indexes.
    """

    def __init__(self, words: Words, segments: Sequence[Segment]) -> None:
        segments = segments or [Segment(0, SCHEMES[0], load_language(UNDETERMINED))]
        word_counts = [segment.word_count for segment in segments]
        self.words = words
        self.form, self.lemma, self.label = words.form, words.lemma, words.deprel
        self.parent = words.parent.astype(np.int32)
        self.schemes, self.scheme_index = _factorize([segment.scheme for segment in segments], word_counts)
        self.languages, self.language_index = _factorize([segment.language for segment in segments], word_counts)

        self.role = self.map_labels(Scheme.get_role, np.uint32)
        # A superset of the roles that occur, which lets the tests for all others return early.
        self.possible_roles = int(np.bitwise_or.reduce(self.role))

        tag_codes = compute_tag_codes(words)
        prefers_upos = [scheme.prefers_upos for scheme in self.schemes]
        prefer_upos = prefers_upos[0] if len(self.schemes) == 1 else np.array(prefers_upos).take(self.scheme_index)
        self.tag_codes = np.append(tag_codes, np.uint16(0))
        self.word_class = np.append(get_word_classes(tag_codes, prefer_upos), np.uint8(WordClass.UNKNOWN))
        self.original_class = self.word_class.copy()  # `reannotate` does not change this copy.

    def map_labels(self, function: Callable[[Scheme, str], int], dtype: type[np.integer[Any]]) -> IntArray:
        """Return `function(scheme, label)` for each word, followed by the sentinel entry 0."""
        labels = self.label.values.to_pylist()
        table = np.array([function(scheme, label) for label in labels for scheme in self.schemes], dtype)
        codes = self.label.codes
        if len(self.schemes) > 1:
            codes = codes * np.int32(len(self.schemes)) + self.scheme_index
        return np.append(decode_values(table, codes), dtype(0))

    @cached_property
    def sentence_starts(self) -> IntArray:
        """The row of each sentence's first word."""
        return find_true_indices(self.words.position == 1)

    @cached_property
    def has_next_word(self) -> BoolArray:
        """Whether each word is followed by another word in its sentence."""
        return np.append(self.words.position[1:] > 1, [False, False])[: len(self.parent)]

    @cached_property
    def vocabulary_index(self) -> IntArray:
        """The index of each word's form in the vocabulary of its language, or NO_ROW."""
        indices = np.full(len(self.parent), NO_ROW, np.int32)
        for language_index, language in enumerate(self.languages):
            forms = self.form.replace_substrings(language.all_character_replacements)
            has_language = len(self.languages) == 1 or self.language_index == language_index
            np.copyto(indices[:-1], find_lowercase_indices(forms, language.vocabulary), where=has_language)
        return indices


def _factorize[T](segment_values: list[T], word_counts: list[int]) -> tuple[list[T], IntArray]:
    """Return the distinct `segment_values`, and for each word the index of its segment's value among them."""
    index_by_value = {value: index for index, value in enumerate(dict.fromkeys(segment_values))}
    segment_indices = np.array([index_by_value[value] for value in segment_values], np.uint8)
    return list(index_by_value), np.repeat(segment_indices, word_counts)
