"""The pydantic models for the settings of a study, and the translation of their validation errors.

The description of each field completes the error message "KEY must be ...". A validator that needs a more specific
message raises PrepdbError.
"""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    TypeAdapter,
    ValidationError,
    field_validator,
)

from prepdb.clustering.method import Method, OptionType
from prepdb.common.errors import PrepdbError, validate_choice
from prepdb.evaluation import MEASURES
from prepdb.features import resolve_weighting
from prepdb.studies.models import ClusterCountRange

DEFAULT_TOP = 10_000
DEFAULT_REPEATS = 5
MAX_REPEATS = 100
MAX_INTEGER = 2**31 - 1

_RANGE_PATTERN = re.compile(r"(\d{1,9})(?:\s*(?:-|–|\.\.)\s*(\d{1,9}|n))?")


def _convert_number(value: object) -> object:
    """Convert a number of another type, such as NumPy's, to int or float, which strict validation requires."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    return int(value) if isinstance(value, Integral) else float(value)


def _convert_to_list(value: object) -> list[object]:
    """Return the items of an iterable, or a list that contains only `value` if it is a scalar, string or table."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | dict) else [value]


def _split_names(texts: list[str]) -> list[str]:
    """Return the distinct non-empty names in `texts`, each of which may be a comma-separated list."""
    return list(dict.fromkeys(name.strip() for text in texts for name in text.split(",") if name.strip()))


type Integer = Annotated[int, BeforeValidator(_convert_number)]
type Number = Annotated[float, BeforeValidator(_convert_number)]
type NonNegativeInteger = Annotated[int, Field(ge=0, le=MAX_INTEGER), BeforeValidator(_convert_number)]
type RepeatCount = Annotated[int, Field(ge=0, le=MAX_REPEATS), BeforeValidator(_convert_number)]
type Threshold = Annotated[float, Field(gt=0, le=1), BeforeValidator(_convert_number)]
type OneOrMany[T] = Annotated[list[T], BeforeValidator(_convert_to_list)]
type Names = Annotated[OneOrMany[str], AfterValidator(_split_names)]

_NAMES_DESCRIPTION = "a name in quotes, or a list of them"


class ConfigModel(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    @classmethod
    def parse_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Validate the keys of `settings` that are fields of this model. Raise PrepdbError for the first bad value."""
        try:
            return cls.model_validate(dict(settings))
        except ValidationError as error:
            details = error.errors()[0]
            key = str(details["loc"][0])
            raise PrepdbError(f"{key} must be {cls.model_fields[key].description}, not {details['input']!r}.") from None


class StudyConfig(ConfigModel):
    """The settings that apply to a whole study."""

    name: str = Field(description="a name in quotes")
    gold: Names = Field(default=[], description=_NAMES_DESCRIPTION)
    rows_from: str | None = Field(default=None, description="a name in quotes")
    prepositions: Names = Field(default=[], description=_NAMES_DESCRIPTION)
    measures: Names = Field(default=[], description=_NAMES_DESCRIPTION)
    repeats: RepeatCount = Field(default=DEFAULT_REPEATS, description=f"a whole number between 0 and {MAX_REPEATS}")
    sweep: OneOrMany[dict[str, Any]] = Field(default=[], description="a table that starts with [[sweep]]")

    @field_validator("name")
    @classmethod
    def _validate_name(cls, name: str) -> str:
        if not name.strip():
            raise PrepdbError(f"name must not be empty, but is {name!r}. Set a name, or omit the setting.")
        return name

    @field_validator("measures")
    @classmethod
    def _validate_measures(cls, names: list[str]) -> list[str]:
        choices = [name for name, measure in MEASURES.items() if measure.is_selection_criterion]
        return [validate_choice("measure", name, choices) for name in names]


class SweepConfig(ConfigModel):
    """The settings of one [[sweep]] table, except for its methods and their options."""

    features: Names = Field(default=[], description=_NAMES_DESCRIPTION)
    weighting: Names = Field(default=[], description=_NAMES_DESCRIPTION)
    top: NonNegativeInteger = Field(
        default=DEFAULT_TOP, description=f"a whole number up to {MAX_INTEGER:,}, or 0 for all features"
    )
    k: OneOrMany[Integer | str] = Field(default=[], description="a whole number or a range such as 5-40")
    seed: OneOrMany[NonNegativeInteger] = Field(default=[], description=f"a whole number between 0 and {MAX_INTEGER:,}")
    softening: Names = Field(default=[], description=_NAMES_DESCRIPTION)
    thresholds: OneOrMany[Threshold] = Field(default=[], description="numbers above 0 and at most 1")
    grid: Names = Field(default=[], description='a grid in quotes, such as "8x2", or a list of them')

    @property
    def k_ranges(self) -> tuple[ClusterCountRange, ...]:
        return tuple(_parse_k_range(text.strip()) for value in self.k for text in str(value).split(","))

    @field_validator("weighting")
    @classmethod
    def _resolve_weightings(cls, names: list[str]) -> list[str]:
        return [resolve_weighting(name) for name in names]


STUDY_KEYS = tuple(StudyConfig.model_fields)
SWEEP_KEYS = ("method", *SweepConfig.model_fields)


def list_option_names(method: Method) -> list[str]:
    """Return the options of `method` that a study can set. A setting of the study hides an option of the same name."""
    return [name for name in method.options if name not in (*STUDY_KEYS, *SWEEP_KEYS)]


def parse_method_options(method: Method, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the validated options of `method` that `settings` contains."""
    options = {}
    for name in list_option_names(method):
        if name in settings:
            annotation, description = _get_option_schema(method.options[name])
            try:
                options[name] = TypeAdapter(annotation).validate_python(settings[name], strict=True)
            except ValidationError:
                raise PrepdbError(f"{name} must be {description}, not {settings[name]!r:.80}.") from None
    return options


def _get_option_schema(option_type: OptionType) -> tuple[Any, str]:
    """Return the annotation and the description of the values of `option_type`."""
    if isinstance(option_type, tuple):
        return Literal[option_type], f"one of {', '.join(option_type)}"
    if option_type is int:
        return Integer, "a whole number"
    if option_type is float:
        return Number, "a number"
    return Annotated[JsonValue, BeforeValidator(_convert_number)], "a number, a boolean, a string or a list of them"


def _parse_k_range(text: str) -> ClusterCountRange:
    match = _RANGE_PATTERN.fullmatch(text)
    if not match:
        raise PrepdbError(f"k must be a number such as 17 or a range such as 5-40 or 2-n, not '{text}'.")
    minimum = int(match[1])
    maximum = None if match[2] == "n" else int(match[2] or match[1])
    if minimum < 2:
        raise PrepdbError(f"k must be 2 or more, not '{text}'.")
    if maximum is not None and maximum < minimum:
        raise PrepdbError(f"A range of k must be ascending, such as 5-40, not '{text}'.")
    return ClusterCountRange(minimum, maximum)
