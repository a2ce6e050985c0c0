"""Rules for the multiword expressions that a language lists: idioms, multiword spellings and complex prepositions."""

from dataclasses import replace

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.language import MultiwordKind
from prepdb.ingest.grammar.rules.governors import find_governor, find_outer_phrase_head
from prepdb.ingest.grammar.rules.multiword_matching import Matches, find_matches
from prepdb.ingest.grammar.rules.objects import find_marked_nominals, find_object
from prepdb.ingest.grammar.rules.phrases import PhraseKind, Phrases, classify_phrases
from prepdb.ingest.grammar.rules.prepositions import find_pronominal_adverbs
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes

# The maximum number of edges between a word of an expression and the head of that expression.
_MAX_EXPRESSION_DEPTH = 3


def apply_multiwords(phrases: Phrases) -> Phrases:
    """Remove idioms from `phrases`, merge multiword prepositions, and add units.

    An annotated fixed group remains one preposition, and is also a unit if it is listed as one.

    >>> print_occurrences(
    ...     "in/ADP spite/NOUN of/ADP ice/NOUN",
    ...     "case(ice, in) fixed(in, spite) fixed(in, of)",
    ...     language="en",
    ...     columns="unit",
    ... )
    in spite of > ice < -  in spite of
    in spite of > ice < -  in spite of
    """
    tree = phrases.first_word.tree
    matches = find_matches(tree, phrases)
    enclosing_indices = matches.find_enclosing_index(phrases.first_word)
    indices_with_preposition = np.unique(enclosing_indices[enclosing_indices != NO_ROW])
    overlaps_fixed_group = matches.last_word.has_role(Role.FIXED) | (
        matches.last_word.next.has_role(Role.FIXED) & ~matches.first_word.is_same(matches.last_word)
    )
    matches = matches[indices_with_preposition[~overlaps_fixed_group[indices_with_preposition]]]
    phrases = remove_idioms(phrases, matches[matches.has_kind(MultiwordKind.IDIOM)])

    first_words, last_words, objects = matches.first_word, matches.last_word, find_multiword_object(matches)
    # The words must be connected in the tree, which excludes "as for" in "as well as for".
    is_connected = matches.contains(first_words.parent) | matches.contains(last_words.parent)
    is_connected &= ~first_words.has_scheme(lambda scheme: scheme.has_fixed_label)
    has_common_parent = first_words.has_role(Role.MARKER) & first_words.parent.is_same(last_words.parent)
    is_unlabelled_group = matches.has_kind(MultiwordKind.FIXED) & (is_connected | has_common_parent)
    is_unlabelled_group |= matches.has_kind(MultiwordKind.UNIT) & is_unanalysable_unit(matches)
    is_single_preposition = objects.exists & (matches.has_kind(MultiwordKind.VARIANT) | is_unlabelled_group)
    phrases = merge_multiword_prepositions(phrases, matches[is_single_preposition], objects[is_single_preposition])

    has_nominal_object = objects.exists & ~objects.has_class(WordClass.VERB)
    ends_in_pronominal_adverb = last_words.is_in(find_pronominal_adverbs(tree))
    is_unit = matches.has_kind(MultiwordKind.UNIT) & (has_nominal_object | ends_in_pronominal_adverb)
    return add_units(phrases, matches[is_unit], objects[is_unit])


def is_unanalysable_unit(matches: Matches) -> BoolArray:
    """Return whether each match is one preposition, because it has no inner noun for its first word to govern.

    Either its first and last word mark the same object, or its second word is a verb that no other verb controls.

    >>> print_occurrences(
    ...     "vale/valer/VERB a/SCONJ partir/VERB de/ADP maio/NOUN",
    ...     "advcl(vale, partir) mark(partir, a) obl(partir, maio) case(maio, de)",
    ...     language="pt",
    ...     columns="kind",
    ... )
    a partir de > maio < valer  preposition
    a partir de > maio < valer  unit
    """
    first_words, last_words = matches.first_word, matches.last_word
    has_common_object = first_words.has_role(Role.MARKER) & last_words.has_role(Role.MARKER)
    has_common_object &= first_words.parent.is_same(last_words.parent)
    has_verb = first_words.next.has_class(WordClass.VERB) & ~first_words.next.has_role(Role.CONTROLLED_INFINITIVE)
    return first_words.next.precedes(last_words) & (has_common_object | has_verb)


def remove_idioms(phrases: Phrases, idioms: Matches) -> Phrases:
    """Remove each phrase whose preposition is inside an idiom, unless its object is outside that idiom.

    >>> print_occurrences("tried/try/VERB at/ADP least/ADJ", "obl(tried, least) case(least, at)", language="en")
    >>> print_occurrences("at/ADP most/ADJ schools/school/NOUN", "case(schools, at) amod(schools, most)", language="en")
    at > school < -
    """
    if not len(idioms):
        return phrases
    idiom_indices = idioms.find_enclosing_index(phrases.first_word)
    has_outside_object = phrases.object.exists & (idioms.find_enclosing_index(phrases.object) != idiom_indices)
    is_idiomatic = (idiom_indices != NO_ROW) & ~has_outside_object
    return phrases[~is_idiomatic]


def find_multiword_object(matches: Matches) -> Nodes:
    """Return the object of each match's last word, or the genitive or von-phrase that follows that word.

    A match without an object is not a preposition.

    >>> print_occurrences("lief/laufen/VERB auf/ADP Grund/NOUN", "obl(lief, Grund) case(Grund, auf)")
    auf > Grund < laufen
    """
    last_words = matches.last_word
    attributes = last_words.select_children(Role.GENITIVE)
    genitives = attributes[
        ~attributes.is_in(find_marked_nominals(last_words.tree))
        & attributes.parent.precedes(attributes)
        & attributes.has_class(WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMERAL, WordClass.OTHER)
    ]
    genitive_prepositions = last_words.next.keep_where(
        last_words.next.is_listed(lambda language: language.genitive_forms)
    )
    # A parser that analyses the words as one preposition may attach the object to the first word.
    first_word_objects = find_object(matches.first_word).keep_where(
        last_words.has_role(Role.ADPOSITION_COMPONENT | Role.NON_PREPOSITION)
        | last_words.has_class(WordClass.ADPOSITION)
    )
    objects = (
        find_object(last_words)
        .fill_missing(find_object(genitive_prepositions))
        .fill_missing(last_words.find_first_child(genitives))
        .fill_missing(first_word_objects)
    )
    return objects.keep_where(~matches.contains(objects))


def merge_multiword_prepositions(phrases: Phrases, matches: Matches, objects: Nodes) -> Phrases:
    """Replace the phrases inside each match with one phrase. Phrases governed by its words take its governor.

    >>> print_occurrences(
    ...     "fiel/fallen/VVFIN auf/APPR Grund/NN des/ART Regens/Regen/NN",
    ...     "mo(fiel, auf) nk(auf, Grund) nk(Regens, des) ag(Grund, Regens)",
    ... )
    aufgrund > Regen < fallen
    >>> print_occurrences(
    ...     "rich/ADJ according/accord/VERB to/ADP Ida/PROPN",
    ...     "prep(rich, according) prep(according, to) pobj(to, Ida)",
    ...     language="en",
    ... )
    according to > Ida < rich
    """
    if not len(matches):
        return phrases
    merged_phrases = _build_match_phrases(phrases, matches, objects)
    unmatched_phrases = phrases[matches.find_enclosing_index(phrases.first_word) == NO_ROW]
    match_indices = matches.find_enclosing_index(unmatched_phrases.governor)
    governed_indices = find_true_indices(match_indices != NO_ROW)
    inherited_governors = merged_phrases.governor[match_indices[governed_indices]]
    governors = unmatched_phrases.governor.replace_at(governed_indices, inherited_governors)
    return replace(unmatched_phrases, governor=governors).merge_sorted(merged_phrases)


def add_units(phrases: Phrases, matches: Matches, objects: Nodes) -> Phrases:
    """Add a phrase for each unit, and record its name on its first preposition. Its prepositions are still counted.

    >>> print_occurrences(
    ...     "half/helfen/VERB mit/ADP Hilfe/NOUN von/ADP Ida/PROPN",
    ...     "obl(half, Hilfe) case(Hilfe, mit) nmod(Hilfe, Ida) case(Ida, von)",
    ...     columns="unit closes_unit",
    ... )
    mit > Hilfe < helfen  mit Hilfe von  False
    mit Hilfe von > Ida < helfen  mit Hilfe von  False
    von > Ida < Hilfe  None  True
    """
    if not len(matches):
        return phrases
    opening_indices = np.searchsorted(phrases.first_word.rows, matches.first_word.rows)
    closes_unit = matches.find_enclosing_index(phrases.first_word) != NO_ROW
    closes_unit[opening_indices] = False
    components = replace(
        phrases, unit=phrases.unit.replace_rows((opening_indices, matches.name)), closes_unit=closes_unit
    )
    units = replace(
        _build_match_phrases(phrases, matches, objects),
        kind=np.full(len(matches), PhraseKind.UNIT, np.uint8),
        unit=matches.name,
    )
    return components.merge_sorted(units[units.object.exists])


def _build_match_phrases(phrases: Phrases, matches: Matches, objects: Nodes) -> Phrases:
    """Return one phrase for each match, headed by its highest word at or above the phrase of its first preposition."""
    opening_phrases = phrases[np.searchsorted(phrases.first_word.rows, matches.first_word.rows)]
    heads = find_outer_phrase_head(
        opening_phrases.head.climb_while(lambda words: matches.contains(words.parent), max_steps=_MAX_EXPRESSION_DEPTH)
    )
    governors = find_governor(opening_phrases.first_word, heads)
    # The governor must be outside the match. In "is due to", the content word of the copula would be "due".
    governors = heads.parent.replace_where(~matches.contains(governors), governors)
    group_ends = opening_phrases.last_word
    return Phrases(
        name=matches.name,
        kind=classify_phrases(matches.first_word, objects, governors),
        first_word=matches.first_word,
        last_word=matches.last_word.replace_where(matches.last_word.precedes(group_ends), group_ends),
        object=objects,
        head=heads,
        governor=governors,
        unit=Column.constant("", len(matches)),
        closes_unit=np.zeros(len(matches), bool),
    )
