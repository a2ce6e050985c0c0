"""Rules that find the subject and the objects of a predicate."""

from prepdb.ingest.conll.arrays import BoolArray
from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_edges_transitively, follow_first_edge
from prepdb.ingest.grammar.functions import Function
from prepdb.ingest.grammar.rules.content_tree import (
    find_content_head,
    find_coordination_head,
    find_prepositional_objects,
    find_previous_conjunct,
    select_by_function,
)
from prepdb.ingest.grammar.rules.modifiers import is_reflexive_pronoun
from prepdb.ingest.grammar.rules.predicates import (
    find_clause_heads,
    find_coordinated_predicates,
    find_heads_with_subject,
    find_open_complements,
    is_passive,
)
from prepdb.ingest.grammar.rules.spelling import get_governor_lexeme
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree


@cache_per_tree
def _select_nominals(tree: Tree, function: Function) -> Nodes:
    """Return the content words with `function` that are neither clauses nor punctuation."""
    words = select_by_function(tree, function)
    return words[~words.is_in(find_clause_heads(tree)) & ~words.has_class(WordClass.PUNCTUATION)]


@cache_per_tree
def find_subject_candidates(tree: Tree) -> Nodes:
    """Return all nominal subjects, followed by the expletives that can be subjects.

    >>> print_dependencies("es/PPER kommt/kommen/VVFIN Regen/NN", "ph(kommt, es) sb(kommt, Regen)")
    subject(kommen, Regen)
    """
    expletives = _select_nominals(tree, Function.EXPLETIVE)
    subjects = _select_nominals(tree, Function.SUBJECT) + find_mislabelled_subjects(tree)
    return subjects + expletives[~is_reflexive_pronoun(expletives)]


@follow_first_edge
def find_own_subject(tree: Tree) -> Edges:
    """Link a predicate to the nominal subject in its own clause, or else to its expletive.

    The schemes disagree about which "es" is a subject, so an expletive counts if there is no other subject.

    >>> print_dependencies("es/PPER regnet/regnen/VVFIN", "ep(regnet, es)")
    subject(regnen, es)
    """
    subjects = find_subject_candidates(tree)
    return find_content_head(subjects), subjects


@cache_per_tree
def find_mislabelled_subjects(tree: Tree) -> Nodes:
    """Return the direct objects of German passives without a subject. Such a verb cannot have an accusative object.

    >>> print_dependencies(
    ...     "wird/werden/VAFIN Mehl/NN gemahlen/mahlen/VVPP", "oc(wird, gemahlen) oa(gemahlen, Mehl)", roles="subject"
    ... )
    subject(mahlen, Mehl)
    """
    objects = _select_nominals(tree, Function.OBJECT)
    objects = objects[objects.has_language(lambda language: language.passive_auxiliaries)]
    verbs = find_content_head(objects)
    lacks_subject = ~verbs.is_in(find_heads_with_subject(tree)) & ~find_previous_conjunct(verbs).exists
    objects = objects[lacks_subject & ~is_reflexive_pronoun(objects)]
    return objects[is_passive(find_content_head(objects))]


@cache_per_tree
def find_objects(tree: Tree) -> tuple[Nodes, Nodes]:
    """Return all direct objects and all indirect objects.

    Only some schemes distinguish the pronoun of an inherently reflexive verb from an object, so it counts as one.

    >>> print_dependencies("freut/freuen/VERB sich/PRON", "expl:pv(freut, sich)")
    direct_object(freuen, sich)
    >>> print_dependencies("merkt/merken/VERB sich/PRON Namen/Name/NOUN", "expl:pv(merkt, sich) obj(merkt, Namen)")
    indirect_object(merken, sich) direct_object(merken, Name)
    """
    direct_objects = _select_nominals(tree, Function.OBJECT)
    direct_objects = direct_objects[~direct_objects.is_in(find_mislabelled_subjects(tree))]
    direct_objects = direct_objects[find_content_head(direct_objects).is_in(find_clause_heads(tree))]
    indirect_objects = _select_nominals(tree, Function.INDIRECT_OBJECT)
    indirect_objects = indirect_objects[~indirect_objects.is_in(find_prepositional_objects(tree))]
    pronouns = _select_nominals(tree, Function.EXPLETIVE) + _select_nominals(tree, Function.CLITIC)
    pronouns = pronouns[is_reflexive_pronoun(pronouns)]
    is_indirect = find_content_head(pronouns).is_in(find_content_head(direct_objects))
    return direct_objects + pronouns[~is_indirect], indirect_objects + pronouns[is_indirect]


@follow_first_edge
def find_direct_object(tree: Tree) -> Edges:
    """Link a verb to its direct object. Coordinated verbs share an object of the first verb that follows them all.

    >>> print_dependencies(
    ...     "buys/buy/VERB and/CCONJ sells/sell/VERB cars/car/NOUN",
    ...     "conj(buys, sells) cc(sells, and) obj(buys, cars)",
    ...     language="en",
    ... )
    conjunct(buy, sell) direct_object(buy, car) direct_object(sell, car)
    """
    objects, _ = find_objects(tree)
    objects = objects.sort_by(is_reflexive_pronoun(objects))
    verbs, conjuncts = find_content_head(objects), find_coordinated_predicates(tree)
    shared_objects = find_coordination_head(conjuncts).look_up(verbs, objects)
    is_shared = conjuncts.precedes(shared_objects) & conjuncts.has_class(WordClass.VERB)
    return verbs + conjuncts[is_shared], objects + shared_objects[is_shared]


@follow_first_edge
def find_controlling_object(tree: Tree) -> Edges:
    """Link an open complement to the object of its head, if that object is its understood subject.

    >>> print_dependencies(
    ...     "Ida/PROPN asks/ask/VERB Jan/PROPN to/PART sing/VERB",
    ...     "nsubj(asks, Ida) obj(asks, Jan) xcomp(asks, sing) mark(sing, to)",
    ...     language="en",
    ...     roles="subject",
    ... )
    subject(ask, Ida) subject(sing, Jan)
    """
    complements = find_open_complements(tree)
    heads = find_content_head(complements)
    _, indirect_objects = find_objects(tree)
    # The dative of "scheint ihm gut" is not the subject of the predicative.
    recipients = heads.look_up(find_content_head(indirect_objects), indirect_objects)
    objects = find_direct_object(heads).fill_missing(recipients.keep_where(complements.is_in(find_clause_heads(tree))))
    is_controller = objects.exists & ~is_reflexive_pronoun(objects) & ~_is_subject_control_verb(heads)
    return complements[is_controller], objects[is_controller]


def _is_subject_control_verb(verbs: Nodes) -> BoolArray:
    lexemes = get_governor_lexeme(verbs)
    return verbs.map_to_integers(lambda language, lexeme: lexeme in language.subject_control_verbs, lexemes) > 0


@follow_edges_transitively
def _find_subject_source(tree: Tree) -> Edges:
    """Link a predicate without a subject to the predicate whose subject it shares."""
    complements, conjuncts = find_open_complements(tree), find_coordinated_predicates(tree)
    conjuncts = conjuncts[~conjuncts.has_tag("VVIMP VAIMP") & ~conjuncts.has_feature("Mood=Imp")]
    predicates = complements + conjuncts
    has_subject = (
        find_own_subject(predicates).exists
        | find_controlling_object(predicates).exists
        | predicates.is_in(find_heads_with_subject(tree))
    )
    return predicates, (find_content_head(complements) + find_previous_conjunct(conjuncts)).keep_where(~has_subject)


def find_subject(predicates: Nodes) -> Nodes:
    """Return the subject of each predicate, which can be shared through coordination or control.

    >>> print_phrases(
    ...     "Ida/NE kam/kommen/VVFIN und/KON hat/haben/VAFIN im/APPRART Chor/NN gesungen/singen/VVPP",
    ...     "sb(kam, Ida) cd(kam, und) cj(und, hat) oc(hat, gesungen) mo(gesungen, im) nk(im, Chor)",
    ...     columns="subject",
    ... )
    in > Chor < singen  Ida
    """
    sources = _find_subject_source(predicates)
    return find_own_subject(sources).fill_missing(find_controlling_object(sources))
