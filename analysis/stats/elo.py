"""Elo ratings: the Bradley-Terry fit to the outcomes of all pairs of methods on all datasets."""

import math

import numpy as np
from scipy.special import expit

_POINTS_PER_LOG_ODDS, _MEAN_RATING = 400 / math.log(10), 1000
_MOST_STEPS = 200


def elo(win_rates: np.ndarray, n_datasets: int, start: np.ndarray | None = None) -> np.ndarray:
    """By maximum likelihood. Every pair meets on every dataset, so that depends on the win rates alone.

    If some methods never lose or tie against the rest, no maximum exists. Each pair then gets one more game, a tie.
    `start` are ratings near the answer.
    """
    k = len(win_rates)
    wins, sizes = win_rates * (k - 1), np.arange(1, k)  # on the mean dataset
    if (np.cumsum(np.sort(wins))[:-1] - sizes * (sizes - 1) / 2 < 0.1 / n_datasets).any():
        wins = (wins * n_datasets + (k - 1) / 2) / (n_datasets + 1)
    strengths = np.zeros(k) if start is None else (start - _MEAN_RATING) / _POINTS_PER_LOG_ODDS
    for _ in range(_MOST_STEPS):  # of Newton's method
        chances = expit(strengths[:, None] - strengths)
        curvatures = chances * chances.T
        surplus = wins - (chances.sum(axis=1) - 0.5)
        # Adding a constant to the matrix fixes the mean, which the outcomes leave open.
        step = np.linalg.solve(np.diag(curvatures.sum(axis=1)) - curvatures + 1 / k, surplus)
        # A long step can overshoot, so it is shortened until no neighbours in the order move by more than 1.
        strengths += step / max(1, np.abs(np.diff(step[np.argsort(wins)])).max())
        if np.abs(step).max() < 1e-5:
            break
    return _MEAN_RATING + _POINTS_PER_LOG_ODDS * (strengths - strengths.mean())
