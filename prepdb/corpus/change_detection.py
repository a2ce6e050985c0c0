"""Decides which of the files to ingest are already stored, and whether they must be read again."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from prepdb.corpus.stored_files import StoredFile
from prepdb.ingest.settings import IngestSettings
from prepdb.ingest.sources.files import Source


class _Signature(NamedTuple):
    """The state of a source file and the options that it is read with. `files.stamp` holds it as a JSON array."""

    file_state: str | None
    encoding: str
    columns: str | None
    scheme: str | None
    strict: bool
    parser: str | None = None  # format 1 did not record it


def match_stored_files(
    sources: dict[str, Source], stored_files: list[StoredFile], store_directory: Path
) -> dict[str, StoredFile]:
    """Return the stored file of each path in `sources` that has one.

    A file also matches at the same path relative to the store, as in a project directory that was moved or copied.
    A damaged file also matches by its name.
    """
    stored_files = [file for file in stored_files if file.signature]
    matches = {file.path: file for file in stored_files if file.path in sources}
    path_by_name = {source.name: path for path, source in sources.items()}
    for file in stored_files:
        if file.path in sources:
            continue
        relocated_path = os.path.normpath(store_directory / os.path.relpath(file.path, file.store_directory))
        if relocated_path in sources:
            matches.setdefault(relocated_path, file)
        elif file.damaged_partitions and file.file in path_by_name:
            matches.setdefault(path_by_name[file.file], file)
    return matches


def add_options_to_signature(source: Source, settings: IngestSettings) -> Source:
    """Return `source` with a signature that also covers the options in `settings`."""
    signature = _Signature(
        file_state=source.signature,
        encoding=settings.encoding,
        columns=" ".join(settings.layout.columns) if settings.layout else None,
        scheme=settings.scheme,
        strict=settings.strict,
        parser=settings.parser.identity if settings.parser else None,
    )
    return replace(source, signature=source.signature and json.dumps(signature))


def must_read_again(file: StoredFile, source: Source, settings: IngestSettings) -> bool:
    """Return whether `source` has changed since it was stored as `file`, or an option overrides how it was read."""
    if file.damaged_partitions or not (file.signature and source.signature):
        return True
    if settings.language not in (None, file.possible_languages):
        return True
    old, new = _Signature(*json.loads(file.signature)), _Signature(*json.loads(source.signature))
    # Valid UTF-8 is never read in another encoding, and --strict changes no count.
    has_new_encoding = "utf-8" not in (old.encoding, new.encoding) and old.encoding != new.encoding
    options = ((old.columns, new.columns), (old.scheme, new.scheme), (old.parser, new.parser))
    has_new_option = any(new_value and new_value != old_value for old_value, new_value in options)
    return old.file_state != new.file_state or has_new_encoding or has_new_option
