"""What a user may say about results. The names are those of the command line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from typing import Any, Literal, Self, TypedDict

from ...data.files import InputError, did_you_mean, listing
from ...data.user_metrics import ScoreFunction, function_name
from ..model import Cure

Conditions = dict[str, tuple[str, ...]]  # for each column, the values that match

_CHOICES = {
    "layout": ("auto", "wide", "long", "transposed", "predictions"),
    "duplicates": ("error", "mean", "first", "last"),
    "decimal": (None, ".", ","),
}
_COLUMNS = ("dataset_column", "method_column", "repeat_column", "id_column", "prediction_column", "correct_column")
_LISTS = (*_COLUMNS, "score_column", "slice_column", "exclude", "keep", "percent")
_TEXTS = ("metric", "time", "family_column", "truth_column", "cluster_column", "positive", "sheet")
_STRUCTURE = (*_COLUMNS, "score_column", "truth_column", "positive", "layout", "decimal", "file_names")


_Names = str | Sequence[str] | None
_GivenConditions = str | Sequence[str] | Mapping[str, Any] | None  # 'COLUMN=VALUE', a list of such, or a mapping


class ReadingOptions(TypedDict, total=False):
    """The keywords for reading results, which every public function takes. `bagbench inspect --help` explains them."""

    metric: str | ScoreFunction | None
    lower_is_better: bool | None
    higher_is_better: bool | None
    lower_is_better_where: _GivenConditions
    time: str | None
    dataset_column: _Names
    method_column: _Names
    repeat_column: _Names
    repeat_columns: _Names
    id_column: _Names
    truth_column: str | None
    prediction_column: _Names
    correct_column: _Names
    score_column: _Names
    cluster_column: str | None
    slice_column: _Names
    positive: str | int | None
    family_column: str | None
    file_names: str | None
    layout: Literal["auto", "wide", "long", "transposed", "predictions"] | None
    duplicates: Literal["error", "mean", "first", "last"] | None
    where: _GivenConditions
    exclude: _Names
    keep: _Names
    percent: _Names
    sheet: str | int | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    spec: str | PathLike[str] | None


@dataclass(frozen=True)
class TableOptions:
    """The same options, checked and each in one form."""

    metric: str | None = None
    metric_function: ScoreFunction | None = None
    lower_is_better: bool | None = None
    lower_is_better_where: Conditions = field(default_factory=dict)
    time: str | None = None
    dataset_column: tuple[str, ...] = ()
    method_column: tuple[str, ...] = ()
    repeat_column: tuple[str, ...] = ()
    id_column: tuple[str, ...] = ()
    truth_column: str | None = None
    prediction_column: tuple[str, ...] = ()
    correct_column: tuple[str, ...] = ()
    score_column: tuple[str, ...] = ()
    cluster_column: str | None = None
    slice_column: tuple[str, ...] = ()
    positive: str | None = None
    family_column: str | None = None
    file_names: str | None = None
    layout: str = "auto"
    duplicates: str = "error"
    where: Conditions = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    percent: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    spec: str | PathLike[str] | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], others: Iterable[str] = ()) -> Self:
        """From keywords, in which one name may stand for a list. `others` are the caller's own options."""
        options = {name: value for name, value in given.items() if value is not None}
        if "repeat_columns" in options:  # another name for it
            options["repeat_column"] = _names(options.get("repeat_column", ())) + _names(options.pop("repeat_columns"))
        if "higher_is_better" in options:
            lower = not options.pop("higher_is_better")
            if options.setdefault("lower_is_better", lower) != lower:
                raise InputError("lower_is_better and higher_is_better contradict each other. Give one of them.")
        known = [option.name for option in fields(cls)]
        for name in given.keys() - ReadingOptions.__optional_keys__:
            raise TypeError(f"There is no option '{name}'.{did_you_mean(name, [*known, *others])}")
        if callable(function := options.get("metric")):
            options |= {"metric": function_name(function), "metric_function": function}
        return cls(**{name: _in_one_form(name, value) for name, value in options.items()})

    def with_cure(self, cure: Cure) -> Self:
        """As if the cure's options were added to the end of the command."""
        options = self
        for name, value in cure.options:
            if name in _LISTS:
                changes = {name: _names([*getattr(options, name), value])}
            elif name.endswith("where"):
                given = [f"{column}={one}" for column, wanted in getattr(options, name).items() for one in wanted]
                changes = {name: _conditions([*given, value], flag(name))}
            else:
                changes = {"lower_is_better": False} if name == "higher_is_better" else {name: value}
            options = replace(options, **changes)
        return options

    @property
    def structure_given(self) -> list[str]:
        """The options in use that say how a table is laid out."""
        return [name for name in _STRUCTURE if getattr(self, name) not in (None, (), "auto")]


def _in_one_form(name: str, value: Any) -> Any:
    if name in _LISTS:
        return _names(value)
    if name.endswith("where"):
        return _conditions(value, flag(name))
    if name in _CHOICES and value not in _CHOICES[name]:
        choices = listing(repr(choice) for choice in _CHOICES[name] if choice)
        raise InputError(f"{flag(name)} is '{value}'. Give one of: {choices}.")
    return str(value) if name in _TEXTS else value


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _names(value: Any) -> tuple[str, ...]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(dict.fromkeys(map(str, value))) if is_list else (str(value),)


def _conditions(value: Any, option: str) -> Conditions:
    if isinstance(value, Mapping):
        return {str(column): _names(wanted) for column, wanted in value.items()}
    conditions: Conditions = {}
    for condition in _names(value):
        column, equals, wanted = condition.partition("=")
        if not equals:
            raise InputError(f"{option} is '{condition}'. Write it as COLUMN=VALUE.")
        conditions[column] = (*conditions.get(column, ()), wanted)
    return conditions


def as_sources(given: Any) -> list[Any]:
    """A list is of sources, unless it holds the rows of one table."""
    is_list = isinstance(given, list | tuple) and not any(isinstance(source, dict | list) for source in given)
    return list(given) if is_list else [given]
