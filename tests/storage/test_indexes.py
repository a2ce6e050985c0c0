"""Queries that use the indexes give the same results as plain scans, however the text is partitioned."""

import json
import random
import re
from collections import Counter
from itertools import groupby

import pytest
from scipy import stats
from support.partitioned_store import CONDITIONS, REFERENCE_CONDITIONS, open_partitioned_store, scan_hits
from support.treebank import make_sentence, make_trip_sentence, make_trip_sentences, write_file

import prepdb
from prepdb.common.limits import Limits

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def partitioned_db(build_store_once, tmp_path_factory):
    """A store that the tests of this module share, and must not modify."""
    return open_partitioned_store(
        build_store_once, tmp_path_factory.mktemp("indexes") / "store", max_window_partitions=2
    )


@pytest.fixture
def private_db(build_store_once, tmp_path):
    return open_partitioned_store(build_store_once, tmp_path / "store")


def get_token_keys(concordance):
    return concordance["file", "sentence", "position"].rows()


@pytest.mark.parametrize("name", CONDITIONS)
def test_subcorpus_contains_the_sentences_that_satisfy_its_condition(partitioned_db, name):
    db = partitioned_db
    expected = db.sql(f"SELECT file, sentence FROM sentences WHERE {REFERENCE_CONDITIONS[name]} ORDER BY ALL").rows()
    assert expected
    assert db.sql(f"SELECT file, sentence FROM sentences_in('{name}') ORDER BY ALL").rows() == expected
    frequency = db.sql(f"SELECT count FROM prepositions WHERE corpus = '{name}' AND preposition = 'in'").item()
    assert frequency == len(scan_hits(db, name, "preposition = 'in'"))


@pytest.mark.parametrize("corpus", ["c", "documents", "sentences"])
@pytest.mark.parametrize(
    ("filters", "condition"),
    [
        ({}, "true"),
        ({"noun": "Ort2"}, "object = 'Ort2'"),
        ({"verb": "sehen"}, "governor = 'sehen'"),
        ({"noun": "Ort2", "verb": "sehen"}, "object = 'Ort2' AND governor = 'sehen'"),
        ({"relation": "window", "feature": "reisen"}, "governor = 'reisen'"),
    ],
)
def test_pages_and_samples_match_a_scan(partitioned_db, corpus, filters, condition):
    expected = scan_hits(partitioned_db, corpus, f"preposition = 'in' AND {condition}")
    offset = len(expected) // 2
    page = partitioned_db.examples("in", corpus=corpus, skip=offset, limit=30, **filters)
    assert get_token_keys(page) == expected[offset : offset + 30]
    assert set(page["hits"]) == {len(expected)}
    full_sample = partitioned_db.examples("in", corpus=corpus, sample=10_000, **filters)
    assert sorted(get_token_keys(full_sample)) == expected


def test_samples_are_uniform_and_nested(partitioned_db):
    hits = scan_hits(partitioned_db, "c", "preposition = 'in'")
    samples = [get_token_keys(partitioned_db.examples("in", corpus="c", sample=60, seed=seed)) for seed in range(8)]
    assert {len(set(sample)) for sample in samples} == {60}
    decile_counts = Counter(10 * hits.index(key) // len(hits) for sample in samples for key in sample)
    assert len(decile_counts) == 10
    assert stats.chisquare(list(decile_counts.values())).pvalue > 0.001
    assert get_token_keys(partitioned_db.examples("in", corpus="c", sample=20)) == samples[0][:20]


@pytest.mark.parametrize("key", ["year", "speaker"])
@pytest.mark.parametrize("corpus", ["c", "sentences"])
def test_frequencies_match_a_scan(partitioned_db, corpus, key):
    expected = partitioned_db.sql(
        f"SELECT coalesce(metadata['{key}'], '(none)'), count(position), sum(tokens) FROM sentences "
        "LEFT JOIN (FROM occurrences WHERE preposition = 'auf') USING (file, sentence) "
        f"WHERE {REFERENCE_CONDITIONS[corpus]} GROUP BY ALL"
    )
    actual = partitioned_db.frequencies("auf", by=key, corpus=corpus)
    assert set(actual[key, "count", "tokens"].rows()) == set(expected.rows())


@pytest.mark.parametrize("seed", range(3))
def test_ranges_are_the_maximal_runs_of_equal_metadata(db, tmp_path, seed):
    rng = random.Random(seed)
    speakers = [speaker for _ in range(90) for speaker in [rng.choice("AB")] * rng.choice([1, 2, 31, 40])]
    broken_numbers = set(rng.sample(range(2, len(speakers)), 25))
    sentence = make_sentence("reisen//VVFIN nach//APPR Rom//NE", "0:root 3:case 1:obl")
    broken_sentence = sentence.replace("\t3\tcase", "\t9\tcase")
    text = "".join(
        f"# newpar\n# speaker = {speaker}\n{broken_sentence if number in broken_numbers else sentence}"
        for number, speaker in enumerate(speakers, 1)
    )
    db.ingest(write_file(tmp_path / "a", text))
    kept_numbers = [number for number in range(1, len(speakers) + 1) if number not in broken_numbers]
    runs = [list(run) for _, run in groupby(kept_numbers, lambda number: (speakers[number - 1], (number - 1) // 500))]
    ranges = db.sql("SELECT first, last, sentences FROM internal.sentence_ranges ORDER BY first")
    assert ranges.rows() == [(run[0], run[-1], len(run)) for run in runs]
    counts = Counter(speakers[number - 1] for number in kept_numbers)
    assert dict(db.frequencies(by="speaker")["speaker", "count"].rows()) == counts


@pytest.mark.parametrize(("width", "side"), [(1, "both"), (3, "both"), (4, "both"), (2, "left"), (3, "right")])
def test_window_counts_match_a_scan(partitioned_db, width, side):
    min_offset = 0 if side == "right" else -width
    max_offset = 0 if side == "left" else width
    expected = partitioned_db.sql(
        "SELECT preposition, lexeme, count(*) "
        "FROM occurrences_in('sentences') occurrence JOIN tokens token USING (file, sentence) "
        f"WHERE token.slot - occurrence.slot BETWEEN {min_offset} AND {max_offset} AND token.slot <> occurrence.slot "
        "GROUP BY ALL"
    ).rows()
    macro_query = f"SELECT preposition, feature, count FROM window_counts('sentences', {width}, '{side}')"
    assert sorted(partitioned_db.sql(macro_query).rows()) == sorted(expected)

    name = f"window-{width}" if side == "both" else f"window-{width}-{side}"
    matrix = partitioned_db.features(name, weighting="counts", corpus="sentences")
    counts = matrix.to_numpy()
    assert counts.sum() == sum(count for *_, count in expected)
    for preposition, feature, count in expected:
        assert counts[matrix.prepositions.index(preposition), list(matrix.features).index(feature)] == count


def test_concordance_opens_only_the_partitions_with_hits(private_db):
    expected = private_db.examples("in", corpus="one_file", limit=3)
    partitions_by_file = dict(private_db.sql("SELECT file, parts FROM files").rows())
    # DuckDB reads the schema from the store's first partition.
    for partition in [*partitions_by_file["a"][1:], *partitions_by_file["b"][1:]]:
        for table in ("tokens", "sentences", "occurrences"):
            (private_db.store.directory / table / f"{partition}.parquet").write_bytes(b"")
    assert private_db.examples("in", corpus="one_file", limit=3).equals(expected)


def test_indexes_are_updated_when_a_file_is_removed(private_db):
    private_db.remove(corpus="c", files=["d"])
    expected = scan_hits(private_db, "c", "preposition = 'in'")
    assert "d" not in {file for file, *_ in expected}
    assert get_token_keys(private_db.examples("in", corpus="c", limit=None)) == expected
    assert private_db.frequencies("in", corpus="c")["count"].item() == len(expected)


def test_fixed_group_that_is_also_a_unit_is_found_once(db, tmp_path):
    words, tree = "went/go/VERB in//ADP spite//NOUN of//ADP rain//NOUN", "0:root 5:case 2:fixed 2:fixed 1:obl"
    db.ingest(write_file(tmp_path / "a", make_sentence(words, tree)), language="en")
    assert db.examples("in spite of")["word", "hits"].rows() == [("in spite of", 1)]
    assert db.frequencies("in spite of")["count"].item() == 1


def test_small_first_partition_does_not_lower_the_cardinality_estimate(tmp_path):
    """With a low estimate, DuckDB would build a hash table on the corpus, and run out of memory on a large one."""
    db = prepdb.open(tmp_path / "store", limits=Limits(block_bytes=1_000_000))
    db.ingest(write_file(tmp_path / "a", make_trip_sentence("Ulm")), corpus="c")
    db.ingest(write_file(tmp_path / "b", make_trip_sentences(20_000)), corpus="c")
    [plan] = json.loads(db.sql("EXPLAIN (FORMAT json) SELECT form FROM tokens").row(0)[1])
    estimates = re.findall(r"'Estimated Cardinality': '(\d+)'", str(plan))
    assert max(map(int, estimates)) >= 5 * 20_001
