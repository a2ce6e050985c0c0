"""Rules for the case of a preposition's object, both as annotated and as shown by the word forms.

A paradigm cell is a combination of a case with a gender or the plural. The cells that a form is compatible with are
represented as a bit mask, so the masks of the words in a phrase are intersected with `&`.
"""

import re
from functools import cache, lru_cache, partial

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.decorators import Edges, follow_first_edge
from prepdb.ingest.grammar.indexing import decode_values, find_true_indices
from prepdb.ingest.grammar.language import Language
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_CASE_FEATURE = re.compile(r"(?:^|\|)case=([a-z]+)(?:\||$)|(?:^|[|.])(nom|gen|dat|acc|akk)(?:[|.]|$)", re.IGNORECASE)
_CASES = ("Nom", "Gen", "Dat", "Acc")
_GENDERS = ("m", "n", "f", "pl")
_CELLS = [(case, gender) for case in _CASES for gender in _GENDERS]
_ALL_CELLS = (1 << len(_CELLS)) - 1
# Besides a plural, these endings of a German noun can mark the genitive of a name, a weak noun or an archaic dative.
_SINGULAR_CELLS_BY_ENDING = {
    "s": "Gen.m Gen.n Gen.f",
    "n": "Gen.m Dat.m Acc.m Gen.f Dat.f",
    "en": "Gen.m Dat.m Acc.m",
    "e": "Dat.m Dat.n",
}


def get_annotated_case(prepositions: Nodes, objects: Nodes) -> Column:
    """Return the case feature of the preposition, else of the article, else of the object. Parsers only predict it.

    >>> print_occurrences(
    ...     "in/ADP der/der/DET/Case=Dat Stadt/Stadt/NOUN/Case=Gen",
    ...     "case(Stadt, in) det(Stadt, der)",
    ...     columns="object_case",
    ... )
    in > Stadt < -  Dat

    The case of a possessor is ignored, and so is the case in which a postposition is itself declined.

    >>> print_occurrences(
    ...     "etxearen/etxe/NOUN/Case=Gen aurrean/aurrean/ADP/Case=Ine",
    ...     "case(etxearen, aurrean)",
    ...     language="eu",
    ...     columns="object_case",
    ... )
    aurrean > etxe < -  Gen
    """
    feats = prepositions.tree.words.feats
    cases = Column.from_codes(np.arange(len(feats.values) + 1), ["", *map(_parse_case, feats.values.to_pylist())])
    codes = np.zeros(len(prepositions), np.int32)  # The first case, and so the code 0, is the empty string.
    may_be_declined = objects.precedes(prepositions) & ~prepositions.has_language(lambda language: language.declension)
    may_be_declined |= prepositions.has_language(lambda language: language.has_declined_prepositions)
    has_governed_case = prepositions.has_original_class(WordClass.ADPOSITION, WordClass.DETERMINER) & ~may_be_declined
    # Each source overrides the preceding ones.
    for source in (objects, _find_agreeing_determiner(objects), prepositions.keep_where(has_governed_case)):
        source_codes = decode_values(cases.codes[1:], source.feats.codes) * source.exists
        codes = source_codes + codes * (source_codes == 0)
    return Column(codes, cases.values)


def infer_shown_case(prepositions: Nodes, names: Column, objects: Nodes) -> Column:
    """Return the only case that the forms of each phrase permit, or the empty string. The annotated case is ignored.

    >>> print_occurrences(
    ...     "wegen/ADP dem/der/DET Regen/NOUN", "case(Regen, wegen) det(Regen, dem)", columns="shown_case"
    ... )
    wegen > Regen < -  Dat
    >>> print_occurrences(
    ...     "während/ADP der/der/DET/Case=Dat Fahrt/NOUN", "case(Fahrt, während) det(Fahrt, der)", columns="shown_case"
    ... )
    während > Fahrt < -  None
    """
    if not any(language.declension for language in prepositions.tree.languages):
        return Column.constant("", len(prepositions))
    inflection_cells = compute_inflection_cells(prepositions, objects)
    cells = inflection_cells & compute_governable_cells(prepositions, names)

    # The noun's ending is consulted for ambiguous phrases. Without an inflected word, only a genitive ending decides.
    may_be_genitive = (cells & _parse_cells("Gen") != 0) & (cells & _parse_cells("Nom") == 0)
    is_decidable = (inflection_cells != _ALL_CELLS) | may_be_genitive
    is_ambiguous = _CASE_INDEX_BY_MASK.take(cells) == 0
    # After "wegen", "den" is a dative only if the noun can be a dative plural.
    may_be_accusative = (cells == _parse_cells("Dat.pl")) & (inflection_cells & _parse_cells("Acc") != 0)
    # Unlike in "allen Unglücks", the ending in "den Hotels" cannot be a genitive.
    is_ambiguous[may_be_accusative] = ~(
        prepositions[may_be_accusative].next.has_form_matching("^den$")
        & objects[may_be_accusative].has_form_matching("s$")
    )
    indices = find_true_indices(
        is_decidable & is_ambiguous & prepositions.has_language(lambda language: language.declension)
    )
    indices = indices[
        objects[indices].has_class(WordClass.NOUN) & ~prepositions[indices].next.has_class(WordClass.ADPOSITION)
    ]
    nouns = objects[indices]
    noun_features = Column.from_codes(
        nouns.feats.codes, list(map(_extract_noun_features, nouns.feats.values.to_pylist()))
    )
    cells[indices] &= nouns.map_to_integers(compute_noun_cells, nouns.form, nouns.lemma, noun_features)

    has_reliable_object = objects.exists & ~is_likely_postposition(prepositions, objects)
    dative_indices = find_true_indices(
        prepositions.is_listed(lambda language: language.genitive_postpositions) & (cells & _parse_cells("Gen") == 0)
    )
    has_reliable_object[dative_indices] &= ~has_competing_object(prepositions[dative_indices], objects[dative_indices])
    return Column.from_codes(_CASE_INDEX_BY_MASK.take(cells) * has_reliable_object, ["", *_CASES])


def is_likely_postposition(prepositions: Nodes, objects: Nodes) -> BoolArray:
    """Return whether each word probably governs the preceding genitive, although the parser gave it another object.

    >>> print_occurrences(
    ...     "von/ADP Amts/Amt/NOUN wegen/ADP dem/DET Rat/NOUN",
    ...     "case(Amts, von) case(Rat, wegen) det(Rat, dem)",
    ...     columns="shown_case",
    ... )
    von > Amt < -  None
    wegen > Rat < -  None
    """
    is_likely = prepositions.is_listed(lambda language: language.non_accusative_prepositions)
    preceding_words = prepositions[is_likely].previous
    is_likely[is_likely] = (
        ~preceding_words.is_same(objects[is_likely])
        & preceding_words.has_class(WordClass.NOUN)
        & preceding_words.has_form_matching("s$")
        & preceding_words.previous.has_class(WordClass.ADPOSITION)
    )
    return is_likely


def has_competing_object(adpositions: Nodes, objects: Nodes) -> BoolArray:
    """Return whether a phrase on the other side of each adposition may be its real object.

    That is a free genitive before a supposed preposition, or any noun phrase after a supposed postposition.

    >>> print_occurrences(
    ...     "hilft/VERB des/DET Geldes/Geld/NOUN wegen/ADP dem/DET Mann/NOUN",
    ...     "det(Geldes, des) obl(hilft, Geldes) case(Mann, wegen) det(Mann, dem) obl(hilft, Mann)",
    ...     columns="shown_case",
    ... )
    wegen > Mann < hilft  None
    """
    if not len(adpositions):
        return np.zeros(0, bool)
    nouns = adpositions.previous.keep_where(adpositions.previous.has_class(WordClass.NOUN))
    determiners = _find_agreeing_determiner(nouns)
    is_masculine_singular = nouns.has_feature("Gender=Masc") & nouns.has_feature("Number=Sing")
    may_be_genitive = determiners.has_form_matching("es$") & nouns.has_form_matching("[sn]$")
    may_be_genitive |= determiners.has_form_matching("er$") & ~is_masculine_singular
    is_free = ~determiners.previous.has_class(WordClass.NOUN, WordClass.ADPOSITION)
    may_start_phrase = adpositions.next.has_class(
        WordClass.DETERMINER, WordClass.ADJECTIVE, WordClass.ADVERB, WordClass.NOUN, WordClass.NUMERAL
    )
    return np.where(objects.precedes(adpositions), may_start_phrase, may_be_genitive & is_free)


def compute_inflection_cells(prepositions: Nodes, objects: Nodes) -> IntArray:
    """Return the cells of each phrase's contraction, pronoun or determiner, or else of its strongly declined adjective.

    >>> print_occurrences(
    ...     "trotz/ADP starkem/stark/ADJ Regen/NOUN", "case(Regen, trotz) amod(Regen, starkem)", columns="shown_case"
    ... )
    trotz > Regen < -  Dat
    >>> print_occurrences("ins/ADP Haus/NOUN", "case(Haus, ins)", columns="shown_case")
    in > Haus < -  Acc
    """
    # Only the word next to the preposition is used, because parsers often attach more distant words incorrectly.
    postposition_indices = find_true_indices(objects.precedes(prepositions))
    initial_words = prepositions.next.keep_where(prepositions.precedes(objects)).replace_at(
        postposition_indices, _find_agreeing_determiner(objects[postposition_indices])
    )
    is_modifier = initial_words.parent.is_same(objects)
    is_bare = initial_words.is_same(objects) | objects.precedes(prepositions)
    is_adjective = is_modifier & initial_words.has_class(WordClass.ADJECTIVE)
    adjectives = initial_words[is_adjective]
    is_adjective[is_adjective] = adjectives.has_role(Role.ATTRIBUTE) & ~adjectives.has_tag("ADJD")
    sources = {
        "contraction": (prepositions, prepositions.is_listed(lambda language: language.contracted_forms)),
        "pronoun": (objects, is_bare & objects.has_class(WordClass.PRONOUN, WordClass.DETERMINER)),
        "determiner": (initial_words, is_modifier & initial_words.has_class(WordClass.DETERMINER, WordClass.PRONOUN)),
        "adjective": (initial_words, is_adjective),
    }
    cells = np.full(len(prepositions), _ALL_CELLS, np.int32)
    for table_name, (words, is_applicable) in sources.items():
        indices = find_true_indices(is_applicable & (cells == _ALL_CELLS))
        inflected_words = words[indices]
        cells[indices] = inflected_words.map_to_integers(partial(_look_up_declension, table_name), inflected_words.form)
    return cells


def compute_governable_cells(prepositions: Nodes, names: Column) -> IntArray:
    """Return the cells that each preposition can govern.

    Only comparison markers take the nominative, and "in" never takes the genitive, so "in der Stadt" is dative.

    >>> print_occurrences("in/ADP der/DET Stadt/NOUN", "case(Stadt, in) det(Stadt, der)", columns="shown_case")
    in > Stadt < -  Dat
    """

    def get_cells(language: Language, name: str) -> int:
        if name in language.comparison_markers:
            return _ALL_CELLS
        cells = _parse_cells("Dat")
        if name not in language.non_genitive_prepositions:
            cells |= _parse_cells("Gen")
        if name not in language.non_accusative_prepositions:
            cells |= _parse_cells("Acc")
        return cells

    return prepositions.map_to_integers(get_cells, names)


@lru_cache(1 << 16)
def compute_noun_cells(_language: Language, form: str, lemma: str, features: str) -> int:
    """Return the cells that the ending of a German noun permits.

    `features` can only exclude the masculine, or the genitive reading of the ending -s.

    >>> print_occurrences(
    ...     "wegen/ADP der/DET Kinder/Kind/NOUN", "case(Kinder, wegen) det(Kinder, der)", columns="shown_case"
    ... )
    wegen > Kind < -  Gen
    >>> print_occurrences("in/ADP den/der/DET Wald/NOUN", "case(Wald, in) det(Wald, den)", columns="shown_case")
    in > Wald < -  Acc
    """
    form, lemma = form.lower(), lemma.lower()
    ending = form.removeprefix(lemma) if form.startswith(lemma) else None
    plural_cells = _parse_cells("Nom.pl Gen.pl Acc.pl")
    if form.endswith(("n", "s", "a", "i")) or not form[-1:].isalpha():
        plural_cells |= _parse_cells("Dat.pl")
    if ending == "":
        cells = _ALL_CELLS & ~_parse_cells("Dat.pl") | plural_cells
    elif ending == "es" or (ending == "s" and not re.search("[aioy]$|[^ae]u$", lemma) and "Plur" not in features):
        cells = _parse_cells("Gen.m Gen.n")
    elif ending is None and not re.search("[äöü]", form):
        cells = _ALL_CELLS  # The lemma is unreliable, or is the lemma of an adjective.
    else:
        cells = plural_cells | _parse_cells(_SINGULAR_CELLS_BY_ENDING.get(ending or "", ""))
    return cells & ~_parse_cells("Nom.m Gen.m Dat.m Acc.m") if "Gender" in features else cells


@lru_cache(4096)
def _extract_noun_features(feats: str) -> str:
    """Return the features that `compute_noun_cells` uses: an unambiguous non-masculine gender, and the plural."""
    return "|".join(re.findall("Gender=(?:Neut|Fem)(?!,)|Number=Plur", feats))


@follow_first_edge
def _find_agreeing_determiner(tree: Tree) -> Edges:
    """Link a noun to its first determiner that has the case of the noun, unlike a subject or a genitive possessor."""
    determiners = tree.select_by_class(WordClass.DETERMINER)
    determiners = determiners[determiners.has_role(Role.DETERMINER)]
    is_possessor = determiners.is_listed(lambda language: language.genitive_pronouns)
    # Where the language has no such list, the annotation decides.
    is_unlisted = ~determiners.has_language(lambda language: language.genitive_pronouns)
    if is_unlisted.any():
        is_possessive = determiners.has_feature("Poss=Yes") | determiners.label.contains("poss")
        is_possessor |= is_unlisted & is_possessive & determiners.has_feature("Case=Gen")
    determiners = determiners[~is_possessor]
    return determiners.parent, determiners


@lru_cache(1 << 14)
def _look_up_declension(table_name: str, language: Language, form: str) -> int:
    """Return the cells of the first entry that matches `form` in a declension table, or all cells."""
    if table_name == "adjective" and form[:1].isupper() and form.endswith("er"):
        return _ALL_CELLS  # Toponymic adjectives such as "Berliner" do not inflect.
    pattern, cells_by_entry = _compile_declension(table_name, language)
    match = pattern.fullmatch(language.to_lowercase(form))
    return cells_by_entry[match.lastindex - 1] if match and match.lastindex else _ALL_CELLS


@lru_cache(256)
def _compile_declension(table_name: str, language: Language) -> tuple[re.Pattern[str], list[int]]:
    """Return a regular expression with one group for each entry of a declension table, and each entry's cells."""

    def to_pattern(form: str) -> str:
        return f".*{re.escape(form[1:])}" if form.startswith("-") else re.escape(form)

    table = language.declension.get(table_name, {})
    groups = ("|".join(map(to_pattern, forms.split())) for forms in table)
    pattern = re.compile("|".join(f"({group})" for group in groups), re.DOTALL)
    return pattern, [_parse_cells(cell_names) or _ALL_CELLS for cell_names in table.values()]


@cache
def _parse_cells(cell_names: str) -> int:
    """Return the mask for `cell_names` such as "Gen.f Dat". A case without a gender denotes all its cells."""
    names = set(cell_names.split())
    return sum(1 << index for index, (case, gender) in enumerate(_CELLS) if {case, f"{case}.{gender}"} & names)


@lru_cache(4096)
def _parse_case(feats: str) -> str:
    """Return "Dat" for "Case=Dat", "dat|sg" or "Dat". Return the empty string if the case is absent or ambiguous."""
    match = _CASE_FEATURE.search(feats)
    return (match[1] or match[2]).capitalize().replace("Akk", "Acc") if match else ""


def _build_case_index_table() -> IntArray:
    """Return, for each mask, the 1-based index in _CASES of the case that all its cells have, or 0."""
    masks = np.arange(_ALL_CELLS + 1)
    conditions = [(masks > 0) & (masks & ~_parse_cells(case) == 0) for case in _CASES]
    return np.select(conditions, range(1, len(_CASES) + 1)).astype(np.uint8)


_CASE_INDEX_BY_MASK = _build_case_index_table()
