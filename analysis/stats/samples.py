"""A score as the mean of a sample of folds, seeds or examples: its interval, and its test against another.

The tests on one dataset and the gate both choose their test here.
"""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from .estimates import Estimate, Noise, combined, grouped_noise, mean_noise, p_above, t_interval, wilson_interval
from .paired import McNemar

Kind = Literal["amounts", "ones and zeros", "placements"]  # the last are the shares of an area under a ROC curve


@dataclass(frozen=True)
class Sample:
    values: np.ndarray
    key: Hashable = None  # two samples with the same key are paired, value by value
    kind: Kind = "amounts"
    unit: str = ""
    clusters: np.ndarray | None = None  # codes from 0, where values are not independent
    test_to_train: float = 0  # for folds, whose training sets overlap

    @classmethod
    def of_repeats(cls, scores: Mapping[str, float], unit: str = "", test_to_train: float = 0) -> Self:
        """Repeats are paired by their names. Those called #1, #2 and so on are only numbered, and pair with nothing."""
        names = tuple(sorted(scores))
        key = None if any(name.startswith("#") for name in names) else names
        return cls(np.array([scores[name] for name in names]), key, unit=unit, test_to_train=test_to_train)

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    def noise_of(self, values: np.ndarray) -> Noise:
        """Of the mean of values that line up with this sample's."""
        if self.clusters is not None:
            return grouped_noise(values, self.clusters)
        return mean_noise(values, self.test_to_train)

    @property
    def is_normal(self) -> bool:
        return self.kind != "amounts" and self.clusters is None

    def estimate(self, alpha: float) -> Estimate:
        mean, noise, n = self.mean, self.noise_of(self.values), len(self.values)
        if self.is_normal:
            noise = noise._replace(df=math.inf)
        if self.kind != "ones and zeros":
            return t_interval(mean, noise, alpha, self.unit)
        if self.clusters is not None:
            # As many independent examples as would give this error (Korn and Graubard, Survey Methodology 1998).
            n = min(mean * (1 - mean) / noise.error**2, n) if noise.error > 1e-12 else noise.df + 1
        return wilson_interval(mean, n, noise, alpha, self.unit)


@dataclass(frozen=True)
class Contrast:
    """The first sample's mean less the second's."""

    difference: float
    noise: Noise
    is_paired: bool
    mcnemar: McNemar | None = None  # where the exact test applies

    @property
    def p(self) -> float:
        """Two-sided."""
        return self.mcnemar.p if self.mcnemar else 2 * float(p_above(abs(self.difference), *self.noise))


def contrast(first: Sample, second: Sample) -> Contrast:
    """By a paired test if the samples line up, and otherwise by Welch's."""
    difference = 0.0 if math.isclose(first.mean, second.mean, rel_tol=1e-12) else first.mean - second.mean
    if first.key is None or first.key != second.key:
        return Contrast(difference, combined([side.noise_of(side.values) for side in (first, second)]), False)
    noise = first.noise_of(first.values - second.values)
    if not first.is_normal:
        return Contrast(difference, noise, True)
    mcnemar = McNemar.of(first.values, second.values) if first.kind == "ones and zeros" else None
    return Contrast(difference, noise._replace(df=math.inf), True, mcnemar)
