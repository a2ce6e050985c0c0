"""Measures the time and memory of prepdb on many copies of the corpus, optionally against an older release.

Usage: python benchmarks/scale.py COPIES [--older PATH_TO_ITS_PREPDB] [--tag] [--only PATTERN]
Fifty copies of de-open need 35 GB of disk. --tag needs the encoder's model. Calls and `government` are the best of
three new processes. The stores remain, so a later run can leave out `ingest` with --only.
"""

import re
import shutil
from pathlib import Path

from corpora import prepare_copies
from harness import (
    PREPDB,
    WORK_DIRECTORY,
    compute_directory_size,
    create_argument_parser,
    fetch_value,
    measure_command,
    measure_method_call,
    measure_process,
    print_comparison,
    reset_work_directory,
    select_search_terms,
)

REPETITIONS = 3
COMMANDS = [
    "government STORE --corpus c",
    "subcorpus STORE files \"file LIKE '%{largest_file}%'\"",
    "subcorpus STORE documents \"document LIKE '%1'\"",
    "subcorpus STORE second_files \"file LIKE '%{second_largest_file}%'\"",
    "features STORE window-3 --top 10000 -o OUTPUT/window.parquet --corpus c",
    "classify STORE --corpus c",
    "cluster STORE -k 17 --corpus c",
    "report STORE --corpus c",
    "export STORE --conllu -o OUTPUT --corpus documents",
]
TAG_COMMAND = "tag STORE --corpus c"
METHOD_CALLS = [
    "examples({frequent!r}, corpus='c')",
    "examples({rare!r}, sample=20, corpus='c')",
    "examples({preposition!r}, noun={noun!r}, corpus='c')",
    "frequencies(corpus='c')",
    "frequencies(by='file', corpus='c')",
    "frequencies(by='year', corpus='c')",
    "frequencies({preposition!r}, by='year', corpus='c')",
    "compare('files', 'second_files')",
]


def measure_ingest(store, program, copy_count):
    reset_work_directory(store.name)
    return measure_process(program, "ingest", store, *prepare_copies(copy_count), "--corpus", "c", "--allow-repeats")


def measure_with_empty_output(store, program, command_line):
    """Measure a command without the store's cached tables, and then delete its output to free the disk space."""
    shutil.rmtree(store / "cached-tables", ignore_errors=True)
    output_directory = reset_work_directory("scale-output")
    measurement = measure_command(command_line, {"STORE": store, "OUTPUT": output_directory}, program)
    reset_work_directory(output_directory.name)
    return measurement


def measure_call(store, program, method_call):
    return measure_method_call(store, method_call, Path(program).with_name("python"))


def fetch_source_file_name(store, size_rank):
    """Return the name of a file without its copy number. `size_rank` is 0 for the largest."""
    return fetch_value(store, f"SELECT file[4:] FROM files GROUP BY ALL ORDER BY sum(tokens) DESC OFFSET {size_rank}")


def measure_jobs(copy_count, older_program, include_tag, name_pattern):
    """Yield the name of each job that matches `name_pattern`, its Measurement, and that of `older_program` or None."""
    store, older_store = (WORK_DIRECTORY / f"scale-{copy_count}-{name}" for name in ("current", "older"))

    def measure_releases(name, measure, work, repetitions=1):
        if re.search(name_pattern, name):
            # The releases alternate, so that varying load affects them equally.
            samples = [
                (measure(store, PREPDB, work), measure(older_store, older_program, work) if older_program else None)
                for _ in range(repetitions)
            ]
            current, older = zip(*samples, strict=True)
            yield f"`{name}`", min(current), min(older) if older_program else None

    yield from measure_releases("prepdb ingest", measure_ingest, copy_count)
    token_count = fetch_value(store, "SELECT tokens FROM corpora")
    noun_count = fetch_value(store, "SELECT count(DISTINCT feature) FROM cooccurrences WHERE relation = 'nouns-dep'")
    print(f"{token_count:,} tokens, and {noun_count:,} distinct nouns as objects.")
    print(f"The store has {compute_directory_size(store) / token_count:.1f} bytes for each token.\n")

    values = select_search_terms(store) | {
        "largest_file": fetch_source_file_name(store, size_rank=0),
        "second_largest_file": fetch_source_file_name(store, size_rank=1),
    }
    for template in [*COMMANDS, TAG_COMMAND] if include_tag else COMMANDS:
        command_line = template.format(**values)
        repetitions = REPETITIONS if command_line.startswith("government") else 1
        yield from measure_releases(f"prepdb {command_line}", measure_with_empty_output, command_line, repetitions)
    for template in METHOD_CALLS:
        method_call = template.format(**values)
        yield from measure_releases(f"db.{method_call}", measure_call, method_call, REPETITIONS)


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("copies", type=int)
    parser.add_argument("--older", metavar="PREPDB")
    parser.add_argument("--tag", action="store_true")
    parser.add_argument("--only", metavar="PATTERN", default="", help="run only the commands and calls that match")
    arguments = parser.parse_args()
    print_comparison(measure_jobs(arguments.copies, arguments.older, arguments.tag, arguments.only))


if __name__ == "__main__":
    main()
