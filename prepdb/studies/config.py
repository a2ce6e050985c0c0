"""Construction of a `Study` from a TOML file or from the arguments of `Database.cluster`."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from prepdb.clustering.layouts import Shape
from prepdb.clustering.method import Method
from prepdb.clustering.registry import METHODS
from prepdb.common.errors import PrepdbError, create_unknown_name_error, validate_choice
from prepdb.corpus.selection import ensure_list
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import CLUSTER_COMMAND_STUDY, DEFAULT_FEATURES, DEFAULT_MEASURE
from prepdb.studies.config_schema import (
    STUDY_KEYS,
    SWEEP_KEYS,
    StudyConfig,
    SweepConfig,
    list_option_names,
    parse_method_options,
)
from prepdb.studies.method_arguments import NamedMethod, resolve_methods
from prepdb.studies.models import ClusterCountRange, Study, Sweep

BUNDLED_STUDIES = ("polysemy", "classification")
RESERVED_STUDY_NAMES = (CLUSTER_COMMAND_STUDY, RunKind.CLASSIFY, RunKind.TAG)
MAX_FILE_BYTES = 1 << 20


def read_study_file(
    name: str | os.PathLike[str], *, gold: str | Sequence[str] | None = None, cbow: bool = False
) -> Study:
    """Read the bundled study or the TOML file `name`.

    `gold` overrides the file's setting. If `cbow` is true, the last NMF sweep, if any, is repeated on CBOW vectors.
    """
    path = _resolve_study_path(name)
    settings = {"name": path.stem, **_read_toml(path)}
    try:
        study = _build_study(settings)
        _validate_study_name(study.name)
    except PrepdbError as error:
        raise PrepdbError(f"{path}: {error}") from None

    if gold_names := ensure_list(gold):
        study = replace(study, gold_names=gold_names)
        if name in BUNDLED_STUDIES and study.rows_from not in gold_names:
            study = replace(study, rows_from=None)
    nmf_sweeps = [sweep for sweep in study.sweeps if sweep.method == "nmf"]
    if cbow and nmf_sweeps:
        study = replace(study, sweeps=[*study.sweeps, replace(nmf_sweeps[-1], features="cbow")])
    return study


def build_cluster_study(arguments: Mapping[str, Any]) -> Study:
    """Return the study for the `arguments` of `Database.cluster`, in which `top=None` selects all features."""
    settings = {"name": CLUSTER_COMMAND_STUDY, **arguments}
    if "top" in settings:
        settings["top"] = settings["top"] or 0
    study = _build_study({key: value for key, value in settings.items() if value is not None})
    if study.name != CLUSTER_COMMAND_STUDY:
        _validate_study_name(study.name)
    return study


def _resolve_study_path(name: str | os.PathLike[str]) -> Path:
    if name in BUNDLED_STUDIES:
        return Path(__file__).with_name(f"{name}.toml")
    # Unlike os.path.expanduser, Path.expanduser raises RuntimeError for an unknown user.
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise PrepdbError(f"There is no file {path}. Name a TOML file, polysemy or classification.")
    raise create_unknown_name_error("study", str(name), [*BUNDLED_STUDIES, "FILE.toml"])


def _read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PrepdbError(f"{path} exceeds the limit of 1 MB for a study file. Name a TOML file of settings.")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise PrepdbError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise PrepdbError(
            f'{path} is not valid TOML: {error}. Strings and ranges require straight quotes: k = "5-40".'
        ) from None


def _validate_study_name(name: str) -> None:
    if name in RESERVED_STUDY_NAMES:
        raise PrepdbError(f'The name {name} is reserved for a command. Choose another, such as name = "mine".')


def _build_study(settings: Mapping[str, Any]) -> Study:
    """Validate `settings`. A sweep setting at the top level is the default for all sweeps."""
    config = StudyConfig.parse_settings(settings)
    sweep_defaults = {key: value for key, value in settings.items() if key not in STUDY_KEYS}
    sweeps: list[Sweep] = []
    for table in config.sweep or [{}]:
        for key in table:
            if key in STUDY_KEYS:
                raise PrepdbError(f"{key} is a setting of the whole study. Move it above the first [[sweep]].")
        sweeps += _expand_sweeps(sweep_defaults | table)
    return Study(
        name=config.name,
        sweeps=list(dict.fromkeys(sweeps)),
        gold_names=config.gold,
        rows_from=config.rows_from,
        prepositions=config.prepositions,
        measures=config.measures or [DEFAULT_MEASURE],
        repeat_count=config.repeats,
    )


def _expand_sweeps(settings: Mapping[str, Any]) -> list[Sweep]:
    """Return a sweep for each combination of the methods, feature sets, weightings and seeds in `settings`."""
    methods = resolve_methods(settings.get("method", []))
    _validate_keys(methods, settings)
    config = SweepConfig.parse_settings(settings)
    sweeps = []
    for name, method in methods:
        shapes = method.layout.parse_shapes(config.grid)
        k_ranges = _resolve_k_ranges(name, method, config, shapes)
        options = parse_method_options(method, settings)
        parameters = _encode_sweep_parameters(NamedMethod(name, method), config, options, has_k=bool(k_ranges))
        notes: tuple[str, ...] = ()
        if config.k and not method.accepts_k:
            notes = (f"{name} determines its number of clusters, so k does not apply to it.",)
        combinations = product(
            config.features or [DEFAULT_FEATURES],
            config.weighting or [method.default_weighting],
            config.seed or [method.default_seed],
        )
        sweeps += [
            Sweep(
                method=name,
                implementation=method,
                features=features,
                weighting=weighting,
                top=config.top or None,
                seed=seed,
                k_ranges=k_ranges,
                shapes=shapes,
                parameters=parameters,
                options=options,
                notes=notes,
            )
            for features, weighting, seed in combinations
        ]
    return sweeps


def _validate_keys(methods: Sequence[NamedMethod], settings: Mapping[str, Any]) -> None:
    """Raise PrepdbError if `methods` is empty, or if `settings` has a key that none of them accepts."""
    keys_by_method = [
        (name, [*method.layout.settings, *list_option_names(method)]) for name, method in (*METHODS.items(), *methods)
    ]
    known_keys = [*STUDY_KEYS, *SWEEP_KEYS, *(key for _, keys in keys_by_method for key in keys)]
    for key in settings:
        validate_choice("setting", key, known_keys)
    if not methods:
        raise PrepdbError(f"The method is missing. Choose from: {', '.join(METHODS)}.")
    names = [name for name, _ in methods]
    for key in settings:
        accepting_names = dict.fromkeys(name for name, keys in keys_by_method if key in keys)
        if accepting_names and accepting_names.keys().isdisjoint(names):
            raise PrepdbError(
                f"{key} applies only to {' and '.join(accepting_names)}, not to {' or '.join(names)}. Omit it."
            )


def _resolve_k_ranges(
    name: str, method: Method, config: SweepConfig, shapes: Sequence[Shape]
) -> tuple[ClusterCountRange, ...]:
    """Return the setting `k`, or else the sizes of `shapes`, or else the method's default, if it has one."""
    if not method.accepts_k:
        return ()
    default_counts = [shape.k for shape in shapes] or ([] if method.default_k is None else [method.default_k])
    k_ranges = config.k_ranges or tuple(ClusterCountRange(count, count) for count in default_counts)
    if not k_ranges and method.requires_k:
        raise PrepdbError("k is missing. Set a number of clusters, such as 17, or a range, such as 5-40.")
    if k_ranges and k_ranges[0].minimum < 2:
        raise PrepdbError(f"k must be 2 or more, but {name} is set to {method.default_k}. Set k, such as 17 or 5-40.")
    for shape in shapes:
        if not any(k_range.includes_count(shape.k) for k_range in k_ranges):
            raise PrepdbError(f"The grid {shape.grid} has {shape.k} units, which is not a value of k. Omit k.")
    return k_ranges


def _encode_sweep_parameters(
    named_method: NamedMethod, config: SweepConfig, options: Mapping[str, Any], *, has_k: bool
) -> str:
    """Return the JSON for `runs.parameters`. It is canonical, so that equal runs have equal fingerprints."""
    name, method = named_method
    parameters: dict[str, Any] = {}
    softenings = {
        validate_choice(f"softening of {name} named", softening, method.supported_softenings)
        for softening in config.softening
    }
    if softenings and softenings != set(method.default_softenings):
        parameters["softening"] = sorted(softenings)
    if config.thresholds:
        parameters["thresholds"] = sorted(set(config.thresholds))
    if not has_k:
        parameters["automatic_k"] = True
    return json.dumps({**parameters, **method.record_options(options)})
