"""Find the multiword expressions of each language with a finite automaton."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray, concatenate_ranges
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.language import Language, Multiword, MultiwordKind
from prepdb.ingest.grammar.rules.phrases import Phrases
from prepdb.ingest.grammar.rules.windows import find_next_surface_word
from prepdb.ingest.grammar.text_search import find_lowercase_indices
from prepdb.ingest.grammar.tree import Nodes, Tree

_DEAD_STATE, _START_STATE = 0, 1


@dataclass(frozen=True)
class Matches:
    """Non-overlapping matches in text order. `entry_index` is the index of each match's expression in `entries`."""

    first_word: Nodes
    last_word: Nodes
    entry_index: IntArray
    entries: list[Multiword]

    def __len__(self) -> int:
        return len(self.entry_index)

    def __getitem__(self, selector: BoolArray | IntArray) -> Matches:
        return Matches(self.first_word[selector], self.last_word[selector], self.entry_index[selector], self.entries)

    @cached_property
    def name(self) -> Column:
        return Column.from_codes(self.entry_index, [entry.name for entry in self.entries])

    def has_kind(self, kind: MultiwordKind) -> BoolArray:
        return np.array([entry.kind is kind for entry in self.entries], bool).take(self.entry_index)

    def contains(self, words: Nodes) -> BoolArray:
        """Return whether each match contains the corresponding element of `words`."""
        return (self.first_word.rows <= words.rows) & (words.rows <= self.last_word.rows)

    def find_enclosing_index(self, words: Nodes) -> IntArray:
        """Return the index of the match that contains each of `words`, or NO_ROW."""
        return self._index_by_row[words.rows]

    @cached_property
    def _index_by_row(self) -> IntArray:
        lengths = self.last_word.rows - self.first_word.rows + 1
        table = np.full(len(self.first_word.tree.parent), NO_ROW, np.int32)
        table[concatenate_ranges(self.first_word.rows, lengths)] = np.repeat(np.arange(len(self)), lengths)
        return table


class _Automaton(NamedTuple):
    # The next state, indexed by state and vocabulary index. The last column is for words outside the vocabulary.
    transitions: IntArray
    # The index of the multiword expression that ends in each state, or NO_ROW.
    accepted_entries: IntArray


def find_matches(tree: Tree, phrases: Phrases) -> Matches:
    """Return the multiword expressions in `tree`. Of overlapping matches, the first and then the longest is kept.

    A preposition matches by its name, and any other word by its form.

    >>> print_occurrences("Im/ADP Hinblick/NOUN aufs/ADP Geld/NOUN",
    ...                   "case(Hinblick, Im) nmod(Hinblick, Geld) case(Geld, aufs)")
    in > Hinblick < -
    im Hinblick auf > Geld < -
    auf > Geld < Hinblick
    """
    entries: list[Multiword] = []
    spans = [np.empty((3, 0), np.intp)]
    for language in tree.languages:
        if language.multiwords:
            for first_rows, last_rows, entry_indices in _run_automaton(tree, phrases, language):
                spans.append(np.stack([first_rows, last_rows, entry_indices + len(entries)]))
            entries += language.multiwords
    first_rows, last_rows, entry_indices = np.concatenate(spans, axis=1)
    matches = Matches(Nodes(tree, first_rows), Nodes(tree, last_rows), entry_indices, entries)
    matches = matches[np.lexsort((-last_rows, first_rows))]
    preceding_end_rows = np.append(NO_ROW, np.maximum.accumulate(matches.last_word.rows))[:-1]
    return matches[matches.first_word.rows > preceding_end_rows]


def _run_automaton(tree: Tree, phrases: Phrases, language: Language) -> list[tuple[IntArray, IntArray, IntArray]]:
    """Return all matches in `language`, as one tuple (first rows, last rows, entry indices) for each match length."""
    transitions, accepted_entries = _build_automaton(language)
    symbols = tree.vocabulary_index.copy()
    name_symbols = find_lowercase_indices(phrases.name, language.vocabulary)
    # An unlisted fixed group, such as "a partir", can be the start of a listed expression.
    is_matched_by_name = (name_symbols != NO_ROW) | phrases.first_word.is_same(phrases.last_word)
    symbols[phrases.first_word.rows[is_matched_by_name]] = name_symbols[is_matched_by_name]
    if len(tree.languages) > 1:
        np.putmask(symbols[:-1], tree.language_index != tree.languages.index(language), NO_ROW)

    first_words = tree.select_by_mask(symbols != NO_ROW)
    last_words = first_words
    states = np.full(len(first_words), _START_STATE)
    spans: list[tuple[IntArray, IntArray, IntArray]] = []
    while len(first_words):
        states = transitions[states, last_words.read_values(symbols)]
        active = find_true_indices(states != _DEAD_STATE)
        first_words, last_words, states = first_words[active], last_words[active], states[active]
        entry_indices = accepted_entries.take(states)
        accepted = find_true_indices(entry_indices != NO_ROW)
        spans.append((first_words.rows[accepted], last_words.rows[accepted], entry_indices[accepted]))
        last_words = find_next_surface_word(last_words)
    return spans


@lru_cache(64)
def _build_automaton(language: Language) -> _Automaton:
    """Return a trie with one state for each prefix of the multiword expressions of `language`."""
    sequences = [multiword.words for multiword in language.multiwords]
    prefixes = sorted({words[:length] for words in sequences for length in range(len(words) + 1)})
    state_by_prefix = {prefix: state for state, prefix in enumerate(prefixes, _START_STATE)}
    transitions = np.full((len(prefixes) + 1, len(language.vocabulary) + 1), _DEAD_STATE, np.uint16)
    for prefix in prefixes[1:]:
        transitions[state_by_prefix[prefix[:-1]], language.vocabulary[prefix[-1]]] = state_by_prefix[prefix]
    accepted_entries = np.full(len(transitions), NO_ROW)
    accepted_entries[[state_by_prefix[words] for words in sequences]] = np.arange(len(sequences))
    return _Automaton(transitions, accepted_entries)
