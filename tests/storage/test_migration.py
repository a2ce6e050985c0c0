"""A store that an earlier release has written opens with all of its data."""

import io
import os
import shutil
import signal
import subprocess
import sys
from contextlib import redirect_stderr
from functools import cache

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.paths import TESTS
from support.treebank import fetch_counts, make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common.limits import Limits
from prepdb.storage.definitions import STORE_FORMAT

PRESS_NOUNS = "corpus = 'press' AND relation = 'nouns-dep'"
PRESS_FILES = ("news.conllu.gz", "law.conllu.gz")
# A recount rewrites these relations, so they are compared with a new ingest instead of the release's rows.
RECOUNTED_RELATIONS = {"occurrences", "preposition_uses", "cooccurrences", "prepositions", "unit_frequencies"}
# Hashes, versions and partition names, which an upgrade may change.
VOLATILE_COLUMNS = {"content", "fingerprint", "inputs", "parts", "rules_version", "part_format"}


def unpack_project(store_format, directory):
    shutil.unpack_archive(TESTS / "fixtures" / f"format-{store_format}.tar.xz", directory)
    return directory / "project"


@pytest.fixture(params=[1, 2], ids="format-{}".format)
def old_format(request):
    return request.param


@pytest.fixture
def project(old_format, tmp_path):
    return unpack_project(old_format, tmp_path)


@pytest.fixture(scope="module")
def get_upgraded_template(tmp_path_factory):
    """A function that upgrades the project of a format once, and returns its directory and the notices."""

    @cache
    def upgrade_project(store_format):
        directory = unpack_project(store_format, tmp_path_factory.mktemp("upgraded"))
        with redirect_stderr(io.StringIO()) as notices:
            prepdb.open(directory / "store").sql("SELECT 1")
        return directory, notices.getvalue()

    return upgrade_project


@pytest.fixture
def upgraded_project(get_upgraded_template, old_format, tmp_path):
    directory, _ = get_upgraded_template(old_format)
    return shutil.copytree(directory, tmp_path / "project")


def connect_client(project, read_only=False):
    return duckdb.connect(project / "store" / "prepdb.duckdb", read_only=read_only)


def read_store_format(project):
    with connect_client(project, read_only=True) as client:
        return client.sql("SELECT format FROM store_info").fetchall()[0][0]


def assert_rows_match_release(project):
    """Assert that every table and view shows the rows that the release showed, in the columns that it had."""
    db = prepdb.open(project / "store")
    paths = sorted((project / "shown").iterdir())
    assert len(paths) > 35
    with db.store.begin_read() as connection:
        for path in paths:
            if path.stem in RECOUNTED_RELATIONS:
                continue
            expected = pl.read_parquet(path).drop(VOLATILE_COLUMNS, strict=False)
            if path.stem == "feature_sets":
                expected = expected.with_columns(pl.col("name").replace("window-5", "my-window-5"))
            if path.stem in ("sense_shares", "sense_totals"):  # their intervals are computed by another method
                expected = expected.drop("low", "high")
                assert connection.fetch_column(f"SELECT bool_and(share BETWEEN tag_low AND tag_high) FROM {path.stem}")[
                    0
                ]
            relation = {"stored_vectors": "internal.occurrence_vectors"}.get(path.stem, path.stem)
            actual = connection.fetch_frame(f"FROM {relation}").select(expected.columns)
            sort_key = [name for name, dtype in expected.schema.items() if not (dtype.is_nested() or dtype.is_float())]
            if "threshold" in expected.columns:
                sort_key.append("threshold")
            assert_frame_equal(actual.sort(sort_key), expected.sort(sort_key), check_dtypes=False)
        assert connection.fetch_column("SELECT twice(2)") == [4]


@pytest.mark.slow
def test_all_rows_survive_the_recount_and_no_run_becomes_stale(get_upgraded_template, old_format):
    project, notices = get_upgraded_template(old_format)
    assert f"from format {old_format} to {STORE_FORMAT}" in notices
    assert ("now my-window-5" in notices) == (old_format == 1)
    assert "Recounting press" in notices
    assert "edited" not in notices and "no longer" not in notices
    assert read_store_format(project) == STORE_FORMAT
    assert_rows_match_release(project)


@pytest.mark.slow
def test_upgraded_counts_equal_a_new_ingest_and_later_commands_recount_nothing(upgraded_project, old_format, capsys):
    project = upgraded_project
    db = prepdb.open(project / "store")
    stale_runs = db.sql("SELECT run FROM runs WHERE stale")
    capsys.readouterr()
    assert db.frequencies("in", of="case", corpus="press")["case"].to_list() == ["Dat", "Acc"]
    assert capsys.readouterr().err == ""
    assert db.sql("SELECT run FROM runs WHERE stale").equals(stale_runs)

    new_db = prepdb.open(project / "new")
    new_db.ingest([project / "parsed" / name for name in PRESS_FILES], corpus="press")
    if old_format > 1:
        new_db.add_lexicon(project / "lexicon.csv", language="de")
    for name, query in db.sql("FROM feature_sets").rows():
        new_db.define_features(name, query)
    new_db.subcorpus("news", "genre = 'news'")
    for relation in (*RECOUNTED_RELATIONS, "(SELECT corpus, file, language FROM files)"):
        query = f"FROM {relation} WHERE corpus IN ('press', 'news') ORDER BY ALL"
        assert_frame_equal(db.sql(query), new_db.sql(query))
    assert_frame_equal(db.frequencies(corpus="news"), new_db.frequencies(corpus="news"))


@pytest.mark.slow
def test_stored_runs_are_reused_and_their_numbers_are_not(upgraded_project):
    project = upgraded_project
    db = prepdb.open(project / "store")
    last_run = db.sql("SELECT max(run) FROM runs").item()
    best_score_counts = "SELECT study, count(*) FROM headlines GROUP BY ALL ORDER BY ALL"
    expected_counts = db.sql(best_score_counts).rows()
    assert db.study(project / "mine.toml", corpus="press").added == 0
    assert db.cluster("som", "cases", grid="2x2", corpus="news").added == 0
    assert db.sql(best_score_counts).rows() == expected_counts
    class_number = db.sql("SELECT min(class) FROM senses WHERE preposition = 'nach'").item()
    assert len(db.examples("nach", class_=class_number))
    db.remove(study="mine", runs=last_run)
    assert db.cluster("kmeans", k=3, corpus="press").added == 0
    assert db.cluster("nmf", k=3, corpus="press").runs["run"].to_list() == [last_run + 1]
    assert db.report(corpus="press").exists()


@pytest.mark.slow
def test_upgraded_corpora_can_change(upgraded_project):
    project = upgraded_project
    db = prepdb.open(project / "store")
    files_query = "SELECT corpus, file, tokens FROM files ORDER BY ALL"
    expected_files = db.sql(files_query)
    db.ingest(project / "parsed" / "news.conllu.gz")  # the project directory has moved since the first ingest
    assert db.sql(files_query).equals(expected_files)
    old_counts = fetch_counts(db, PRESS_NOUNS)
    db.ingest(write_file(project / "more", make_trip_sentence("Xanten")), corpus="press")
    assert fetch_counts(db, PRESS_NOUNS) == old_counts | {("nouns-dep", "nach", "Xanten"): 1}
    assert db.sql("SELECT count(*) FROM sentences").item() == db.sql("SELECT sum(sentences) FROM files").item()
    [exported] = db.export(project / "out", conllu=True, corpus="travel")
    with pytest.raises(PrepdbError, match="--allow-repeats"):
        db.ingest(write_file(project / "again", exported.read_text() + make_trip_sentence("Ulm")), corpus="travel")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old_format", "module", "function"),
    [
        (1, "prepdb.corpus.changes", "update_indexes"),
        (2, "prepdb.storage.migrations.runner", "record_definitions"),
    ],
)
def test_killed_migration_changes_nothing(project, old_format, module, function):
    script = f"""
import os, prepdb, {module} as module
original = module.{function}
module.{function} = lambda *arguments: (original(*arguments), os.kill(os.getpid(), 9))
prepdb.open("store").info()
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=project).returncode == -signal.SIGKILL
    assert read_store_format(project) == old_format
    assert_rows_match_release(project)
    partitions = {*prepdb.open(project / "store").sql("SELECT unnest(parts) AS name FROM files")["name"], "empty"}
    assert {path.stem for path in (project / "store" / "tokens").iterdir()} == partitions


@pytest.mark.slow
def test_user_objects_and_edits_are_kept(tmp_path, capsys):
    project = unpack_project(1, tmp_path)
    with connect_client(project) as client:
        client.execute("""
            CREATE TABLE labels AS SELECT name AS file FROM chosen;
            CREATE INDEX by_file ON labels (file);
            CREATE VIEW mine (name) AS SELECT labels.file FROM range(1), labels;
            UPDATE subcorpora SET condition = 'file IN (SELECT file FROM labels)' WHERE subcorpus = 'picked';
            ALTER TABLE files ADD COLUMN note VARCHAR DEFAULT 'read';
            UPDATE senses SET label = 'time' WHERE preposition = 'nach';
        """)
    db = prepdb.open(project / "store")
    assert db.sql("SELECT name FROM mine").item() == "law.conllu.gz"
    assert "table labels is now my_labels" in capsys.readouterr().err
    assert db.select("picked").token_count == db.sql("SELECT tokens FROM files WHERE file = 'law.conllu.gz'").item()
    assert set(db.sql("FROM my_files")["note"]) == {"read"}
    assert set(db.sql("FROM my_my_senses WHERE preposition = 'nach'")["label"]) == {"time"}
    assert db.sql("SELECT table_name FROM duckdb_indexes()").item() == "my_labels"


@pytest.mark.slow
def test_conflicts_with_internal_objects_are_resolved_or_reported(tmp_path, capsys):
    project = unpack_project(2, tmp_path)
    with connect_client(project) as client:
        client.execute("""
            CREATE SCHEMA internal;
            CREATE TABLE internal.segments AS SELECT 'mine' AS note;
            CREATE VIEW notes AS FROM internal.segments;
            CREATE VIEW run_count AS SELECT count(*) FROM stored_runs;
        """)
    db = prepdb.open(project / "store")
    assert db.sql("FROM notes").rows() == db.sql("FROM internal.my_segments").rows() == [("mine",)]
    assert "Your view run_count uses stored_runs" in capsys.readouterr().err


@pytest.mark.slow
def test_partitions_of_an_interrupted_old_ingest_are_deleted(tmp_path):
    store_directory = unpack_project(2, tmp_path) / "store"
    names = ("aa", "bb-0", "mine")
    paths = [write_file(store_directory / "tokens" / f"{name}.parquet", "") for name in names]
    write_file(store_directory / "unfinished.jsonl", '\n{"corpus": "mine", "files": [], "parts": ["aa"]}')
    write_file(store_directory / "unfinished-parts.txt", "\nbb")
    prepdb.open(store_directory).sql("SELECT 1")
    assert [path.exists() for path in paths] == [False, False, True]
    assert not list(store_directory.glob("unfinished*"))


def test_locked_store_names_the_upgrade_and_the_remedy(project, old_format):
    with (
        connect_client(project, read_only=True),
        pytest.raises(PrepdbError, match=rf"must be upgraded from format {old_format}.*Close"),
    ):
        prepdb.open(project / "store", limits=Limits(lock_timeout_seconds=0)).info()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="needs POSIX permissions")
def test_read_only_store_names_the_upgrade_and_the_remedy(tmp_path):
    project = unpack_project(2, tmp_path)
    (project / "store" / "prepdb.duckdb").chmod(0o444)
    command = [sys.executable, "-c", "from prepdb.cli import main; main()", "info", "store"]
    if os.geteuid() == 0:  # root may write any file unless it drops that capability
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert "must be upgraded from format 2" in result.stderr and "copy the store" in result.stderr
    assert read_store_format(project) == 2


@pytest.mark.slow
def test_damaged_store_migrates_and_can_be_repaired(project):
    db = prepdb.open(project / "store")
    for path in (project / "store" / "occurrences").glob("?" * 32 + ".parquet"):
        path.unlink()
    assert len(db.info()["corpora"]) == 2
    db.ingest(project / "parsed" / "travel.conllu.gz")
    db.ingest([project / "parsed" / name for name in PRESS_FILES])
    assert len(db.sql("FROM occurrences")) == len(pl.read_parquet(project / "shown" / "occurrences.parquet"))
    assert len(db.sql("FROM subcorpus_sentences")) == len(
        pl.read_parquet(project / "shown" / "subcorpus_sentences.parquet")
    )
