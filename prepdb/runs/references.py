"""Resolution of the arguments of `compare_runs`, such as `12`, `nmf/window` or a result, to stored runs."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import polars as pl

from prepdb.common.errors import PrepdbError, create_unknown_name_error
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import DEFAULT_FEATURES, EXTERNAL_FEATURES

BASELINE_NAMES = ("frequency", "frequency_tuned", "one_cluster")
MAX_LISTED_APPROACHES = 12

_NUMBER_LIST_PATTERN = re.compile(r"\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*")
_SWEEP_COLUMNS = ("k", "grid", "seed")  # The runs of one approach may differ in these.

type RunRecord = dict[str, Any]  # This is a row of the statement `comparison.run_records`.


class _ApproachKey(NamedTuple):
    words: tuple[str, ...]
    prepositions: frozenset[str]


@dataclass(frozen=True)
class RunGroup:
    """One side of a comparison: stored runs, or the baseline `text` if `records` is empty.

    Attributes
    ----------
    text : str
        The user's reference, for messages.
    softening : str or None
        If it is not None, only the threshold settings of this softening are candidates.
    settings : tuple of str
        The words of the form NAME=VALUE in `text`, which the label repeats.
    is_named : bool
        Whether the runs were selected by name, and must therefore belong to one approach.
    """

    text: str
    records: Sequence[RunRecord] = ()
    softening: str | None = None
    settings: tuple[str, ...] = ()
    is_named: bool = False

    def list_values(self, column: str) -> list[Any]:
        """Return the distinct values of `column`, in the order of `records`."""
        values = []
        for record in self.records:
            if record[column] not in values:
                values.append(record[column])
        return values

    def prefer_records(self, predicate: Callable[[RunRecord], bool]) -> Self:
        """Keep the records that satisfy `predicate`, or all of them if none does."""
        return replace(self, records=list(filter(predicate, self.records)) or self.records)

    def prefer_value(self, column: str, value: object) -> Self:
        return self.prefer_records(lambda record: record[column] == value)

    def format_label(self, *, with_corpora: bool = False) -> str:
        """Return a label such as `nmf/nouns-dep (runs 206-241)`."""
        if not self.records:
            return self.text
        words = [self.list_values("kind" if _is_sense_run(self.records[0]) else "method")]
        if not any(map(_is_sense_run, self.records)) and self.list_values("features") != [EXTERNAL_FEATURES]:
            words.append(self.list_values("features"))
        if with_corpora:
            words.append(["+".join(corpora) for corpora in self.list_values("corpora")])
        name = "/".join(
            filter(None, [*(values[0] for values in words if len(values) == 1), self.softening, *self.settings])
        )
        staleness = ", stale" if True in self.list_values("stale") else ""
        return f"{name or 'best'} ({_format_runs(self.records)}{staleness})"


def resolve_references(
    records: Sequence[RunRecord], references: tuple[object, object], corpora: Sequence[str] = ()
) -> tuple[RunGroup, RunGroup]:
    """Return the runs among `records` that each of `references` means. Names match only runs on `corpora`, if given.

    Raise PrepdbError if a reference is unknown or ambiguous.
    """
    if not records:
        raise PrepdbError("The store has no runs to compare. Create some with: prepdb cluster STORE -k 5-20")
    first, second = (_match_reference(records, reference, corpora) for reference in references)
    if not first.records and not second.records:
        raise PrepdbError(f"{first.text} and {second.text} are both baselines. Name a run or a method for one of them.")
    return _select_approach(first, second), _select_approach(second, first)


def _match_reference(records: Sequence[RunRecord], reference: object, corpora: Sequence[str]) -> RunGroup:
    if isinstance(reference, str):
        return _match_text(records, reference.strip(), corpora)
    if isinstance(reference, list | tuple) and reference and all(isinstance(word, str) for word in reference):
        return _match_words(records, "/".join(reference), reference, corpora)
    run_numbers = _extract_run_numbers(reference)
    stored_numbers = {record["run"] for record in records}
    if missing_numbers := run_numbers - stored_numbers:
        raise _create_missing_run_error(min(missing_numbers))
    selected = [record for record in records if record["run"] in run_numbers]
    return RunGroup(_format_runs(selected), selected)


def _extract_run_numbers(reference: object) -> set[int]:
    """Return the run numbers of a number, a sequence of numbers, a frame with the column `run`, or a result."""
    value: Any = getattr(reference, "runs", reference)
    value = value["run"] if isinstance(value, pl.DataFrame) and "run" in value.columns else getattr(value, "run", value)
    numbers = list(value) if isinstance(value, Iterable) else [value]
    if not numbers or not all(isinstance(number, Integral) and not isinstance(number, bool) for number in numbers):
        raise PrepdbError(
            f"This {type(reference).__name__} names no runs. Pass a run number, a list of run numbers, a name such as "
            "'nmf/nouns-dep', or the result of cluster, add_clustering, classify or tag."
        )
    return set(map(int, numbers))


def _match_text(records: Sequence[RunRecord], text: str, corpora: Sequence[str]) -> RunGroup:
    # A name that the user has chosen takes precedence, and may contain separators.
    if any(text in (record["method"], record["study"]) for record in records):
        return _match_words(records, text, [text], corpora)
    if text in BASELINE_NAMES:
        return RunGroup(text)
    known_words = _list_known_words(records)
    words = [
        word
        for component in map(str.strip, text.split("/"))
        for word in ([component] if component in known_words else re.split(r"[\s:]+", component))
    ]
    return _match_words(records, text, words, corpora)


def _match_words(records: Sequence[RunRecord], text: str, words: Sequence[str], corpora: Sequence[str]) -> RunGroup:
    """Return the runs that match all of `words`."""
    group = RunGroup(text, records, settings=tuple(word for word in words if "=" in word), is_named=True)
    known_words = _list_known_words(records)
    for word in words:
        # Only after the first word can digits be a name, such as that of a subcorpus named 2020.
        if _NUMBER_LIST_PATTERN.fullmatch(word) and (word == words[0] or word not in known_words):
            group = replace(group, records=_match_numbers(group.records, word), is_named=False)
            continue
        if word not in known_words:
            names = [*BASELINE_NAMES, *(name for name in known_words if "=" in word or "=" not in name)]
            raise create_unknown_name_error("method, study, feature set or setting named", word, names)
        group = replace(group, records=[record for record in group.records if word in _list_words(record)])
        # A method of the user's may have the name of a softening.
        if all(word in (record["softenings"] or ()) and word != record["method"] for record in group.records):
            group = replace(group, softening=word)
    if corpora and group.is_named:
        group = replace(group, records=[record for record in group.records if record["corpora"] == sorted(corpora)])
    if not group.records:
        scope = f" on {'+'.join(corpora)}" if corpora else ""
        raise PrepdbError(f"No run{scope} matches all of '{text}'. List the runs with: prepdb sql STORE 'FROM runs'")
    return group


def _match_numbers(records: Sequence[RunRecord], number_list: str) -> list[RunRecord]:
    """Return the records in a `number_list` such as `3,10-12`. A range may have gaps, but must contain a run."""
    selected: dict[int, RunRecord] = {}
    for item in number_list.split(","):
        bounds = list(map(int, item.split("-")))
        matches = {record["run"]: record for record in records if bounds[0] <= record["run"] <= bounds[-1]}
        if not matches:
            raise _create_missing_run_error(item)
        selected |= matches
    return list(selected.values())


def _create_missing_run_error(number: int | str) -> PrepdbError:
    return PrepdbError(f"There is no run {number}. List the runs with: prepdb sql STORE 'FROM runs'")


def _list_approach_words(record: RunRecord) -> list[str]:
    """Return the words that `record` shares with all runs of its approach."""
    parameters = json.loads(record["parameters"])
    estimator_parameters = parameters.pop("parameters", {})
    settings = {"top": record["top"], **parameters, **estimator_parameters}
    words = [record["method"], record["features"], record["weighting"], "+".join(record["corpora"])]
    return [*filter(None, words), *(f"{name}={value}" for name, value in settings.items())]


def _list_words(record: RunRecord) -> list[str]:
    """Return the words that select `record`."""
    sweep_words = (f"{column}={record[column]}" for column in _SWEEP_COLUMNS if record[column] is not None)
    return [*_list_approach_words(record), record["study"], *sweep_words, *(record["softenings"] or ())]


def _get_approach_key(record: RunRecord) -> _ApproachKey:
    return _ApproachKey(tuple(_list_approach_words(record)), frozenset(record["prepositions"]))


def _list_known_words(records: Sequence[RunRecord]) -> dict[str, None]:
    """Return the words of all `records` as an ordered set, with the methods first."""
    methods = [record["study" if _is_sense_run(record) else "method"] for record in records]
    return dict.fromkeys([*methods, *(word for record in records for word in _list_words(record))])


def _select_approach(group: RunGroup, opponent: RunGroup) -> RunGroup:
    """Narrow a named `group` to the current runs of one approach. What its name omits is taken from `opponent`."""
    if not group.is_named:
        return group
    group = group.prefer_value("stale", False)
    if group.records[0]["stale"]:
        raise PrepdbError(
            f"The runs of '{group.text}' are stale: their corpus or features have changed since. Repeat their "
            f"command, or compare them as they are by number: {_format_runs(group.records)}."
        )
    opponent = opponent.prefer_value("stale", False)
    opponent_approaches = set(map(_get_approach_key, opponent.records))
    # In `nmf` against `nmf/window`, the more general name must not mean the approach of the other.
    if opponent.is_named and opponent_approaches < set(map(_get_approach_key, group.records)):
        group = group.prefer_records(lambda record: _get_approach_key(record) not in opponent_approaches)
    for column in ("corpora", "features"):
        if len(values := opponent.list_values(column)) == 1:
            group = group.prefer_value(column, values[0])
    if len(group.list_values("method")) == 1:
        group = group.prefer_value("features", DEFAULT_FEATURES)
    group = _drop_superseded_runs(group)
    _validate_single_approach(group)
    return group


def _drop_superseded_runs(group: RunGroup) -> RunGroup:
    """Keep the most recently requested version of each method, and only the latest run of `classify` or `tag`."""
    latest_records: dict[tuple[Any, ...], RunRecord] = {}
    records = []
    for record in group.records:
        key = (record["kind" if _is_sense_run(record) else "method"], record["features"], *record["corpora"])
        latest = latest_records.setdefault(key, record)
        column = "run" if _is_sense_run(record) else "method_version"
        if record[column] == latest[column]:
            records.append(record)
    return replace(group, records=records)


def _validate_single_approach(group: RunGroup) -> None:
    """Raise PrepdbError unless the runs of `group` differ only in k, grid and seed."""
    records_by_approach = defaultdict(list)
    for record in sorted(group.records, key=lambda record: record["run"]):
        records_by_approach[_get_approach_key(record)].append(record)
    if len(records_by_approach) == 1:
        return
    shared_words = set.intersection(*(set(key.words) for key in records_by_approach))
    do_rows_differ = len({key.prepositions for key in records_by_approach}) > 1
    lines = []
    for key, records in records_by_approach.items():
        name = "/".join(word for word in key.words if word not in shared_words) or group.text
        rows = f", on {len(key.prepositions)} prepositions" if do_rows_differ else ""
        lines.append(f"  {_format_runs(records)}: {name}{rows}")
    if len(lines) > MAX_LISTED_APPROACHES:
        lines[MAX_LISTED_APPROACHES:] = ["  …"]
    raise PrepdbError(
        f"'{group.text}' matches {len(records_by_approach)} approaches. Give the run numbers of one, or add what "
        f"distinguishes it after a slash, as in nmf/nouns-dep/ppmi:\n{'\n'.join(lines)}"
    )


def _is_sense_run(record: RunRecord) -> bool:
    return bool(record["kind"] != RunKind.CLUSTERING)


def _format_runs(records: Sequence[RunRecord]) -> str:
    """Return a phrase such as `run 3` or `runs 3,10-12`."""
    ranges: list[list[int]] = []
    for number in sorted(record["run"] for record in records):
        if ranges and ranges[-1][-1] == number - 1:
            ranges[-1][1:] = [number]
        else:
            ranges.append([number])
    noun = "run" if len(records) == 1 else "runs"
    return f"{noun} {','.join('-'.join(map(str, bounds)) for bounds in ranges)}"
