"""The spellings under which the report's search finds a preposition."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from prepdb.ingest.grammar.language import Language, MultiwordKind


def collect_spellings(written_forms: Mapping[str, Sequence[str]], languages: Iterable[Language]) -> dict[str, str]:
    """Return the preposition that each alternative spelling stands for, such as `in` for `im`.

    `written_forms` has every listed preposition, the most frequent first, with its spellings in the corpus. The data
    of `languages` adds those that the corpus lacks, and takes precedence over a lemmatiser's errors.
    """
    pairs = [(spelling, name) for name, spellings in reversed(list(written_forms.items())) for spelling in spellings]
    for language in languages:
        pairs += sorted(_iterate_language_spellings(language))
    return {spelling: name for spelling, name in pairs if name in written_forms and spelling not in written_forms}


def _iterate_language_spellings(language: Language) -> Iterator[tuple[str, str]]:
    yield from language.pronominal_adverbs.items()
    for form in language.contracted_forms | language.variant_forms:
        yield form, language.get_canonical_name(form)
    for multiword in language.multiwords:
        if multiword.kind is not MultiwordKind.IDIOM:
            yield " ".join(multiword.words), multiword.name
