"""Atomic output: each file is written under a temporary name, and renamed once it is complete."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from prepdb.common.errors import PrepdbError
from prepdb.common.paths import DATABASE_FILE_NAME, PARQUET_TABLES, SYNTAX_TABLES, PathLike, resolve_path


class AtomicFileGroup:
    """A context manager for output files that replace their targets together, and only if no error occurs.

    An OSError in the context becomes a PrepdbError, except for BrokenPipeError.
    """

    def __init__(self) -> None:
        self._temporary_paths: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None:
                self._replace_targets()
        except OSError as commit_error:
            error = commit_error
        finally:
            for temporary_path in self._temporary_paths.values():
                with suppress(OSError):
                    temporary_path.unlink()
        if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
            path = next(reversed(self._temporary_paths), error.filename)
            raise PrepdbError(
                f"{path} cannot be written: {error.strerror or error}. Check the path and the free disk space."
            ) from None

    def stage_file(self, path: PathLike) -> Path:
        """Return the temporary path to write in place of `path`. A pipe or device is written directly."""
        target = resolve_path(path)
        if target.is_dir():
            raise PrepdbError(f"{path} is a directory. Specify the path of a file.")
        if _is_pipe_or_device(Path(path)):
            return Path(path)
        if _is_store_file(target):
            raise PrepdbError(f"{path} is part of a store. Choose another output path.")
        self._temporary_paths[target] = target.with_name(f".{os.getpid()}.{target.name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        return self._temporary_paths[target]

    def _replace_targets(self) -> None:
        """Check all targets before renaming any file, so that one refusal leaves every target unchanged."""
        from prepdb.io.overwrite import check_replaceable  # It imports the corpus readers, which a query does not need.

        for target, temporary_path in self._temporary_paths.items():
            has_content = os.path.lexists(target) and target.stat().st_size > 0
            if has_content and not filecmp.cmp(target, temporary_path, shallow=False):
                check_replaceable(target, temporary_path)
        for target, temporary_path in self._temporary_paths.items():
            temporary_path.replace(target)


@contextmanager
def write_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, whose file replaces `path` if the context exits without an error."""
    with AtomicFileGroup() as group:
        yield group.stage_file(path)


def _is_pipe_or_device(path: Path) -> bool:
    # /dev/stdout resolves to a regular file when standard output is redirected to one.
    return path.exists() and (not path.is_file() or path.parent.as_posix() in ("/dev", "/dev/fd"))


def _is_store_file(path: Path) -> bool:
    if path.name == DATABASE_FILE_NAME:
        return True
    return path.parent.name in PARQUET_TABLES + SYNTAX_TABLES and (path.parents[1] / DATABASE_FILE_NAME).exists()
