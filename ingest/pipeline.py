"""Stream sources through an executor into partitions, and report each file once all its partitions are on disk."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

from prepdb.common.errors import LineError, PrepdbError
from prepdb.common.executor import DaskExecutor, Executor, prefetch_items, start_executor
from prepdb.ingest.block_tasks import (
    BlockOffsets,
    BlockTables,
    ParseOptions,
    build_block_tables,
    detect_block_grammars,
    find_sentence_line,
    write_partition,
)
from prepdb.ingest.conll.scopes import BlockMetadata, MetadataTooLongError, ScopeTracker
from prepdb.ingest.limit_messages import describe_line_limit, describe_metadata_limit
from prepdb.ingest.parquet_writer import flush_partition
from prepdb.ingest.records import FileGroup, FileRecord
from prepdb.ingest.settings import IngestSettings
from prepdb.ingest.sources.blocks import (
    FILE_TERMINATOR,
    Block,
    SizeLimitError,
    align_to_sentences,
    count_lines,
    find_last_sentence_end,
    get_max_block_lines,
)
from prepdb.ingest.sources.detection import NotConllError, NoWordsError, detect_layout
from prepdb.ingest.sources.files import Source, escape_path
from prepdb.ingest.sources.layouts import PARSER_OUTPUT, Layout
from prepdb.ingest.sources.raw_text import decode_chunks
from prepdb.ingest.sources.streams import SourceOpener, SourceStream, open_chunks
from prepdb.ingest.sources.token_tables import convert_table_to_conll
from prepdb.ingest.sources.verticals import convert_to_conll

_MAX_FILES_PER_BLOCK = 2000
_CHUNK_BYTES = 1 << 19  # This much stays in the CPU cache while it is hashed and its lines are counted.


@dataclass(frozen=True)
class _Step:
    """An item that passes through the stages of the pipeline in input order.

    A step has the `future` of a block's current task, or a deferred `error`. With neither, it completes `group`.
    """

    group: FileGroup
    future: Future[Any] | None = None
    error: SizeLimitError | None = None


@dataclass
class _SmallFileBuffer:
    """Small files with one layout that are waiting to be combined into a block."""

    layout: Layout
    records: list[FileRecord] = field(default_factory=list)
    contents: list[bytes] = field(default_factory=list)
    byte_count: int = 0
    line_count: int = 0

    def can_append(self, layout: Layout, content: bytes, line_count: int, max_bytes: int) -> bool:
        return (
            layout == self.layout
            and self.byte_count + len(content) <= max_bytes
            and self.line_count + line_count <= get_max_block_lines(layout)
            and len(self.records) < _MAX_FILES_PER_BLOCK
        )

    def append_file(self, record: FileRecord, content: bytes, line_count: int) -> None:
        self.records.append(record)
        self.contents.append(content)
        self.byte_count += len(content)
        self.line_count += line_count

    def to_block(self, encoding: str) -> Block:
        data = FILE_TERMINATOR.join([*self.contents, b""])
        file_ends = list(accumulate(len(content) + len(FILE_TERMINATOR) for content in self.contents))
        return Block(data, [record.path for record in self.records], file_ends, self.layout, encoding)


class IngestPipeline:
    """Reads sources on the calling thread, and parses and writes their blocks on an executor.

    Attributes:
        create_partition_name: Returns an unused partition name.
        advance_progress: Receives the number of source bytes read since the last call.
        skipped_files: The reason for skipping each discovered file that is not a corpus, by path.
        duplicates: The name of the earlier file with the same content, by the path of each duplicate.
    """

    def __init__(
        self,
        store_directory: Path,
        settings: IngestSettings,
        file_names_by_hash: dict[str, str],
        create_partition_name: Callable[[], str],
        advance_progress: Callable[[int], None],
    ) -> None:
        """`file_names_by_hash` has the content hashes that the corpus already contains, and is updated in place."""
        self.store_directory = store_directory
        self.settings = settings
        self.create_partition_name = create_partition_name
        self.advance_progress = advance_progress
        self.skipped_files: dict[str, str] = {}
        self.duplicates: dict[str, str] = {}
        self._file_names_by_hash = file_names_by_hash
        self._limits = settings.limits
        self._sample_bytes = settings.limits.max_line_bytes + 1  # A sample of this size reveals an overlong line.
        self._options = ParseOptions(settings.scheme, settings.language, settings.lexicon, limits=settings.limits)
        self._scopes = ScopeTracker("", settings.limits.max_metadata_characters)  # Each file replaces it.

    def ingest_sources(self, sources: Iterable[Source], executor: Executor) -> Iterator[FileGroup]:
        """Yield each file group once it is on disk. The names of `sources` must be unique in the corpus."""
        with SourceOpener(self.settings.encoding) as opener, start_executor(max_threads=1) as flush_executor:
            source_steps = self._submit_sources(sources, opener, executor)
            parse_steps = prefetch_items(source_steps, lambda: executor.worker_count + 1)
            write_steps = (self._submit_write(step, executor) for step in parse_steps)
            steps = prefetch_items(write_steps, lambda: executor.worker_count)
            if not _must_flush_in_task(executor):
                steps = prefetch_items((self._submit_flush(step, flush_executor) for step in steps), lambda: 1)
            for step in steps:
                if step.future:
                    step.group.partitions.append(step.future.result())
                else:
                    yield step.group

    def register_content(self, record: FileRecord) -> bool:
        """Return whether the file's content is new to the corpus. If it is not, record the file as a duplicate."""
        first_name = self._file_names_by_hash.setdefault(record.content_hash, record.file)
        if first_name != record.file:
            self.duplicates[record.path] = first_name
        return first_name == record.file

    def _submit_sources(self, sources: Iterable[Source], opener: SourceOpener, executor: Executor) -> Iterator[_Step]:
        """Read `sources` into blocks and submit a parse task for each block."""
        block_bytes = self._limits.block_bytes
        buffer: _SmallFileBuffer | None = None
        for source in sources:
            with opener.open(source) as stream:
                content = stream.read(max(block_bytes, self._sample_bytes))
                if not (layout := self._detect_layout(source, content[: self._sample_bytes])):
                    self.advance_progress(source.size)
                    continue
                record = self._create_record(source, layout)
                read_content: Callable[[int], bytes] = stream.read
                if layout.table_dialect:
                    read_content = self._open_token_table(source, layout, content, stream).read
                    content = read_content(max(block_bytes, self._sample_bytes))
                line_count = count_lines(content)
                if len(content) >= block_bytes or line_count > get_max_block_lines(layout):
                    yield from self._submit_large_file(record, layout, content, read_content, stream, executor)
                    continue
            self.advance_progress(source.size)
            record.content_hash = stream.content_hash
            if not self.register_content(record):
                continue
            if layout.is_vertical:
                content = b"".join(convert_to_conll([content], layout, self._limits))
            if buffer and not buffer.can_append(layout, content, line_count, block_bytes):
                yield from self._submit_small_files(buffer, executor)
                buffer = None
            buffer = buffer or _SmallFileBuffer(layout)
            buffer.append_file(record, content, line_count)
        if buffer:
            yield from self._submit_small_files(buffer, executor)

    def _detect_layout(self, source: Source, sample: bytes) -> Layout | None:
        """Return the layout of `source`, or None if it is a discovered file that can safely be skipped."""
        try:
            return PARSER_OUTPUT if source.parse_paths else detect_layout(sample, self.settings.layout)
        except NotConllError as error:
            if source.is_discovered and (isinstance(error, NoWordsError) or not source.has_corpus_name):
                self.skipped_files[escape_path(source.path)] = str(error)
                return None
            if len(sample) > self._limits.max_line_bytes and b"\n" not in sample:
                raise LineError(source.path, 1, describe_line_limit(self._limits)) from None
            raise PrepdbError(f"{source.path} is {error}.") from None
        except PrepdbError as error:
            raise PrepdbError(f"{source.path}: {error}") from None

    def _open_token_table(self, source: Source, layout: Layout, prefix: bytes, stream: SourceStream) -> IO[bytes]:
        """Return a token table as a CoNLL file. Its first bytes, `prefix`, have already been read from `stream`."""
        chunks = chain(_split_bytes(prefix, _CHUNK_BYTES), stream.iterate_chunks(_CHUNK_BYTES))
        texts = decode_chunks(chunks, source.path, self.settings.encoding)
        return open_chunks(convert_table_to_conll(texts, layout, source.path, self._limits))

    def _create_record(self, source: Source, layout: Layout) -> FileRecord:
        return FileRecord(
            file=source.name,
            path=escape_path(source.path),
            stamp=source.signature,
            layout=layout.name,
            columns=" ".join(layout.source_columns),
            parser=self.settings.parser.name if self.settings.parser and source.parse_paths else None,
        )

    def _submit_small_files(self, buffer: _SmallFileBuffer, executor: Executor) -> Iterator[_Step]:
        group = FileGroup(buffer.records)
        yield _Step(group, executor.submit(build_block_tables, buffer.to_block(self.settings.encoding), self._options))
        yield _Step(group)

    def _submit_large_file(
        self,
        record: FileRecord,
        layout: Layout,
        prefix: bytes,
        read_content: Callable[[int], bytes],
        stream: SourceStream,
        executor: Executor,
    ) -> Iterator[_Step]:
        """Submit the blocks of a file that starts with `prefix`. `read_content` reads the rest from `stream`."""
        group = FileGroup([record])
        block_bytes = self._limits.block_bytes
        chunk_bytes = block_bytes if layout.is_vertical else min(block_bytes, _CHUNK_BYTES)
        remaining_chunks = iter(partial(read_content, chunk_bytes), b"")
        chunks: Iterator[bytes] = chain(_split_bytes(prefix, chunk_bytes), remaining_chunks)
        if layout.is_vertical:
            chunks = convert_to_conll(chunks, layout, self._limits)
        reported_bytes = 0
        try:
            options = self._detect_file_options(record, layout, prefix)
            for data in align_to_sentences(chunks, self._limits):
                block = Block(data, [record.path], [len(data)], layout, self.settings.encoding)
                yield _Step(group, executor.submit(build_block_tables, block, options))
                self.advance_progress(stream.raw_position - reported_bytes)
                reported_bytes = stream.raw_position
        except SizeLimitError as error:
            # The error's line number is known only after the lines of all earlier blocks have been counted.
            yield _Step(group, error=error)
            return
        record.content_hash = stream.content_hash
        if self.register_content(record):
            yield _Step(group)

    def _detect_file_options(self, record: FileRecord, layout: Layout, prefix: bytes) -> ParseOptions:
        """Detect the scheme and languages of a large file from its first sentences, so that all its blocks agree."""
        sample = prefix[: self._sample_bytes]
        is_truncated = len(sample) == self._sample_bytes
        if layout.is_vertical:
            # A following chunk makes the converter withhold the sample's incomplete last sentence.
            chunks = [sample, b""] if is_truncated else [sample]
            sample = next(convert_to_conll(chunks, layout, self._limits))
        elif is_truncated:
            sample = prefix[: find_last_sentence_end(sample) or prefix.rfind(b"\n") + 1]
        sample += FILE_TERMINATOR
        block = Block(sample, [record.path], [len(sample)], layout, self.settings.encoding)
        [grammar], [possible_languages] = detect_block_grammars(block, self._options)
        return replace(
            self._options, scheme=grammar.scheme, possible_languages=possible_languages, is_scheme_validated=True
        )

    def _submit_write(self, step: _Step, executor: Executor) -> _Step:
        """Wait for the parse task of `step`, and submit the task that writes its partition."""
        if step.error:
            [record] = step.group.files
            raise LineError(record.path, record.lines + step.error.line_offset + 1, step.error.reason)
        if not step.future:
            return step
        offsets = self._account_for_block(step.group.files, step.future, executor)
        partition_name = self.create_partition_name()
        future = executor.submit(
            write_partition,
            step.future,
            offsets,
            self.store_directory,
            partition_name,
            flush=_must_flush_in_task(executor),
        )
        return _Step(step.group, future)

    def _submit_flush(self, step: _Step, flush_executor: Executor) -> _Step:
        """Wait for the write task of `step`, and submit the task that flushes its partition."""
        if not step.future:
            return step
        return _Step(step.group, flush_executor.submit(flush_partition, self.store_directory, step.future))

    def _account_for_block(
        self, records: list[FileRecord], future: Future[BlockTables], executor: Executor
    ) -> BlockOffsets:
        """Add the statistics of a parsed block to `records`, and return the offsets at which the block starts."""
        try:
            file_statistics = executor.fetch_projection(future, attrgetter("file_statistics"))
        except LineError as error:
            raise LineError(error.path, records[0].lines + error.line, error.problem) from None
        offsets = BlockOffsets(
            corpus=self.settings.corpus,
            file_names=[record.file for record in records],
            line_offsets=[record.lines for record in records],
            sentence_offsets=[record.sentences + record.rejected for record in records],
            metadata=BlockMetadata(),
        )
        max_characters = self._limits.max_metadata_characters
        for record, statistics in zip(records, file_statistics, strict=True):
            if not record.lines:
                self._scopes = ScopeTracker(record.file, max_characters)
            try:
                self._scopes.apply_changes(statistics.scope_changes, statistics.first_sentence, offsets.metadata)
            except MetadataTooLongError as error:
                line = executor.fetch_projection(future, partial(find_sentence_line, sentence=error.sentence))
                raise LineError(record.path, record.lines + line, describe_metadata_limit(self._limits)) from None
            record.add_statistics(statistics)
            if self.settings.strict and record.first_reject:
                raise PrepdbError(f"{record.first_reject}. Fix the sentence, or omit --strict to store it in rejects.")
        return offsets


def _must_flush_in_task(executor: Executor) -> bool:
    """Return whether tasks may write on other machines. Local ones leave the wait for the disk to another thread."""
    return isinstance(executor, DaskExecutor)


def _split_bytes(data: bytes, chunk_bytes: int) -> Iterator[bytes]:
    return (data[start : start + chunk_bytes] for start in range(0, len(data), chunk_bytes))
