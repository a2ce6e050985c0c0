"""Frequencies and comparisons, checked against SciPy and statsmodels."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.multitest import multipletests
from support.estimation import estimate_share
from support.treebank import make_phrase_sentence, make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError
from prepdb.query.presentation import format_table
from prepdb.query.table_kind import TableKind

PREPOSITIONS = ["in", "auf", "nach", "gen"]
PREPOSITION_WEIGHTS = np.array([5, 3, 2, 0.2])
TOKENS_PER_SENTENCE = 4


def generate_documents(seed, document_count, overdispersion=1.0):
    """Return the year of each document, and its number of sentences with each of `PREPOSITIONS`."""
    generator = np.random.default_rng(seed)
    documents = []
    for index in range(document_count):
        sentence_count = generator.integers(5, 40)
        probabilities = generator.dirichlet(PREPOSITION_WEIGHTS / overdispersion)
        documents.append((1985 + index % 30, generator.multinomial(sentence_count, probabilities)))
    return documents


def format_documents(documents, genre):
    lines = []
    for document_index, (year, counts) in enumerate(documents):
        lines.append(f"# newdoc id = {genre}{document_index}\n# year = {year}\n# genre = {genre}\n")
        for preposition, count in zip(PREPOSITIONS, counts, strict=True):
            lines += [make_phrase_sentence(preposition, f"Ort{index % 7}", "gehen") for index in range(count)]
    return "".join(lines)


DOCUMENTS = {"news": generate_documents(1, 40), "law": generate_documents(2, 25, overdispersion=3)}


@pytest.fixture(scope="module")
def genre_db(tmp_path_factory):
    """A store with `DOCUMENTS` as the corpus `c`, and a subcorpus for each genre. Tests must not change it."""
    directory = tmp_path_factory.mktemp("genres")
    db = prepdb.open(directory / "store")
    paths = [write_file(directory / genre, format_documents(DOCUMENTS[genre], genre)) for genre in DOCUMENTS]
    db.ingest(paths, corpus="c", allow_repeats=True)
    for genre in DOCUMENTS:
        db.subcorpus(genre, f"genre = '{genre}'")
    return db


def get_document_counts(genre, preposition):
    """Return the count of `preposition` and the number of tokens in each document of `genre`."""
    counts = np.array([counts for _, counts in DOCUMENTS[genre]])
    return counts[:, PREPOSITIONS.index(preposition)], TOKENS_PER_SENTENCE * counts.sum(axis=1)


def test_rates_intervals_and_dispersion(genre_db):
    table = genre_db.frequencies(by="genre")
    assert len(table) == 8
    for row in table.iter_rows(named=True):
        hit_counts, token_counts = get_document_counts(row["genre"], row["preposition"])
        assert (row["count"], row["tokens"]) == (hit_counts.sum(), token_counts.sum())
        actual = row | {"share": row["per_million"] / 1e6, "low": row["low"] / 1e6, "high": row["high"] / 1e6}
        expected = estimate_share(hit_counts, token_counts)
        assert {name: actual[name] for name in expected} == pytest.approx(expected, rel=1e-3)


@pytest.mark.slow
def test_intervals_cover_the_true_rate_when_occurrences_cluster(db, tmp_path):
    text = "".join(format_documents(generate_documents(seed, 15, overdispersion=4), f"g{seed}") for seed in range(100))
    db.ingest(write_file(tmp_path / "a", text))
    table = db.frequencies("in", by="genre")
    true_share = PREPOSITION_WEIGHTS[0] / PREPOSITION_WEIGHTS.sum() / TOKENS_PER_SENTENCE
    assert 93 <= len(table.filter(pl.col("low") < 1e6 * true_share, pl.col("high") > 1e6 * true_share)) <= 99
    naive_low, naive_high = sm.stats.proportion_confint(
        table["count"].to_numpy(), table["tokens"].to_numpy(), method="wilson"
    )
    assert ((naive_low < true_share) & (naive_high > true_share)).sum() < 75


@pytest.mark.slow
def test_texts_are_documents_or_files_and_blocks_only_within_one(db, tmp_path):
    files = {
        "no_document": make_trip_sentence("Ulm") * 95,
        "one_document": "# newdoc id = x\n" + make_trip_sentence("Hof") * 30,
        "short": make_trip_sentence("Rom"),
        "two_documents": "".join(f"# newdoc id = {name}\n# author = Ida\n{make_trip_sentence(name)}" for name in "yz"),
    }
    db.ingest([write_file(tmp_path / name, text) for name, text in files.items()], corpus="c")
    with db:
        table = db.frequencies("nach", by="file")
        assert table["texts"].to_list() == [10, 3, 1, 2]
        assert table["low"].is_null().to_list() == [False, False, True, False]
        expected_counts = {None: 5, "document": 5, "FILE": 4, "block": 16, "sentence": 128, "author": 4}
        assert {unit: db.frequencies("nach", texts=unit)["texts"].item() for unit in expected_counts} == expected_counts
        assert db.sql("SELECT texts FROM frequency_table('c', texts := 'author')").item() == 4
        db.subcorpus("unmarked", "document IS NULL")
        with pytest.raises(PrepdbError, match="no selected sentence has a document"):
            db.frequencies(corpus="unmarked", texts="document")


def test_numeric_key_is_binned(genre_db):
    decade_counts = dict.fromkeys((1980, 1990, 2000, 2010), 0)
    for year, counts in (*DOCUMENTS["news"], *DOCUMENTS["law"]):
        decade_counts[year // 10 * 10] += counts[PREPOSITIONS.index("gen")]
    expected = [(f"{decade}–{decade + 9}", count) for decade, count in decade_counts.items()]
    assert genre_db.frequencies("gen", by="YEAR", bin=10)["YEAR", "count"].rows() == expected


@pytest.mark.slow
def test_equivalent_groupings_give_equal_tables(genre_db):
    expected = genre_db.frequencies("in", by="genre").drop("genre")
    assert genre_db.frequencies("in", by="subcorpus").drop("subcorpus").equals(expected)
    assert genre_db.frequencies("in", corpus="law").drop("corpus").equals(expected.head(1))


def test_zero_counts_are_reported(genre_db):
    assert 0 in genre_db.frequencies("gen", by="document")["count"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "yaer"}, "Did you mean year"),
        ({"of": "kase"}, "Did you mean case"),
        ({"bin": 5}, "--by year"),
        ({"of": "sense"}, "prepdb tag"),
        ({"texts": "yaer"}, "--texts: .*Did you mean year"),
        ({"labels": "mine"}, "Add --of sense"),
        ({"noun": "Ort11"}, "Did you mean Ort1"),
    ],
)
def test_invalid_options_are_rejected(genre_db, options, message):
    with pytest.raises(PrepdbError, match=message):
        genre_db.frequencies("in", **options)


def test_macro_rejects_a_missing_key(genre_db):
    with pytest.raises(PrepdbError, match="No sentence has the metadata key yaer"):
        genre_db.sql("FROM frequency_table('c', by_key := 'yaer')")


def test_formatting_does_not_depend_on_the_name_of_the_key(genre_db):
    table = genre_db.frequencies("in", by="genre").rename({"genre": "strength"})
    headings = format_table(table, TableKind.RATES).cells.columns
    assert headings == ["preposition", "strength", "count", "per million", "95% interval", "DP"]


def test_keyness_equals_scipy_and_statsmodels(genre_db):
    table = genre_db.compare("news", "law")
    text_p_values = []
    for row in table.iter_rows(named=True):
        sides = [get_document_counts(genre, row["preposition"]) for genre in ("news", "law")]
        hit_totals, token_totals = np.array([[counts.sum() for counts in side] for side in sides]).T
        contingency_table = np.column_stack([hit_totals, token_totals - hit_totals])
        g_test = stats.chi2_contingency(contingency_table, correction=False, lambda_="log-likelihood")
        assert (row["log_likelihood"], row["p"]) == pytest.approx((g_test.statistic, g_test.pvalue))

        analysis = Table2x2(contingency_table)
        assert row["log_ratio"] == pytest.approx(np.log2(analysis.riskratio))
        katz_low, katz_high = np.log2(analysis.riskratio_confint())
        assert row["low"] < katz_low < katz_high < row["high"]

        # The weighted regression's HC3 variance is the jackknife. Only the degrees of freedom and the guard differ.
        hit_counts, token_counts = np.concatenate(sides, axis=1)
        design = sm.add_constant(np.repeat([1.0, 0.0], [len(counts) for counts, _ in sides]))
        fit = sm.WLS(hit_counts / token_counts, design, weights=token_counts).fit(cov_type="HC3")
        text_p_values.append(fit.pvalues[1])
    assert (table["texts_a"][0], table["texts_b"][0]) == (40, 25)
    assert table["p_corrected"].to_list() == pytest.approx(multipletests(table["p"].to_list(), method="holm")[1])
    assert (table["p_texts"].to_numpy() >= multipletests(text_p_values, method="holm")[1]).all()


def test_printed_comparison_has_only_figures_that_allow_for_texts(genre_db, cli):
    headings = cli("compare", genre_db.store.directory, "news", "law").stdout.splitlines()[0]
    assert headings.endswith("95% interval  p by texts")
    assert "G²" not in headings


@pytest.mark.parametrize("options", [{}, {"prepositions": "in", "of": "nouns-dep"}], ids=["rates", "shares"])
def test_subcorpus_is_compared_with_the_rest_of_its_corpus(genre_db, options):
    disjoint_comparison = genre_db.compare("law", "news", **options)
    nested_comparison = genre_db.compare("law", "c", **options)
    assert len(disjoint_comparison) > 3
    assert nested_comparison["count_b", "total_b"].equals(disjoint_comparison["count_b", "total_b"])
    hit_counts, token_counts = get_document_counts("law", "in")
    assert disjoint_comparison["total_a"][0] == (hit_counts.sum() if options else token_counts.sum())


def test_corpus_cannot_be_compared_with_itself(genre_db):
    with pytest.raises(PrepdbError, match="must be two"):
        genre_db.compare("law", "law")


@pytest.mark.slow
def test_class_shares_equal_the_senses_view(sample):
    sample.classify()
    shares = sample.frequencies("in", of="class")
    expected = sample.sql(
        "SELECT class || ': ' || label AS class, share FROM senses WHERE preposition = 'in' AND share > 0"
    )
    assert dict(shares["class", "share"].rows()) == pytest.approx(dict(expected.rows()))
