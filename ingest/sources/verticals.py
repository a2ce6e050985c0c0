"""Convert the vertical formats of Korp, CWB and Sketch Engine to CoNLL.

Each input line becomes one output line, so that errors are reported with their original line numbers.
"""

from collections.abc import Iterable, Iterator

import polars as pl

from prepdb.common.limits import Limits
from prepdb.ingest.limit_messages import describe_sentence_limit
from prepdb.ingest.sources.blocks import SizeLimitError, count_lines, get_max_block_lines, limit_chunk_lines
from prepdb.ingest.sources.layouts import PLACEHOLDER_LINE, Layout

_SENTENCE_BOUNDARY = r"(?i)^(\s*$|</?(s|sent|sentence|p|paragraph|u|speech|text|doc)[\s>])"
_XML_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
_EMPTY_CELLS = ["", "-", "_", "|"]


def convert_to_conll(chunks: Iterable[bytes], layout: Layout, limits: Limits) -> Iterator[bytes]:
    """Yield the vertical in `chunks` as CoNLL. Every result except the last ends at a sentence boundary."""
    remainder = b""
    columns, max_lines = layout.source_columns, get_max_block_lines(layout)
    remaining_chunks = (chunk for chunk, _ in limit_chunk_lines(chunks, max_lines))
    next_chunk = next(remaining_chunks, None)
    while next_chunk is not None:
        data = remainder + next_chunk
        next_chunk = next(remaining_chunks, None)
        last_line_end = len(data) if next_chunk is None else max(data.rfind(b"\n"), 0)
        try:
            lines = _parse_lines(data[:last_line_end].decode(), columns)
        except UnicodeDecodeError:
            yield data  # The CoNLL parser reports the error with its line number.
            return
        remainder = b""
        if next_chunk is not None:
            is_last_sentence = pl.col("sentence") == pl.col("sentence").max()
            remainder = lines.filter(is_last_sentence)["line"].str.join("\n").item().encode() + data[last_line_end:]
            lines = lines.filter(~is_last_sentence)
        if len(lines):
            yield _format_conll_lines(lines, columns).str.join("\n").item().encode() + b"\n"
        if len(remainder) > limits.max_sentence_bytes or count_lines(remainder) > max_lines:
            raise SizeLimitError(0, describe_sentence_limit(limits, max_lines))


def add_positions(lines: pl.DataFrame) -> pl.DataFrame:
    """Add `position`, the number of words in the `sentence` up to and including each line."""
    is_word = pl.col("is_word")
    word_offset = pl.when(pl.col("sentence").is_first_distinct()).then(is_word.cum_sum() - is_word).forward_fill()
    return lines.with_columns(position=(is_word.cum_sum() - word_offset).cast(pl.Int64))


def is_header_row(head_column: str = "head", label_column: str = "deprel") -> pl.Expr:
    """Return whether the cells in `head_column` and `label_column` are the names of the head and label columns."""
    head, label = pl.col(f"cell {head_column}"), pl.col(f"cell {label_column}")
    return (head.str.contains("(?i)^(dep)?head|^parent$") & label.str.contains("(?i)^dep_?(rel)?$")).fill_null(False)


def _parse_lines(text: str, columns: tuple[str, ...]) -> pl.DataFrame:
    """Return a frame with `line`, `cell <name>` for each of `columns`, `is_word`, `has_valid_width` and `sentence`.

    A line that starts with `<` or `#` is a word if it has all the columns of a word.
    """
    line = pl.col("line")
    lines = pl.select(
        line=pl.lit(text).str.split("\n").explode().str.strip_chars_start("\ufeff").str.strip_chars_end("\r")
    )
    cells = line.str.splitn("\t", len(columns) + 1).struct.rename_fields(
        [*(f"cell {name}" for name in columns), "surplus"]
    )
    lines = lines.with_columns(cells.alias("cells")).unnest("cells")
    has_all_columns = pl.col(f"cell {columns[-1]}").is_not_null()
    lines = lines.with_columns(
        is_word=~line.str.contains(r"^\s*$") & (has_all_columns | ~line.str.contains(r"^\s*[<#]")),
        has_valid_width=has_all_columns & (pl.col("surplus").fill_null("").str.strip_chars() == ""),
    )
    is_boundary = ~pl.col("is_word") & line.str.contains(_SENTENCE_BOUNDARY)
    if "id" in columns:  # Ids that start again end a sentence, also where only paragraphs or texts are marked.
        word_id = pl.when("is_word").then("cell id")
        is_first_id = (word_id == "0") | ((word_id == "1") & word_id.forward_fill().shift().ne_missing("0"))
        is_boundary |= is_first_id.fill_null(False)
    return lines.with_columns(sentence=is_boundary.cum_sum())


def _format_conll_lines(lines: pl.DataFrame, columns: tuple[str, ...]) -> pl.Series:
    """Return each line as CoNLL. A word line of the wrong width keeps its cells, so that the parser rejects it."""
    line, is_word = pl.col("line"), pl.col("is_word")
    is_skipped = _is_header_or_multiword(has_ids="id" in columns)
    lines = lines.with_columns(
        line=pl.when(is_skipped).then(pl.lit(PLACEHOLDER_LINE)).otherwise(line), is_word=is_word & ~is_skipped
    )
    lines = add_positions(lines)
    added_cells = [] if "misc" in columns else [_format_spacing()]
    cells = [format_cell(name, has_xml_entities=True) for name in columns]
    valid_line = pl.concat_str("position", *cells, *added_cells, separator="\t")
    malformed_line = pl.concat_str("position", line, *added_cells, separator="\t")
    return (
        resolve_heads(lines, has_ids="id" in columns)
        .select(pl.when(~is_word).then(line).when("has_valid_width").then(valid_line).otherwise(malformed_line))
        .to_series()
    )


def _is_header_or_multiword(has_ids: bool) -> pl.Expr:
    """Return whether a line holds column names or a multiword token instead of a word."""
    condition = is_header_row()
    if has_ids:
        condition |= pl.col("cell id").str.contains(r"^\d+[-.]\d+$") & pl.col("cell head").is_in(_EMPTY_CELLS)
    return condition.fill_null(False)


def _format_spacing() -> pl.Expr:
    """Return the MISC cell, which is `SpaceAfter=No` if a glue tag `<g/>` precedes the next word."""
    is_glue_tag = pl.col("line").str.contains(r"^<g ?/>")
    is_before_glue_tag = pl.when(is_glue_tag).then(True).when(pl.col("is_word")).then(False).shift(-1).backward_fill()
    return pl.when(is_before_glue_tag).then(pl.lit("SpaceAfter=No")).otherwise(pl.lit("_"))


def resolve_heads(lines: pl.DataFrame, has_ids: bool) -> pl.DataFrame:
    """Replace `cell head` by the head's position. The input may be an id, a distance such as +2, or a position.

    A head that cannot be resolved gets the prefix `?`, so that the parser rejects its sentence.
    """
    head = _extract_first_value("head")
    head_number = head.cast(pl.Int64, strict=False)
    is_distance = head.str.contains(r"^[+-]\d+$")
    head_position: pl.Expr = pl.when(is_distance).then(pl.col("position") + head_number).when(head_number == 0).then(0)
    if has_ids:
        positions_by_id = (
            lines.filter("is_word")
            .select("sentence", pl.col("cell id").str.strip_chars().str.split("|").alias("id"), id_position="position")
            .explode("id")
            .unique(["sentence", "id"], keep="first")
        )
        lines = lines.with_columns(id=head).join(
            positions_by_id, on=["sentence", "id"], how="left", maintain_order="left"
        )
        head_position = pl.coalesce("id_position", head_position)
    else:
        head_position = pl.coalesce(head_position, head_number)
    is_root = _extract_first_value("deprel").str.to_lowercase() == "root"
    unresolved_head = pl.when(head.is_in(_EMPTY_CELLS)).then(pl.lit("_")).otherwise("?" + head)
    head_cell = pl.coalesce(head_position.cast(pl.String), unresolved_head)
    return lines.with_columns(pl.when(is_root).then(pl.lit("0")).otherwise(head_cell).alias("cell head"))


def _extract_first_value(name: str) -> pl.Expr:
    """Return the cell up to its first `|`. ParlaMint gives a contraction the values of both its words: ADP|DET."""
    return pl.col(f"cell {name}").str.strip_chars().str.replace(r"^([^|]+)\|.*", "$1")


def format_cell(name: str, has_xml_entities: bool) -> pl.Expr:
    """Return the CoNLL cell for the column `name`."""
    cell = pl.col(f"cell {name}")
    if name == "id" or name.startswith("column"):
        return pl.lit("_")
    if name == "upos":
        return _extract_first_value(name)
    if name == "deprel":
        return _extract_first_value(name).str.replace(r"(\w)_(\w)", "$1:$2")
    if name == "feats":
        features = cell.str.strip_chars("| ").str.replace_all(" ", "|")
        return pl.when(cell.is_in(_EMPTY_CELLS)).then(pl.lit("_")).otherwise(features)
    return cell.str.replace_many(_XML_ENTITIES) if has_xml_entities else cell
