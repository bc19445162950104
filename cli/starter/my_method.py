"""An example method. A bag is a 2-D array with a z-scored instance in each row."""

import numpy as np
from scipy.spatial.distance import cdist


def chamfer(bag: np.ndarray, other: np.ndarray) -> float:
    """A bag distance: how far an instance is, on average, from its nearest in the other bag."""
    distances = cdist(bag, other)
    return (distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2


def mean_rbf(bag: np.ndarray, other: np.ndarray, gamma: float) -> float:
    """A bag kernel: an RBF on the two bags' means."""
    return float(np.exp(-gamma * np.sum((bag.mean(axis=0) - other.mean(axis=0)) ** 2)))
