"""Rules that combine each preposition with its object and governor, and classify the resulting phrase."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import select_first_true, to_indices
from prepdb.ingest.grammar.rules.fixed_groups import resolve_fixed_groups
from prepdb.ingest.grammar.rules.governors import find_governor, find_outer_phrase_head, find_phrase_head
from prepdb.ingest.grammar.rules.objects import (
    find_object,
    find_second_part,
    resolve_stacked_prepositions,
)
from prepdb.ingest.grammar.rules.prepositions import (
    find_prepositions,
    find_pronominal_adverbs,
    is_abbreviated_or_masked,
    is_comparison_marker,
    is_infinitive_marker,
    is_inside_name,
)
from prepdb.ingest.grammar.rules.stranding import find_stranded_object, is_split_pronominal_adverb
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree


class PhraseKind(IntEnum):
    PREPOSITION = 0
    POSTPOSITION = 1
    CIRCUMPOSITION = 2
    STRANDED = 3
    PRONOMINAL_ADVERB = 4
    CLAUSAL = 5
    UNIT = 6  # A complex preposition, which is stored in addition to the occurrences of its components.


@dataclass(frozen=True, kw_only=True)
class Phrases:
    """Aligned arrays with one element for each prepositional phrase.

    Attributes:
        name: The name of the preposition.
        kind: The PhraseKind.
        first_word: The first word of the preposition.
        last_word: The last word of the preposition.
        object: The object, if there is one.
        head: The syntactic head. The dependency label of its first conjunct is the label of the phrase.
        governor: The word that the phrase modifies, if there is one.
        unit: The name of the unit whose first preposition this is, or the empty string.
        closes_unit: Whether this is a later preposition of a unit.
    """

    name: Column
    kind: IntArray
    first_word: Nodes
    last_word: Nodes
    object: Nodes
    head: Nodes
    governor: Nodes
    unit: Column
    closes_unit: BoolArray

    def __getitem__(self, selector: BoolArray | IntArray) -> Phrases:
        indices = to_indices(selector)
        return Phrases(**{field.name: getattr(self, field.name)[indices] for field in fields(self)})

    def merge_sorted(self, additional: Phrases) -> Phrases:
        """Return these phrases and the `additional` phrases in text order. These come first in a tie."""
        if not len(additional.kind):
            return self
        order = np.argsort((self.first_word + additional.first_word).rows, kind="stable")
        arrays: dict[str, Any] = {}
        for field in fields(self):
            left, right = getattr(self, field.name), getattr(additional, field.name)
            arrays[field.name] = (np.concatenate([left, right]) if isinstance(left, np.ndarray) else left + right)[
                order
            ]
        return Phrases(**arrays)


def build_simple_phrases(tree: Tree) -> Phrases:
    """Return a phrase for each preposition and pronominal adverb, regardless of the word class of its object.

    >>> print_occurrences(
    ...     "sang/singen/VERB um/ADP 1900/NUM", "obl(sang, 1900) case(1900, um)", columns="object_class objects"
    ... )
    um > 1900 < singen  numeral  []
    """
    words = (find_prepositions(tree) + find_pronominal_adverbs(tree)).sort_unique()
    attached_words = resolve_stacked_prepositions(words)
    objects = find_object(attached_words).fill_missing(find_stranded_object(attached_words))
    heads = find_outer_phrase_head(find_phrase_head(attached_words))
    governors = find_governor(attached_words, heads)
    kinds = classify_phrases(words, objects, governors)
    names, last_words = resolve_fixed_groups(words)
    is_second_part = words.is_in(find_second_part(words)) | words.has_tag("APZR")
    is_excluded = (
        is_second_part
        | is_abbreviated_or_masked(words)
        | is_inside_name(words, objects)
        | is_infinitive_marker(words, is_clausal=kinds == PhraseKind.CLAUSAL)
        | is_comparison_marker(words, heads, governors)
    )
    phrases = Phrases(
        name=names,
        kind=kinds,
        first_word=words,
        last_word=last_words,
        object=objects.keep_where(kinds != PhraseKind.PRONOMINAL_ADVERB),
        head=heads,
        governor=governors,
        unit=Column.constant("", len(words)),
        closes_unit=np.zeros(len(words), bool),
    )
    return phrases[~is_excluded]


def classify_phrases(words: Nodes, objects: Nodes, governors: Nodes) -> IntArray:
    """Return the PhraseKind of each phrase. A preposition is stranded if the order is object, governor, preposition.

    >>> print_occurrences("den/der/DET Fluss/NOUN entlang/ADP", "det(Fluss, den) case(Fluss, entlang)", columns="kind")
    entlang > Fluss < -  postposition
    >>> print_occurrences(
    ...     "Which/DET city/NOUN do/AUX you/PRON live/VERB in/ADP",
    ...     "det(city, Which) obl(live, city) aux(live, do) nsubj(live, you) case(city, in)",
    ...     language="en",
    ...     columns="kind",
    ... )
    in > city < live  stranded
    """
    can_strand = ~governors.has_role(Role.COPULA) | words.has_language(lambda language: language.allows_stranding)
    # The object can be the conjunction that introduces a clause, as in "pendant que".
    has_conjunction_object = objects.has_class(WordClass.CONJUNCTION)
    conjunctions, heads = objects[has_conjunction_object], words[has_conjunction_object]
    has_conjunction_object[has_conjunction_object] = conjunctions.is_same(heads.next) & conjunctions.parent.is_same(
        heads
    )
    # The first word of "a partir de" can be the subordinator of the second, which is not the object.
    marks_clause = words.has_role(Role.SUBORDINATOR)
    if marks_clause.any():
        marks_clause &= objects.is_same(words.parent) | ~objects.exists
    is_clausal = objects.has_class(WordClass.VERB) | has_conjunction_object | marks_clause
    is_pronominal_adverb = words.is_in(find_pronominal_adverbs(words.tree)) | is_split_pronominal_adverb(words, objects)
    conditions = {
        PhraseKind.PRONOMINAL_ADVERB: is_pronominal_adverb,
        PhraseKind.CLAUSAL: is_clausal,
        PhraseKind.CIRCUMPOSITION: find_second_part(words).exists,
        PhraseKind.STRANDED: objects.precedes(governors) & governors.precedes(words) & can_strand,
        PhraseKind.POSTPOSITION: objects.precedes(words) | (~objects.exists & words.has_tag("APPO")),
    }
    return select_first_true(conditions.items(), default=PhraseKind.PREPOSITION)
