"""Concordances: the occurrences that match a search, with their sentences."""

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.query.annotations import list_senses
from prepdb.query.concordance_frame import CONCORDANCE_COLUMNS
from prepdb.query.hits import Hits, draw_sample, select_in_text_order, select_run_hits
from prepdb.query.options import PageOptions
from prepdb.query.search import Search, validate_collocates
from prepdb.query.sentences import add_context_columns, read_texts
from prepdb.query.sorting import select_in_sort_order, sort_hits
from prepdb.storage import Connection


def find_examples(connection: Connection, search: Search, page: PageOptions) -> pl.DataFrame:
    """Return one page of the occurrences that match `search`.

    Raise PrepdbError if the page is empty and a collocate is misspelled, or if `page.uncertain` has no tags to rank.
    """
    if page.uncertain:
        _validate_tags(connection, search)
    hits, hit_count = _select_page(connection, search, page)
    if hits.is_empty():
        validate_collocates(connection, search)
    examples = hits.hstack(read_texts(connection, search.selection, hits))
    examples = examples.with_columns(hits=pl.lit(hit_count, pl.Int64))
    if page.context:
        examples = add_context_columns(connection, examples, page.context)
    return examples.select(name for name in CONCORDANCE_COLUMNS if name in examples.columns)


def _select_page(connection: Connection, search: Search, page: PageOptions) -> Hits:
    if search.class_ is not None or search.sense is not None or page.uncertain:
        rows, total = select_run_hits(connection, search, page)
    elif page.sample is not None:
        rows, total = draw_sample(connection, search, page.skip + page.sample, page.seed)
    elif page.sort is None:
        return select_in_text_order(connection, search, page.skip, page.end)
    else:
        rows, total = select_in_sort_order(connection, search, page.sort, page.end)
        return Hits(rows[page.skip :], total)
    if page.sort is not None:
        rows = sort_hits(connection, search, rows, page.sort, page.end)
    return Hits(rows[page.skip :], total)


def _validate_tags(connection: Connection, search: Search) -> None:
    if search.class_ is not None:
        raise PrepdbError(
            "--class cannot be combined with --uncertain: it refers to a run of classify, and --uncertain to a run "
            "of tag."
        )
    if search.runs.classify_run is not None:
        raise PrepdbError(f"Run {search.runs.classify_run} is a run of classify, but --uncertain needs a run of tag.")
    list_senses(connection, search.selection, search.runs, search.prepositions)
