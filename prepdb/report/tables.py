"""The tables of the report. The page receives the rows of each, and its SQL with all values inlined."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from prepdb.corpus import Selection
from prepdb.query.government import load_all_pairs
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection
from prepdb.storage.table_cache import load_cached_table


class Table(NamedTuple):
    sql: str
    frame: pl.DataFrame

    def to_json_object(self) -> dict[str, Any]:
        return {"sql": self.sql, "columns": self.frame.columns, "rows": self.frame.rows()}


def fetch_table(connection: Connection, statement_name: str, sql_literals: Mapping[str, str]) -> Table:
    """Run the statement `statement_name`, with its placeholders replaced from `sql_literals`."""
    sql = get_statement(statement_name).format_map(sql_literals)
    return Table(sql, connection.fetch_frame(sql))


def fetch_tables(
    connection: Connection, statement_names: Iterable[str], sql_literals: Mapping[str, str]
) -> dict[str, Table]:
    """Return the table of each statement, by its name without that of its file."""
    return {name.partition(".")[2]: fetch_table(connection, name, sql_literals) for name in statement_names}


def fetch_sense_tables(
    connection: Connection, sql_literals: Mapping[str, str], *, has_tag_runs: bool
) -> dict[str, Table]:
    """Return the shares of named senses. Their statements are slow to plan, so they run only if `has_tag_runs`."""
    tables = {}
    for name in ("named_senses", "subcorpus_senses"):
        sql = get_statement(f"report_senses.{name}").format_map(sql_literals)
        tables[name] = Table(sql, connection.fetch_frame(sql) if has_tag_runs else pl.DataFrame({"sense": []}))
    return tables


def load_corpus_tables(connection: Connection, selection: Selection, frequencies: pl.DataFrame) -> dict[str, Table]:
    """Return the tables that scan all counts or occurrences for the prepositions in `frequencies`.

    They depend on no run, so the store caches them until the corpus or one of its feature sets changes.
    """
    sql_literals = {
        "corpora": quote_list(selection.names),
        "counted_prepositions": quote_list(frequencies.filter("is_counted")["preposition"]),
        "simple_prepositions": quote_list(frequencies.filter(is_unit=False)["preposition"]),
        "units": quote_list(frequencies.filter("is_unit")["preposition"]),
    }
    feature_sets = fetch_table(connection, "report_prepositions.feature_sets", sql_literals).frame["feature_set"]
    content_hash = selection.compute_content_hash(connection, "+".join(feature_sets))
    tables = {}
    for name in ("written_forms", "sketches", "neighbours"):
        sql = get_statement(f"report_prepositions.{name}").format_map(sql_literals)
        fetch_frame = partial(connection.fetch_frame, sql)
        frame = load_cached_table(connection, f"{name} of {selection.names}", content_hash + sql, fetch_frame)
        tables[name] = Table(sql, fetch_frame() if frame is None else frame)
    return tables


def load_government_table(connection: Connection, selection: Selection, *, is_fully_scanned: bool) -> Table:
    """Return the table of governors. Unless the corpus is sampled, it shares the ranking that `government` stores."""
    statement = get_statement("report_prepositions.government")
    all_pairs = get_statement("report_prepositions.all_pairs").format(
        corpora=quote_list(selection.names), thinned=str(not is_fully_scanned).lower()
    )
    sql = statement.format(pairs=all_pairs)
    stored_pairs = load_all_pairs(connection, selection) if is_fully_scanned else None
    if stored_pairs is None:
        return Table(sql, connection.fetch_frame(sql))
    return Table(sql, connection.fetch_frame(statement.format(pairs="stored_pairs"), stored_pairs=stored_pairs))
