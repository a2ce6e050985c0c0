"""The figures of `study`, `cluster`, `classify` and `tag`."""

import pytest
from support.figures import measure_smallest_text, read_key_colors, read_svg_texts
from support.treebank import make_planted_corpus, write_file

import prepdb
from prepdb.figures.palette import get_sense_color

PAPER_FIGURES = {
    "polysemy": [
        *("singletons", "silhouettes", "centroid-evaluation", "preposition-evaluation"),
        *("centroid-ambiguity", "preposition-ambiguity"),
    ],
    "classification": ["methods", "feature-sets", "predicted-senses"],
}

pytestmark = pytest.mark.slow


def assert_fit_to_print(path):
    assert measure_smallest_text(path) >= 8, path
    assert "role-title-subtitle" in path.read_text(), path
    assert "role-legend" in path.read_text(), path
    if not path.stem.startswith(("map", "memberships")):
        colors = list(read_key_colors(path).values())
        assert len(set(colors)) == len(colors) > 1, path


@pytest.mark.parametrize("study", PAPER_FIGURES)
def test_study_writes_the_figures_of_its_paper(study, cli, demo_db, tmp_path):
    cli("study", demo_db.store.directory, study, "-o", "figures", "--figure-format", "svg")
    paths = {path.stem: path for path in (tmp_path / "figures").iterdir()}
    assert set(PAPER_FIGURES[study]) <= paths.keys()
    for path in paths.values():
        assert_fit_to_print(path)
    texts = [tuple(read_svg_texts(paths[name])) for name in PAPER_FIGURES[study]]
    assert len(set(texts)) == len(texts)
    assert all("model-labelled" in " ".join(text) for text in texts)


def test_clustering_plots_its_sweep_map_or_memberships(cli, sample, tmp_path):
    result = sample.cluster("kmeans", k="4-6", softening="hard", gold="de-fine")
    assert result.list_figures()[:2] == ["sweep", "memberships"]
    rows = result.plot().to_dict()["datasets"]["rows"]
    expected_scores = sample.sql("SELECT k, bcubed_f FROM best_thresholds ORDER BY k").rows()
    assert [(row["k"], row["value"]) for row in rows if row["series"] == "kmeans/hard"] == expected_scores
    for name in result.list_figures():
        result.plot(name).to_dict()
    with pytest.raises(prepdb.PrepdbError, match="memberships"):
        result.plot("membership")

    cli("cluster", sample.store.directory, "--method", "som", "--grid", "8x2", "-o", "map.svg")
    members = sample.sql("SELECT prepositions FROM runs WHERE method = 'som'").item()
    assert set(members) <= set(" ".join(read_svg_texts(tmp_path / "map.svg")).replace(",", "").split())
    assert_fit_to_print(tmp_path / "map.svg")


def test_more_series_than_colours_get_a_panel_each(sample, tmp_path):
    result = sample.cluster("kmeans", k="3-4", seed=range(11), softening="hard", gold="de-fine")
    [path] = result.save_figures(tmp_path / "sweep.svg")
    assert {f"kmeans/hard, seed {seed}" for seed in range(11)} <= set(read_svg_texts(path))
    assert_fit_to_print(path)


def test_heat_map_of_classes_has_every_preposition(demo_db, tmp_path):
    result = demo_db.classify()
    result.plot().to_dict()
    [path] = result.save_figures(tmp_path / "memberships.svg")
    assert set(result.senses["preposition"]) <= set(read_svg_texts(path))
    assert_fit_to_print(path)


def test_unscored_clustering_has_a_heat_map(db, tmp_path):
    db.ingest(write_file(tmp_path / "a", make_planted_corpus()))
    assert db.cluster("nmf", k="2-3").list_figures() == ["memberships"]


def test_tag_plots_each_sense_in_its_colour(sample, tiny_model, tmp_path):
    result = sample.tag("nach", model=tiny_model)
    result.plot().to_dict()
    [path] = result.save_figures(tmp_path / "senses.svg")
    assert read_key_colors(path) == {sense: get_sense_color(sense) for sense in result.shares["sense"]}
    assert measure_smallest_text(path) >= 8


def test_invalid_output_is_refused_before_the_run(cli, sample):
    arguments = ("cluster", sample.store.directory, "-k", "3")
    assert ".pdf" in cli(*arguments, "-o", "figure.xlsx", fails=True).stderr
    assert "-o map.pdf" in cli(*arguments, "--figure", "map", fails=True).stderr
    assert "svg" in cli(*arguments, "-o", "figures", "--figure-format", "gif", fails=True).stderr
    assert sample.sql("FROM runs").is_empty()


def test_query_may_start_with_a_comment(cli, sample):
    output = cli("sql", sample.store.directory, "-- a comment\nSELECT 42 AS answer", "--format", "csv").stdout
    assert output.split() == ["answer", "42"]
