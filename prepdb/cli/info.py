"""The command `info`, which summarises the contents of a store on one screen."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

import prepdb
from prepdb.cli.app import app
from prepdb.cli.options import StoreArgument
from prepdb.cli.printing import (
    format_count,
    get_terminal_width,
    measure_width,
    print_line,
    truncate_end,
    truncate_start,
)
from prepdb.cli.tables import print_table
from prepdb.common.errors import escape_control_characters

if TYPE_CHECKING:
    import polars as pl

    from prepdb.runs.overview import StoreOverview

# With two lines for each corpus and one for each list, the summary has at most 23 lines.
_MAX_CORPORA = 5
_MIN_LINE_WIDTH = 60
_LABEL_WIDTH = len("Gold standards: ")
_TITLES = {
    "corpora": "Corpora",
    "subcorpora": "Subcorpora",
    "metadata": "Added metadata",
    "lexicon": "Added lexicon",
    "feature_sets": "Feature sets",
    "label_sets": "Label sets",
    "golds": "Gold standards",
    "studies": "Runs",
    "classes": "Classes",
    "scores": "Scores on gold standards",
    "label_scores": "Scores on label sets",
    "cautions": "Cautions",
}


@app.command("info")
def show_info(
    store: StoreArgument,
    details: Annotated[
        bool, Option("--details", help="Print complete tables, with every class, score and caution.")
    ] = False,
) -> None:
    """Summarise the contents of a store.

    Example: prepdb info study
    """
    db = prepdb.open(store)
    overviews = db.info()
    line_width = max(get_terminal_width(), _MIN_LINE_WIDTH)
    heading = f"{db.store.directory}, prepdb {prepdb.__version__}"
    print_line(f"Store {heading if details else truncate_start(heading, line_width - len('Store '))}")
    if details:
        _print_tables(overviews)
    else:
        for line in _format_summary(overviews, line_width):
            print_line(truncate_end(escape_control_characters(line), line_width))


def _print_tables(overviews: StoreOverview) -> None:
    for name, title in _TITLES.items():
        if not overviews[name].is_empty():
            print(f"\n{title}")
            print_table(overviews[name])


def _format_summary(overviews: StoreOverview, line_width: int) -> Iterator[str]:
    yield ""
    yield from _format_corpora(overviews["corpora"])
    yield ""
    for name, items in _list_contents(overviews).items():
        if items:
            yield f"{_TITLES[name]}:".ljust(_LABEL_WIDTH) + _join_items(items, line_width - _LABEL_WIDTH)
    yield ""
    yield "Add --details for all tables, with the classes and scores."


def _format_corpora(corpora: pl.DataFrame) -> Iterator[str]:
    if corpora.is_empty():
        yield "The store has no corpus. Add one with prepdb ingest."
    for row in corpora.head(_MAX_CORPORA).iter_rows(named=True):
        tokens, sentences, files = (format_count(row[f"{noun}s"], noun) for noun in ("token", "sentence", "file"))
        rejected = f" ({row['rejected']:,} rejected)" if row["rejected"] else ""
        occurrences = format_count(row["prepositions"], "counted occurrence")
        yield f"Corpus {row['corpus']} ({row['language']}): {tokens}, {sentences}{rejected}, {files}"
        yield f"  {occurrences}; content {row['content']}; {row['format']}"
    if corpora.height > _MAX_CORPORA:
        yield f"and {format_count(corpora.height - _MAX_CORPORA, 'more corpus', 'more corpora')}"


def _list_contents(overviews: StoreOverview) -> dict[str, list[str]]:
    """Return a short description of each item in the store, by the name of its overview table."""
    import polars as pl

    from prepdb.runs.reliability import MIN_STABILITY

    studies = overviews["studies"].group_by("study", maintain_order=True).agg(pl.sum("runs", "stale"))
    stabilities = overviews["classes"]["stability"]
    stable_count = (stabilities >= MIN_STABILITY).sum()
    return {
        "subcorpora": [
            f"{name} ({format_count(token_count, 'token')})"
            for name, token_count in overviews["subcorpora"]["subcorpus", "tokens"].rows()
        ],
        "metadata": overviews["metadata"]["added_key"].unique(maintain_order=True).to_list(),
        "lexicon": overviews["lexicon"]["lexicon"].unique(maintain_order=True).to_list(),
        "feature_sets": overviews["feature_sets"]["name"].to_list(),
        "label_sets": [
            _format_counted_item(name, label_count, orphan_count, "orphaned")
            for name, label_count, orphan_count in overviews["label_sets"]["label_set", "labels", "waiting"].rows()
        ],
        "golds": overviews["golds"]["gold"].to_list(),
        "studies": [_format_counted_item(name, count, stale, "stale") for name, count, stale in studies.rows()],
        "classes": [f"{len(stabilities)} from classify, {stable_count} of them stable"] if len(stabilities) else [],
    }


def _format_counted_item(name: str, count: int, flagged_count: int, flag: str) -> str:
    """Return a description such as "polysemy (96)" or "polysemy (96, 12 stale)"."""
    return f"{name} ({count:,}, {flagged_count:,} {flag})" if flagged_count else f"{name} ({count:,})"


def _join_items(items: list[str], max_width: int) -> str:
    """Return the first `items` that fit in `max_width`, at least one, followed by the number of the others."""
    text = ", ".join(items)
    for shown_count in range(min(len(items) - 1, max_width), 0, -1):
        if measure_width(text) <= max_width:
            break
        text = f"{', '.join(items[:shown_count])} and {len(items) - shown_count:,} more"
    return text
