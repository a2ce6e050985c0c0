"""Ingests files into a corpus: finds the new ones, has them read, and commits all of them or none."""

import os
import re
import time
import unicodedata
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from prepdb.common.errors import PrepdbError
from prepdb.common.executor import DaskExecutor, Executor, start_executor
from prepdb.common.limits import Limits
from prepdb.common.paths import resolve_path
from prepdb.common.progress import track_progress
from prepdb.corpus.change_detection import add_options_to_signature, match_stored_files, must_read_again
from prepdb.corpus.changes import CorpusChange, FileLocation, commit_change
from prepdb.corpus.ingest_result import IngestResult
from prepdb.corpus.selection import get_parent_corpora, validate_name
from prepdb.corpus.stored_files import StoredFile, StoreState, load_store_state
from prepdb.ingest.grammar.attachment_check import validate_attachments
from prepdb.ingest.grammar.language import resolve_language_code
from prepdb.ingest.grammar.schemes import resolve_scheme_name
from prepdb.ingest.parsing import RawTextParser, load_parser
from prepdb.ingest.pipeline import IngestPipeline
from prepdb.ingest.records import FileGroup, FileRecord
from prepdb.ingest.remote import run_distributed
from prepdb.ingest.settings import IngestSettings
from prepdb.ingest.sources.archives import ARCHIVE_SUFFIXES
from prepdb.ingest.sources.file_names import strip_suffixes
from prepdb.ingest.sources.files import STANDARD_INPUT, Source, escape_path, find_sources, source_exists
from prepdb.ingest.sources.layouts import parse_layout
from prepdb.ingest.sources.objects import spool_objects
from prepdb.ingest.sources.streams import normalize_encoding
from prepdb.storage import Connection, Store
from prepdb.storage.transaction import Checkpoint, Transaction

_SPACY_MULTILINGUAL_CODE = "xx"


@dataclass(frozen=True, kw_only=True)
class IngestOptions:
    """The keyword arguments of `Database.ingest`."""

    corpus: str | None
    encoding: str
    columns: str | None
    scheme: str | None
    strict: bool
    language: str | None
    parser: str | None
    scheduler: str | None
    allow_repeats: bool


def ingest_files(store: Store, arguments: Iterable[object], options: IngestOptions) -> IngestResult:
    """Ingest the paths and the parsed objects in `arguments`, each of which may be an iterable of those."""
    with TemporaryDirectory(prefix="prepdb-") as spool_directory:
        paths, object_source, languages = spool_objects(arguments, Path(spool_directory) / "objects.conllu")
        if not (paths or object_source):
            raise PrepdbError("There is nothing to ingest. Name a file, directory or glob.")
        if len(languages) == 1 and not paths and languages != {_SPACY_MULTILINGUAL_CODE}:
            options = replace(options, language=options.language or languages.pop())
        return _ingest_sources(store, paths, object_source, options)


def _ingest_sources(
    store: Store, paths: list[str], object_source: Source | None, options: IngestOptions
) -> IngestResult:
    start_time = time.monotonic()
    settings = IngestSettings(
        corpus=options.corpus or "",
        encoding=normalize_encoding(options.encoding),
        layout=parse_layout(options.columns) if options.columns else None,
        scheme=resolve_scheme_name(options.scheme) if options.scheme else None,
        strict=options.strict,
        language=resolve_language_code(options.language) if options.language else None,
        limits=store.limits,
    )
    unsigned_sources = find_sources(paths) + ([object_source] if object_source else [])
    with ExitStack() as stack:
        parser_executor = None
        if options.parser:
            parser_executor = stack.enter_context(start_executor(options.scheduler, use_processes=True))
            settings = replace(settings, parser=load_parser(options.parser, parser_executor))
        sources = {escape_path(source.path): add_options_to_signature(source, settings) for source in unsigned_sources}
        transaction = stack.enter_context(store.begin_transaction())
        with store.begin_read() as connection:
            state = load_store_state(connection)
            corpus = options.corpus or _infer_corpus_name(store, paths, sources, state.files)
            _validate_corpus_name(connection, corpus)
        settings = replace(settings, corpus=corpus, lexicon=state.lexicon)
        result = _IngestJob(store, transaction, state, sources, settings).ingest_sources(options, parser_executor)
    result.seconds = time.monotonic() - start_time
    return result


class _IngestJob:
    """One ingest into `settings.corpus`. `sources` are the files that the user named, by path."""

    def __init__(
        self,
        store: Store,
        transaction: Transaction,
        state: StoreState,
        sources: dict[str, Source],
        settings: IngestSettings,
    ) -> None:
        self._store = store
        self._transaction = transaction
        self._state = state
        self._sources = sources
        self._settings = settings
        self._corpus_files = [file for file in state.files if file.corpus == settings.corpus]
        self._matches = match_stored_files(sources, self._corpus_files, store.directory)
        self._pending_sources = {
            # A file that was once ingested is never skipped as another kind of file, which would drop its counts.
            path: replace(source, is_discovered=False) if path in self._matches else source
            for path, source in sources.items()
            if path not in self._matches or must_read_again(self._matches[path], source, settings)
        }
        changed_files = {self._matches[path].file for path in self._pending_sources if path in self._matches}
        self._change = CorpusChange(settings.corpus, removed_files=changed_files)
        self._file_names_by_hash = {
            file.content_hash: file.file
            for file in self._corpus_files
            if file.file not in changed_files and not file.damaged_partitions
        }
        self._result = IngestResult(settings.corpus, unchanged=len(sources) - len(self._pending_sources))

    def ingest_sources(self, options: IngestOptions, parser_executor: Executor | None) -> IngestResult:
        self._resume_from_checkpoints()
        sources = self._assign_file_names()
        if parser_executor:
            sources = self._parse_raw_text(sources, parser_executor)
        with start_executor(options.scheduler) as executor:
            self._read_sources(sources, executor)
            _validate_result(self._result, self._settings.limits)
            validate_attachments(self._result.files)
            self._compare_contents(options.allow_repeats)
            self._change.moved_files = self._find_moved_files()
            dask_executor = executor if isinstance(executor, DaskExecutor) else None
            commit_change(self._store, self._transaction, self._state, self._change, dask_executor)
        if parser_executor:
            self._transaction.delete_parse_cache(self._settings.corpus)
        return self._result

    def _resume_from_checkpoints(self) -> None:
        """Reuse each file group of an interrupted ingest whose files are all still pending and unchanged."""
        checkpoints, used_names = [], set(self._file_names_by_hash.values())
        for checkpoint in self._transaction.list_checkpoints():
            files = [FileRecord(**fields) for fields in checkpoint.metadata["files"]]
            if checkpoint.metadata["corpus"] == self._settings.corpus and all(
                file.stamp
                and file.path in self._pending_sources
                and file.stamp == self._pending_sources[file.path].signature
                and file.content_hash not in self._file_names_by_hash
                and file.file not in used_names
                for file in files
            ):
                checkpoints.append(checkpoint)
                self._change.added_groups.append(FileGroup(files, checkpoint.partitions))
                self._result.resumed += len(files)
                for file in files:
                    del self._pending_sources[file.path]
                    self._file_names_by_hash[file.content_hash] = file.file
                    used_names.add(file.file)
        self._transaction.retain_checkpoints(checkpoints)

    def _assign_file_names(self) -> list[Source]:
        """Return the pending sources, each with its earlier name in the corpus, or else with an unused one."""
        reserved_names = set(self._file_names_by_hash.values())
        used_names = reserved_names | {file.file for file in self._corpus_files}
        old_names = {path: file.file for path, file in self._matches.items() if file.file not in reserved_names}
        return [
            replace(source, name=old_names.get(path) or _reserve_unique_name(source.name, used_names))
            for path, source in self._pending_sources.items()
        ]

    def _parse_raw_text(self, sources: list[Source], executor: Executor) -> list[Source]:
        settings = self._settings
        assert settings.parser is not None
        cache_directory = self._transaction.get_parse_cache_directory(settings.corpus)
        parser = RawTextParser(
            settings.parser, executor, cache_directory, settings.encoding, settings.layout, limits=settings.limits
        )
        total_bytes = sum(source.size for source in sources)
        with track_progress("Parsing", total_bytes, in_bytes=True, log_remaining_time=True) as advance_progress:
            parsed_sources = parser.parse_sources(sources, advance_progress)
        self._result.resumed_characters = parser.reused_characters
        return parsed_sources

    def _read_sources(self, sources: list[Source], executor: Executor) -> None:
        """Stage the partitions of `sources`, with a checkpoint after each file group."""
        with track_progress("Reading", sum(source.size for source in sources), in_bytes=True) as advance_progress:
            pipeline = IngestPipeline(
                self._store.directory,
                self._settings,
                self._file_names_by_hash,
                self._transaction.stage_partition,
                advance_progress,
            )
            if isinstance(executor, DaskExecutor):
                groups = run_distributed(pipeline, sources, executor)
            else:
                groups = pipeline.ingest_sources(sources, executor)
            for group in groups:
                metadata = {"corpus": self._settings.corpus, "files": [asdict(file) for file in group.files]}
                self._transaction.save_checkpoint(Checkpoint(group.partitions, metadata))
                self._change.added_groups.append(group)
        self._result.files = [file for group in self._change.added_groups for file in group.files]
        self._result.duplicates, self._result.skipped_files = pipeline.duplicates, pipeline.skipped_files

    def _compare_contents(self, allow_repeats: bool) -> None:
        """Distinguish new text from text that was only read again. Its content replaces a damaged file by any name."""
        new_hashes = {file.file: file.content_hash for file in self._result.files}
        read_contents = set(new_hashes.values())
        stored_contents = {file.content_hash for file in self._corpus_files}
        self._change.removed_files |= {
            file.file for file in self._corpus_files if file.damaged_partitions and file.content_hash in read_contents
        }
        if not allow_repeats:
            self._change.unchecked_files = [name for name in new_hashes if new_hashes[name] not in stored_contents]
        for file in self._corpus_files:
            if file.file not in self._change.removed_files:
                continue
            if file.damaged_partitions:
                self._result.repaired.append(file.file)
            elif new_hashes.get(file.file) != file.content_hash:
                self._result.replaced.append(file.file)

    def _find_moved_files(self) -> dict[str, FileLocation]:
        """Return the new locations of the remaining files, so that an edited file is not added twice."""
        old_paths = {
            file.file: file.path
            for file in self._corpus_files
            if file.signature and file.file not in self._change.removed_files
        }
        matched_by_content = {
            name: FileLocation(path, self._sources[path].signature)
            for path, name in self._result.duplicates.items()
            if name in old_paths and self._sources[path].signature and not source_exists(old_paths[name])
        }
        matched_by_path = {
            file.file: FileLocation(path, file.signature)
            for path, file in self._matches.items()
            if file.file in old_paths and (file.path, file.store_directory) != (path, str(self._store.directory))
        }
        return matched_by_content | matched_by_path


def _reserve_unique_name(name: str, used_names: set[str]) -> str:
    """Return `name`, with a number if it is in `used_names`, and add the result to `used_names`."""
    if name in used_names:
        name = next(candidate for number in count(2) if (candidate := f"{name} ({number})") not in used_names)
    used_names.add(name)
    return name


def _validate_result(result: IngestResult, limits: Limits) -> None:
    if not (result.files or result.unchanged or result.duplicates):
        examples = "; ".join(f"{path} is {content}" for path, content in list(result.skipped_files.items())[:3])
        raise PrepdbError(f"None of the files can be read: {examples}.")
    sentence_count = result.sentences + result.rejected
    broken_count = sum(file.broken for file in result.files)
    if broken_count > limits.max_rejected_share * sentence_count:
        raise PrepdbError(
            f"{broken_count:,} of {sentence_count:,} sentences are broken, more than {limits.max_rejected_share:.0%}, "
            f"so nothing was ingested. The first: {result.first_reject}. Fix the file, or name its columns with "
            "--columns."
        )


def _validate_corpus_name(connection: Connection, name: str) -> None:
    validate_name("corpus", name)
    if get_parent_corpora(connection).get(name, name) != name:
        raise PrepdbError(f"{name} is a subcorpus. Ingest into the corpus that it is part of, or under a new name.")


def _infer_corpus_name(
    store: Store, paths: Iterable[str], sources: dict[str, Source], stored_files: list[StoredFile]
) -> str:
    """Return the one corpus that already has some of `sources`, or else a new name derived from `paths`."""
    corpora = sorted({file.corpus for file in stored_files})
    matching_corpora = [
        corpus
        for corpus in corpora
        if match_stored_files(sources, [file for file in stored_files if file.corpus == corpus], store.directory)
    ]
    if len(matching_corpora) == 1:
        return matching_corpora[0]
    prefixes = [re.sub(r"[^/]*[*?].*", "", path) for path in paths if path != STANDARD_INPUT]
    absolute_prefixes = [os.path.abspath(os.path.expanduser(prefix)) for prefix in prefixes]  # noqa: PTH100, PTH111
    root = Path(os.path.commonpath(absolute_prefixes or [source.name for source in sources.values()]))
    stem = resolve_path(root).name if root.is_dir() else strip_suffixes(root.name, "txt", *ARCHIVE_SUFFIXES)
    name = unicodedata.normalize("NFC", escape_path(stem)) or "corpus"
    if matching_corpora or name in corpora:
        raise PrepdbError(
            "Say with --corpus NAME which corpus these files belong to: an existing one "
            f"({', '.join(corpora)}) or a new one."
        )
    return name
