"""Instance kernels, tile by tile, so that memory does not grow with the square of the instances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ...data.dataset import Bags
from ._base import mirrored
from ._loops import pool_columns, pool_rbf, products_to_distances

INSTANCE_KERNELS = ("rbf", "linear", "polynomial", "sigmoid")
TILE_ROWS, TILE_COLUMNS = 128, 512  # a tile and its products stay in a core's own cache
_SPARSE_BELOW = 0.04


class Stack:
    """All instances of some bags in one matrix, measured from `origin`. Weights default to a bag's mean."""

    def __init__(self, bags: Bags, origin: np.ndarray | None, weights: Sequence[np.ndarray] | None = None) -> None:
        sizes = np.array([len(bag) for bag in bags])
        self.n_bags = len(bags)
        self.starts = np.concatenate([[0], np.cumsum(sizes)])
        self.owners = np.repeat(np.arange(len(bags)), sizes)
        self.weights = 1 / sizes[self.owners] if weights is None else np.concatenate(weights)
        self.instances = np.concatenate(bags)
        if origin is not None:
            self.instances -= origin
        self.norms = np.einsum("ij,ij->i", self.instances, self.instances)
        is_sparse = np.count_nonzero(self.instances) < _SPARSE_BELOW * self.instances.size
        self.multiplier: Any = sparse.csr_array(self.instances) if is_sparse else self.instances

    def __len__(self) -> int:
        return len(self.instances)

    def column_blocks(self) -> Iterator[slice]:
        return (slice(start, min(start + TILE_COLUMNS, len(self))) for start in range(0, len(self), TILE_COLUMNS))


def origin_of(train: Bags) -> np.ndarray:
    """Distances do not depend on it. The minimum keeps norms small and makes z-scored sparse data sparse again."""
    return np.min([bag.min(axis=0) for bag in train], axis=0)


def squared_distances(products: np.ndarray, row_norms: np.ndarray, column_norms: np.ndarray, dtype: Any) -> np.ndarray:
    out = np.empty(products.shape, dtype)
    products_to_distances(np.ascontiguousarray(products), row_norms, column_norms, out)
    return out


@dataclass(frozen=True)
class InstanceKernel:
    """One kind of instance kernel at several gammas, which share each tile of products."""

    gammas: tuple[float, ...]
    kind: str = "rbf"
    degree: int = 3
    coef0: float = 1.0
    dtype: Any = np.float64

    def origin(self, train: Bags) -> np.ndarray | None:
        return origin_of(train) if self.kind == "rbf" else None

    def tiles(self, rows: Stack, columns: Stack, block: slice, n_rows: int) -> Iterator[tuple[slice, np.ndarray]]:
        """Squared distances (RBF) or dot products (the others) of the first `n_rows` rows to a block."""
        transposed = np.ascontiguousarray(columns.instances[block].T)
        for start in range(0, n_rows, TILE_ROWS):
            part = slice(start, min(start + TILE_ROWS, n_rows))
            tile = rows.multiplier[part] @ transposed
            if self.kind == "rbf":
                tile = squared_distances(tile, rows.norms[part], columns.norms[block], self.dtype)
            yield part, tile

    def values(self, tile: np.ndarray, gamma: float) -> np.ndarray:
        if self.kind == "rbf":
            return np.exp(-gamma * tile)
        if self.kind == "linear":
            return tile
        affine = gamma * tile + self.coef0
        return affine**self.degree if self.kind == "polynomial" else np.tanh(affine)

    def embed(self, rows: Stack, columns: Stack, block: slice, offset: float, n_bags: int | None = None) -> np.ndarray:
        """[gamma, bag, column]: each bag's weighted sum of k - offset to each instance of the block."""
        n_bags = n_bags or rows.n_bags
        gammas = np.array(self.gammas, dtype=np.float64)
        out = np.zeros((len(gammas), n_bags, block.stop - block.start), self.dtype)
        for part, tile in self.tiles(rows, columns, block, rows.starts[n_bags]):
            owners, weights = rows.owners[part], rows.weights[part]
            if self.kind == "rbf":
                pool_rbf(tile, gammas, offset, owners, weights, out)
                continue
            firsts = np.flatnonzero(np.diff(owners, prepend=-1))
            for pooled, gamma in zip(out, gammas, strict=True):
                pooled[owners[firsts]] += np.add.reduceat(
                    weights[:, None] * (self.values(tile, gamma) - offset), firsts
                )
        return out

    def pool(self, rows: Stack, columns: Stack, offset: float) -> list[np.ndarray]:
        """For each gamma, the weighted sum of k - offset over the instance pairs of each pair of bags."""
        out = np.zeros((len(self.gammas), columns.n_bags, rows.n_bags))
        for block in columns.column_blocks():
            first, last = int(columns.owners[block.start]), int(columns.owners[block.stop - 1])
            pooled = self.embed(rows, columns, block, offset, last + 1 if rows is columns else None)
            bounds = np.clip(columns.starts[first : last + 2], block.start, block.stop) - block.start
            pool_columns(pooled, bounds, first, columns.weights[block], out)
        for matrix in out if rows is columns else ():
            matrix[:] = mirrored(matrix)
        return [matrix if rows is columns else np.ascontiguousarray(matrix.T) for matrix in out]

    def pool_bags(self, bags: Bags, train: Bags | None, offset: float, weigh: Any = None) -> list[np.ndarray]:
        """`pool` from plain bags. `weigh(bag)` gives a bag's instance weights."""
        origin = self.origin(train or bags)
        rows, *columns = (Stack(side, origin, weigh and [weigh(bag) for bag in side]) for side in (bags, train) if side)
        return self.pool(rows, columns[0] if columns else rows, offset)

    def pool_each(self, bags: Bags, offset: float, weigh: Any = None) -> np.ndarray:
        """The diagonal of `pool_bags`, at the first gamma."""
        return np.array([self.pool_bags([bag], None, offset, weigh)[0][0, 0] for bag in bags])
