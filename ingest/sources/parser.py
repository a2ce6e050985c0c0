"""Parse paragraphs to CoNLL-U with a spaCy pipeline. These functions run on workers, which each load it once."""

import gzip
import json
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from prepdb.common.errors import PrepdbError
from prepdb.ingest.sources.objects import format_spacy_sentences

_EXCLUDED_COMPONENTS = ["ner", "entity_linker", "entity_ruler", "spancat", "textcat", "textcat_multilabel"]
_PARAGRAPHS_PER_BATCH = 64


class ParserInfo(NamedTuple):
    """The description of a spaCy pipeline.

    Attributes:
        model: The package name or directory that spaCy loads.
        name: The display name, with the versions of the pipeline and of spaCy.
        identity: A string that is equal for pipelines that produce the same parses.
        language: The code of the pipeline's language.
    """

    model: str
    name: str
    identity: str
    language: str


def describe_parser(model: str) -> ParserInfo:
    """Load `model` and return its description. Raise PrepdbError if it has no dependency parser."""
    nlp = _load_pipeline(model)
    if not nlp("a b").has_annotation("DEP"):
        raise PrepdbError(
            f"The spaCy pipeline {model} has no dependency parser. Choose one that does, such as de_core_news_md."
        )
    from spacy import about

    name = f"{nlp.meta['lang']}_{nlp.meta['name']} {nlp.meta['version']}"
    training_hash = xxhash.xxh3_64_hexdigest(json.dumps(nlp.meta.get("performance")).encode())
    return ParserInfo(
        model, name=f"{name}, spaCy {about.__version__}", identity=f"{name} {training_hash}", language=nlp.lang
    )


def parse_paragraphs(model: str, paragraph_lists: list[list[str]]) -> list[bytes]:
    """Return the gzip-compressed CoNLL-U of each list of paragraphs."""
    texts = (text for paragraphs in paragraph_lists for text in paragraphs)
    documents = _load_pipeline(model).pipe(texts, batch_size=_PARAGRAPHS_PER_BATCH)
    parses = (f"# newpar\n{format_spacy_sentences(document)}" for document in documents)
    return [
        gzip.compress("".join(islice(parses, len(paragraphs))).encode(), compresslevel=1)
        for paragraphs in paragraph_lists
    ]


@cache
def _load_pipeline(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise PrepdbError("--parser needs spaCy. Install prepdb with its `parse` extra.") from None
    try:
        return spacy.load(model, exclude=_EXCLUDED_COMPONENTS)
    except Exception as error:  # Each pipeline component raises different exception types.
        if spacy.util.is_package(model) or Path(model).exists():
            raise PrepdbError(f"The spaCy pipeline {model} cannot be loaded. Reinstall it. {error}") from None
        raise PrepdbError(
            f"There is no spaCy pipeline {model}. Specify its directory, or run: python -m spacy download {model}"
        ) from None
