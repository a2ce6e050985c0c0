"""What a page embeds so that it works offline: its data, and Vega, Vega-Lite and Vega-Embed as one script."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any

from prepdb.common.user_cache import load_cached_bytes

_BUNDLING_PROGRAM = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
_LOAD_LOCK = threading.Lock()


def encode_embedded_json(value: Any) -> str:
    """Return `value` as JSON for a script element. With every "<" escaped, corpus text cannot close the element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=float).replace("<", "\\u003c")


def prefetch_vega_script() -> None:
    """Start loading the script in the background, for a later call of `load_vega_script`."""
    threading.Thread(target=load_vega_script, daemon=True).start()


def load_vega_script() -> str:
    """Return the script. Bundling it takes seconds, so it is kept in the user's cache directory if that is writable."""
    with _LOAD_LOCK:
        return _read_or_bundle_script()


@cache
def _read_or_bundle_script() -> str:
    return load_cached_bytes(f"vega-{version('vl-convert-python')}.bundle", _bundle_script).decode()


def _bundle_script() -> bytes:
    """Return the script from a child process if possible, because vl-convert holds the GIL while it bundles."""
    with suppress(OSError, subprocess.CalledProcessError):
        command = [sys.executable, "-P", "-c", _BUNDLING_PROGRAM]
        # In its own session, the child does not receive Ctrl-C, which would look like a failure here.
        process = subprocess.run(command, capture_output=True, check=True, start_new_session=True)
        if process.stdout:
            return process.stdout
    import vl_convert

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]  # The stub lacks the defaults.
