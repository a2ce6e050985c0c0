"""Rules that turn the tree of any scheme into a tree of content words.

A nucleus consists of a content word, its function words (auxiliaries, copula, prepositions and complementiser), and the
other words of its proper name. The schemes disagree about which of these words heads the nucleus and which of them a
dependent attaches to, but they largely agree about the links between nuclei.
"""

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray
from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_edges_transitively, follow_first_edge
from prepdb.ingest.grammar.functions import Function, has_label_function, select_by_label_function
from prepdb.ingest.grammar.rules.links import find_content_word, find_first_conjunct, find_name_end, find_proper_nouns
from prepdb.ingest.grammar.rules.objects import find_object
from prepdb.ingest.grammar.rules.prepositions import find_prepositions
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import PROPER_NOUN_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree


@follow_edges_transitively
def find_lexical_head(tree: Tree) -> Edges:
    """Link each word of a nucleus to its content word.

    >>> print_dependencies(
    ...     "Ida/NE Noddack/NE hat/haben/VAFIN oft/ADV gelacht/lachen/VVPP",
    ...     "pnc(Noddack, Ida) sb(hat, Noddack) mo(hat, oft) oc(hat, gelacht)",
    ... )
    subject(lachen, Noddack) auxiliary(lachen, haben) adverb(lachen, oft)
    """
    prepositions = find_prepositions(tree)
    verbs = tree.select_by_class(WordClass.VERB) + tree.select_by_role(Role.AUXILIARY | Role.COPULA)
    # A conjunction heads its clause in SUD, and the standard of a comparison in ParZu.
    complements = tree.select_by_role(Role.OBJECT)
    complements = complements[complements.parent.has_class(WordClass.CONJUNCTION, WordClass.PARTICLE)]
    standards = tree.select_by_role(Role.CONJUNCT)
    complements += standards[has_label_function(standards.parent, Function.COMPARISON_MARKER)]
    name_words, name_heads = _find_name_edges(tree)

    sources = prepositions + verbs + complements.parent + name_words
    targets = find_object(prepositions) + find_content_word(verbs) + complements + name_heads
    return sources, targets.keep_where(~targets.is_same(sources))


def _find_name_edges(tree: Tree) -> Edges:
    """Link each word of a proper name to the head of that name."""
    names = find_proper_nouns(tree)
    inner_words = names[
        has_label_function(names, Function.NAME, Function.COMPOUND) & names.parent.has_tag(PROPER_NOUN_TAGS)
    ]
    heads = names[~find_name_end(names).is_same(names)]
    members = heads + find_name_end(heads)
    return inner_words + members, inner_words.parent + find_name_end(members).look_up(find_name_end(heads), heads)


@cache_per_tree
def find_function_words(tree: Tree) -> Nodes:
    """Return the words that are not the content word of their nucleus.

    >>> print_dependencies("Ida/PROPN Noddack/PROPN lacht/lachen/VERB", "flat(Ida, Noddack) nsubj(lacht, Ida)")
    subject(lachen, Noddack)
    """
    return tree.select_by_mask(~find_lexical_head(tree.all_words).is_same(tree.all_words))


@follow_edges_transitively
def find_syntactic_head(tree: Tree) -> Edges:
    """Link a content word to the highest word of its nucleus, which has the label and the attachment of the nucleus.

    >>> print_dependencies(
    ...     "Frau/NN die/der/PRELS gelacht/lachen/VVPP hat/haben/VAFIN", "rc(Frau, hat) sb(hat, die) oc(hat, gelacht)"
    ... )
    subject(lachen, der) relative_clause(Frau, lachen) auxiliary(lachen, haben)
    """
    words = find_function_words(tree)
    content_words = find_lexical_head(words)
    # The second preposition of "vor und nach Tisch" can be attached through the conjunction.
    is_highest = ~find_lexical_head(find_first_conjunct(words).parent).is_same(content_words)
    is_highest &= ~(
        words.has_role(Role.CONJUNCT) & find_lexical_head(find_first_conjunct(words)).is_same(content_words)
    )
    return content_words[is_highest], words[is_highest]


def find_content_head(words: Nodes) -> Nodes:
    """Return the content word that the nucleus of each content word in `words` depends on.

    >>> print_dependencies("Ida/NE ist/sein/VAFIN müde/ADJD", "subj(ist, Ida) pred(ist, müde)")
    subject(müde, Ida) copula(müde, sein)
    """
    return words.follow_edges(_compute_content_heads(words.tree))


@cache_per_tree
def _compute_content_heads(tree: Tree) -> IntArray:
    """Return the row of each word's content head, followed by a sentinel entry for NO_ROW."""
    heads = find_lexical_head(find_syntactic_head(tree.all_words).parent)
    return np.concatenate([heads.rows, [NO_ROW]], dtype=np.int32)


def has_function(words: Nodes, *functions: Function) -> BoolArray:
    """Return whether the nucleus of each content word in `words` has one of `functions`.

    >>> print_dependencies(
    ...     "sagt/sagen/VERB dass/SCONJ Ida/PROPN lacht/lachen/VERB",
    ...     "comp:obj(sagt, dass) comp:obj(dass, lacht) subj(lacht, Ida)",
    ... )
    subject(lachen, Ida) complement_clause(sagen, lachen)
    """
    return has_label_function(find_syntactic_head(words), *functions)


@cache_per_tree
def select_by_function(tree: Tree, function: Function) -> Nodes:
    """Return the content words whose nucleus has `function`, in the text order of their syntactic heads.

    >>> print_dependencies("Ida/NE kauft/kaufen/VVFIN Brot/NN", "sb(kauft, Ida) oa(kauft, Brot)")
    subject(kaufen, Ida) direct_object(kaufen, Brot)
    """
    heads = select_by_label_function(tree, function)
    words = find_lexical_head(heads)
    return words[find_syntactic_head(words).is_same(heads)]


@cache_per_tree
def find_conjuncts(tree: Tree) -> Nodes:
    """Return the content words that are non-initial members of a coordination. The conjunctions are omitted.

    >>> print_dependencies("Brot/NN und/KON Wein/NN", "cd(Brot, und) cj(und, Wein)")
    conjunct(Brot, Wein)
    """
    heads = tree.select_by_role(Role.CONJUNCT)
    heads = heads[
        ~heads.has_class(WordClass.CONJUNCTION, WordClass.PUNCTUATION) | heads.is_in(find_function_words(tree))
    ]
    heads = heads[heads.parent.exists & ~has_label_function(heads, Function.APPOSITION)]
    words = find_lexical_head(heads)
    return words[find_syntactic_head(words).is_same(heads)].sort_unique()


@follow_edges_transitively
def find_coordination_head(tree: Tree) -> Edges:
    """Link a conjunct to the first content word of its coordination. Nested coordinations are flattened.

    >>> print_dependencies("Brot/NN Öl/NN und/KON Wein/NN", "kon(Brot, Öl) kon(Öl, und) cj(und, Wein)")
    conjunct(Brot, Öl) conjunct(Brot, Wein)
    """
    conjuncts = find_conjuncts(tree)
    return conjuncts, find_lexical_head(find_first_conjunct(find_syntactic_head(conjuncts)))


@follow_first_edge
def find_previous_conjunct(tree: Tree) -> Edges:
    """Link a conjunct to the preceding member of its coordination.

    >>> print_dependencies(
    ...     "Ida/PROPN sang/singen/VERB Jan/PROPN kam/kommen/VERB und/CCONJ ging/gehen/VERB",
    ...     "nsubj(sang, Ida) conj(sang, kam) nsubj(kam, Jan) conj(sang, ging) cc(ging, und)",
    ...     roles="subject",
    ... )
    subject(singen, Ida) subject(kommen, Jan) subject(gehen, Jan)
    """
    conjuncts = find_conjuncts(tree)
    conjuncts = conjuncts.sort_by(find_coordination_head(conjuncts).rows)
    heads = find_coordination_head(conjuncts)
    is_continued = np.diff(heads.rows, prepend=len(tree.parent)) == 0
    return conjuncts, Nodes(tree, np.roll(conjuncts.rows, 1)).keep_where(is_continued).fill_missing(heads)


@cache_per_tree
def find_prepositional_objects(tree: Tree) -> Nodes:
    """Return the content words whose nucleus contains a preposition.

    >>> print_dependencies("Buch/NOUN von/ADP Ida/PROPN", "nmod(Buch, Ida) case(Ida, von)")
    prepositional_object(Buch, von Ida)
    """
    return find_lexical_head(find_object(find_prepositions(tree)))
