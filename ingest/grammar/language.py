"""Language-specific data from languages/*.toml. The defaults are the neutral rules, for languages without a file."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from prepdb.common.errors import PrepdbError

UNDETERMINED = "und"

_LANGUAGE_DIRECTORY = Path(__file__).with_name("languages")
# These replacements apply to every language. `str.lower` would turn the dot of İ into a separate combining mark.
_COMMON_CHARACTER_REPLACEMENTS = {"İ": "i", "i\u0307": "i"} | dict.fromkeys("’ʼ´`", "'")
_DETECTION_FIELDS = ("aliases", "distinctive_tags", "function_words")
_STRIPPED_PUNCTUATION = '›‹»«„“”"‚‘()[]*_-–—'


class LexiconEntry(NamedTuple):
    """A row of a user's lexicon. The field names are the column names of the stored lexicon."""

    kind: str  # One of "variant", "unit", "preposition" and "withdrawn".
    written: str
    name: str


# The entries of each language code.
type Lexicon = Mapping[str, tuple[LexiconEntry, ...]]


class MultiwordKind(Enum):
    """How the words of a multiword expression are counted."""

    IDIOM = auto()  # None of the words is a preposition.
    FIXED = auto()  # The words are one preposition in schemes that have no label for fixed groups.
    VARIANT = auto()  # The words are one preposition.
    UNIT = auto()  # The words count individually, and also together as a complex preposition.


class Multiword(NamedTuple):
    words: tuple[str, ...]  # Each word is a result of `Language.normalize_spelling`.
    name: str
    kind: MultiwordKind


@dataclass(frozen=True, eq=False)
class Language:
    """The data of one language. The fields are the keys of its TOML file, which stores a set as space-separated words.

    Identification:
        aliases: Further codes that `--language` accepts.
        function_words: The most frequent function words, in lower case.
        distinctive_tags: The part-of-speech tags that only corpora of this language use.
        script_pattern: A regular expression for the letters that only this language uses.

    Spelling:
        character_replacements: The substitutions that are applied before a word is converted to lower case.
        lemma_replacements: The substitutions that unify two encodings of a letter in the lemma of any word.
        prefers_form: Whether prepositions are counted by form instead of lemma. This suits languages whose
            prepositions do not inflect, since lemmatisers turn "willen" into "Wille".
        contractions: For each preposition, its space-separated contractions with an article.
        partitives: The contractions that can also be plain articles.
        variants: For each preposition, its alternative spellings.

    Grammar:
        has_case_particles: Whether adpositions may be tagged PART.
        has_prefixed_particles: Whether a particle verb is cited like "ankommen" rather than like "give up".
        verb_particles: The verb particles that parsers mistake for prepositions.
        allows_stranding: Whether a preposition without an object may find it in the governing clause.
        pronominal_adverb_prefixes: The pronominal elements of pronominal adverbs, such as "dar" in "darauf".
        pronominal_adverb_suffixes: The prepositions of pronominal adverbs, such as "auf" in "darauf".
        locative_pronouns: The pronominal elements that can be separated from their preposition: "er … op".
        reflexive_pronouns: The pronouns that are reflexive even if no tag or feature says so.
        conjunctions: The words that are never prepositions, although Penn tags do not distinguish them.
        gerund_prepositions: The prepositions that are tagged as conjunctions before a gerund.
        infinitive_markers: The words that are not prepositions when their object is a verb.
        comparison_markers: The words that are not prepositions in a comparison.
        unambiguous_comparison_markers: The comparison markers that imply a comparison in any context.
        stacking_prepositions: The prepositions that can precede another preposition.

    Case:
        declension: The paradigm cells of forms and endings. de.toml describes the format.
        has_declined_prepositions: Whether the case feature of a preposition is its own, not the one that it governs.
        genitive_pronouns: The determiners that are genitive whatever the case of their noun.
        genitive_postpositions: The adpositions that govern the genitive when they follow their object.
        non_genitive_prepositions: The prepositions that never govern the genitive.
        non_accusative_prepositions: The prepositions that never govern the accusative.

    Syntax tables:
        determiners: The space-separated forms of each determiner type. The first form of the types "definite" and
            "indefinite" is the lexeme of all their forms.
        contracted_determiners: For each determiner, a regular expression for the contractions that contain it.
        passive_auxiliaries: The forms of the auxiliary that forms the passive, if some scheme does not label passives.
        negations: The words that negate a clause or phrase. Without this list, the annotation decides.
        subject_control_verbs: The lexemes whose infinitive shares their subject even if they have an object.

    Multiword expressions:
        genitive_preposition: The preposition that a genitive can replace: "im Rahmen von", "im Rahmen des".
        idioms: The expressions that contain no preposition.
        fixed_expressions: The expressions that the language's UD treebanks label `fixed`.
        units: The complex prepositions, each in the format "name | alternative spelling".

    `lexicon_entries` comes from the user's lexicon, not from the TOML file.
    """

    code: str
    name: str = ""

    aliases: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    distinctive_tags: frozenset[str] = frozenset()
    script_pattern: str = ""

    character_replacements: Mapping[str, str] = field(default_factory=dict)
    lemma_replacements: Mapping[str, str] = field(default_factory=dict)
    prefers_form: bool = False
    contractions: Mapping[str, str] = field(default_factory=dict)
    partitives: frozenset[str] = frozenset()
    variants: Mapping[str, list[str]] = field(default_factory=dict)

    has_case_particles: bool = False
    has_prefixed_particles: bool = False
    verb_particles: frozenset[str] = frozenset()
    allows_stranding: bool = False
    pronominal_adverb_prefixes: frozenset[str] = frozenset()
    pronominal_adverb_suffixes: frozenset[str] = frozenset()
    locative_pronouns: frozenset[str] = frozenset()
    reflexive_pronouns: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    gerund_prepositions: frozenset[str] = frozenset()
    infinitive_markers: frozenset[str] = frozenset()
    comparison_markers: frozenset[str] = frozenset()
    unambiguous_comparison_markers: frozenset[str] = frozenset()
    stacking_prepositions: frozenset[str] = frozenset()

    declension: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    has_declined_prepositions: bool = False
    genitive_pronouns: frozenset[str] = frozenset()
    genitive_postpositions: frozenset[str] = frozenset()
    non_genitive_prepositions: frozenset[str] = frozenset()
    non_accusative_prepositions: frozenset[str] = frozenset()

    determiners: Mapping[str, str] = field(default_factory=dict)
    contracted_determiners: Mapping[str, str] = field(default_factory=dict)
    passive_auxiliaries: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    subject_control_verbs: list[str] = field(default_factory=list)

    genitive_preposition: str = ""
    idioms: list[str] = field(default_factory=list)
    fixed_expressions: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)

    lexicon_entries: tuple[LexiconEntry, ...] = ()

    def __str__(self) -> str:
        return self.name or self.code

    def to_lowercase(self, text: str) -> str:
        """Apply the character replacements to `text`, and convert it to lower case."""
        for character, replacement in self.all_character_replacements.items():
            text = text.replace(character, replacement)
        return text.lower()

    def normalize_spelling(self, text: str) -> str:
        """Return `text` in lower case and standard spelling. A contraction is reduced to its preposition."""
        text = self.to_lowercase(text)
        text = text.strip(_STRIPPED_PUNCTUATION) or text
        return self._standard_spellings.get(text) or self._preposition_by_contraction.get(text.replace("'", ""), text)

    def has_nonstandard_spelling(self, form: str) -> bool:
        """Return whether normalisation changes more than the case of `form`, as for a contraction or variant."""
        return self.normalize_spelling(form) != self.to_lowercase(form)

    def is_contraction(self, form: str) -> bool:
        return self.to_lowercase(form).replace("'", "") in self._preposition_by_contraction

    def get_canonical_name(self, text: str) -> str:
        """Return the name under which the preposition or multiword expression `text` is counted."""
        names = {entry.words: entry.name for entry in self.multiwords if entry.kind is not MultiwordKind.IDIOM}
        return names.get(self._tokenize_expression(text)) or self.normalize_spelling(text)

    @cached_property
    def all_character_replacements(self) -> dict[str, str]:
        return {**self.character_replacements, **_COMMON_CHARACTER_REPLACEMENTS}

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """The index of each word that a rule can look up."""
        word_lists: list[Iterable[str]] = [
            *(getattr(self, name) for name in _SET_FIELDS if name not in _DETECTION_FIELDS),
            *(multiword.words for multiword in self.multiwords),
            self.variant_forms,
            self.contracted_forms,
            self.genitive_forms,
            self.lexicon_prepositions,
            self.pronominal_adverbs,
        ]
        words = {word for word_list in word_lists for word in word_list}
        return {word: index for index, word in enumerate(sorted(words))}

    @cached_property
    def pronominal_adverbs(self) -> dict[str, str]:
        """The preposition that each pronominal adverb contains."""
        return {
            prefix + suffix: self.normalize_spelling(suffix)
            for prefix in self.pronominal_adverb_prefixes
            for suffix in self.pronominal_adverb_suffixes
        }

    @cached_property
    def variant_forms(self) -> frozenset[str]:
        """The alternative spellings of all prepositions."""
        return frozenset(self._standard_spellings)

    @cached_property
    def contracted_forms(self) -> frozenset[str]:
        """All contractions, each also with an apostrophe before its last letter: "aufs", "auf's"."""
        return frozenset(
            spelling for form in self._preposition_by_contraction for spelling in (form, f"{form[:-1]}'{form[-1]}")
        )

    @cached_property
    def genitive_forms(self) -> frozenset[str]:
        """The genitive preposition and its contractions."""
        return frozenset([self.genitive_preposition, *self.contractions.get(self.genitive_preposition, "").split()])

    @cached_property
    def lexicon_prepositions(self) -> frozenset[str]:
        """The words that the user's lexicon declares to be prepositions."""
        return frozenset(self.to_lowercase(entry.written) for entry in self._filter_lexicon("preposition"))

    @cached_property
    def multiwords(self) -> list[Multiword]:
        """All multiword expressions. Of two entries with the same words, the later one takes precedence."""
        multiwords = []
        for spelling, name, kind in self._iterate_expressions():
            words = self._tokenize_expression(spelling)
            is_unit = kind is MultiwordKind.UNIT
            if len(words) > 1 or (words and is_unit):
                multiwords.append(Multiword(words, name, kind))
            if is_unit:
                # An annotated fixed group is matched as a single word, by its name.
                multiwords.append(Multiword((self.to_lowercase(name),), name, kind))
            if is_unit and len(words) > 1 and words[-1] == self.genitive_preposition:
                multiwords.append(Multiword(words[:-1], name, kind))
        withdrawn = {self._tokenize_expression(entry.written) for entry in self._filter_lexicon("withdrawn")}
        return [entry for entry in multiwords if not withdrawn & {entry.words, self._tokenize_expression(entry.name)}]

    def _filter_lexicon(self, kind: str) -> list[LexiconEntry]:
        return [entry for entry in self.lexicon_entries if entry.kind == kind]

    def _tokenize_expression(self, text: str) -> tuple[str, ...]:
        """Split `text` at whitespace and after apostrophes, and normalise each word."""
        return tuple(map(self.normalize_spelling, re.findall(r"[^\s']+'?", self.to_lowercase(text))))

    def _iterate_expressions(self) -> Iterator[tuple[str, str, MultiwordKind]]:
        """Yield the spelling, name and kind of each listed expression, in ascending order of precedence."""
        for idiom in self.idioms:
            yield idiom, idiom, MultiwordKind.IDIOM
        for expression in self.fixed_expressions:
            yield expression, expression, MultiwordKind.FIXED
        for unit in self.units:
            spellings = [spelling.strip() for spelling in unit.split("|")]
            for spelling in spellings:
                yield spelling, spellings[0], MultiwordKind.UNIT
        for spelling, name in self._standard_spellings.items():
            yield spelling, name, MultiwordKind.VARIANT
        for entry in self._filter_lexicon("unit"):
            yield entry.written, entry.name, MultiwordKind.UNIT

    @cached_property
    def _preposition_by_contraction(self) -> dict[str, str]:
        """The preposition of each contraction. The keys contain no apostrophes."""
        return {form.replace("'", ""): name for name, forms in self.contractions.items() for form in forms.split()}

    @cached_property
    def _standard_spellings(self) -> dict[str, str]:
        """The standard spelling of each variant, including the changes made by the user's lexicon."""
        pairs = [(spelling, name) for name, spellings in self.variants.items() for spelling in spellings]
        pairs += [(entry.written, entry.name) for entry in self._filter_lexicon("variant")]
        withdrawn = {self.to_lowercase(entry.written) for entry in self._filter_lexicon("withdrawn")}
        return {
            self.to_lowercase(spelling): self.to_lowercase(name)
            for spelling, name in pairs
            if self.to_lowercase(spelling) not in withdrawn
        }


_SET_FIELDS = tuple(definition.name for definition in fields(Language) if isinstance(definition.default, frozenset))


@lru_cache(256)
def load_language(code: str, lexicon_entries: tuple[LexiconEntry, ...] = ()) -> Language:
    """Return the language `code`, extended by `lexicon_entries`. An unknown code has the neutral rules."""
    settings = _read_language_files().get(code, {})
    word_sets: dict[str, Any] = {key: frozenset(settings[key].split()) for key in _SET_FIELDS if key in settings}
    return Language(code, **settings | word_sets, lexicon_entries=lexicon_entries)


def load_known_languages() -> list[Language]:
    return [load_language(code) for code in _read_language_files()]


def resolve_language_code(name: str) -> str:
    """Return the code for the `--language` value `name`, ignoring a region suffix such as that of "de-CH".

    Any code of two or three letters is accepted. Raise PrepdbError for any other value that names no known language.
    """
    key = re.split("[-_]", name.strip().lower())[0]
    for language in load_known_languages():
        if key in (language.code, language.name.lower(), *language.aliases):
            return language.code
    if not re.fullmatch("[a-z]{2,3}", key):
        raise PrepdbError(f"There is no language '{name}'. Pass an ISO 639 code to --language, such as de, en or yo.")
    return key


@cache
def _read_language_files() -> dict[str, dict[str, Any]]:
    """Return the settings of each language code, in the order that breaks ties in language detection.

    neutral.toml has one table for each language that is detected but has no rules.
    """
    paths = sorted(_LANGUAGE_DIRECTORY.glob("*.toml"))
    settings_by_code = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}
    neutral_languages = settings_by_code.pop("neutral")
    preferred_languages = {code: settings_by_code.pop(code) for code in ("de", "en")}
    return preferred_languages | settings_by_code | neutral_languages
