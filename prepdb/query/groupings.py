"""The groupings of a frequency table, which `--by` names, and their bins."""

from collections.abc import Sequence
from dataclasses import dataclass

from prepdb.corpus.metadata_keys import KEY_PREFIX
from prepdb.query.columns import Value, ValueKind
from prepdb.query.search import Search
from prepdb.query.values import resolve_value
from prepdb.sql import get_statement, quote_literal
from prepdb.storage import Connection

BUILT_IN_GROUPINGS = ("file", "subcorpus", "corpus", "document", "language")


@dataclass(frozen=True, kw_only=True)
class Grouping:
    """A property by which occurrences are grouped.

    Attributes:
        name: The heading of its result column. For an expression it is also the SQL.
        key: The argument of `internal.add_grouping`, if it is a built-in grouping or a metadata key.
        value: Its value, if it is a property of the occurrence. Only the other groupings divide the tokens.
    """

    name: str
    key: str | None = None
    value: Value | None = None

    @property
    def is_sentence_level(self) -> bool:
        return self.value is None

    @property
    def is_built_in(self) -> bool:
        return self.key is not None and self.key.lower() in BUILT_IN_GROUPINGS

    @property
    def is_subcorpus(self) -> bool:
        return self.key is not None and self.key.lower() == "subcorpus"


def resolve_grouping(connection: Connection, search: Search, text: str) -> Grouping:
    """Return the grouping that `text` names. Raise PrepdbError if it uses an unknown name."""
    text = text.strip()
    if text.lower() in BUILT_IN_GROUPINGS:
        return Grouping(name=text, key=text)
    value = resolve_value(connection, search, text, prefer_key=True)
    if value.kind is ValueKind.KEY:
        return Grouping(name=text, key=KEY_PREFIX + text.lower().removeprefix(KEY_PREFIX))
    if value.is_sentence_level and not value.is_list:
        return Grouping(name=text)
    return Grouping(name=value.name, value=value)


def apply_bins(
    connection: Connection, source: str, groupings: Sequence[Grouping], bin_width: float | None, *, is_required: bool
) -> str | None:
    """Return the query `source`, whose list `parts` has the values of `groupings`, with one grouping binned.

    That is the first with numbers or dates, preferring any other to a built-in one. If there is none, return None,
    unless `is_required` is true: running the query then raises an error that quotes a value.
    """
    if bin_width is None or not groupings:
        return None
    candidates = [number for number, grouping in enumerate(groupings, 1) if not grouping.is_built_in]
    if not candidates and is_required:
        candidates = list(range(1, len(groupings) + 1))
    part_index = None
    if len(candidates) > 1 or (candidates and not is_required):
        query = get_statement("text_spans.find_numeric_part").format(source=source, candidates=candidates)
        [part_index] = connection.fetch_column(query)
    if part_index is None and not is_required:
        return None
    part_index = part_index or candidates[0]
    return get_statement("text_spans.bin_parts").format(
        source=source, part_index=part_index, key=quote_literal(groupings[part_index - 1].name), bin_width=bin_width
    )
