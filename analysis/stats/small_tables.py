"""The p-value of Friedman's statistic where a table is too small for the chi-squared approximation.

If the methods are equal, each order of a dataset's ranks is as likely as any other. The statistic rises with the sum
of the squared rank sums, so that sum is what is counted here. Ranks are doubled, which makes those of ties whole.
"""

from functools import lru_cache
from itertools import permutations
from typing import Literal

import numpy as np

from .rank_tests import friedman

Method = Literal["exact", "permutation", "approximate"]
_Rows = tuple[tuple[int, ...], ...]

PERMUTATIONS = 19_999
MOST_CELLS, _MOST_METHODS_ENUMERATED, _MOST_SUMS_ENUMERATED = 200, 7, 400_000


def friedman_p(ranks: np.ndarray) -> tuple[float, Method]:
    approximate = friedman(ranks).p
    doubled = np.rint(2 * ranks[np.ptp(ranks, axis=1) > 0]).astype(np.int64)  # a row of ties says nothing
    if not len(doubled):
        return 1.0, "exact"
    if doubled.size > MOST_CELLS:
        return approximate, "approximate"
    observed, rows = (doubled.sum(axis=0) ** 2).sum(), tuple(sorted(map(tuple, np.sort(doubled).tolist())))
    if exact := _enumerated(rows):
        statistics, chances = exact
        return min(1.0, float(chances[statistics >= observed].sum())), "exact"
    p = (1 + int((_permuted(rows) >= observed).sum())) / (1 + PERMUTATIONS)
    # Past what the draws can show, the approximation errs on the safe side.
    return (approximate, "approximate") if approximate < p == 1 / (1 + PERMUTATIONS) else (p, "permutation")


@lru_cache(maxsize=64)
def _enumerated(rows: _Rows) -> tuple[np.ndarray, np.ndarray] | None:
    """Each value of the statistic, with its chance. None if there are too many."""
    k = len(rows[0])
    if k > _MOST_METHODS_ENUMERATED:
        return None
    sums, chances, work = np.array(rows[:1]), np.ones(1), 0
    place_values = (2 * k * len(rows) + 1) ** np.arange(k, dtype=np.uint64)  # so that k sums make one number
    for done, row in enumerate(rows[1:], 1):
        # The number of sums never falls, so the rows that are left take at least this much work.
        if work + len(sums) * sum(len(_orders(later)) for later in rows[done:]) > _MOST_SUMS_ENUMERATED:
            return None
        orders = _orders(row)
        work += len(sums) * len(orders)
        # Which method has which sum does not matter, so sorting them lets equal outcomes be merged.
        extended = np.sort((sums[:, None] + orders).reshape(-1, k))
        _, firsts, merged = np.unique(extended.astype(np.uint64) @ place_values, return_index=True, return_inverse=True)
        sums, chances = extended[firsts], np.bincount(merged, np.repeat(chances / len(orders), len(orders)))
    return (sums**2).sum(axis=1), chances


@lru_cache(maxsize=64)
def _orders(row: tuple[int, ...]) -> np.ndarray:
    return np.array(sorted(set(permutations(row))))


@lru_cache(maxsize=64)
def _permuted(rows: _Rows) -> np.ndarray:
    """Draws of the statistic. Their seed is fixed, so that a table has one p-value."""
    rng, sums = np.random.default_rng(0), np.zeros((PERMUTATIONS, len(rows[0])), np.int64)
    for row in rows:
        sums += rng.permuted(np.tile(row, (PERMUTATIONS, 1)), axis=1)
    return (sums**2).sum(axis=1)
