"""What is counted as independent: a dataset, or a whole family of them."""

from collections.abc import Sequence

import numpy as np


def unit_codes(families: Sequence[str]) -> np.ndarray:
    """A code from 0 for each dataset, which those of a family share. "" is no family."""
    codes: dict[str | int, int] = {}
    return np.array([codes.setdefault(family or row, len(codes)) for row, family in enumerate(families)])


def unit_sums(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Of the rows of each unit."""
    sums = np.zeros((units.max() + 1, *values.shape[1:]))
    np.add.at(sums, units, values)
    return sums


def unit_means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return (unit_sums(values, units).T / np.bincount(units)).T
