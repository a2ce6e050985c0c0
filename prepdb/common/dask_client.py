"""Connect to a Dask scheduler, with the TLS certificates that Dask's configuration names."""

import json
import ssl
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from typing import Any

from prepdb.common.dask_preload import isolate_tls_errors
from prepdb.common.errors import PrepdbError, WorkerError
from prepdb.common.logging import logger
from prepdb.common.paths import resolve_path

_CONNECT_TIMEOUT_SECONDS = 10
_CA_VARIABLE = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE"
_CERTIFICATE_VARIABLE = "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT"
_KEY_VARIABLE = "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY"
_ENCRYPTION_VARIABLE = "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION"
_TLS_PROTOCOLS = ("tls://", "wss://")


@contextmanager
def connect_to_scheduler(scheduler: str) -> Iterator[Any]:
    """Yield a client of `scheduler`, which is an address or the path of a scheduler file.

    Raise WorkerError if the scheduler is lost, or if a task kills its workers repeatedly.
    """
    try:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise PrepdbError("--scheduler needs dask.distributed. Install prepdb with its `cluster` extra.") from None
    with _create_client(_read_address(scheduler)) as client:
        try:
            yield client
        except KilledWorker as error:
            raise WorkerError(
                f"Dask workers died repeatedly ({error}). Give each at least 2 GB of memory per thread, and run the "
                "command again to resume."
            ) from None
        except PrepdbError:
            raise
        except Exception as error:
            # A client that has lost its scheduler raises errors of many types, depending on the pending call.
            if client.status == "running" and not isinstance(error, CommClosedError | CancelledError):
                raise
            raise WorkerError(
                f"The connection to the Dask scheduler {scheduler} was lost. Start the cluster, and run the command "
                "again to resume."
            ) from None


def _read_address(scheduler: str) -> str:
    """Return the address in the scheduler file `scheduler`, or `scheduler` itself if it is an address."""
    path = resolve_path(scheduler)
    if "://" in scheduler or not (path.suffix == ".json" or path.is_file()):
        return scheduler
    try:
        return str(json.loads(path.read_bytes())["address"])
    except OSError as error:
        cause = error.strerror
    except ValueError, KeyError, TypeError:
        cause = "it is not JSON with an address"
    raise PrepdbError(
        f"Cannot read the scheduler file {scheduler}: {cause}. `dask scheduler --scheduler-file` writes it on start-up."
    )


def _create_client(address: str) -> Any:
    from distributed import Client, Security
    from distributed.comm import CommClosedError, resolve_address

    security = Security()
    address = _resolve_protocol(address, security)
    uses_tls = address.startswith(_TLS_PROTOCOLS)
    if uses_tls:
        _validate_certificates(address, security)
        isolate_tls_errors()
    try:
        resolve_address(address)
    except (OSError, ValueError) as error:
        raise PrepdbError(f"{address} is not the address of a Dask scheduler ({error}). Check it.") from None
    # After a ValueError the constructor leaves its client open, whose finalizer would then block the exit.
    client = Client.__new__(Client)
    try:
        client.__init__(address, timeout=_CONNECT_TIMEOUT_SECONDS, security=security, set_as_default=False)
    except (OSError, ValueError) as error:
        client.close()
        # Tornado raises ValueError if a server without TLS sends its greeting before the handshake starts.
        if isinstance(error, CommClosedError | ValueError) or isinstance(error.__cause__, ssl.SSLError):
            raise PrepdbError(_describe_rejection(address, error)) from None
        raise PrepdbError(f"No Dask scheduler responds at {address} ({error}). Check the address.") from None
    if not uses_tls:
        _log_missing_tls(address)
    return client


def _resolve_protocol(address: str, security: Any) -> str:
    """Return `address` with a protocol. If any TLS setting is present, raise PrepdbError for a protocol without TLS."""
    import dask.config

    # Security converts an unset value to False, and only an explicit False permits a connection without TLS.
    requires_tls = dask.config.get("distributed.comm.require-encryption", None)
    if requires_tls is None:
        requires_tls = bool(security.tls_ca_file or security.tls_client_cert or security.tls_client_key)
    if "://" not in address:
        return f"tls://{address}" if requires_tls else f"tcp://{address}"
    if requires_tls and not address.startswith(_TLS_PROTOCOLS):
        raise PrepdbError(
            f"Dask is configured for TLS, but {address} is not a TLS address. Start the scheduler with --protocol tls, "
            f"and use its tls:// address. To connect without authentication, set {_ENCRYPTION_VARIABLE}=False."
        )
    return address


def _validate_certificates(address: str, security: Any) -> None:
    files = {_CA_VARIABLE: security.tls_ca_file, _CERTIFICATE_VARIABLE: security.tls_client_cert}
    if missing_variables := [variable for variable, file in files.items() if not file]:
        raise PrepdbError(
            f"The scheduler at {address} needs a TLS certificate. Set {' and '.join(missing_variables)} to the "
            "cluster's PEM file."
        )
    if security.tls_client_key:
        files[_KEY_VARIABLE] = security.tls_client_key
    try:
        security.get_connection_args("client")
    except OSError as error:
        # Dask also accepts the content of a PEM file as a value, and a private key must not appear in a message.
        values = ", ".join(f"{name} is {'PEM text' if '\n' in file else file}" for name, file in files.items())
        raise PrepdbError(
            f"Cannot load the TLS certificates: {error.strerror or error}. {values}. Each must be a readable PEM file, "
            f"and the certificate's private key must be in the same file or in {_KEY_VARIABLE}."
        ) from None


def _describe_rejection(address: str, error: Exception) -> str:
    """Return the message for a server that accepted the connection and then failed the handshake."""
    if not address.startswith(_TLS_PROTOCOLS):
        return (
            f"The server at {address} closed the connection. If it is a Dask scheduler with TLS, use its tls:// "
            f"address, and set {_CA_VARIABLE} and {_CERTIFICATE_VARIABLE} to the cluster's PEM file."
        )
    if isinstance(cause := error.__cause__, ssl.SSLCertVerificationError):
        return (
            f"The certificate of the scheduler at {address} is not trusted ({cause.verify_message}). Check the "
            f"address, and set {_CA_VARIABLE} to the PEM file of this cluster."
        )
    return (
        f"The scheduler at {address} refused the TLS connection. Check that it was started with --protocol tls, and "
        f"set {_CERTIFICATE_VARIABLE} to a certificate that it trusts."
    )


@cache  # One command can connect several times.
def _log_missing_tls(address: str) -> None:
    logger.info(
        "The scheduler at %s does not use TLS, so it runs code for anyone who can reach that port. On a shared "
        "machine or network, start it as in docs/ingesting.md.",
        address,
    )
