"""Intervals over datasets, from leaving out one unit at a time. A unit is a dataset, or a whole family of them.

Runs need no part here: their noise is already in the differences between the datasets' scores.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .estimates import UNBOUNDED, Bounds, Estimate, Noise, critical_t, effective_number, t_interval, wilson_interval
from .units import unit_sums


@dataclass(frozen=True)
class Jackknife:
    """A statistic for each of several methods."""

    values: np.ndarray
    without_each: np.ndarray  # units by methods
    sizes: np.ndarray  # of the units, in datasets
    without_families: "Jackknife | None" = None  # the same means, with each dataset as a unit
    kept_share: float = 1  # of the scores; a trimmed mean has the degrees of freedom of that share of the units

    @classmethod
    def of_means(cls, matrix: np.ndarray, units: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """Of each column's mean. `units` has a code for each row, and `weights` one number for each cell."""
        units = np.unique(units, return_inverse=True)[1]
        weights = np.ones(matrix.shape) if weights is None else weights
        sums, counts = unit_sums(matrix * weights, units), unit_sums(weights, units)
        with np.errstate(divide="ignore", invalid="ignore"):  # a single unit leaves nothing
            without_each = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts)
        without_families = cls.of_means(matrix, np.arange(len(units)), weights) if len(sums) < len(units) else None
        return cls(sums.sum(axis=0) / counts.sum(axis=0), without_each, np.bincount(units), without_families)

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt((len(self.sizes) - 1) * self.without_each.var(axis=0))

    @property
    def df(self) -> float:
        """From Kish's effective number of units, which is smaller where a few families hold most of the datasets."""
        effective = float(self.sizes.sum() ** 2 / (self.sizes**2).sum())
        return max(1.0, min(effective, self.kept_share * len(self.sizes)) - 1)

    @property
    def unit(self) -> str:
        return "dataset" if self.sizes.max() == 1 else "family"

    def without_intervals(self) -> list[Estimate]:
        return [Estimate(value, unit=self.unit) for value in self.values.tolist()]

    def t_intervals(self, alpha: float, bounds: Bounds = UNBOUNDED) -> list[Estimate]:
        if len(self.sizes) < 2:
            return self.without_intervals()
        return [t_interval(value, noise, alpha, self.unit, bounds) for value, noise in self._with_noise(alpha)]

    def share_intervals(self, alpha: float) -> list[Estimate]:
        """For a statistic from 0 to 1."""
        if len(self.sizes) < 2:
            return self.without_intervals()
        return [self._share_interval(share, noise, alpha) for share, noise in self._with_noise(alpha)]

    def _share_interval(self, share: float, noise: Noise, alpha: float) -> Estimate:
        share = min(1.0, max(0.0, share))
        return wilson_interval(share, effective_number(share, noise.error, len(self.sizes)), noise, alpha, self.unit)

    def _with_noise(self, alpha: float) -> list[tuple[float, Noise]]:
        errors = self.errors
        # A few families may agree by chance. Declaring them must not give a smaller margin than leaving them out.
        if single := self.without_families:
            least_margins = single.errors * critical_t(alpha / 2, single.df)
            errors = np.maximum(errors, least_margins / critical_t(alpha / 2, self.df))
        noises = [Noise(error, self.df) for error in errors.tolist()]
        return list(zip(self.values.tolist(), noises, strict=True))
