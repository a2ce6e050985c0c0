"""Measure the false-positive rate of the test with which `prepdb sketch` compares two prepositions.

The texts of one preposition are split at random, so any significant difference between the two sides is false.

    python benchmarks/sketches.py STORE PREPOSITION... [--texts UNIT] [--splits N]
"""

import argparse

import polars as pl
from scipy.stats import chi2

import prepdb
from prepdb.query.sketches import DEFAULT_DIFFERENCE_MIN_COUNT
from prepdb.sql import quote_literal

SIGNIFICANCE_LEVEL = 0.05
FIRST_SIDE_SHARES = (0.5, 0.1)
SPLITS_PER_QUERY = 25

# The number of a split takes the place of the sense, so that one query tests several splits.
TEST_QUERY = """
WITH
    target_occurrences AS (FROM occurrences WHERE preposition = {preposition}),
    target_features AS (
        FROM internal.extract_features('target_occurrences')
        JOIN (SELECT corpus, file, sentence, document FROM sentences) USING (corpus, file, sentence)
    ),
    text_features AS MATERIALIZED (FROM internal.identify_sketch_texts('target_features', {unit}::VARCHAR)),
    sides AS (
        SELECT text_id, split, if(random_draw(text_id, split, 0) < {first_side_share}, 'a', 'b') AS side
        FROM (SELECT DISTINCT text_id FROM text_features), range({first_split}, {end_split}) splits(split)
    ),
    split_features AS (
        SELECT side AS preposition, split AS sense, relation, feature, text_id, 1 AS weight
        FROM text_features JOIN sides USING (text_id)
    ),
    observations AS (FROM internal.encode_observations('split_features')),
    populations AS (FROM internal.list_sketch_populations('split_features', 'split_features')),
    sums AS (FROM internal.sum_observations('observations', 'populations'))
SELECT sense AS split, p, log_likelihood FROM internal.test_collocates('observations', 'sums', 'a', 'b', {min_count})
"""


def describe_error_rates(tests: pl.DataFrame, column: str) -> str:
    """Return the share of significant tests, and that of splits with a significant test after Holm's correction."""
    p_values = pl.col(column)
    # Holm's procedure rejects some hypothesis exactly if Bonferroni's does.
    splits = tests.group_by("split").agg(has_rejection=p_values.min() * p_values.count() < SIGNIFICANCE_LEVEL)
    test_rate = tests.select((p_values < SIGNIFICANCE_LEVEL).mean()).item()
    return f"{test_rate:.1%} of tests, {splits['has_rejection'].sum()} of {len(splits)} splits"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("prepositions", nargs="+")
    parser.add_argument("--texts")
    parser.add_argument("--splits", type=int, default=100)
    arguments = parser.parse_args()
    with prepdb.open(arguments.store) as db:
        for preposition in arguments.prepositions:
            for first_side_share in FIRST_SIDE_SHARES:
                queries = (
                    TEST_QUERY.format(
                        preposition=quote_literal(preposition),
                        unit=quote_literal(arguments.texts) if arguments.texts else "NULL",
                        first_side_share=first_side_share,
                        first_split=first_split,
                        end_split=min(first_split + SPLITS_PER_QUERY, arguments.splits),
                        min_count=DEFAULT_DIFFERENCE_MIN_COUNT,
                    )
                    for first_split in range(0, arguments.splits, SPLITS_PER_QUERY)
                )
                tests = pl.concat(map(db.sql, queries)).drop_nulls("p")
                tests = tests.with_columns(token_p=pl.Series(chi2.sf(tests["log_likelihood"].abs(), 1)))
                print(
                    f"{preposition}, {first_side_share:.0%} of the texts against the rest. "
                    f"Over texts: {describe_error_rates(tests, 'p')}. G²: {describe_error_rates(tests, 'token_p')}.",
                    flush=True,
                )


if __name__ == "__main__":
    main()
