"""The views `phrases` and `dependencies` are derived on first use, and then follow every change to the corpus."""

import duckdb
import pytest
from support.stores import assert_no_orphan_files
from support.treebank import make_sentence, make_trip_sentences, write_file

import prepdb

KEYS = "corpus, file, sentence, position, preposition"


def list_syntax_files(db):
    return sorted(path for path in db.store.directory.glob("phrases/*") if path.stem != "empty")


def query_other_client(db, query):
    with duckdb.connect(db.store.database_path, read_only=True) as connection:
        return connection.execute(query).fetchall()


def assert_phrases_match_occurrences(db):
    expected = db.sql(f"SELECT {KEYS} FROM occurrences ORDER BY ALL").rows()
    assert expected
    assert query_other_client(db, f"SELECT {KEYS} FROM phrases ORDER BY ALL") == expected
    assert_no_orphan_files(db)


def test_tables_are_derived_only_when_a_query_reads_them(small_db):
    small_db.sql("WITH phrases AS (SELECT 'dependencies') FROM phrases")
    assert not list_syntax_files(small_db)
    with pytest.raises(duckdb.IOException, match="command-prepdb-phrases"):
        query_other_client(small_db, "FROM phrases WHERE preposition = 'nach'")
    assert next(small_db.stream("FROM dependencies_in('c')")).height
    assert_phrases_match_occurrences(small_db)


@pytest.mark.slow
def test_tables_follow_changes_to_the_corpus(small_db, tmp_path):
    small_db.define_features("next-words", "SELECT preposition, next_word AS feature, 1 AS count FROM phrases")
    write_file(tmp_path / "src.conllu", make_trip_sentences(5))
    small_db.ingest(tmp_path / "src.conllu")
    assert_phrases_match_occurrences(small_db)
    feature_count = small_db.sql("SELECT sum(count) FROM cooccurrences WHERE relation = 'next-words'").item()
    assert feature_count == small_db.sql("SELECT count(*) FROM occurrences").item()
    small_db.recount()
    assert_phrases_match_occurrences(small_db)
    small_db.remove("c")
    assert query_other_client(small_db, "FROM phrases") == []
    assert_no_orphan_files(small_db)


def test_deleted_and_truncated_files_are_derived_again(small_db):
    with small_db as db:
        expected = db.sql("FROM phrases")
        for damage_file in (lambda path: path.unlink(), lambda path: path.write_bytes(b"PAR")):
            for path in list_syntax_files(db):
                damage_file(path)
            assert db.sql("FROM phrases").equals(expected)


def test_damaged_tokens_are_reported_by_their_source_file(small_db):
    for path in small_db.store.directory.glob("tokens/*"):
        if path.stem != "empty":
            path.unlink()
    with pytest.raises(prepdb.PrepdbError, match=r"src\.conllu"):
        small_db.sql("FROM phrases")


@pytest.mark.slow
def test_phrases_have_the_metadata_and_class_of_their_occurrence(demo_db):
    columns = f"{KEYS}, sent_id, document, metadata::VARCHAR, class"
    expected = demo_db.sql(
        f"SELECT {columns} FROM with_senses('occurrences') JOIN sentences USING (corpus, file, sentence) ORDER BY ALL"
    )
    assert expected["class"].count()
    assert demo_db.sql(f"SELECT {columns} FROM phrases ORDER BY ALL").rows() == expected.rows()
    assert demo_db.sql("FROM phrases LIMIT 2").height == 2
    demo_db.subcorpus("law", "genre = 'law'")
    law_keys = demo_db.sql(f"SELECT {KEYS} FROM occurrences_in('law') ORDER BY ALL")
    assert demo_db.sql(f"SELECT {KEYS} FROM phrases_in('law') ORDER BY ALL").equals(law_keys)


@pytest.mark.slow
def test_filters_on_phrases_keep_the_classes_of_units(db, tmp_path):
    unit_sentence = make_sentence(
        "prüfen//VVFIN im/in/APPRART Hinblick//NN auf//APPR Kosten//NN", "0:root 3:case 1:obl 5:case 3:nmod"
    )
    text = unit_sentence * 3 + make_trip_sentences(5)
    db.ingest(write_file(tmp_path / "a.conllu", text), corpus="c", language="de")
    db.classify(prepositions=["nach", "im Hinblick auf"])
    [unit_class] = db.sql("SELECT DISTINCT class FROM occurrence_classes WHERE preposition = 'im Hinblick auf'")[
        "class"
    ]
    assert unit_class is not None
    for source in ("phrases", "phrases_in('c')"):
        for preposition, expected_class in (("in", unit_class), ("auf", None)):
            classes = db.sql(f"SELECT class FROM {source} WHERE preposition = '{preposition}'")["class"]
            assert classes.to_list() == [expected_class] * 3


def test_aggregates_of_phrases_read_the_runs_only_for_their_columns(small_db):
    for source in ("phrases", "phrases_in('c')"):
        for column, reads_runs in (("subject", False), ("class", True)):
            plan = small_db.sql(f"EXPLAIN (FORMAT json) SELECT count({column}) FROM {source}").item(0, 1)
            assert ("run_occurrences" in plan) == reads_runs


def test_feature_set_cannot_select_its_own_corpus_of_phrases(small_db):
    with pytest.raises(prepdb.PrepdbError, match=r"cannot call phrases_in\. Read FROM phrases"):
        small_db.define_features("subjects", "SELECT preposition, subject AS feature, 1 AS count FROM phrases_in('c')")
