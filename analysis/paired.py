"""Tests of two methods from their differences over datasets. A positive difference favours the first."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, ndtr

from .ties import average_ranks, group_starts

SMALLEST_P = 1e-300
_MOST_EXACT_WORK = 500 * 500 * 501  # 500 non-zero differences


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
    if zeros == "drop":
        differences, slack = differences[differences != 0], slack[differences != 0]
    if not differences.any():
        return Wilcoxon(len(differences) * (len(differences) + 1) / 4 * (zeros == "split"), 1.0, 1.0, True, 0.0)
    order = np.argsort(np.abs(differences), kind="stable")
    differences, sizes = differences[order], np.abs(differences[order])
    starts = group_starts(sizes, slack[order])
    starts[np.count_nonzero(sizes == 0)] = True
    ranks = average_ranks(starts)
    plus, minus, signed = ranks[differences > 0].sum(), ranks[differences < 0].sum(), ranks[differences != 0]
    exact = bool(len(signed) * 2 * signed.sum() <= _MOST_EXACT_WORK)
    if exact:
        tail, at_edge = _exact_tail(np.rint(2 * signed).astype(np.int64), round(2 * min(plus, minus)))
    else:
        tail, at_edge = float(ndtr(-abs(plus - minus) / math.sqrt(signed @ signed))), 0.0
    tail = max(tail, SMALLEST_P)
    statistic = min(plus, minus) + (ranks[differences == 0].sum() / 2 if zeros == "split" else 0)
    one_sided = min(1.0, tail if plus <= minus else 1 - tail + at_edge)
    return Wilcoxon(float(statistic), min(1.0, 2 * tail), one_sided, exact, float((plus - minus) / (plus + minus)))


def _exact_tail(doubled_ranks: np.ndarray, observed: int) -> tuple[float, float]:
    """P(sum <= observed) and P(sum = observed) for a random subset of the ranks, by convolution."""
    step = int(np.gcd.reduce(doubled_ranks))
    counts, reach = np.zeros(observed // step + 1), 1
    counts[0] = 1
    for rank in (doubled_ranks[doubled_ranks <= observed] // step).tolist():
        reach = min(reach + rank, len(counts))
        counts[rank:reach] += counts[: reach - rank]
    return math.ldexp(counts.sum(), -len(doubled_ranks)), math.ldexp(counts[-1], -len(doubled_ranks))


def binomial_tail(few: int, many: int) -> float:
    """The chance of at most `few` heads in `few + many` tosses of a fair coin."""
    return max(float(bdtr(few, few + many, 0.5)), SMALLEST_P) if many else 1.0


def sign_test(wins: int, losses: int) -> float:
    """Exact and two-sided; ties are dropped."""
    return min(1.0, 2 * binomial_tail(min(wins, losses), max(wins, losses)))


class Posterior(NamedTuple):
    first_better: float
    equivalent: float
    second_better: float


def bayesian_samples(n_datasets: int) -> int:
    return min(100_000, max(1000, 6_000_000 // n_datasets))


@lru_cache(maxsize=1)
def _dirichlet_draws(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Unnormalised weights of the observations and of the prior. Being exchangeable, they serve every pair."""
    rng, samples = np.random.default_rng(seed), bayesian_samples(n)
    return rng.standard_exponential((n, samples), np.float32), rng.standard_gamma(0.5, samples, np.float32)


def bayesian_signed_rank(differences: np.ndarray, rope: float, seed: int = 0) -> Posterior:
    """The test of Benavoli et al. (JMLR 2017), with a prior of strength 0.5 at zero.

    Each draw weighs the differences by a Dirichlet sample, and asks where most of the weight of the pairwise
    means (z_i + z_j) / 2 lies: above the rope, inside it, or below. Sorting makes that linear in the datasets.
    """
    largest = np.abs(differences[np.isfinite(differences)]).max(initial=0)
    z = np.sort(np.clip(differences, -2 * largest - 3 * rope - 1, 2 * largest + 3 * rope + 1))
    observed, prior = _dirichlet_draws(len(z), seed)
    zero = int(np.searchsorted(z, -1e-9 * rope))
    z, weights = np.insert(z, zero, 0.0), np.insert(observed, zero, prior, axis=0)
    below = np.zeros((len(z) + 1, weights.shape[1]), np.float32)
    for row, weight in enumerate(weights):
        np.add(below[row], weight, out=below[row + 1])

    def weight_under(edge: float) -> np.ndarray:
        """A pair on the edge counts half."""
        noise = 1e-9 * (rope + np.abs(z))
        sides = (np.searchsorted(z, 2 * edge - z - noise, "left"), np.searchsorted(z, 2 * edge - z + noise, "right"))
        distinct = sides[:1] if np.array_equal(*sides) else sides
        return np.mean([np.einsum("is,is->s", weights, below[side]) for side in distinct], axis=0) / below[-1] ** 2

    worse, not_better = weight_under(-rope), weight_under(rope)
    likeliest = np.argmax([not_better - worse, 1 - not_better, worse], axis=0)
    equivalent, first, second = (np.bincount(likeliest, minlength=3) / len(likeliest)).tolist()
    return Posterior(first, equivalent, second)
