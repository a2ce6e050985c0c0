"""Parse raw text in parallel, caching each chunk's parse until it is ingested, so that an interrupted run resumes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import xxhash

from prepdb.common.errors import PrepdbError
from prepdb.common.executor import Executor
from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.ingest.sources.detection import NotConllError, NoWordsError, RawTextError, WithheldWordsError, detect_layout
from prepdb.ingest.sources.files import Source
from prepdb.ingest.sources.layouts import Layout
from prepdb.ingest.sources.parser import ParserInfo, describe_parser, parse_paragraphs
from prepdb.ingest.sources.raw_text import decode_chunks, split_paragraphs
from prepdb.ingest.sources.streams import SourceOpener, SourceStream

_CHUNK_CHARACTERS = 30_000  # Parsing this much text takes less than a second.


class _TextChunk(NamedTuple):
    paragraphs: list[str]
    cache_path: Path
    source_bytes: int  # This estimate of the chunk's share of its source drives the progress bar.

    @property
    def character_count(self) -> int:
        return sum(map(len, self.paragraphs))


def load_parser(model: str, executor: Executor) -> ParserInfo:
    """Start loading the spaCy pipeline `model` on all workers, and return its description once one has loaded it."""
    if (directory := Path(model).expanduser()).is_dir():
        model = str(directory.resolve())
    futures = [executor.submit(describe_parser, model) for _ in range(executor.worker_count)]
    return futures[0].result()


class RawTextParser:
    """Parses the raw text among an ingest's sources into CoNLL-U files in `cache_directory`.

    Attributes:
        reused_characters: The number of characters whose parse was already in the cache.
    """

    def __init__(
        self,
        parser: ParserInfo,
        executor: Executor,
        cache_directory: Path,
        encoding: str,
        layout: Layout | None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self._parser = parser
        self._executor = executor
        self._cache_directory = cache_directory
        self._encoding = encoding
        self._layout = layout
        self._read_bytes = limits.max_line_bytes
        self._cache_paths_by_source: dict[str, list[Path]] = {}
        self.reused_characters = 0

    def parse_sources(self, sources: list[Source], advance_progress: Callable[[int], None]) -> list[Source]:
        """Return `sources`, with `parse_paths` and `size` of each raw text source referring to its parses."""
        batches = _batch_by_characters(
            self._skip_cached_chunks(self._read_chunks(sources), advance_progress),
            count_characters=lambda chunk: chunk.character_count,
        )
        tasks = (
            (batch, self._executor.submit(parse_paragraphs, self._parser.model, [chunk.paragraphs for chunk in batch]))
            for batch in batches
        )
        for batch, parses in self._executor.collect_results(tasks):
            for chunk, conllu in zip(batch, parses, strict=True):
                self._write_cache_file(chunk.cache_path, conllu)
                advance_progress(chunk.source_bytes)
        return [self._attach_parses(source) for source in sources]

    def _read_chunks(self, sources: list[Source]) -> Iterator[_TextChunk]:
        with SourceOpener(self._encoding) as opener:
            for source in sources:
                with opener.open(source) as stream:
                    sample = stream.read(self._read_bytes)
                    if self._is_raw_text(source, sample):
                        yield from self._split_source(source, sample, stream)

    def _split_source(self, source: Source, sample: bytes, stream: SourceStream) -> Iterator[_TextChunk]:
        """Yield the chunks of a source whose first bytes, `sample`, have already been read from `stream`."""
        cache_paths = self._cache_paths_by_source[source.path] = []
        texts = decode_chunks(chain([sample], stream.iterate_chunks(self._read_bytes)), source.path, self._encoding)
        character_count = reported_bytes = 0
        for paragraphs in _batch_by_characters(split_paragraphs(texts, self._parser.language), count_characters=len):
            cache_key = xxhash.xxh3_128_hexdigest("\n".join([self._parser.identity, *paragraphs]).encode())
            cache_path = self._cache_directory / f"{cache_key}.conllu.gz"
            cache_paths.append(cache_path)
            character_count += sum(map(len, paragraphs))
            position = max(reported_bytes, stream.raw_position * character_count // stream.content_bytes_read)
            yield _TextChunk(paragraphs, cache_path, source_bytes=position - reported_bytes)
            reported_bytes = position

    def _skip_cached_chunks(
        self, chunks: Iterable[_TextChunk], advance_progress: Callable[[int], None]
    ) -> Iterator[_TextChunk]:
        for chunk in chunks:
            if chunk.cache_path.exists():
                self.reused_characters += chunk.character_count
                advance_progress(chunk.source_bytes)
            else:
                yield chunk

    def _write_cache_file(self, path: Path, conllu: bytes) -> None:
        """Write `path` atomically, because its existence marks the chunk as parsed."""
        self._cache_directory.mkdir(parents=True, exist_ok=True)
        temporary_path = path.with_suffix(".new")
        temporary_path.write_bytes(conllu)
        temporary_path.replace(path)

    def _attach_parses(self, source: Source) -> Source:
        cache_paths = self._cache_paths_by_source.get(source.path)
        if cache_paths is None:
            return source
        return replace(source, parse_paths=tuple(cache_paths), size=sum(path.stat().st_size for path in cache_paths))

    def _is_raw_text(self, source: Source, sample: bytes) -> bool:
        """Return whether `source` needs parsing. A pipe cannot be read a second time, so it must be raw text."""
        try:
            detect_layout(sample, self._layout)
        except NotConllError as error:
            may_be_text = isinstance(error, RawTextError | NoWordsError) and not isinstance(error, WithheldWordsError)
            if may_be_text and sample.strip() and (source.has_text_name or not source.is_discovered):
                is_binary = b"\0" in sample or sample.startswith((b"%PDF", b"{\\rtf"))
                if is_binary and not source.is_discovered:
                    raise PrepdbError(f"{source.path} is not plain text. Save it as .txt in UTF-8.") from None
                return not is_binary
        except PrepdbError:
            pass  # The ingest pipeline reports this error when it reads the source.
        if not source.signature:
            raise PrepdbError(f"{source.name} is not raw text. Omit --parser.")
        return False


def _batch_by_characters[T](items: Iterable[T], count_characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Group consecutive `items` into batches of at least _CHUNK_CHARACTERS. The last batch may be smaller."""
    batch: list[T] = []
    character_count = 0
    for item in items:
        batch.append(item)
        character_count += count_characters(item)
        if character_count >= _CHUNK_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch
