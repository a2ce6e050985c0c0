"""Links between words that several rules follow.

Each function returns the edges of a tree. Its decorator converts it into a function from `Nodes` to `Nodes`.
"""

import numpy as np

from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_edges_transitively, follow_first_edge
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import AUXILIARY_TAGS, PROPER_NOUN_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_FINITE_VERB_TAGS = "VVFIN VAFIN VMFIN"
# Of several candidate objects, the one whose word class has the lowest rank is selected.
_OBJECT_RANK = np.full(len(WordClass), 3, np.uint8)
_OBJECT_RANK[[WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMERAL, WordClass.DETERMINER]] = 0, 1, 2, 4


@follow_first_edge
def find_complement(tree: Tree) -> Edges:
    """Link an adposition that heads its phrase to its object. A noun is preferred, and then the first candidate.

    >>> print_occurrences("am/APPRART 3./CARD Mai/NN", "NK(am, 3.) NK(am, Mai)")
    an > Mai < -
    """
    candidates = tree.select_by_role(Role.OBJECT)
    candidates = candidates[candidates.parent.has_class(WordClass.ADPOSITION)]
    candidates = candidates.sort_by(_OBJECT_RANK.take(candidates.word_class))
    return candidates.parent, candidates


@follow_edges_transitively
def find_first_conjunct(tree: Tree) -> Edges:
    """Link a conjunct to the first member of its coordination, whose attachment it shares.

    >>> print_occurrences(
    ...     "lebt/leben/VERB in/ADP Bonn/PROPN und/CCONJ bei/ADP Köln/PROPN",
    ...     "obl(lebt, Bonn) case(Bonn, in) conj(Bonn, Köln) cc(Köln, und) case(Köln, bei)",
    ... )
    in > Bonn < leben
    bei > Köln < leben
    """
    conjuncts = tree.select_by_role(Role.CONJUNCT)
    return conjuncts, conjuncts.parent


@follow_first_edge
def find_copula(tree: Tree) -> Edges:
    """Link a predicate that heads its clause to its copula.

    >>> print_occurrences("ist/sein/AUX in/ADP Bonn/PROPN", "cop(Bonn, ist) case(Bonn, in)")
    in > Bonn < sein
    """
    copulas = tree.select_by_role(Role.COPULA)
    return copulas.parent, copulas


@follow_first_edge
def find_particle(tree: Tree) -> Edges:
    """Link a verb to its separated particle.

    >>> print_occurrences(
    ...     "kommt/kommen/VVFIN in/APPR Ulm/NE an/PTKVZ", "mo(kommt, in) nk(in, Ulm) svp(kommt, an)", columns="particle"
    ... )
    in > Ulm < ankommen  an
    """
    particles = tree.select_by_role(Role.PARTICLE)
    return particles.parent.keep_where(particles.parent.has_class(WordClass.VERB)), particles


@follow_edges_transitively
def find_content_word(tree: Tree) -> Edges:
    """Link an auxiliary or copula to its main verb, or else to its predicative.

    >>> print_occurrences(
    ...     "hat/haben/VAFIN im/APPRART Park/NN gespielt/spielen/VVPP", "mo(hat, im) nk(im, Park) oc(hat, gespielt)"
    ... )
    in > Park < spielen
    >>> print_occurrences(
    ...     "ist/sein/VAFIN für/APPR uns/wir/PPER wichtig/ADJD", "mo(ist, für) nk(für, uns) pd(ist, wichtig)"
    ... )
    für > wir < wichtig
    """
    dependent_auxiliaries = tree.select_by_role(Role.AUXILIARY | Role.COPULA)
    complements = tree.select_by_role(Role.MAIN_VERB | Role.PREDICATIVE)[::-1]
    has_auxiliary_parent = complements.parent.has_tag(AUXILIARY_TAGS) & ~find_particle(complements.parent).exists
    is_nonfinite_verb = complements.has_class(WordClass.VERB) & ~complements.has_tag(_FINITE_VERB_TAGS)
    is_predicative = complements.has_role(Role.PREDICATIVE) & ~complements.has_class(WordClass.ADPOSITION)
    complements = complements[has_auxiliary_parent & (is_nonfinite_verb | is_predicative)]
    complements = complements.sort_by(~complements.has_role(Role.MAIN_VERB))
    return dependent_auxiliaries + complements.parent, dependent_auxiliaries.parent + complements


@cache_per_tree
def find_proper_nouns(tree: Tree) -> Nodes:
    """Return the nouns that are tagged as proper nouns.

    >>> print_occurrences("mit/APPR Angela/NE Merkel/NE", "nk(mit, Angela) nk(Angela, Merkel)")
    mit > Merkel < -
    """
    nouns = tree.select_by_class(WordClass.NOUN)
    return nouns[nouns.has_tag(PROPER_NOUN_TAGS)]


@follow_edges_transitively
def find_name_end(tree: Tree) -> Edges:
    """Link the head of a proper name to its last word, which represents the name in the counts.

    The head is the first word in some schemes, and the last word in others.

    >>> print_occurrences("mit/ADP Angela/PROPN Merkel/PROPN", "case(Angela, mit) flat(Angela, Merkel)")
    mit > Merkel < -
    """
    name_words = tree.select_by_role(Role.NAME)[::-1]
    # Skip an adposition inside the name, as in "Otto von Bismarck".
    heads = name_words.parent.climb_while(
        lambda words: words.has_role(Role.NAME) & words.has_class(WordClass.ADPOSITION), max_steps=1
    )
    is_name = name_words.has_tag(PROPER_NOUN_TAGS) & heads.has_tag(PROPER_NOUN_TAGS) & heads.precedes(name_words)

    # TIGER parsers often label both words of a name as noun kernel (NK).
    kernels = find_proper_nouns(tree)
    kernels = kernels[kernels.has_role(Role.OBJECT)]
    kernels = kernels[kernels.previous.has_tag(PROPER_NOUN_TAGS) & kernels.previous.has_role(Role.OBJECT)]
    kernels = kernels[kernels.parent.is_same(kernels.previous) | kernels.parent.is_same(kernels.previous.parent)]
    return heads[is_name] + kernels.previous, name_words[is_name] + kernels
