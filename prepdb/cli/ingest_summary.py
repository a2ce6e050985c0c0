"""The summary that is printed after an ingest."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from prepdb.cli.printing import format_count, print_line

if TYPE_CHECKING:
    from prepdb.corpus.ingest_result import IngestResult
    from prepdb.ingest.records import FileRecord

_MAX_LISTED_ITEMS = 10
_MAX_UNREPORTED_MISSING_LEMMA_SHARE = 0.01
# A file is reported if it has more than this many uncounted case markers for each occurrence.
_MAX_UNREPORTED_MARKER_RATIO = 2


def print_ingest_summary(result: IngestResult) -> None:
    _print_totals(result)
    _print_formats(result.files)
    _print_data_problems(result)
    _print_file_changes(result)


def _print_totals(result: IngestResult) -> None:
    occurrence_count = sum(file.occurrences for file in result.files)
    print_line(
        f"Corpus {result.corpus}: read {format_count(len(result.files), 'file')} in {result.seconds:.1f} s, "
        f"{format_count(result.tokens, 'token')}, {format_count(occurrence_count, 'occurrence')}."
    )
    if result.files:
        sentence_count = result.sentences + result.rejected
        print_line(f"  Sentences: {sentence_count:,} read = {result.sentences:,} kept + {result.rejected:,} rejected")


def _print_formats(files: Sequence[FileRecord]) -> None:
    for (layout, scheme), file_count in Counter((file.parser or file.layout, file.scheme) for file in files).items():
        print_line(f"  {layout}, {scheme}: {format_count(file_count, 'file')}")
    for language_code, file_count in Counter(file.language for file in files).most_common():
        print_line(f"  Language: {_describe_language(language_code)}, {format_count(file_count, 'file')}")


def _print_data_problems(result: IngestResult) -> None:
    if withheld_count := sum(file.rejected - file.broken for file in result.files):
        print_line(f"  Rejected since their words are withheld: {format_count(withheld_count, 'sentence')}")
    sparse_files = [
        file for file in result.files if file.unread_markers > _MAX_UNREPORTED_MARKER_RATIO * file.occurrences
    ]
    _print_items("Few or no occurrences", [_describe_uncounted_markers(file) for file in sparse_files])
    if result.first_reject:
        print_line(f"  First of the table rejects: {result.first_reject}")
    missing_lemma_count = sum(file.missing_lemmas for file in result.files)
    if missing_lemma_count > _MAX_UNREPORTED_MISSING_LEMMA_SHARE * result.tokens:
        print_line(f"  Without a lemma, so counted by form: {missing_lemma_count / result.tokens:.0%} of tokens")
    if unattached_count := sum(file.unattached for file in result.files):
        print_line(f"  Without a head: {format_count(unattached_count, 'token')}")


def _print_file_changes(result: IngestResult) -> None:
    if result.resumed:
        print_line(f"  Reused from an interrupted ingest: {format_count(result.resumed, 'file')}")
    if result.resumed_characters:
        characters = format_count(result.resumed_characters, "character")
        print_line(f"  Reused from an interrupted ingest: the parse of {characters}")
    if result.unchanged:
        print_line(f"  Unchanged: {format_count(result.unchanged, 'file')}")
    _print_items("Replaced", result.replaced)
    _print_items("Repaired", result.repaired)
    _print_items(
        "Counted once", [f"{path} has the content of {original}" for path, original in result.duplicates.items()]
    )
    _print_items(
        "Passed over", [f"{path} is {reason.partition(':')[0]}" for path, reason in result.skipped_files.items()]
    )


def _describe_language(language_code: str) -> str:
    from prepdb.ingest.grammar.language import UNDETERMINED, load_language

    if language_code == UNDETERMINED:
        return "not recognised (und), so the neutral rules apply; --language names it"
    language_name = load_language(language_code).name
    return f"{language_name} ({language_code})" if language_name else language_code


def _describe_uncounted_markers(file: FileRecord) -> str:
    return (
        f"{file.file} has {format_count(file.unread_markers, 'word')} labelled case but not tagged as an adposition, "
        f"such as {file.first_unread_marker}. To count them, list them in a file for: prepdb lexicon add"
    )


def _print_items(title: str, items: Sequence[str]) -> None:
    """Print a line for each of the first `items`, and the number of the remaining ones."""
    for item in items[:_MAX_LISTED_ITEMS]:
        print_line(f"  {title}: {item}")
    if len(items) > _MAX_LISTED_ITEMS:
        print_line(f"  {title}: {len(items) - _MAX_LISTED_ITEMS:,} more")
