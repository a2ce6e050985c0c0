"""Derives partitions again from their stored tokens, when a file leaves them or its rules or language change."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from prepdb.common.executor import start_executor
from prepdb.common.progress import track_progress
from prepdb.corpus.stored_files import StoredFile
from prepdb.ingest.derivation import FileGrammar, detect_partition_languages, rederive_partition
from prepdb.ingest.grammar.language import UNDETERMINED, Lexicon
from prepdb.ingest.grammar.language_detection import resolve_file_languages
from prepdb.ingest.parquet_writer import flush_partition
from prepdb.ingest.records import FileGroup, FileRecord
from prepdb.storage.transaction import Transaction


@dataclass(frozen=True)
class Rederivation:
    files: list[StoredFile]  # the remaining files, with their new partitions and languages
    replacements: dict[str, str]  # the new name of each partition that was derived again


def rederive_partitions(
    transaction: Transaction,
    remaining_files: list[StoredFile],
    added_groups: list[FileGroup],
    outdated_partitions: set[str],
    *,
    lexicon: Lexicon,
    language: str | None,
) -> Rederivation:
    """Stage a copy of each of `outdated_partitions` that holds only the remaining and added files.

    `language` overrides the detected language of the remaining files. A file that is too short to show its language
    takes that of its corpus, so its partitions are also derived again if the corpus's language changes.
    `added_groups` are updated in place. A damaged partition is left as it is.
    """
    if language:
        detected = dict.fromkeys((file.file for file in remaining_files), language)
    else:
        detected = _detect_missing_languages(transaction, remaining_files)
    added_files = [(record, group.partitions) for group in added_groups for record in group.files]
    files: list[tuple[StoredFile | FileRecord, list[str]]] = [(file, file.partitions) for file in remaining_files]
    files += added_files
    candidates = [detected.get(file.file) or file.possible_languages or UNDETERMINED for file, _ in files]
    languages = resolve_file_languages(candidates, [file.tokens for file, _ in files])

    outdated_partitions = outdated_partitions.union(
        *(partitions for (file, partitions), code in zip(files, languages, strict=True) if code != file.language)
    ).difference(*(file.damaged_partitions for file in remaining_files))
    grammars: dict[str, dict[str, FileGrammar]] = defaultdict(dict)
    for (file, partitions), code in zip(files, languages, strict=True):
        for partition in outdated_partitions.intersection(partitions):
            grammars[partition][file.file] = FileGrammar(file.scheme, code)
    replacements, occurrence_counts = _stage_copies(transaction, grammars, lexicon)

    def replace_partitions(partitions: list[str]) -> list[str]:
        return [replacements.get(partition, partition) for partition in partitions]

    for (record, _), code in zip(added_files, languages[len(remaining_files) :], strict=True):
        record.language = code
        record.occurrences = occurrence_counts.get(record.file, record.occurrences)
    for group in added_groups:
        group.partitions = replace_partitions(group.partitions)
    updated_files = [
        replace(
            file,
            partitions=replace_partitions(file.partitions),
            language=code,
            possible_languages=codes,
            is_outdated=False,
        )
        for file, code, codes in zip(remaining_files, languages, candidates, strict=False)
    ]
    return Rederivation(updated_files, replacements)


def _detect_missing_languages(transaction: Transaction, files: list[StoredFile]) -> dict[str, str]:
    """Return the possible languages of each file that has none recorded, judging by its first intact partition."""
    files_by_partition = defaultdict(list)
    for file in files:
        intact_partitions = [partition for partition in file.partitions if partition not in file.damaged_partitions]
        if not file.possible_languages and intact_partitions:
            files_by_partition[intact_partitions[0]].append(file.file)
    with start_executor() as executor:
        futures = [
            executor.submit(detect_partition_languages, transaction.store_directory, partition, file_names)
            for partition, file_names in files_by_partition.items()
        ]
        return {file: codes for future in futures for file, codes in future.result().items()}


def _stage_copies(
    transaction: Transaction, grammars: dict[str, dict[str, FileGrammar]], lexicon: Lexicon
) -> tuple[dict[str, str], dict[str, int]]:
    """Derive each partition in `grammars` again. Return the new names, and the number of occurrences in each file."""
    replacements = {partition: transaction.stage_partition() for partition in grammars}
    occurrence_counts: Counter[str] = Counter()
    with (
        track_progress("Deriving", len(replacements), log_remaining_time=True) as advance_progress,
        start_executor() as executor,
    ):
        futures = [
            executor.submit(rederive_partition, transaction.store_directory, old, new, grammars[old], lexicon)
            for old, new in replacements.items()
        ]
        for new_partition, future in zip(replacements.values(), futures, strict=True):
            occurrence_counts.update(future.result())
            flush_partition(transaction.store_directory, new_partition)
            advance_progress(1)
    return replacements, occurrence_counts
