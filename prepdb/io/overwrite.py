"""The check that an output replaces only a file of the same type, and never a corpus or a user's labels."""

import codecs
import re
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from prepdb.common.errors import PrepdbError
from prepdb.ingest.sources.detection import NotConllError, read_first_word_lines
from prepdb.io.label_files import loses_label_set, loses_sheet_labels
from prepdb.io.rows import TableTooLargeError

_SAMPLE_BYTES = 1 << 20
_MIN_CORPUS_COLUMNS = 4  # prepdb can ingest no layout with fewer columns.
_ZIP_MAGIC_BYTES = b"PK\x03\x04"


class _Category(Enum):
    """A category of file content. The value is its description in error messages."""

    CORPUS = "a corpus"
    PARQUET = "a Parquet file"
    HTML = "an HTML page"
    JSON = "a JSON array"
    TEXT_TABLE = "a printed table"
    LATEX = "a LaTeX table"
    WORD2VEC = "a word2vec file"
    UNRECOGNIZED = "a file"


class _FileType(NamedTuple):
    """A value that is equal for two files if one may replace the other."""

    category: _Category
    details: tuple[object, ...] = ()  # These distinguish files of an unrecognised category.


_PREFIX_PATTERNS = {
    _Category.PARQUET: rb"PAR1",
    _Category.HTML: rb"(?i)<!doctype html",
    _Category.JSON: rb"\[\s*[{\]]",
    _Category.TEXT_TABLE: rb"[^\n]*\n-+(  -+)*\r?\n",
    _Category.LATEX: rb"% prepdb ",
    _Category.WORD2VEC: rb"\d+ \d+\n",
}


def check_replaceable(target: Path, replacement: Path) -> None:
    """Raise PrepdbError if `target` is a corpus, differs in type from `replacement`, or has labels that it lacks."""
    target_type = _detect_file_type(target)
    if target_type.category is _Category.CORPUS:
        description = target_type.category.value
    elif target_type != _detect_file_type(replacement):
        description = f"{target_type.category.value} of a different type than this command writes"
    elif target_type.category in (_Category.PARQUET, _Category.JSON):
        if not loses_label_set(target, replacement, is_parquet=target_type.category is _Category.PARQUET):
            return
        description = "an export of a label set that this output lacks"
    elif target_type.category is _Category.UNRECOGNIZED:
        try:
            if not loses_sheet_labels(target, replacement):
                return
            description = "a sheet with labels in it, or with cells that you added"
        except TableTooLargeError:
            description = "too large to be checked for labels"
    else:
        return
    raise PrepdbError(
        f"{target} is {description}, so it was left as it is. Choose another output path, or delete the file first."
    )


def _detect_file_type(path: Path) -> _FileType:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES).removeprefix(codecs.BOM_UTF8)
    suffix = path.suffix.lower()
    first_line = sample.partition(b"\n")[0]
    with suppress(NotConllError):
        column_count = len(read_first_word_lines(sample)[0])
        if column_count >= _MIN_CORPUS_COLUMNS and not _is_tsv_with_header(suffix, first_line):
            return _FileType(_Category.CORPUS)
    for category, pattern in _PREFIX_PATTERNS.items():
        if re.match(pattern, sample):
            return _FileType(category)
    if sample.startswith(_ZIP_MAGIC_BYTES):
        is_numpy_archive = b".npy" in sample[:100]
        return _FileType(_Category.UNRECOGNIZED, ("zip", suffix, is_numpy_archive))
    if suffix in (".csv", ".tsv") and b"\0" not in sample:
        return _FileType(_Category.UNRECOGNIZED, ("delimited", suffix))
    return _FileType(_Category.UNRECOGNIZED, ("text", first_line))


def _is_tsv_with_header(suffix: str, first_line: bytes) -> bool:
    """Return whether the file is a TSV table. If its first column is numeric, only its header differs from CoNLL."""
    return suffix == ".tsv" and first_line[:1].isalpha() and not re.search(rb"(?i)\bdeprel\b", first_line)
