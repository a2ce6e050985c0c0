"""Rendering of a formatted result table as a LaTeX `tabular` in the style of booktabs."""

from collections.abc import Sequence

from prepdb.common.errors import escape_control_characters
from prepdb.query.presentation import FormattedTable

_ESCAPES = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "²": r"\textsuperscript{2}",
        '"': r"\textquotedbl{}",
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # Without braces, `[` or `*` at the start of a row would be an argument of the preceding line break.
        **{character: f"{{{character}}}" for character in "[]*"},
    }
)


def render_latex(table: FormattedTable, provenance: str) -> str:
    alignments = [_get_alignment(name, is_numeric=name in table.numeric_headings) for name in table.cells.columns]
    lines = [
        f"% {escape_control_characters(provenance)}",
        r"% Needs \usepackage{booktabs} and \usepackage[T1]{fontenc}.",
        rf"\begin{{tabular}}{{{''.join(alignments)}}}",
        r"\toprule",
        _render_row(table.cells.columns),
        r"\midrule",
        *map(_render_row, table.cells.rows()),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _get_alignment(heading: str, *, is_numeric: bool) -> str:
    if is_numeric:
        return "r"
    return "p{6cm}" if heading == "example" else "l"


def _render_row(cells: Sequence[str]) -> str:
    return " & ".join(escape_control_characters(cell).translate(_ESCAPES) for cell in cells) + r" \\"
