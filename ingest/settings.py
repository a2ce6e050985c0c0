"""The options of an ingest, once they are validated."""

from dataclasses import dataclass, field

from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.ingest.grammar.language import Lexicon
from prepdb.ingest.sources.layouts import Layout
from prepdb.ingest.sources.parser import ParserInfo


@dataclass(frozen=True)
class IngestSettings:
    """The options of one ingest. A layout, scheme or language of None is detected for each file."""

    corpus: str
    encoding: str = "utf-8"
    layout: Layout | None = None
    scheme: str | None = None
    strict: bool = False
    language: str | None = None
    parser: ParserInfo | None = None
    lexicon: Lexicon = field(default_factory=dict)
    limits: Limits = DEFAULT_LIMITS
