"""`prepdb info` fits a terminal of 24 lines and 80 columns, and `--details` prints what it leaves out."""

import pytest
from support.treebank import make_trip_sentence, write_file


@pytest.fixture
def run_info(cli, monkeypatch):
    """A function that returns the summary of a store, after checking its size."""
    monkeypatch.setenv("COLUMNS", "80")

    def get_summary(db):
        summary = cli("info", db.store.directory).stdout
        lines = summary.splitlines()
        assert len(lines) < 24 and max(map(len, lines)) <= 80
        return summary

    return get_summary


@pytest.mark.slow
def test_summary_of_the_demo_has_its_sizes_and_runs(demo_db, run_info):
    summary = run_info(demo_db)
    assert "Corpus sample (de): 11,628 tokens, 926 sentences, 6 files" in summary
    assert demo_db.sql("SELECT content_hash(['sample'])[:12]").item() in summary
    assert "classify (1), polysemy (96)" in summary


@pytest.mark.slow
def test_summary_counts_the_items_that_do_not_fit(one_sentence_db, run_info, cli, tmp_path):
    db = one_sentence_db
    path = write_file(tmp_path / "trip.conllu", make_trip_sentence("Bonn"))
    for index in range(5):
        db.ingest(path, corpus=f"web-{index}")
    names = [f"subcorpus-with-a-long-name-{index}" for index in range(3)]
    for name in names:
        db.subcorpus(name, "true", corpus="web-0")
    summary = run_info(db)
    assert "and 1 more corpus" in summary and f"{names[0]} (5 tokens) and 2 more" in summary
    details = cli("info", db.store.directory, "--details").stdout
    assert all(name in details for name in ("web-4", *names))
