import contextlib
import io
import os
import shutil
import subprocess
import sys
from subprocess import PIPE, STDOUT

import pytest
from filelock import FileLock
from hypothesis import settings
from support.paths import PREPDB, SAMPLE, SHARED
from support.treebank import make_trip_sentences, write_file

import prepdb
from prepdb.cli import run_command

pytest_plugins = ["support.tiny_encoder"]

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The directory of real corpora and gold standards, which the repository does not contain."""
    if not SHARED.is_dir():
        pytest.skip("../shared is missing")
    return SHARED


@pytest.fixture
def db(tmp_path):
    """A store that does not exist yet."""
    return prepdb.open(tmp_path / "store")


@pytest.fixture(scope="session")
def build_store_once(tmp_path_factory):
    """A function that returns the directory of the store `name`, which `populate_store(db)` fills once for all workers.

    Tests must copy that directory before they open it.
    """
    base_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        base_directory = base_directory.parent

    def build_store(name, populate_store):
        directory = base_directory / "templates" / name
        directory.mkdir(parents=True, exist_ok=True)
        with FileLock(directory / "lock"):
            if not (directory / "complete").exists():
                populate_store(prepdb.open(directory / "store"))
                (directory / "complete").touch()
        return directory / "store"

    return build_store


@pytest.fixture(scope="session", autouse=True)
def isolate_configuration(tmp_path_factory):
    """Keep the file permissions of test stores out of the user's configuration directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def sample_template(build_store_once):
    return build_store_once("sample", lambda db: db.ingest(SAMPLE, corpus="sample"))


@pytest.fixture
def sample(sample_template, tmp_path):
    """A private copy of a store that has the bundled sample as the corpus `sample`."""
    return prepdb.open(shutil.copytree(sample_template, tmp_path / "sample"))


@pytest.fixture
def small_db(db, tmp_path):
    """A store with three sentences from `tmp_path / "src.conllu"` as the corpus `c`."""
    db.ingest(write_file(tmp_path / "src.conllu", make_trip_sentences(3)), corpus="c")
    return db


@pytest.fixture(scope="session")
def demo_template(build_store_once):
    """The store of `prepdb demo`. The file `output.txt` beside it has what the command printed."""

    def run_demo(db):
        result = subprocess.run([PREPDB, "demo", db.store.directory], stdout=PIPE, stderr=STDOUT, encoding="utf-8")
        assert result.returncode == 0, result.stdout
        (db.store.directory.parent / "output.txt").write_text(result.stdout, "utf-8")

    return build_store_once("demo", run_demo)


@pytest.fixture
def demo_db(demo_template, tmp_path):
    """A private copy, named `demo`, of a store in which the demo has run."""
    return prepdb.open(shutil.copytree(demo_template, tmp_path / "demo"))


def check_command_result(result, fails):
    assert "Traceback" not in result.stderr, result.stderr
    assert (result.returncode != 0) == fails, result.stderr
    return result


def create_text_stream(text=""):
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", errors="backslashreplace", write_through=True)


@pytest.fixture
def cli(tmp_path):
    """A function that runs a command in this process, in `tmp_path`. With `fails=True`, the command must fail."""

    def run_in_process(*arguments, fails=False, input=None):
        arguments = list(map(str, arguments))
        stdout, stderr = create_text_stream(), create_text_stream()
        with (
            contextlib.chdir(tmp_path),
            contextlib.redirect_stdout(stdout),
            contextlib.redirect_stderr(stderr),
            pytest.MonkeyPatch.context() as patch,
        ):
            patch.setattr(sys, "stdin", create_text_stream(input or ""))
            status = run_command(arguments)
        outputs = (stream.buffer.getvalue().decode().replace("\r\n", "\n") for stream in (stdout, stderr))
        return check_command_result(subprocess.CompletedProcess(arguments, status, *outputs), fails)

    return run_in_process


@pytest.fixture
def cli_process(tmp_path):
    """The same as `cli`, but in a new process."""

    def run_in_subprocess(*arguments, fails=False, input=None):
        command = [PREPDB, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", input=input, cwd=tmp_path)
        return check_command_result(result, fails)

    return run_in_subprocess
