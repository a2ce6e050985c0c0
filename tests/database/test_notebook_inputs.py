"""Frames and parsed objects in place of files."""

import gzip

import conllu
import pandas as pd
import polars as pl
import pytest
from support.paths import SAMPLE

import prepdb

OCCURRENCES = "SELECT sentence, position, preposition, object, governor FROM occurrences WHERE corpus = ? ORDER BY ALL"


@pytest.mark.parametrize("make_frame", [pl.DataFrame, pd.DataFrame])
def test_sql_reads_a_frame(small_db, make_frame):
    frame = make_frame({"sentence": [1, 3, 7], "note": ["a", "b", "c"]})
    query = "SELECT note FROM notes SEMI JOIN sentences USING (sentence) WHERE note <> ? ORDER BY note"
    assert small_db.sql(query, ["a"], notes=frame)["note"].to_list() == ["b"]
    small_db.sql("CREATE TABLE saved AS FROM notes", write=True, notes=frame)
    assert small_db.sql("FROM saved").rows() == [(1, "a"), (3, "b"), (7, "c")]


def test_argument_that_is_no_table_is_named(small_db):
    with pytest.raises(prepdb.PrepdbError, match=r"argument year must be a .* not int"):
        small_db.sql("SELECT $year", year=1900)
    for add_table in (small_db.add_metadata, small_db.add_lexicon):
        with pytest.raises(prepdb.PrepdbError, match=r"path or a Polars or pandas DataFrame, not dict"):
            add_table({"file": ["src.conllu"]})
    with pytest.raises(prepdb.PrepdbError, match="TokenLists and spaCy Docs, or iterables of them, not int"):
        small_db.ingest([1])


def test_metadata_from_frames(small_db):
    # pandas stores the integers as floats, because one is missing, and holds the file names in its index.
    years = pd.DataFrame({"file": ["src.conllu", "absent.conllu"], "year": [1990, None]}).set_index("file")
    assert small_db.add_metadata(years).unmatched_row_count == 1
    small_db.add_metadata(pl.DataFrame({"file": ["src.conllu"], "genre": ["travel"]}))
    assert small_db.sql("SELECT key, value FROM added_metadata ORDER BY key").rows() == [
        ("genre", "travel"),
        ("year", "1990"),
    ]


def test_lexicon_from_a_frame(small_db):
    small_db.recount(language="de")
    entries = small_db.add_lexicon(pl.DataFrame({"written": ["nahch"], "counts as": ["nach"]}))
    assert entries.select("written", "name").rows() == [("nahch", "nach")]


def test_token_lists_give_the_occurrences_of_their_file(db):
    path = SAMPLE / "law.conllu.gz"
    sentences = conllu.parse(gzip.decompress(path.read_bytes()).decode())
    db.ingest(path, corpus="file")
    result = db.ingest(iter(sentences))
    assert (result.corpus, result.sentences) == ("objects", len(sentences))
    assert db.sql(OCCURRENCES, ["objects"]).equals(db.sql(OCCURRENCES, ["file"]))
    assert db.ingest(sentences, corpus="objects").duplicates


@pytest.mark.slow
def test_spacy_docs_become_documents(db):
    from spacy import blank
    from spacy.tokens import Doc

    vocabulary = blank("en").vocab

    def make_doc(noun, year):
        return Doc(
            vocabulary,
            words=["She", "\n", "sleeps", "in", noun, "."],
            spaces=[False, False, True, True, False, False],
            lemmas=["she", "\n", "sleep", "in", noun, "."],
            pos=["PRON", "SPACE", "VERB", "ADP", "NOUN", "PUNCT"],
            tags=["PRP", "_SP", "VBZ", "IN", "NN", "."],
            heads=[2, 0, 2, 2, 3, 2],
            deps=["nsubj", "dep", "ROOT", "prep", "pobj", "punct"],
            user_data={"year": year},
        )

    db.ingest([make_doc("bed", 1990), make_doc("class", 2000)])
    assert db.sql("SELECT position, object, governor FROM occurrences").rows() == [
        (3, "bed", "sleep"),
        (3, "class", "sleep"),
    ]
    assert db.sql("SELECT count(DISTINCT document), list(metadata['year']) FROM sentences").row(0) == (
        2,
        ["1990", "2000"],
    )
    assert db.sql("SELECT language FROM files").item() == "en"
    with pytest.raises(prepdb.PrepdbError, match="has no dependency parse"):
        db.ingest(blank("en")("Unparsed text."), corpus="raw")
