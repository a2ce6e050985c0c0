"""The words of the reference implementation in oracle.py: how they are read, classified and spelled."""

import re
import tomllib
import unicodedata
from functools import cached_property

import conllu

from support.paths import ROOT

LANGUAGE_DIRECTORY = ROOT / "ingest/grammar/languages"
PLACEHOLDER_LEMMAS = {"", "_", "-", "--", "unknown", "<unknown>", "@card@", "-PRON-"}
NOUN_TAGS = ("NOUN", "PROPN")
NOMINAL_TAGS = (*NOUN_TAGS, "PRON", "NUM")
VERB_TAGS = ("VERB", "AUX")
STTS_PREPOSITION_TAGS = ("APPR", "APPRART", "APPO")
CONJUNCTION_TAGS = ("KOKOM", "KON", "KOUS", "CC")
NON_PREPOSITION_LABELS = ("mark", "fixed", "flat", "compound", "goeswith", "reparandum")


class Language:
    def __init__(self, code):
        path = LANGUAGE_DIRECTORY / f"{code}.toml"
        self.settings = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        variants, contractions = self.settings.get("variants", {}), self.settings.get("contractions", {})
        self.variants = {form.lower(): name for name, forms in variants.items() for form in forms}
        self.contractions = {form: name for name, forms in contractions.items() for form in forms.split()}

    def get_word_list(self, key):
        return self.settings.get(key, "").split()

    def to_lowercase(self, text):
        for character, replacement in {"’": "'", "İ": "i", **self.settings.get("character_replacements", {})}.items():
            text = text.replace(character, replacement)
        return text.lower()

    def normalize_spelling(self, text):
        text = self.to_lowercase(text).strip("-") or text
        return self.variants.get(text) or self.contractions.get(text, text)


class Word:
    def __init__(self, token, language):
        self.language = language
        self.id, self.upos, self.xpos, self.deprel = token["id"], token["upos"], token["xpos"], token["deprel"]
        self.label = self.deprel.split(":")[0]
        self.feats = (token["feats"] or {}) | (token["misc"] or {})
        self.form, lemma = token["form"], token["lemma"].split("|")[0]
        if self.feats.get("Typo") == "Yes":
            self.form = self.feats.get("CorrectForm") or (self.form if lemma in PLACEHOLDER_LEMMAS else lemma)
        self.lemma = self.form if lemma in PLACEHOLDER_LEMMAS and self.form.lower() != "unknown" else lemma
        if re.search("<[A-Z]+>", self.lemma) and "<" not in self.form:
            self.lemma = self.form
        if not any(character.isdigit() for character in self.form):
            self.lemma = re.sub(r"(?<=[^\W\d_])[-_#]?\d+$", "", self.lemma)
        self.lemma = self.lemma.translate(str.maketrans(language.settings.get("lemma_replacements", {})))
        self.is_proper_noun = self.upos == "PROPN" or self.xpos == "NE"

        # `build_words` sets these attributes.
        self.children = []
        self.head = self.next = self.contraction = None
        self.is_split_article = False

    def get_children(self, *labels):
        return [child for child in self.children if child.label in labels or child.deprel in labels]

    def is_listed(self, key):
        """Return whether the form is in the word list `key` of the language file."""
        word_list = self.language.get_word_list(key)
        return self.language.to_lowercase(self.form) in word_list or self.normalized_form in word_list

    @cached_property
    def normalized_form(self):
        return self.language.normalize_spelling(self.form)


def parse_sentences(text, language_code):
    """Return each sentence of the CoNLL-U `text` as a list of words."""
    language = Language(language_code)
    return [build_words(tokens, language) for tokens in conllu.parse(unicodedata.normalize("NFC", text))]


def build_words(tokens, language):
    words = {token["id"]: Word(token, language) for token in tokens if isinstance(token["id"], int)}
    for token in tokens:
        if word := words.get(token["id"]):
            word.head, word.next = words.get(token["head"]), words.get(word.id + 1)
            if word.head:
                word.head.children.append(word)
        elif token["id"][1] == "-":
            first_word, second_word = words[token["id"][0]], words[token["id"][0] + 1]
            if first_word.upos == "ADP" and second_word.upos == "DET":
                first_word.contraction = token["form"]
                second_word.is_split_article = True
    for word in words.values():
        has_following_nominal_head = word.head and word.head.id > word.id and word.head.upos in NOMINAL_TAGS
        if (word.upos, word.label) == ("ADP", "dep") and has_following_nominal_head:
            word.label = "case"
    return list(words.values())


def is_particle(word):
    if not word.head or word.head.upos not in VERB_TAGS:
        return False
    if word.label in ("mark", "case"):
        precedes_infinitive = word.next and word.next.upos in VERB_TAGS  # An example is "gehen zu können".
        is_known_particle = word.xpos == "PTKVZ" or word.is_listed("verb_particles")
        return word.id > word.head.id and not precedes_infinitive and is_known_particle
    is_clitic = word.upos == "PRON" or (word.upos == "PART" and word.id < word.head.id)
    return word.deprel == "compound:prt" and (not is_clitic or word.is_listed("verb_particles"))


def is_adposition(word):
    """Return whether `word` is tagged as an adposition, or has an annotation that is equivalent to that tag."""
    if word.feats.get("ExtPos") == "ADP" or (word.upos == "ADP" and word.xpos not in CONJUNCTION_TAGS):
        return not is_particle(word)
    is_case_particle = word.upos == "PART" and word.language.settings.get("has_case_particles", False)
    is_mistagged = word.upos in ("SCONJ", "PART", "ADV") and word.is_listed("gerund_prepositions")
    is_deverbal = word.upos == "VERB" and not (word.next and word.next.label == "case" and word.next.head is word.head)
    return word.label == "case" and (
        word.xpos in STTS_PREPOSITION_TAGS or is_case_particle or is_mistagged or is_deverbal
    )


def is_preposition(word):
    if word.get_children("fixed"):
        return word.label == "case"  # A fixed group without an object is an idiom, such as "of course".
    return is_adposition(word) and word.label not in NON_PREPOSITION_LABELS


def is_pronominal_adverb(word):
    """Return whether `word` is like "darauf", which is a separate kind of occurrence and is not counted."""
    prefixes = word.language.get_word_list("pronominal_adverb_prefixes")
    suffixes = word.language.get_word_list("pronominal_adverb_suffixes")
    return any(word.form.lower() == prefix + suffix for prefix in prefixes for suffix in suffixes)


def get_lexeme(word):
    """Return the lemma of `word`, or its normalised form if it is an adposition whose form is more reliable."""
    if not is_adposition(word):
        return word.lemma
    language = word.language
    has_nonstandard_spelling = word.normalized_form != language.to_lowercase(word.form)
    is_inflected = word.upos in ("VERB", "NOUN", "PRON", "ADJ")
    if language.settings.get("prefers_form") or has_nonstandard_spelling or is_inflected:
        return word.normalized_form
    return language.normalize_spelling(word.lemma)


def get_preposition_name(word):
    """Return the name of a preposition. In a fixed group such as "fino alla", only the last word is normalised."""
    language = word.language
    *leading_words, last_word = [word, *(child for child in word.get_children("fixed") if not child.is_split_article)]
    spellings = [language.to_lowercase(member.contraction or member.form) for member in leading_words]
    spellings.append(get_lexeme(last_word) if is_adposition(last_word) else last_word.normalized_form)
    return language.normalize_spelling(re.sub(r"(?<=['ぁ-鿿]) ", "", " ".join(spellings)))


def get_head_lexeme(word):
    """Return the lexeme of an object or governor: the last word of a proper name, or a verb with its particle."""
    name_words = [child for child in word.get_children("flat") if child.is_proper_noun]
    if word.is_proper_noun and name_words:
        return get_head_lexeme(name_words[-1])
    if word.upos not in VERB_TAGS:
        return word.lemma
    particle = next((word.language.to_lowercase(child.form) for child in word.children if is_particle(child)), "")
    if word.language.settings.get("has_prefixed_particles"):
        verb = re.sub("[_#+]", "", word.lemma)
        return verb if verb.startswith(particle) and not word.form.startswith(particle) else particle + verb
    return f"{word.lemma} {particle}".strip()
