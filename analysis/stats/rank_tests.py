"""Tests on a matrix of ranks, datasets by methods."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, ndtri

from .paired import SMALLEST_P

NEMENYI_BOUND = 1e-12  # the studentised range's tail is not accurate below this
RESAMPLES = 2000
_ROWS_AT_ONCE = 500


class Friedman(NamedTuple):
    chi2: float  # corrected for ties
    p: float
    chi2_uncorrected: float
    iman_davenport_f: float | None
    iman_davenport_p: float | None
    kendall_w: float


def is_unanimous(ranks: np.ndarray) -> bool:
    return bool((ranks == ranks[0]).all())


def friedman(ranks: np.ndarray) -> Friedman:
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    between, total = float((centred.sum(axis=0) ** 2).sum()), float((centred**2).sum())
    chi2, plain = (k - 1) * between / total if total else 0.0, 12 * between / (n * k * (k + 1))
    f = None if is_unanimous(ranks) else (n - 1) * plain / (n * (k - 1) - plain)
    f_p = None if f is None else max(float(fdtrc(k - 1, (k - 1) * (n - 1), f)), SMALLEST_P)
    return Friedman(chi2, max(float(chdtrc(k - 1, chi2)), SMALLEST_P), plain, f, f_p, chi2 / (n * (k - 1)))


def standard_error(n: int, k: int) -> float:
    """Of a difference of two mean ranks."""
    return math.sqrt(k * (k + 1) / (6 * n))


def nemenyi_p(z: np.ndarray, k: int) -> np.ndarray:
    """Of differences in mean rank among k methods, as multiples of their standard error.

    It is the chance that k standard normals span more than z√2. scipy.stats has that too, and takes a second to import.
    """
    distinct, of_each = np.unique(z, return_inverse=True)
    highest, step = np.linspace(-9, 11, 401, retstep=True)
    are_all_within = (ndtr(highest) - ndtr(highest - math.sqrt(2) * distinct[:, None])) ** (k - 1)
    density = k * np.exp(-(highest**2) / 2) / math.sqrt(2 * math.pi)
    return np.clip((ndtr(highest) ** (k - 1) - are_all_within) @ density * step, NEMENYI_BOUND, 1)[of_each]


@cache
def nemenyi_q(k: int, alpha: float) -> float:
    """By bisection."""
    low, high = 0.0, 20.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if nemenyi_p(np.array([middle]), k)[0] > alpha else (low, middle)
    return high


def bonferroni_dunn_q(k: int, alpha: float) -> float:
    return -float(ndtri(alpha / (2 * (k - 1))))


def z_test(z: Any) -> np.ndarray:
    return np.maximum(2 * ndtr(-np.abs(z)), SMALLEST_P)


def beats_in_rank(ranks: np.ndarray, level: float) -> np.ndarray:
    """Whether the row's method ranks better than the column's, by a two-sided test that is quick for millions of pairs.

    With d the differences in rank on the datasets that both have, z = Σd / √Σd².
    """
    is_present, known = (~np.isnan(ranks)).astype(float), np.nan_to_num(ranks)
    beats, least_z = np.empty((ranks.shape[1],) * 2, bool), -ndtri(level / 2)
    for start in range(0, len(beats), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        present_rows, known_rows = is_present[:, rows].T, known[:, rows].T
        sums = present_rows @ known - known_rows @ is_present
        squares = known_rows**2 @ is_present + present_rows @ known**2 - 2 * known_rows @ known
        beats[rows] = sums > least_z * np.sqrt(squares)
    return beats


def conover(ranks: np.ndarray) -> np.ndarray:
    """Unadjusted p-values. The datasets must not all agree, which would leave the test no error variance."""
    from scikit_posthocs import posthoc_conover_friedman

    return np.clip(posthoc_conover_friedman(ranks).to_numpy(), SMALLEST_P, 1)


def first_in_resamples(rank_sums: np.ndarray, seed: int) -> np.ndarray:
    """How often each method has the best mean rank when the rows, one for each unit, are drawn with replacement."""
    rank_sums, n = rank_sums[np.lexsort(rank_sums.T)], len(rank_sums)  # not even the datasets' names may matter
    rng = np.random.default_rng(seed)
    totals = np.array([np.bincount(rng.integers(n, size=n), minlength=n) @ rank_sums for _ in range(RESAMPLES)])
    is_first = totals == totals.min(axis=1, keepdims=True)
    return (is_first / is_first.sum(axis=1, keepdims=True)).mean(axis=0)


def friedman_can_reject(n_datasets: int, n_methods: int, alpha: float) -> bool:
    return bool(chdtrc(n_methods - 1, n_datasets * (n_methods - 1)) < alpha)
