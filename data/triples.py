"""Splits that are given as the bags of each part: training, validation and test."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .files import InputError


class Triple(NamedTuple):
    """The places of the bags in each part. The validation part may be empty."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def checked_triples(given: Iterable[Any], n_bags: int) -> list[Triple]:
    """From indices or masks."""
    places, triples = np.arange(n_bags), []
    for number, parts in enumerate(given):
        try:
            triples.append(Triple(*(np.unique(places[_as_index(part)]) for part in parts)))
        except (IndexError, TypeError, ValueError):
            raise InputError(
                f"Split {number} is not a (train, validation, test) triple of indices from 0 to {n_bags - 1}. "
                "Correct it."
            ) from None
    if not triples:
        raise InputError("The list of splits is empty. Give a (train, validation, test) triple for each.")
    return triples


def _as_index(part: Any) -> np.ndarray:
    return np.zeros(0, int) if part is None or not len(part) else np.asarray(part)
