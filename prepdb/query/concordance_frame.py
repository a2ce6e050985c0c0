"""The data frame that `Database.examples` returns."""

import polars as pl

from prepdb.common.display import format_html_table
from prepdb.common.errors import escape_control_characters

# A result has sense and probability only for a search by sense, and the context and conllu only on request.
CONCORDANCE_COLUMNS = (
    *("corpus", "file", "sentence", "position", "sent_id", "object", "governor", "before", "word", "after", "text"),
    *("preposition", "sense", "probability", "shown_case", "context_before", "context_after", "hits"),
    *("object_span", "governor_span", "conllu"),
)
_REQUIRED_COLUMNS = frozenset({"file", "sentence", "sent_id", "before", "word", "after", "hits"})
_SHOWN_COLUMNS = ("sent_id", "sense", "context_before", "before", "word", "after", "context_after")
_MAX_TEXT_LINES = 20


class Concordance(pl.DataFrame):
    """A Polars data frame that is displayed as whole sentences, which Polars would truncate.

    Once columns are added or removed, it is displayed like any other data frame.
    """

    def __str__(self) -> str:
        if not self._has_sentences():
            return super().__str__()
        lines = [self._describe_hits()]
        for row in self._select_shown_columns().head(_MAX_TEXT_LINES).iter_rows(named=True):
            sentence = f"{row['before']}[{row['word']}]{row['after']}"
            text = " ".join(filter(None, (row.get("context_before"), sentence, row.get("context_after"))))
            lines.append("  ".join(filter(None, (row["sent_id"], row.get("sense"), text))))
        if self.height > _MAX_TEXT_LINES:
            lines.append(f"and {self.height - _MAX_TEXT_LINES:,} more rows")
        lines.append(f"Columns: {', '.join(self.columns)}")
        return "\n".join(map(escape_control_characters, lines))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        if not self._has_sentences():
            return super()._repr_html_(_from_series=_from_series)
        return format_html_table(self._select_shown_columns(), self._describe_hits())

    def _has_sentences(self) -> bool:
        return self.height > 0 and _REQUIRED_COLUMNS <= set(self.columns) <= set(CONCORDANCE_COLUMNS)

    def _describe_hits(self) -> str:
        return f"Hits: {self.height:,} of {self['hits'][0]:,}"

    def _select_shown_columns(self) -> pl.DataFrame:
        labelled_rows = self.with_columns(sent_id=pl.coalesce("sent_id", pl.format("{}:{}", "file", "sentence")))
        return labelled_rows.select(name for name in _SHOWN_COLUMNS if name in self.columns)
