"""Tests of the intervals of shares from tags alone, and of the check that the tags cover what is counted."""

import math
import shlex

import polars as pl
import pytest

from prepdb import PrepdbError

pytestmark = pytest.mark.slow

INTERVAL_COLUMNS = ["share", "low", "high", "tag_low", "tag_high"]


def test_every_table_has_the_same_interval(planted_db):
    db = planted_db
    for corpus in ("c", "news"):
        rows = [
            db.frequencies("nach", of="sense", corpus=corpus).filter(sense="Time"),
            db.sql("FROM sense_shares WHERE corpus = ? AND preposition = 'nach' AND sense = 'Time'", [corpus]),
            db.sql("FROM share_table(?, 'nach', 'sense') WHERE value = 'Time'", [corpus]),
            db.sql(
                "WITH tags AS (SELECT * REPLACE ('mine' AS corpus) FROM rows_in('occurrence_senses', ?)) "
                "FROM shares_of('tags') WHERE preposition = 'nach' AND sense = 'Time'",
                [corpus],
            ),
        ]
        share, low, high, tag_low, tag_high = expected_values = rows[0].select(INTERVAL_COLUMNS).row(0)
        for row in rows:
            assert row.select(INTERVAL_COLUMNS).row(0) == pytest.approx(expected_values)
            assert row["estimator"].item() == "tags"
        # Every tag has the probability 0.9.
        assert share - low == pytest.approx(math.hypot(share - tag_low, 0.45 * math.sqrt(0.1 * share)))
        assert high - share == pytest.approx(math.hypot(tag_high - share, 0.45 * math.sqrt(0.1 * (1 - share))))

    totals = db.sql("FROM sense_totals WHERE corpus = 'c' AND sense = 'Time'").select(INTERVAL_COLUMNS)
    pooled_shares = db.frequencies(of="sense").filter(sense="Time").select(INTERVAL_COLUMNS)
    assert totals.row(0) == pytest.approx(pooled_shares.row(0))
    row = db.compare("news", "travel", "nach", of="sense").filter(sense="Time").row(0, named=True)
    assert 0 < row["low"] < row["tag_low"] < row["tag_high"] < row["high"] and row["tag_p"] < row["p_texts"] < 0.05

    query = """
        WITH tags AS (SELECT corpus, preposition, sense, sense_group, weight FROM occurrence_senses)
        FROM shares_of('tags')
    """
    assert db.sql(query).select(pl.col("n").sum(), pl.col("low").count()).row(0) == (1600, 0)


def test_partial_tags_are_refused_with_the_command_that_completes_them(untagged_db, cli, tiny_model):
    db = untagged_db
    db.tag("nach", corpus="news", model=tiny_model)
    assert db.frequencies("nach", of="sense", corpus="news")["count"].sum() == 200
    assert db.sql("SELECT DISTINCT corpus, preposition FROM sense_shares").rows() == [("news", "nach")]
    sense = db.sql("SELECT mode(sense) FROM occurrence_senses").item()
    for request in (
        lambda: db.frequencies("nach", of="sense"),
        lambda: db.frequencies("nach", of="sense_group", by="genre"),
        lambda: db.frequencies("nach", of="sense", by="subcorpus"),
        lambda: db.frequencies("nach", sense=sense),
        lambda: db.frequencies("nach", of="case", by="sense"),
        lambda: db.frequencies(of="sense", corpus="news"),
        lambda: db.compare("news", "travel", of="sense"),
        lambda: db.sql("FROM share_table('c', 'nach', 'sense')"),
        lambda: db.sql("FROM keyness('news', 'travel', 'nach', 'sense')"),
    ):
        with pytest.raises(PrepdbError, match="Run: prepdb tag STORE"):
            request()

    error = cli("compare", "store", "news", "travel", "nach", "--of", "sense", fails=True).stderr
    assert error.endswith("has no named senses for nach outside news. Run: prepdb tag STORE nach --corpus travel\n")
    cli(*shlex.split(error.partition("Run: prepdb ")[2].replace("STORE", "store")), "--model", tiny_model)
    assert db.frequencies("nach", of="sense")["count"].sum() == 400
    assert db.sql("SELECT sum(count) FROM sense_shares WHERE corpus = 'c'").item() == 400
    assert db.compare("news", "travel", "nach", of="sense")["p_texts"].is_null().all()


def test_classes_of_a_subcorpus_are_refused_for_the_corpus(sample):
    sample.subcorpus("news", "genre = 'news'")
    sample.classify(corpus="news")
    assert len(sample.frequencies(of="class", corpus="news"))
    with pytest.raises(PrepdbError, match="Run: prepdb classify STORE --corpus sample"):
        sample.frequencies("in", of="class")
