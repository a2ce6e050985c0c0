"""Which files outside a store its saved SQL may read.

A store can come from someone else. Its subcorpora, feature sets, views and macros run inside prepdb's writing
connections, where they could copy the user's files into the store. DuckDB therefore restricts those connections to
the store and to the files that this user has allowed. The permissions are in the user's configuration directory,
since anything in the store is under the sender's control.
"""

import glob
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

import xxhash

from prepdb.common.paths import EMPTY_PARTITION, PARQUET_TABLES, SYNTAX_TABLES, get_partition_path


@dataclass
class _Record:
    inode: int  # of the database, so that another store which is put at the same path inherits nothing
    is_trusted: bool = False
    patterns: list[str] = field(default_factory=list)


class FilePermissions:
    """The permissions of the existing database at `database_path`."""

    def __init__(self, database_path: Path) -> None:
        self._database_path = database_path
        config_home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        file_name = f"{xxhash.xxh3_128_hexdigest(os.fsencode(database_path))}.json"
        self._record_path = config_home / "prepdb" / "permissions" / file_name

    @property
    def is_trusted(self) -> bool:
        """Whether the saved SQL may read every file."""
        return self._load_record().is_trusted

    def list_allowed_directories(self) -> list[str]:
        """Return the store's directory, and those of its Parquet tables, which may be links to another disk."""
        directory = self._database_path.parent
        empty_files = [
            get_partition_path(directory, table, EMPTY_PARTITION) for table in PARQUET_TABLES + SYNTAX_TABLES
        ]
        linked_directories = [str(path.parent.resolve()) for path in empty_files if path.exists()]
        # DuckDB checks a glob pattern before it checks the files that match it.
        return [str(directory), glob.escape(str(directory)), *linked_directories]

    def list_allowed_files(self) -> list[str]:
        """Return the allowed paths and glob patterns, and the files that the patterns match now."""
        patterns = self._load_record().patterns
        return [*patterns, *(path for pattern in patterns for path in _find_files(pattern))]

    def allow_files(self, candidates: list[str]) -> None:
        """Allow each of `candidates`, strings from SQL that the user has typed, which names existing files."""
        paths = (str(Path(os.path.expanduser(text)).absolute()) for text in candidates if "\0" not in text)  # noqa: PTH111
        record = self._load_record()
        if new_patterns := {path for path in paths if Path(path).suffix and _find_files(path)} - {*record.patterns}:
            record.patterns += sorted(new_patterns)
            self._save_record(record)

    def trust_store(self) -> None:
        self._save_record(_Record(self._database_path.stat().st_ino, is_trusted=True))

    def revoke_all(self) -> None:
        self._record_path.unlink(missing_ok=True)

    def _load_record(self) -> _Record:
        inode = self._database_path.stat().st_ino
        if not self._record_path.exists():
            return _Record(inode)
        record = _Record(**json.loads(self._record_path.read_text()))
        return record if record.inode == inode else _Record(inode)

    def _save_record(self, record: _Record) -> None:
        self._record_path.parent.mkdir(parents=True, exist_ok=True)
        staging_path = self._record_path.with_suffix(f".{os.getpid()}")
        staging_path.write_text(json.dumps(asdict(record)))
        staging_path.replace(self._record_path)


def _find_files(pattern: str) -> list[str]:
    return [path for path in glob.glob(pattern, recursive=True) if Path(path).is_file()]  # noqa: PTH207
