"""Keep the failure of one TLS connection from closing others. Dask's `--preload` option runs this module.

Recent versions of OpenSSL record a system error, such as a broken pipe, in an error queue that all connections of a
thread share. Python raises the error without clearing the queue, so the next read that has to wait fails with it too.
A scheduler would then drop an unrelated client or worker whenever a peer disconnects abruptly.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any


def dask_setup(_server: object) -> None:
    """Dask calls the function with this name when a scheduler, a nanny or a worker starts."""
    isolate_tls_errors()


@cache
def isolate_tls_errors() -> None:
    """Make the TLS sockets of this process clear OpenSSL's error queue after a system error."""
    for method_name in ("read", "send", "do_handshake"):
        setattr(ssl.SSLSocket, method_name, _clear_errors_after(getattr(ssl.SSLSocket, method_name)))


def _clear_errors_after(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call_method(*args: Any, **kwargs: Any) -> Any:
        try:
            return method(*args, **kwargs)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):
                with suppress(ssl.SSLError):  # Python exposes ERR_clear_error only through a call that fails.
                    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("none")
            raise

    return call_method
