"""The text, the context and the complete annotation of the sentences in a result."""

from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.corpus import Selection
from prepdb.query.segments import build_partition_scan, list_segments, quote_integers, split_by_partitions
from prepdb.sql import get_statement
from prepdb.storage import Connection

if TYPE_CHECKING:
    from conllu import TokenList

SENTENCE_KEY = ["corpus", "file", "sentence"]
_TEXT_INPUT_COLUMNS = (*SENTENCE_KEY, "position", "last_slot", "object_position", "governor_position")
_TEXT_SCHEMA = pl.Schema(
    {
        "line": pl.UInt32(),
        **dict.fromkeys(("sent_id", "before", "word", "after", "text"), pl.String()),
        **dict.fromkeys(("object_span", "governor_span"), pl.List(pl.Int64)),
    }
)
# A batch of token lists is held in memory. Few rows need few lists, however many partitions they lie in.
_PARTITIONS_PER_BATCH = 1
_MAX_UNBATCHED_ROWS = 200


def read_texts(connection: Connection, selection: Selection, hits: pl.DataFrame) -> pl.DataFrame:
    """Return sent_id, before, word, after, text, object_span and governor_span for each of `hits`, in their order."""
    max_partitions = _MAX_UNBATCHED_ROWS if len(hits) <= _MAX_UNBATCHED_ROWS else _PARTITIONS_PER_BATCH
    lines = hits.select(_TEXT_INPUT_COLUMNS).with_row_index("line")
    texts = []
    for segments, page in split_by_partitions(list_segments(connection, selection), lines, max_partitions):
        statement = get_statement("concordance.read_tokens").format(
            token_scan=build_partition_scan(connection, "tokens", segments),
            sentence_scan=build_partition_scan(connection, "sentences", segments),
            numbers=quote_integers(set(page["sentence"])),
        )
        sentences = _group_tokens(connection.fetch_rows(statement))
        rows = [
            (line, *sentences[corpus, file, number].split_at_hit(*rest))
            for line, corpus, file, number, *rest in page.rows()
        ]
        texts.append(pl.DataFrame(rows, _TEXT_SCHEMA, orient="row"))
    return pl.concat(texts).sort("line").drop("line")


@dataclass
class _Sentence:
    """A sentence's tokens, each with its trailing space, and their slots."""

    sent_id: str | None
    tokens: list[str] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)

    def split_at_hit(
        self, position: int, last_slot: int, object_position: int | None, governor_position: int | None
    ) -> tuple[object, ...]:
        """Return the values of `read_texts` for the hit at `position`.

        internal.join_sentence_text gives other clients the same texts, but takes as long to plan as a whole search.
        """
        end_position = (
            max(self.slots.index(last_slot) + 1, position) if last_slot and last_slot in self.slots else position
        )
        before = "".join(self.tokens[: position - 1])
        word = "".join(self.tokens[position - 1 : end_position]).rstrip(" ")
        text = "".join(self.tokens).rstrip(" ")
        spans = map(self._find_span, (object_position, governor_position))
        return self.sent_id, before, word, text[len(before) + len(word) :], text, *spans

    def _find_span(self, position: int | None) -> list[int | None]:
        """Return the start and end offset in the text, in characters, of the word at `position`."""
        if position is None:
            return [None, None]
        return [len("".join(self.tokens[: position - 1])), len("".join(self.tokens[:position]).rstrip(" "))]


def _group_tokens(rows: list[tuple[Any, ...]]) -> dict[tuple[str, str, int], _Sentence]:
    """Return the sentences in the result of the statement `concordance.read_tokens`, by their keys."""
    sentences = {}
    for corpus, file, number, position, text, has_space_after, slot in sorted(rows, key=itemgetter(3)):
        if position == 0:
            sentences[corpus, file, number] = _Sentence(sent_id=text)
        else:
            sentence = sentences[corpus, file, number]
            sentence.tokens.append(f"{text} " if has_space_after else text)
            sentence.slots.append(slot)
    return sentences


def add_context_columns(connection: Connection, rows: pl.DataFrame, sentence_count: int) -> pl.DataFrame:
    """Return `rows` with context_before and context_after, each up to `sentence_count` sentences of the document."""
    statement = get_statement("concordance.read_context").format(sentence_count=int(sentence_count))
    contexts = connection.fetch_frame(statement, sentence_keys=rows.select(SENTENCE_KEY))
    return rows.join(contexts, on=SENTENCE_KEY, how="left", maintain_order="left")


def add_conllu_column(connection: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """Return `rows` with the column `conllu`, which holds each row's sentence as CoNLL-U."""
    sentences = connection.fetch_frame(
        get_statement("concordance.read_conllu"), sentence_keys=rows.select(SENTENCE_KEY)
    )
    return rows.join(sentences, on=SENTENCE_KEY, maintain_order="left")


def read_token_lists(connection: Connection, rows: pl.DataFrame) -> list[TokenList]:
    """Return the sentence of each row. Raise PrepdbError if `rows` lacks a column of `SENTENCE_KEY`."""
    import conllu

    for column in SENTENCE_KEY:
        if column not in rows.columns:
            raise PrepdbError(f"rows lacks the column {column}. It needs the columns {', '.join(SENTENCE_KEY)}.")
    return [conllu.parse(text)[0] for text in add_conllu_column(connection, rows.select(SENTENCE_KEY))["conllu"]]
