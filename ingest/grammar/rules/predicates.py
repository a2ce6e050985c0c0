"""Rules that find the predicates of clauses, and their finite verb, voice and clause type."""

from enum import IntEnum

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_edges_transitively, follow_first_edge
from prepdb.ingest.grammar.functions import Function, has_label_function, select_by_label_function
from prepdb.ingest.grammar.indexing import select_first_true
from prepdb.ingest.grammar.rules.content_tree import (
    find_conjuncts,
    find_content_head,
    find_coordination_head,
    find_function_words,
    find_lexical_head,
    find_prepositional_objects,
    find_previous_conjunct,
    find_syntactic_head,
    has_function,
    select_by_function,
)
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import AUXILIARY_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_FINITE_TAGS = "VVFIN VAFIN VMFIN VVIMP VAIMP VBD VBP VBZ MD"
_PARTICIPLE_TAGS = "VVPP VAPP VMPP VBN"
_NONFINITE_TAGS = f"{_PARTICIPLE_TAGS} VVINF VVIZU VAINF VMINF VB VBG"


class ClauseType(IntEnum):
    MAIN = 0
    SUBORDINATE = 1
    RELATIVE = 2
    NON_FINITE = 3


@cache_per_tree
def find_auxiliaries(tree: Tree) -> Nodes:
    """Return the auxiliaries, modals and copulas that belong to the nucleus of another word.

    >>> print_dependencies("will/wollen/VMFIN lachen/VVINF", "oc(will, lachen)")
    auxiliary(lachen, wollen)
    """
    words = find_function_words(tree)
    return words[words.has_class(WordClass.VERB)]


@cache_per_tree
def find_clause_heads(tree: Tree) -> Nodes:
    """Return the content words that are verbs, or that have a copula or a subject.

    >>> print_dependencies(
    ...     "sagt/sagen/VERB Ida/PROPN sei/sein/AUX Ärztin/NOUN",
    ...     "ccomp(sagt, Ärztin) nsubj(Ärztin, Ida) cop(Ärztin, sei)",
    ... )
    subject(Ärztin, Ida) copula(Ärztin, sein) complement_clause(sagen, Ärztin)
    """
    return find_lexical_head(tree.select_by_class(WordClass.VERB)) + find_heads_with_subject(tree)


@cache_per_tree
def find_heads_with_subject(tree: Tree) -> Nodes:
    """Return the content words that have a word or a clause labelled as their subject.

    >>> print_dependencies("Lachen/lachen/VVINF hilft/helfen/VVFIN", "sb(hilft, Lachen)")
    subject_clause(helfen, lachen)
    """
    return find_content_head(select_by_function(tree, Function.SUBJECT))


@cache_per_tree
def find_open_complements(tree: Tree) -> Nodes:
    """Return the infinitives and predicatives that have no subject, and take it from the word that they depend on.

    >>> print_dependencies(
    ...     "Ida/NE hofft/hoffen/VVFIN zu/PTKZU siegen/VVINF", "sb(hofft, Ida) oc(hofft, siegen) pm(siegen, zu)"
    ... )
    subject(hoffen, Ida) subject(siegen, Ida) complement_clause(hoffen, siegen)
    """
    # SUD labels an infinitive like a nominal complement.
    clauses = select_by_function(tree, Function.OBJECT) + select_by_function(tree, Function.INDIRECT_OBJECT)
    clauses += select_by_function(tree, Function.COMPLEMENT)
    clauses = clauses[clauses.is_in(find_clause_heads(tree))]
    heads = find_content_head(clauses)
    finite_verbs = _find_own_finite_verb(clauses)
    # Taggers mistake the infinitive after a modal for a finite verb.
    is_mistagged = heads.has_tag(AUXILIARY_TAGS) & finite_verbs.is_same(clauses) & ~_has_subordinator(clauses)
    clauses = clauses[heads.has_class(WordClass.VERB) & (~finite_verbs.exists | is_mistagged)]
    complements = clauses + select_by_function(tree, Function.OPEN_COMPLEMENT)
    is_phrase = complements.is_in(find_prepositional_objects(tree)) & ~complements.is_in(find_clause_heads(tree))
    return complements[~complements.is_in(find_heads_with_subject(tree)) & ~is_phrase]


@cache_per_tree
def find_coordinated_predicates(tree: Tree) -> Nodes:
    """Return the conjuncts that are clause heads, or that share the copula of the first conjunct.

    >>> print_dependencies(
    ...     "Ida/NE ist/sein/VAFIN müde/ADJD und/KON froh/ADJD",
    ...     "sb(ist, Ida) pd(ist, müde) cd(müde, und) cj(und, froh)",
    ...     roles="subject",
    ... )
    subject(müde, Ida) subject(froh, Ida)
    """
    conjuncts = find_conjuncts(tree)
    heads = find_coordination_head(conjuncts)
    is_predicative = heads.is_in(find_clause_heads(tree)) | heads.is_in(find_open_complements(tree))
    is_predicative &= ~heads.has_class(WordClass.VERB) & ~conjuncts.is_in(tree.select_by_role(Role.ORPHAN).parent)
    return conjuncts[conjuncts.is_in(find_clause_heads(tree)) | is_predicative]


def is_predicate(words: Nodes) -> BoolArray:
    """Return whether each content word is a verb or a predicative.

    >>> print_phrases("Buch/NOUN von/ADP Ida/PROPN", "nmod(Buch, Ida) case(Ida, von)", columns="clause_type")
    von > Ida < Buch  None
    """
    tree = words.tree
    return (
        words.is_in(find_clause_heads(tree))
        | words.is_in(find_open_complements(tree))
        | words.is_in(find_coordinated_predicates(tree))
    )


def _is_finite(verbs: Nodes) -> BoolArray:
    is_tagged_nonfinite = verbs.has_tag(_NONFINITE_TAGS) & ~verbs.has_tag("VB")  # VB includes imperatives.
    has_finite_feature = verbs.has_feature("VerbForm=Fin") | verbs.has_feature("Mood=")
    return verbs.has_tag(_FINITE_TAGS) | (has_finite_feature & ~is_tagged_nonfinite)


@follow_first_edge
def _find_own_finite_verb(tree: Tree) -> Edges:
    """Link a clause head to the finite verb in its nucleus. Without morphology, that is its first auxiliary."""
    verbs = find_auxiliaries(tree) + tree.select_by_class(WordClass.VERB)
    is_finite = _is_finite(verbs)
    unspecified = verbs[~is_finite & ~verbs.has_tag(_NONFINITE_TAGS) & ~verbs.has_feature("VerbForm=")]
    heads = find_lexical_head(unspecified)
    is_independent = ~find_content_head(heads).exists
    is_coordinated_auxiliary = heads.is_in(find_conjuncts(tree)) & ~heads.is_same(unspecified)
    unspecified = unspecified[heads.is_in(find_heads_with_subject(tree)) | is_independent | is_coordinated_auxiliary]
    finite_verbs = verbs[is_finite] + unspecified + _find_mistagged_finite_verbs(tree)
    return find_lexical_head(finite_verbs), finite_verbs


def _find_mistagged_finite_verbs(tree: Tree) -> Nodes:
    """Return the supposed infinitives whose clause must be finite. A German plural has the form of the infinitive."""
    verbs = tree.select_by_class(WordClass.VERB)
    verbs = verbs[verbs.has_tag("VVINF VAINF VMINF")]
    verbs = verbs[find_syntactic_head(find_lexical_head(verbs)).is_same(verbs)]
    markers = select_by_label_function(tree, Function.SUBORDINATOR)
    # TIGER gives the infinitive in "sieht ihn kommen" a subject.
    has_subject = find_lexical_head(verbs).is_in(find_heads_with_subject(tree))
    has_subject &= ~has_label_function(verbs, Function.COMPLEMENT, Function.OPEN_COMPLEMENT)
    is_finite = has_subject | verbs.is_in(markers[markers.has_tag("KOUS")].parent)
    return verbs[is_finite & ~verbs.previous.has_tag("PTKZU")]


@follow_edges_transitively
def _find_finite_clause(tree: Tree) -> Edges:
    """Link an open complement to its head, and a conjunct without a finite verb to the preceding conjunct."""
    complements, conjuncts = find_open_complements(tree), find_coordinated_predicates(tree)
    conjuncts = conjuncts[~_find_own_finite_verb(conjuncts).exists]
    return complements + conjuncts, find_content_head(complements) + find_previous_conjunct(conjuncts)


def find_finite_verb(predicates: Nodes) -> Nodes:
    """Return the finite verb of each predicate's clause, through auxiliaries, open complements and coordination.

    >>> print_phrases(
    ...     "hat/haben/VAFIN gelacht/lachen/VVPP und/KON im/APPRART Chor/NN gesungen/singen/VVPP",
    ...     "oc(hat, gelacht) cd(gelacht, und) cj(und, gesungen) mo(gesungen, im) nk(im, Chor)",
    ...     columns="is_fronted",
    ... )
    in > Chor < singen  False
    """
    return _find_own_finite_verb(_find_finite_clause(predicates))


def _has_subordinator(predicates: Nodes) -> BoolArray:
    return predicates.is_in(_find_subordinated_predicates(predicates.tree))


@cache_per_tree
def _find_subordinated_predicates(tree: Tree) -> Nodes:
    conjunctions = tree.select_by_class(WordClass.CONJUNCTION)
    dependents = conjunctions[has_label_function(conjunctions, Function.SUBORDINATOR)]
    heads = conjunctions[conjunctions.is_in(find_function_words(tree))]
    return find_lexical_head(dependents.parent + heads)


def is_relative_clause(words: Nodes) -> BoolArray:
    """Return whether each content word heads a clause that is labelled relative, or is finite and modifies a noun.

    A clause with a subordinating conjunction is a relative clause only if its label says so.

    >>> print_dependencies(
    ...     "Frau/NOUN die/der/PRON lacht/lachen/VERB", "acl(Frau, lacht) nsubj(lacht, die)", roles="relative_clause"
    ... )
    relative_clause(Frau, lachen)
    """
    is_unspecified = has_function(words, Function.ADNOMINAL_CLAUSE) & _find_own_finite_verb(words).exists
    is_unspecified &= words.has_scheme(lambda scheme: "relcl" not in scheme.labels)
    return has_function(words, Function.RELATIVE_CLAUSE) | (is_unspecified & ~_has_subordinator(words))


def classify_clauses(predicates: Nodes) -> IntArray:
    """Return the ClauseType of the clause that contains each predicate. Coordinated clauses have the same type.

    >>> print_phrases(
    ...     "weil/KOUS Ida/NE in/APPR Ulm/NE lebt/leben/VVFIN",
    ...     "cp(lebt, weil) sb(lebt, Ida) mo(lebt, in) nk(in, Ulm)",
    ...     columns="clause_type is_fronted",
    ... )
    in > Ulm < leben  subordinate  True
    """
    clauses = find_coordination_head(_find_finite_clause(predicates))
    is_embedded = find_content_head(clauses).exists & ~has_function(clauses, Function.PARATAXIS, Function.NONE)
    conditions = {
        ClauseType.NON_FINITE: ~find_finite_verb(predicates).exists,
        ClauseType.RELATIVE: is_relative_clause(clauses),
        ClauseType.SUBORDINATE: is_embedded | _has_subordinator(clauses),
    }
    return select_first_true(conditions.items(), default=ClauseType.MAIN)


@follow_edges_transitively
def _find_auxiliary_owner(tree: Tree) -> Edges:
    """Link a coordinated non-finite verb without an auxiliary to the conjunct whose auxiliaries it shares."""
    verbs = find_coordinated_predicates(tree)
    has_auxiliary = verbs.is_in(find_lexical_head(find_auxiliaries(tree)))
    verbs = verbs[~has_auxiliary & ~_find_own_finite_verb(verbs).exists]
    return verbs, find_previous_conjunct(verbs)


def is_passive(predicates: Nodes) -> BoolArray:
    """Return whether each predicate is a passive verb, according to its auxiliary or else to the annotation.

    >>> print_phrases(
    ...     "wird/werden/VAFIN in/APPR Ulm/NE gebaut/bauen/VVPP",
    ...     "oc(wird, gebaut) mo(gebaut, in) nk(in, Ulm)",
    ...     columns="is_passive",
    ... )
    in > Ulm < bauen  True
    """
    tree = predicates.tree
    owners = _find_auxiliary_owner(predicates)
    labelled_words = tree.select_by_mask(tree.label.matches("(?i)(subj|aux)[:@]?pass"))
    is_subject = has_label_function(labelled_words, Function.SUBJECT)
    is_labelled = owners.is_in(find_lexical_head(labelled_words.replace_where(is_subject, labelled_words.parent)))
    is_annotated = is_labelled | (predicates.has_feature("Voice=Pass") & _find_own_finite_verb(owners).exists)

    is_participle = predicates.has_tag(_PARTICIPLE_TAGS) | predicates.has_feature("VerbForm=Part") | is_labelled
    has_passive_form = is_participle & owners.is_in(find_lexical_head(_find_passive_auxiliaries(tree)))
    is_decided_by_form = predicates.has_language(lambda language: language.passive_auxiliaries)
    return np.where(is_decided_by_form, has_passive_form, is_annotated) & predicates.has_class(WordClass.VERB)


@cache_per_tree
def _find_passive_auxiliaries(tree: Tree) -> Nodes:
    """Return the forms of the language's passive auxiliary, except in a future perfect: "wird gelacht haben"."""
    auxiliaries = find_auxiliaries(tree)
    is_candidate = auxiliaries.is_listed(lambda language: language.passive_auxiliaries)
    infinitives = auxiliaries[auxiliaries.has_tag("VAINF") | auxiliaries.has_feature("VerbForm=Inf")]
    is_future = _is_finite(auxiliaries) & find_lexical_head(auxiliaries).is_in(find_lexical_head(infinitives))
    return auxiliaries[is_candidate & ~is_future]
