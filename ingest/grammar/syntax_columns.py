"""Build the columns of the `phrases` and `dependencies` tables from a repaired tree and its stored occurrences."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepdb.ingest.conll.arrays import (
    NO_ROW,
    IntArray,
    concatenate_ranges,
    fill_nulls,
    make_string_array,
    mask_rows,
    to_arrow,
    to_numpy,
)
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import find_true_indices, gather_values
from prepdb.ingest.grammar.occurrences import (
    build_nullable_array,
    build_position_array,
    build_word_class_array,
    get_word_class_names,
)
from prepdb.ingest.grammar.rules.arguments import find_direct_object, find_subject
from prepdb.ingest.grammar.rules.content_repairs import (
    promote_copulas,
    promote_outer_copulas,
    reattach_correlated_clauses,
    relabel_existential_subjects,
    relabel_predicative_clauses,
    retag_conjunctions,
)
from prepdb.ingest.grammar.rules.content_tree import find_lexical_head
from prepdb.ingest.grammar.rules.determiners import (
    find_determiner,
    get_determiner_lexeme,
    get_determiner_type,
    get_number,
)
from prepdb.ingest.grammar.rules.links import find_name_end
from prepdb.ingest.grammar.rules.predicates import (
    ClauseType,
    classify_clauses,
    find_finite_verb,
    is_passive,
    is_predicate,
)
from prepdb.ingest.grammar.rules.roles import DependencyRole, Links, find_links, find_modifier_links
from prepdb.ingest.grammar.rules.spans import find_phrase_bounds
from prepdb.ingest.grammar.rules.spelling import compute_governor_lexemes, compute_lexemes
from prepdb.ingest.grammar.rules.windows import compute_cumulative_slots, find_next_surface_word
from prepdb.ingest.grammar.tags import PROPER_NOUN_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree
from prepdb.ingest.schema import ColumnArrays

_CLAUSE_TYPE_NAMES = [clause_type.name.lower().replace("_", "-") for clause_type in ClauseType]
_ROLE_NAMES = make_string_array([role.name.lower() for role in DependencyRole])


@dataclass(frozen=True, kw_only=True)
class StoredPhrases:
    """Aligned arrays with one element for each row of `occurrences`.

    Attributes:
        first_word: The first word of the preposition.
        last_word: The last word of the preposition.
        object: The content word of the object, if there is one.
        governor: The content word of the governor, if there is one.
    """

    name: Column
    kind: Column
    first_word: Nodes
    last_word: Nodes
    object: Nodes
    governor: Nodes


def build_syntax_columns(
    tree: Tree, occurrences: ColumnArrays, sentence_rows: IntArray
) -> tuple[ColumnArrays, Nodes, ColumnArrays]:
    """Return the added columns of `phrases`, the dependent of each row of `dependencies`, and its non-key columns.

    `tree` must be repaired, and is modified. `sentence_rows` has the first row of each occurrence's sentence.
    """
    retag_conjunctions(_locate_words(tree, occurrences["position"], sentence_rows))
    promote_outer_copulas(tree)
    promote_copulas(tree)
    relabel_predicative_clauses(tree)
    relabel_existential_subjects(tree)
    reattach_correlated_clauses(tree)
    phrases = _locate_phrases(tree, occurrences, sentence_rows)
    phrase_columns = (
        _build_object_columns(phrases.object) | _build_clause_columns(phrases) | _build_span_columns(phrases)
    )
    return phrase_columns, *_build_dependency_columns(phrases)


def _locate_words(tree: Tree, nullable_positions: pa.Array, sentence_rows: IntArray) -> Nodes:
    positions = fill_nulls(nullable_positions, 0)
    return Nodes(tree, mask_rows(positions > 0, sentence_rows + positions - 1))


def _locate_phrases(tree: Tree, occurrences: ColumnArrays, sentence_rows: IntArray) -> StoredPhrases:
    first_words, objects, governors = (
        _locate_words(tree, occurrences[name], sentence_rows)
        for name in ("position", "object_position", "governor_position")
    )
    slot_counts = compute_cumulative_slots(tree)
    slot_distances = to_numpy(occurrences["last_slot"]) - to_numpy(occurrences["slot"])
    indices = find_true_indices(slot_distances > 0)
    last_rows = np.searchsorted(slot_counts, first_words[indices].read_values(slot_counts) + slot_distances[indices])
    return StoredPhrases(
        name=Column.from_arrow(occurrences["preposition"]),
        kind=Column.from_arrow(occurrences["kind"]),
        first_word=first_words,
        last_word=first_words.replace_at(indices, Nodes(tree, last_rows)),
        object=find_lexical_head(objects),
        governor=find_lexical_head(governors),
    )


def _build_object_columns(objects: Nodes) -> ColumnArrays:
    links = find_modifier_links(objects.tree)
    links = links[links.head.is_in(objects)]

    def find_dependent(role: DependencyRole) -> Nodes:
        role_links = links[links.role == role.value]
        return objects.look_up(role_links.head, role_links.dependent)

    determiners = find_determiner(objects)
    numerals, genitives = find_dependent(DependencyRole.NUMERAL), find_dependent(DependencyRole.GENITIVE)
    is_proper_noun = objects.has_tag(PROPER_NOUN_TAGS)
    is_bare = ~determiners.exists & ~numerals.exists & ~genitives.precedes(objects)
    return {
        "determiner": get_determiner_lexeme(determiners).to_arrow(determiners.exists),
        "determiner_type": get_determiner_type(determiners).to_arrow(determiners.exists),
        "object_number": build_nullable_array(get_number(objects.keep_where(~objects.has_class(WordClass.VERB)))),
        "numeral": _build_lexeme_array(numerals),
        "genitive": _build_lexeme_array(genitives),
        "has_relative_clause": to_arrow(find_dependent(DependencyRole.RELATIVE_CLAUSE).exists, objects.exists),
        "is_proper_noun": to_arrow(is_proper_noun, objects.exists),
        "is_bare": to_arrow(is_bare, objects.has_class(WordClass.NOUN) & ~is_proper_noun),
    }


def _build_clause_columns(phrases: StoredPhrases) -> ColumnArrays:
    predicates = phrases.governor.keep_where(is_predicate(phrases.governor))
    subjects, direct_objects = find_subject(predicates), find_direct_object(predicates)
    finite_verbs = find_finite_verb(predicates)
    return {
        "subject": _build_lexeme_array(subjects),
        "subject_position": build_position_array(find_name_end(subjects)),
        "direct_object": _build_lexeme_array(direct_objects),
        "direct_object_position": build_position_array(find_name_end(direct_objects)),
        "is_passive": to_arrow(is_passive(predicates), predicates.exists),
        "clause_type": Column.from_codes(classify_clauses(predicates), _CLAUSE_TYPE_NAMES).to_arrow(predicates.exists),
        "is_fronted": to_arrow(phrases.first_word.precedes(finite_verbs), finite_verbs.exists),
    }


def _build_span_columns(phrases: StoredPhrases) -> ColumnArrays:
    tree = phrases.first_word.tree
    adjacent_objects = phrases.object.keep_where(~phrases.kind.is_in("stranded"))
    starts, ends = find_phrase_bounds(phrases.first_word, phrases.last_word, adjacent_objects)
    slot_counts, lexemes = compute_cumulative_slots(tree), compute_lexemes(tree)
    previous_words, next_words = phrases.first_word.previous, find_next_surface_word(phrases.last_word)
    nouns = phrases.object

    is_reduplicated = nouns.has_class(WordClass.NOUN) & ~nouns.has_tag(PROPER_NOUN_TAGS)
    for words in (previous_words, next_words):
        # Two codes can stand for the same text, so the texts are compared.
        is_reduplicated &= words.exists
        indices = find_true_indices(is_reduplicated)
        texts = (lexemes.values.take(to_arrow(nodes[indices].read_values(lexemes.codes))) for nodes in (words, nouns))
        is_reduplicated[indices] = to_numpy(pc.equal(*texts))
    return {
        "phrase_start": build_position_array(starts),
        "phrase_end": build_position_array(ends),
        "phrase_length": to_arrow(slot_counts[ends.rows] - slot_counts[starts.rows] + np.int32(1)),
        "previous_word": previous_words.read_column(lexemes).compact().to_arrow(previous_words.exists),
        "next_word": next_words.read_column(lexemes).compact().to_arrow(next_words.exists),
        "is_reduplicated": to_arrow(is_reduplicated),
    }


def _build_dependency_columns(phrases: StoredPhrases) -> tuple[Nodes, ColumnArrays]:
    tree = phrases.first_word.tree
    is_unit = phrases.kind.is_in("unit")
    phrase_links = Links.build(phrases.governor, phrases.object, DependencyRole.PREPOSITIONAL_OBJECT)
    links = find_links(replace(phrase_links, phrase_index=np.arange(len(is_unit), dtype=np.int32))[~is_unit])

    # The words of a multiword preposition, such as "Grund" in "auf Grund", are not content words.
    first_words, last_words = phrases.first_word[~is_unit], phrases.last_word[~is_unit]
    lengths = last_words.rows - first_words.rows + 1
    inner_words = Nodes(tree, concatenate_ranges(first_words.rows[lengths > 1], lengths[lengths > 1]))
    is_inner_dependent = links.dependent.is_in(inner_words) & ~links.dependent.has_class(WordClass.ADPOSITION)
    indices = find_true_indices(~links.head.is_in(inner_words) & ~is_inner_dependent)

    sort_keys = find_name_end(links.dependent).rows * len(tree.parent) + find_name_end(links.head).rows
    links = links[indices[np.argsort(sort_keys[indices], kind="stable")]]
    determiner_indices = find_true_indices(links.role == DependencyRole.DETERMINER.value)
    determiner_lexemes = get_determiner_lexeme(links.dependent[determiner_indices])
    dependent_classes = links.dependent.word_class.copy()
    dependent_classes[determiner_indices] = WordClass.DETERMINER
    has_preposition = links.phrase_index != NO_ROW
    preposition_codes = gather_values(np.append(phrases.name.codes, np.int32(0)), links.phrase_index)
    return links.dependent, {
        "head_position": build_position_array(find_name_end(links.head)),
        "head": _build_lexeme_array(links.head),
        "head_class": build_word_class_array(links.head),
        "position": build_position_array(find_name_end(links.dependent)),
        "dependent": _get_lexemes(links.dependent).replace_rows((determiner_indices, determiner_lexemes)).to_arrow(),
        "dependent_class": get_word_class_names(dependent_classes).to_arrow(),
        "role": Column(links.role, _ROLE_NAMES).to_arrow(),
        "preposition": Column(preposition_codes, phrases.name.values).to_arrow(has_preposition),
        "is_propagated": to_arrow(links.is_propagated),
    }


def _get_lexemes(words: Nodes) -> Column:
    return words.read_column(compute_governor_lexemes(words.tree))


def _build_lexeme_array(words: Nodes) -> pa.Array:
    return _get_lexemes(words).compact().to_arrow(words.exists)
