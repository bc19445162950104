"""By how much methods differ: aggregate scores, with intervals from a bootstrap of datasets and of their runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..model import ScoreTable
from ..settings import Settings
from ..stats.elo import elo
from ..stats.estimates import Estimate
from ..stats.rank_tests import BOOTSTRAP_SAMPLES
from ..stats.ties import rank_rows, with_worst
from ..stats.units import unit_codes
from .runs import Runs

_FEWEST_SAMPLES, _RUNS_IN_ALL_SAMPLES = 200, 500_000_000
_FEWEST_REDRAWS, _MOST_REDRAWS, _RUNS_IN_ALL_REDRAWS = 4, 200, 30_000_000


@dataclass(frozen=True)
class Leaderboard:
    statistics: dict[str, dict[str, Estimate]]  # by statistic and method; the ends are NaN with one unit to resample
    mean_ranks: dict[str, Estimate]
    first: dict[str, float]  # the share of resamples in which a method has the best mean rank
    normalised: np.ndarray  # datasets by methods
    normalised_runs: dict[str, np.ndarray]
    n_samples: int
    n_units: int  # datasets, with each family counted once
    has_runs: bool
    without_ratio: list[str]  # the datasets with a score of 0 or less


@dataclass(frozen=True)
class _Scale:
    """A score's place from `low` to `high` in each dataset; a half where all methods tie."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, table: ScoreTable, scores: np.ndarray, ranks: np.ndarray) -> Self:
        if table.anchors is not None:
            return cls(*table.anchors.scores.T)
        rows = np.arange(len(scores))
        return cls(scores[rows, ranks.argmax(axis=1)], scores[rows, ranks.argmin(axis=1)])

    def apply(self, values: np.ndarray, datasets: np.ndarray) -> np.ndarray:
        low, span = self.low[datasets], (self.high - self.low)[datasets]
        return np.where(span != 0, (values - low) / np.where(span != 0, span, 1), 0.5 + 0 * values)


class _Cells:
    """What each dataset adds to each statistic, from one set of scores."""

    def __init__(self, table: ScoreTable, settings: Settings, scores: np.ndarray, has_ratio: np.ndarray) -> None:
        lower = table.lower_by_dataset
        self.ranks = rank_rows(np.where(np.isnan(table.scores), np.nan, scores), lower, settings.tolerance).ranks
        self.scale = _Scale.of(table, scores, self.ranks)
        self.normalised = self.scale.apply(scores, np.arange(len(scores))[:, None])
        self.log_ratios = np.zeros(scores.shape)
        if settings.baseline is not None:
            # Runs that are drawn again may average to 0 or less where all of them together do not.
            logs = np.log(np.where(scores > 0, scores, with_worst(table.scores, lower))[has_ratio])
            self.log_ratios[has_ratio] = logs - _log_baseline(table, settings.baseline, logs, has_ratio)
            if table.lower_is_better_on:
                self.log_ratios *= np.where(lower, -1, 1)

    @property
    def stacked(self) -> np.ndarray:
        return np.stack([self.ranks, self.normalised, self.log_ratios], axis=1)


def _log_baseline(table: ScoreTable, name: str, logs: np.ndarray, has_ratio: np.ndarray) -> np.ndarray:
    if table.anchors is not None and name in table.anchors.names:
        return np.log(table.anchors.scores[has_ratio][:, [table.anchors.names.index(name)]])
    return logs[:, [table.methods.index(name)]]


def leaderboard(table: ScoreTable, settings: Settings) -> Leaderboard:
    """The table has two methods or more. A missing cell ranks last, and otherwise counts as its dataset's worst."""
    scores, methods = with_worst(table.scores, table.lower_by_dataset), table.methods
    runs, has_ratio = Runs.of(table, scores), scores.min(axis=1) > 0
    if table.anchors is not None and settings.baseline in table.anchors.names:
        has_ratio &= table.anchors.scores[:, table.anchors.names.index(settings.baseline)] > 0
    cells, units = _Cells(table, settings, scores, has_ratio), unit_codes(table.families)
    normalised_runs = {name: cells.scale.apply(*runs.of_method(column)) for column, name in enumerate(methods)}
    values = _aggregates(cells.stacked, has_ratio, None)
    values["iqm"] = np.array([_interquartile_means(row[None])[0] for row in normalised_runs.values()])
    n_samples = int(np.clip(_RUNS_IN_ALL_SAMPLES // (scores.size * runs.depth), _FEWEST_SAMPLES, BOOTSTRAP_SAMPLES))
    bootstrap = _Bootstrap(table, settings, runs, scores, has_ratio)
    samples = list(bootstrap.samples(units, n_samples, values["elo"]))
    intervals = {}
    for name, by_method in values.items():
        if name != "relative" or (settings.baseline is not None and has_ratio.any()):
            drawn = np.array([sample[name] for sample in samples])
            ends = _ends(by_method, drawn, settings.levels[0]) if units.any() else np.full((2, len(by_method)), np.nan)
            intervals[name] = dict(zip(methods, map(Estimate, by_method.tolist(), *ends.tolist()), strict=True))
    mean_ranks = np.array([sample["mean_rank"] for sample in samples])
    is_first = mean_ranks == mean_ranks.min(axis=1, keepdims=True)
    first = (is_first / is_first.sum(axis=1, keepdims=True)).mean(axis=0)
    return Leaderboard(
        mean_ranks=intervals.pop("mean_rank"),
        statistics=intervals,
        first=dict(zip(methods, first.tolist(), strict=True)),
        normalised=cells.normalised,
        normalised_runs=normalised_runs,
        n_samples=n_samples,
        n_units=int(units.max()) + 1,
        has_runs=runs.depth > 1,
        without_ratio=np.array(table.datasets)[~has_ratio].tolist() if settings.baseline is not None else [],
    )


def normalised_means(table: ScoreTable, settings: Settings) -> np.ndarray:
    """Without the bootstrap."""
    scores = with_worst(table.scores, table.lower_by_dataset)
    return _Cells(table, settings.for_part(), scores, np.zeros(len(scores), bool)).normalised.mean(axis=0)


def _aggregates(stacked: np.ndarray, has_ratio: np.ndarray, near_elo: np.ndarray | None) -> dict[str, np.ndarray]:
    ranks, normalised, log_ratios = stacked.sum(axis=0)
    n, k = len(stacked), len(ranks)
    win_rates = (k - ranks / n) / (k - 1)
    return {
        "mean_rank": ranks / n,
        "win_rate": win_rates,
        "elo": elo(win_rates, n, near_elo),
        "relative": np.exp(log_ratios / has_ratio.sum()) if has_ratio.any() else np.full(k, np.nan),
        "normalised_mean": normalised / n,
    }


def _interquartile_means(rows: np.ndarray) -> np.ndarray:
    """Of each row's values that are not NaN, without the lowest and highest quarter, rounded down."""
    ordered, counts = np.sort(rows), rows.shape[1] - np.isnan(rows).sum(axis=1)
    return np.array([row[n // 4 : n - n // 4].mean(dtype=float) for row, n in zip(ordered, counts, strict=True)])


def _ends(values: np.ndarray, samples: np.ndarray, alpha: float) -> np.ndarray:
    """Percentiles, widened to hold the value: drawing runs again adds noise, which pulls ranks to the middle."""
    low, high = np.nanquantile(samples, [alpha / 2, 1 - alpha / 2], axis=0)
    return np.array([np.minimum(low, values), np.maximum(high, values)])


class _Bootstrap:
    """Each dataset's runs are drawn again a number of times, and a resample takes each of its datasets from one of
    those redraws. That spares ranking the whole table for every resample."""

    def __init__(
        self, table: ScoreTable, settings: Settings, runs: Runs, scores: np.ndarray, has_ratio: np.ndarray
    ) -> None:
        self._rng, self._has_ratio = np.random.default_rng(settings.seed), has_ratio
        (n, k), depth = scores.shape, runs.depth
        count = int(np.clip(_RUNS_IN_ALL_REDRAWS // (n * k * (depth + 6)), _FEWEST_REDRAWS, _MOST_REDRAWS))
        self._n_redraws = count if depth > 1 else 1
        self._cells = np.empty((self._n_redraws, n, 3, k))
        self._runs = np.empty((k, self._n_redraws * n, depth), np.float32)
        for redraw in range(self._n_redraws):
            drawn = runs.drawn(self._rng)
            cells = _Cells(table, settings, np.nanmean(drawn, axis=2), has_ratio)
            self._cells[redraw] = cells.stacked
            normalised = cells.scale.apply(drawn, np.arange(n)[:, None, None])
            self._runs[:, redraw * n : (redraw + 1) * n] = normalised.swapaxes(0, 1)

    def samples(self, units: np.ndarray, count: int, near_elo: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
        n_units, n = int(units.max()) + 1, len(units)
        for _ in range(count):
            times_drawn = np.bincount(self._rng.integers(n_units, size=n_units), minlength=n_units)
            rows = np.repeat(np.arange(n), times_drawn[units])
            redraws = self._rng.integers(self._n_redraws, size=len(rows))
            sample = _aggregates(self._cells[redraws, rows], self._has_ratio[rows], near_elo)
            runs = self._runs.take(redraws * n + rows, axis=1)
            yield sample | {"iqm": _interquartile_means(runs.reshape(len(runs), -1))}
