"""Size limits on input, and the sizes and timeouts that bound each operation's memory and waiting."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits of one open store. The defaults suit real corpora; tests pass smaller values."""

    # Input. Each maximum is far above what real corpora have.
    block_bytes: int = 24 << 20  # the amount of CoNLL that becomes one partition
    max_line_bytes: int = 1 << 20
    max_sentence_bytes: int = 32 << 20
    max_sentence_words: int = 20_000
    max_multiword_words: int = 100
    max_metadata_characters: int = 64_000  # that a sentence inherits from its document and paragraph
    max_rejected_share: float = 0.05

    # The number of partitions that one query reads, so that its joins and aggregates fit in memory.
    max_batch_partitions: int = 50
    max_worker_partitions: int = 30  # more would leave less to merge, but would not fit in a Dask worker's memory
    max_phrase_partitions: int = 32
    max_window_partitions: int = 25
    max_sparse_partitions: int = 150  # for a subcorpus that holds few of their sentences
    count_partitions_per_megabyte: float = 0.4

    min_process_fits: int = 100  # a study with fewer fits would not repay the start of worker processes

    # Senses.
    sample_size: int = 13_000  # occurrences in all, which the default encoder reads in about a minute on two cores
    min_sample_size: int = 20  # for each preposition that has as many occurrences
    max_induction_rows: int = 30_000  # for each preposition, for word vectors and fixed phrases
    max_clustered_rows: int = 10_000  # for each preposition
    max_classified_partitions: int = 7  # in one task of classify
    encoder_task_rows: int = 200
    checkpoint_interval_seconds: float = 10.0  # the most work that a killed run loses
    max_checkpoint_delay_seconds: float = 600.0  # while another process has the store open

    min_pruned_sketch_frequency: int = 10_000  # from this frequency, a sketch first ranks only frequent collocates
    max_cached_spans: int = 150_000  # of one frequency table, in memory; more stay in a temporary table

    lock_timeout_seconds: float = 3.0  # long enough for another command's brief connection to close


DEFAULT_LIMITS = Limits()
