"""The gate's rules over many cells. Gains are shares of each cell's size; docs/gate.md has the measured error rates."""

import math

import numpy as np
from scipy.special import ndtri

from ..stats.estimates import critical_t
from ..stats.paired import wilcoxon
from ..stats.units import unit_codes, unit_means

DRIFT_SHARE = 0.8  # of alpha; the rest is for single cells
CELLS_SHARE_ALONE = 0.5  # where datasets are too few for drift; the rest is a margin, as reruns are not quite normal
POWER = 0.8  # what "probably" means
HEAVY_TAILS = 5  # the most degrees of freedom that noise between runs is given, as a rare run is far off
_UNSEEN_NOISE = 0.02  # that one other cell may hide by not changing
_BAD_DRAW = 0.16  # what an unlucky search has cost in the paper's protocol
_COLLAPSE_POINTS = 0.2
_COLLAPSE_RELATIVE = 1 / 3  # of the larger value: a loss that grows by half
COLLAPSE_DEVIATIONS = 6
_MEDIAN_TO_SD = 1.4826


def unit_gains(gains: np.ndarray, families: list[str]) -> np.ndarray:
    """Datasets that share their bags also share their luck, and count as one."""
    means = unit_means(gains, unit_codes(families))
    return np.where(np.abs(means) <= 1e-9, 0.0, means)


def drift_p(units: np.ndarray) -> float:
    """One-sided Wilcoxon p that a method got worse."""
    return wilcoxon(units, np.full(len(units), 1e-9)).p_first_worse


def detectable_drift(units: np.ndarray, level: float, least_noise: float) -> float:
    """The drop on every dataset that `drift_p` probably finds. With few units, all of them must fall."""
    n = len(units)
    if n < 2 or 2.0**-n >= level:
        return math.inf
    like_a_t_test = (critical_t(level, n - 1) + critical_t(1 - POWER, n - 1)) / math.sqrt(n * 3 / math.pi)
    all_fall = ndtri(POWER ** (1 / n)) if (n + 1) * 2.0**-n >= level else 0
    return float(max(units.std(ddof=1), least_noise) * max(like_a_t_test, all_fall))


def noise_of_other_cells(gains: np.ndarray, drops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each drop, a standard error and its degrees of freedom from one method's gains; NaN if no cell can tell.

    Cells that fell by half as much may share the fault, and do not count as noise.
    """
    ordered = np.sort(gains[np.isfinite(gains)])[::-1]
    counts = np.searchsorted(-ordered, drops / 2)
    squares = np.concatenate([[0], np.cumsum(ordered**2)])[counts]
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.where(counts > 0, np.sqrt((squares + _UNSEEN_NOISE**2) / counts), np.nan)
    return errors, np.clip(counts, 1, HEAVY_TAILS)


def collapse_threshold(gains: np.ndarray, has_points: bool) -> float:
    """The drop that noise cannot explain. Of two estimates of noise, drops inflate one and gains the other."""
    floor = _COLLAPSE_POINTS if has_points else _COLLAPSE_RELATIVE
    gains = gains[np.isfinite(gains)]
    if np.count_nonzero(gains >= 0) < 5:
        return floor
    noise = _MEDIAN_TO_SD * min(np.median(np.abs(gains - np.median(gains))), np.median(gains[gains >= 0]))
    return max(floor, COLLAPSE_DEVIATIONS * float(noise))


def is_past_a_bad_draw(wrong_before: np.ndarray, wrong_after: np.ndarray, level: float) -> bool:
    """Whether the drop's lower confidence bound is. On 100 bags, chance adds several points to a bad draw."""
    losses = wrong_after.astype(float) - wrong_before
    return bool(losses.mean() + ndtri(level) * losses.std() / np.sqrt(len(losses)) > _BAD_DRAW)
