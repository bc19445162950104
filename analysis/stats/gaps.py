"""Tables in which methods lack some datasets. Matrices are datasets by methods, with NaN for a gap."""

import numpy as np
from scipy.special import chdtrc

from .paired import SMALLEST_P
from .small_tables import MOST_CELLS, PERMUTATIONS, Method

_ROUNDS = 100


def connected_groups(is_present: np.ndarray) -> np.ndarray:
    """A code for each method, which those share that a chain of shared datasets connects."""
    rows, columns = np.nonzero(is_present)
    is_same_dataset = rows[1:] == rows[:-1]
    return _components(columns[:-1][is_same_dataset], columns[1:][is_same_dataset], is_present.shape[1], "weak")


def are_all_beaten(ranks: np.ndarray) -> bool:
    """Whether a chain of wins or ties leads from each method to each other, so that no group is beyond reach."""
    if not np.isnan(ranks).any():  # then a group of j is beyond reach only if it always has the ranks 1 to j
        sizes = np.arange(1, ranks.shape[1])
        return bool((np.cumsum(np.sort(ranks.sum(axis=0)))[:-1] > len(ranks) * sizes * (sizes + 1) / 2).all())
    order = np.argsort(ranks, axis=1)
    steps, better, next_best = np.diff(np.sort(ranks, axis=1), axis=1), order[:, :-1], order[:, 1:]
    starts = np.concatenate([better[steps >= 0], next_best[steps == 0]])
    ends = np.concatenate([next_best[steps >= 0], better[steps == 0]])
    return not _components(starts, ends, ranks.shape[1], "strong").any()


def _components(starts: np.ndarray, ends: np.ndarray, n_methods: int, connection: str) -> np.ndarray:
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(starts)), (starts, ends)), shape=(n_methods, n_methods))
    return connected_components(graph, connection=connection)[1]


def skillings_mack_p(ranks: np.ndarray) -> tuple[float, Method]:
    """The test of Skillings and Mack (Technometrics 1981), which is Friedman's if there are no gaps.

    The variances are those of shuffling each dataset's ranks among the methods that have it, which allows for ties.
    """
    is_present = ~np.isnan(ranks)
    counts = is_present.sum(axis=1, keepdims=True)
    scores = np.nan_to_num(ranks - (counts + 1) / 2) / np.sqrt(counts + 1)
    variances = (scores**2).sum(axis=1, keepdims=True) / np.maximum(counts - 1, 1)
    groups = connected_groups(is_present & (variances > 0))  # a dataset of ties connects nothing
    is_free = np.ones(len(groups), bool)
    is_free[np.unique(groups, return_index=True)[1]] = False  # a group's sums add up to 0, so one says nothing
    if not is_free.any():
        return 1.0, "exact"
    free = is_present[:, is_free]
    covariance = -(free * variances / counts).T @ free
    covariance[np.diag_indices_from(covariance)] += (free * variances).sum(axis=0)

    def statistics(sums: np.ndarray) -> np.ndarray:
        return (sums[:, is_free].T * np.linalg.solve(covariance, sums[:, is_free].T)).sum(axis=0)

    observed = statistics(scores.sum(axis=0)[None])[0]
    approximate = max(float(chdtrc(is_free.sum(), observed)), SMALLEST_P)
    if is_present.sum() > MOST_CELLS:
        return approximate, "approximate"
    n_as_large = int((statistics(_shuffled_sums(scores, is_present)) >= observed - 1e-9).sum())
    p = (1 + n_as_large) / (1 + PERMUTATIONS)
    return (approximate, "approximate") if not n_as_large and approximate < p else (p, "permutation")


def _shuffled_sums(scores: np.ndarray, is_present: np.ndarray) -> np.ndarray:
    """The seed is fixed and the datasets are sorted, so that a table has one p-value whatever they are called."""
    rng, sums = np.random.default_rng(0), np.zeros((PERMUTATIONS, scores.shape[1]))
    for row in np.lexsort([*scores.T, *is_present.T]):
        sums[:, is_present[row]] += rng.permuted(np.tile(scores[row, is_present[row]], (PERMUTATIONS, 1)), axis=1)
    return sums


def level_means(scores: np.ndarray) -> np.ndarray:
    """Each method's mean over these datasets, allowing for how hard the ones are that it lacks. NaN if it lacks all.

    It is the least-squares fit of a level for each dataset plus an advantage for each method.
    """
    has_any, means = ~np.isnan(scores).all(axis=0), np.full(scores.shape[1], np.nan)
    known, advantages = scores[:, has_any], np.zeros(has_any.sum())
    for _ in range(_ROUNDS):
        levels = np.nanmean(known - advantages, axis=1, keepdims=True)
        means[has_any] = levels.mean() + np.nanmean(known - levels, axis=0)
        advantages = means[has_any] - levels.mean()
    return means
