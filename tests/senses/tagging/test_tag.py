"""`tag` and `classify --encoder`: samples, shares, views and invalid arguments."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support.tagging import SAMPLE_SIZE, count_rows
from support.treebank import make_trip_sentence, write_file

from prepdb import PrepdbError
from prepdb.common.keys import TOKEN_KEY

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("single_blas_thread")]


def test_commands_tag_and_find_a_sense(db, cli, tmp_path, tiny_model):
    db.ingest(write_file(tmp_path / "trip.conllu", make_trip_sentence("Ulm")))
    output = cli("tag", "store", "nach", "--sample", "5", "--by", "file", "--model", tiny_model)
    assert "accuracy of this model on test data is unmeasured" in " ".join(output.stderr.split())
    sense = db.sql("SELECT sense FROM occurrence_senses").item()
    assert cli("examples", "store", "nach", "--sense", sense.lower()).stdout.count("[nach]") == 1


def test_shares_memberships_and_polysemy_match_the_occurrences(tagged_db):
    rows = tagged_db.sql("FROM occurrence_senses")
    assert len(rows) == tagged_db.sql("SELECT sum(count) FROM prepositions WHERE corpus = 'c'").item()
    assert rows["probability"].is_between(1 / 41, 1).all()
    assert set(rows.filter(sense="Time")["sense_group"]) == {"time"}
    for corpus, corpus_rows in (("c", rows), ("news", rows.filter(file="news.conllu.gz"))):
        senses = corpus_rows.filter(preposition="in")["sense"]
        shares = tagged_db.sql("FROM sense_shares WHERE corpus = ? AND preposition = 'in'", [corpus])
        assert dict(shares["sense", "count"].rows()) == dict(senses.value_counts().rows())
        for count, *statistics, tag_low, tag_high in shares["count", "n", "share", "tag_low", "tag_high"].rows():
            interval = stats.binomtest(count, len(senses)).proportion_ci(method="wilson")
            assert statistics == pytest.approx([len(senses), count / len(senses)])
            assert tag_low <= interval.low + 1e-6 and interval.high - 1e-6 <= tag_high
    shares = tagged_db.sql("SELECT share FROM sense_shares WHERE corpus = 'c' AND preposition = 'in'")["share"]
    weights = tagged_db.sql("SELECT weight FROM memberships WHERE preposition = 'in' ORDER BY weight DESC")["weight"]
    assert len(shares) > 1 and weights.to_list() == pytest.approx(shares.to_list())
    polysemy = tagged_db.sql("SELECT polysemy FROM preposition_scores WHERE preposition = 'in'").item()
    assert polysemy == pytest.approx(np.exp(stats.entropy(shares)))
    assert set(tagged_db.sql("FROM headlines")["supervised"]) == {True}


def test_totals_are_weighted_by_the_sampling_rate(sampled_db):
    rows = sampled_db.sql("FROM occurrence_senses")
    frequencies = dict(sampled_db.sql("SELECT preposition, count FROM prepositions WHERE corpus = 'c'").rows())
    sample_sizes = dict(rows["preposition"].value_counts().rows())
    assert len(rows) <= SAMPLE_SIZE
    assert sample_sizes["in"] < frequencies["in"] and sample_sizes.keys() == frequencies.keys()
    expected_count = sum(frequencies[name] / sample_sizes[name] for name in rows.filter(sense="Locus")["preposition"])
    total = sampled_db.sql("FROM sense_totals WHERE corpus = 'c' AND sense = 'Locus'").row(0, named=True)
    assert total["share"] == pytest.approx(expected_count / sum(frequencies.values()))
    assert total["tag_low"] < total["share"] < total["tag_high"]


def test_sample_by_group_has_equal_sizes_and_weights_that_sum_to_the_frequencies(tagged_db, tiny_model):
    db = tagged_db
    db.subcorpus("early", "sentence <= 40")
    occurrences = db.sql("SELECT file, sentence, position, preposition FROM preposition_uses").filter(
        pl.col("preposition").is_in(["in", "nach"])
    )
    file, sentence = pl.col("file"), pl.col("sentence")
    for options, group in [
        ({}, pl.lit(0)),
        ({"by": "genre"}, file),
        ({"by": "subcorpus"}, pl.struct(file, sentence <= 40)),
        ({"by": "sentence", "bin": 100}, sentence // 100),
    ]:
        result = db.tag("in,nach", sample=7, model=tiny_model, **options)
        rows = db.sql("FROM occurrence_senses_of(?)", [result.run])
        frequencies = occurrences.group_by("preposition", group=group).len("frequency")
        strata = rows.group_by("preposition", group=group).agg(pl.len(), pl.col("weight").sum())
        strata = frequencies.join(strata, on=["preposition", "group"], how="left")
        assert strata["len"].to_list() == strata["frequency"].clip(upper_bound=7).to_list()
        assert strata["weight"].to_list() == pytest.approx(strata["frequency"].to_list())

    sense_weights = rows.filter(preposition="in").group_by("sense").agg(pl.col("weight").sum())["weight"]
    expected_shares = pytest.approx((sense_weights / sense_weights.sum()).sort(descending=True).to_list())
    assert result.shares.filter(preposition="in")["share"].to_list() == expected_shares
    for query in ("SELECT weight FROM memberships", "SELECT share FROM internal.run_senses"):
        shares = db.sql(f"{query} WHERE run = ? AND preposition = 'in' ORDER BY 1 DESC", [result.run])
        assert shares.to_series().to_list() == expected_shares
    design = db.sql("SELECT is_complete, sample_size, sample_by FROM internal.describe_tag_runs() ORDER BY run")
    assert design.rows()[:3] == [(True, None, None), (False, 7, None), (False, 7, "genre")]


def test_view_shows_the_latest_run_of_each_preposition_and_sentence(sampled_db, tmp_path, tiny_model):
    sample_run = 2
    preposition_run = sampled_db.tag("Im", model=tiny_model).run
    news_run = sampled_db.tag("in,nach", corpus="news", model=tiny_model).run
    rows = sampled_db.sql("FROM occurrence_senses")
    assert rows.select(TOKEN_KEY).is_unique().all()
    for preposition, expected_runs in {
        "in": {"fiction": preposition_run, "news": news_run},
        "nach": {"fiction": sample_run, "news": news_run},
        "mit": {"fiction": sample_run, "news": sample_run},
    }.items():
        for genre, expected_run in expected_runs.items():
            assert set(rows.filter(preposition=preposition, file=f"{genre}.conllu.gz")["run"]) == {expected_run}
    frequency = sampled_db.sql("SELECT count FROM prepositions WHERE corpus = 'c' AND preposition = 'in'").item()
    assert len(rows.filter(preposition="in")) == frequency

    # The new file is outside the subcorpus, so only the run on the subcorpus stays current.
    sampled_db.ingest(write_file(tmp_path / "additional", make_trip_sentence("Ulm")), corpus="c")
    assert set(sampled_db.sql("FROM occurrence_senses")["run"]) == {news_run}
    assert set(sampled_db.sql("FROM sense_shares")["corpus"]) == {"news"}
    assert len(sampled_db.sql("FROM occurrence_senses_of(?)", [preposition_run])) == frequency


def test_classify_reuses_the_vectors_of_tag(limited_db, tiny_model, encoded_row_counts):
    db = limited_db
    result = db.classify(model=tiny_model)
    assert not encoded_row_counts
    assert 200 < count_rows(db, "occurrence_classes") <= SAMPLE_SIZE
    assert len(db.examples("in", class_=result.senses.filter(preposition="in")["class"][0], sample=3)) == 3
    full_result = db.classify(model=tiny_model, all=True)
    assert count_rows(db, "occurrence_classes") == full_result.polysemy["frequency"].sum()
    assert db.report().exists()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda db: db.tag(sample=0), "at least 1"),
        (lambda db: db.tag(by="genre"), "Add: --sample"),
        (lambda db: db.tag(sample=5, all=True), "Omit one"),
        (lambda db: db.tag(sample=5, by="gerne"), "genre"),
        (lambda db: db.tag(sample=5, by="sense"), "depends on senses"),
        (lambda db: db.tag(sample=5, by="genre", bin=10), "^The values of genre"),
        (lambda db: db.tag("nahc"), "Did you mean nach"),
        (lambda db: db.tag(labels="missing"), "prepdb labels add"),
        (lambda db: db.tag(model="no such model"), "no directory"),
        (lambda db: db.examples("in", sense="Lokus"), "Did you mean Locus"),
        (lambda db: db.name_class(1, "name", run=1), "needs a run of classify"),
        (lambda db: db.examples("in", sense="Locus", run=db.classify(prepositions="in,an").run), "needs a run of tag"),
    ],
)
def test_invalid_arguments_name_the_remedy(tagged_db, action, message):
    with pytest.raises(PrepdbError, match=message):
        action(tagged_db)


def test_sense_filter_without_a_run_names_the_command(sample):
    with pytest.raises(PrepdbError, match="prepdb tag"):
        sample.examples("in", sense="Locus")
