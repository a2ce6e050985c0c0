"""The figures of `frequencies` and `compare`."""

import pickle
import re
import shutil
import subprocess
from xml.etree import ElementTree

import altair as alt
import polars as pl
import pytest
import vl_convert
from support.figures import PNG_SIGNATURE, POINTS_IN_16_CM, measure_smallest_text, read_key_colors, read_svg_texts
from support.treebank import make_trip_sentence, write_file

import prepdb
from prepdb.figures import plot_table
from prepdb.figures.palette import get_sense_color, sort_senses
from prepdb.senses.bundled import load_inventory

UNUSUAL_LABELS = ['a"b', "c'd\\", "<b>&amp;", "constructor", "через", "について", "datum.x", "w" * 80]


@pytest.fixture(scope="module")
def module_sample(sample_template):
    """The bundled sample, which the tests of this module must not change."""
    return prepdb.open(sample_template)


def create_rate_table(prepositions, groups):
    rows = [
        {"preposition": name, "group": group, "count": 5, "per_million": rate, "low": 0.8 * rate, "high": 1.2 * rate}
        for index, name in enumerate(prepositions, 1)
        for group in groups
        for rate in [20_000 / index]
    ]
    return pl.DataFrame(rows)


def create_share_table(column, values, groups):
    rates = create_rate_table(values, groups)
    return rates.select(
        pl.lit("in").alias("preposition"),
        "group",
        pl.col("preposition").alias(column),
        "count",
        share=pl.col("per_million") / 40_000,
        low=pl.col("low") / 40_000,
        high=pl.col("high") / 40_000,
        undecided=7,
    )


def save_svg(chart, directory):
    """Validate `chart` against the schema of Vega-Lite, and return the path of its SVG file."""
    path = directory / "figure.svg"
    path.write_text(vl_convert.vegalite_to_svg(chart.to_dict()), "utf-8")
    return path


@pytest.mark.slow
def test_each_format_is_written_at_16_cm_and_can_be_replaced(cli, module_sample, tmp_path):
    for preposition in ("in", "an"):
        for suffix in ("svg", "pdf", "png", "html"):
            arguments = (preposition, "--of", "case", "--where", "position > 1", "-o", f"case.{suffix}")
            cli("frequencies", module_sample.store.directory, *arguments)
    assert float(ElementTree.parse(tmp_path / "case.svg").getroot().get("width")[:-2]) == pytest.approx(453.5, abs=0.1)
    page_width = re.search(rb"/MediaBox\s*\[0 0 ([\d.]+)", (tmp_path / "case.pdf").read_bytes())[1]
    assert float(page_width) == pytest.approx(POINTS_IN_16_CM, abs=1)
    png = (tmp_path / "case.png").read_bytes()
    assert png.startswith(PNG_SIGNATURE)
    assert int.from_bytes(png[16:20]) >= 300 * 16 / 2.54
    assert not re.search(r"<(script|link)[^>]*=\"http", (tmp_path / "case.html").read_text())

    undecided_count = module_sample.frequencies("an", of="case", where="position > 1")["undecided"][0]
    text = " ".join(read_svg_texts(tmp_path / "case.svg"))
    assert f"leaves out {undecided_count} uses whose case is undecided" in text
    assert "where position > 1" in text
    assert f"prepdb {prepdb.__version__}" in text


def test_result_is_a_polars_frame_with_a_figure(module_sample):
    table = module_sample.frequencies("in", of="case", by="file")
    assert isinstance(table, pl.DataFrame)
    assert isinstance(table.plot.bar(x="file", y="share"), alt.Chart)
    assert pickle.loads(pickle.dumps(table)).equals(table)
    rows = table.plot().datasets["rows"]
    assert [row["value"] for row in rows] == pytest.approx((100 * table["share"]).to_list())
    assert module_sample.frequencies("in", of="case", by="file", wide=True).plot().datasets["rows"] == rows
    assert len(table.head(2).plot().datasets["rows"]) == 2
    with pytest.raises(prepdb.PrepdbError, match="no rows"):
        plot_table(table.clear())
    with pytest.raises(prepdb.PrepdbError, match="Keep all columns"):
        plot_table(table.drop("low"))


@pytest.mark.slow
def test_comparison_names_its_sides(sample, tmp_path):
    for genre in ("law", "fiction"):
        sample.subcorpus(genre, f"genre = '{genre}'")
    table = sample.compare("law", "fiction", output=tmp_path / "keyness.svg")
    texts = read_svg_texts(tmp_path / "keyness.svg")
    assert set(table["preposition"]) <= set(texts)
    assert any("below 0, more in fiction; above 0, more in law" in text for text in texts)
    assert measure_smallest_text(tmp_path / "keyness.svg") >= 8
    rows = table.plot().to_dict()["datasets"]["rows"]
    assert {row["label"]: row["log_ratio"] for row in rows} == dict(table["preposition", "log_ratio"].rows())


@pytest.mark.slow
@pytest.mark.parametrize("groups", [["law"], ["law", "fiction"], ["1900–1909", "1910–1919", "1950–1959"]])
@pytest.mark.parametrize("prepositions", [[f"p{number}" for number in range(51)], UNUSUAL_LABELS[:4], UNUSUAL_LABELS])
def test_every_series_is_labelled_in_at_least_8_pt(prepositions, groups, tmp_path):
    path = save_svg(plot_table(create_rate_table(prepositions, groups)), tmp_path)
    assert {name for name in prepositions if len(name) < 40} <= set(read_svg_texts(path))
    assert measure_smallest_text(path) >= 8
    key_colors = read_key_colors(path)
    assert len(set(key_colors.values())) == len(key_colors)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "words"), [("ru", ["для", "при"]), ("he", ["אצל", "בין"]), ("ja", ["から", "まで"])]
)
def test_non_latin_labels_are_drawn_with_an_installed_font(language, words, db, tmp_path):
    if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", f":lang={language}"]):
        pytest.skip(f"No font for the language {language} is installed")
    db.ingest(write_file(tmp_path / "a", "".join(make_trip_sentence("Ulm", word) for word in words)))
    for word in words:
        db.frequencies(word, output=tmp_path / f"{word}.png")
    # Words of equal length would look the same if their characters were drawn as boxes.
    assert len({(tmp_path / f"{word}.png").read_bytes() for word in words}) == 2


def test_caption_says_which_rows_are_not_shown():
    chart = plot_table(create_rate_table([f"p{number}" for number in range(300)], ["law"]))
    assert "60 most frequent of the 300" in " ".join(chart.title.subtitle)
    chart = plot_table(create_rate_table(["in"], ["1900", "1910", "(none)"]))
    assert "without a value of group are not shown" in " ".join(chart.title.subtitle)


def test_line_falls_to_zero_where_a_group_lacks_the_value():
    table = create_share_table("case", ["Dat", "Gen"], ["1900", "1910", "1920"])
    rows = plot_table(table.remove(case="Gen", group="1910")).datasets["rows"]
    assert [row["value"] for row in rows if row["series"] == "Gen"] == [25, 0, 25]


@pytest.mark.slow
@pytest.mark.parametrize("groups", [["law"], ["law", "fiction"], ["1900", "1910"]])
def test_senses_keep_their_order_and_colour(groups, tmp_path):
    chart = plot_table(create_share_table("sense", ["SetIteration", "Own", "Topic", "Locus", "Time"], groups))
    path = save_svg(chart, tmp_path)
    expected_order = ["Locus", "Time", "Topic", "SetIteration", "Own"]
    texts = read_svg_texts(path)
    assert [text for text in texts if text in expected_order] == expected_order
    assert any("uses without a tag are left out" in text for text in texts)
    assert all(get_sense_color(sense) in path.read_text() for sense in expected_order)
    assert measure_smallest_text(path) >= 8


def test_each_sense_has_its_own_colour_and_stands_with_its_group():
    groups = dict(load_inventory()["sense", "group"].rows())
    assert len(set(map(get_sense_color, groups))) == len(groups)
    ordered_groups = pl.Series([groups[sense] for sense in sort_senses(groups)])
    assert len(ordered_groups.rle()) == ordered_groups.n_unique()
