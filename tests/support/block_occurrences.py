"""Run the grammar on CoNLL-U text without a database, which is much faster than ingesting it into a store."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from prepdb.common.paths import PARQUET_TABLES
from prepdb.ingest.block_tasks import BlockOffsets, ParseOptions, build_block_tables, write_partition
from prepdb.ingest.conll.scopes import BlockMetadata
from prepdb.ingest.sources.blocks import Block
from prepdb.ingest.sources.layouts import CONLLU
from prepdb.ingest.syntax import derive_syntax_tables


def parse_text(text, scheme, language, *, allow_rejects=False):
    data = text.encode()
    block = Block(data, paths=["example"], file_ends=[len(data)], layout=CONLLU, encoding="utf-8")
    block_tables = build_block_tables(block, ParseOptions(scheme=scheme, possible_languages=language))
    assert allow_rejects or not len(block_tables.tables["rejects"].sentence_indices)
    return block_tables


def compute_syntax_tables(text, *, scheme=None, language=None, allow_rejects=False):
    """Return the tables `phrases` and `dependencies` of `text`, as they are derived from a stored partition."""
    block_tables = parse_text(text, scheme, language, allow_rejects=allow_rejects)
    [statistics] = block_tables.file_statistics
    offsets = BlockOffsets("example", ["example"], [0], [0], BlockMetadata({0: ""}, {}))
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for table_name in PARQUET_TABLES:
            (directory / table_name).mkdir()
        write_partition(block_tables, offsets, directory, "example")
        derive_syntax_tables(directory, "example", {"example": statistics.grammar}, {})
        return [pl.read_parquet(directory / name / "example.parquet") for name in ("phrases", "dependencies")]


def format_dependencies(dependencies):
    """Return each row of the data frame `dependencies` as `role(head, preposition dependent)`."""
    rows = dependencies.select("role", "head", "preposition", "dependent").iter_rows()
    return [f"{role}({head}, {' '.join(filter(None, words))})" for role, head, *words in rows]


def compute_occurrences(text, *, scheme=None, language=None):
    """Return the non-key columns of `occurrences` and the 1-based `sentence`. Assert that no sentence is rejected."""
    occurrences = parse_text(text, scheme, language).tables["occurrences"]
    return pl.DataFrame(occurrences.columns).with_columns(sentence=pl.Series(occurrences.sentence_indices + 1))


def format_phrase(occurrence):
    """Return the row `occurrence`, which is a dict, as `preposition > object < governor`."""
    return f"{occurrence['preposition']} > {occurrence['object'] or '-'} < {occurrence['governor'] or '-'}"


def compute_phrases(text):
    """Return the formatted phrase of each occurrence in `text`."""
    return [format_phrase(occurrence) for occurrence in compute_occurrences(text).iter_rows(named=True)]
