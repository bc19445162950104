"""Kernels on a bag's mean embedding: NSK and MMD."""

import numpy as np

from ...data.dataset import Bags
from ._base import check_choice, check_positive
from ._instance_based import InstanceBased
from ._loops import decay
from ._tiles import InstanceKernel


def cosine(gram: np.ndarray, row_self: np.ndarray, column_self: np.ndarray) -> np.ndarray:
    """k(P,Q) / sqrt(k(P,P) k(Q,Q)), and 0 for a bag of no length."""
    if min(row_self.min(), column_self.min()) < -1e-12:
        raise ValueError("Cosine normalisation needs k(P, P) >= 0. Use a positive definite kernel.")
    lengths = np.outer(np.sqrt(row_self.clip(0)), np.sqrt(column_self.clip(0)))
    return np.divide(gram, lengths, out=np.zeros_like(gram), where=lengths > 0)


def _self_values(
    k: InstanceKernel, gram: np.ndarray, bags: Bags, train: Bags | None, offset: float
) -> tuple[np.ndarray, np.ndarray]:
    if train is None:
        return gram.diagonal().copy(), gram.diagonal().copy()
    return k.pool_each(bags, offset), k.pool_each(train, offset)


class NSK(InstanceBased):
    """The normalised set kernel (Gärtner et al. 2002): the mean of k over all pairs of instances.

    `normalisation` is "mean"; "none", the sum over pairs; or "feature_space", k(P,Q) / sqrt(k(P,P) k(Q,Q)).
    """

    def __init__(
        self,
        gamma: float = 1.0,
        normalisation: str = "mean",
        instance_kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.gamma = gamma
        self.normalisation = normalisation
        self.instance_kernel = instance_kernel
        self.degree = degree
        self.coef0 = coef0

    def shared_part(self, k: InstanceKernel, bags: Bags, train: Bags | None, offset: float) -> list[np.ndarray]:
        check_choice(self, "normalisation", ("mean", "none", "feature_space"))
        if self.normalisation == "none":
            return [gram - offset for gram in k.pool_bags(bags, train, 0.0, lambda bag: np.ones(len(bag)))]
        grams = k.pool_bags(bags, train, offset)
        if self.normalisation == "mean":
            return grams
        selves = (_self_values(k, gram, bags, train, offset) for gram in grams)
        return [
            cosine(gram + offset, rows + offset, columns + offset) - offset
            for gram, (rows, columns) in zip(grams, selves, strict=True)
        ]


class MMD(InstanceBased):
    """exp(-outer_gamma (NSK(P,P) + NSK(Q,Q) - 2 NSK(P,Q))): an RBF on the maximum mean discrepancy."""

    def __init__(
        self,
        gamma: float = 1.0,
        outer_gamma: float = 1.0,
        instance_kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.gamma = gamma
        self.outer_gamma = outer_gamma
        self.instance_kernel = instance_kernel
        self.degree = degree
        self.coef0 = coef0

    def shared_part(self, k: InstanceKernel, bags: Bags, train: Bags | None, offset: float) -> list[np.ndarray]:
        grams = k.pool_bags(bags, train, 1.0)
        for gram in grams:
            rows, columns = _self_values(k, gram, bags, train, 1.0)
            gram *= -2
            gram += rows[:, None] + columns
        return grams

    def finish(self, matrix: np.ndarray, offset: float) -> np.ndarray:
        check_positive(self, "outer_gamma")
        return decay(matrix, float(self.outer_gamma), offset)
