"""Repairs that only the syntax tables need. They run after `repair_tree`, and do not affect the occurrences."""

from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.functions import Function, has_label_function, select_by_label_function
from prepdb.ingest.grammar.rules.links import find_copula
from prepdb.ingest.grammar.rules.objects import find_marked_nominals, find_object
from prepdb.ingest.grammar.rules.prepositions import is_infinitive_marker
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_CLAUSE_LEVEL_FUNCTIONS = (
    Function.SUBJECT,
    Function.EXPLETIVE,
    Function.INDIRECT_OBJECT,
    Function.COMPLEMENT,
    Function.OPEN_COMPLEMENT,
    Function.ADVERBIAL,
    Function.NEGATION,
    Function.SUBORDINATOR,
    Function.PARATAXIS,
)


def retag_conjunctions(occurrence_words: Nodes) -> None:
    """Retag the marker of a comparison or infinitive as a conjunction, unless it is among `occurrence_words`.

    >>> print_dependencies("größer/groß/ADJ als/ADP Ulm/PROPN", "obl(größer, Ulm) case(Ulm, als)")
    oblique(groß, Ulm)
    """
    tree = occurrence_words.tree
    words = tree.select_by_class(WordClass.ADPOSITION)
    words = words[~words.is_in(occurrence_words)]
    is_conjunction = words.is_listed(lambda language: language.comparison_markers)
    is_conjunction |= is_infinitive_marker(words, is_clausal=find_object(words).has_class(WordClass.VERB))
    tree.reannotate(words[is_conjunction], word_class=WordClass.CONJUNCTION)


def promote_copulas(tree: Tree) -> None:
    """Make the copula the head of a clause whose predicate is a prepositional phrase, as it is in most schemes.

    >>> print_dependencies(
    ...     "Ida/PROPN ist/sein/AUX oft/ADV in/ADP Ulm/PROPN",
    ...     "nsubj(Ulm, Ida) cop(Ulm, ist) advmod(Ulm, oft) case(Ulm, in)",
    ... )
    subject(sein, Ida) adverb(sein, oft) prepositional_object(sein, in Ulm)
    """
    predicates = tree.select_by_role(Role.COPULA).parent.sort_unique()
    if not len(predicates):
        return
    predicates = predicates[predicates.is_in(find_marked_nominals(tree)) | predicates.has_class(WordClass.ADPOSITION)]
    dependents = tree.select_children(predicates)
    dependents = dependents[~dependents.is_in(find_copula(predicates))]
    markers = dependents.parent.find_first_child(tree.select_by_role(Role.MARKER))
    is_clause = dependents.has_class(WordClass.VERB) | find_copula(dependents).exists
    is_clause |= dependents.is_in(tree.select_by_role(Role.ORPHAN | Role.SUBJECT).parent)
    dependents = dependents[
        has_label_function(dependents, *_CLAUSE_LEVEL_FUNCTIONS)
        | dependents.has_role(Role.AUXILIARY | Role.COPULA)
        | (dependents.has_role(Role.CONJUNCT) & is_clause)
        | (dependents.precedes(markers) & markers.precedes(dependents.parent))
    ]
    _swap_with_copulas(predicates, dependents, "dep")


def promote_outer_copulas(tree: Tree) -> None:
    """Make the copula the head of a clause whose predicate is itself a clause. UD labels its subject `nsubj:outer`.

    >>> print_dependencies(
    ...     "plan/NOUN is/be/AUX we/PRON sing/VERB",
    ...     "nsubj:outer(sing, plan) cop(sing, is) nsubj(sing, we)",
    ...     language="en",
    ... )
    subject(be, plan) subject(sing, we) complement_clause(be, sing)
    """
    predicates = tree.select_by_mask(tree.label.contains("subj:outer")).parent.sort_unique()
    predicates = predicates[find_copula(predicates).precedes(predicates)]
    if len(predicates):
        dependents = tree.select_children(predicates)
        _swap_with_copulas(predicates, dependents[dependents.precedes(find_copula(dependents.parent))], "ccomp")


def _swap_with_copulas(predicates: Nodes, dependents: Nodes, label: str) -> None:
    """Give each copula the attachment of its predicate and `dependents`, and attach the predicate to it as `label`."""
    tree = predicates.tree
    copulas = find_copula(predicates)
    tree.reannotate(dependents, parent=find_copula(dependents.parent))
    tree.reannotate(copulas, role=predicates.role, parent=predicates.parent, label=predicates.label)
    _set_label(predicates, label)
    tree.reannotate(predicates, parent=copulas)


def relabel_predicative_clauses(tree: Tree) -> None:
    """Remove the predicative role from a verb with a subject, so that its clause stays separate from the copula's.

    >>> print_dependencies(
    ...     "Ziel/NN ist/sein/VAFIN dass/KOUS Ida/NE siegt/siegen/VVFIN",
    ...     "sb(ist, Ziel) pd(ist, siegt) cp(siegt, dass) sb(siegt, Ida)",
    ... )
    subject(sein, Ziel) subject(siegen, Ida) complement_clause(sein, siegen)
    """
    words = tree.select_by_role(Role.PREDICATIVE)
    has_subject = words.is_in(select_by_label_function(tree, Function.SUBJECT).parent)
    tree.reannotate(words[has_subject & words.has_class(WordClass.VERB)], role=Role.KNOWN)


def relabel_existential_subjects(tree: Tree) -> None:
    """Make the noun in "there is" the subject, as in UD. spaCy labels it as a predicative.

    >>> print_dependencies(
    ...     "There/PRON is/be/AUX deep/ADJ snow/NOUN", "expl(is, There) attr(is, snow) amod(snow, deep)", language="en"
    ... )
    adjective(snow, deep) subject(be, snow)
    """
    words = tree.select_by_role(Role.PREDICATIVE)
    words = words[words.has_scheme(lambda scheme: "acomp" in scheme.labels)]
    if len(words):
        _set_label(words[words.parent.is_in(select_by_label_function(tree, Function.EXPLETIVE).parent)], "nsubj")


def reattach_correlated_clauses(tree: Tree) -> None:
    """Move a clause from the pronoun that anticipates it, where TIGER attaches it, to the head of that pronoun.

    >>> print_dependencies(
    ...     "wartet/warten/VVFIN darauf/PAV dass/KOUS Ida/NE kommt/kommen/VVFIN",
    ...     "op(wartet, darauf) re(darauf, kommt) cp(kommt, dass) sb(kommt, Ida)",
    ... )
    subject(kommen, Ida) complement_clause(warten, kommen)
    """
    clauses = select_by_label_function(tree, Function.CORRELATED_CLAUSE)
    clauses = clauses[clauses.has_class(WordClass.VERB) & clauses.parent.parent.exists]
    pronouns = clauses.parent
    is_subject = has_label_function(pronouns, Function.SUBJECT, Function.EXPLETIVE)
    tree.reannotate(clauses, parent=pronouns.parent)
    _set_label(clauses[is_subject], "sb")
    _set_label(clauses[~is_subject], "oc")


def _set_label(words: Nodes, label: str) -> None:
    """Give `words` the function of `label`, and remove their roles."""
    words.tree.reannotate(words, role=Role.KNOWN, label=Column.constant(label, len(words)))
