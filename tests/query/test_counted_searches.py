"""Frequencies and comparisons of any search, value and grouping, checked against the rows that generated the corpus."""

import random
import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.estimation import estimate_share
from support.treebank import make_bare_phrase_sentence, make_phrase_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.common.limits import Limits

NOUNS = ["Dach", "Haus", "Zelt"]


def generate_rows():
    """Return a row for each sentence. It has one occurrence, and a fourth token if its object has an article."""
    choose = random.Random(0).choice
    rows = [
        {
            "document": f"d{index}",
            "genre": "law" if index % 2 else "news",
            "year": 1990 + 2 * index,
            "voice": choose(["own", "quoted"]) if index < 4 else "own",
            "preposition": choose(["in", "in", "unter"]),
            "object": choose(NOUNS),
            "governor": choose(["wohnen", "wohnen", "wohnen", "liegen", "liegen", "bauen"]),
            "is_bare": choose([True, False, False]),
        }
        for index in range(12)
        for _ in range(10 + 3 * index)
    ]
    return pl.DataFrame(rows).with_columns(tokens=4 - pl.col("is_bare").cast(int))


ROWS = generate_rows()


def format_corpus():
    lines = []
    for (document, genre, year), rows in ROWS.group_by("document", "genre", "year", maintain_order=True):
        lines.append(f"# newdoc id = {document}\n# genre = {genre}\n# year = {year}\n")
        for voice, preposition, noun, verb, is_bare in rows[
            "voice", "preposition", "object", "governor", "is_bare"
        ].rows():
            bare_sentence = make_bare_phrase_sentence(preposition, f"{noun}/", verb, "NN")
            lines += [
                f"# voice = {voice}\n",
                bare_sentence if is_bare else make_phrase_sentence(preposition, noun, verb),
            ]
    return "".join(lines)


@pytest.fixture(scope="module")
def counted_db(tmp_path_factory):
    """An open store with `ROWS` as the corpus `c`, and a subcorpus for each genre. Tests must not change it."""
    directory = tmp_path_factory.mktemp("counted")
    db = prepdb.open(directory / "store")
    db.ingest(write_file(directory / "c.conllu", format_corpus()), corpus="c", language="de", allow_repeats=True)
    for genre in ("law", "news"):
        db.subcorpus(genre, f"genre = '{genre}'")
    db.define_features("initials", "SELECT preposition, object[1] AS feature, 1 AS count FROM occurrences")
    with db:
        yield db


def count_rows(rows, *columns):
    return {tuple(map(str, key)): count for *key, count in rows.group_by(*columns).len().rows()}


def get_counts(table):
    """Return the nonzero counts of `table` by its labels, without the column corpus."""
    labels = [name for name in table.columns[: table.columns.index("count")] if name != "corpus"]
    return {tuple(key): count for *key, count in table.select(*labels, "count").rows() if count}


@pytest.mark.parametrize(
    ("filters", "condition"),
    [
        ({"noun": "Haus", "verb": "bauen"}, "object = 'Haus' AND governor = 'bauen'"),
        ({"object": "Zelt", "governor": "liegen"}, "object = 'Zelt' AND governor = 'liegen'"),
        ({"where": "determiner IS NULL AND year < 2000"}, "is_bare AND year < 2000"),
        ({"relation": "initials", "feature": "D"}, "object = 'Dach'"),
    ],
)
def test_filters_select_occurrences_but_not_tokens(counted_db, filters, condition):
    expected = ROWS.filter(pl.sql_expr(condition))
    table = counted_db.frequencies(**filters)
    assert get_counts(table) == count_rows(expected, "preposition")
    assert set(table["tokens"]) == {ROWS["tokens"].sum()}
    comparison = counted_db.compare("law", "news", "in", min_count=0, **filters)
    expected_genres = expected.filter(preposition="in")["genre"].to_list()
    assert comparison["count_a", "count_b"].row(0) == (expected_genres.count("law"), expected_genres.count("news"))


@pytest.mark.parametrize(
    ("name", "expected_value"),
    [
        ("governor", pl.col("governor")),
        ("determiner", pl.when("is_bare").then(pl.lit("(none)")).otherwise(pl.lit("der"))),
        ("determiner IS NULL", pl.col("is_bare").cast(str)),
        ("voice", pl.col("voice")),
        ("year // 10", pl.col("year") // 10),
        ("voice || genre", pl.col("voice") + pl.col("genre")),
        ("nouns-dep", pl.col("object")),
        ("initials", pl.col("object").str.head(1)),
    ],
)
def test_any_value_can_be_counted_or_group(counted_db, name, expected_value):
    expected = count_rows(ROWS.with_columns(value=expected_value), "preposition", "value")
    shares = counted_db.frequencies(["in", "unter"], of=name)
    assert (shares.columns[2], get_counts(shares), shares["undecided"].sum()) == (name, expected, 0)
    assert get_counts(counted_db.frequencies(by=name)) == expected


def test_null_of_an_expression_is_undecided(counted_db):
    table = counted_db.frequencies(of="nullif(object, 'Dach')")
    undecided_count = len(ROWS.filter(object="Dach"))
    assert set(table["preposition", "total", "undecided"].rows()) == {
        ("(all)", len(ROWS) - undecided_count, undecided_count)
    }


def test_only_properties_of_sentences_divide_the_tokens(counted_db):
    table = counted_db.frequencies("in", by=["governor", "genre", "year >= 2000"])
    assert table.columns[:5] == ["preposition", "governor", "genre", "year >= 2000", "count"]
    assert len(table) == 3 * 2 * 2
    for row in table.iter_rows(named=True):
        sentences = ROWS.filter((pl.col("year") >= 2000) == (row["year >= 2000"] == "true"), genre=row["genre"])
        is_hit = (pl.col("preposition") == "in") & (pl.col("governor") == row["governor"])
        _, counts, sizes = sentences.group_by("document").agg(is_hit.sum(), pl.col("tokens").sum())
        expected = estimate_share(counts, sizes)
        assert (row["count"], row["tokens"]) == (counts.sum(), sizes.sum())
        assert (row["low"] / 1e6, row["high"] / 1e6) == pytest.approx((expected["low"], expected["high"]), rel=1e-3)


def test_shares_by_a_property_of_the_occurrence_are_ordered_by_frequency(counted_db):
    table = counted_db.frequencies("in", of="object", by="governor")
    assert table["governor"].unique(maintain_order=True).to_list() == ["wohnen", "liegen", "bauen"]
    for row in table.iter_rows(named=True):
        rows = ROWS.filter(preposition="in", governor=row["governor"])
        _, counts, sizes = rows.group_by("document").agg((pl.col("object") == row["object"]).sum(), pl.len())
        expected = estimate_share(counts, sizes)
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-3)
    min_count = len(ROWS.filter(preposition="in", governor="liegen"))
    frequent_groups = counted_db.frequencies("in", of="object", by="governor", min_count=min_count)
    assert_frame_equal(frequent_groups, table.filter(pl.col("governor") != "bauen"), check_row_order=False)


def test_bin_applies_to_the_numeric_grouping(counted_db):
    decades = ROWS.with_columns(decade=pl.format("{}0–{}9", pl.col("year") // 10, pl.col("year") // 10))
    table = counted_db.frequencies(by=["genre", "year"], bin=10)
    assert get_counts(table) == count_rows(decades, "preposition", "genre", "decade")
    table = counted_db.frequencies("in", by=["genre", "governor", "object_position"], bin=2)
    assert set(table["object_position"]) == {"2–3", "4–5"}


def test_grouping_by_preposition_prevents_pooling(counted_db):
    table = counted_db.frequencies(of="object", by="preposition")
    assert get_counts(table) == count_rows(ROWS, "preposition", "object")


def test_cross_table_in_python_files_and_terminal(counted_db, cli, tmp_path):
    rows = ROWS.filter(preposition="in", genre="law")
    counts = {noun: len(rows.filter(object=noun)) for noun in NOUNS}
    shares = {noun: pytest.approx(count / len(rows)) for noun, count in counts.items()}
    table = counted_db.frequencies("in", of="object", by="genre", wide=True, output=tmp_path / "t.csv")
    assert table.row(0, named=True) == {"preposition": "in", "genre": "law", **shares, "total": len(rows)}
    assert_frame_equal(pl.read_csv(tmp_path / "t.csv"), table)

    command = ["frequencies", counted_db.store.directory, "in", "--of", "object", "--by", "genre", "--wide"]
    expected_cell = f"{counts['Haus']} ({counts['Haus'] / len(rows):.1%})"
    assert expected_cell in cli(*command).stdout
    cli(*command, "-o", "t.tex")
    latex = (tmp_path / "t.tex").read_text()
    assert "{llrrrr}" in latex
    assert expected_cell.replace("%", r"\%") in latex

    rates = counted_db.frequencies(by=["governor", "genre"], wide=True)
    assert (rates.columns, rates["total"].sum()) == (["preposition", "governor", "law", "news", "total"], len(ROWS))
    assert counted_db.frequencies("in", of="kind", wide=True).columns[2] == "kind=preposition"


@pytest.mark.parametrize(
    ("call", "options"),
    [
        ("frequency_table('c', by_key := 'year', bin_width := 10, source := 'bare')", {"by": "year", "bin": 10}),
        ("frequency_table('c', by_key := 'Verb', source := 'bare')", {"by": "governor"}),
        ("share_table('c', NULL, 'verb', 'genre', source := 'bare')", {"of": "governor", "by": "genre"}),
        (
            "share_table('law', NULL, 'object', 'verb', source := 'bare')",
            {"of": "object", "by": "governor", "corpus": "law"},
        ),
    ],
)
def test_macros_count_the_users_table(counted_db, call, options):
    source = (
        "SELECT corpus, file, sentence, preposition, object, governor AS verb FROM phrases WHERE determiner IS NULL"
    )
    expected = counted_db.frequencies(where="determiner IS NULL", **options)
    table = counted_db.sql(f"WITH bare AS ({source}) FROM {call}")[:, : expected.width]
    table.columns = expected.columns
    assert_frame_equal(table, expected, check_row_order=False)


def test_keyness_counts_the_users_table_in_any_client(counted_db, tmp_path):
    expected = counted_db.compare("law", "c", "in", of="governor", object="Haus", texts="block")
    query = """
        WITH houses AS (FROM occurrences WHERE object = 'Haus')
        FROM keyness('law', 'c', ?, ?, source := 'houses', texts := 'block')
    """
    db = prepdb.open(shutil.copytree(counted_db.store.directory, tmp_path / "store"))
    db.info()
    with duckdb.connect(db.store.database_path, read_only=True) as connection:
        table = connection.sql(query, params=["in", "governor"]).pl()
    assert_frame_equal(table.rename({"value": "governor"}).select(expected.columns), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("frequency_table('c', 'untre')", "no preposition 'untre'.*unter"),
        ("share_table('c', ['in', 'untre'], 'object', source := 'occurrences')", "no preposition 'untre'"),
        ("keyness('law', 'news', 'untre')", "no preposition 'untre'"),
        ("share_table('c', 'in', 'determiner')", "add source := 'phrases'"),
        ("frequency_table('c', texts := 'speaker')", "no sentence has such a unit"),
    ],
)
def test_macros_report_invalid_arguments(counted_db, call, message):
    with pytest.raises(PrepdbError, match=message):
        counted_db.sql(f"FROM {call}")


def test_spans_that_are_too_many_to_cache_give_the_same_table(counted_db):
    options = {"of": "governor", "by": "voice", "texts": "sentence"}
    uncached_db = prepdb.open(counted_db.store.directory, limits=Limits(max_cached_spans=0))
    assert_frame_equal(uncached_db.frequencies(**options), counted_db.frequencies(**options))
