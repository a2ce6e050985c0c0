"""Word sketches, differences between two prepositions, and similar prepositions."""

import random
import shlex
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from association_measures import measures
from polars.testing import assert_frame_equal
from sklearn.metrics.pairwise import cosine_similarity
from statsmodels.stats.multitest import multipletests
from support.treebank import make_phrase_sentence, make_sentence, make_trip_sentences, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.cli.printing import measure_width
from prepdb.common.limits import Limits

pytestmark = pytest.mark.slow

DOCUMENT_COUNT = 40
BURST_COUNT = 60
WINDOW_QUERY = """
    SELECT file, sentence, occurrences.position FROM occurrences JOIN tokens USING (corpus, file, sentence)
    WHERE is_counted(kind) AND preposition = ? AND lexeme = ? AND tokens.slot > 0
        AND (occurrences.slot - tokens.slot BETWEEN 1 AND 5 OR tokens.slot - last_slot BETWEEN 1 AND 5)
"""


@pytest.fixture(scope="module")
def sample_db(sample_template, tmp_path_factory):
    """The sample, with two subcorpora and two saved feature sets."""
    db = prepdb.open(shutil.copytree(sample_template, tmp_path_factory.mktemp("sketches") / "store"))
    for genre in ("news", "fiction"):
        db.subcorpus(genre, f"genre = '{genre}'")
    counted_occurrences = "1 AS count FROM occurrences WHERE is_counted(kind)"
    db.define_features("cases", f"SELECT preposition, shown_case AS feature, {counted_occurrences}")
    db.define_features(
        "by-case", f"SELECT preposition || '+' || shown_case AS preposition, object AS feature, {counted_occurrences}"
    )
    with db:
        yield db


@pytest.fixture(scope="module")
def planted_db(tmp_path_factory):
    """`Jahr` goes with `vor`, `Rücken` with `hinter` and `Tür` with both. One document has all uses of `Gericht`."""
    generator = random.Random(0)
    unit_sentence = make_sentence(
        "prüfen//VVFIN im/in/APPRART Hinblick//NN auf//APPR Kosten//NN", "0:root 3:case 1:obl 5:case 3:nmod"
    )
    documents = []
    for index in range(DOCUMENT_COUNT):
        pairs = [("vor", generator.choice(["Jahr", "Tür"])) for _ in range(10)]
        pairs += [("hinter", generator.choice(["Rücken", "Tür"])) for _ in range(10)]
        if index == 0:
            pairs += [("vor", "Gericht")] * BURST_COUNT
        sentences = [make_phrase_sentence(preposition, noun, "stehen") for preposition, noun in pairs]
        documents.append(f"# newdoc id = d{index}\n{''.join(sentences)}{unit_sentence}")
    directory = tmp_path_factory.mktemp("planted")
    db = prepdb.open(directory / "store")
    db.ingest(write_file(directory / "a", "".join(documents)), corpus="planted", language="de")
    with db:
        yield db


def count_lines(db, preposition, relation, feature, **options):
    return len(db.examples(preposition, relation=relation, feature=feature, limit=None, **options))


@pytest.mark.parametrize("corpus", [["sample"], ["news", "fiction"]])
def test_sketch_has_the_highest_dice_scores_of_the_association_measures_library(sample_db, corpus):
    query = "SELECT relation, preposition, feature, sum(count) AS f FROM cooccurrences WHERE corpus IN ? GROUP BY ALL"
    cells = sample_db.sql(query, [corpus]).with_columns(
        f1=pl.sum("f").over("relation", "preposition"),
        f2=pl.sum("f").over("relation", "feature"),
        N=pl.sum("f").over("relation"),
    )
    cells = cells.filter(pl.col("f") >= 2, preposition="in")
    dice = measures.score(pd.DataFrame(cells["f", "f1", "f2", "N"].to_dict(as_series=False)), ["dice"], digits=None)
    expected = (
        cells.select("relation", "feature", count="f", log_dice=14 + np.log2(dice["dice"].to_numpy()))
        .sort("log_dice", "count", "feature", descending=[True, True, False])
        .group_by("relation")
        .head(4)
    )
    sketch = sample_db.get_sketch("im", limit=4, corpus=corpus)
    assert "cases" in sketch["relation"]
    assert_frame_equal(sketch[expected.columns], expected, check_row_order=False)
    assert_frame_equal(sample_db.sql("FROM sketch(?, 'in', n := 4)", [corpus]), sketch, check_row_order=False)


def test_pruning_of_rare_collocates_does_not_change_a_sketch(tmp_path):
    # `Jahr` is too rare to be ranked at first, but outranks `Ort`, which is far more frequent with `in`.
    counts = {("vor", "Tür"): 1_200, ("vor", "Jahr"): 1, ("vor", "Ort"): 2, ("vor", "Tag"): 2, ("in", "Ort"): 5_000}
    text = "".join(make_phrase_sentence(*pair, "stehen") * count for pair, count in counts.items())
    db = prepdb.open(tmp_path / "store", limits=Limits(min_pruned_sketch_frequency=0))
    db.ingest(write_file(tmp_path / "a", text))
    for limit in (1, 3):
        nouns = db.get_sketch("vor", limit=limit, min_count=1).filter(relation="nouns-dep")
        assert nouns["feature"].to_list() == ["Tür", "Tag", "Jahr"][:limit]


def test_each_row_leads_to_the_occurrences_that_it_counts(sample_db):
    repetition_query = """
        SELECT relation, feature, count(*) - count(DISTINCT (file, sentence, position))
        FROM occurrence_features WHERE preposition = 'mit' GROUP BY ALL
    """
    repetitions = Counter({(name, word): count for name, word, count in sample_db.sql(repetition_query).rows()})
    for relation, feature, count in sample_db.get_sketch("mit", limit=2)["relation", "feature", "count"].rows():
        assert count_lines(sample_db, "mit", relation, feature) == count - repetitions[relation, feature]
    relation, feature, count = sample_db.get_sketch("in+Dat")["relation", "feature", "count"].row(0)
    assert count_lines(sample_db, "in+Dat", relation, feature) == count


@pytest.mark.parametrize("width", [30, 80, 150])
def test_command_fits_the_terminal_and_prints_a_working_command(sample_db, cli, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    result = cli("sketch", sample_db.store.directory, "in", "--corpus", "news")
    lines = result.stdout.splitlines()
    assert max(map(measure_width, lines)) <= width
    assert lines[1].count("logDice") >= width // 40
    examples_arguments = shlex.split(result.stderr.partition("of a row: prepdb ")[2])
    first_count = int(lines[3].split()[1])
    assert len(cli(*examples_arguments, "--format", "csv").stdout.splitlines()) == first_count + 1


def test_commands_write_files(sample_db, cli, tmp_path):
    store_directory = sample_db.store.directory
    assert cli("sketch", store_directory, "in", "--format", "csv").stdout.startswith("preposition,relation,rank")
    for arguments in (["sketch", store_directory, "in"], ["similar", store_directory, "in"]):
        for name in ("table.csv", "table.tex", "table.xlsx"):
            cli(*arguments, "-o", tmp_path / f"{arguments[0]}-{name}")
        assert "nouns-dep" in (tmp_path / f"{arguments[0]}-table.tex").read_text()


def test_invalid_requests_name_the_remedy(sample_db):
    for arguments, options, expected_message in [
        (["trozt"], {}, "Did you mean trotz"),
        (["in", "im"], {}, "the same preposition"),
        (["in"], {"by": "sense"}, "prepdb tag"),
        (["in"], {"by": "genre"}, "only by sense"),
        (["in", "an"], {"texts": "gnere"}, "Did you mean genre"),
        (["in"], {"limit": -1}, "negative"),
    ]:
        with pytest.raises(PrepdbError, match=expected_message):
            sample_db.get_sketch(*arguments, **options)
    with pytest.raises(PrepdbError, match="Did you mean trotz"):
        sample_db.find_similar("trozt")
    for macro_call in ("sketch('sample', 'trozt')", "sketch_difference('sample', 'in', 'trozt')"):
        with pytest.raises(PrepdbError, match="there are: trotz"):
            sample_db.sql(f"FROM {macro_call}")


def test_difference_finds_planted_collocates_but_not_a_burst(planted_db):
    table = planted_db.get_sketch("vor", "hinter", limit=None)
    nouns = table.filter(relation="nouns-dep").select("feature", "favours", pl.col("p_corrected") < 0.05)
    expected_rows = [("Jahr", "vor", True), ("Gericht", "vor", False), ("Rücken", "hinter", True), ("Tür", None, False)]
    assert nouns.rows() == expected_rows
    assert table["p_corrected"].to_numpy() == pytest.approx(multipletests(table["p"], method="holm")[1])
    assert table.filter(feature="Gericht", relation="nouns-dep")["count_a", "count_b"].row(0) == (BURST_COUNT, 0)
    macro_table = planted_db.sql("FROM sketch_difference('planted', 'vor', 'hinter', n := NULL)")
    assert_frame_equal(macro_table, table, check_row_order=False, abs_tol=1e-6)


def test_correction_does_not_depend_on_the_number_of_rows_shown(planted_db, cli):
    all_rows = planted_db.get_sketch("vor", "hinter", limit=None)
    assert_frame_equal(planted_db.get_sketch("vor", "hinter", limit=1), all_rows.filter(rank=1))
    result = cli("sketch", planted_db.store.directory, "vor", "hinter")
    assert "*Jahr" in result.stdout
    assert "*Gericht" not in result.stdout
    assert f"{DOCUMENT_COUNT} documents" in result.stderr


def test_unit_of_texts_decides_whether_a_burst_is_significant(planted_db, sample_db):
    by_sentence = planted_db.get_sketch("vor", "hinter", texts="sentence")
    assert by_sentence.filter(relation="nouns-dep", feature="Gericht")["p_corrected"].item() < 0.05
    # Each file of the sample has one genre.
    by_genre, by_file = (sample_db.get_sketch("in", "mit", texts=unit) for unit in ("genre", "file"))
    assert_frame_equal(by_genre, by_file, abs_tol=1e-6)


def test_complex_preposition_has_a_sketch(planted_db):
    nouns = planted_db.get_sketch("im hinblick auf").filter(relation="nouns-dep")
    assert nouns["feature", "count", "log_dice"].rows() == [("Kosten", DOCUMENT_COUNT, 14)]
    assert count_lines(planted_db, "im Hinblick auf", "nouns-dep", "Kosten") == DOCUMENT_COUNT
    difference = planted_db.get_sketch("im Hinblick auf", "vor").filter(relation="nouns-dep", feature="Kosten")
    assert difference["favours", "count_a", "log_dice_a"].rows() == [("im Hinblick auf", DOCUMENT_COUNT, 14)]


def test_sketch_by_sense_divides_the_counts_of_the_corpus(sample, tiny_model):
    sample = prepdb.open(sample.store.directory, limits=Limits(sample_size=80))
    sample.tag(model=tiny_model)
    with sample:
        sketch = sample.get_sketch("mit", by="sense", min_count=1, limit=None)
        verbs = sketch.filter(relation="verbs-gov")
        corpus_counts = sample.sql("FROM cooccurrences WHERE relation = 'verbs-gov' AND preposition = 'mit'")
        totals = verbs.group_by("feature").agg(pl.sum("frequency")).join(corpus_counts, on="feature")
        assert totals["frequency"].to_numpy() == pytest.approx(totals["count"].to_numpy())
        assert verbs["frequency"].sum() > verbs["count"].sum()
        for sense, feature, count in verbs.top_k(3, by="count")["sense", "feature", "count"].rows():
            assert count_lines(sample, "mit", "verbs-gov", feature, sense=sense) == count
        assert "sense" in sample.get_sketch("mit", "nach", by="sense", min_count=1).columns


def test_sketch_by_sense_has_all_tags_of_a_sample_that_misses_partitions(tmp_path, tiny_model):
    db = prepdb.open(tmp_path / "store", limits=Limits(block_bytes=1000))
    db.ingest(write_file(tmp_path / "trips.conllu", make_trip_sentences(60)), language="de")
    assert db.sql("SELECT len(parts) FROM files").item() > 5
    db.tag("nach", sample=5, model=tiny_model)
    nouns = db.get_sketch("nach", by="sense", min_count=1, limit=None).filter(relation="nouns-dep")
    tags = db.sql("SELECT sense, object FROM occurrence_senses").rows()
    assert len(tags) == 5
    assert sorted(nouns["sense", "feature"].rows()) == sorted(tags)


@pytest.mark.parametrize("features", ["nouns-dep+verbs-gov", "window-5", "cases"])
def test_similar_has_the_cosines_of_scikit_learn(sample_db, features):
    matrix = sample_db.features(features, min_frequency=10)
    cosines = dict(zip(matrix.prepositions, cosine_similarity([matrix["nach"]], matrix.to_numpy())[0], strict=True))
    del cosines["nach"]
    table = sample_db.find_similar("nach", features, limit=3)
    assert table["cosine"].to_list() == pytest.approx(sorted(cosines.values(), reverse=True)[:3])
    assert table["cosine"].to_list() == pytest.approx([cosines[name] for name in table["neighbour"]])
    row = table.row(0, named=True)
    relation, feature = row["relations"][0], row["features"][0]
    for preposition, count in [("nach", row["counts"][0]), (row["neighbour"], row["neighbour_counts"][0])]:
        lines = sample_db.examples(preposition, relation=relation, feature=feature, limit=None)
        if relation == "window-5":  # A word can occur several times in one window.
            pairs = sample_db.sql(WINDOW_QUERY, [preposition, feature])
            assert (len(pairs), pairs.n_unique()) == (count, len(lines))
        else:
            assert len(lines) == count
