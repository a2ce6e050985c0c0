"""The shares of senses in groups of occurrences: from tags alone, or corrected with a random sample of labels."""

import shlex
from pathlib import Path

import polars as pl

from prepdb.common.errors import PrepdbError
from prepdb.common.keys import TOKEN_KEY
from prepdb.common.logging import logger
from prepdb.query.sense_labels import compute_label_probabilities, drop_selective_labels, read_random_draws
from prepdb.sql import get_statement
from prepdb.storage import Connection

_INVENTORY_PATH = Path(__file__).parents[1] / "data" / "senses" / "inventory.tsv"
POOLED_PREPOSITIONS = "(all)"
_POPULATION_KEY = ["preposition", "group_name"]
_INTERVAL_COLUMNS = ("variance", "sample_size", "df", "low", "high", "texts_low", "texts_high")
_MIN_LABELS = 10  # A group needs this effective number of labels, unless all its occurrences are labelled.
_MAX_UNCOVERED_SHARE = 0.05  # Of a group's occurrences, this share may lie outside every labelled sample's frame.
_MAX_LISTED_GROUPS = 4


def estimate_sense_shares(
    connection: Connection, observations_sql: str, *, column: str, labels: str | None, run: int | None = None
) -> pl.DataFrame:
    """Return the result of the macro `internal.estimate_sense_shares` for the rows of `observations_sql`.

    `column` is sense or sense_group. With the label set `labels`, the groups that have enough random labels are
    corrected, and have values in the additional columns labels and labels_to_halve. Raise PrepdbError if none has.
    Their low and high are for the share in these texts; texts_low and texts_high also allow for the choice of texts.
    """
    run_literal = "NULL" if run is None else str(int(run))
    if labels is None:
        estimates = _estimate_from_tags(connection, observations_sql, run_literal)
    else:
        draws = read_random_draws(connection, labels)
        rows = connection.fetch_frame(
            get_statement("sense_shares.read_predictions").format(observations=observations_sql, run=run_literal),
            drawn_keys=draws.select(*TOKEN_KEY, "preposition").unique(TOKEN_KEY),
        )
        estimates = _estimate_from_tags(connection, "FROM observed_rows", run_literal, observed_rows=rows)
        if not estimates.is_empty():
            estimates = _apply_labels(connection, estimates, _add_labels(connection, rows, draws), column, labels)
    unmeasured_rows = estimates.filter(pl.col("low").is_null() & pl.col("tag_low").is_not_null())
    if not unmeasured_rows.is_empty():
        logger.info(
            "Shares from tags alone have no interval here, because the tagger's error is unmeasured for this language, "
            "inventory or model. Label a random sample, and pass its set as --labels: "
            + _format_sample_command(unmeasured_rows)
        )
    return estimates


def correct_shares(connection: Connection, sample_rows: pl.DataFrame, population_items: pl.DataFrame) -> pl.DataFrame:
    """Return the prediction-powered share of each item. The statement `sense_shares.correct_shares` has the columns."""
    statement = get_statement("sense_shares.correct_shares")
    return connection.fetch_frame(statement, sample_rows=sample_rows, population_items=population_items)


def _estimate_from_tags(connection: Connection, observations: str, run: str, **frames: pl.DataFrame) -> pl.DataFrame:
    query = get_statement("sense_shares.tag_shares").format(observations=observations, run=run)
    return connection.fetch_frame(query, None, **frames)


def _add_labels(connection: Connection, rows: pl.DataFrame, draws: pl.DataFrame) -> pl.DataFrame:
    """Return `rows` with their random `label`, its `label_weight`, and whether they could have had one."""
    labelled_draws = drop_selective_labels(draws, rows)
    probabilities = compute_label_probabilities(connection, labelled_draws, rows)
    return (
        rows.join(labelled_draws.select(*TOKEN_KEY, "label").unique(TOKEN_KEY), on=TOKEN_KEY, how="left")
        .join(probabilities, on=TOKEN_KEY, how="left")
        .with_columns(
            is_covered=pl.col("probability").fill_null(0) > 0,
            label_weight=pl.when(pl.col("label").is_null()).then(0.0).otherwise(1 / pl.col("probability")),
        )
    )


def _apply_labels(
    connection: Connection, estimates: pl.DataFrame, rows: pl.DataFrame, column: str, label_set: str
) -> pl.DataFrame:
    """Return `estimates`, with corrected rows for each group that has enough labels in `rows`."""
    groups_by_sense = dict(pl.read_csv(_INVENTORY_PATH, separator="\t", quote_char=None)["sense", "group"].rows())
    known_senses = [*groups_by_sense, *rows["predicted_sense"].drop_nulls().unique()]
    is_known_label = rows["label"].drop_nulls().is_in(known_senses)
    has_other_inventory = 2 * is_known_label.sum() < len(is_known_label)
    rows = rows.rename({"predicted_sense": "prediction", "weight": "tag_weight"})
    if column == "sense_group":
        if has_other_inventory:
            raise PrepdbError(f"The senses of the label set {label_set} have no groups. Use --of sense.")
        rows = rows.with_columns(pl.col("label", "prediction").replace(groups_by_sense))

    populations = _select_populations(rows, label_set)
    sample_rows = rows.join(populations, on=_POPULATION_KEY)
    items = pl.concat([estimates.select("preposition", "item"), sample_rows.select("preposition", item="label")])
    if has_other_inventory:  # The tags then say nothing about the groups that remain uncorrected.
        items = sample_rows.select("preposition", item="label")
        estimates = estimates.with_columns(pl.lit(None, pl.Float64).alias(name) for name in _INTERVAL_COLUMNS)
    population_items = populations.join(items.drop_nulls().unique(), on="preposition")
    merged_estimates = connection.fetch_frame(
        get_statement("sense_shares.merge_corrections"),
        tag_estimates=estimates,
        corrections=correct_shares(connection, sample_rows, population_items),
        populations=populations.select("population", *_POPULATION_KEY),
    )
    _log_labels_to_halve(merged_estimates.join(populations.select(*_POPULATION_KEY, "frequency"), on=_POPULATION_KEY))
    return merged_estimates


def _select_populations(rows: pl.DataFrame, label_set: str) -> pl.DataFrame:
    """Return the groups that can be corrected, numbered as `population`. Log the others, or raise if there is none."""
    label_weight, tag_weight = pl.col("label_weight"), pl.col("tag_weight")
    populations = (
        rows.group_by(_POPULATION_KEY)
        .agg(
            frequency=tag_weight.sum(),
            label_size=(label_weight.sum() ** 2 / (label_weight**2).sum()).fill_nan(0),
            uncovered_share=tag_weight.filter(~pl.col("is_covered")).sum() / tag_weight.sum(),
        )
        .filter(pl.col("frequency") > 0)
        .sort(_POPULATION_KEY)
        .with_row_index("population")
    )
    is_covered = pl.col("uncovered_share") <= _MAX_UNCOVERED_SHARE
    has_enough_labels = pl.col("label_size").round(6) >= pl.col("frequency").clip(upper_bound=_MIN_LABELS)
    problems = []
    if len(groups := populations.filter(~is_covered)):
        uncovered_share = groups["uncovered_share"].to_numpy().mean()
        problems.append(
            f"The labelled samples of {label_set} were not drawn from all of {_list_groups(groups)}: "
            f"{uncovered_share:.0%} of the occurrences lay outside them, or were added since."
        )
    if len(groups := populations.filter(is_covered & ~has_enough_labels)):
        problems.append(f"{label_set} has fewer than {_MIN_LABELS} random labels for {_list_groups(groups)}.")
    command = _format_sample_command(populations.filter(~(is_covered & has_enough_labels)))
    remedy = f"Add a sample of them, with --by or --corpus as needed: {command}"
    correctable_populations = populations.filter(is_covered & has_enough_labels)
    if correctable_populations.is_empty():
        raise PrepdbError(" ".join([*problems, remedy]))
    if problems:
        logger.info(" ".join([*problems, "Those shares are from tags alone.", remedy]))
    return correctable_populations


def _log_labels_to_halve(estimates: pl.DataFrame) -> None:
    """Log how many more labels would halve the widest interval of the corrected groups with most `frequency`."""
    rows = (
        estimates.with_columns(width=pl.col("high") - pl.col("low"))
        .sort("frequency", "width", "item", descending=[True, True, False])
        .unique(_POPULATION_KEY, keep="first", maintain_order=True)
    )
    for row in rows.head(_MAX_LISTED_GROUPS).iter_rows(named=True):
        subject = (
            f"{_describe_group(row['preposition'], row['group_name'])} is corrected with {row['labels']:,} labels."
        )
        additional_count = row["labels_to_halve"]
        message = f"{subject} About {additional_count:,} more labels would halve the width of its widest interval"
        if row["labels"] + additional_count > row["frequency"]:
            message += f", but it has only {row['frequency']:,.0f} occurrences"
        logger.info(f"{message}.")


def _format_sample_command(rows: pl.DataFrame) -> str:
    """Return the command that samples the prepositions of `rows`."""
    prepositions = [name for name in rows["preposition"].unique().sort() if name != POOLED_PREPOSITIONS]
    return shlex.join(["prepdb", "labels", "sample", "STORE", *prepositions, "--sample", "100", "-o", "FILE.xlsx"])


def _list_groups(populations: pl.DataFrame) -> str:
    names = [_describe_group(*key) for key in populations.head(_MAX_LISTED_GROUPS).select(_POPULATION_KEY).rows()]
    omitted_count = len(populations) - len(names)
    return ", ".join(names) + (f" and {omitted_count:,} more" if omitted_count else "")


def _describe_group(preposition: str, group_name: object) -> str:
    """Return a phrase such as "at (reviews)". `group_name` is a list or a struct if there are several keys."""
    if isinstance(group_name, dict):
        group_name = list(group_name.values())
    values = group_name if isinstance(group_name, list) else [group_name]
    return f"{preposition} ({', '.join(map(str, values))})" if values else preposition
