"""The two designs that bagbench is measured against, in plain numpy, POT and scikit-learn.

No library counts boxes, so both are given bagbench's own sampler, which flatters them.
"""

from typing import Any

import numpy as np
import ot
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel


def clique_weights(bag: np.ndarray) -> np.ndarray:
    distances = cdist(bag, bag, "sqeuclidean")
    weights = 1 / np.maximum(1, (distances < distances.sum() / max(1, len(bag) * (len(bag) - 1))).sum(axis=1))
    return weights / weights.sum()


def earth_mover(first: np.ndarray, second: np.ndarray) -> float:
    cost = cdist(first, second)
    if len(first) == len(second):
        return cost[linear_sum_assignment(cost)].mean()
    distance: Any = ot.emd2([], [], cost)
    return float(distance)


def entry(method: str, first: np.ndarray, second: np.ndarray) -> float:
    """Design A: one kernel entry from two bags. Terms that belong to one bag alone are not charged."""
    return earth_mover(first, second) if method == "EMD" else np.exp(-0.01 * cdist(first, second, "sqeuclidean")).mean()


def vectorised_gram(method: str, bags: list[np.ndarray], candidate: dict[str, float]) -> np.ndarray:
    """Design B: a candidate's Gram matrix, in blocks of bags that keep memory small."""
    instances, starts = np.concatenate(bags), np.cumsum([0, *map(len, bags)])
    weights = np.concatenate([clique_weights(b) if method == "mi-Graph" else np.full(len(b), 1 / len(b)) for b in bags])
    embedded = np.empty((len(bags), len(instances)))
    for first in range(0, len(bags), 20):
        bounds = starts[first : first + 21]
        rows = slice(bounds[0], bounds[-1])
        pooling = np.repeat(np.eye(len(bounds) - 1), np.diff(bounds), axis=1) * weights[rows]
        embedded[first : first + 20] = pooling @ rbf_kernel(instances[rows], instances, gamma=candidate["gamma"])
    if method == "YARDS":
        return np.exp(-candidate["outer_gamma"] * euclidean_distances(embedded, squared=True))
    gram = np.add.reduceat(embedded * weights, starts[:-1], axis=1)
    if method == "MMD":
        return np.exp(-candidate["outer_gamma"] * (gram.diagonal()[:, None] + gram.diagonal() - 2 * gram))
    return gram
