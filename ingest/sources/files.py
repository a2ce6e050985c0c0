"""Expand file, directory, archive and glob arguments to the sources to ingest."""

import glob
import os
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import DATABASE_FILE_NAME, resolve_path
from prepdb.ingest.sources.archives import ArchiveMember, is_archive, list_members
from prepdb.ingest.sources.file_names import CORPUS_NAME, DOCUMENTATION_NAME, TEXT_NAME

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Source:
    """An input file, archive member or pipe.

    Attributes:
        path: The absolute path, or STANDARD_INPUT.
        name: The path relative to the directory or archive that the user specified, in NFC.
        size: The size in bytes, before the file's decompression.
        signature: A string that changes whenever the file does, or None for a pipe.
        is_discovered: Whether a directory, archive or glob supplied the file, so that it may not be a corpus.
        member: The archive member, if the source is one.
        parse_paths: The CoNLL-U files that a parser produced from the source, which are read instead of it.
        spool_path: The temporary UTF-8 file that holds the content, if the source is not a file.
    """

    path: str
    name: str
    size: int
    signature: str | None
    is_discovered: bool = False
    member: ArchiveMember | None = None
    parse_paths: tuple[Path, ...] | None = None
    spool_path: Path | None = None

    @property
    def has_corpus_name(self) -> bool:
        return bool(CORPUS_NAME.search(self.name))

    @property
    def has_text_name(self) -> bool:
        base_name = self.name.rpartition("/")[2]
        return bool(TEXT_NAME.fullmatch(base_name)) and not DOCUMENTATION_NAME.match(base_name)


def find_sources(paths: Iterable[str]) -> list[Source]:
    """Return the distinct sources that `paths`, which may be files, directories, archives or globs, refer to."""
    sources_by_path: dict[str, Source] = {}
    for path in paths:
        try:
            sources = list(_expand_argument(path))
        except OSError as error:
            raise PrepdbError(f"{error.filename} cannot be read: {error.strerror}. Check the path.") from None
        if not sources:
            raise PrepdbError(f"{path} holds no files. Specify a directory or archive that contains CoNLL files.")
        for source in sources:
            sources_by_path.setdefault(source.path, source)
    return list(sources_by_path.values())


def source_exists(path: str) -> bool:
    """Return whether `path` exists or refers to a member of an archive that exists."""
    return Path(path).exists() or any(parent.is_file() for parent in Path(path).parents)


def escape_path(path: str) -> str:
    """Escape the bytes of `path` that are not valid UTF-8, which a store cannot hold."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _normalize_name(name: str) -> str:
    """Return `name` in NFC, as users type it. macOS stores file names decomposed. A path must stay as it is."""
    return unicodedata.normalize("NFC", escape_path(name))


def _expand_argument(argument: str) -> Iterator[Source]:
    if argument == STANDARD_INPUT:
        yield Source(STANDARD_INPUT, "stdin", size=0, signature=None)
        return
    pattern = os.path.expanduser(argument)  # noqa: PTH111 - pathlib raises on an unknown user.
    is_literal = os.path.lexists(pattern)
    matches = [pattern] if is_literal else sorted(glob.glob(pattern, recursive=True) if argument else ())  # noqa: PTH207
    if not matches:
        raise PrepdbError(f"There is no file or directory {argument}. Check the path.")
    for path in map(Path, matches):
        if path.is_dir():
            yield from _walk_directory(resolve_path(path), name_prefix="", visited=set())
        else:
            # A README usually becomes an argument because the shell has expanded corpus/*.
            is_discovered = not is_literal or bool(DOCUMENTATION_NAME.match(path.name))
            real_path = os.path.realpath(path) if path.is_file() else str(path)
            yield from _expand_file(real_path, path.name, is_discovered=is_discovered, member_prefix="")


def _walk_directory(directory: Path, name_prefix: str, visited: set[Path]) -> Iterator[Source]:
    """Yield the sources below `directory` in name order, skipping hidden entries, stores and visited directories."""
    if directory in visited or (directory / DATABASE_FILE_NAME).exists():
        return
    visited.add(directory)
    for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        path = os.path.realpath(entry) if entry.is_symlink() else entry.path
        name = name_prefix + entry.name
        if entry.is_dir():
            yield from _walk_directory(Path(path), f"{name}/", visited)
        elif entry.is_file() or entry.is_symlink():
            yield from _expand_file(path, name, is_discovered=True, member_prefix=f"{name}/")


def _expand_file(path: str, name: str, *, is_discovered: bool, member_prefix: str) -> Iterator[Source]:
    """Yield the file itself or, if it is an archive, its members with `member_prefix` before their names."""
    status = os.stat(path)  # noqa: PTH116 - Creating a Path for each of many small files is slow.
    signature = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if stat.S_ISREG(status.st_mode) else None
    if not (signature and is_archive(name)):
        yield Source(path, _normalize_name(name), status.st_size, signature, is_discovered=is_discovered)
        return
    for member in list_members(path):
        yield Source(
            path=f"{path}/{member.name}",
            name=_normalize_name(member_prefix + member.name),
            size=member.size,
            signature=signature,
            is_discovered=True,
            member=member,
        )
