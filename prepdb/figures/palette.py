"""The colours of figures, and the colour and order of each sense."""

import csv
import math
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TEXT_COLOR = "#1c2430"
GRID_COLOR = "#e4e8ed"
BASELINE_BAR_COLOR = "#b4bcc7"
BASELINE_LINE_COLORS = ("#1c2430", "#5b6675", "#8a94a3")
# The first six are from Okabe and Ito's palette for readers with colour blindness.
SERIES_COLORS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#6a3d9a", "#7f5a1e", "#9bb81c", "#a3123a"),
)
BLUE_RANGE = ("#cfe1f3", "#0b3f6b")
GREY_RANGE = ("#e2e2e2", "#6b6b6b")

_INVENTORY_PATH = Path(__file__).parents[1] / "data" / "senses" / "inventory.tsv"
# The hue in degrees and the chroma of each group, in the OKLCH colour space. The order is that of all figures.
_GROUP_TONES = {
    "place": (250, 0.11),
    "time": (60, 0.13),
    "manner": (150, 0.13),
    "cause": (20, 0.12),
    "circumstance": (300, 0.11),
    "participant": (100, 0.14),
    "property": (195, 0.10),
    "belonging": (45, 0.045),
    "quantity": (345, 0.12),
    "comparison": (130, 0.18),
    "idiom": (260, 0.01),
}
# Dark text is legible on this range of lightness.
_MIN_LIGHTNESS = 0.66
_MAX_LIGHTNESS = 0.91
_HUE_SPREAD = 26


def get_sense_color(sense: str) -> str:
    """Return the colour of a sense or a group of senses. It depends on nothing but the name."""
    if color := _compute_bundled_colors().get(sense):
        return color
    checksum = zlib.crc32(sense.encode())
    lightness = _MIN_LIGHTNESS + (_MAX_LIGHTNESS - _MIN_LIGHTNESS) * (checksum // 360 % 101) / 100
    return _convert_oklch_to_hex(lightness, 0.12, checksum % 360)


def sort_senses(senses: Iterable[str]) -> list[str]:
    """Return the distinct `senses`: the bundled ones by group and in the inventory's order, then others by name."""
    names = set(senses)
    bundled_colors = _compute_bundled_colors()
    return [name for name in bundled_colors if name in names] + sorted(names - bundled_colors.keys())


@cache
def _compute_bundled_colors() -> dict[str, str]:
    """Return the colour of each group and sense. A group has one hue, and its senses alternate in lightness."""
    with _INVENTORY_PATH.open(encoding="utf-8", newline="") as file:
        inventory = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    colors = {}
    for group, (hue, chroma) in _GROUP_TONES.items():
        colors[group] = _convert_oklch_to_hex(0.77, chroma, hue)
        senses = [row["sense"] for row in inventory if row["group"] == group]
        for index, sense in enumerate(senses):
            lightness_rank = index // 2 + index % 2 * math.ceil(len(senses) / 2)
            lightness = _MIN_LIGHTNESS + (_MAX_LIGHTNESS - _MIN_LIGHTNESS) * (lightness_rank + 0.5) / len(senses)
            hue_offset = _HUE_SPREAD * ((index + 0.5) / len(senses) - 0.5)
            colors[sense] = _convert_oklch_to_hex(lightness, chroma, hue + hue_offset)
    return colors


def _convert_oklch_to_hex(lightness: float, chroma: float, hue: float) -> str:
    """Return the sRGB colour, with each channel clipped to its range."""
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    long = (lightness + 0.39634 * a + 0.21580 * b) ** 3
    medium = (lightness - 0.10556 * a - 0.06385 * b) ** 3
    short = (lightness - 0.08948 * a - 1.29149 * b) ** 3
    linear_channels = (
        4.07674 * long - 3.30771 * medium + 0.23097 * short,
        -1.26844 * long + 2.60976 * medium - 0.34132 * short,
        -0.00420 * long - 0.70342 * medium + 1.70761 * short,
    )
    channels = (12.92 * value if value < 0.00313 else 1.055 * value ** (1 / 2.4) - 0.055 for value in linear_channels)
    return "#" + "".join(f"{round(255 * min(max(channel, 0), 1)):02x}" for channel in channels)
