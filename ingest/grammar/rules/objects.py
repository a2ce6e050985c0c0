"""Rules that find the object of a preposition."""

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_first_edge
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.links import find_complement, find_copula, find_first_conjunct
from prepdb.ingest.grammar.rules.prepositions import find_prepositions
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree


@follow_first_edge
def find_marked_word(tree: Tree) -> Edges:
    """Link a preposition to its object if the object heads the phrase. Coordinated prepositions share the object.

    >>> print_occurrences("vor/ADP und/CCONJ nach/ADP Tisch/NOUN", "case(Tisch, vor) cc(nach, und) conj(vor, nach)")
    vor > Tisch < -
    nach > Tisch < -
    """
    all_prepositions = find_prepositions(tree)
    prepositions = all_prepositions[all_prepositions.has_role(Role.DEPENDS_ON_OBJECT | Role.CONJUNCT)]
    first_conjuncts = find_first_conjunct(prepositions)
    is_marker = first_conjuncts.has_role(Role.DEPENDS_ON_OBJECT) & first_conjuncts.is_in(all_prepositions)
    return prepositions, first_conjuncts.parent.keep_where(is_marker)


@cache_per_tree
def find_marked_nominals(tree: Tree) -> Nodes:
    """Return all non-verbal objects that head their phrase. If one is a predicate, its copula takes its modifiers.

    >>> print_occurrences(
    ...     "ist/sein/AUX oft/ADV in/ADP Ulm/PROPN", "cop(Ulm, ist) advmod(Ulm, oft) case(Ulm, in)", columns="adverbs"
    ... )
    in > Ulm < sein  ['oft']
    """
    prepositions = find_prepositions(tree)
    prepositions = prepositions[find_marked_word(prepositions).exists]
    objects = find_marked_word(prepositions[~find_first_conjunct(prepositions).has_role(Role.SUBORDINATOR)])
    return objects[~objects.has_class(WordClass.VERB)]


@follow_first_edge
def find_object(tree: Tree) -> Edges:
    """Link a preposition to its object. Stacked prepositions share the object, whichever of them it is attached to.

    >>> print_occurrences("bis/APPR zum/APPRART Abend/NN", "ac(zum, bis) nk(zum, Abend)")
    bis > Abend < -
    zu > Abend < -
    """
    prepositions = find_prepositions(tree)
    marked_words, complements = find_marked_word(prepositions), find_complement(prepositions)
    objects = marked_words.fill_missing(complements.keep_where(~complements.is_in(prepositions)))
    first_conjuncts = find_first_conjunct(prepositions)
    parents = prepositions.parent.replace_where(~first_conjuncts.is_same(prepositions), first_conjuncts)
    inner_indices = find_true_indices(parents.is_in(prepositions) & ~marked_words.exists)
    outer_indices = np.searchsorted(prepositions.rows, parents.rows[inner_indices])
    # A preposition without an object takes that of the outer preposition, or else that of its first inner one.
    outer_objects = objects.to_missing().replace_at(inner_indices, objects[outer_indices])
    inner_objects = objects.to_missing().replace_at(outer_indices[::-1], objects[inner_indices[::-1]])
    return prepositions, objects.fill_missing(outer_objects).fill_missing(inner_objects)


def resolve_stacked_prepositions(words: Nodes) -> Nodes:
    """Replace each stacking preposition that has no object with the preposition that follows it.

    Parsers often leave "bis" unattached in "bis zum Abend". It then shares the object and governor of "zum".

    >>> print_occurrences(
    ...     "bleibt/bleiben/VERB bis/ADP zum/ADP Abend/NOUN", "dep(bleibt, bis) obl(bleibt, Abend) case(Abend, zum)"
    ... )
    bis > Abend < bleiben
    zu > Abend < bleiben
    """
    indices = find_true_indices(~find_object(words).exists)
    unattached = words[indices]
    is_stacked = unattached.next.is_in(words) & unattached.is_listed(lambda language: language.stacking_prepositions)
    return words.replace_at(indices[is_stacked], unattached[is_stacked].next)


@follow_first_edge
def find_second_part(tree: Tree) -> Edges:
    """Link the first part of a circumposition to its second part, which follows the object and is not counted itself.

    >>> print_occurrences(
    ...     "von/ADP Anfang/NOUN an/ADP", "case(Anfang, von) case(Anfang, an)", columns="kind second_part"
    ... )
    von > Anfang < -  circumposition  an
    """
    prepositions = find_prepositions(tree)
    objects = find_object(prepositions)
    components = tree.select_by_role(Role.ADPOSITION_COMPONENT | Role.FIXED)
    components = components[find_object(components.parent).precedes(components)]
    postpositions = prepositions[objects.precedes(prepositions)]
    postpositions = postpositions[~postpositions.has_role(Role.CONJUNCT)]
    enclosed_objects = find_object(components.parent + postpositions)
    first_parts = prepositions[prepositions.precedes(objects) & objects.is_in(enclosed_objects)][::-1]
    return enclosed_objects.look_up(find_object(first_parts), first_parts), components + postpositions


def find_object_nouns(objects: Nodes, is_stranded: BoolArray) -> tuple[IntArray, Nodes]:
    """Return the nouns of all phrases as (phrase indices, nouns).

    Stranded phrases are resolved separately, so that a conjunct with a stranded preposition also keeps the preposition
    of its coordination.

    >>> print_occurrences(
    ...     "about/ADP tax/NOUN and/CCONJ food/NOUN paid/pay/VERB for/ADP",
    ...     "case(tax, about) conj(tax, food) cc(food, and) acl(food, paid) obl(paid, for)",
    ...     language="en",
    ...     columns="objects",
    ... )
    about > tax < -  ['tax', 'food']
    for > food < pay  ['food']
    """
    adjacent_nouns = find_coordinated_nouns(objects.keep_where(~is_stranded))
    if not is_stranded.any():
        return adjacent_nouns
    return _merge_nouns(adjacent_nouns, find_coordinated_nouns(objects.keep_where(is_stranded)))


def find_coordinated_nouns(objects: Nodes) -> tuple[IntArray, Nodes]:
    """Return the nouns among `objects` and their conjuncts as (indices into `objects`, nouns).

    A conjunct without a preposition shares the nearest preceding preposition in its coordination.

    >>> print_occurrences(
    ...     "mit/ADP Messer/NOUN und/CCONJ Gabel/NOUN",
    ...     "case(Messer, mit) conj(Messer, Gabel) cc(Gabel, und)",
    ...     columns="objects",
    ... )
    mit > Messer < -  ['Messer', 'Gabel']
    """
    tree = objects.tree
    conjuncts = tree.select_by_role(Role.CONJUNCT)
    has_orphan = conjuncts.is_in(tree.select_by_role(Role.ORPHAN).parent)
    is_clause = find_copula(conjuncts).exists | (has_orphan & find_copula(find_first_conjunct(conjuncts)).exists)
    conjuncts = conjuncts[~is_clause]

    coordinated_objects = objects[_find_first_member(objects).is_in(_find_first_member(conjuncts))]
    members = (coordinated_objects + conjuncts).sort_unique()
    members = members.sort_by(_find_first_member(members).rows)
    first_members, is_object = _find_first_member(members), members.is_in(objects)
    has_preposition = is_object | members.is_in(find_marked_nominals(tree))
    nearest_indices = np.maximum.accumulate(has_preposition * np.arange(len(members)))
    is_counted = first_members[nearest_indices].is_same(first_members) & members.has_class(WordClass.NOUN) & ~is_object
    shared_indices, member_indices = objects.join_words(members[nearest_indices].keep_where(is_counted))

    own_indices = find_true_indices(objects.has_class(WordClass.NOUN))
    return _merge_nouns((own_indices, objects[own_indices]), (shared_indices, members[member_indices]))


def _find_first_member(words: Nodes) -> Nodes:
    """Return the first member of each word's coordination, or its object if that member is a preposition."""
    first_conjuncts = find_first_conjunct(words)
    indices = find_true_indices(first_conjuncts.has_class(WordClass.ADPOSITION))
    adpositions = first_conjuncts[indices]
    return first_conjuncts.replace_at(indices, find_complement(adpositions).fill_missing(adpositions))


def _merge_nouns(first: tuple[IntArray, Nodes], second: tuple[IntArray, Nodes]) -> tuple[IntArray, Nodes]:
    """Merge two pairs of phrase indices and nouns in the order of the indices. `first` takes precedence in a tie."""
    indices = np.concatenate([first[0], second[0]])
    order = np.argsort(indices, kind="stable")
    return indices[order], (first[1] + second[1])[order]
