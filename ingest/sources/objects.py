"""Write parsed Python objects, the TokenLists of `conllu` and the Docs of spaCy, as CoNLL-U."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from prepdb.common.errors import PrepdbError
from prepdb.ingest.sources.files import Source

type ParsedObject = Any  # a conllu.TokenList or a spacy.tokens.Doc

_SOURCE_PATH = "Python objects"
_SOURCE_NAME = "objects"


class IngestArguments(NamedTuple):
    """What the user has passed to `ingest`.

    Attributes:
        paths: The files, directories, archives and globs.
        object_source: The CoNLL-U of all parsed objects, or None if there are none.
        languages: The language codes of the spaCy Docs among them.
    """

    paths: list[str]
    object_source: Source | None
    languages: set[str]


def spool_objects(arguments: Iterable[Any], spool_path: Path) -> IngestArguments:
    """Separate the paths in `arguments` from the parsed objects, which are written to `spool_path` one at a time."""
    paths, languages = [], set()
    with spool_path.open("w", encoding="utf-8", errors="replace") as spool:
        for item in _flatten_arguments(arguments, depth=0):
            if isinstance(item, str | os.PathLike):
                paths.append(os.fspath(item))
            elif _is_spacy_doc(item):
                languages.add(item.lang_)
                spool.write(_format_document(item))
            else:
                spool.write(_format_token_list(item))
    size = spool_path.stat().st_size
    source = Source(_SOURCE_PATH, _SOURCE_NAME, size, signature=None, spool_path=spool_path) if size else None
    return IngestArguments(paths, source, languages)


def format_spacy_sentences(document: Any) -> str:
    """Return the sentences of a spaCy Doc as CoNLL-U. Tokens that are only whitespace are omitted."""
    lines = []
    for sentence in document.sents:
        tokens = [token for token in sentence if not token.is_space]
        positions = {token.i: position for position, token in enumerate(tokens, 1)}
        if not tokens:
            continue
        lines.append(f"# text = {_collapse_whitespace(sentence.text)}")
        for token in tokens:
            head = positions.get(token.head.i) if token.head.i != token.i else 0
            if head is None:
                head = next((positions[ancestor.i] for ancestor in token.ancestors if ancestor.i in positions), 0)
            has_space_after = token.whitespace_ or token.i + 1 == len(document) or token.nbor().is_space
            cells = (
                str(positions[token.i]),
                token.text,
                token.lemma_,
                token.pos_,
                token.tag_,
                str(token.morph),
                str(head),
                token.dep_,
                "_",
                "_" if has_space_after else "SpaceAfter=No",
            )
            lines.append("\t".join(_collapse_whitespace(cell) or "_" for cell in cells))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _flatten_arguments(arguments: Iterable[Any], depth: int) -> Iterator[Any]:
    for item in arguments:
        if isinstance(item, str | os.PathLike) or _is_spacy_doc(item) or _is_token_list(item):
            yield item
        elif depth == 0 and isinstance(item, Iterable) and not isinstance(item, bytes | dict):
            yield from _flatten_arguments(item, depth + 1)
        else:
            raise PrepdbError(
                f"ingest takes paths, conllu TokenLists and spaCy Docs, or iterables of them, "
                f"not {type(item).__name__}."
            )


def _is_spacy_doc(item: object) -> bool:
    return hasattr(item, "has_annotation") and hasattr(item, "sents")


def _is_token_list(item: object) -> bool:
    return isinstance(item, list) and hasattr(item, "to_tree")


def _format_document(document: Any) -> str:
    """Return a spaCy Doc as one document, whose metadata are the texts and numbers in its `user_data`."""
    if len(document) and not document.has_annotation("DEP"):
        raise PrepdbError(
            f"The spaCy Doc {document.text[:40]!r} has no dependency parse. Use a pipeline that has a parser."
        )
    comments = [
        _collapse_whitespace(f"# meta::{key} = {value}")
        for key, value in document.user_data.items()
        if isinstance(key, str) and isinstance(value, str | int | float)
    ]
    sentences = format_spacy_sentences(document)
    return "\n".join(["# newdoc", *comments, sentences]) if sentences else ""


def _format_token_list(sentence: Any) -> str:
    """Return a TokenList with the ten columns of CoNLL-U. Any other field becomes a key in MISC."""
    from conllu import Token, TokenList
    from conllu.exceptions import ParseException
    from conllu.parser import DEFAULT_FIELDS

    def convert_token(token: Token) -> Token:
        extra_fields = {key: value for key, value in token.items() if key not in DEFAULT_FIELDS and value is not None}
        fields = {name: token.get(name) for name in DEFAULT_FIELDS}
        if extra_fields and not isinstance(fields["misc"], str):
            fields["misc"] = {**(fields["misc"] or {}), **{key: str(value) for key, value in extra_fields.items()}}
        return Token(fields)

    metadata = {
        key: None if value is None else _collapse_whitespace(str(value))
        for key, value in sentence.metadata.items()
        if key != "global.columns"
    }
    try:
        return TokenList(list(map(convert_token, sentence)), metadata).serialize() if sentence else ""  # type: ignore[arg-type]
    except ParseException as error:
        raise PrepdbError(f"A TokenList cannot be written as CoNLL-U: {error}. Correct that field.") from None


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
