"""Measuring, fitting and printing lines of text. Widths are in terminal cells."""

import shlex
import shutil

from prepdb.common.errors import escape_control_characters

ELLIPSIS = "…"
_FALLBACK_TERMINAL_SIZE = (120, 24)


def print_line(line: str) -> None:
    """Print `line` with its control characters escaped, since it may contain corpus text or a file name."""
    print(escape_control_characters(line))


def get_terminal_width() -> int:
    return shutil.get_terminal_size(_FALLBACK_TERMINAL_SIZE).columns


def measure_width(text: str) -> int:
    """Return the display width of `text`. Combining marks take no cell, and East Asian wide characters take two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad_text(text: str, width: int, *, align_right: bool = False) -> str:
    padded_length = len(text) + width - measure_width(text)
    return text.rjust(padded_length) if align_right else text.ljust(padded_length)


def truncate_end(text: str, max_width: int) -> str:
    """Return `text` if it fits in `max_width`, and otherwise its start followed by an ellipsis."""
    if measure_width(text) <= max_width:
        return text
    prefix = text[:max_width]
    while prefix and measure_width(prefix) >= max_width:
        prefix = prefix[:-1]
    return prefix + ELLIPSIS


def truncate_start(text: str, max_width: int) -> str:
    """Return `text` if it fits in `max_width`, and otherwise an ellipsis followed by its end."""
    return truncate_end(text[::-1], max_width)[::-1]


def format_command(*arguments: object) -> str:
    """Return the command line that runs prepdb with `arguments`, quoted for a shell."""
    return shlex.join(["prepdb", *map(str, arguments)])


def format_count(count: int, singular: str, plural: str | None = None) -> str:
    """Return a phrase such as "1 file" or "1,200 files". `plural` is needed only if it is irregular."""
    noun = singular if count == 1 else plural or f"{singular}s"
    return f"{count:,} {noun}"
