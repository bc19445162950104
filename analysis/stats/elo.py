"""Elo ratings: the Bradley-Terry fit to the outcomes of all pairs of methods on all datasets."""

import math

import numpy as np
from scipy.special import expit

from .jackknife import Jackknife
from .units import unit_sums

_POINTS_PER_LOG_ODDS, _MEAN_RATING = 400 / math.log(10), 1000
_MOST_STEPS = 200


def elo(win_rates: np.ndarray, n_datasets: int) -> np.ndarray:
    """By maximum likelihood. Every pair meets on every dataset, so that depends on the win rates alone.

    If some methods never lose or tie against the rest, no maximum exists. Each pair then gets one more game, a tie.
    """
    k = len(win_rates)
    wins, sizes = win_rates * (k - 1), np.arange(1, k)  # on the mean dataset
    if (np.cumsum(np.sort(wins))[:-1] - sizes * (sizes - 1) / 2 < 0.1 / n_datasets).any():
        wins = (wins * n_datasets + (k - 1) / 2) / (n_datasets + 1)
    strengths = np.zeros(k)
    for _ in range(_MOST_STEPS):  # of Newton's method
        chances = expit(strengths[:, None] - strengths)
        surplus = wins - (chances.sum(axis=1) - 0.5)
        step = np.linalg.solve(_slopes(chances), surplus)
        # A long step can overshoot, so it is shortened until no neighbours in the order move by more than 1.
        strengths += step / max(1, np.abs(np.diff(step[np.argsort(wins)])).max())
        if np.abs(step).max() < 1e-5:
            break
    return _MEAN_RATING + _POINTS_PER_LOG_ODDS * (strengths - strengths.mean())


def _slopes(chances: np.ndarray) -> np.ndarray:
    """Of each method's wins in each strength. The added constant fixes the mean, which the outcomes leave open."""
    curvatures = chances * chances.T
    return np.diag(curvatures.sum(axis=1)) - curvatures + 1 / len(chances)


def elo_jackknife(win_rates: Jackknife) -> Jackknife:
    """The ratings without each unit are one step of Newton's method away from those with all."""
    ratings = elo(win_rates.values, int(win_rates.sizes.sum()))
    chances = expit((ratings[:, None] - ratings) / _POINTS_PER_LOG_ODDS)
    changes_in_wins = (win_rates.without_each - win_rates.values) * (len(ratings) - 1)
    steps = np.linalg.solve(_slopes(chances), changes_in_wins.T).T
    return Jackknife(ratings, ratings + _POINTS_PER_LOG_ODDS * steps, win_rates.sizes)


def units_with_upsets(ranks: np.ndarray, units: np.ndarray) -> int:
    """Cut the order of mean rank in two. In how many units does one of the lower part beat or tie one of the upper?

    This is the count at the cut where it is least. The gap in Elo across a cut rests on those units alone.
    """
    in_order = ranks[:, np.argsort(ranks.sum(axis=0), kind="stable")]
    sizes = np.arange(1, ranks.shape[1])
    has_upset = np.cumsum(in_order, axis=1)[:, :-1] > sizes * (sizes + 1) / 2
    return int(np.count_nonzero(unit_sums(has_upset, units), axis=0).min())
