"""Rules that find the adjectives of a phrase's nouns, and the adverbs and reflexive pronoun of its governing verb."""

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.grammar.decorators import Edges
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.governors import find_predicate
from prepdb.ingest.grammar.rules.links import find_content_word, find_first_conjunct
from prepdb.ingest.grammar.rules.objects import find_marked_nominals
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes


def find_adjectives(nouns: Nodes) -> tuple[IntArray, Nodes]:
    """Return the attributive adjectives, including coordinated ones, as (indices into `nouns`, adjectives).

    >>> print_occurrences(
    ...     "von/ADP alten/alt/ADJ und/CCONJ neuen/neu/ADJ Freunden/Freund/NOUN",
    ...     "case(Freunden, von) amod(Freunden, alten) conj(alten, neuen) cc(neuen, und)",
    ...     columns="adjectives",
    ... )
    von > Freund < -  ['alt', 'neu']
    """
    heads, adjectives = _find_modifier_edges(nouns.tree.select_by_class(WordClass.ADJECTIVE), Role.ATTRIBUTE)
    noun_indices, adjective_indices = nouns.join_words(heads)
    return noun_indices, adjectives[adjective_indices]


def find_adverbs(governors: Nodes, excluded: Nodes) -> tuple[IntArray, Nodes]:
    """Return the adverbs of the governing verbs, except those in `excluded`, as (indices into `governors`, adverbs).

    Adverbial adjectives are included, because German uses adjectives as adverbs without a suffix.

    >>> print_occurrences(
    ...     "reist/reisen/VVFIN schnell/ADJD nach/APPR Ulm/NE",
    ...     "mo(reist, schnell) mo(reist, nach) nk(nach, Ulm)",
    ...     columns="adverbs",
    ... )
    nach > Ulm < reisen  ['schnell']
    """
    tree = governors.tree
    candidates = tree.select_by_class(WordClass.ADVERB, WordClass.ADJECTIVE)
    heads, adverbs = _find_modifier_edges(candidates[~candidates.is_in(excluded)], Role.ADVERBIAL)
    verbs = governors.keep_where(governors.has_class(WordClass.VERB))
    verb_indices, adverb_indices = verbs.join_words(find_predicate(heads))
    return verb_indices, adverbs[adverb_indices]


def is_reflexive(governors: Nodes) -> BoolArray:
    """Return whether each governor is a verb with a reflexive pronoun that is not the object of a preposition.

    >>> print_occurrences(
    ...     "freut/freuen/VVFIN sich/PRF auf/APPR Ulm/NE",
    ...     "oa(freut, sich) op(freut, auf) nk(auf, Ulm)",
    ...     columns="reflexive",
    ... )
    auf > Ulm < freuen  True
    """
    tree = governors.tree
    pronouns = tree.select_by_class(WordClass.PRONOUN, WordClass.PARTICLE)
    pronouns = pronouns[is_reflexive_pronoun(pronouns) & ~pronouns.is_in(find_marked_nominals(tree))]
    return governors.has_class(WordClass.VERB) & governors.is_in(find_content_word(pronouns.parent))


def is_reflexive_pronoun(words: Nodes) -> BoolArray:
    """Return whether the tag, features, label or form of each word identify it as a reflexive pronoun.

    >>> print_occurrences(
    ...     "freut/freuen/VERB sich/PRON auf/ADP Ulm/PROPN",
    ...     "obj(freut, sich) obl(freut, Ulm) case(Ulm, auf)",
    ...     columns="reflexive",
    ... )
    auf > Ulm < freuen  True
    """
    return (
        words.has_tag("PRF")
        | words.has_feature("Reflex=Yes")
        | words.has_role(Role.INHERENT_REFLEXIVE)
        | words.is_listed(lambda language: language.reflexive_pronouns)
    )


def _find_modifier_edges(words: Nodes, role: int) -> Edges:
    """Return (heads, modifiers) for the `words` whose first conjunct has `role`, and is no noun or adposition."""
    first_conjuncts = find_first_conjunct(words)
    indices = find_true_indices(
        first_conjuncts.has_role(role) & ~first_conjuncts.has_class(WordClass.NOUN, WordClass.ADPOSITION)
    )
    return first_conjuncts[indices].parent, words[indices]
