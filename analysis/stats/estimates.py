"""A value with its interval, and the noise from which Student's tests and intervals follow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from .paired import SMALLEST_P


class Noise(NamedTuple):
    error: float  # the standard error
    df: float  # degrees of freedom; infinite for a normal test


@dataclass(frozen=True)
class Estimate:
    """It unpacks as `value, low, high`. The ends are NaN where the evidence supports no interval."""

    value: float
    low: float = math.nan
    high: float = math.nan
    error: float = math.nan
    df: float = math.nan
    unit: str = ""  # what was counted as independent, such as "dataset" or "example"

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    def __iter__(self) -> Iterator[float]:
        return iter((self.value, self.low, self.high))

    def __len__(self) -> int:
        return 3

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def _asdict(self) -> dict[str, float]:
        return {"value": self.value, "low": self.low, "high": self.high}


def mean_noise(values: np.ndarray, test_to_train: float = 0) -> Noise:
    """`test_to_train` widens it for folds, whose training sets overlap (Nadeau and Bengio, Machine Learning 2003)."""
    n = len(values)
    return Noise(math.sqrt(values.var(ddof=1) * (1 / n + test_to_train)), n - 1)


def grouped_noise(values: np.ndarray, groups: np.ndarray) -> Noise:
    """Of a mean, by the jackknife that leaves out one group at a time. `groups` are codes from 0."""
    sums, sizes = np.bincount(groups, values), np.bincount(groups)
    without_each = (values.sum() - sums) / (len(values) - sizes)
    return Noise(math.sqrt((len(sizes) - 1) * without_each.var()), len(sizes) - 1)


def combined(parts: list[Noise]) -> Noise:
    """Of a difference of independent means, with Welch's degrees of freedom."""
    variance = sum(part.error**2 for part in parts)
    if not variance:
        return Noise(0, sum(part.df for part in parts))
    return Noise(math.sqrt(variance), 1 / sum((part.error**2 / variance) ** 2 / part.df for part in parts))


def p_above(differences: Any, errors: Any, df: Any) -> Any:
    """One-sided, that a true difference of 0 gives one this large. With no noise at all, any difference is certain."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(differences == 0, 0, np.divide(differences, errors))
    return np.maximum(stdtr(df, -t), SMALLEST_P)


def critical_t(level: Any, df: Any) -> Any:
    """One-sided."""
    return -stdtrit(np.minimum(df, 1e9), level)


def t_interval(value: float, noise: Noise, alpha: float, unit: str = "") -> Estimate:
    margin = float(critical_t(alpha / 2, noise.df)) * noise.error
    return Estimate(value, value - margin, value + margin, *noise, unit)


def wilson_interval(share: float, n: float, noise: Noise, alpha: float, unit: str = "") -> Estimate:
    """For a share that is as sure as one of `n` coin tosses. It stays within 0 and 1."""
    z = float(critical_t(alpha / 2, noise.df))
    centre, margin = share + z**2 / (2 * n), z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    return Estimate(share, (centre - margin) / (1 + z**2 / n), (centre + margin) / (1 + z**2 / n), *noise, unit)
