"""Read a source as decompressed UTF-8 bytes."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, Any

import xxhash
from xopen import xopen

from prepdb.common.errors import PrepdbError
from prepdb.ingest.sources.archives import MemberOpener, open_archive
from prepdb.ingest.sources.files import STANDARD_INPUT, Source
from prepdb.ingest.sources.table_rows import PARQUET_MAGIC, convert_parquet_to_csv

_DOCUMENT_START = gzip.compress(b"# newdoc\n")  # Each raw text file is one document.


def normalize_encoding(name: str) -> str:
    """Return the canonical name of a text encoding. Raise PrepdbError if `name` is not one."""
    try:
        "".encode(name)
    except LookupError:
        raise PrepdbError(f"There is no encoding '{name}'. Common ones are latin-1, cp1252 and utf-16.") from None
    return codecs.lookup(name).name


def check_not_utf8(text: str, encoding: str, path: object, line_offset: int = 0) -> None:
    """Raise PrepdbError if `text`, which was decoded as another `encoding`, was really non-ASCII UTF-8.

    The test is reliable because text in another encoding is almost never valid UTF-8 by chance.
    """
    try:
        utf8_text, _ = codecs.utf_8_decode(text.encode(encoding, errors="surrogateescape"))
    except UnicodeError:
        return
    if encoding.startswith("utf-8") or utf8_text.isascii():
        return
    if non_ascii := re.search(r"[^\0-\x7f]", utf8_text):
        line = line_offset + utf8_text.count("\n", 0, non_ascii.start()) + 1
        raise PrepdbError(
            f"{path}, line {line}: the text is UTF-8 ({non_ascii[0]!r}), which --encoding {encoding} would corrupt. "
            "Pass the UTF-8 files in a separate command, without --encoding."
        )


def open_chunks(chunks: Iterable[bytes]) -> IO[bytes]:
    """Return a file that reads `chunks` on demand."""
    return io.BufferedReader(_ConcatenatedFile(map(io.BytesIO, chunks)))


class SourceStream:
    """The content of a source as UTF-8, which is hashed as it is read."""

    def __init__(self, source: Source, raw_file: IO[bytes], content: Any) -> None:
        self._source = source
        self._raw_file = raw_file
        self._content = content
        self._hash = xxhash.xxh3_128()
        self.content_bytes_read = 0
        # This becomes None once a non-ASCII character has confirmed the encoding.
        self._ascii_line_count: int | None = 0

    def read(self, size: int) -> bytes:
        with _translate_read_errors(self._source):
            data = self._content.read(size)
        if isinstance(data, str):
            if self._ascii_line_count is not None:
                check_not_utf8(data, self._content.encoding, self._source.path, self._ascii_line_count)
                self._ascii_line_count = self._ascii_line_count + data.count("\n") if data.isascii() else None
            # Invalid input remains invalid UTF-8, so that the parser reports it with its line number.
            data = data.encode(errors="surrogatepass")
        # The hash ignores a byte-order mark and CRs, so that saving a file on Windows does not change it.
        hashed_data = data if self.content_bytes_read else data.removeprefix(codecs.BOM_UTF8)
        self._hash.update(hashed_data.replace(b"\r", b""))
        self.content_bytes_read += len(data)
        return data

    def iterate_chunks(self, size: int) -> Iterator[bytes]:
        return iter(lambda: self.read(size), b"")

    @property
    def content_hash(self) -> str:
        return self._hash.hexdigest()

    @property
    def raw_position(self) -> int:
        """The offset in the file before decompression, or 0 for a pipe."""
        return self._raw_file.tell() if self._source.signature else 0


class SourceOpener(ExitStack):
    """Opens sources. The last archive stays open, because a compressed one can only be read from its start."""

    def __init__(self, encoding: str) -> None:
        super().__init__()
        self._encoding = encoding
        self._archive_path: str | None = None
        self._open_member: MemberOpener | None = None

    @contextmanager
    def open(self, source: Source) -> Iterator[SourceStream]:
        with ExitStack() as stack:
            with _translate_read_errors(source):
                if source.path == STANDARD_INPUT and source.parse_paths is None:
                    raw_file: IO[bytes] = sys.stdin.buffer
                else:
                    raw_file = stack.enter_context(self._open_raw_file(source))
                content: Any = stack.enter_context(xopen(raw_file, "rb", threads=0))
                is_parquet = hasattr(content, "peek") and content.peek(len(PARQUET_MAGIC)).startswith(PARQUET_MAGIC)
                if is_parquet and not (content is raw_file and raw_file.seekable()):
                    # Parquet is read from its end, which a pipe, an archive or a compressed stream does not allow.
                    copy = stack.enter_context(tempfile.TemporaryFile())
                    shutil.copyfileobj(content, copy)
                    content = copy
            if is_parquet:
                content = open_chunks(convert_parquet_to_csv(content))
            elif self._encoding != "utf-8" and source.parse_paths is None and source.spool_path is None:
                content = io.TextIOWrapper(content, self._encoding, errors="surrogateescape", newline="")
            yield SourceStream(source, raw_file, content)

    def _open_raw_file(self, source: Source) -> IO[bytes]:
        if source.parse_paths is not None:
            return open_chunks(chain([_DOCUMENT_START], (path.read_bytes() for path in source.parse_paths)))
        if not (member := source.member):
            return open(source.spool_path or source.path, "rb")  # noqa: PTH123
        if self._open_member is None or self._archive_path != member.archive_path:
            self.close()
            self._open_member = self.enter_context(open_archive(member.archive_path))
            self._archive_path = member.archive_path
        # The wrapper hides a tar member's `name`, which is that of the archive and would mislead xopen's detection.
        return io.BufferedReader(_ConcatenatedFile([self._open_member(member)]))


class _ConcatenatedFile(io.RawIOBase):
    """A nameless, read-only file that reads several files in sequence."""

    def __init__(self, files: Iterable[Any]) -> None:
        self._remaining_files = iter(files)
        self._current_file = io.BytesIO()
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        while not (size := self._current_file.readinto(buffer)) and (next_file := next(self._remaining_files, None)):
            self._current_file = next_file
        self._position += size
        return size


@contextmanager
def _translate_read_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise PrepdbError(f"{source.path} is not in the specified encoding ({error}). Check --encoding.") from None
    except PermissionError:
        raise PrepdbError(f"{source.path} cannot be read: permission denied. Check its permissions.") from None
    except Exception as error:  # Each decompressor raises different exception types.
        raise PrepdbError(f"{source.path} is truncated or damaged ({error}). Download or compress it again.") from None
