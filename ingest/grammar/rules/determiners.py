"""Rules for the determiner and the number of a noun."""

import re
from functools import lru_cache

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.decorators import Edges, cache_per_tree, follow_first_edge
from prepdb.ingest.grammar.functions import Function, has_label_function
from prepdb.ingest.grammar.indexing import find_true_indices, select_first_true
from prepdb.ingest.grammar.language import Language
from prepdb.ingest.grammar.rules.content_tree import (
    find_content_head,
    find_function_words,
    find_lexical_head,
    find_prepositional_objects,
)
from prepdb.ingest.grammar.rules.objects import find_object
from prepdb.ingest.grammar.rules.spelling import compute_lexemes
from prepdb.ingest.grammar.rules.windows import is_split_article
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import STTS_DETERMINER_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_ARTICLE_TYPES = ("definite", "indefinite")
_NUMBER_FEATURE = re.compile(
    r"(?:^|\|)number(?:\[(?:ctxt|lex)\])?=([a-z]+)(?:\||$)|(?:^|[|.])(sg|pl)(?:[|.]|$)", re.IGNORECASE
)
_NUMBER_ALIASES = {"Sg": "Sing", "Pl": "Plur", "Ptan": "Plur", "Unknown": ""}


@cache_per_tree
def find_determiners(tree: Tree) -> Edges:
    """Return all determiners as (nouns, determiners). An unsplit contraction stands for the article inside it.

    >>> print_dependencies("im/APPRART Haus/NN", "nk(im, Haus)")
    determiner(Haus, der)
    >>> print_dependencies("my/PRON house/NOUN", "nmod:poss(house, my)", language="en")
    determiner(house, my)
    """
    words = tree.select_by_class(WordClass.DETERMINER, WordClass.PRONOUN)
    adjectives = tree.select_by_class(WordClass.ADJECTIVE)  # UD treebanks tag some determiners as adjectives.
    words = (words + adjectives[adjectives.has_tag(STTS_DETERMINER_TAGS)]).sort_unique()
    words = words[~words.is_in(find_function_words(tree)) & ~words.has_role(Role.CONJUNCT | Role.FIXED)]
    nouns = find_content_head(words)
    is_modifier = has_label_function(
        words, Function.MODIFIER, Function.ATTRIBUTE, Function.GENITIVE, Function.POSSIBLE_GENITIVE, Function.NAME
    )
    is_unlabelled_article = ~words.has_role(Role.KNOWN) & words.has_class(WordClass.DETERMINER)
    is_unlabelled_article &= words.parent.has_class(WordClass.NOUN)
    is_prenominal = (is_modifier | is_unlabelled_article) & words.precedes(nouns)
    is_prenominal &= ~words.parent.has_class(WordClass.VERB) & ~words.is_in(find_prepositional_objects(tree))
    is_determiner = (has_label_function(words, Function.DETERMINER) | is_prenominal) & nouns.exists

    contractions, objects = _find_contractions(tree)
    return objects + nouns[is_determiner], contractions + words[is_determiner]


def _find_contractions(tree: Tree) -> Edges:
    """Return the unsplit contractions that contain a determiner, and the nouns that those determine."""
    words = tree.select_by_class(WordClass.ADPOSITION)
    words = words[words.is_listed(lambda language: language.contracted_forms) | words.has_tag("APPRART")]
    words = words[~is_split_article(words.next) & ~words.next.has_role(Role.FIXED)]
    words = words[~words.map_to_strings(_get_contracted_determiner, words.form).is_in("")]
    objects = find_lexical_head(find_object(words.climb_while(lambda nodes: nodes.has_role(Role.FIXED), max_steps=2)))
    return words[words.precedes(objects)], objects[words.precedes(objects)]


@lru_cache(1 << 10)
def _get_contracted_determiner(language: Language, form: str) -> str:
    """Return the determiner inside the contraction `form`, or the empty string."""
    form = language.to_lowercase(form)
    patterns = language.contracted_determiners.items()
    return next((determiner for determiner, pattern in patterns if re.fullmatch(pattern, form)), "")


@follow_first_edge
def find_determiner(tree: Tree) -> Edges:
    """Link a noun to its determiner. Of several, an article, possessive or demonstrative is preferred.

    >>> print_phrases(
    ...     "with/ADP all/DET the/DET snow/NOUN",
    ...     "case(snow, with) det:predet(snow, all) det(snow, the)",
    ...     language="en",
    ...     columns="determiner",
    ... )
    with > snow < -  the
    """
    nouns, determiners = find_determiners(tree)
    order = np.argsort(get_determiner_type(determiners).is_in("other"), kind="stable")
    return nouns[order], determiners[order]


def get_determiner_lexeme(determiners: Nodes) -> Column:
    """Return the lexeme of each determiner. Lemmatisers disagree about articles, so the language file names them.

    >>> print_phrases("mit/APPR dem/die/ART Zug/NN", "pn(mit, Zug) det(Zug, dem)", columns="determiner")
    mit > Zug < -  der
    """
    return determiners.read_column(_compute_determiner_lexemes(determiners.tree)).compact()


@cache_per_tree
def _compute_determiner_lexemes(tree: Tree) -> Column:
    def get_listed_lexeme(language: Language, form: str) -> str:
        if language.to_lowercase(form) in language.genitive_pronouns:
            return language.to_lowercase(form)  # The lemma of "dessen" is that of the article.
        determiner_type = _get_listed_type(language, form)
        return language.determiners[determiner_type].split()[0] if determiner_type in _ARTICLE_TYPES else ""

    determiners, forms = find_determiners(tree)[1], _compute_determiner_forms(tree)
    listed_lexemes = determiners.map_to_strings(get_listed_lexeme, forms)
    contraction_indices = find_true_indices(determiners.has_class(WordClass.ADPOSITION))
    listed_indices = find_true_indices(~listed_lexemes.is_in(""))
    lexemes = determiners.read_column(compute_lexemes(tree)).compact()
    lexemes = lexemes.replace_rows(
        (contraction_indices, forms[contraction_indices]), (listed_indices, listed_lexemes[listed_indices])
    )
    return _expand_to_tree(determiners, lexemes)


def _expand_to_tree(words: Nodes, texts: Column) -> Column:
    """Return a column with a row for each word of the tree. It has `texts` at `words`, and is arbitrary elsewhere."""
    if not len(words):
        return Column.constant("", len(words.tree.words))
    codes = np.zeros(len(words.tree.words), np.int32)
    codes[words.rows] = texts.codes
    return Column(codes, texts.values)


@cache_per_tree
def _compute_determiner_forms(tree: Tree) -> Column:
    """Return the form of each result of `find_determiners`. A contraction is replaced by the determiner inside it."""
    _, determiners = find_determiners(tree)
    indices = find_true_indices(determiners.has_class(WordClass.ADPOSITION))
    contractions = determiners[indices]
    forms = contractions.map_to_strings(_get_contracted_determiner, contractions.form)
    return determiners.form.compact().replace_rows((indices, forms))


@lru_cache(1 << 12)
def _get_listed_type(language: Language, form: str) -> str:
    form = language.to_lowercase(form)
    return next((name for name, forms in language.determiners.items() if form in forms.split()), "")


def get_determiner_type(determiners: Nodes) -> Column:
    """Return the type of each determiner, from the language file or else from its features, tag and label.

    >>> print_phrases(
    ...     "med/ADP min/min/DET/Poss=Yes bil/NOUN",
    ...     "case(bil, med) det(bil, min)",
    ...     language="sv",
    ...     columns="determiner_type",
    ... )
    med > bil < -  possessive
    """
    return determiners.read_column(_compute_determiner_types(determiners.tree))


@cache_per_tree
def _compute_determiner_types(tree: Tree) -> Column:
    _, determiners = find_determiners(tree)
    is_possessive = determiners.has_feature("Poss=Yes") | determiners.has_tag("PPOSAT PRP$ WP$")
    is_article = determiners.has_feature("PronType=Art")
    conditions = {
        "possessive": is_possessive | has_label_function(determiners, Function.GENITIVE),
        "demonstrative": determiners.has_feature("PronType=Dem") | determiners.has_tag("PDAT"),
        "definite": is_article & determiners.has_feature("Definite=Def"),
        "indefinite": is_article & determiners.has_feature("Definite=Ind"),
    }
    codes = select_first_true(enumerate(conditions.values()), default=len(conditions))
    listed_types = determiners.map_to_strings(_get_listed_type, _compute_determiner_forms(tree))
    indices = find_true_indices(~listed_types.is_in(""))
    types = Column.from_codes(codes, [*conditions, "other"]).replace_rows((indices, listed_types[indices]))
    return _expand_to_tree(determiners, types)


def get_number(nouns: Nodes) -> Column:
    """Return the number of each noun from its features, its Penn tag or its determiner, or else the empty string.

    >>> print_phrases("mit/APPR Eulen/Eule/NN/dat|pl|fem", "NK(mit, Eulen)", columns="object_number")
    mit > Eule < -  Plur
    >>> print_phrases("with/IN owls/owl/NNS", "pobj(with, owls)", language="en", columns="object_number")
    with > owl < -  Plur
    """
    feats = nouns.tree.words.feats
    numbers = Column.from_codes(np.arange(len(feats.values)), list(map(_parse_number, feats.values.to_pylist())))
    determiners = find_determiner(nouns)
    # The number of a possessive can be that of the possessor.
    determiners = determiners.keep_where(~get_determiner_type(determiners).is_in("possessive"))
    has_penn_tags = nouns.has_language(lambda language: "VBZ" in language.distinctive_tags)

    def get_annotated_numbers(words: Nodes) -> tuple[BoolArray, Column]:
        word_numbers = numbers.take(words.feats.codes)
        return words.exists & ~word_numbers.is_in(""), word_numbers

    # Each source overrides the preceding ones.
    sources = [
        get_annotated_numbers(determiners),
        (has_penn_tags & nouns.has_tag("NN NNP"), Column.constant("Sing", len(nouns))),
        (nouns.has_tag("NNS NNPS"), Column.constant("Plur", len(nouns))),
        get_annotated_numbers(nouns),
    ]
    return Column.constant("", len(nouns)).replace_rows(
        *((find_true_indices(mask), texts[mask]) for mask, texts in sources)
    )


@lru_cache(4096)
def _parse_number(feats: str) -> str:
    """Return "Plur" for "Number=Plur", "dat|pl" or "Pl". Return the empty string if it is absent or ambiguous."""
    match = _NUMBER_FEATURE.search(feats)
    number = (match[1] or match[2]).capitalize() if match else ""
    return _NUMBER_ALIASES.get(number, number)
