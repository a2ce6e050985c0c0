"""Scheme-independent dependency trees, and the vectorised operations that the grammar rules are written with.

A `Nodes` object is an array of words. A rule therefore reads as if it handled a single word, but runs no Python loop
over words.
"""

import weakref
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from operator import is_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray, join_indices, mask_rows, to_arrow
from prepdb.ingest.conll.column import Column, factorize_rows
from prepdb.ingest.conll.words import Words
from prepdb.ingest.grammar.indexing import find_true_indices, gather_values, is_any_of, to_indices
from prepdb.ingest.grammar.language import Language
from prepdb.ingest.grammar.schemes import Scheme
from prepdb.ingest.grammar.tags import WordClass, build_tag_mask
from prepdb.ingest.grammar.tree_arrays import Segment, TreeArrays


class Tree(TreeArrays):
    """The dependency trees of all sentences in a block, from which the rules select words."""

    def __init__(self, words: Words, segments: Sequence[Segment]) -> None:
        super().__init__(words, segments)
        self.cache: dict[object, Any] = {}  # The results of `cache_per_tree` functions.
        self._words_by_role: dict[int, Nodes] = {}
        self._words_by_classes: dict[tuple[WordClass, ...], Nodes] = {}
        # Nodes hold this weak proxy, because a reference cycle through the caches would keep whole blocks in memory.
        self.proxy: Tree = weakref.proxy(self)

    def select_by_mask(self, mask: BoolArray) -> Nodes:
        return Nodes(self, find_true_indices(mask))

    def select_by_role(self, role: int) -> Nodes:
        """Return the words that have any of the bits in `role`."""
        if role not in self._words_by_role:
            mask = (self.role & role) != 0 if self.possible_roles & role else np.empty(0, bool)
            self._words_by_role[role] = self.select_by_mask(mask)
        return self._words_by_role[role]

    def select_by_class(self, *word_classes: WordClass) -> Nodes:
        if word_classes not in self._words_by_classes:
            self._words_by_classes[word_classes] = self.select_by_mask(is_any_of(self.word_class[:-1], word_classes))
        return self._words_by_classes[word_classes]

    def select_children(self, parents: Nodes) -> Nodes:
        """Return all dependents of `parents`."""
        return self.select_by_mask(Nodes(self, self.parent[:-1]).is_in(parents))

    @cached_property
    def all_words(self) -> Nodes:
        return Nodes(self, np.arange(len(self.words)))

    def reannotate(
        self,
        words: Nodes,
        *,
        word_class: WordClass | None = None,
        role: int | IntArray | None = None,
        parent: Nodes | None = None,
        label: Column | None = None,
    ) -> None:
        """Override the word class, role, parent or label of `words`, and invalidate what is cached about them."""
        if not len(words):
            return
        if word_class is not None:
            changed_classes = {word_class, *np.unique(words.word_class).tolist()}
            self.word_class[words.rows] = word_class
            self._words_by_classes = {
                key: nodes for key, nodes in self._words_by_classes.items() if changed_classes.isdisjoint(key)
            }
        if role is not None:
            changed_roles = int(np.bitwise_or.reduce(words.role ^ role))
            self.role[words.rows] = role
            self.possible_roles |= changed_roles
            self._words_by_role = {key: nodes for key, nodes in self._words_by_role.items() if not key & changed_roles}
        if parent is not None:
            self.parent[words.rows] = parent.rows
        if label is not None:
            self.label = self.label.replace_rows((words.rows, label))
        self.cache.clear()


class Nodes:
    """An array of words in a tree, stored as row indices. All operations are element-wise unless stated otherwise.

    An element can be missing (NO_ROW), such as the parent of a root. Predicates on a word's annotation are false for
    a missing element. An operation that changes nothing may return the same object, so `rows` must not be modified.
    """

    def __init__(self, tree: Tree, rows: IntArray) -> None:
        self.tree = tree.proxy
        self.rows = rows.astype(np.intp, copy=False)  # NumPy would convert any other dtype on every indexing operation.

    def __len__(self) -> int:
        return len(self.rows)

    # Selection

    def __getitem__(self, selector: BoolArray | IntArray | slice) -> Nodes:
        if isinstance(selector, slice):
            return Nodes(self.tree, self.rows[selector])
        if selector.dtype == bool and np.count_nonzero(selector) == len(self):
            return self
        return Nodes(self.tree, self.rows[to_indices(selector)])

    def __add__(self, suffix: Nodes) -> Nodes:
        """Concatenate the two arrays."""
        if not len(self) or not len(suffix):
            return self if len(self) else suffix
        return Nodes(self.tree, np.concatenate([self.rows, suffix.rows]))

    def sort_unique(self) -> Nodes:
        """Return the distinct words in text order, without missing elements."""
        if (self.rows[1:] > self.rows[:-1]).all() and NO_ROW not in self.rows[:1]:
            return self
        return self.tree.select_by_mask(self._membership_mask)

    def sort_by(self, key: IntArray | BoolArray) -> Nodes:
        """Return the words in ascending order of `key`. The sort is stable."""
        return self[np.argsort(key, kind="stable")]

    def keep_where(self, condition: BoolArray) -> Nodes:
        """Return an array of the same length whose elements are missing where `condition` is false."""
        true_count = np.count_nonzero(condition)
        if true_count == len(self) or self._is_all_missing:
            return self
        return Nodes(self.tree, mask_rows(condition, self.rows)) if true_count else self.to_missing()

    def to_missing(self) -> Nodes:
        """Return an array of the same length whose elements are all missing."""
        words = Nodes(self.tree, np.full(len(self), NO_ROW))
        words.exists = np.zeros(len(self), bool)
        return words

    def fill_missing(self, fallback: Nodes) -> Nodes:
        """Replace each missing element with the corresponding element of `fallback`."""
        if self._is_all_missing:
            return fallback
        if fallback._is_all_missing or self.exists.all():
            return self
        return Nodes(self.tree, self.rows & mask_rows(~self.exists, fallback.rows))

    def replace_at(self, indices: IntArray, replacements: Nodes) -> Nodes:
        """Return a copy that has `replacements`, which is aligned with `indices`, at those indices."""
        if not len(indices):
            return self
        rows = self.rows.copy()
        rows[indices] = replacements.rows
        return Nodes(self.tree, rows)

    def replace_where(self, condition: BoolArray, replacements: Nodes) -> Nodes:
        """Use the corresponding element of `replacements` where `condition` is true, unless that one is missing."""
        indices = find_true_indices(condition & replacements.exists)
        return self.replace_at(indices, replacements[indices])

    # Navigation

    def follow_edges(self, targets: IntArray) -> Nodes:
        """Return each word's entry in `targets`, which has a row for each word of the tree, followed by NO_ROW."""
        return self if self._is_all_missing else Nodes(self.tree, targets[self.rows])

    @property
    def parent(self) -> Nodes:
        return self.follow_edges(self.tree.parent)

    @property
    def original_parent(self) -> Nodes:
        """The parent before any repair."""
        return self.follow_edges(self.tree.words.parent)

    @cached_property
    def next(self) -> Nodes:
        """The following word, which is missing at the end of a sentence."""
        return Nodes(self.tree, mask_rows(self.tree.has_next_word[self.rows], self.rows + 1))

    @cached_property
    def previous(self) -> Nodes:
        """The preceding word, which is missing at the start of a sentence."""
        rows = self.rows - self.exists
        return Nodes(self.tree, mask_rows(self.tree.has_next_word[rows], rows))

    def select_children(self, role: int) -> Nodes:
        """Return all dependents of these words that have `role`. The result is not aligned with this array."""
        candidates = self.tree.select_by_role(role)
        return candidates[candidates.parent.is_in(self)]

    def find_first_child(self, candidates: Nodes) -> Nodes:
        """Return, for each word, the first of `candidates` that depends on it."""
        return self.look_up(candidates.parent, candidates)

    def look_up(self, keys: Nodes, values: Nodes) -> Nodes:
        """Return, for each word, the element of `values` that corresponds to its first occurrence in `keys`."""
        if self._is_all_missing or keys._is_all_missing:
            return self.to_missing()
        return self.follow_edges(build_lookup_table(keys, values))

    def join_words(self, keys: Nodes) -> tuple[IntArray, IntArray]:
        """Return the index pairs at which this array and `keys` have the same word, in ascending order."""
        left, right = find_true_indices(self.is_in(keys)), find_true_indices(keys.is_in(self))
        left_indices, right_indices = join_indices(self.rows[left], keys.rows[right])
        return left[left_indices], right[right_indices]

    def climb_while(self, condition: Callable[[Nodes], BoolArray], *, max_steps: int) -> Nodes:
        """Move from each word to its parent while `condition` is true of the word, at most `max_steps` times."""
        words = self
        for _ in range(max_steps):
            words = words.replace_where(condition(words), words.parent)
        return words

    # Predicates

    @cached_property
    def exists(self) -> BoolArray:
        return self.rows != NO_ROW

    def is_same(self, words: Nodes) -> BoolArray:
        return (self.rows == words.rows) & self.exists

    def precedes(self, words: Nodes) -> BoolArray:
        return (self.rows < words.rows) & self.exists

    def is_in(self, words: Nodes) -> BoolArray:
        """Return whether each word occurs anywhere in `words`."""
        if self._is_all_missing or words._is_all_missing:
            return np.zeros(len(self), bool)
        return words._membership_mask[self.rows]

    def has_role(self, role: int) -> BoolArray:
        """Return whether each word has any of the bits in `role`."""
        return (self.role & role) != 0 if self.tree.possible_roles & role else np.zeros(len(self), bool)

    def has_class(self, *word_classes: WordClass) -> BoolArray:
        return is_any_of(self.word_class, word_classes)

    def has_original_class(self, *word_classes: WordClass) -> BoolArray:
        """Return whether each word had one of `word_classes` before any repair."""
        return is_any_of(self.read_values(self.tree.original_class), word_classes)

    def has_tag(self, tags: str) -> BoolArray:
        """Return whether each word has one of the space-separated UPOS, STTS or Penn `tags`."""
        return build_tag_mask(tags).take(self.read_values(self.tree.tag_codes))

    def has_feature(self, feature: str) -> BoolArray:
        if self._is_all_missing:
            return np.zeros(len(self), bool)
        return self.feats.contains(feature) & self.exists

    def has_form_matching(self, pattern: str) -> BoolArray:
        if self._is_all_missing:
            return np.zeros(len(self), bool)
        return self.form.compact().matches(pattern) & self.exists

    def is_listed(self, get_word_list: Callable[[Language], Collection[str]]) -> BoolArray:
        """Return whether each word's form is in the list that `get_word_list` returns for the word's language."""
        is_listed = np.zeros(len(self), bool)
        for language in self.tree.languages:
            if not self._is_all_missing and (word_list := get_word_list(language)):
                mask = np.zeros(max(len(language.vocabulary) for language in self.tree.languages) + 1, bool)
                mask[[language.vocabulary[word] for word in word_list]] = True
                has_language = self.has_language(partial(is_, language))
                is_listed |= gather_values(mask, self.read_values(self.tree.vocabulary_index)) & has_language
        return is_listed

    def has_language(self, predicate: Callable[[Language], object]) -> BoolArray:
        """Return whether each word's language satisfies `predicate`."""
        flags = [bool(predicate(language)) for language in self.tree.languages]
        return self._broadcast_flags(flags, self.tree.language_index)

    def has_scheme(self, predicate: Callable[[Scheme], bool]) -> BoolArray:
        """Return whether each word's annotation scheme satisfies `predicate`."""
        return self._broadcast_flags([predicate(scheme) for scheme in self.tree.schemes], self.tree.scheme_index)

    # Values

    def read_values(self, table: NDArray[Any]) -> NDArray[Any]:
        """Return each word's entry in `table`. A missing element has the last entry."""
        return table[self.rows]

    def read_column(self, column: Column) -> Column:
        """Return each word's text in `column`. That of a missing element is arbitrary."""
        return Column(self.read_values(column.codes), column.values)

    @property
    def position(self) -> IntArray:
        return self.read_values(self.tree.words.position)

    @property
    def role(self) -> IntArray:
        return self.read_values(self.tree.role)

    @property
    def word_class(self) -> IntArray:
        return self.read_values(self.tree.word_class)

    @property
    def form(self) -> Column:
        return self.read_column(self.tree.form)

    @property
    def lemma(self) -> Column:
        return self.read_column(self.tree.lemma)

    @property
    def feats(self) -> Column:
        return self.read_column(self.tree.words.feats)

    @property
    def label(self) -> Column:
        return self.read_column(self.tree.label)

    def map_to_strings(self, function: Callable[..., str], *columns: Column) -> Column:
        """Return `function(language, *texts)` for each word, where `texts` are its values in `columns`."""
        return Column.from_codes(*self._map_distinct(function, columns))

    def map_to_integers(self, function: Callable[..., int], *columns: Column) -> IntArray:
        """Return `function(language, *texts)` for each word, where `texts` are its values in `columns`."""
        codes, results = self._map_distinct(function, columns)
        return np.array(results, int).take(codes)

    def _map_distinct[T](self, function: Callable[..., T], columns: Sequence[Column]) -> tuple[IntArray, list[T]]:
        """Call `function` once for each distinct argument tuple. Return each word's result index, and the results."""
        if not len(self):
            return self.rows, []
        if len(self.tree.languages) == len(columns) == 1:
            column = columns[0].compact()  # This needs no hash table.
            return column.codes, list(map(partial(function, *self.tree.languages), column.values.to_pylist()))
        codes, (language_indices, *distinct_codes) = factorize_rows(
            self.read_values(self.tree.language_index), *(column.codes for column in columns)
        )
        languages = map(self.tree.languages.__getitem__, language_indices.tolist())
        texts = [
            column.values.take(to_arrow(column_codes)).to_pylist()
            for column, column_codes in zip(columns, distinct_codes, strict=True)
        ]
        return codes, list(map(function, languages, *texts, strict=True))

    def _broadcast_flags(self, flags: list[bool], flag_indices: IntArray) -> BoolArray:
        """Return `flags[flag_indices[row]]` for each row, without a gather if all flags are equal."""
        if len(set(flags)) == 1:
            return np.full(len(self), flags[0])
        return np.array(flags).take(self.read_values(flag_indices))

    @cached_property
    def _is_all_missing(self) -> bool:
        return not len(self.rows) or bool(self.rows[0] == NO_ROW and not self.exists.any())

    @cached_property
    def _membership_mask(self) -> BoolArray:
        """Whether each word of the tree occurs in this array."""
        mask = np.zeros(len(self.tree.parent), bool)
        mask[self.rows] = True
        mask[NO_ROW] = False
        return mask


def build_lookup_table(keys: Nodes, values: Nodes) -> IntArray:
    """Return an array that maps each row of the tree to its first value, or to NO_ROW."""
    table = np.full(len(keys.tree.parent), NO_ROW, np.int32)
    table[keys.rows[::-1]] = values.rows[::-1]  # The last assignment to a repeated index takes effect.
    table[NO_ROW] = NO_ROW
    return table
