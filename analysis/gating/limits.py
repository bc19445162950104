"""What a gate checks and how strictly: its options, and the file that may hold them."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...data.files import InputError, did_you_mean, listing, read_text
from ...data.files.run_format import first_fault

DEFAULT_ALPHA = 0.05
_RANGES = {
    "alpha": "a share between 0 and 1, such as 0.05",
    "allow_removed": "a share from 0 to 1, such as 0.01 for 1% of the examples",
    "max_drop": "a number of 0 or more",
    "min_drop": "a number of 0 or more",
    "must_detect": "a number above 0",
    "max_slowdown": "a ratio of 1 or more, such as 1.2 to allow 20% more time",
}


class Limits(BaseModel):
    """Drops are in the metric's units."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    max_drop: float | None = Field(default=None, ge=0)
    min_drop: float | None = Field(default=None, ge=0)
    must_detect: float | None = Field(default=None, gt=0)
    max_slowdown: float | None = Field(default=None, ge=1)


class MetricLimits(Limits):
    lower_is_better: bool | None = None


class CellLimits(Limits):
    """For the cells that match every name given."""

    metric: str | None = None
    dataset: str | None = None
    method: str | None = None


class Config(Limits):
    alpha: float = Field(default=DEFAULT_ALPHA, gt=0, lt=1)
    allow_removed: float = Field(default=0, ge=0, le=1)  # a share of the baseline's examples
    strict: bool = False
    metrics: dict[str, MetricLimits] = {}
    limits: list[CellLimits] = []

    @classmethod
    def load(cls, path: str | PathLike[str] | None) -> Self:
        if path is None:
            return cls()
        try:
            config = cls.model_validate(tomllib.loads(read_text(Path(path))))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path}: is not TOML ({error}). Correct it.") from None
        except ValidationError as error:
            raise InputError(f"{path}: {first_fault(error)}. docs/how-to/gate.md lists the keys.") from None
        for number, limits in enumerate(config.limits, 1):
            if limits.metric is not None and limits.metric not in config.metrics:
                raise InputError(f"{path}, limits {number}: add [metrics.{limits.metric}], or remove its `metric`.")
        return config

    def with_options(self, strict: bool = False, **options: float | None) -> Self:
        """An option replaces the file's value for all metrics, but not the limits of single datasets or methods."""
        given = {name: float(value) for name, value in options.items() if value is not None}
        metrics = {name: limits.model_dump(exclude=set(given)) for name, limits in self.metrics.items()}
        try:
            return self.model_validate(
                self.model_dump() | given | {"metrics": metrics, "strict": strict or self.strict}
            )
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise InputError(f"--{name.replace('_', '-')} is {given[name]:g}. Give {_RANGES[name]}.") from None

    def reading_options(self, options: Mapping[str, Any]) -> list[dict[str, Any]]:
        """For each metric to gate, the options to read it by. `--metric` chooses one."""
        if not self.metrics:
            return [dict(options)]
        has_direction = any(options.get(name) is not None for name in ("lower_is_better", "higher_is_better"))
        names = [options["metric"]] if options.get("metric") else list(self.metrics)
        if has_direction and len(names) > 1:
            raise InputError(
                "With several metrics, one option cannot say which way is better for all. "
                "Give each its `lower_is_better` in the file."
            )
        found = []
        for name in names:
            lower = self.metrics.get(name, MetricLimits()).lower_is_better
            found.append({**options, "metric": name} | ({} if has_direction else {"lower_is_better": lower}))
        return found


@dataclass(frozen=True)
class LimitTable:
    """One metric's limits, datasets by methods, with NaN where there is none."""

    max_drop: np.ndarray
    min_drop: np.ndarray
    must_detect: np.ndarray  # on that dataset alone
    max_slowdown: np.ndarray
    must_detect_in_method: np.ndarray  # by method, over all its datasets
    general: Limits
    exceptions: list[CellLimits]

    @classmethod
    def of(cls, config: Config, metric: str | None, datasets: list[str], methods: list[str]) -> Self:
        """Later limits replace earlier ones."""
        of_metric = config.metrics.get(metric or "", MetricLimits()).model_dump(exclude_none=True)
        general = Limits(**{name: of_metric.get(name, getattr(config, name)) for name in Limits.model_fields})
        tables = {name: np.full((len(datasets), len(methods)), value, float) for name, value in general}
        in_method = tables["must_detect"][0].copy()
        tables["must_detect"][:] = np.nan
        exceptions = [limits for limits in config.limits if limits.metric in (None, metric)]
        for limits in exceptions:
            rows, columns = _places("dataset", limits.dataset, datasets), _places("method", limits.method, methods)
            for name, value in limits.model_dump(include=set(tables), exclude_none=True).items():
                if name == "must_detect" and limits.dataset is None:
                    in_method[columns] = value
                else:
                    tables[name][rows, columns] = value
        return cls(**tables, must_detect_in_method=in_method, general=general, exceptions=exceptions)


def _places(kind: str, name: str | None, known: Sequence[str]) -> slice | int:
    if name is None:
        return slice(None)
    if name not in known:
        raise InputError(
            f"--config has limits for the {kind} '{name}', which the baseline lacks.{did_you_mean(name, known)} "
            f"Give one of: {listing(known, 20)}."
        )
    return known.index(name)
