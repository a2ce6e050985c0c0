"""LIMIT, filters and projections on every public view and table macro give the same rows as without the optimiser."""

import shutil

import duckdb
import pytest
from support.catalog import format_example_call, list_public_macros, list_public_relations
from support.paths import SAMPLE
from support.treebank import write_file

import prepdb

SOURCES = list_public_relations("OR REPLACE VIEW") + [
    format_example_call(name, parameters, second_corpus="law")
    for name, parameters, is_table_macro in list_public_macros()
    if is_table_macro
]


def add_corpus(db):
    db.ingest(SAMPLE / "law.conllu.gz", SAMPLE / "news.conllu.gz", corpus="sample")
    db.subcorpus("law", "genre = 'law'")


@pytest.fixture(scope="module", params=["empty results", "all results"])
def client(request, build_store_once, tmp_path_factory, tiny_model):
    """A plain DuckDB client. The optimiser takes other paths for empty tables, so there are two stores."""
    directory = tmp_path_factory.mktemp("optimizer")

    def add_results(db):
        add_corpus(db)
        db.add_metadata(write_file(directory / "years.csv", "file,year\nlaw.conllu.gz,1998\n"))
        labels = "SELECT corpus, file, sentence, position, 'Time' AS label FROM occurrences WHERE preposition = 'nach'"
        db.sql(labels).write_csv(directory / "labels.csv")
        db.add_labels("mine", directory / "labels.csv")
        db.cluster(["nmf", "som"], k=4, gold="de-fine")
        db.classify()
        db.tag(["in", "nach"], model=tiny_model)

    template = build_store_once(request.param, add_corpus if request.param == "empty results" else add_results)
    db = prepdb.open(shutil.copytree(template, directory / "store"))
    db.sql("FROM phrases LIMIT 0")  # records the new directory, and derives the syntax tables
    with duckdb.connect(db.store.database_path, read_only=True, config={"threads": 1}) as connection:
        yield connection


def fetch_rows(client, query):
    """Return the rows as sorted strings. Floats are rounded, since the order of summation may differ."""
    rows = client.execute(query).fetchall()
    return sorted(repr([round(value, 5) + 0.0 if isinstance(value, float) else value for value in row]) for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_optimizer_does_not_change_the_result(client, source):
    client.execute("PRAGMA disable_optimizer")
    client.execute(f"CREATE OR REPLACE TEMP TABLE unoptimized AS FROM {source}")
    client.execute("PRAGMA enable_optimizer")
    all_rows = fetch_rows(client, "FROM unoptimized")
    limited_rows = fetch_rows(client, f"FROM {source} LIMIT 2")
    assert len(limited_rows) == min(2, len(all_rows))
    assert set(limited_rows) <= set(all_rows)

    columns = [(f'"{name}"', data_type) for name, data_type, *_ in client.execute("DESCRIBE unoptimized").fetchall()]
    first_column, last_column = columns[0][0], columns[-1][0]
    projected_rows = fetch_rows(client, f"SELECT {last_column} FROM {source} LIMIT 3 OFFSET 1")
    assert len(projected_rows) == len(all_rows[1:4])
    assert set(projected_rows) <= set(fetch_rows(client, f"SELECT {last_column} FROM unoptimized"))

    # The filter is on the exact column with the most distinct values, so that it selects a proper subset.
    filter_column = max(
        (name for name, data_type in columns if data_type in ("VARCHAR", "INTEGER", "BIGINT")),
        key=lambda name: client.execute(f"SELECT count(DISTINCT {name}) FROM unoptimized").fetchone(),
    )
    [literal] = client.execute(
        f"SELECT coalesce(quantile_disc({filter_column}, 0.5)::VARCHAR, '0') FROM unoptimized"
    ).fetchone()
    query = f"SELECT {last_column}, {first_column} FROM {{}} WHERE {filter_column} >= $${literal}$$"
    assert fetch_rows(client, query.replace("{}", source, 1)) == fetch_rows(
        client, query.replace("{}", "unoptimized", 1)
    )


def test_sentences_respects_a_limit_without_added_metadata(small_db):
    assert len(small_db.sql("FROM sentences LIMIT 2")) == 2
