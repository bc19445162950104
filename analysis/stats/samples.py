"""A score as the mean of a sample of folds, seeds or examples: its interval, and its test against another.

The tests on one dataset and the gate both choose their test here.
"""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from .estimates import (
    UNBOUNDED,
    Bounds,
    Estimate,
    Noise,
    combined,
    effective_number,
    exp_or_largest,
    grouped_noise,
    mean_noise,
    p_above,
    t_interval,
    wilson_interval,
)
from .paired import McNemar, sign_test

Kind = Literal["amounts", "ones and zeros", "placements"]  # the last are the shares of an area under a ROC curve

_LARGE_CLASS = 30


@dataclass(frozen=True)
class Sample:
    values: np.ndarray
    key: Hashable = None  # two samples with the same key are paired, value by value
    kind: Kind = "amounts"
    unit: str = ""
    clusters: np.ndarray | None = None  # codes from 0, where values are not independent
    test_to_train: float = 0  # for folds, whose training sets overlap
    bounds: Bounds = UNBOUNDED  # of the score
    # For a score that rests on a rare class: how many coin tosses the examples are worth at most, and by how much one
    # example can move the score.
    most_tosses: float = math.inf
    step: float = 0
    rare_class: float = math.inf  # the number of examples in the smallest class

    @classmethod
    def of_repeats(
        cls, scores: Mapping[str, float], unit: str = "", test_to_train: float = 0, bounds: Bounds = UNBOUNDED
    ) -> Self:
        """Repeats are paired by their names. Those called #1, #2 and so on are only numbered, and pair with nothing."""
        names = tuple(sorted(scores))
        key = None if any(name.startswith("#") for name in names) else names
        return cls(
            np.array([scores[name] for name in names]), key, unit=unit, test_to_train=test_to_train, bounds=bounds
        )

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
        mean, noise, (low, high) = self.mean, self.noise_of(self.values), self.bounds
        if self.unit in ("example", "group"):
            if math.isfinite(high - low):
                return self._within_bounds(noise, alpha)
            if math.isfinite(low) or math.isfinite(high):
                return _beyond_one_bound(mean, noise, alpha, self.unit, low if math.isfinite(low) else high)
        return t_interval(mean, noise, alpha, self.unit, self.bounds)

    def _within_bounds(self, noise: Noise, alpha: float) -> Estimate:
        """Wilson's interval, for as many coin tosses as would give this noise."""
        low, high = self.bounds
        share, n = min(1.0, max(0.0, (self.mean - low) / (high - low))), len(self.values)
        tosses = effective_number(share, noise.error / (high - low), without_noise=noise.df + 1)
        if self.kind == "ones and zeros":
            tosses = n if self.clusters is None else min(tosses, n)
        if self.clusters is None and (self.kind != "amounts" or self.step):
            noise = noise._replace(df=math.inf)  # the spread of a count follows from its mean
        interval = wilson_interval(share, min(tosses, self.most_tosses), noise, alpha, self.unit)
        return interval.mapped(lambda end: low + (high - low) * end).around(self.mean)


def _beyond_one_bound(mean: float, noise: Noise, alpha: float, unit: str, bound: float) -> Estimate:
    """Student's interval of the logarithm of the distance from the bound, which it can then never reach."""
    distance = mean - bound
    if not distance or not noise.shows_beside(mean):
        return Estimate(mean, unit=unit)
    logarithm = t_interval(0, Noise(noise.error / abs(distance), noise.df), alpha, unit)
    return logarithm.mapped(lambda end: bound + distance * exp_or_largest(end)).around(mean)


@dataclass(frozen=True)
class Contrast:
    """The first sample's mean less the second's."""

    difference: float
    noise: Noise
    is_paired: bool
    n_units: int
    mcnemar: McNemar | None = None  # where the exact test applies

    @property
    def p(self) -> float:
        """Two-sided."""
        if self.mcnemar:
            return self.mcnemar.p
        if self.difference and not self.noise.shows_beside(self.difference):
            return sign_test(self.n_units, 0)  # every unit shows the same difference, and nothing says how it varies
        return 2 * float(p_above(abs(self.difference), *self.noise))


def contrast(first: Sample, second: Sample) -> Contrast:
    """By a paired test if the samples line up, and otherwise by Welch's."""
    difference = 0.0 if math.isclose(first.mean, second.mean, rel_tol=1e-12) else first.mean - second.mean
    noises = [side.noise_of(side.values) for side in (first, second)]
    is_paired = first.key is not None and first.key == second.key
    noise = first.noise_of(first.values - second.values) if is_paired else combined(noises)
    if is_paired and first.is_normal:
        noise = noise._replace(df=math.inf)
    if first.kind == "placements":  # their spread is known only as well as the smaller class shows it
        noise = noise._replace(df=min(noise.df, first.rare_class - 1 if first.rare_class < _LARGE_CLASS else math.inf))
    # Where few examples tell two methods apart, their spread is too small by chance. One more example in favour of
    # each mends that (Bonett and Price, Journal of Educational and Behavioral Statistics 2012).
    noise = noise._replace(error=math.hypot(noise.error, first.step, second.step))
    has_exact_test = is_paired and first.is_normal and first.kind == "ones and zeros"
    mcnemar = McNemar.of(first.values, second.values) if has_exact_test else None
    return Contrast(difference, noise, is_paired, int(min(side.df for side in noises)) + 1, mcnemar)
