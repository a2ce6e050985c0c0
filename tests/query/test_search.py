"""The filters and values that all searches share, and the table of phrases."""

import csv
import random
import shutil

import duckdb
import polars as pl
import pytest
from support.treebank import make_sentence, make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError

KEY_COLUMNS = ["file", "sentence", "position"]
COORDINATED_SENTENCE = make_sentence(
    "Ida//NE reist/reisen/VVFIN nach//APPR Ulm//NE und//KON Hof//NE", "2:nsubj 0:root 4:case 2:obl 6:cc 4:conj"
)
FIRST_FILE_TEXT = (
    "# newdoc id = a\n# year = 1901\n# zip = 01067\n# kind = letter\n"
    + make_trip_sentence("Bonn")
    + "# speaker = Ida\n"
    + COORDINATED_SENTENCE
    + make_sentence("Ida//NE wartet/warten/VVFIN darauf//PAV", "2:nsubj 0:root 2:advmod")
)
SECOND_FILE_TEXT = (
    "# newdoc id = b\n# year = 2001\n" + make_trip_sentence("Rom", "in") + make_trip_sentence("O'{Hare}", "nach")
)


@pytest.fixture(scope="module")
def search_db(tmp_path_factory):
    """A store whose two files share a partition. Tests must not change it."""
    directory = tmp_path_factory.mktemp("search")
    write_file(directory / "c" / "a.conllu", FIRST_FILE_TEXT)
    write_file(directory / "c" / "b.conllu", SECOND_FILE_TEXT)
    db = prepdb.open(directory / "store")
    db.ingest(directory / "c", language="de")
    db.define_features("empty", "SELECT preposition, object AS feature, 1 AS count FROM occurrences WHERE false")
    return db


@pytest.mark.parametrize(
    ("filters", "expected_objects"),
    [
        ({"preposition": ["in", "nach"]}, ["Bonn", "Ulm", "Rom", "O'{Hare}"]),
        ({"preposition": "in,darauf"}, [None, "Rom"]),
        ({"preposition": "nach", "limit": 0, "skip": 1}, ["Ulm", "O'{Hare}"]),
        ({"noun": "Hof"}, ["Ulm"]),
        ({"noun": "O'{Hare}", "where": "object LIKE '%{Hare}'"}, ["O'{Hare}"]),
        ({"where": "subject = 'Ida'"}, ["Ulm"]),
        ({"where": "speaker = 'Ida' OR year > 2000"}, ["Ulm", "Rom", "O'{Hare}"]),
        ({"where": "document = 'b' AND subject IS NOT NULL AND language = 'de'"}, ["Rom", "O'{Hare}"]),
        ({"where": "metadata['year'] = '1901' AND tokens = 6"}, ["Ulm"]),
        ({"where": "kind = 'pronominal adverb'"}, [None]),
        ({"relation": "window-3", "feature": "Hof"}, ["Ulm"]),
        ({"relation": "window-3-left", "feature": "Hof"}, []),
        ({"relation": "window-2-right", "feature": "Hof"}, []),
    ],
)
def test_filters_select_the_same_rows_for_examples_and_phrases(search_db, filters, expected_objects):
    with search_db:
        examples = search_db.examples(**filters)
        assert examples["object"].to_list() == expected_objects
        if "skip" not in filters:
            options = {name: value for name, value in filters.items() if name != "preposition"}
            assert search_db.get_phrases(filters.get("preposition"), **options)[KEY_COLUMNS].equals(
                examples[KEY_COLUMNS]
            )


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"where": "subjekt = 'Ida'"}, "Did you mean subject"),
        ({"where": "sense = 'Goal'"}, "Run: prepdb tag STORE"),
        ({"where": "sense_group = 'place'"}, "Run: prepdb tag STORE"),
        ({"where": "class = 1"}, "Run: prepdb classify STORE"),
        ({"relation": "empty"}, "no rows"),
        ({"noun": "Bon"}, "Did you mean Bonn"),
    ],
)
def test_filter_that_cannot_match_is_reported(search_db, filters, message):
    for search in (search_db.examples, search_db.get_phrases):
        with pytest.raises(PrepdbError, match=message):
            search("nach", **filters)


@pytest.mark.slow
def test_where_validates_the_class_and_its_run(demo_db, tmp_path):
    class_number, expected_count = demo_db.sql(
        "SELECT class, count(*) FROM phrases WHERE preposition = 'nach' AND is_counted(kind) AND class IS NOT NULL "
        "GROUP BY class ORDER BY class"
    ).row(0)
    phrases = demo_db.get_phrases("nach", where=f"class = {class_number}")
    assert phrases["class"].to_list() == [class_number] * expected_count
    assert "weight" in phrases.columns
    with pytest.raises(PrepdbError, match="no class numbered '999'"):
        demo_db.examples("nach", where="class IN (1, 999)")
    demo_db.ingest(write_file(tmp_path / "second", make_trip_sentence("Ulm")), corpus="sample")
    with pytest.raises(PrepdbError, match="no classes for the current content"):
        demo_db.examples("nach", where=f"class = {class_number}")


@pytest.mark.slow
def test_where_validates_the_sense_and_its_run(db, tiny_model, tmp_path):
    db.ingest(write_file(tmp_path / "a", make_trip_sentence("Ulm")), language="de")
    db.tag(model=tiny_model)
    sense = db.sql("SELECT sense FROM occurrence_senses").item()
    assert db.get_phrases("nach", where=f"sense = '{sense}'")["object", "weight"].rows() == [("Ulm", 1)]
    with pytest.raises(PrepdbError, match=f"Did you mean {sense}"):
        db.examples("nach", where=f"sense = '{sense}x'")
    db.ingest(write_file(tmp_path / "b", make_trip_sentence("Hof")), corpus="a", language="de")
    with pytest.raises(PrepdbError, match="nach has no named senses for the current content"):
        db.examples("nach", where=f"sense = '{sense}'")


def test_phrases_have_a_column_for_each_metadata_key(search_db):
    phrases = search_db.get_phrases("nach", text=True)
    assert phrases["year", "zip", "metadata.kind", "kind", "speaker", "document", "text"].rows() == [
        (1901, "01067", "letter", "preposition", None, "a", "Sie reist nach Bonn ."),
        (1901, "01067", "letter", "preposition", "Ida", "a", "Ida reist nach Ulm und Hof"),
        (2001, None, None, "preposition", None, "b", "Sie reist nach O'{Hare} ."),
    ]


def test_phrases_agree_with_the_view(sample):
    expected = sample.sql(
        "SELECT * EXCLUDE (metadata) FROM phrases WHERE is_counted(kind) ORDER BY file, sentence, position"
    )
    assert sample.get_phrases().select(expected.columns).equals(expected)


def test_phrases_and_examples_draw_the_same_sample(sample):
    phrases = sample.get_phrases(["in", "mit"], sample=15, seed=4)
    assert phrases[KEY_COLUMNS].rows() == sorted(sample.examples(["in", "mit"], sample=15, seed=4)[KEY_COLUMNS].rows())


def test_command_writes_lists_as_text_and_keeps_them_in_parquet(search_db, cli, tmp_path):
    store = search_db.store.directory
    assert "Wrote 3 phrases" in cli("phrases", store, "nach", "-o", tmp_path / "p.csv").stderr
    with (tmp_path / "p.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["objects"], row["adjectives"]) for row in csv.DictReader(file)]
    assert rows == [("Bonn", ""), ("Ulm|Hof", ""), ("O'{Hare}", "")]
    cli("phrases", store, "nach", "--where", "year < 2000", "-o", tmp_path / "p.parquet")
    assert pl.read_parquet(tmp_path / "p.parquet")["objects"].to_list() == [["Bonn"], ["Ulm", "Hof"]]
    assert len(cli("phrases", store, "-n", "1").stdout.splitlines()) == 3


def test_command_derives_the_syntax_tables_for_other_clients(db, cli, tmp_path):
    db.ingest(write_file(tmp_path / "a", COORDINATED_SENTENCE))
    db.ingest(write_file(tmp_path / "b", make_trip_sentence("Ulm")))
    assert cli("phrases", db.store.directory).stdout
    with duckdb.connect(db.store.directory / "prepdb.duckdb", read_only=True) as connection:
        assert connection.execute("SELECT subject FROM phrases_in('a')").fetchall() == [("Ida",)]


@pytest.mark.slow
def test_macro_and_method_agree(sample, tmp_path):
    db = prepdb.open(shutil.copytree(sample.store.directory, tmp_path / "store"))
    db.subcorpus("odd", "sentence % 2 = 1")
    random_generator = random.Random(0)
    collocates = [(None, None), ("nouns-dep", "Jahr"), ("window", "der"), ("verbs-gov", None)]
    with db:
        for sort in (None, "left", "right", "object", "governor") * 2:
            corpus = random_generator.choice(["sample", "odd"])
            relation, feature = random_generator.choice(collocates)
            sample_size, skip = random_generator.choice([None, 6]), random_generator.choice([0, 2])
            expected = db.sql(
                "FROM concordance(?, 'in', ?, ?, skip := ?, sample := ?::INT, seed := 3, sort := ?, context := 1)",
                [corpus, relation, feature, skip, sample_size, sort],
            )
            examples = db.examples(
                "in",
                relation=relation,
                feature=feature,
                skip=skip,
                sample=sample_size,
                seed=3,
                sort=sort,
                context=1,
                corpus=corpus,
            )
            assert examples[expected.columns].rows() == expected.rows()


def test_concordance_displays_whole_sentences(search_db):
    examples = search_db.examples(noun="Hof")
    assert isinstance(examples, pl.DataFrame)
    assert "a.conllu:2  Ida reist [nach] Ulm und Hof" in repr(examples)
    assert "<td> Ulm und Hof</td>" in examples._repr_html_()
    assert repr(examples.select("object")).startswith("shape: (1, 1)")


@pytest.mark.parametrize("output_format", ["csv", "conllu"])
def test_all_hits_are_printed_in_pages(sample, cli, monkeypatch, output_format):
    arguments = ("examples", sample.store.directory, "in", "--skip", "2", "--format", output_format)
    expected = cli(*arguments, "-n", "1000")
    monkeypatch.setattr("prepdb.cli.examples._PAGE_ROWS", 90)
    result = cli(*arguments, "-n", "0")
    assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)
