"""Subcorpora are updated when anything that they read changes."""

import duckdb
import pytest
from support.dated_store import DATED_TEXT, open_dated_store
from support.treebank import fetch_counts, fetch_noun_counts, make_trip_sentence, write_file

from prepdb.corpus.dependencies import QueryDependencies


@pytest.fixture
def dated_db(build_store_once, tmp_path):
    return open_dated_store(build_store_once, tmp_path / "store")


def write_selection(db, csv_path, file_name):
    """Store `file_name` in a CSV file, and in a table that a view and a macro read."""
    write_file(csv_path, f"name,n\n{file_name},1\n")
    with duckdb.connect(db.store.database_path) as client:
        client.execute("CREATE OR REPLACE TABLE selected AS FROM read_csv(?)", [str(csv_path)])
        client.execute("CREATE OR REPLACE VIEW my_view AS FROM selected")
        client.execute("CREATE OR REPLACE MACRO my_macro() AS TABLE FROM my_view")


@pytest.mark.slow
def test_definition_persists_without_its_files_and_keys(dated_db, tmp_path):
    dated_db.subcorpus("old", "year < 1900")
    dated_db.remove("c", files="a")
    assert fetch_noun_counts(dated_db) == {}
    assert dated_db.sql("SELECT subcorpus FROM subcorpora").rows() == [("old",)]
    dated_db.ingest(write_file(tmp_path / "b", make_trip_sentence("Hof")), corpus="c")
    dated_db.ingest(write_file(tmp_path / "a", DATED_TEXT), corpus="c")
    assert fetch_noun_counts(dated_db, "corpus = 'old'") == {"Ulm": 1}
    dated_db.remove("c", files=["a", "b"])
    dated_db.remove("c")
    assert dated_db.sql("FROM subcorpora").is_empty()


@pytest.mark.slow
def test_members_and_runs_depend_on_user_objects_and_files(sample, tmp_path, monkeypatch):
    sources = {"by_table": "selected", "by_view": "my_view", "by_macro": "my_macro()", "by_file": "'selected.csv'"}
    monkeypatch.chdir(tmp_path)
    write_selection(sample, tmp_path / "selected.csv", "law.conllu.gz")
    sample.subcorpus("news", "genre = 'news'")
    for name, source in sources.items():
        sample.subcorpus(name, f"file IN (SELECT name FROM {source})")
    sample.cluster("kmeans", k=2, corpus="by_macro")
    write_selection(sample, tmp_path / "selected.csv", "news.conllu.gz")
    assert sample.sql("FROM runs")["stale"].to_list() == [True]
    expected = fetch_counts(sample, "corpus = 'news'")
    for name in sources:
        assert fetch_counts(sample, f"corpus = '{name}'") == expected, name


@pytest.mark.slow
def test_failing_definition_is_empty_and_blocks_no_command(dated_db, capsys):
    dated_db.sql("CREATE TABLE selected AS SELECT 'x' AS name", write=True)
    dated_db.subcorpus("subset", "document IN (FROM selected)")
    dated_db.sql("DROP TABLE selected", write=True)
    assert "subset no longer works" in capsys.readouterr().err
    assert fetch_noun_counts(dated_db, "corpus = 'subset'") == {}
    dated_db.sql("CREATE TABLE selected AS SELECT 'y' AS name", write=True)
    assert fetch_noun_counts(dated_db, "corpus = 'subset'") == {"Rom": 1}


@pytest.mark.slow
def test_members_are_updated_when_a_file_moves(db, tmp_path):
    db.ingest([write_file(tmp_path / "in" / city, make_trip_sentence(city)) for city in ("Ulm", "Rom")], corpus="c")
    db.subcorpus("inside", "path LIKE '%/in/%'")
    db.ingest((tmp_path / "in" / "Rom").rename(tmp_path / "Rom"), corpus="c")
    assert fetch_noun_counts(db, "corpus = 'inside'") == {"Ulm": 1}


@pytest.mark.slow
def test_relative_path_is_resolved_when_the_subcorpus_is_defined(dated_db, tmp_path, monkeypatch):
    original_path = write_file(tmp_path / "original" / "ids.csv", "name,n\nx,1\n")
    unrelated_path = write_file(tmp_path / "unrelated" / "ids.csv", "name,n\ny,1\n")
    monkeypatch.chdir(original_path.parent)
    dated_db.subcorpus("subset", "document IN (SELECT name FROM 'ids.csv')")
    assert fetch_noun_counts(dated_db, "corpus = 'subset'") == {"Ulm": 1}
    monkeypatch.chdir(unrelated_path.parent)
    assert fetch_noun_counts(dated_db, "corpus = 'subset'") == {"Ulm": 1}
    original_path.unlink()
    assert fetch_noun_counts(dated_db, "corpus = 'subset'") == {"Ulm": 1}


@pytest.mark.slow
def test_subcorpus_that_reads_another_is_updated_when_a_file_grows(db, tmp_path):
    db.ingest(write_file(tmp_path / "a", make_trip_sentence("Ulm") + make_trip_sentence("Rom")), corpus="c")
    db.subcorpus("z", "sentence % 2 = 0")
    db.subcorpus("odd", "sentence NOT IN (SELECT sentence FROM sentences_in('z'))", corpus="c")
    longer_text = "".join(map(make_trip_sentence, ["Ulm", "Rom", "Hof", "Kiel", "Bern"] * 4))
    db.ingest(write_file(tmp_path / "a", longer_text), corpus="c")
    assert db.sql("SELECT sentence FROM sentences_in('odd') ORDER BY ALL")["sentence"].to_list() == [*range(1, 21, 2)]


def test_query_that_reads_only_the_corpus_has_no_input_hash(dated_db):
    """A user's table is not a dependency merely because an internal table has the same name."""
    dated_db.sql("CREATE TABLE segments AS SELECT 1 AS id", write=True)
    with dated_db.store.begin_read() as connection:
        dependencies = QueryDependencies(connection)
        views = ("occurrences", "tokens", "sentences", "occurrence_features", "ppmi", "phrases", "dependencies")
        for source in (*views, "phrases_in('c')", "internal.list_segments('c')"):
            assert dependencies.compute_hash("name", f"FROM {source}") is None, source
        assert [table.qualified_name for table in dependencies.find_objects("FROM segments")] == ["segments"]
        assert dependencies.compute_hash("name", "FROM segments") is not None
