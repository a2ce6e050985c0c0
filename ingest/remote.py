"""Let Dask workers read complete files themselves, so that no corpus text passes through the driver."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from itertools import count
from pathlib import Path
from typing import NamedTuple

from prepdb.common.errors import PrepdbError
from prepdb.common.executor import DaskExecutor, start_executor
from prepdb.ingest.pipeline import IngestPipeline
from prepdb.ingest.records import FileGroup
from prepdb.ingest.settings import IngestSettings
from prepdb.ingest.sources.files import Source

# Workers can join at any time, and one that joins cannot take over part of a file.
_MIN_EXPECTED_WORKERS = 8

type _FileStats = list[tuple[int, int]]


class _WorkerResult(NamedTuple):
    groups: list[FileGroup]
    skipped_files: dict[str, str]
    duplicates: dict[str, str]


def run_distributed(pipeline: IngestPipeline, sources: Sequence[Source], executor: DaskExecutor) -> Iterator[FileGroup]:
    """Yield the file groups of `sources`, running a complete pipeline on a worker for each batch of files.

    If the workers cannot see the files or cannot share them evenly, the driver reads them and sends blocks instead.
    """
    batches = deque(_batch_sources(sources, pipeline.settings.limits.block_bytes))
    if all(map(_is_plain_file, sources)) and _is_balanced(batches, executor.worker_count):
        yield from _run_on_workers(pipeline, batches, executor)
    yield from pipeline.ingest_sources([source for batch in batches for source in batch], executor)


def _run_on_workers(
    pipeline: IngestPipeline, batches: deque[list[Source]], executor: DaskExecutor
) -> Iterator[FileGroup]:
    """Ingest `batches` and remove them from the deque, up to the first batch whose worker cannot see its files."""
    pending_futures: deque[Future[_WorkerResult | None]] = deque()

    def submit_batch(batch: list[Source]) -> tuple[list[Source], Future[_WorkerResult | None]]:
        future = executor.submit(
            _ingest_batch,
            pipeline.store_directory,
            pipeline.settings,
            batch,
            driver_stats=_stat_files(batch),
            partition_prefix=pipeline.create_partition_name(),
        )
        pending_futures.append(future)
        return batch, future

    def wait_for_pending_tasks() -> None:
        # A running task cannot be cancelled, and must not write a partition after the commit or the rollback.
        for future in pending_futures:
            future.exception()

    try:
        for batch, result in executor.collect_results(map(submit_batch, list(batches))):
            pending_futures.popleft()
            if result is None:
                break
            yield from _merge_result(pipeline, batch, result, executor)
            pipeline.advance_progress(_sum_sizes(batches.popleft()))
    except PrepdbError:
        wait_for_pending_tasks()
        raise
    wait_for_pending_tasks()


def _sum_sizes(sources: Sequence[Source]) -> int:
    return sum(source.size for source in sources)


def _batch_sources(sources: Sequence[Source], block_bytes: int) -> list[list[Source]]:
    """Group consecutive small sources up to `block_bytes`, so that they can share a partition."""
    batches: list[list[Source]] = []
    batch_bytes = 0
    for source in sources:
        if not batches or batch_bytes + source.size > block_bytes:
            batches.append([])
            batch_bytes = 0
        batches[-1].append(source)
        batch_bytes += source.size
    return batches


def _is_balanced(batches: Sequence[list[Source]], worker_count: int) -> bool:
    """Return whether no batch exceeds one worker's share of the input."""
    sizes = [_sum_sizes(batch) for batch in batches]
    return max(sizes, default=0) * max(worker_count, _MIN_EXPECTED_WORKERS) <= sum(sizes)


def _is_plain_file(source: Source) -> bool:
    """Return whether a worker could read `source`. Only the driver reads pipes, archives and parser output."""
    return source.signature is not None and not source.member and source.parse_paths is None


def _stat_files(sources: list[Source]) -> _FileStats | None:
    """Return the size and modification time of each file, or None if any is inaccessible."""
    try:
        return [(status.st_size, int(status.st_mtime)) for status in (Path(source.path).stat() for source in sources)]
    except OSError:
        return None


def _ingest_batch(
    store_directory: Path,
    settings: IngestSettings,
    sources: list[Source],
    *,
    driver_stats: _FileStats | None,
    partition_prefix: str,
) -> _WorkerResult | None:
    """Ingest `sources` on a worker, or return None if the worker does not see the same files as the driver.

    The driver has recorded `partition_prefix`, so that it can roll the partitions back.
    """
    if driver_stats is None or _stat_files(sources) != driver_stats:
        return None
    partition_numbers = count()
    pipeline = IngestPipeline(
        store_directory,
        settings,
        file_names_by_hash={},
        create_partition_name=lambda: f"{partition_prefix}-{next(partition_numbers)}",
        advance_progress=lambda _: None,
    )
    with start_executor(max_threads=1) as executor:
        groups = list(pipeline.ingest_sources(sources, executor))
    return _WorkerResult(groups, pipeline.skipped_files, pipeline.duplicates)


def _merge_result(
    pipeline: IngestPipeline, sources: list[Source], result: _WorkerResult, executor: DaskExecutor
) -> Iterator[FileGroup]:
    """Yield the file groups of `result` without duplicates of files from other batches.

    A worker detects duplicates only within its batch. If a group contains one from another batch, the group is
    discarded and its other files are ingested again.
    """
    sources_by_name = {source.name: source for source in sources}
    paths_by_name = {record.file: record.path for group in result.groups for record in group.files}
    for group in result.groups:
        new_sources = [sources_by_name[record.file] for record in group.files if pipeline.register_content(record)]
        if len(new_sources) == len(group.files):
            yield group
        else:
            pipeline.advance_progress(-_sum_sizes(new_sources))
            yield from pipeline.ingest_sources(new_sources, executor)
    pipeline.skipped_files |= result.skipped_files
    # The file that the worker took for the original may itself be a duplicate.
    pipeline.duplicates |= {
        path: pipeline.duplicates.get(paths_by_name[name], name) for path, name in result.duplicates.items()
    }
