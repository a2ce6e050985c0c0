"""Open DuckDB instances of a store's database file. A read-only one can be kept open between calls.

Opening an instance and loading its catalog takes longer than most queries. But an open instance blocks writers in
other processes, so one is kept only while a `with` block of the user's is active.
"""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb


@dataclass(eq=False)
class Instance:
    """A configured DuckDB instance. Each use opens a cursor, so that no temporary object outlives that use.

    Attributes:
        inode: Identifies the file, which the user can delete and create again while the instance is open.
        cache: The values of `Connection.get_cached`, or None if the instance can write.
        user_count: The number of reads that are using the instance.
    """

    connection: duckdb.DuckDBPyConnection
    inode: int
    cache: dict[Hashable, Any] | None
    user_count: int = 0

    def close(self) -> None:
        self.connection.close()


class InstancePool:
    """The read-only instances that are kept open, by the path of their file.

    One pool serves the whole process, because a write through any `Database` must first close the file's instance.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._hold_counts: Counter[Path] = Counter()
        self._instances: dict[Path, Instance] = {}

    def hold_instance(self, path: Path) -> None:
        """Keep the read-only instance of `path` open until the matching call of `release_instance`."""
        with self._lock:
            self._hold_counts[path] += 1

    def release_instance(self, path: Path) -> None:
        with self._lock:
            self._hold_counts[path] -= 1
            if self._hold_counts[path] <= 0:
                del self._hold_counts[path]
                self.discard_instance(path)

    def discard_instance(self, path: Path) -> None:
        """Close the instance that is kept for `path`, once no read is using it. The next read opens another."""
        with self._lock:
            if (instance := self._instances.pop(path, None)) and not instance.user_count:
                instance.close()

    @contextmanager
    def acquire_instance(self, path: Path, create_instance: Callable[[], Instance]) -> Iterator[Instance]:
        """Yield the instance that is kept for `path`, or else the result of `create_instance`."""
        with self._lock:
            instance = self._instances.get(path)
            if instance and instance.inode == path.stat().st_ino:
                instance.user_count += 1
            else:
                instance = None
                self.discard_instance(path)
        if instance is None:
            instance = create_instance()  # this can wait for a writer, so the pool is not locked
            with self._lock:
                instance.user_count += 1
                if path in self._hold_counts:
                    self._instances.setdefault(path, instance)
        try:
            yield instance
        finally:
            with self._lock:
                instance.user_count -= 1
                if not instance.user_count and self._instances.get(path) is not instance:
                    instance.close()


INSTANCE_POOL = InstancePool()
