"""Rules that give each link between two content words its role in the `dependencies` table."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray
from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_edges_transitively
from prepdb.ingest.grammar.functions import Function, has_label_function
from prepdb.ingest.grammar.indexing import find_true_indices, is_any_of, select_first_true, to_indices
from prepdb.ingest.grammar.rules.arguments import (
    find_direct_object,
    find_objects,
    find_own_subject,
    find_subject,
    find_subject_candidates,
)
from prepdb.ingest.grammar.rules.content_tree import (
    find_conjuncts,
    find_content_head,
    find_coordination_head,
    find_function_words,
    find_lexical_head,
    find_prepositional_objects,
    find_previous_conjunct,
    find_syntactic_head,
    select_by_function,
)
from prepdb.ingest.grammar.rules.determiners import find_determiner, find_determiners
from prepdb.ingest.grammar.rules.predicates import (
    find_auxiliaries,
    find_clause_heads,
    find_coordinated_predicates,
    find_open_complements,
    is_relative_clause,
)
from prepdb.ingest.grammar.rules.prepositions import find_pronominal_adverbs
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import PROPER_NOUN_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

# A shared subject or object passes its role to at most this many conjuncts. Without a limit, a sentence with n
# coordinated subjects and n coordinated verbs would have n² links.
MAX_SHARED_CONJUNCTS = 10

_NOMINAL_CLASSES = (WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMERAL, WordClass.DETERMINER, WordClass.OTHER)
_UNSPECIFIED_FUNCTIONS = (Function.MODIFIER, Function.POSSIBLE_GENITIVE, Function.NAME)


class DependencyRole(IntEnum):
    NONE = 0
    SUBJECT = auto()
    DIRECT_OBJECT = auto()
    INDIRECT_OBJECT = auto()
    PREPOSITIONAL_OBJECT = auto()
    OBLIQUE = auto()
    PREDICATIVE = auto()
    DETERMINER = auto()
    NUMERAL = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    NEGATION = auto()
    GENITIVE = auto()
    APPOSITION = auto()
    COMPOUND = auto()
    RELATIVE_CLAUSE = auto()
    ATTRIBUTIVE_CLAUSE = auto()
    SUBJECT_CLAUSE = auto()
    COMPLEMENT_CLAUSE = auto()
    ADVERBIAL_CLAUSE = auto()
    AUXILIARY = auto()
    COPULA = auto()
    CONJUNCT = auto()


@dataclass(frozen=True)
class Links:
    """Aligned arrays with one element for each link between a head and a dependent.

    Attributes:
        role: The DependencyRole.
        is_propagated: Whether the link is inferred through coordination or control.
        phrase_index: The index of the occurrence for the role PREPOSITIONAL_OBJECT, and otherwise NO_ROW.
    """

    head: Nodes
    dependent: Nodes
    role: IntArray
    is_propagated: BoolArray
    phrase_index: IntArray

    @staticmethod
    def build(heads: Nodes, dependents: Nodes, role: int | IntArray, *, is_propagated: bool = False) -> Links:
        count = len(heads)
        roles = np.full(count, role, np.uint8)
        return Links(heads, dependents, roles, np.full(count, is_propagated), np.full(count, NO_ROW, np.int32))

    @staticmethod
    def concatenate(*groups: Links) -> Links:
        tree = groups[0].head.tree
        return Links(
            Nodes(tree, np.concatenate([links.head.rows for links in groups])),
            Nodes(tree, np.concatenate([links.dependent.rows for links in groups])),
            np.concatenate([links.role for links in groups]),
            np.concatenate([links.is_propagated for links in groups]),
            np.concatenate([links.phrase_index for links in groups]),
        )

    def __getitem__(self, selector: BoolArray | IntArray) -> Links:
        indices = to_indices(selector)
        return Links(
            self.head[indices],
            self.dependent[indices],
            self.role[indices],
            self.is_propagated[indices],
            self.phrase_index[indices],
        )


@cache_per_tree
def find_modifier_links(tree: Tree) -> Links:
    """Return the links of all modifiers and clauses. The label and both word classes determine the role.

    >>> print_dependencies(
    ...     "drei/CARD sehr/ADV alte/alt/ADJA Bücher/Buch/NN Idas/Ida/NE",
    ...     "nk(Bücher, drei) mo(alte, sehr) nk(Bücher, alte) ag(Bücher, Idas)",
    ... )
    numeral(Buch, drei) adverb(alt, sehr) adjective(Buch, alt) genitive(Buch, Ida)
    """
    is_linked = ~is_any_of(tree.word_class[:-1], (WordClass.PUNCTUATION, WordClass.ADPOSITION, WordClass.CONJUNCTION))
    for excluded in (
        find_function_words(tree),
        find_determiners(tree)[1],
        find_pronominal_adverbs(tree),
        find_conjuncts(tree),
        tree.select_by_role(Role.PARTICLE | Role.FIXED | Role.MARKER),
    ):
        is_linked[excluded.rows] = False
    words = tree.select_by_mask(is_linked)
    has_head = find_content_head(words).exists
    is_clause = words.is_in(find_clause_heads(tree) + select_by_function(tree, Function.RELATIVE_CLAUSE))
    clauses = words[has_head & is_clause]
    modifiers = words[has_head & ~is_clause & ~words.is_in(find_prepositional_objects(tree))]
    roles = np.append(_assign_clause_roles(clauses), _classify_modifiers(modifiers))
    indices = find_true_indices(roles != DependencyRole.NONE.value)
    words = (clauses + modifiers)[indices]
    return Links.build(find_content_head(words), words, roles[indices])


def _assign_clause_roles(clauses: Nodes) -> IntArray:
    heads = find_syntactic_head(clauses)
    modifies_noun = heads.parent.has_class(*_NOMINAL_CLASSES)
    is_unspecified = has_label_function(heads, *_UNSPECIFIED_FUNCTIONS)
    is_complement = has_label_function(
        heads, Function.COMPLEMENT, Function.OPEN_COMPLEMENT, Function.OBJECT, Function.INDIRECT_OBJECT
    )
    is_participle = has_label_function(heads, Function.ATTRIBUTE) | (
        is_unspecified & modifies_noun & clauses.precedes(heads.parent)
    )
    is_attributive = has_label_function(heads, Function.ADNOMINAL_CLAUSE, Function.APPOSITION)
    is_attributive |= (is_complement | is_unspecified) & modifies_noun
    is_adverbial = has_label_function(heads, Function.ADVERBIAL, Function.COMPARISON_MARKER) | is_unspecified
    return select_first_true(
        [
            (DependencyRole.RELATIVE_CLAUSE, is_relative_clause(clauses)),
            (DependencyRole.SUBJECT_CLAUSE, has_label_function(heads, Function.SUBJECT)),
            (DependencyRole.NONE, clauses.is_in(find_prepositional_objects(clauses.tree))),
            (DependencyRole.ADJECTIVE, is_participle),
            (DependencyRole.ATTRIBUTIVE_CLAUSE, is_attributive),
            (DependencyRole.COMPLEMENT_CLAUSE, is_complement),
            (DependencyRole.ADVERBIAL_CLAUSE, is_adverbial),
            (DependencyRole.COMPOUND, has_label_function(heads, Function.COMPOUND)),
        ],
        default=DependencyRole.NONE,
    )


def _classify_modifiers(words: Nodes) -> IntArray:
    heads = find_syntactic_head(words)
    is_unspecified = has_label_function(heads, *_UNSPECIFIED_FUNCTIONS)
    # TIGER attaches further noun kernels (NK) to the preposition.
    is_kernel = heads.parent.has_class(WordClass.ADPOSITION) & heads.has_role(Role.OBJECT)
    is_adnominal = is_unspecified & (heads.parent.has_class(*_NOMINAL_CLASSES) | is_kernel)
    is_adnominal |= has_label_function(heads, Function.ATTRIBUTE, Function.DETERMINER)
    is_adverbial = has_label_function(heads, Function.ADVERBIAL, Function.COMPARISON_MARKER, Function.NEGATION)
    is_adverbial |= is_unspecified
    is_nominal, is_adjective = words.has_class(*_NOMINAL_CLASSES), words.has_class(WordClass.ADJECTIVE)
    is_numeral = words.has_class(WordClass.NUMERAL) & words.precedes(find_content_head(words))
    is_genitive = has_label_function(heads, Function.GENITIVE)
    follows_adjective = heads.parent.has_class(WordClass.ADJECTIVE) & heads.parent.precedes(heads)  # "das Beste des …"
    is_candidate = (is_adnominal | follows_adjective) & is_nominal
    is_candidate &= has_label_function(heads, Function.POSSIBLE_GENITIVE)
    is_genitive[is_candidate] = has_genitive_form(words[is_candidate])
    is_attribute = is_adjective & (is_adnominal | (is_unspecified & ~heads.has_role(Role.ADVERBIAL)))
    return select_first_true(
        [
            (DependencyRole.NEGATION, is_adverbial & is_negation(words)),
            (DependencyRole.GENITIVE, is_genitive),
            (DependencyRole.PREDICATIVE, has_label_function(heads, Function.OPEN_COMPLEMENT)),
            (DependencyRole.COMPOUND, has_label_function(heads, Function.COMPOUND)),
            (DependencyRole.NUMERAL, is_numeral & is_adnominal),
            (DependencyRole.ADJECTIVE, is_attribute),
            (DependencyRole.ADVERB, is_adverbial & (is_adjective | words.has_class(WordClass.ADVERB))),
            (DependencyRole.APPOSITION, has_label_function(heads, Function.APPOSITION) | (is_adnominal & is_nominal)),
            (DependencyRole.OBLIQUE, is_adverbial & is_nominal),
        ],
        default=DependencyRole.NONE,
    )


def is_negation(words: Nodes) -> BoolArray:
    """Return whether each word is a negation particle. The schemes disagree about adverbs such as "never".

    >>> print_dependencies("never/ADV sings/sing/VERB", "neg(sings, never)", language="en")
    adverb(sing, never)
    >>> print_dependencies("singt/singen/VERB nicht/PART", "advmod(singt, nicht)")
    negation(singen, nicht)
    """
    has_negative_feature = words.has_feature("Polarity=Neg") & words.has_class(WordClass.PARTICLE, WordClass.ADVERB)
    is_annotated = has_negative_feature | has_label_function(words, Function.NEGATION)
    is_annotated &= ~words.has_language(lambda language: language.negations)
    return is_annotated | words.is_listed(lambda language: language.negations)


def has_genitive_form(nouns: Nodes) -> BoolArray:
    """Return whether each noun is a genitive according to its features, or to the endings in a German noun phrase.

    UD and SUD have one label for genitives and for other nouns that modify a noun.

    >>> print_dependencies("Haus/NOUN der/DET Frau/NOUN", "nmod(Haus, Frau) det(Frau, der)", roles="genitive")
    genitive(Haus, Frau)
    >>> print_dependencies("Stadt/NOUN Ulm/PROPN", "nmod(Stadt, Ulm)")
    apposition(Stadt, Ulm)
    """
    tree = nouns.tree
    determiners = find_determiner(nouns)
    modifiers = determiners.fill_missing(nouns.find_first_child(tree.select_by_class(WordClass.ADJECTIVE)))
    is_annotated = nouns.has_feature("Case=Gen") | determiners.has_feature("Case=Gen")
    is_inflected_name = nouns.has_tag(PROPER_NOUN_TAGS) & nouns.has_form_matching("[s'’]$")
    is_inflected_name &= ~nouns.has_feature("Case=") | nouns.precedes(nouns.parent)
    has_ending = modifiers.has_form_matching("(?i)e[rs]$") | (is_inflected_name & ~modifiers.exists)
    is_genitive = is_annotated | (has_ending & nouns.has_language(lambda language: language.declension))
    return is_genitive & ~nouns.is_in(tree.select_by_role(Role.MARKER).parent)


def find_argument_links(tree: Tree) -> Links:
    """Return the links of all subjects and objects, including the shared ones.

    >>> print_dependencies(
    ...     "Ida/NE gibt/geben/VVFIN Jan/NE Brot/NN", "subj(gibt, Ida) objd(gibt, Jan) obja(gibt, Brot)"
    ... )
    subject(geben, Ida) indirect_object(geben, Jan) direct_object(geben, Brot)
    """
    predicates = find_content_head(find_subject_candidates(tree)).sort_unique()
    dependent_predicates = (find_open_complements(tree) + find_coordinated_predicates(tree)).sort_unique()
    subjectless = dependent_predicates[~dependent_predicates.is_in(predicates)]
    direct_objects, indirect_objects = find_objects(tree)
    objectless = dependent_predicates[~dependent_predicates.is_in(find_content_head(direct_objects))]
    return Links.concatenate(
        Links.build(predicates, find_own_subject(predicates), DependencyRole.SUBJECT),
        Links.build(subjectless, find_subject(subjectless), DependencyRole.SUBJECT, is_propagated=True),
        Links.build(find_content_head(direct_objects), direct_objects, DependencyRole.DIRECT_OBJECT),
        Links.build(objectless, find_direct_object(objectless), DependencyRole.DIRECT_OBJECT, is_propagated=True),
        Links.build(find_content_head(indirect_objects), indirect_objects, DependencyRole.INDIRECT_OBJECT),
    )


def find_auxiliary_links(tree: Tree) -> Links:
    """Return the links of all auxiliaries and copulas.

    >>> print_dependencies("ist/sein/VAFIN müde/ADJD gewesen/sein/VAPP", "oc(ist, gewesen) pd(gewesen, müde)")
    auxiliary(müde, sein) copula(müde, sein)
    """
    verbs = find_auxiliaries(tree)
    heads = find_lexical_head(verbs)
    is_copula = verbs.has_role(Role.COPULA) | (verbs.is_same(heads.parent) & heads.has_role(Role.PREDICATIVE))
    is_copula &= ~heads.has_class(WordClass.VERB)
    return Links.build(heads, verbs, np.where(is_copula, DependencyRole.COPULA, DependencyRole.AUXILIARY))


@follow_edges_transitively
def _find_role_source(tree: Tree) -> Edges:
    """Link a conjunct to the member of its coordination whose role it shares. A preposition starts a new role."""
    conjuncts = find_conjuncts(tree)
    conjuncts = conjuncts[~conjuncts.is_in(find_prepositional_objects(tree))]
    return conjuncts, find_previous_conjunct(conjuncts)


def propagate_to_conjuncts(links: Links) -> Links:
    """Return a copy of each link for each conjunct of its dependent. A clause and a phrase never share a role.

    >>> print_dependencies(
    ...     "Ida/PROPN und/CCONJ Jan/PROPN lachen/VERB", "nsubj(lachen, Ida) conj(Ida, Jan) cc(Jan, und)"
    ... )
    subject(lachen, Ida) conjunct(Ida, Jan) subject(lachen, Jan)
    """
    tree = links.head.tree
    conjuncts = find_conjuncts(tree)
    sources, clause_heads = _find_role_source(conjuncts), find_clause_heads(tree)
    is_parallel = conjuncts.is_in(clause_heads) == sources.is_in(clause_heads)
    is_parallel |= conjuncts.is_in(find_coordinated_predicates(tree)) & sources.is_in(clause_heads)
    conjuncts = conjuncts[is_parallel & ~sources.is_same(conjuncts)]
    conjuncts = conjuncts.sort_by(_find_role_source(conjuncts).rows)
    sources = _find_role_source(conjuncts)
    ranks = np.arange(len(sources)) - np.searchsorted(sources.rows, sources.rows)

    links = links[links.dependent.is_in(sources)]
    copies = []
    for group, group_sources in (
        (links[~links.is_propagated], sources),
        (links[links.is_propagated], sources.keep_where(ranks < MAX_SHARED_CONJUNCTS)),
    ):
        link_indices, conjunct_indices = group.dependent.join_words(group_sources)
        originals, is_propagated = group[link_indices], np.ones(len(link_indices), bool)
        copies.append(
            Links(originals.head, conjuncts[conjunct_indices], originals.role, is_propagated, originals.phrase_index)
        )
    return Links.concatenate(*copies)


def find_links(phrase_links: Links) -> Links:
    """Return `phrase_links` and the links of all other roles, in no particular order.

    >>> print_dependencies(
    ...     "isst/essen/VVFIN mit/APPR Messer/NN und/KON Gabel/NN",
    ...     "mo(isst, mit) nk(mit, Messer) cd(Messer, und) cj(und, Gabel)",
    ... )
    prepositional_object(essen, mit Messer) prepositional_object(essen, mit Gabel) conjunct(Messer, Gabel)
    """
    tree = phrase_links.head.tree
    links = Links.concatenate(phrase_links, find_argument_links(tree), find_modifier_links(tree))
    conjuncts = find_conjuncts(tree)
    links = Links.concatenate(
        links,
        propagate_to_conjuncts(links),
        find_auxiliary_links(tree),
        Links.build(*find_determiners(tree), DependencyRole.DETERMINER),
        Links.build(find_coordination_head(conjuncts), conjuncts, DependencyRole.CONJUNCT),
    )
    # A parser can attach a word to punctuation or to a conjunction, neither of which is a content word.
    has_content_head = ~links.head.has_class(WordClass.PUNCTUATION, WordClass.CONJUNCTION) & links.head.exists
    return links[has_content_head & links.dependent.exists & ~links.head.is_same(links.dependent)]
