"""The result of `Database.ingest`."""

from dataclasses import dataclass, field

import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.ingest.records import FileRecord


@dataclass(repr=False)
class IngestResult(Displayable):
    """What an ingest has read. `sentences`, `rejected` and `tokens` are the totals of `files`.

    Attributes:
        corpus: The name of the corpus.
        files: The files that were added or read again.
        replaced: The names of the files whose content has changed.
        repaired: The names of the files whose partitions were damaged.
        unchanged: The number of files that were stored already.
        resumed: The number of files that an interrupted ingest had finished.
        duplicates: For the path of each duplicate, the stored file that has the same content.
        skipped_files: For the path of each skipped file, what it contains instead of a corpus.
        resumed_characters: The amount of raw text that an interrupted ingest had parsed.
        seconds: The duration of the ingest.
    """

    corpus: str
    files: list[FileRecord] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)
    unchanged: int = 0
    resumed: int = 0
    duplicates: dict[str, str] = field(default_factory=dict)
    skipped_files: dict[str, str] = field(default_factory=dict)
    resumed_characters: int = 0
    seconds: float = 0

    def _build_summary(self) -> Summary:
        columns = ("file", "language", "scheme", "sentences", "rejected", "tokens")
        files = pl.DataFrame({name: [getattr(file, name) for file in self.files] for name in columns})
        headline = (
            f"Ingest into {self.corpus}. Files read: {len(self.files):,}, unchanged: {self.unchanged:,}, "
            f"duplicate or skipped: {len(self.duplicates) + len(self.skipped_files):,}. Tokens: {self.tokens:,}."
        )
        return Summary(headline, {"files": files})

    @property
    def sentences(self) -> int:
        return sum(file.sentences for file in self.files)

    @property
    def rejected(self) -> int:
        return sum(file.rejected for file in self.files)

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)

    @property
    def first_reject(self) -> str | None:
        return next((file.first_reject for file in self.files if file.first_reject), None)
