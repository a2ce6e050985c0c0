"""The manual's SLURM script, run on loopback, and the errors for missing or wrong certificates."""

import gc
import json
import os
import re
import shlex
import signal
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import dask.config
import distributed  # noqa: F401 - Leaving dask.config.set would delete the defaults that a later import adds.
import pytest
from support.dask_clusters import TIMEOUT_SECONDS, create_cluster, wait_until
from support.paths import PREPDB, ROOT
from support.treebank import fetch_noun_counts, make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common import dask_preload
from prepdb.common.executor import start_executor

pytestmark = pytest.mark.slow

MANUAL_PAGE = ROOT / "docs" / "ingesting.md"
[SCRIPT] = re.findall(r"```bash\n(#!/bin/bash\n#SBATCH.*?)```", MANUAL_PAGE.read_text("utf-8"), re.DOTALL)
# These replace the commands of a SLURM node, and keep every listener on loopback.
NODE_FUNCTIONS = 'hostname() { echo 127.0.0.1; }\nsrun() { "$@"; }\n'


class RunningJob(NamedTuple):
    """A job that has run the script, and whose cluster is still running."""

    shared_directory: Path
    scheduler_file: Path
    certificate: str

    @property
    def address(self):
        return json.loads(self.scheduler_file.read_bytes())["address"]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shared")
    write_file(directory / "parsed" / "a.conllu", make_trip_sentence("Ulm"))
    script = NODE_FUNCTIONS + SCRIPT.replace("/shared", str(directory)) + "touch finished\nwait\n"
    search_path = os.pathsep.join([str(Path(PREPDB).parent), os.environ["PATH"]])
    log_path = directory / "job.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            ["bash", "-c", script],
            cwd=directory,
            env=os.environ | {"PATH": search_path, "DASK_TEMPORARY_DIRECTORY": str(directory)},
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        try:
            wait_until(lambda: (directory / "finished").exists() or process.poll() is not None)
            assert process.poll() is None, log_path.read_text()
            [scheduler_file] = directory.glob("*/scheduler.json")
            certificate = str(scheduler_file.with_name("cluster.pem"))
            yield RunningJob(directory, scheduler_file, certificate)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def other_certificate(tmp_path_factory):
    """The certificate of another job of the same script."""
    directory = tmp_path_factory.mktemp("other")
    [command] = re.findall("^openssl .*", SCRIPT.replace("\\\n", ""), re.MULTILINE)
    path = str(directory / "cluster.pem")
    subprocess.run([word.replace("$pem", path) for word in shlex.split(command)], check=True, capture_output=True)
    return path


def configure_tls(ca_file, certificate):
    return dask.config.set({"distributed.comm.tls.ca-file": ca_file, "distributed.comm.tls.client.cert": certificate})


def run_task(scheduler):
    with start_executor(str(scheduler)) as executor:
        return executor.submit(abs, -1).result()


def test_script_ingests_the_corpus_and_keeps_its_key_private(job):
    assert fetch_noun_counts(prepdb.open(job.shared_directory / "study")) == {"Ulm": 1}
    assert job.scheduler_file.parent.stat().st_mode & 0o077 == 0
    assert "does not use TLS" not in (job.shared_directory / "job.log").read_text()


def test_python_connects_by_address_or_scheduler_file(job):
    with configure_tls(job.certificate, job.certificate):
        for scheduler in (job.address, job.address.removeprefix("tls://"), job.scheduler_file):
            assert run_task(scheduler) == 1


def test_scheduler_refuses_a_client_without_a_certificate(job):
    context = ssl.create_default_context(cafile=job.certificate)
    context.check_hostname = False
    host, port = job.address.removeprefix("tls://").split(":")

    def receive_greeting():
        with (
            socket.create_connection((host, int(port)), TIMEOUT_SECONDS) as plain_socket,
            suppress(ssl.SSLError, ConnectionError),
            context.wrap_socket(plain_socket) as tls_socket,
        ):
            return tls_socket.recv(1)

    assert not receive_greeting()
    context.load_cert_chain(job.certificate)
    assert receive_greeting()


def test_scheduler_refuses_the_certificate_of_another_job(job, other_certificate):
    with configure_tls(job.certificate, other_certificate), pytest.raises(PrepdbError, match=r"refused.*CLIENT__CERT"):
        run_task(job.address)


def test_scheduler_refuses_plain_tcp(job):
    with pytest.raises(PrepdbError, match=r"closed the connection.*use its tls:// address"):
        run_task(job.address.replace("tls://", "tcp://"))


def test_client_refuses_the_scheduler_of_another_job(job, other_certificate):
    with configure_tls(other_certificate, other_certificate), pytest.raises(PrepdbError, match=r"not trusted.*CA_FILE"):
        run_task(job.address)


def test_missing_and_invalid_files_are_reported(job, tmp_path, cli):
    result = cli("ingest", "store", job.shared_directory / "parsed", "--scheduler", job.scheduler_file, fails=True)
    assert re.search("needs a TLS certificate. Set DASK_.*CA_FILE and DASK_.*CLIENT__CERT", result.stderr)
    for path in (tmp_path / "missing.pem", job.scheduler_file):
        with configure_tls(job.certificate, str(path)), pytest.raises(PrepdbError, match=f"CLIENT__CERT is {path}"):
            run_task(job.address)
    for path in (tmp_path / "missing.json", job.certificate):
        with pytest.raises(PrepdbError, match=f"Cannot read the scheduler file {path}"):
            run_task(path)


# Tornado leaks a socket if a server without TLS sends its greeting before the handshake starts.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_client_with_a_certificate_uses_plain_tcp_only_on_request(other_certificate, tmp_path, capsys):
    with create_cluster(tmp_path, 1, processes=False) as cluster, configure_tls(other_certificate, other_certificate):
        address = cluster.scheduler_address
        with pytest.raises(PrepdbError, match="is not a TLS address"):
            run_task(address)
        with pytest.raises(PrepdbError, match="started with --protocol tls"):
            run_task(address.removeprefix("tcp://"))
        with dask.config.set({"distributed.comm.require-encryption": False}):
            assert run_task(address) == 1
    gc.collect()
    assert "does not use TLS" in capsys.readouterr().err


def test_broken_pipe_does_not_affect_another_connection(other_certificate):
    dask_preload.dask_setup(None)
    server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server_context.load_cert_chain(other_certificate)
    client_context = ssl.create_default_context(cafile=other_certificate)

    def connect_pair():
        server_socket, client_socket = socket.socketpair()
        with ThreadPoolExecutor(1) as background:
            client = background.submit(client_context.wrap_socket, client_socket, server_hostname="prepdb")
            return server_context.wrap_socket(server_socket, server_side=True), client.result()

    (broken_server, closed_client), (idle_server, idle_client) = connect_pair(), connect_pair()
    closed_client.close()
    idle_server.setblocking(False)
    with broken_server, idle_server, idle_client:
        with pytest.raises(OSError):
            broken_server.send(b"x")
        with pytest.raises(ssl.SSLWantReadError):
            idle_server.recv(1)
