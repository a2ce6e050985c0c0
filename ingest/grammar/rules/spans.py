"""Rules for the extent of a prepositional phrase."""

import numpy as np

from prepdb.ingest.conll.arrays import IntArray
from prepdb.ingest.grammar.functions import Function
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.content_tree import (
    find_conjuncts,
    find_content_head,
    find_coordination_head,
    find_function_words,
    find_lexical_head,
    find_prepositional_objects,
    find_previous_conjunct,
    select_by_function,
)
from prepdb.ingest.grammar.rules.objects import find_second_part
from prepdb.ingest.grammar.rules.predicates import find_clause_heads
from prepdb.ingest.grammar.subtrees import extend_within_subtrees
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_COORDINATOR_TAGS = "CCONJ CONJ KON CC"


def _build_constituent_parents(tree: Tree) -> IntArray:
    """Return the parent rows of a tree in which the subtree of each object is its prepositional phrase."""
    parents = find_content_head(tree.all_words).rows.astype(np.int32)
    function_words = find_function_words(tree)
    parents[function_words.rows] = find_lexical_head(function_words).rows

    objects, clause_heads, conjuncts = find_prepositional_objects(tree), find_clause_heads(tree), find_conjuncts(tree)
    previous_conjuncts = find_previous_conjunct(conjuncts)
    is_separate = conjuncts.is_in(objects) | (conjuncts.is_in(clause_heads) & ~previous_conjuncts.is_in(clause_heads))
    outer_heads = find_content_head(find_coordination_head(conjuncts))
    parents[conjuncts.rows] = np.where(is_separate, outer_heads.rows, previous_conjuncts.rows)

    # In a verbless clause, UD attaches the other constituents to the object.
    words = select_by_function(tree, Function.SUBJECT) + select_by_function(tree, Function.PARATAXIS)
    heads = find_content_head(words)
    is_outside = heads.is_in(objects) & ~heads.is_in(find_lexical_head(tree.select_by_class(WordClass.VERB)))
    parents[words[is_outside].rows] = find_content_head(find_coordination_head(heads[is_outside])).rows
    return parents


def find_phrase_bounds(first_words: Nodes, last_words: Nodes, objects: Nodes) -> tuple[Nodes, Nodes]:
    """Return the first and the last word of each phrase. `first_words` and `last_words` delimit its preposition.

    A phrase is contiguous, so it excludes an extraposed modifier. It neither starts nor ends with punctuation or a
    coordinating conjunction. A phrase without an object consists of its preposition.

    >>> print_phrases(
    ...     "Ida/PROPN ist/sein/AUX in/ADP dem/DET Haus/NOUN am/ADP See/NOUN",
    ...     "nsubj(Haus, Ida) cop(Haus, ist) case(Haus, in) det(Haus, dem) nmod(Haus, See) case(See, am)",
    ...     columns="phrase_start phrase_end",
    ... )
    in > Haus < sein  3  7
    an > See < Haus  6  7
    """
    tree = first_words.tree
    conjunctions = tree.select_by_class(WordClass.CONJUNCTION)
    is_boundary_candidate = tree.word_class[:-1] != WordClass.PUNCTUATION.value
    is_boundary_candidate[conjunctions[conjunctions.has_tag(_COORDINATOR_TAGS)].rows] = False

    anchors = objects.fill_missing(first_words).rows
    start_rows = np.minimum(first_words.rows, anchors)
    end_rows = np.maximum.reduce([last_words.rows, anchors, find_second_part(first_words).rows])
    is_boundary_candidate[start_rows] = is_boundary_candidate[end_rows] = True
    candidate_rows = find_true_indices(is_boundary_candidate)
    candidate_indices = np.cumsum(is_boundary_candidate, dtype=np.int32) - 1
    starts, ends = extend_within_subtrees(
        _build_constituent_parents(tree),
        objects.rows,
        candidate_rows,
        candidate_indices[start_rows],
        candidate_indices[end_rows],
    )
    return Nodes(tree, candidate_rows[starts]), Nodes(tree, candidate_rows[ends])
