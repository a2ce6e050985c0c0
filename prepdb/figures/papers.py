"""The six figures of Springorum, Schulte im Walde and Utt (2013) and the three of Köper and Schulte im Walde (2016).

Each function takes the rows of one statement of sql/queries/figures.sql, and `source`, a sentence that names the
corpus and the gold standard.
"""

import altair as alt
import polars as pl

from prepdb.figures.curves import CurveData, build_curve_figure
from prepdb.figures.figure import Figure, create_key, create_resizable_layers, without_validation
from prepdb.figures.palette import BASELINE_BAR_COLOR, SERIES_COLORS

_SOFTENING_DESCRIPTIONS = {
    "centroid": "Each preposition is also put into the clusters whose centroids are similar to it",
    "preposition": "Each preposition is also put into the clusters of the prepositions that are similar to it",
}
_SOFT_MEASURES = {
    "homogeneity": "Homogeneity",
    "completeness": "Completeness",
    "fuzzy_v": "Fuzzy V",
    "coverage": "Coverage",
    "fuzzy_v_coverage": "Fuzzy V with coverage",
}
_BCUBED_BASELINES = {"frequency": "Frequency alone", "random_soft": "Random, soft", "random_hard": "Random, hard"}
_TAU_TITLE = "Kendall's τ-b"


def build_singleton_figure(table: pl.DataFrame, source: str) -> Figure:
    series = {"singletons": "All", "polysemous": "Polysemous"}
    return build_curve_figure(
        CurveData(table=table, series=series, baselines={"expected": "Polysemous by chance"}, has_lines=False),
        name="singletons",
        title="1. Singletons",
        caption="The prepositions that are alone in their cluster, and how many of those are polysemous. "
        f"Each point is a map. {source}",
        y_title="Singletons",
    )


def build_silhouette_figure(table: pl.DataFrame, source: str) -> Figure:
    table = table.with_columns(chance=0)
    return build_curve_figure(
        CurveData(table=table, series={"tau": "One map"}, baselines={"chance": "Chance"}, has_lines=False),
        name="silhouettes",
        title="2. Silhouette and ambiguity",
        caption="The correlation of a preposition's silhouette with its number of senses. It is negative if "
        f"polysemous prepositions lie at the margins of their clusters. {source}",
        y_title=_TAU_TITLE,
    )


def build_soft_evaluation_figure(table: pl.DataFrame, source: str) -> Figure:
    softening = table["softening"][0]
    baselines = {"frequency_alone": "Fuzzy V of frequency alone"}
    return build_curve_figure(
        CurveData(table=table, series=_SOFT_MEASURES, baselines=baselines, has_lines=False),
        name=f"{softening}-evaluation",
        title=f"{3 if softening == 'centroid' else 4}. Softening by {softening}: evaluation",
        caption=f"{_SOFTENING_DESCRIPTIONS[softening]}, at the threshold t = 0.7. Each point is a map. {source}",
        y_title="Score",
    )


def build_ambiguity_figure(table: pl.DataFrame, source: str) -> Figure:
    softening = table["softening"][0]
    table = table.with_columns(label=pl.format("t = {}", "threshold"))
    baselines = {"frequency_tau": "Frequency alone"}
    return build_curve_figure(
        CurveData(table=table, series={"tau": "τ"}, series_column="label", baselines=baselines),
        name=f"{softening}-ambiguity",
        title=f"{5 if softening == 'centroid' else 6}. Softening by {softening}: ambiguity",
        caption="The correlation of a preposition's number of clusters with its number of senses, on maps of k × 1 "
        f"units and at each threshold t. {source}",
        y_title=_TAU_TITLE,
    )


def build_method_figure(table: pl.DataFrame, source: str) -> Figure:
    caption = "Each method clusters the prepositions by the nouns that they take."
    return _build_bcubed_figure(table, "approach", name="methods", title="1. Methods", caption=f"{caption} {source}")


def build_feature_set_figure(table: pl.DataFrame, source: str) -> Figure:
    caption = f"NMF clusters the prepositions by each set of features. {source}"
    return _build_bcubed_figure(table, "features", name="feature-sets", title="2. Feature sets", caption=caption)


def build_sweep_figure(table: pl.DataFrame, source: str) -> Figure:
    """Return the same kind of figure as those of 2016 for any runs, with a series for each value of `approach`."""
    return _build_bcubed_figure(table, "approach", name="sweep", title="Scores by number of clusters", caption=source)


@without_validation
def build_predicted_sense_figure(table: pl.DataFrame, source: str) -> Figure:
    """Return a row of two bars for each preposition. Rows, unlike columns, fit any page or screen in width."""
    labels = {"gold_senses": "Gold standard", "predicted_senses": "Predicted"}
    series = list(labels.values())
    rows = [
        {"preposition": row["preposition"], "series": label, "senses": row[column]}
        for row in table.iter_rows(named=True)
        for column, label in labels.items()
    ]
    bars = (
        alt.Chart()
        .mark_bar(aria=False)
        .encode(
            x=alt.X("senses:Q", title="Number of senses").axis(tickMinStep=1, format="d"),
            y=alt.Y("preposition:N", sort=None, title=None).scale(paddingInner=0.25).axis(ticks=False, labelPadding=5),
            yOffset=alt.YOffset("series:N").scale(domain=series),
            color=alt.Color("series:N", legend=create_key(series)).scale(
                domain=series, range=[BASELINE_BAR_COLOR, SERIES_COLORS[0]]
            ),
            tooltip=[*map(alt.Tooltip, ("preposition:N", "series:N", "senses:Q"))],
        )
    )
    return Figure(
        name="predicted-senses",
        title="3. Predicted number of senses",
        caption="The number of each preposition's clusters in the best NMF clustering by nouns "
        f"(k = {table['k'][0]}, t = {table['threshold'][0]:.2f}), beside its number of senses. {source}",
        chart=create_resizable_layers(bars),
        rows=rows,
        height=14 * table.height,
        key_series=series,
    )


def _build_bcubed_figure(table: pl.DataFrame, series_column: str, *, name: str, title: str, caption: str) -> Figure:
    return build_curve_figure(
        CurveData(table=table, series={"bcubed_f": "F"}, series_column=series_column, baselines=_BCUBED_BASELINES),
        name=name,
        title=title,
        caption=f"{caption} Each threshold is tuned on the gold standard.",
        y_title="Fuzzy B-Cubed F",
    )
