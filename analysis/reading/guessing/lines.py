"""What the scores of each method, or of each dataset, look like beside those of the others."""

from dataclasses import dataclass

import numpy as np

from ..scales import row_medians


@dataclass(frozen=True)
class Line:
    """One method's scores on all datasets, or one dataset's for all methods."""

    name: str
    known: np.ndarray
    ratio: float  # typically, to the usual lines' values
    follows: bool  # it rises and falls with them, as results do
    is_whole: bool  # among fractions
    is_round: bool  # among numbers that were measured
    is_wide: bool  # its values span a far greater ratio than theirs do
    is_beyond: bool  # it passes the 1 or the 100 that they keep under

    @property
    def is_constant(self) -> bool:
        return len(self.known) > 2 and self.known.min() == self.known.max()


def describe_lines(names: list[str], values: np.ndarray, may_be_bounded: bool) -> list[Line]:
    """`values` has a row for each name."""
    is_filled = np.isfinite(values) & (values != 0)  # a weak method may well score 0
    n_filled, n_whole = is_filled.sum(axis=1), (is_filled & (values % 1 == 0)).sum(axis=1)
    low, high = _quantile(values, 0.15), _quantile(values, 0.85)
    is_round = (are_round(values) | ~is_filled).all(axis=1)
    is_measured = (2 * n_whole < n_filled) & (low < high) & ~(is_round & ~is_round.all())
    usual = is_measured if is_measured.any() else n_filled >= 0
    bound = np.inf
    if may_be_bounded and np.mean(high[usual] <= 1) >= 0.5:
        bound = 1
    elif may_be_bounded and np.mean((high[usual] > 10) & (high[usual] <= 100)) >= 0.75:
        bound = 100
    usual = usual & ~(high > bound)
    typical = row_medians(values[usual].T)
    ratios = row_medians(np.abs(values / np.where(typical == 0, np.nan, typical)))
    spans = high / np.where(low == -1, _quantile(np.where(values > 0, values, np.nan), 0.15), low)  # -1 is "unknown"
    is_wide = np.where(np.isfinite(spans), spans, 0) > max(3, np.nanmedian(spans[usual & (low > 0)]) ** 2)
    is_whole, is_round = (sign & is_measured.any() for sign in (n_whole >= 0.8 * n_filled, is_round & ~usual))
    signs = zip(ratios, agreement(values, typical) > 0.5, is_whole, is_round, is_wide, high > 1.5 * bound, strict=True)
    rows = zip(names, values, np.isfinite(values), signs, strict=True)
    return [Line(name, row[is_known], *sign) for name, row, is_known, sign in rows]


def are_round(values: np.ndarray) -> np.ndarray:
    """Which are numbers that a person would choose, such as 0.001, 5, 64 and 300."""
    sizes = np.where(values == 0, 1, np.abs(values))
    digits = np.round(sizes / 10 ** np.floor(np.log10(sizes)), 9)
    return (digits % 1 == 0) | (np.log2(sizes) % 1 == 0)


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Of each row's values that there are."""
    places = np.round(share * (np.isfinite(values).sum(axis=1) - 1)).astype(int)
    return np.sort(values, axis=1)[np.arange(len(values)), places]


def agreement(lines: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """The rank correlation of each line with a typical one, where both have values. It is 0 for a constant line."""
    both = np.isfinite(lines) & np.isfinite(typical)
    middles = (both.sum(axis=1, keepdims=True) - 1) / 2
    first, second = ((_places(np.where(both, side, np.inf)) - middles) * both for side in (lines, typical))
    varies = np.fmax.reduce(lines, axis=1) > np.fmin.reduce(lines, axis=1)
    return varies * (first * second).sum(axis=1) / np.maximum((first**2).sum(axis=1), 1e-9)


def _places(lines: np.ndarray) -> np.ndarray:
    """Where each value would stand if its line were sorted."""
    places = np.empty(lines.shape, int)
    np.put_along_axis(places, lines.argsort(), np.arange(lines.shape[1]), axis=1)
    return places


def last_digit(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return next((10.0**-d for d in range(9) if (np.abs(known - known.round(d)) <= 1e-11).all()), 1e-8)


def line_of_means(lines: np.ndarray) -> list[int]:
    """The place of a line that is the mean of the rest, if one is so near to it that this can be no chance."""
    lines = lines[:, np.isfinite(lines).sum(axis=0) > 2]
    if not lines.size:
        return []
    count, means = np.isfinite(lines).sum(axis=0), np.nanmean(lines, axis=0)  # such a line is also the mean of all
    gaps = np.abs(lines - means) * count / (count - 1)
    index = int(np.argmin(np.where(np.isfinite(gaps).mean(axis=1) > 0.5, np.fmax.reduce(gaps, axis=1), np.inf)))
    rounding = last_digit(lines[:200]) * (0.5 + min(0.5, 1 / len(lines) ** 0.5))
    slack = max(rounding, last_digit(lines[index]) / 2 + rounding / 2) + 1e-7 * np.abs(means)
    if (gaps[index] > slack).any():
        return []
    # The chance that some line is this near: its level, and then each score about that level. Where the lines are
    # rungs of an even ladder, the scores hardly stray from their levels, and the middle rung is no mean.
    offsets = np.ma.masked_invalid(np.delete(lines, index, axis=0) - means)
    levels = offsets.mean(axis=1, keepdims=True)
    spreads = np.append(levels.std(), (offsets - levels).std(axis=0).filled(0)[1:])
    chance = len(lines) * np.prod(slack / np.maximum(spreads, slack))
    is_ladder = np.median(spreads[1:] if len(spreads) > 1 else 0) <= np.median(slack) and len(lines) % 2 == 1
    return [index] if chance < 0.01 and not is_ladder else []
