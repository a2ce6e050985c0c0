"""Helpers for inspecting figures that were saved as SVG."""

from xml.etree import ElementTree

PNG_SIGNATURE = b"\x89PNG"
POINTS_IN_16_CM = 16 / 2.54 * 72


def read_svg_texts(path):
    """Return the content of each text element, with its lines joined by spaces."""
    return [" ".join(text.itertext()) for text in ElementTree.parse(path).iterfind(".//{*}text")]


def read_key_colors(path):
    """Return the fill colour of each entry of the legend, by its label."""
    groups = list(ElementTree.parse(path).iterfind(".//{*}g"))
    labels = [group[0].text for group in groups if "role-legend-label" in group.get("class", "")]
    colors = [group[0].get("fill") for group in groups if "role-legend-symbol" in group.get("class", "")]
    return dict(zip(labels, colors, strict=True))


def measure_smallest_text(path):
    """Return the size in points of the smallest text when the figure is scaled to a width of 16 cm."""
    root = ElementTree.parse(path).getroot()
    width = float(root.get("viewBox").split()[2])
    sizes = [float(text.get("font-size").removesuffix("px")) for text in root.iterfind(".//{*}text")]
    return min(sizes) * POINTS_IN_16_CM / width
