"""Measure the latency of searches inside Python, as multiples of a reference scan in the same run.

    python benchmarks/latency.py STORE [LARGE_STORE]

STORE has one corpus, such as de-open. LARGE_STORE, which has ten times as much text, adds a table with the ratio of
each duration. The reference scan is a count of one preposition in all occurrence files, in an open DuckDB
connection.

Each query runs in a new process: once to load the modules and open the files, and then repeatedly with different
arguments, so that no repeated result can answer. The tables have the median of the repetitions. The first call also
derives what prepdb keeps, such as the ranking of governors.
"""

import json
import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from harness import PREPDB, WORK_DIRECTORY, create_argument_parser, fetch_rows, measure_process, print_markdown_table

REFERENCE_SCAN = "The reference scan"
REFERENCE_QUERY = "SELECT count(*) FROM read_parquet(?) WHERE preposition = ?"
# The sentence number makes each repetition's query differ.
SAME_NOUN_CONDITION = "is_reduplicated AND sentence > -{index}"
ADJACENT_WORD_CONDITION = "previous_word = object AND next_word = object AND sentence > -{index}"
# `terms` has the arguments of one repetition. A target is the highest multiple of the reference scan that is accepted.
QUERIES = {
    "`examples`, a frequent preposition": (2, lambda db, terms: db.examples(terms.frequent)),
    "`examples`, a rare preposition": (2, lambda db, terms: db.examples(terms.rare)),
    "`examples --noun`": (2, lambda db, terms: db.examples(terms.frequent, noun=terms.noun)),
    "`examples --sample 20`": (None, lambda db, terms: db.examples(terms.frequent, sample=20, seed=terms.index)),
    "`examples --sort object`": (None, lambda db, terms: db.examples(terms.rare, sort="object")),
    "`examples --where`": (None, lambda db, terms: db.examples(terms.frequent, where="len(adjectives) > 0")),
    "`frequencies` of a frequent preposition": (4, lambda db, terms: db.frequencies(terms.frequent)),
    "`frequencies --of case --by file`, a rare one": (
        4,
        lambda db, terms: db.frequencies(terms.rare, of="case", by="file"),
    ),
    "`frequencies --of case --by file`, a frequent one": (
        4,
        lambda db, terms: db.frequencies(terms.frequent, of="case", by="file"),
    ),
    "`government` of one word": (4, lambda db, terms: db.government(terms.verb)),
    "`sketch`": (4, lambda db, terms: db.get_sketch(terms.frequent)),
    "Noun, preposition, the same noun: `db.sql`": (
        4,
        lambda db, terms: db.sql(f"SELECT count(*) FROM phrases WHERE {SAME_NOUN_CONDITION.format(index=terms.index)}"),
    ),
    "Noun, preposition, the same noun: `frequencies`": (
        4,
        lambda db, terms: db.frequencies(where=SAME_NOUN_CONDITION.format(index=terms.index)),
    ),
    "The same, comparing `object` with both adjacent words": (
        None,
        lambda db, terms: db.frequencies(where=ADJACENT_WORD_CONDITION.format(index=terms.index)),
    ),
    '`db.sql("SELECT 1")`': (0.2, lambda db, terms: db.sql(f"SELECT {terms.index}")),
}
# The frequent prepositions are those of the ranks from 3, with their most frequent noun and verb. The rare ones are
# the most frequent of those that make up less than 0.2% of all prepositions, like trotz in German.
TERMS_QUERY = r"""
    WITH
        counts AS (
            SELECT preposition, count, count / sum(count) OVER () AS share
            FROM prepositions SEMI JOIN corpora USING (corpus) WHERE regexp_full_match(preposition, '\pL+')
        ),
        collocates AS (
            SELECT preposition, relation, arg_max(feature, (count, feature)) AS feature
            FROM cooccurrences SEMI JOIN corpora USING (corpus) GROUP BY ALL
        )
    SELECT row_number() OVER () AS index, frequent, rare, noun, verb
    FROM (
        SELECT
            preposition AS frequent,
            (SELECT feature FROM collocates WHERE preposition = frequent AND relation = 'nouns-dep') AS noun
        FROM counts ORDER BY count DESC, preposition LIMIT {count} OFFSET 2
    )
    POSITIONAL JOIN (SELECT preposition AS rare FROM counts WHERE share < 0.002 ORDER BY count DESC, rare LIMIT {count})
    POSITIONAL JOIN (
        SELECT feature AS verb FROM cooccurrences WHERE relation = 'verbs-gov'
        GROUP BY feature ORDER BY sum(count) DESC, feature LIMIT {count} OFFSET 20
    )
"""


class Terms(NamedTuple):
    index: int
    frequent: str
    rare: str
    noun: str
    verb: str


def fetch_terms(store, repetition_count):
    """Return the fields of `Terms` for the warm-up and for each repetition."""
    return fetch_rows(store, TERMS_QUERY.format(count=repetition_count + 1))


def time_repetitions(run_query, all_terms):
    """Return the median duration of `run_query` in seconds, for all of `all_terms` but the first."""
    durations = []
    for terms in all_terms:
        start_time = time.perf_counter()
        run_query(Terms(**terms))
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations[1:])


def time_query(store, name, keeps_connection, all_terms):
    """Return the median duration of the query `name`. This runs in the child process."""
    if name == REFERENCE_SCAN:
        import duckdb

        paths = str(Path(store) / "occurrences" / "*.parquet")
        with duckdb.connect() as connection:
            return time_repetitions(
                lambda terms: connection.execute(REFERENCE_QUERY, [paths, terms.frequent]).fetchall(),
                all_terms,
            )

    import prepdb

    _, run_query = QUERIES[name]
    db = prepdb.open(store)
    with db if keeps_connection else nullcontext():
        return time_repetitions(lambda terms: run_query(db, terms), all_terms)


def measure_query(store, name, all_terms, *, keeps_connection=True):
    """Return the Measurement of a child process, in which `seconds` is the median duration of the query."""
    result_path = WORK_DIRECTORY / "seconds"
    job = json.dumps([name, keeps_connection, all_terms, str(result_path)])
    measurement = measure_process(sys.executable, __file__, store, "--job", job)
    return measurement._replace(seconds=float(result_path.read_text()))


def format_duration(measurement):
    return f"{1000 * measurement.seconds:,.1f} ms"


def print_multiples(store, all_terms, measurements):
    reference = measurements[REFERENCE_SCAN]
    rows = [[REFERENCE_SCAN, "", "1.00", format_duration(reference), "", "", ""]]
    for name, (target, _) in QUERIES.items():
        row = [name, target or ""]
        for measurement in (measurements[name], measure_query(store, name, all_terms, keeps_connection=False)):
            row += [f"{measurement.seconds / reference.seconds:.2f}", format_duration(measurement)]
        rows.append([*row, f"{measurements[name].peak_megabytes:,.0f} MB"])
    header = ["Query", "Target", "Multiple in `with`", "Time", "Multiple without", "Time", "Peak memory"]
    print_markdown_table(header, rows)


def print_ratios(large_store, all_terms, measurements):
    rows = []
    for name, small_measurement in measurements.items():
        measurement = measure_query(large_store, name, all_terms)
        ratio = measurement.seconds / small_measurement.seconds
        rows.append([name, format_duration(measurement), f"{ratio:.1f}", f"{measurement.peak_megabytes:,.0f} MB"])
    print_markdown_table(["Query on the large store, in `with`", "Time", "Ratio", "Peak memory"], rows)


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("store", type=Path, metavar="STORE")
    parser.add_argument("large_store", type=Path, metavar="LARGE_STORE", nargs="?")
    parser.add_argument("--repetitions", type=int, default=7, help="the number of timed calls of each query")
    parser.add_argument("--job", type=json.loads, help="(internal) the query that a child process times")
    arguments = parser.parse_args()
    if arguments.job:
        *job, result_path = arguments.job
        Path(result_path).write_text(str(time_query(arguments.store, *job)))
        return

    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    for store in filter(None, (arguments.store, arguments.large_store)):
        measure_process(PREPDB, "phrases", store)  # This derives the syntax tables, which the timings exclude.
    all_terms = fetch_terms(arguments.store, arguments.repetitions)
    measurements = {name: measure_query(arguments.store, name, all_terms) for name in (REFERENCE_SCAN, *QUERIES)}
    print_multiples(arguments.store, all_terms, measurements)
    if arguments.large_store:
        print_ratios(arguments.large_store, all_terms, measurements)


if __name__ == "__main__":
    main()
