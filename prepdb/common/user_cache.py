"""Files in the user's cache directory, which take long to create and are the same for every store."""

import uuid
from collections.abc import Callable
from contextlib import suppress

import xxhash

from prepdb.common.paths import get_user_cache_directory

_CHECKSUM_BYTES = 8


def load_cached_bytes(file_name: str, create_content: Callable[[], bytes]) -> bytes:
    """Return the result of `create_content`, which is cached as `file_name` if the cache directory is writable.

    The file starts with a checksum, so that a damaged one is replaced.
    """
    path = get_user_cache_directory() / file_name
    with suppress(OSError):
        data = path.read_bytes()
        if data[:_CHECKSUM_BYTES] == xxhash.xxh3_64_digest(content := data[_CHECKSUM_BYTES:]):
            return content
    content = create_content()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            temporary_path.write_bytes(xxhash.xxh3_64_digest(content) + content)
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)
    return content
