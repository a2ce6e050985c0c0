"""Rules that define the context window around a preposition."""

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.decorators import cache_per_tree
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

# The number of words on each side of the preposition.
WINDOW_RADIUS = 2


def is_split_article(words: Nodes) -> BoolArray:
    """Return whether each word is an article that the treebank split off a contraction. It is not in the surface text.

    >>> print_occurrences("im=in/ADP+dem/der/DET Haus/NOUN", "case(Haus, in) det(Haus, dem)", columns="neighbours")
    in > Haus < -  ['Haus']
    """
    return words.is_in(_find_split_articles(words.tree))


@cache_per_tree
def _find_split_articles(tree: Tree) -> Nodes:
    words = tree.select_by_mask(tree.words.multiword.is_in(""))
    return words[words.has_class(WordClass.DETERMINER) & words.previous.has_class(WordClass.ADPOSITION)]


def find_next_surface_word(words: Nodes) -> Nodes:
    """Return the token after each word, skipping an article that the treebank split off a contraction.

    >>> print_phrases(
    ...     "ja/INTJ ,/PUNCT im=in/ADP+dem/der/DET Haus/NOUN",
    ...     "discourse(Haus, ja) punct(Haus, ,) case(Haus, in) det(Haus, dem)",
    ...     columns="previous_word next_word",
    ... )
    in > Haus < -  ,  Haus
    """
    is_article = is_split_article(words.next)
    if not is_article.any():
        return words.next
    return words.next.keep_where(~is_article).replace_where(is_article, words.next.next)


def get_surface_form(words: Nodes) -> Column:
    """Return the form of each word, or the original contraction if the treebank split it.

    >>> print_occurrences("im=in/ADP+dem/der/DET Haus/NOUN", "case(Haus, in) det(Haus, dem)", columns="written_as")
    in > Haus < -  im
    """
    indices = find_true_indices(is_split_article(words.next))
    multiword_forms = words[indices].read_column(words.tree.words.multiword)
    is_contraction = ~multiword_forms.is_in("")
    return words.form.compact().replace_rows((indices[is_contraction], multiword_forms[is_contraction]))


@cache_per_tree
def compute_window_mask(tree: Tree) -> BoolArray:
    """Return whether each word occupies a window slot. Punctuation and split articles do not.

    >>> print_occurrences(
    ...     "Ja/INTJ ,/PUNCT in/ADP Ulm/PROPN",
    ...     "discourse(Ulm, Ja) punct(Ulm, ,) case(Ulm, in)",
    ...     columns="neighbours slot",
    ... )
    in > Ulm < -  ['Ja', 'Ulm']  2
    """
    has_slot = tree.word_class[:-1] != WordClass.PUNCTUATION.value
    has_slot[_find_split_articles(tree).rows] = False
    return has_slot


@cache_per_tree
def compute_cumulative_slots(tree: Tree) -> IntArray:
    """Return the number of window slots in the block up to and including each word.

    >>> print_occurrences("Ja/INTJ ,/PUNCT in/ADP Ulm/PROPN", "punct(Ulm, ,) case(Ulm, in)", columns="slot")
    in > Ulm < -  2
    """
    return np.cumsum(compute_window_mask(tree), dtype=np.int32)


@cache_per_tree
def compute_slots(tree: Tree) -> IntArray:
    """Return each word's 1-based index among the words of its sentence that occupy a window slot.

    >>> print_occurrences(
    ...     "late/ADJ due/ADJ to/ADP ice/NOUN",
    ...     "obl(late, ice) case(ice, due) fixed(due, to)",
    ...     language="en",
    ...     columns="slot last_slot",
    ... )
    due to > ice < late  2  3
    """
    cumulative_slots = compute_cumulative_slots(tree)
    sentence_starts = tree.sentence_starts
    sentence_offsets = cumulative_slots[sentence_starts] - compute_window_mask(tree)[sentence_starts]
    return cumulative_slots - np.repeat(sentence_offsets, np.diff(sentence_starts, append=len(cumulative_slots)))


def find_neighbours(first_words: Nodes, last_words: Nodes) -> tuple[IntArray, Nodes]:
    """Return the words in each preposition's window and sentence as (preposition indices, neighbours).

    `first_words` and `last_words` delimit the prepositions.

    >>> print_occurrences(
    ...     "Sie/sie/PRON lebt/leben/VERB gern/ADV in/ADP Ulm/PROPN",
    ...     "nsubj(lebt, Sie) advmod(lebt, gern) obl(lebt, Ulm) case(Ulm, in)",
    ...     columns="neighbours",
    ... )
    in > Ulm < leben  ['leben', 'gern', 'Ulm']
    """
    tree = first_words.tree
    has_slot, cumulative_slots = compute_window_mask(tree), compute_cumulative_slots(tree)
    row_by_slot = find_true_indices(np.append(has_slot, np.ones(WINDOW_RADIUS, bool)))
    row_by_slot[-WINDOW_RADIUS:] = NO_ROW  # The slots beyond either end of the block index these entries.
    left_ends = first_words.read_values(cumulative_slots) - first_words.read_values(has_slot)
    right_starts = last_words.read_values(cumulative_slots)
    window_slots = np.empty((len(first_words), 2 * WINDOW_RADIUS), np.intp)
    for offset in range(WINDOW_RADIUS):
        window_slots[:, offset] = left_ends + (offset - WINDOW_RADIUS)
        window_slots[:, WINDOW_RADIUS + offset] = right_starts + offset
    neighbours = Nodes(tree, row_by_slot[window_slots.ravel()])
    sentences = tree.words.sentence
    is_same_sentence = neighbours.read_values(sentences) == np.repeat(
        first_words.read_values(sentences), 2 * WINDOW_RADIUS
    )
    flat_indices = find_true_indices(neighbours.exists & is_same_sentence)
    return flat_indices // (2 * WINDOW_RADIUS), neighbours[flat_indices]
