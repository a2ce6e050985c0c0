"""Rules that determine a word's lexeme, which is the string under which it is counted."""

import re
from functools import lru_cache

from prepdb.ingest.conll.arrays import IntArray
from prepdb.ingest.conll.column import Column, map_combinations
from prepdb.ingest.grammar.decorators import cache_per_tree
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.language import Language
from prepdb.ingest.grammar.rules.links import find_name_end, find_particle
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.text_search import find_rows_equal_to, find_rows_matching
from prepdb.ingest.grammar.tree import Nodes, Tree

# The zero-width joiner and non-joiner are not removed, because they are orthographic in Persian and Hindi.
_INVISIBLE_CHARACTER_REPLACEMENTS = dict.fromkeys("\ufeff\u200b\u2060\u00ad\u200e\u200f", "")
# These placeholders can also be real lemmas.
_AMBIGUOUS_PLACEHOLDERS = ("unknown", "UNKNOWN", "Unknown", "NULL")
_PLACEHOLDER_LEMMAS = (
    *_AMBIGUOUS_PLACEHOLDERS,
    *("", "_", "__", "-", "--", "?", "???"),
    *("<unknown>", "<UNKNOWN>", "<unk>", "<UNK>", "[UNK]", "UNK", "<none>"),
    *("@card@", "@ord@", "-PRON-", "*LOWER*"),
)
# A neural lemmatiser can emit a token of its own vocabulary, such as <SOS>, as a lemma or inside one.
_SENTINEL = re.compile(r"<[A-Za-z/_]+>|\[[A-Z]{3,}\]")
# A dictionary's number for one of several homographs: "en1", "stát-2_^(gloss)", "cum#2", "sum(1)", "ad²".
_HOMOGRAPH_NUMBER = re.compile(r"[-_#^./(]*[0-9¹²³⁴-⁹₁-₉]{1,3}\)?(?:_[\^;:,].*)?$")
_AMBIGUOUS_LEMMA = rf"\||{_SENTINEL.pattern}|[\pL\pM]{_HOMOGRAPH_NUMBER.pattern}"
_AMBIGUOUS_LEMMA_CHARACTERS = "|<[0123456789¹²³⁴⁵⁶⁷⁸⁹₁₂₃₄₅₆₇₈₉"  # Each match of the pattern contains one of these.
_MIN_STEM_LENGTH = 3
_MIN_PREFIX_LENGTH = 2
# These characters separate a particle from its verb in a lemma: "an#kommen", "mee_doen".
_PARTICLE_SEPARATORS = "#_+"


def correct_forms(tree: Tree) -> Column:
    """Return all forms without invisible characters, and with the typos corrected that the treebank annotates.

    >>> print_occurrences("\\ufeffIn/_/ADP Ulm/PROPN", "case(Ulm, \\ufeffIn)")
    in > Ulm < -
    >>> print_occurrences("do/due/ADJ/Typo=Yes to/ADP snow/NOUN", "case(snow, do) fixed(do, to)", language="en")
    due to > snow < -
    """

    def correct_typo(form: str, lemma: str, misc: str) -> str:
        if match := re.search(r"CorrectForm=([^|]+)", misc):
            return match[1]
        return form if lemma in _PLACEHOLDER_LEMMAS else lemma

    typos = tree.select_by_mask(tree.words.feats.contains("Typo=Yes"))
    corrections = map_combinations(correct_typo, typos.form, typos.lemma, typos.read_column(tree.words.misc))
    return tree.form.replace_rows((typos.rows, corrections)).replace_substrings(_INVISIBLE_CHARACTER_REPLACEMENTS)


@cache_per_tree
def find_words_without_lemma(tree: Tree) -> Nodes:
    """Return the words whose lemma is a placeholder. The lemma "unknown" is valid for the word "unknown".

    >>> print_occurrences("auf/ADP Firmware/unknown/NOUN", "case(Firmware, auf)")
    auf > Firmware < -
    >>> print_occurrences("into/ADP the/DET unknown/NOUN", "case(unknown, into) det(unknown, the)", language="en")
    into > unknown < -
    """
    words = Nodes(tree, find_rows_equal_to(tree.words.lemma, *_PLACEHOLDER_LEMMAS))
    ambiguous_words = words[words.lemma.compact().is_in(*_AMBIGUOUS_PLACEHOLDERS)]
    real_words = ambiguous_words[ambiguous_words.has_form_matching("(?i)^(unknowns?|null)$")]
    return words[~words.is_in(real_words)]


def clean_lemmas(tree: Tree) -> Column:
    """Return all lemmas without homograph numbers and later alternatives. A placeholder is replaced by the form.

    >>> print_occurrences("für/ADP Reiche/Reich|Reiche/NOUN", "case(Reiche, für)")
    für > Reich < -
    >>> print_occurrences("en/en1/ADP mars/mars-2/NOUN", "case(mars, en)", language="fr")
    en > mars < -
    >>> print_occurrences("mit/ADP Eulen/<SOS>/NOUN", "case(Eulen, mit)")
    mit > Eulen < -
    >>> print_occurrences("în/ADP oraş/NOUN", "case(oraş, în)", language="ro")
    în > oraș < -
    """
    unlemmatized_words = find_words_without_lemma(tree)
    ambiguous_words = Nodes(tree, find_rows_matching(tree.lemma, _AMBIGUOUS_LEMMA, _AMBIGUOUS_LEMMA_CHARACTERS))
    selected_lemmas = ambiguous_words.map_to_strings(_select_lemma, ambiguous_words.form, ambiguous_words.lemma)
    lemmas = tree.lemma.replace_rows(
        (unlemmatized_words.rows, unlemmatized_words.form), (ambiguous_words.rows, selected_lemmas)
    )
    for language_index, language in enumerate(tree.languages):
        if language.lemma_replacements:
            rows = find_true_indices(tree.language_index == language_index)
            lemmas = lemmas.replace_rows((rows, lemmas.take(rows).replace_substrings(language.lemma_replacements)))
    return lemmas.replace_substrings(_INVISIBLE_CHARACTER_REPLACEMENTS)


@lru_cache(1 << 16)  # Some lemmatisers number almost every lemma.
def _select_lemma(language: Language, form: str, lemmas: str) -> str:
    particles = language.verb_particles
    if lemmas.partition("|")[0] in particles and lemmas.endswith("n") and form not in particles:
        return lemmas.replace("|", "#")  # In "an|fangen", the bar separates a particle, not two alternatives.
    lemma = next((lemma for lemma in lemmas.split("|") if lemma not in _PLACEHOLDER_LEMMAS), form)
    if _SENTINEL.search(lemma) and not _SENTINEL.search(form):
        return form
    if any(map(str.isdigit, form)):
        return lemma
    stem = _HOMOGRAPH_NUMBER.sub("", lemma)
    return stem if any(map(str.isalpha, stem)) else lemma


@lru_cache(1 << 12)
def get_preposition_name(language: Language, form: str, lemma: str) -> str:
    """Return the normalised `lemma`, which resolves elision and typos, or `form` if `language` lists or prefers it.

    >>> print_occurrences("beym/APPRART Feste/Fest/NN", "nk(beym, Feste)")
    bei > Fest < -
    >>> print_occurrences("Gott/NN willen/Wille/APPO", "nk(willen, Gott)")
    willen > Gott < -
    >>> print_occurrences("SENİN/sen/PRON İÇİN/_/ADP", "case(SENİN, İÇİN)", language="tr")
    için > sen < -
    >>> print_occurrences("am/ADP y/DET llyfr/NOUN", "case(llyfr, am) det(llyfr, y)", language="cy")
    am > llyfr < -
    """
    if language.prefers_form or language.has_nonstandard_spelling(form) or is_derived_by_prefix(form, lemma):
        return language.normalize_spelling(form)
    return language.normalize_spelling(lemma.partition("+")[0] or lemma)


def is_derived_by_prefix(form: str, lemma: str) -> bool:
    """Return whether `lemma` is only the stem to which `form` adds a prefix. The prefix can change its first letter.

    >>> print_occurrences("Menurut/turut/ADP guru/NOUN", "case(guru, Menurut)", language="id")
    menurut > guru < -
    >>> print_occurrences("drwy/trwy/ADP ddŵr/dŵr/NOUN", "case(ddŵr, drwy)", language="cy")
    trwy > dŵr < -
    """
    prefix_length = form.lower().find(lemma[1:].lower()) - 1
    return len(lemma) >= _MIN_STEM_LENGTH and prefix_length >= _MIN_PREFIX_LENGTH and form.isalpha()


@cache_per_tree
def compute_lexemes(tree: Tree) -> Column:
    """Return the lexeme of every word. An inflected word that functions as a preposition keeps its form.

    >>> print_occurrences("including/include/VERB/ExtPos=ADP tax/NOUN", "case(tax, including)", language="en")
    including > tax < -
    """
    adpositions = tree.select_by_class(WordClass.ADPOSITION)
    inflected_indices = find_true_indices(
        adpositions.has_original_class(WordClass.VERB, WordClass.NOUN, WordClass.PRONOUN, WordClass.ADJECTIVE)
    )
    lemmas = adpositions.lemma.compact().replace_rows((inflected_indices, adpositions[inflected_indices].form))
    names = adpositions.map_to_strings(get_preposition_name, adpositions.form, lemmas)
    return tree.lemma.replace_rows((adpositions.rows, names))


def get_head_lexeme(words: Nodes) -> Column:
    """Return the lexeme of each object or governor. The head of a proper name has the lexeme of the name's last word.

    >>> print_occurrences(
    ...     "Ida/PROPN Noddack/PROPN aus/ADP Wesel/PROPN", "flat(Ida, Noddack) nmod(Ida, Wesel) case(Wesel, aus)"
    ... )
    aus > Wesel < Noddack
    """
    return find_name_end(words).read_column(compute_lexemes(words.tree))


@lru_cache(1 << 14)
def join_particle_verb(language: Language, form: str, lemma: str, particle: str) -> str:
    """Return the citation form of a particle verb, whether or not `lemma` already contains `particle`.

    `particle` is empty if the verb has no separated particle.

    >>> print_occurrences(
    ...     "doet/mee_doen/VERB mee/ADP aan/ADP spel/NOUN",
    ...     "compound:prt(doet, mee) obl(doet, spel) case(spel, aan)",
    ...     language="nl",
    ... )
    aan > spel < meedoen
    >>> print_occurrences(
    ...     "aan/ADP spel/NOUN meedoen/mee_doen/VERB", "obl(meedoen, spel) case(spel, aan)", language="nl"
    ... )
    aan > spel < meedoen
    """
    particle = language.to_lowercase(particle)
    components = re.split(f"[{_PARTICLE_SEPARATORS} ]", lemma)
    is_lemma_component = len(components) > 1 and particle in components
    is_lemma_prefix = (
        lemma.startswith(particle)
        and not language.to_lowercase(form).startswith(particle)
        and len(lemma) > len(particle) + 1
    )
    is_complete = is_lemma_component or is_lemma_prefix or not particle
    if language.has_prefixed_particles:
        verb = "".join(components) or lemma
        return verb if is_complete else particle + verb
    return lemma if is_complete else f"{lemma} {particle}"


def get_governor_lexeme(governors: Nodes) -> Column:
    """Return the lexeme of each governor, including a verb's particle. This needs no language-specific tags.

    >>> print_occurrences(
    ...     "nimmt/nehmen/VERB am/ADP Fest/NOUN teil/ADP", "obl(nimmt, Fest) case(Fest, am) compound:prt(nimmt, teil)"
    ... )
    an > Fest < teilnehmen
    """
    return get_head_lexeme(governors).compact().replace_rows(_spell_particle_verbs(governors))


@cache_per_tree
def compute_governor_lexemes(tree: Tree) -> Column:
    """Return the result of `get_governor_lexeme` for every word, without a compact dictionary.

    >>> print_dependencies("Ida/NE kommt/kommen/VVFIN an/PTKVZ", "sb(kommt, Ida) svp(kommt, an)")
    subject(ankommen, Ida)
    """
    verbs = tree.select_by_class(WordClass.VERB)
    indices, verb_lexemes = _spell_particle_verbs(verbs)
    return get_head_lexeme(tree.all_words).replace_rows((verbs.rows[indices], verb_lexemes))


def _spell_particle_verbs(words: Nodes) -> tuple[IntArray, Column]:
    """Return the indices of the particle verbs among `words`, and their citation forms."""
    indices = find_true_indices(words.has_class(WordClass.VERB))
    verbs = words[indices]
    lexemes = get_head_lexeme(verbs).compact()
    has_particle = find_particle(verbs).exists | lexemes.matches(f"[{_PARTICLE_SEPARATORS}]")
    verbs = verbs[has_particle]
    particles = find_particle(verbs)
    particle_forms = Column.constant("", len(verbs)).replace_rows(
        (find_true_indices(particles.exists), particles[particles.exists].form)
    )
    return indices[has_particle], verbs.map_to_strings(
        join_particle_verb, verbs.form, lexemes[has_particle], particle_forms
    )
