"""What the pipeline reports about the files that it has read."""

from dataclasses import dataclass, field

from prepdb.common.errors import LineError
from prepdb.ingest.block_tasks import FileStatistics
from prepdb.ingest.grammar.attachment_check import AttachmentCounts, merge_attachment_counts


@dataclass
class FileRecord:
    """The description and statistics of an ingested file. Most fields mirror a column of the table `files`.

    Attributes:
        broken: The number of malformed sentences. The other rejected sentences have their words withheld.
        unread_markers: The number of words that are labelled `case` but are not adpositions.
        first_reject: The location and reason of the first malformed sentence.
    """

    file: str
    path: str
    stamp: str | None
    layout: str
    columns: str
    parser: str | None
    content_hash: str = ""
    scheme: str = ""
    language: str = ""
    possible_languages: str = ""
    lines: int = 0
    sentences: int = 0
    rejected: int = 0
    broken: int = 0
    tokens: int = 0
    missing_lemmas: int = 0
    unattached: int = 0
    occurrences: int = 0
    unread_markers: int = 0
    first_unread_marker: str | None = None
    first_reject: str | None = None
    attachment_counts: AttachmentCounts = field(default_factory=dict)

    def add_statistics(self, statistics: FileStatistics) -> None:
        """Accumulate the statistics of the file's next block."""
        if (error := statistics.first_error) and not self.first_reject:
            self.first_reject = str(LineError(self.path, self.lines + error.line, error.reason))
        self.scheme, self.language = statistics.grammar
        self.possible_languages = statistics.possible_languages
        self.first_unread_marker = self.first_unread_marker or statistics.first_unread_marker
        self.attachment_counts = merge_attachment_counts(self.attachment_counts, statistics.attachment_counts)
        for name, count in statistics.counts.items():
            setattr(self, name, getattr(self, name) + count)


@dataclass
class FileGroup:
    """One large file and its partitions, or several small files and the partition that they share."""

    files: list[FileRecord]
    partitions: list[str] = field(default_factory=list)
