"""The layout of text tables."""

import io

import polars as pl
import pytest

from prepdb.cli.tables import render_table, write_text_table


def test_text_is_left_aligned_and_numbers_are_right_aligned():
    frame = pl.DataFrame({"word": ["について", "u\u0308ber", None], "n": [1, 200, 30], "p": [0.5, 1e-5, 0.0]})
    assert render_table(frame).splitlines() == [
        "word        n         p",
        "--------  ---  --------",
        "について    1    0.5000",
        "u\u0308ber      200  1.00e-05",
        "NULL       30    0.0000",
    ]


@pytest.mark.parametrize("text", ["[bold]nach[/bold]", "[/]", ":smile:", "a\u2028b", " a  b", "lang " * 500 + "Ende"])
def test_text_is_not_interpreted_truncated_or_wrapped(monkeypatch, text):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    header, _, row, _ = render_table(pl.DataFrame({text: [text], "n": [1]})).split("\n")
    assert (header, row) == (f"{text}  n", f"{text}  1")


def test_empty_table_has_only_a_header():
    frame = pl.DataFrame(schema={"word": pl.String})
    assert render_table(frame) == "word\n----\n"
    assert render_table(frame, show_header=False) == ""


def test_short_frames_are_aligned_together():
    file = io.BytesIO()
    write_text_table([pl.DataFrame({"a": [text], "n": [1]}) for text in ("x", "longer")], file)
    assert file.getvalue().decode().splitlines() == ["a       n", "------  -", "x       1", "longer  1"]
