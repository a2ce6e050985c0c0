"""Selection of an output format by file extension.

`TABLE_WRITERS` has the formats of a plain table. A result with further formats derives its registry from that one,
with `adapt` and `extend`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import IO

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import PathLike
from prepdb.io.atomic import write_atomically
from prepdb.io.formats import Frames, write_delimited, write_json, write_parquet
from prepdb.io.xlsx_writer import write_xlsx

__all__ = ["PIPE_WRITERS", "TABLE_WRITERS", "Frames", "Writer", "WriterRegistry"]

type Writer[T] = Callable[[T, IO[bytes]], None]


class WriterRegistry[T]:
    """An immutable mapping from file extensions, such as `.csv`, to functions that write a value of type `T`."""

    def __init__(self, writers: Mapping[str, Writer[T]]) -> None:
        self._writers = dict(writers)

    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(self._writers)

    def with_writers(self, writers: Mapping[str, Writer[T]]) -> WriterRegistry[T]:
        """Return a registry in which `writers` are added, or replace those with the same extension."""
        return WriterRegistry({**self._writers, **writers})

    def adapt[U](self, convert: Callable[[U], T]) -> WriterRegistry[U]:
        """Return a registry with the same formats, whose writers apply `convert` to their value first."""

        def adapt_writer(writer: Writer[T]) -> Writer[U]:
            return lambda value, file: writer(convert(value), file)

        return WriterRegistry({suffix: adapt_writer(writer) for suffix, writer in self._writers.items()})

    def get_suffix(self, path: PathLike) -> str:
        """Return the extension of `path` in lower case. Raise PrepdbError if it has no writer."""
        suffix = Path(path).suffix.lower()
        if suffix not in self._writers:
            *leading_suffixes, last_suffix = self.suffixes
            raise PrepdbError(
                f"The file extension of {path} names no supported format. "
                f"Use {', '.join(leading_suffixes)} or {last_suffix}."
            )
        return suffix

    def write_file(self, value: T, path: PathLike, *, suffix: str | None = None) -> None:
        """Write `value` to `path` atomically, in the format of `suffix`, or by default of the extension of `path`."""
        suffix = suffix or self.get_suffix(path)
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            self.write_stream(value, file, suffix)

    def write_stream(self, value: T, file: IO[bytes], suffix: str) -> None:
        """Write `value` to the open `file` in the format of `suffix`, which must be one of `suffixes`."""
        self._writers[suffix](value, file)


def _create_table_writers(*, byte_order_mark: bool) -> WriterRegistry[Frames]:
    return WriterRegistry(
        {
            ".xlsx": write_xlsx,
            ".csv": partial(write_delimited, delimiter=",", byte_order_mark=byte_order_mark),
            ".tsv": partial(write_delimited, delimiter="\t", byte_order_mark=byte_order_mark),
            ".parquet": write_parquet,
            ".json": write_json,
        }
    )


TABLE_WRITERS = _create_table_writers(byte_order_mark=True)
# A program that reads standard output would take a byte-order mark for data.
PIPE_WRITERS = _create_table_writers(byte_order_mark=False)
