"""Bayesian tests of two methods. The rope is the largest difference that does not matter."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .estimates import Noise, p_above

_DRAWS_AT_ONCE = 4000  # few enough to stay in the processor's cache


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
    z, counts = np.insert(z, zero, 0.0), np.zeros(3, int)
    lower, upper = _partners_under(z, -rope, rope), _partners_under(z, rope, rope)
    for start in range(0, len(prior), _DRAWS_AT_ONCE):
        draws = slice(start, start + _DRAWS_AT_ONCE)
        weights = np.concatenate([observed[:zero, draws], prior[None, draws], observed[zero:, draws]])
        below = np.zeros((len(z) + 1, weights.shape[1]), np.float32)
        for row, weight in enumerate(weights):
            np.add(below[row], weight, out=below[row + 1])
        worse, not_better = (_weight_of_pairs(weights, below, partners) for partners in (lower, upper))
        counts += np.bincount(np.argmax([not_better - worse, 1 - not_better, worse], axis=0), minlength=3)
    equivalent, first, second = (counts / len(prior)).tolist()
    return Posterior(first, equivalent, second)


def _partners_under(z: np.ndarray, edge: float, rope: float) -> list[np.ndarray]:
    """For each of the sorted `z`, how many give a mean with it that is under the edge.

    A pair on the edge counts half. If there is one, the counts are given both without such pairs and with them.
    """
    noise = 1e-9 * (rope + np.abs(z))
    without = np.searchsorted(z, 2 * edge - z - noise, "left")
    including = np.searchsorted(z, 2 * edge - z + noise, "right")
    return [without] if np.array_equal(without, including) else [without, including]


def _weight_of_pairs(weights: np.ndarray, below: np.ndarray, partners: list[np.ndarray]) -> np.ndarray:
    """As a share of the weight of all pairs, in each draw. `below` has the running sums of the weights."""
    sums = [np.einsum("is,is->s", weights, below[counts]) for counts in partners]
    return sum(sums) / len(sums) / below[-1] ** 2


def bayesian_t_test(advantage: float, noise: Noise, rope: float) -> Posterior:
    """The Bayesian correlated t-test (Corani and Benavoli, Machine Learning 2015): Student's t about the mean."""
    first, second = (float(p_above(rope - side * advantage, *noise)) for side in (1, -1))
    return Posterior(first, max(0.0, 1 - first - second), second)
