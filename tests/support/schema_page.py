"""Writes docs/schema.md from the comments in a store. Usage, in tests/: python -m support.schema_page"""

import tempfile

import prepdb
from support.catalog import format_example_call, list_public_macros, list_public_relations
from support.paths import ROOT, SAMPLE

SCHEMA_PAGE = ROOT / "docs" / "schema.md"
INTRODUCTION = """# Schema

Any DuckDB client from 1.4.2 on opens `STORE/prepdb.duckdb`, from any directory and with no set-up. Open it read-only,
and close it before prepdb writes. A sentence's key is `corpus, file, sentence`; a word's adds `position`.

This page is generated from the comments in the database, which `duckdb_columns()` also shows. It lists everything that
prepdb puts in the schema `main`. The schema `internal` is for prepdb's own use, and may change in any release.
"""
MACRO_INTRODUCTION = """
## Macros

`corpora` and `target` take one name or a list. `source` and similar parameters take the name of a table or CTE,
as text. The [cookbook](cookbook.md) shows the macros in use. If you `ATTACH` the database, `USE` it before calling one.

| Macro | Gives | Columns |
|---|---|---|
"""
COMMENTS = """
    SELECT table_name, comment FROM duckdb_tables() WHERE schema_name = 'main'
    UNION ALL SELECT view_name, comment FROM duckdb_views() WHERE NOT internal AND schema_name = 'main'
"""
MACRO_COMMENTS = "SELECT function_name, comment FROM duckdb_functions() WHERE NOT internal AND schema_name = 'main'"
COLUMNS = """
    SELECT table_name, list([column_name, data_type, comment] ORDER BY column_index)
    FROM duckdb_columns() WHERE NOT internal AND schema_name = 'main' GROUP BY table_name
"""


def render_schema_page(db):
    """Return the page. Assert that every object in the schema main, and every column that it lists, has a comment."""
    db.sql("FROM phrases LIMIT 0")  # derives the syntax tables
    with db.store.begin_read() as connection:
        comments, macro_comments, columns = (
            dict(connection.fetch_rows(q)) for q in (COMMENTS, MACRO_COMMENTS, COLUMNS)
        )
        relations, macros = list_public_relations(), list_public_macros()
        assert (sorted(relations), [name for name, _, _ in macros]) == (sorted(comments), sorted(macro_comments))
        assert [name for name, comment in (comments | macro_comments).items() if not comment] == []

        links = [*(f"[{name}](#{name})" for name in sorted(relations)), "[macros](#macros)"]
        page = f"{INTRODUCTION}\n{' · '.join(links)}\n"
        for name in relations:
            page += f"\n## {name}\n\n{comments[name]}\n"
            if "has the columns of" not in comments[name]:
                assert all(comment for _, _, comment in columns[name]), name
                page += "\n| Column | Type | Meaning |\n|---|---|---|\n"
                for column, data_type, comment in columns[name]:
                    page += f"| `{column}` | {data_type} | {escape_cell(comment)} |\n"
        page += MACRO_INTRODUCTION
        for name, parameters, is_table_macro in macros:
            result_columns = []
            if is_table_macro:
                description = connection.fetch_frame(f"DESCRIBE FROM {format_example_call(name, parameters)}")
                result_columns = abbreviate_columns(description["column_name"].to_list(), columns)
            page += f"| `{name}({parameters})` | {escape_cell(macro_comments[name])} | {', '.join(result_columns)} |\n"
    return page


def abbreviate_columns(names, columns_by_relation):
    """Return `names` with their longest prefix that equals the columns of a relation replaced by its name."""
    prefixes = {
        relation: len(columns)
        for relation, columns in sorted(columns_by_relation.items(), key=lambda item: (len(item[0]), item[0]))
        if names[: len(columns)] == [name for name, _, _ in columns]
    }
    if not prefixes:
        return names
    relation = max(prefixes, key=prefixes.get)
    return [f"Those of `{relation}`", *names[prefixes[relation] :]]


def escape_cell(text):
    return text.replace("|", "\\|").replace("<", "\\<")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sample_db = prepdb.open(directory)
        sample_db.ingest(SAMPLE, corpus="sample")
        SCHEMA_PAGE.write_text(render_schema_page(sample_db), "utf-8")
