"""Helpers that the benchmarks share: measuring processes, querying a store and printing Markdown tables.

Stores and generated corpora are written to PREPDB_BENCHMARK_DIRECTORY, by default benchmarks/work. This module does not
import prepdb, because a child process inherits the peak memory of its parent.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
SHARED_DIRECTORY = ROOT.parent / "shared"
PEERS_DIRECTORY = ROOT / "benchmarks" / "peers"
WORK_DIRECTORY = Path(os.environ.get("PREPDB_BENCHMARK_DIRECTORY", ROOT / "benchmarks" / "work"))
PREPDB = Path(sys.executable).with_name("prepdb")

# The script first imports the libraries that Database imports lazily, so that the duration excludes them.
_METHOD_CALL_SCRIPT = """
import pathlib, sys, time
import duckdb, numpy, polars, prepdb, pyarrow

store, method_call, result_path = sys.argv[1:]
db = prepdb.open(store)
start_time = time.perf_counter()
eval("db." + method_call)
pathlib.Path(result_path).write_text(str(time.perf_counter() - start_time))
"""
_CLIENT_QUERY_SCRIPT = """
import pathlib, sys, time
import duckdb, pyarrow

store, query, result_path = sys.argv[1:]
start_time = time.perf_counter()
with duckdb.connect(pathlib.Path(store, "prepdb.duckdb"), read_only=True) as connection:
    connection.sql(query).to_arrow_table()
pathlib.Path(result_path).write_text(str(time.perf_counter() - start_time))
"""


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float
    cpu_seconds: float

    def __str__(self):
        return f"{self.seconds:.2f} / {self.peak_megabytes:.0f}"


def create_argument_parser(description):
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def measure_process(*command):
    """Run `command` and return its Measurement. Exit with its error output if it fails."""
    arguments = list(map(str, command))
    start_time = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        error_output = process.stderr.read()
        _, wait_status, usage = os.wait4(process.pid, 0)
    if wait_status:
        sys.exit(f"{shlex.join(arguments)} failed:\n{error_output.decode()}")
    return Measurement(
        seconds=time.perf_counter() - start_time,
        peak_megabytes=usage.ru_maxrss / 1024,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
    )


def measure_command(command_line, paths, program=PREPDB):
    """Measure `program` with the arguments in `command_line`, where each key of `paths` stands for its path."""
    placeholder_pattern = re.compile("|".join(paths))
    arguments = [
        placeholder_pattern.sub(lambda match: str(paths[match[0]]), argument) for argument in shlex.split(command_line)
    ]
    return measure_process(program, *arguments)


def compute_median(measurements):
    return Measurement(*map(statistics.median, zip(*measurements, strict=True)))


def measure_method_call(store, method_call, python=sys.executable):
    """Measure a Database call such as "info()" in a new process. `seconds` covers only the call."""
    return _measure_script(python, _METHOD_CALL_SCRIPT, store, method_call)


def measure_client_query(store, query):
    """Measure `query` in DuckDB's own client, in a new process. `seconds` covers only connecting and the query."""
    return _measure_script(sys.executable, _CLIENT_QUERY_SCRIPT, store, query)


def _measure_script(python, script, *arguments):
    result_path = WORK_DIRECTORY / "seconds"
    measurement = measure_process(python, "-c", script, *arguments, result_path)
    return measurement._replace(seconds=float(result_path.read_text()))


def fetch_rows(store, query):
    """Return the rows of `query` as dictionaries."""
    return json.loads(subprocess.check_output([PREPDB, "sql", store, query, "--format", "json"]))


def fetch_value(store, query):
    """Return the first value of the first row of `query`."""
    return next(iter(fetch_rows(store, query)[0].values()))


def select_search_terms(store):
    """Return the most frequent preposition, a rare one, and the ninth most frequent with its top noun and verb."""
    prepositions = "SELECT preposition FROM prepositions SEMI JOIN corpora USING (corpus)"
    preposition = fetch_value(store, f"{prepositions} ORDER BY count DESC OFFSET 8")

    def fetch_top_collocate(relation):
        return fetch_value(
            store,
            f"SELECT feature FROM cooccurrences WHERE preposition = '{preposition}' AND relation = '{relation}' "
            "ORDER BY count DESC LIMIT 1",
        )

    return {
        "frequent": fetch_value(store, f"{prepositions} ORDER BY count DESC"),
        "rare": fetch_value(
            store, f"{prepositions} WHERE count >= 20 AND regexp_full_match(preposition, '\\pL+') ORDER BY count, 1"
        ),
        "preposition": preposition,
        "noun": fetch_top_collocate("nouns-dep"),
        "verb": fetch_top_collocate("verbs-gov"),
    }


def reset_work_directory(name):
    """Delete the directory `name` in WORK_DIRECTORY if it exists, and return its path."""
    shutil.rmtree(WORK_DIRECTORY / name, ignore_errors=True)
    return WORK_DIRECTORY / name


def compute_directory_size(directory):
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def print_comparison(results):
    """Print each job of `results` with its Measurement, and with that of an older release if it has one."""
    rows = []
    for job, current, older in results:
        rows.append([job, current, *([older, f"{older.seconds / current.seconds:.1f}×"] if older else ["", ""])])
        print(*rows[-1], sep=" | ", file=sys.stderr)
    print_markdown_table(["Seconds / peak MB", "This release", "The older one", "Speed-up"], rows)


def print_markdown_table(header, rows):
    alignments = ["---"] + ["--:"] * (len(header) - 1)
    for row in [header, alignments, *rows]:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
