"""Compiled loops over tiles of instance pairs."""

import math
from typing import Any

import numpy as np
from numba import njit

# No reassociation: it would turn the exact `power * series + (power - offset)` into a cancelling sum.
_SAFE_MATH: Any = {"contract", "nnan", "ninf", "nsz"}
_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_INVERSE_FACTORIALS = tuple(1 / math.factorial(n) for n in range(14))
_single: Any = np.float32
_bits32: Any = np.int32
_bits64: Any = np.int64


@njit(inline="always")
def _exp_single(x: Any, offset: Any) -> Any:
    """exp(x) - offset for x <= 0, without cancellation, in a form that vectorises."""
    x = max(x, _single(-60))  # denormal numbers are slow
    exponent = np.floor(x * _single(_LOG2_E) + _single(0.5))
    rest = x - exponent * _single(_LN2_HIGH)
    series = _single(_INVERSE_FACTORIALS[6])
    for term in range(5, 0, -1):
        series = series * rest + _single(_INVERSE_FACTORIALS[term])
    power = _bits32((_bits32(exponent) + 127) << 23).view(np.float32)
    return power * (series * rest) + (power - offset)


@njit(inline="always")
def _exp_double(x: Any, offset: Any) -> Any:
    x = max(x, -650.0)
    exponent = np.floor(x * _LOG2_E + 0.5)
    rest = (x - exponent * _LN2_HIGH) - exponent * _LN2_LOW
    series = _INVERSE_FACTORIALS[13]
    for term in range(12, 0, -1):
        series = series * rest + _INVERSE_FACTORIALS[term]
    power = _bits64((_bits64(_bits32(exponent)) + 1023) << 52).view(np.float64)
    return power * (series * rest) + (power - offset)


@njit(cache=True, nogil=True, fastmath=_SAFE_MATH)
def decay(distances: np.ndarray, gamma: float, offset: float) -> np.ndarray:
    """exp(-gamma * distances) - offset. A distance under 0 is rounding noise, and counts as 0."""
    out = np.empty(distances.shape)
    for row in range(distances.shape[0]):
        for column in range(distances.shape[1]):
            out[row, column] = _exp_double(-gamma * max(distances[row, column], 0.0), offset)
    return out


@njit(cache=True, nogil=True, fastmath=_SAFE_MATH)
def products_to_distances(
    products: np.ndarray, row_norms: np.ndarray, column_norms: np.ndarray, out: np.ndarray
) -> None:
    """Squared distances. Those within rounding of 0 become 0, so that duplicates stay duplicates."""
    for row in range(products.shape[0]):
        for column in range(products.shape[1]):
            norms = row_norms[row] + column_norms[column]
            distance = norms - 2 * products[row, column]
            out[row, column] = distance if distance > 4e-15 * norms else 0.0


@njit(cache=True, nogil=True, fastmath=_SAFE_MATH)
def pool_rbf(
    distances: np.ndarray, gammas: np.ndarray, offset: float, owners: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """out[g, bag, column] += the weighted sum, over the bag's rows, of exp(-gammas[g] * distance) - offset."""
    for g in range(len(gammas)):
        for row in range(distances.shape[0]):
            source, target = distances[row], out[g, owners[row]]
            if distances.itemsize == 4:
                rate, weight, shift = _single(-gammas[g]), _single(weights[row]), _single(offset)
                for column in range(len(source)):
                    target[column] += weight * _exp_single(rate * _single(source[column]), shift)
            else:
                rate64, weight64 = -gammas[g], weights[row]
                for column in range(len(source)):
                    target[column] += weight64 * _exp_double(rate64 * source[column], offset)


@njit(cache=True, nogil=True, fastmath=True)
def pool_columns(pooled: np.ndarray, bounds: np.ndarray, first_bag: int, weights: np.ndarray, out: np.ndarray) -> None:
    """out[g, first_bag + b, row] += the weighted sum of pooled[g, row, bounds[b] : bounds[b + 1]]."""
    for g in range(pooled.shape[0]):
        for row in range(pooled.shape[1]):
            source = pooled[g, row]
            for bag in range(len(bounds) - 1):
                total = 0.0
                for column in range(np.uint64(bounds[bag]), np.uint64(bounds[bag + 1])):
                    total += weights[column] * source[column]
                out[g, first_bag + bag, row] += total
