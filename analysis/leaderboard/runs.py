"""The folds, seeds or runs behind each cell, and drawing them again."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..model import ScoreTable

_MOST_DRAWN = 20_000_000  # in one resample; a cell with more runs than fit gets a wider interval


@dataclass(frozen=True)
class Runs:
    """A cell's runs are `counts` of `values`, from its entry of `starts`.

    A missing cell has its stand-in score as often as its method has runs elsewhere, so that it weighs as much.
    """

    values: np.ndarray
    starts: np.ndarray
    counts: np.ndarray
    strides: np.ndarray  # 1, or 0 where one value is repeated
    are_paired: bool  # methods share their folds or seeds, by name

    @classmethod
    def of(cls, table: ScoreTable, scores: np.ndarray) -> Self:
        """`scores` are those of the table, with no gaps."""
        cell_places, repeats = np.arange(scores.size).reshape(scores.shape), table.measure.repeats
        if repeats is None:
            return cls(scores.ravel(), cell_places, np.ones(scores.shape, int), 0 * cell_places, False)
        is_scored = ~np.isnan(repeats.values)
        methods = [[table.stand_ins.get((d, m), m) for m in table.methods] for d in table.datasets]
        rows = np.array([repeats.datasets[name] for name in table.datasets])[:, None]
        cells = rows * len(repeats.methods) + np.array(
            [[repeats.methods[table.name_in_files(name)] for name in row] for row in methods]
        )
        starts, ends = (np.searchsorted(repeats.cells[is_scored], edge) for edge in (cells, cells + 1))
        return cls(
            values=np.concatenate([scores.ravel(), repeats.values[is_scored]]),
            starts=np.where(ends > starts, scores.size + starts, cell_places),
            counts=np.where(ends > starts, ends - starts, np.maximum(ends - starts, 1).max(axis=0)),
            strides=(ends > starts).astype(int),
            are_paired=all(name and not name.startswith("#") for name in repeats.names),
        )

    @property
    def depth(self) -> int:
        return int(min(self.counts.max(), max(1, _MOST_DRAWN // self.counts.size)))

    def of_method(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """All its runs, and the dataset of each."""
        counts = self.counts[:, column]
        datasets = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(datasets)) - (np.cumsum(counts) - counts)[datasets]
        return self.values[self.starts[datasets, column] + within * self.strides[datasets, column]], datasets

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        """[dataset, method, run], with replacement, and NaN past a cell's own number."""
        (n_datasets, n_methods), counts = self.counts.shape, self.counts[..., None]
        shares = rng.random((n_datasets, 1 if self.are_paired else n_methods, self.depth))
        values = self.values[self.starts[..., None] + (shares * (counts * self.strides[..., None])).astype(int)]
        return np.where(np.arange(self.depth) < counts, values, np.nan)
