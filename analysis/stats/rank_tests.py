"""Tests on a matrix of ranks, datasets by methods."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, ndtri

from .paired import SMALLEST_P

NEMENYI_BOUND = 1e-12  # the studentised range's tail is not accurate below this
RESAMPLES = 2000


class Friedman(NamedTuple):
    chi2: float  # corrected for ties
    p: float
    chi2_uncorrected: float
    iman_davenport_f: float | None
    iman_davenport_p: float | None
    kendall_w: float


def _is_unanimous(ranks: np.ndarray) -> bool:
    return bool((ranks == ranks[0]).all())


def friedman(ranks: np.ndarray) -> Friedman:
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    between, total = float((centred.sum(axis=0) ** 2).sum()), float((centred**2).sum())
    chi2, plain = (k - 1) * between / total if total else 0.0, 12 * between / (n * k * (k + 1))
    f = None if _is_unanimous(ranks) else (n - 1) * plain / (n * (k - 1) - plain)
    f_p = None if f is None else max(float(fdtrc(k - 1, (k - 1) * (n - 1), f)), SMALLEST_P)
    return Friedman(chi2, max(float(chdtrc(k - 1, chi2)), SMALLEST_P), plain, f, f_p, chi2 / (n * (k - 1)))


def standard_error(n: int, k: int) -> float:
    """Of a difference of two mean ranks."""
    return math.sqrt(k * (k + 1) / (6 * n))


@cache
def nemenyi_q(k: int, alpha: float) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.isf(alpha, k, np.inf)) / math.sqrt(2)


def bonferroni_dunn_q(k: int, alpha: float) -> float:
    return -float(ndtri(alpha / (2 * (k - 1))))


def z_test(z: Any) -> np.ndarray:
    return np.maximum(2 * ndtr(-np.abs(z)), SMALLEST_P)


def nemenyi(ranks: np.ndarray) -> np.ndarray:
    """The library is given complete ranks, so it neither drops a row nor meets float noise."""
    from scikit_posthocs import posthoc_nemenyi_friedman

    return np.clip(posthoc_nemenyi_friedman(ranks).to_numpy(), NEMENYI_BOUND, 1)


def conover(ranks: np.ndarray) -> np.ndarray | None:
    """Unadjusted p-values; None where all datasets agree, which leaves the test no error variance."""
    from scikit_posthocs import posthoc_conover_friedman

    return None if _is_unanimous(ranks) else np.clip(posthoc_conover_friedman(ranks).to_numpy(), SMALLEST_P, 1)


def first_in_resamples(rank_sums: np.ndarray, seed: int) -> np.ndarray:
    """How often each method has the best mean rank when the rows, one for each unit, are drawn with replacement."""
    rank_sums, n = rank_sums[np.lexsort(rank_sums.T)], len(rank_sums)  # not even the datasets' names may matter
    rng = np.random.default_rng(seed)
    totals = np.array([np.bincount(rng.integers(n, size=n), minlength=n) @ rank_sums for _ in range(RESAMPLES)])
    is_first = totals == totals.min(axis=1, keepdims=True)
    return (is_first / is_first.sum(axis=1, keepdims=True)).mean(axis=0)


def friedman_can_reject(n_datasets: int, n_methods: int, alpha: float) -> bool:
    return bool(chdtrc(n_methods - 1, n_datasets * (n_methods - 1)) < alpha)
