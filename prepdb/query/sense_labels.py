"""The labels that can correct the shares of senses, which are those of random samples, and their probabilities."""

import numpy as np
import polars as pl

from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.logging import logger
from prepdb.sql import get_statement
from prepdb.storage import Connection

_STRATUM_KEY = ["sample", "stratum"]
# Labels from elsewhere are as good as a sheet's if they fill its first rows, since the order of the rows is random.
_MIN_FILLED_SHARE = 0.9
_MIN_FILLED_ROWS = 20
_SELECTION_TEST_LEVEL = 0.001


def read_random_draws(connection: Connection, label_set: str) -> pl.DataFrame:
    """Return the rows of all random samples. A row's `label` is null unless `label_set` has labelled it for the sample.

    A label that was given for another reason may happen to be on a row of a sample, and does not count.
    """
    validate_choice("label set", label_set, connection.fetch_column(get_statement("labels.list_sets")))
    draws = connection.fetch_frame(get_statement("label_samples.read_labelled_draws"), {"name": label_set})
    is_labelled = pl.col("label").is_not_null()
    filled_count, row_count = is_labelled.cum_sum(), pl.int_range(1, pl.len() + 1)
    ends_filled_rows = (filled_count >= _MIN_FILLED_SHARE * row_count) & (
        (filled_count >= _MIN_FILLED_ROWS) | (filled_count == pl.len())
    )
    is_in_filled_rows = (pl.col("sheet_row") <= pl.col("sheet_row").filter(ends_filled_rows).max()).over("sample")
    draws = draws.with_columns(label=pl.when(pl.col("is_returned") | is_in_filled_rows).then("label"))
    if draws["label"].is_null().all():
        raise PrepdbError(
            f"No label of the set {label_set} is from a random sample of the current corpus, so it cannot correct the "
            "shares. Draw one with: prepdb labels sample STORE PREPOSITION --sample 100 -o FILE.xlsx\n"
            "Fill in the sheet, keep its column sample, and add it with: prepdb labels add STORE NAME FILE.xlsx"
        )
    return draws.filter(is_labelled.any().over("sample"))


def drop_selective_labels(draws: pl.DataFrame, predictions: pl.DataFrame) -> pl.DataFrame:
    """Return the labelled rows of `draws`, without the strata in which rows were evidently skipped by their sense.

    `predictions` has token keys and predicted_sense. Rows that were left blank between labelled ones are logged.
    """
    is_labelled = pl.col("label").is_not_null()
    is_skipped = ~is_labelled & (pl.col("sheet_row") < pl.col("sheet_row").filter(is_labelled).max().over(_STRATUM_KEY))
    rows = draws.with_columns(is_skipped=is_skipped.fill_null(False))
    rows = rows.join(predictions.select(*TOKEN_KEY, "predicted_sense").unique(TOKEN_KEY), on=TOKEN_KEY)
    strata = rows.filter(pl.col("is_skipped").any().over(_STRATUM_KEY)).partition_by(_STRATUM_KEY)
    skipped_count = 0
    for stratum in strata:
        if len(strata) * _compute_selection_p_value(stratum) >= _SELECTION_TEST_LEVEL:
            skipped_count += int(stratum["is_skipped"].sum())
            continue
        logger.info(
            f"{stratum['label'].count():,} labels of sample {stratum['sample'][0]} are left out: the rows between them "
            "that are blank have other tags, so the labelled rows are not random. Label the blank rows too."
        )
        draws = draws.join(stratum, on=_STRATUM_KEY, how="anti")
    if skipped_count:
        logger.info(
            f"Blank rows between labelled ones: {skipped_count:,}. The intervals assume that they were skipped at "
            "random. If they were hard to decide, label them too."
        )
    return draws.filter(is_labelled)


def compute_label_probabilities(
    connection: Connection, labelled_draws: pl.DataFrame, keys: pl.DataFrame
) -> pl.DataFrame:
    """Return the token key of each of `keys` that is in a sampling frame, with its `probability` of having a label.

    The samples are taken in order. Each gives its new labels to the rows of a stratum that had none from earlier ones.
    """
    first_draws = labelled_draws.group_by(TOKEN_KEY).agg(first_sample=pl.col("sample").min())
    memberships = connection.fetch_frame(
        get_statement("label_samples.read_memberships"),
        {"samples": labelled_draws["sample"].unique().to_list()},
        member_keys=pl.concat([first_draws.select(TOKEN_KEY), keys.select(TOKEN_KEY)], how="vertical_relaxed"),
    ).join(first_draws, on=TOKEN_KEY, how="left")
    new_count = (pl.col("first_sample") == pl.col("sample")).sum()
    unlabelled_count = pl.col("stratum_size").first() - (pl.col("first_sample") < pl.col("sample")).sum()
    rate = (new_count / unlabelled_count.clip(lower_bound=1)).over(_STRATUM_KEY)
    return memberships.with_columns(rate=rate).group_by(TOKEN_KEY).agg(probability=1 - (1 - pl.col("rate")).product())


def _compute_selection_p_value(stratum: pl.DataFrame) -> float:
    """Return Fisher's p-value, Bonferroni-corrected, that the rows of each tag are labelled as often as others."""
    from scipy.stats import hypergeom  # SciPy is slow to import.

    counts = stratum.drop_nulls("predicted_sense").group_by("predicted_sense").agg(pl.len(), pl.col("label").count())
    if counts.is_empty():
        return 1
    row_counts, label_counts = (counts[column].cast(pl.Int64).to_numpy() for column in ("len", "label"))
    distribution = hypergeom(row_counts.sum(), row_counts, label_counts.sum())
    return float(2 * len(counts) * np.minimum(distribution.cdf(label_counts), distribution.sf(label_counts - 1)).min())
