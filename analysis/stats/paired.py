"""Tests of two methods from the signs and ranks of their differences. A positive difference favours the first."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, ndtr

from .ties import average_ranks, group_starts

SMALLEST_P = 1e-300
_MOST_EXACT_WORK = 500 * 500 * 501  # 500 non-zero differences
_FEW_DIFFERENCES = 20
_FLIPPED_IN_EVERY_WAY = 14


class Wilcoxon(NamedTuple):
    statistic: float  # the smaller rank sum
    p: float  # two-sided
    p_first_worse: float  # one-sided
    exact: bool
    rank_biserial: float


def wilcoxon(differences: np.ndarray, slack: np.ndarray, zeros: str = "drop") -> Wilcoxon:
    """The signed-rank test, under the null that each non-zero difference is as likely of either sign.

    "drop" removes zeros before ranking. "pratt" ranks them, then removes them. "split" adds half their ranks
    to each sum, which moves the statistic by a constant and so has Pratt's p-value.
    """
    return wilcoxon_of_rows(differences[None], slack[None], zeros)[0]


def wilcoxon_of_rows(differences: np.ndarray, slack: np.ndarray, zeros: str) -> list[Wilcoxon]:
    """A test for each row. NaN is a difference that is not known, and is left out."""
    if zeros == "drop":
        differences = np.where(differences == 0, np.nan, differences)
    differences, starts = _by_size(differences, slack)
    starts |= np.isnan(differences)
    starts[:, 1:] |= (differences[:, :-1] == 0) & (differences[:, 1:] != 0)
    ranks = average_ranks(starts)
    sums = [np.vecdot(ranks, chosen).tolist() for chosen in (differences > 0, differences < 0, differences == 0)]
    return [
        _from_rank_sums(row[is_signed], plus, minus, of_zeros / 2 if zeros == "split" else 0)
        for row, is_signed, plus, minus, of_zeros in zip(ranks, np.abs(differences) > 0, *sums, strict=True)
    ]


def _by_size(differences: np.ndarray, slack: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row in order of size, with NaN last, and where each group of tied sizes starts."""
    # With its sign moved from the highest bit to the lowest, a float sorts by size as a whole number does.
    bits = differences.astype(np.float64).view(np.uint64)
    bits = np.sort(bits << 1 | bits >> 63)
    ordered = (bits >> 1 | bits << 63).view(np.float64)
    # That loses which slack goes with which difference, which matters only if the least and the most disagree.
    with np.errstate(invalid="ignore"):  # two infinities tie
        steps = np.diff(np.abs(ordered), prepend=-np.inf)
    starts = steps > np.fmax.reduce(slack, axis=1, keepdims=True, initial=0)
    may_start = steps > np.fmin.reduce(slack, axis=1, keepdims=True, initial=np.inf)
    for row in np.flatnonzero((starts != may_start).any(axis=1)):
        order = np.argsort(np.abs(differences[row]), kind="stable")
        ordered[row] = differences[row, order]
        starts[row] = group_starts(np.abs(ordered[row]), slack[row, order])
    return ordered, starts


def _from_rank_sums(signed_ranks: np.ndarray, plus: float, minus: float, added: float) -> Wilcoxon:
    if not len(signed_ranks):
        return Wilcoxon(added, 1.0, 1.0, True, 0.0)
    exact = len(signed_ranks) * 2 * (plus + minus) <= _MOST_EXACT_WORK
    if exact:
        doubled, observed = (2 * signed_ranks).astype(np.int64), round(2 * min(plus, minus))
        is_usual = signed_ranks.tolist() == list(range(1, len(doubled) + 1))  # no ties, and no ranked zeros
        step, chances = _usual_chances(len(doubled)) if is_usual else _chances_of_sums(doubled, observed)
        up_to_observed = chances[: observed // step + 1]
        tail, at_edge = float(up_to_observed.sum()), float(up_to_observed[-1])
    else:
        tail, at_edge = float(ndtr(-abs(plus - minus) / math.sqrt(signed_ranks @ signed_ranks))), 0.0
    tail = max(tail, SMALLEST_P)
    one_sided = min(1.0, tail if plus <= minus else 1 - tail + at_edge)
    return Wilcoxon(min(plus, minus) + added, min(1.0, 2 * tail), one_sided, exact, (plus - minus) / (plus + minus))


@lru_cache(maxsize=64)
def _usual_chances(n: int) -> tuple[int, np.ndarray]:
    """Up to the middle sum, and so for every pair whose ranks are 1 to n."""
    return _chances_of_sums(2 * np.arange(1, n + 1), n * (n + 1) // 2)


def _chances_of_sums(doubled_ranks: np.ndarray, most: int) -> tuple[int, np.ndarray]:
    """For a random subset of the ranks: the step between its sums, and the chance of each up to `most`."""
    step = int(np.gcd.reduce(doubled_ranks))
    counts, reach = np.zeros(most // step + 1), 1
    counts[0] = 1
    for rank in (doubled_ranks[doubled_ranks <= most] // step).tolist():
        reach = min(reach + rank, len(counts))
        counts[rank:reach] += counts[: reach - rank]
    return step, np.ldexp(counts, -len(doubled_ranks))


def binomial_tail(few: int, many: int) -> float:
    """The chance of at most `few` heads in `few + many` tosses of a fair coin."""
    return max(float(bdtr(few, few + many, 0.5)), SMALLEST_P) if many else 1.0


def sign_test(wins: int, losses: int) -> float:
    """Exact and two-sided; ties are dropped."""
    return min(1.0, 2 * binomial_tail(min(wins, losses), max(wins, losses)))


class McNemar(NamedTuple):
    """The examples on which two sets of answers differ."""

    only_first: int
    only_second: int

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> "McNemar":
        """Each holds 1 or 0 for every example."""
        return cls(int((first > second).sum()), int((first < second).sum()))

    @property
    def p(self) -> float:
        return sign_test(*self)

    @property
    def p_second_has_more(self) -> float:
        """One-sided."""
        return binomial_tail(*self)


def are_carried_by_few(differences: np.ndarray) -> bool:
    """Whether a few large ones make up most of their variance, so that Student's test is far off."""
    squares = (differences / (np.abs(differences).max() or 1)) ** 2
    return bool(squares.sum() ** 2 < _FEW_DIFFERENCES * (squares**2).sum())


def sign_flip_p(differences: np.ndarray) -> float:
    """The chance of a sum this large, if each difference is as likely of either sign.

    The signs of the largest are tried in every way, and the sum of the rest is taken as normal.
    """
    sizes, observed = np.sort(np.abs(differences))[::-1], differences.sum()
    sums = np.zeros(1)
    for size in sizes[:_FLIPPED_IN_EVERY_WAY]:
        sums = np.concatenate([sums + size, sums - size])
    spread_of_rest, rounding = np.linalg.norm(sizes[_FLIPPED_IN_EVERY_WAY:]), 1e-9 * sizes[0]
    chances = ndtr((sums - observed) / spread_of_rest) if spread_of_rest > rounding else sums >= observed - rounding
    return max(float(chances.mean()), SMALLEST_P)


def wilcoxon_can_reject(n_datasets: int, n_tests: int, alpha: float) -> bool:
    return n_tests * 2.0 ** (1 - n_datasets) < alpha
