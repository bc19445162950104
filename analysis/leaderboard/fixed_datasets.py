"""The leaderboard's intervals for these very datasets: what other runs on them would give.

The runs of each method on each dataset are drawn again, with replacement. This is the stratified bootstrap of Agarwal
et al. (NeurIPS 2021) and of their library, rliable.
"""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from ...data.files import InputError
from ..stats.elo import BradleyTerry
from ..stats.estimates import Estimate, Noise, share_interval, t_interval
from ..stats.ties import rank_rows
from .measures import Doubt, Leaderboard, as_mean_ranks, log_ratios
from .normalising import Scale
from .ranking import Ranking
from .runs import Runs, runs_by_method

FEWEST_RUNS, ENOUGH_RUNS = 5, 10  # from fewer, rliable's intervals are far too narrow, and a little too narrow
_FEWEST_DRAWS, _MOST_DRAWS = 500, 10_000
_RUNS_IN_ALL, _RUNS_AT_ONCE = 30_000_000, 1_000_000
_BEYOND_CHANCE = 0.01


def check_runs(ranking: Ranking) -> None:
    repeats = ranking.used.measure.repeats
    if repeats is None:
        raise InputError(
            "--fixed-datasets needs several runs of each method on each dataset, such as seeds. Give a row for each "
            "run, or leave the option out. Results for each example get intervals on these datasets without it."
        )
    if repeats.kind in ("fold", "split") or ranking.settings.test_share:
        raise InputError(
            "--fixed-datasets needs independent runs, and folds are not, as their training sets overlap. Leave it out; "
            "`on_these_datasets` in the output of --json has intervals that allow for the overlap."
        )
    if ranking.has_gaps:
        raise InputError("--fixed-datasets needs every method on every dataset. Choose another value for --missing.")


def on_fixed_datasets(ranking: Ranking, board: Leaderboard) -> Leaderboard:
    """The same values, with other intervals."""
    runs, alpha, k = runs_by_method(ranking), ranking.alpha, ranking.n_methods
    draws = _drawn_statistics(ranking, runs, has_ratios="relative" in board.statistics)
    more_wins = (draws["win_rate"] - draws["win_rate"].mean(axis=0)) * (k - 1) * ranking.n_datasets
    draws["elo"] = BradleyTerry.of(ranking.ranks).rating_changes(more_wins)
    statistics = {
        statistic: {
            name: _interval(statistic, estimate.value, drawn, alpha)
            for (name, estimate), drawn in zip(estimates.items(), draws[statistic].T, strict=True)
        }
        for statistic, estimates in board.statistics.items()
    }
    if ranking.settings.baseline in statistics.get("relative", {}):
        statistics["relative"][str(ranking.settings.baseline)] = Estimate(1.0, 1.0, 1.0)
    if "few upsets" in board.doubts:
        statistics["elo"] = {name: Estimate(found.value) for name, found in statistics["elo"].items()}
    is_first = draws["win_rate"] == draws["win_rate"].max(axis=1, keepdims=True)
    first = (is_first / is_first.sum(axis=1, keepdims=True)).mean(axis=0)
    return replace(
        board,
        statistics=statistics,
        mean_ranks=as_mean_ranks(ranking, list(statistics["win_rate"].values())),
        first=dict(zip(ranking.order, first.tolist(), strict=True)),
        n_samples=len(is_first),
        doubts=(board.doubts & {"few upsets", "runs out of range"}) | _doubts(ranking, runs),
    )


def _interval(statistic: str, value: float, drawn: np.ndarray, alpha: float) -> Estimate:
    """Drawing again blurs ranks, and so moves their percentiles off the value. Those take only the draws' spread."""
    noise = Noise(float(drawn.std()), math.inf)
    if np.isnan(drawn).any() or not noise.shows_beside(value):
        return Estimate(value, unit="run")
    if statistic == "win_rate":
        return share_interval(value, noise, 1, alpha, "run")
    if statistic == "elo":
        return t_interval(value, noise, alpha, "run")
    low, high = np.quantile(drawn, [alpha / 2, 1 - alpha / 2]).tolist()
    return Estimate(value, low, high, *noise, "run").around(value)


def _drawn_statistics(ranking: Ranking, runs: list[Runs], has_ratios: bool) -> dict[str, np.ndarray]:
    """For each statistic, a matrix of draws by methods. The scores that stand for 0 and 1 stay as they are."""
    rng, scale, k = np.random.default_rng(ranking.settings.seed), Scale.of(ranking), ranking.n_methods
    n_runs, batches = sum(len(found.values) for found in runs), defaultdict(list)
    n_draws, at_once = min(_MOST_DRAWS, max(_FEWEST_DRAWS, _RUNS_IN_ALL // n_runs)), max(1, _RUNS_AT_ONCE // n_runs)
    for start in range(0, n_draws, at_once):
        count = min(at_once, n_draws - start)
        drawn = [_drawn(found, count, rng) for found in runs]
        means = np.stack(list(map(_cell_means, drawn)), axis=2)
        lower_is_better = np.tile(ranking.used.lower_by_dataset, (count, 1))
        # A cell that is ranked last for being missing stays last.
        scores = np.where(np.isnan(ranking.used.scores), np.nan, means).reshape(-1, k)
        ranks = rank_rows(scores, lower_is_better, ranking.settings.tolerance).ranks.reshape(means.shape)
        batches["win_rate"].append((k - ranks.mean(axis=1)) / (k - 1))
        batches["normalised_mean"].append(scale.apply(means, np.arange(ranking.n_datasets)[:, None]).mean(axis=1))
        batches["iqm"].append(np.stack([_middle_means(scale.apply(*found)) for found in drawn], axis=1))
        if has_ratios:
            with np.errstate(invalid="ignore", divide="ignore"):  # a drawn mean may be 0 or less
                batches["relative"].append(np.exp(log_ratios(ranking, means).mean(axis=1)))
    return {statistic: np.concatenate(found) for statistic, found in batches.items()}


def _drawn(runs: Runs, n_draws: int, rng: np.random.Generator) -> Runs:
    """With a row of values for each draw. Drawing one run fewer makes up for the too small spread of a few runs."""
    counts = np.bincount(runs.rows)
    rows = np.repeat(np.arange(len(counts)), np.where(counts < FEWEST_RUNS, np.maximum(counts - 1, 1), counts))
    starts, picks = np.cumsum(counts) - counts, (rng.random((n_draws, len(rows))) * counts[rows]).astype(int)
    return Runs(runs.values[starts[rows] + picks], rows)


def _cell_means(drawn: Runs) -> np.ndarray:
    counts = np.bincount(drawn.rows)
    return np.add.reduceat(drawn.values, np.cumsum(counts) - counts, axis=1) / counts


def _middle_means(values: np.ndarray) -> np.ndarray:
    quarter = values.shape[1] // 4
    return np.sort(values)[:, quarter : values.shape[1] - quarter].mean(axis=1)


def _doubts(ranking: Ranking, runs: list[Runs]) -> set[Doubt]:
    counts, scale = np.concatenate([np.bincount(found.rows) for found in runs]), Scale.of(ranking)
    least_p = min(_p_of_shared_luck(Runs(scale.apply(*found), found.rows)) for found in runs)
    found: dict[Doubt, bool] = {
        "single runs": bool((counts == 1).any()),
        "few runs": bool(((counts > 1) & (counts < FEWEST_RUNS)).any()),
        "modest runs": bool(((counts >= FEWEST_RUNS) & (counts < ENOUGH_RUNS)).any()),
        "shared seeds": least_p * len(runs) < _BEYOND_CHANCE,
    }
    return {doubt for doubt, applies in found.items() if applies}


def _p_of_shared_luck(runs: Runs) -> float:
    """The F-test of whether a run that is lucky on one dataset is so on the others, as one trained model would be."""
    counts = np.bincount(runs.rows)
    if np.ptp(counts) or min(len(counts), counts[0]) < 2:
        return 1.0
    luck = runs.values.reshape(len(counts), -1)
    luck = luck - luck.mean(axis=1, keepdims=True)
    n_datasets, n_runs = luck.shape
    shared, rest = n_datasets * (luck.mean(axis=0) ** 2).sum(), ((luck - luck.mean(axis=0)) ** 2).sum()
    if not Noise(math.sqrt(shared), 1).shows_beside(1):
        return 1.0
    ratio = shared * (n_datasets - 1) / rest if rest else math.inf
    return float(fdtrc(n_runs - 1, (n_runs - 1) * (n_datasets - 1), ratio))
