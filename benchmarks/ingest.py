"""Times `prepdb ingest` against its peers, on different file layouts of the same text, and on a Dask cluster.

Usage: python benchmarks/ingest.py [--treesearch PYTHON3.12] [--shapes] [--cluster COPIES]
The interpreter passed to --treesearch needs `pip install treesearch-ud`. The peers expect TIGER labels.
"""

import sys
import time
from functools import partial

from corpora import CORPUS_WRITERS, SOURCE_CORPUS, prepare_copies, prepare_corpus
from harness import (
    PEERS_DIRECTORY,
    PREPDB,
    WORK_DIRECTORY,
    compute_directory_size,
    compute_median,
    create_argument_parser,
    measure_process,
    print_markdown_table,
    reset_work_directory,
)

ROUND_COUNT = 3
STORE_NAME = "ingested"


def measure_ingest(*arguments):
    return measure_process(PREPDB, "ingest", reset_work_directory(STORE_NAME), *arguments, "--corpus", "c")


def measure_medians(jobs):
    """Return the median Measurement of each job. The jobs are interleaved, so varying load affects them equally."""
    samples = {name: [] for name in jobs}
    for _ in range(ROUND_COUNT):
        for name, job in jobs.items():
            samples[name].append(job())
    return {name: compute_median(samples[name]) for name in jobs}


def compare_with_peers(treesearch_python):
    files = sorted(prepare_corpus("plain").iterdir())
    jobs = {"prepdb ingest": partial(measure_ingest, *files)}
    for script, python in (("treesearch_counts.py", treesearch_python), ("polars_one_relation.py", sys.executable)):
        jobs[script] = partial(measure_process, python, PEERS_DIRECTORY / script, *files)
    medians = measure_medians(jobs)
    prepdb_seconds = medians["prepdb ingest"].seconds
    rows = [
        (name, f"{median.seconds:.2f}", f"{median.seconds / prepdb_seconds:.2f}", f"{median.peak_megabytes:.0f}")
        for name, median in medians.items()
    ]
    print_markdown_table(("Plain text", "Seconds", "× prepdb's time", "Peak MB"), rows)


def compare_file_layouts():
    directories = {name: prepare_corpus(name) for name in CORPUS_WRITERS}
    text_bytes = {name: compute_directory_size(directory) for name, directory in directories.items()}
    # The source corpus may be compressed, so its throughput is computed from the size of the plain text.
    directories["source"] = SOURCE_CORPUS
    text_bytes["source"] = text_bytes["plain"]
    medians = measure_medians({name: partial(measure_ingest, directory) for name, directory in directories.items()})
    throughputs = {name: text_bytes[name] / 1e6 / median.seconds for name, median in medians.items()}
    rows = [
        (
            name,
            f"{median.seconds:.2f}",
            f"{throughputs[name]:.0f}",
            f"{throughputs['plain'] / throughputs[name]:.2f}",
            f"{median.peak_megabytes:.0f}",
        )
        for name, median in medians.items()
    ]
    print_markdown_table(("Shape", "Seconds", "MB of text a second", "× plain's time a byte", "Peak MB"), rows)


def get_cluster_cpu_seconds(client):
    """Return the CPU time of all workers and of the scheduler, which runs in this process."""
    return sum(client.run(time.process_time).values()) + time.process_time()


def compare_worker_counts(copy_count):
    from distributed import LocalCluster

    directories = prepare_copies(copy_count)
    rows = []
    for worker_count in (1, 2):
        with (
            LocalCluster(
                n_workers=worker_count,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                local_directory=str(WORK_DIRECTORY / "dask"),
            ) as cluster,
            cluster.get_client() as client,
        ):
            initial_cpu_seconds = get_cluster_cpu_seconds(client)
            driver = measure_ingest(*directories, "--allow-repeats", "--scheduler", cluster.scheduler_address)
            cpu_seconds = get_cluster_cpu_seconds(client) - initial_cpu_seconds + driver.cpu_seconds
        rows.append(
            (
                worker_count,
                f"{driver.seconds:.1f}",
                f"{cpu_seconds:.0f}",
                f"{driver.cpu_seconds / cpu_seconds:.1%}",
                f"{driver.peak_megabytes:.0f}",
            )
        )
    print_markdown_table(("Workers", "Seconds", "CPU seconds", "The driver's share", "The driver's peak MB"), rows)


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("--treesearch", metavar="PYTHON")
    parser.add_argument("--shapes", action="store_true")
    parser.add_argument("--cluster", metavar="COPIES", type=int)
    arguments = parser.parse_args()
    if arguments.treesearch:
        compare_with_peers(arguments.treesearch)
    if arguments.shapes:
        compare_file_layouts()
    if arguments.cluster:
        compare_worker_counts(arguments.cluster)
    if not any(vars(arguments).values()):
        parser.print_help()
    reset_work_directory(STORE_NAME)


if __name__ == "__main__":
    main()
