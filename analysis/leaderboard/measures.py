"""By how much methods differ: aggregate scores, each with its interval over datasets."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ..model import ScoreTable
from ..stats.elo import elo_jackknife, units_with_upsets
from ..stats.estimates import Estimate, exp_or_largest, is_lopsided
from ..stats.interquartile import interquartile_jackknife
from ..stats.jackknife import Jackknife
from ..stats.rank_tests import RESAMPLES, first_in_resamples
from ..stats.ties import rank_rows, with_worst
from ..stats.units import unit_sums
from .ranking import Ranking
from .runs import runs_by_method

# With less than these, simulations show figures to be surer than they should be.
FEWEST_UNITS, FEWEST_UPSETS = 8, 4
_ROUNDING = 1e-6

Doubt = Literal["one unit", "few units", "few upsets", "lopsided", "runs out of range"]


@dataclass(frozen=True)
class Leaderboard:
    statistics: dict[str, dict[str, Estimate]]  # by statistic and method
    mean_ranks: dict[str, Estimate]
    first: dict[str, float]  # the share of resamples in which a method has the best mean rank; empty with few units
    normalised: np.ndarray  # datasets by methods
    normalised_runs: dict[str, np.ndarray]
    n_samples: int  # behind `first`
    n_units: int  # datasets, with each family counted once
    has_runs: bool
    without_ratio: list[str]  # the datasets with a score of 0 or less
    doubts: set[Doubt]  # why some figures are left out, or are rough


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


def leaderboard(ranking: Ranking) -> Leaderboard:
    """For two methods or more. A missing cell ranks last, and otherwise counts as its dataset's worst score."""
    table, units, alpha = ranking.used, ranking.units, ranking.alpha
    scores = with_worst(table.scores, table.lower_by_dataset)
    scale = _Scale.of(table, scores, ranking.ranks)
    normalised = scale.apply(scores, np.arange(len(scores))[:, None])
    runs = [(scale.apply(values, rows), rows) for values, rows in runs_by_method(table, scores)]
    doubts, win_rates = _doubts(ranking, normalised, [values for values, _ in runs]), _win_rates(ranking)
    elo, iqm = elo_jackknife(win_rates), interquartile_jackknife(runs, units)
    means = Jackknife.of_means(normalised, units)
    ratios, without_ratio = _ratios_to_baseline(ranking, scores)
    statistics = {
        "win_rate": win_rates.share_intervals(alpha),
        "elo": elo.without_intervals() if "few upsets" in doubts else elo.t_intervals(alpha),
        "relative": ratios,
        "normalised_mean": means.t_intervals(alpha) if ranking.anchors else means.share_intervals(alpha),
        "iqm": iqm.without_intervals() if "few units" in doubts else _iqm_intervals(iqm, ranking, doubts),
    }
    first = [] if "few units" in doubts else first_in_resamples(unit_sums(ranking.ranks, units), ranking.settings.seed)
    return Leaderboard(
        statistics={name: dict(zip(table.methods, found, strict=True)) for name, found in statistics.items() if found},
        mean_ranks=mean_rank_intervals(ranking),
        first=dict(zip(table.methods, map(float, first), strict=False)),
        normalised=normalised,
        normalised_runs={name: values for name, (values, _) in zip(table.methods, runs, strict=True)},
        n_samples=RESAMPLES,
        n_units=ranking.n_units,
        has_runs=any(len(values) > len(scores) for values, _ in runs),
        without_ratio=without_ratio,
        doubts=doubts,
    )


def mean_rank_intervals(ranking: Ranking) -> dict[str, Estimate]:
    """A mean rank is the win rate on another scale, and so is its interval."""
    k = ranking.n_methods
    if k == 1:
        return {ranking.order[0]: Estimate(1.0)}
    intervals = {}
    for name, win_rate in zip(ranking.order, _win_rates(ranking).share_intervals(ranking.alpha), strict=True):
        intervals[name] = win_rate.mapped(lambda share: k - (k - 1) * share).around(ranking.mean_ranks[name])
    return intervals


def normalised_scores(table: ScoreTable, tolerance: float) -> np.ndarray:
    scores = with_worst(table.scores, table.lower_by_dataset)
    ranks = rank_rows(table.scores, table.lower_by_dataset, tolerance).ranks
    return _Scale.of(table, scores, ranks).apply(scores, np.arange(len(scores))[:, None])


def _win_rates(ranking: Ranking) -> Jackknife:
    k = ranking.n_methods
    return Jackknife.of_means((k - ranking.ranks) / (k - 1), ranking.units)


def _doubts(ranking: Ranking, normalised: np.ndarray, runs: list[np.ndarray]) -> set[Doubt]:
    farthest_run = max(np.abs(values - 0.5).max() for values in runs)
    found: dict[Doubt, bool] = {
        "one unit": ranking.n_units == 1,
        "few units": ranking.n_units < FEWEST_UNITS,
        "few upsets": units_with_upsets(ranking.ranks, ranking.units) < FEWEST_UPSETS,
        "lopsided": bool(ranking.anchors) and any(map(is_lopsided, normalised.T)),
        "runs out of range": not ranking.anchors and farthest_run > 0.5 + _ROUNDING,
    }
    return {doubt for doubt, applies in found.items() if applies}


def _iqm_intervals(iqm: Jackknife, ranking: Ranking, doubts: set[Doubt]) -> list[Estimate]:
    """The IQM of a method that is usually the best is exactly 1, which Wilson's interval reaches only from 1 itself.

    So the interval also holds Student's, cut off at 0 and 1.
    """
    if ranking.anchors or "runs out of range" in doubts:  # then 0 and 1 are no bounds
        return iqm.t_intervals(ranking.alpha)
    intervals = []
    for wilson, student in zip(iqm.share_intervals(ranking.alpha), iqm.t_intervals(ranking.alpha), strict=True):
        if not student.has_interval:
            intervals.append(wilson)
        else:
            low, high = max(0.0, min(wilson.low, student.low)), min(1.0, max(wilson.high, student.high))
            intervals.append(replace(wilson, low=low, high=high).around(student.value))
    return intervals


def _ratios_to_baseline(ranking: Ranking, scores: np.ndarray) -> tuple[list[Estimate], list[str]]:
    """The geometric means, and the datasets that they leave out."""
    table, baseline = ranking.used, ranking.settings.baseline
    if baseline is None:
        return [], []
    if table.anchors and baseline in table.anchors.names:
        baseline_scores = table.anchors.scores[:, table.anchors.names.index(baseline)]
    else:
        baseline_scores = scores[:, table.methods.index(baseline)]
    has_ratio = (scores.min(axis=1) > 0) & (baseline_scores > 0)
    left_out = np.array(table.datasets)[~has_ratio].tolist()
    if not has_ratio.any():
        return [], left_out
    logs = np.log(scores[has_ratio]) - np.log(baseline_scores[has_ratio, None])
    if table.lower_is_better_on:
        logs *= np.where(table.lower_by_dataset[has_ratio], -1, 1)
    in_logs = Jackknife.of_means(logs, ranking.units[has_ratio]).t_intervals(ranking.alpha)
    ratios = [estimate.mapped(exp_or_largest) for estimate in in_logs]
    if baseline in table.methods and ranking.n_units > 1:  # its ratio to itself is 1 on any dataset
        ratios[table.methods.index(baseline)] = Estimate(1.0, 1.0, 1.0)
    return ratios, left_out
