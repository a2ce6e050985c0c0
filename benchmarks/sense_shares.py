"""Measures the coverage and width of the intervals of sense shares, and the false positives of their comparison.

Usage: python benchmarks/sense_shares.py [--replicates N] [--end-to-end N] [--seed S]

The true share of a sense is its share of a preposition's labels. A cell is a sense with at least 10% of a preposition
that has 50 labels or more. People labelled en-ewt and de-prince; de-open's development set is model-labelled. The
simulations pass resampled rows to the SQL that `frequencies` and `compare` run. The last table uses only the public
methods. The stores are not deleted, so a second run reuses their vectors.
"""

import numpy as np
import polars as pl
from harness import ROOT, SHARED_DIRECTORY, WORK_DIRECTORY, create_argument_parser, print_markdown_table
from scipy.stats import norm

import prepdb
from prepdb.common.keys import TOKEN_KEY
from prepdb.query.sense_shares import correct_shares

LABEL_COUNTS = (50, 100, 200)
MIN_CELL_LABELS = 50
MIN_CELL_SHARE = 0.1
MIN_SENSE_LABELS = 5
RESAMPLED_TAG_COUNT = 500
SIMULATED_TAG_COUNT = 2000
LABELLED_TAGS_QUERY = """
    WITH labelled_tags AS (
        SELECT DISTINCT ON (corpus, file, sentence, position)
            corpus, file, sentence, position, preposition, run, sense, probability, label, '' AS text_group
        FROM occurrence_senses JOIN labels USING (corpus, file, sentence, position)
        WHERE label_set <> 'sample'
    )
    FROM internal.add_text_ids('labelled_tags') ORDER BY corpus, file, sentence, position
"""
TAG_SHARES_QUERY = """
    WITH
        tags AS (SELECT *, sense AS item, 1 AS weight FROM sample_rows),
        items AS (SELECT DISTINCT population, item FROM population_items)
    FROM internal.estimate_tag_shares('tags', 'items')
"""
COMPARISON_QUERY = "FROM internal.compare_shares('pairs')"


def prepare_stores():
    """Return a tagged store for each corpus, by name."""
    names = ("en-ewt", "de-prince", "de-open")
    stores = {name: prepdb.open(WORK_DIRECTORY / f"shares-{name}") for name in names}
    for name, keys in (("en-ewt", ("TrainSense", "Sense")), ("de-prince", ("Sense",))):
        stores[name].ingest(SHARED_DIRECTORY / f"senses/{name}.conllu.zst", corpus=name)
        for key in keys:
            stores[name].add_labels(key, column=key)
    stores["de-open"].ingest(SHARED_DIRECTORY / "corpora/de-open", corpus="de-open")
    stores["de-open"].add_labels("development", ROOT / "benchmarks/labels/de-open-development.tsv")
    for db in stores.values():
        db.tag()
    return stores


def select_frequent_prepositions(rows):
    return rows.filter(pl.len().over("preposition") >= MIN_CELL_LABELS)


def compute_true_shares(rows, key="preposition"):
    """Return `key`, item and true_share for each sense that `rows` have as a label or as a tag."""
    items = pl.concat([rows.select(key, item=column) for column in ("label", "sense")]).unique()
    counts = rows.group_by(key, item="label").len()
    return (
        items.join(counts, on=[key, "item"], how="left")
        .select(key, "item", true_share=pl.col("len").fill_null(0) / pl.col("len").sum().over(key))
        .sort(key, "item")
    )


def summarize_intervals(estimates, *, min_share=MIN_CELL_SHARE, prefix=""):
    """Return the coverage and the mean width of the intervals whose true share is at least `min_share`."""
    cells = estimates.filter(pl.col("true_share") >= min_share)
    low, high = pl.col(f"{prefix}low"), pl.col(f"{prefix}high")
    is_covered = pl.col("true_share").is_between(low - 1e-9, high + 1e-9).fill_null(False)
    return cells.select(coverage=is_covered.mean(), width=(high - low).mean()).row(0)


def format_summary(summary):
    coverage, width = summary
    return f"{coverage:.1%}, {width:.3f}"


def resample_rows(rows, row_count, replicate_count, generator):
    """Return `row_count` rows of each preposition for each replicate, drawn with replacement, in 500 texts.

    The column `population` numbers the pairs of a preposition and a replicate.
    """
    samples = [
        preposition_rows[generator.integers(len(preposition_rows), size=row_count)]
        for preposition_rows in rows.partition_by("preposition")
        for _ in range(replicate_count)
    ]
    index = pl.int_range(pl.len())
    return pl.concat(samples).with_columns(population=index // row_count, text_id=index % RESAMPLED_TAG_COUNT)


def list_population_items(sample_rows, true_shares):
    populations = sample_rows.select("population", "preposition").unique()
    return populations.join(true_shares, on="preposition").with_columns(uncovered_share=0.0)


def estimate_from_tags(connection, sample_rows, population_items):
    estimates = connection.fetch_frame(TAG_SHARES_QUERY, sample_rows=sample_rows, population_items=population_items)
    return estimates.join(population_items, on=["population", "item"])


def estimate_with_labels(connection, sample_rows, population_items, label_count, generator):
    """Return the corrected shares when `label_count` random rows of each population have a label.

    `labels_low` and `labels_high` are Wilson's interval of those labels alone.
    """
    draws = pl.Series(generator.random(len(sample_rows)))
    rows = sample_rows.with_columns(draw=draws).select(
        "population",
        "text_id",
        "label",
        prediction="sense",
        tag_weight=1.0,
        label_weight=(pl.col("draw").rank("ordinal").over("population") <= label_count).cast(pl.Float64),
    )
    label_counts = rows.group_by("population", item="label").agg(label_count=pl.col("label_weight").sum())
    estimates = (
        correct_shares(connection, rows, population_items)
        .join(population_items, on=["population", "item"])
        .join(label_counts, on=["population", "item"], how="left")
    )
    return add_wilson_interval(estimates, pl.col("label_count").fill_null(0), pl.col("labels"))


def add_wilson_interval(estimates, count, total):
    z = norm.ppf(0.975)
    margin = z * (count * (total - count) / total + z**2 / 4).sqrt()
    centre = count + z**2 / 2
    return estimates.with_columns(
        labels_low=(centre - margin) / (total + z**2), labels_high=(centre + margin) / (total + z**2)
    )


def compare_sides(connection, estimates, prefix=""):
    """Return the tests of population 2n against population 2n + 1, for the senses that form cells."""
    columns = ["share", "variance", "sample_size", "df"]
    cells = estimates.filter(pl.col("true_share") >= MIN_CELL_SHARE)
    cells = cells.with_columns(pl.col(prefix + column).alias(column) for column in columns)
    side_a, side_b = (
        cells.filter(pl.col("population") % 2 == remainder).select(
            pl.col(columns).name.suffix(suffix), "item", pair=pl.col("population") // 2
        )
        for remainder, suffix in enumerate(("_a", "_b"))
    )
    return connection.fetch_frame(COMPARISON_QUERY, pairs=side_a.join(side_b, on=["pair", "item"]).drop("pair"))


def split_texts(rows, replicate_count, generator):
    """Return the rows of each preposition for each replicate, with their texts divided at random between two sides."""
    samples = []
    for preposition_rows in rows.partition_by("preposition"):
        texts, text_indices = np.unique(preposition_rows["text_id"], return_inverse=True)
        for _ in range(replicate_count):
            sides = generator.permutation(len(texts)) % 2
            samples.append(preposition_rows.with_columns(population=2 * len(samples) + sides[text_indices]))
    return pl.concat(samples)


def measure_tags(connection, rows, replicate_count, generator):
    """Return the table cells for tags alone, by row label. `rows` are all labelled occurrences of a corpus."""
    cell_rows = select_frequent_prepositions(rows)
    true_shares = compute_true_shares(cell_rows)
    actual_rows = cell_rows.with_columns(population="preposition")
    actual = estimate_from_tags(connection, actual_rows, list_population_items(actual_rows, true_shares))
    sample_rows = resample_rows(cell_rows, RESAMPLED_TAG_COUNT, replicate_count, generator)
    resampled = estimate_from_tags(connection, sample_rows, list_population_items(sample_rows, true_shares))
    pooled_rows = rows.with_columns(population=0)
    pooled = estimate_from_tags(connection, pooled_rows, compute_true_shares(pooled_rows, "population"))
    return {
        "Cells": str((true_shares["true_share"] >= MIN_CELL_SHARE).sum()),
        "`tag_low` to `tag_high`, 500 tags": format_summary(summarize_intervals(resampled, prefix="tag_")),
        "`low` to `high`, 500 tags": format_summary(summarize_intervals(resampled)),
        "The same, every sense however rare": format_summary(summarize_intervals(resampled, min_share=0)),
        "`low` to `high`, the labelled rows' tags": format_summary(summarize_intervals(actual)),
        "All prepositions pooled, every sense": format_summary(summarize_intervals(pooled, min_share=0)),
    }


def measure_corrections(connection, rows, label_count, replicate_count, generator):
    """Return the coverage and width of corrected shares and of the labels alone, and the rate of false positives."""
    cell_rows = select_frequent_prepositions(rows)
    sample_rows = resample_rows(cell_rows, SIMULATED_TAG_COUNT, 2 * (replicate_count // 2), generator)
    population_items = list_population_items(sample_rows, compute_true_shares(cell_rows))
    estimates = estimate_with_labels(connection, sample_rows, population_items, label_count, generator)
    false_positive_rate = (compare_sides(connection, estimates)["p"] < 0.05).mean()
    return summarize_intervals(estimates), summarize_intervals(estimates, prefix="labels_"), false_positive_rate


def measure_text_splits(connection, rows, replicate_count, generator):
    """Return the rate of false positives between random halves of the texts, with 50 labels or all on each side."""
    cell_rows = select_frequent_prepositions(rows)
    sample_rows = split_texts(cell_rows, replicate_count, generator)
    population_items = list_population_items(sample_rows, compute_true_shares(cell_rows))
    estimates = estimate_with_labels(connection, sample_rows, population_items, LABEL_COUNTS[0], generator)
    return (compare_sides(connection, estimates)["p"] < 0.05).mean()


def measure_small_samples(connection, rows, replicate_count, generator):
    """Return the summaries of corrected shares and of the labels alone, when only the labelled rows have tags."""
    cell_rows = select_frequent_prepositions(rows)
    sample_rows = pl.concat(
        cell_rows.with_columns(population=pl.format("{} {}", "preposition", index)) for index in range(replicate_count)
    )
    population_items = list_population_items(sample_rows, compute_true_shares(cell_rows))
    estimates = estimate_with_labels(connection, sample_rows, population_items, LABEL_COUNTS[0], generator)
    return summarize_intervals(estimates), summarize_intervals(estimates, prefix="labels_")


def measure_tag_comparisons(connection, rows_a, rows_b, replicate_count, generator):
    """Return the rates of false positives of p_texts and of tag_p, before Holm's correction, from tags alone.

    Both sides are resampled to the same true shares, so only the tagger's errors differ between them. A sense is
    included if each side has five labels of it.
    """
    key = ["preposition", "label"]
    sides = [rows.filter(pl.len().over(key) >= MIN_SENSE_LABELS) for rows in (rows_a, rows_b)]
    sides = [rows.join(other_rows, on=key, how="semi") for rows, other_rows in (sides, sides[::-1])]
    sides = [rows.filter(pl.col("label").n_unique().over("preposition") > 1) for rows in sides]
    true_shares = compute_true_shares(pl.concat(sides))
    samples = []
    for side_index, rows in enumerate(sides):
        rows = rows.join(true_shares.rename({"item": "label"}), on=key).sort(*key, *TOKEN_KEY)
        for index, preposition_rows in enumerate(rows.partition_by("preposition") * replicate_count):
            weights = preposition_rows.select(pl.col("true_share") / pl.len().over("label")).to_series().to_numpy()
            sample = preposition_rows[generator.choice(len(weights), RESAMPLED_TAG_COUNT, p=weights / weights.sum())]
            samples.append(sample.with_columns(population=2 * index + side_index, text_id=pl.int_range(pl.len())))
    # The run only tells the store of `connection` that the tags are from the default tagger.
    sample_rows = pl.concat(samples).with_columns(run=rows_a["run"][0])
    estimates = estimate_from_tags(connection, sample_rows, list_population_items(sample_rows, true_shares))
    return [f"{(compare_sides(connection, estimates, prefix)['p'] < 0.05).mean():.1%}" for prefix in ("", "tag_")]


def compare_german_corpora(stores, replicate_count, generator):
    """Return the rows of the table of false positives between kinds of text."""
    open_rows, prince_rows = (stores[name].sql(LABELLED_TAGS_QUERY) for name in ("de-open", "de-prince"))
    is_fiction = pl.col("file").str.contains("^(stories|travel)")
    pairs = {
        "de-open: fiction against the rest": (open_rows.filter(is_fiction), open_rows.filter(~is_fiction)),
        "de-open against de-prince": (open_rows, prince_rows),
    }
    with stores["de-open"].store.begin_read() as connection:
        return [
            [name, *measure_tag_comparisons(connection, *sides, replicate_count, generator)]
            for name, sides in pairs.items()
        ]


def measure_corpus(db, replicate_count, generator):
    """Return the cells of one table column, by row label."""
    rows = db.sql(LABELLED_TAGS_QUERY)
    with db.store.begin_read() as connection:
        cells = measure_tags(connection, rows, replicate_count, generator)
        for count in LABEL_COUNTS:
            corrected, labels_alone, rate = measure_corrections(connection, rows, count, replicate_count, generator)
            cells[f"{count} labels alone"] = format_summary(labels_alone)
            cells[f"{count} labels and 2,000 tags"] = format_summary(corrected)
            cells[f"False positives, {count} labels a side"] = f"{rate:.1%}"
        corrected, labels_alone = measure_small_samples(connection, rows, replicate_count, generator)
        cells["50 labels alone, drawn from the labelled rows"] = format_summary(labels_alone)
        cells["The same with the labelled rows' tags"] = format_summary(corrected)
        rate = measure_text_splits(connection, rows, replicate_count, generator)
    return cells | {"False positives, random halves of the texts": f"{rate:.1%}"}


def measure_public_methods(db, replicate_count, *, label_count):
    """Return the summaries of corrected shares and of the labels alone, for sheets filled with the true labels.

    A row whose occurrence has no true label is left blank.
    """
    rows = select_frequent_prepositions(db.sql(LABELLED_TAGS_QUERY))
    prepositions = rows["preposition"].unique(maintain_order=True).to_list()
    tables = []
    for seed in range(replicate_count):
        sheet = db.sample_for_labelling(prepositions, sample=label_count, seed=seed).drop("label")
        sheet = sheet.join(rows.select(*TOKEN_KEY, "label"), on=TOKEN_KEY)
        db.add_labels("sample", sheet)
        shares = db.frequencies(prepositions, of="sense", labels="sample").rename({"sense": "item"})
        db.remove(labels="sample")
        label_counts = sheet.group_by("preposition", item="label").len("label_count")
        shares = shares.join(label_counts, on=["preposition", "item"], how="left")
        shares = add_wilson_interval(shares, pl.col("label_count").fill_null(0), pl.col("labels"))
        tables.append(compute_true_shares(rows).join(shares, on=["preposition", "item"], how="left"))
    estimates = pl.concat(tables)
    return summarize_intervals(estimates), summarize_intervals(estimates, prefix="labels_")


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("--replicates", type=int, default=40)
    parser.add_argument("--end-to-end", type=int, default=10, help="replicates through the public methods")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    stores = prepare_stores()
    columns = [
        measure_corpus(db, arguments.replicates, np.random.default_rng(arguments.seed)) for db in stores.values()
    ]
    rows = [[label, *(cells[label] for cells in columns)] for label in columns[0]]
    print_markdown_table(["Coverage, mean width", *stores], rows)
    rows = compare_german_corpora(stores, arguments.replicates, np.random.default_rng(arguments.seed))
    print_markdown_table(["False positives, tags alone", "`p_texts`", "`tag_p`"], rows)

    summaries = measure_public_methods(stores["de-prince"], arguments.end_to_end, label_count=LABEL_COUNTS[0])
    print_markdown_table(["", "Corrected", "Labels alone"], [["de-prince", *map(format_summary, summaries)]])


if __name__ == "__main__":
    main()
