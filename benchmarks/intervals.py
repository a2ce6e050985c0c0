"""Measures the error rates of the intervals and tests of frequencies and compare.

It cuts random excerpts from the German source corpus, ingests them once, and draws two sides from them many times. Both
sides come from one pool, so every significant difference is a false positive, and the pool's figure is the true value.
For the power, half of each preposition's occurrences, or of its datives, are removed from the first side.

The exit status is 1 if false positives exceed 7% or coverage is below 93%.
"""

import re
import sys
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from xopen import xopen

import prepdb
from prepdb.sql import quote_literal

DESIGNS = ((3, 3), (6, 6), (24, 24), (3, 45))
LEVEL = 0.05
MAX_FALSE_POSITIVE_RATE = 0.07
MIN_COVERAGE = 0.93
FREQUENT_COUNTS = {"rates": 20, "shares": 5}  # This many prepositions are frequent, and all others are rare.
_, *_SQL_PARTS = re.split(r"-- name: (\w+)\n", Path(__file__).with_suffix(".sql").read_text())
STATEMENTS = {name: sql.strip().removesuffix(";") for name, sql in zip(_SQL_PARTS[::2], _SQL_PARTS[1::2], strict=True)}


class Pool(NamedTuple):
    """A corpus of excerpts.

    Attributes:
        has_marks: Whether each excerpt is a marked document within a larger file, rather than a file without marks.
        lengths: The numbers of sentences, from which each excerpt draws one.
    """

    name: str
    has_marks: bool
    lengths: tuple[int, ...]


POOLS = (
    Pool("equal files", has_marks=False, lengths=(1000,)),
    Pool("unequal documents", has_marks=True, lengths=(250, 250, 500, 1000, 4000)),
)


def read_sentences(path, max_lines=None):
    with xopen(path, "rb", threads=0) as file:
        text = file.read() if max_lines is None else b"".join(islice(file, max_lines))
    return text.split(b"\n\n")[:-1]


def write_excerpts(sentences, directory, prefix, pool, excerpt_count, generator):
    """Write `excerpt_count` random runs of `sentences` to files in `directory` whose names start with `prefix`."""
    directory.mkdir(parents=True, exist_ok=True)
    for number in range(excerpt_count):
        length = generator.choice(pool.lengths)
        start = generator.integers(len(sentences) - length)
        header = b"# newdoc id = %d\n" % number if pool.has_marks else b""
        with (directory / (f"{prefix}.conllu" if pool.has_marks else f"{prefix}-{number:03}.conllu")).open(
            "ab"
        ) as file:
            file.write(header + b"\n\n".join(sentences[start : start + length]) + b"\n\n")


def build_store(directory, source_paths, pools, *, excerpts_per_file, seed, max_lines=None):
    """Ingest each of `pools` as a corpus of a new store in `directory`, and return the store's path."""
    generator = np.random.default_rng(seed)
    for index, path in enumerate(source_paths):
        sentences = read_sentences(path, max_lines)
        for pool in pools:
            write_excerpts(sentences, directory / pool.name, str(index), pool, excerpts_per_file, generator)
    db = prepdb.open(directory / "store")
    for pool in pools:
        db.ingest(directory / pool.name, corpus=pool.name, language="de", allow_repeats=True)
    return directory / "store"


def estimate_groups(connection, measure, spans, *, is_planted):
    observations = STATEMENTS[f"{measure.removesuffix('s')}_observations"].format(is_planted=is_planted)
    return connection.fetch_frame(STATEMENTS[f"estimate_{measure}"].format(observations=observations, spans=spans))


def compute_true_values(connection, measure):
    """Return each preposition's share in the pool, its planted log ratio, and whether it is frequent."""
    plain, planted = (estimate_groups(connection, measure, "pool_spans", is_planted=flag) for flag in (False, True))
    frequency = pl.col("count" if measure == "rates" else "total")
    return plain.join(planted.select("preposition", planted_share="share"), on="preposition").select(
        "preposition",
        true_share="share",
        # The log ratio is undefined if the planted effect removes every occurrence in the pool.
        true_log_ratio=(pl.col("planted_share") / pl.col("share")).replace(0, None).log(2),
        is_frequent=frequency.rank(descending=True) <= FREQUENT_COUNTS[measure],
    )


def draw_sides(connection, design, split_count, generator):
    """Create the table drawn_spans, with `split_count` pairs of sides that have the numbers of excerpts in `design`."""
    [excerpt_count] = connection.fetch_column(STATEMENTS["count_excerpts"])
    group_ids = np.repeat(np.arange(2 * split_count), design * split_count)
    draws = pl.DataFrame({"group_id": group_ids, "excerpt": generator.integers(excerpt_count, size=len(group_ids))})
    connection.execute(STATEMENTS["create_drawn_spans"], draws=draws.with_row_index("draw"))


def measure_error_rates(connection, measure, true_values):
    """Return the error rates over the splits in drawn_spans, with a row for frequent and one for rare prepositions."""
    plain, planted = (estimate_groups(connection, measure, "drawn_spans", is_planted=flag) for flag in (False, True))
    null_tests, planted_tests = (
        connection.fetch_frame(STATEMENTS["compare_sides"], estimates_a=side, estimates_b=plain).join(
            true_values, on="preposition"
        )
        for side in (plain, planted)
    )
    # Holm's procedure rejects a hypothesis in a table exactly if Bonferroni's does.
    tables = null_tests.group_by("split").agg(is_significant=pl.col("p").min() * pl.len() < LEVEL)
    null_rates = null_tests.group_by("is_frequent").agg(
        false_tests=(pl.col("p") < LEVEL).mean(),
        false_tables=pl.lit(tables["is_significant"].mean()),
        coverage=pl.col("true_share").is_between("low_a", "high_a").mean(),
        null_ratio_coverage=((pl.col("low") <= 0) & (pl.col("high") >= 0)).mean(),
    )
    planted_rates = planted_tests.group_by("is_frequent").agg(
        planted_ratio_coverage=pl.col("true_log_ratio").is_between("low", "high").mean(),
        power=(pl.col("p") < LEVEL).mean(),
    )
    return null_rates.join(planted_rates, on="is_frequent").sort("is_frequent", descending=True)


def simulate_error_rates(store, pools, *, designs=DESIGNS, split_count, seed):
    """Return the error rates for each pool, design, measure and frequency band."""
    generator = np.random.default_rng(seed)
    results = []
    with prepdb.open(store).store.begin_read() as connection:
        for pool in pools:
            connection.execute(STATEMENTS["prepare_pool"].format(corpus=quote_literal(pool.name)))
            true_values = {measure: compute_true_values(connection, measure) for measure in FREQUENT_COUNTS}
            for design in designs:
                draw_sides(connection, design, split_count, generator)
                for measure, values in true_values.items():
                    labels = {"pool": pool.name, "design": "{} against {}".format(*design), "measure": measure}
                    rates = measure_error_rates(connection, measure, values)
                    results.append(rates.select(*(pl.lit(text).alias(name) for name, text in labels.items()), pl.all()))
    return pl.concat(results)


def find_missed_targets(results):
    false_positive_rate = pl.max_horizontal("false_tests", "false_tables")
    coverage = pl.min_horizontal("coverage", "null_ratio_coverage", "planted_ratio_coverage")
    return results.filter((false_positive_rate > MAX_FALSE_POSITIVE_RATE) | (coverage < MIN_COVERAGE))


def main():
    from corpora import list_source_files
    from harness import WORK_DIRECTORY, create_argument_parser, print_markdown_table, reset_work_directory

    parser = create_argument_parser(__doc__)
    parser.add_argument("--splits", type=int, default=500, help="random splits for each design")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    name = f"intervals-{arguments.seed}"
    if not (WORK_DIRECTORY / name / "complete").exists():
        build_store(reset_work_directory(name), list_source_files(), POOLS, excerpts_per_file=30, seed=arguments.seed)
        (WORK_DIRECTORY / name / "complete").touch()
    results = simulate_error_rates(
        WORK_DIRECTORY / name / "store", POOLS, split_count=arguments.splits, seed=arguments.seed
    )
    header = ["Texts", "Design", "Of", "Prepositions", "False tests", "False tables", "Coverage"]
    header += ["Log ratio 0 covered", "Planted log ratio covered", "Power"]
    rows = [
        [pool, design, measure, "frequent" if is_frequent else "rare", *(f"{rate:.1%}" for rate in rates)]
        for pool, design, measure, is_frequent, *rates in results.rows()
    ]
    print_markdown_table(header, rows)
    if missed_count := len(find_missed_targets(results)):
        sys.exit(f"{missed_count} rows miss a target.")


if __name__ == "__main__":
    main()
