"""Rules that name a preposition together with the words that the annotation attaches to it as a fixed group."""

import re
from functools import lru_cache

from prepdb.ingest.conll.column import Column, map_combinations
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.language import Language
from prepdb.ingest.grammar.rules.prepositions import find_pronominal_adverbs
from prepdb.ingest.grammar.rules.spelling import compute_lexemes, get_preposition_name
from prepdb.ingest.grammar.rules.windows import get_surface_form, is_split_article
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes

_MAX_GROUP_WORDS = 8
# Thai, kana and Han are written without spaces.
_UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_REDUNDANT_SPACE = re.compile(f"(?<=['-]) | (?=-)|(?<=[{_UNSPACED_SCRIPTS}]) (?=[{_UNSPACED_SCRIPTS}])")


def resolve_fixed_groups(first_words: Nodes) -> tuple[Column, Nodes]:
    """Return the name and last word of each preposition. Contraction or elision of the last word keeps the name.

    >>> print_occurrences("fino/ADP alla/a/ADP porta/NOUN", "case(porta, fino) fixed(fino, alla)", language="it")
    fino a > porta < -
    >>> print_occurrences(
    ...     "en/ADP tant/ADV qu’/que/SCONJ élu/NOUN", "case(élu, en) fixed(en, tant) fixed(en, qu’)", language="fr"
    ... )
    en tant que > élu < -
    >>> print_occurrences(
    ...     "due/ADJ largely/ADV to/ADP ice/NOUN", "case(ice, due) advmod(due, largely) fixed(due, to)", language="en"
    ... )
    due to > ice < -
    >>> print_occurrences("air/ADP son/airson/ADP arain/NOUN", "case(arain, air) fixed(air, son)", language="gd")
    air son > arain < -
    """
    tree = first_words.tree
    names = _get_single_word_names(first_words)
    group_indices = find_true_indices(first_words.is_in(tree.select_by_role(Role.FIXED).parent))
    if not len(group_indices):
        return names, first_words

    # Each iteration appends one word to every group that has another.
    last_rows = first_words.rows.copy()
    last_words = first_words[group_indices]
    prefixes = Column.constant("", len(group_indices))
    for _ in range(1, _MAX_GROUP_WORDS):
        next_words = _find_next_group_word(first_words[group_indices], last_words)
        has_next = next_words.exists
        if not has_next.any():
            break
        group_indices, last_words, next_words = group_indices[has_next], last_words[has_next], next_words[has_next]
        prefixes = map_combinations("{} {}".format, prefixes[has_next], _spell_nonfinal_words(last_words))
        final_words = next_words.map_to_strings(get_preposition_name, next_words.form, _get_lemma_or_form(next_words))
        names = names.replace_rows((group_indices, next_words.map_to_strings(_join_group_name, prefixes, final_words)))
        last_words = next_words
        last_rows[group_indices] = next_words.rows
    return names, Nodes(tree, last_rows)


def _get_single_word_names(words: Nodes) -> Column:
    """Return the name that each word has on its own. A pronominal adverb is named after its preposition."""
    is_adverb = words.is_in(find_pronominal_adverbs(words.tree))
    adverb_indices = find_true_indices(is_adverb)
    adverbs = words[adverb_indices]
    adverb_names = adverbs.map_to_strings(
        lambda language, form: language.pronominal_adverbs[language.to_lowercase(form)], adverbs.form
    )
    non_adposition_indices = find_true_indices(~words.has_class(WordClass.ADPOSITION) & ~is_adverb)
    non_adpositions = words[non_adposition_indices]
    non_adposition_names = non_adpositions.map_to_strings(Language.normalize_spelling, non_adpositions.lemma)
    lexemes = words.read_column(compute_lexemes(words.tree)).compact()
    return lexemes.replace_rows((non_adposition_indices, non_adposition_names), (adverb_indices, adverb_names))


def _find_next_group_word(first_words: Nodes, last_words: Nodes) -> Nodes:
    """Return the word that continues each group after `last_words`, skipping a split article, fragment or modifier."""
    candidates = last_words.next
    is_skipped = is_split_article(candidates) | candidates.has_role(Role.WORD_FRAGMENT)
    candidates = candidates.replace_where(is_skipped, candidates.next)
    has_parent_in_group = ~candidates.parent.precedes(first_words) & candidates.parent.precedes(candidates)
    is_inner_hyphen = (
        candidates.has_class(WordClass.PUNCTUATION)
        & candidates.next.has_role(Role.FIXED)
        & candidates.next.parent.is_same(first_words)
    )
    adjacent_words = candidates.keep_where((candidates.has_role(Role.FIXED) & has_parent_in_group) | is_inner_hyphen)
    # A word of the group that follows the object is the second part of a circumposition.
    fixed_words = first_words.tree.select_by_role(Role.FIXED)
    distant_words = fixed_words[~fixed_words.previous.is_in(fixed_words + fixed_words.parent)]
    distant_words = first_words.find_first_child(
        distant_words[~distant_words.previous.has_class(WordClass.CONJUNCTION)]
    )
    is_resumed = first_words.has_role(Role.MARKER) & last_words.precedes(distant_words)
    return adjacent_words.fill_missing(
        distant_words.keep_where(is_resumed & distant_words.precedes(first_words.parent))
    )


def _spell_nonfinal_words(words: Nodes) -> Column:
    """Return the spelling of each word inside a group's name.

    A form that the next word determines is kept: "во время", "d'après", "au sein de". Any other form is normalised.
    """

    def spell_word(language: Language, form: str, lemma: str) -> str:
        form, lemma = language.to_lowercase(form), language.to_lowercase(lemma)
        is_euphonic = form[:-1] == lemma or form.endswith(("'", "-")) or language.is_contraction(form)
        return form if is_euphonic else get_preposition_name(language, form, lemma)

    return words.map_to_strings(spell_word, get_surface_form(words), _get_lemma_or_form(words))


def _get_lemma_or_form(words: Nodes) -> Column:
    """Return the lemma of an uninflected word, and otherwise the form: "according" must not become "accord".

    A lemma that also covers an adjacent word of the group is ignored, since the name would repeat that word.
    """

    def select_spelling(form: str, lemma: str, previous_form: str, next_form: str) -> str:
        letters = re.sub(r"[\s_+-]", "", lemma.lower())
        pairs = (previous_form + form, form + next_form)
        covers_neighbour = letters != form.lower() and any(pair.lower() in letters for pair in pairs)
        return form if covers_neighbour else lemma

    uninflected_indices = find_true_indices(words.has_original_class(WordClass.ADPOSITION, WordClass.CONJUNCTION))
    uninflected = words[uninflected_indices]
    columns = (uninflected.form, uninflected.lemma, uninflected.previous.form, uninflected.next.form)
    spellings = map_combinations(select_spelling, *(column.compact() for column in columns))
    return words.form.compact().replace_rows((uninflected_indices, spellings))


@lru_cache(1 << 12)
def _join_group_name(language: Language, prefix: str, last_word: str) -> str:
    """Return the canonical name of the group. Both "auf Grund von" and "auf Grund des" are named "aufgrund"."""
    if last_word == language.genitive_preposition:
        prefix_name = language.normalize_spelling(prefix.strip())
        if prefix_name in language.variants:
            return prefix_name
    name = language.normalize_spelling(_REDUNDANT_SPACE.sub("", f"{prefix} {last_word}".strip()))
    return language.to_lowercase(language.get_canonical_name(name))
