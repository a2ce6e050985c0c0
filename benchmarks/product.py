"""Times the commands that build, analyse and export a store, optionally against an older release.

Usage: python benchmarks/product.py [PATH] [--older PATH_TO_ITS_PREPDB] [--only PATTERN] [--rounds N]
PATH is a corpus, by default PREPDB_BENCHMARK_CORPUS. Each command runs in a new process, and includes start-up. With
several rounds, the releases alternate, and the table has the medians.
"""

import re
from pathlib import Path

from corpora import SOURCE_CORPUS
from harness import compute_median, create_argument_parser, measure_command, print_comparison, reset_work_directory

# Each list starts with a new store.
COMMAND_LISTS = [
    ["demo STORE", "export STORE -o OUTPUT/results.xlsx"],
    ["run STORE PATH"],
    [
        "ingest STORE PATH",
        "classify STORE",
        "study STORE polysemy",
        "study STORE classification",
        "cluster STORE -k 5-40 --seed 1",
        "report STORE",
        "sql STORE 'FROM ppmi' -o OUTPUT/ppmi.csv",
        "sql STORE 'FROM unit_candidates'",
        "features STORE nouns-dep -o OUTPUT/matrix.parquet",
        "features STORE window-3 --top 10000 -o OUTPUT/window.parquet",
        "export STORE -o OUTPUT/tables",
        "export STORE --conllu -o OUTPUT/text",
        "export STORE --occurrences -o OUTPUT/occurrences.parquet",
        "recount STORE",
        "subcorpus STORE half 'sentence % 2 = 0'",
    ],
]


def create_paths(release_name, corpus_path):
    """Return the paths that the placeholders stand for, with a store and an output directory that do not exist."""
    directory = reset_work_directory(f"product-{release_name}")
    return {"STORE": directory / "store", "OUTPUT": directory / "output", "PATH": corpus_path}


def measure_commands(corpus_path, older_program, name_pattern):
    """Yield each command that matches `name_pattern`, its Measurement, and that of `older_program` or None."""
    for commands in COMMAND_LISTS:
        paths, older_paths = (create_paths(name, corpus_path) for name in ("current", "older"))
        for command in commands:
            if re.search(name_pattern, command):
                older = measure_command(command, older_paths, older_program) if older_program else None
                yield f"`prepdb {command}`", measure_command(command, paths), older


def measure_rounds(round_count, *arguments):
    """Yield the results of `measure_commands(*arguments)`, with the medians of `round_count` rounds."""
    rounds = [list(measure_commands(*arguments)) for _ in range(round_count)]
    for results in zip(*rounds, strict=True):
        [name, *_], current, older = zip(*results, strict=True)
        yield name, compute_median(current), compute_median(older) if all(older) else None


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("path", metavar="PATH", nargs="?", type=Path, default=SOURCE_CORPUS)
    parser.add_argument("--older", metavar="PREPDB")
    parser.add_argument("--only", metavar="PATTERN", default="", help="run only the commands that match")
    parser.add_argument("--rounds", metavar="N", type=int, default=1)
    arguments = parser.parse_args()
    print_comparison(measure_rounds(arguments.rounds, arguments.path.absolute(), arguments.older, arguments.only))


if __name__ == "__main__":
    main()
