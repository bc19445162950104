"""Percentages among shares, which would decide a ranking by their scale alone."""

import shlex

import numpy as np

from ...data.files import InputError, listing
from ...data.metric_types import Metric
from .records import Column
from .rows import Rows

ABOVE_ONE = "above-1"  # for --percent: every score above 1
_FOR_A_METHOD = (30, 300)  # ratios of scores that suggest another scale; methods may differ threefold by right
_FOR_ONE_SCORE = (80, 125)


def as_shares(rows: Rows, column: Column, percent: tuple[str, ...]) -> Column:
    """`percent` names the methods and datasets whose scores are percentages."""
    is_percent = np.isin(rows.methods, percent)[rows.method_codes] | np.isin(rows.datasets, percent)[rows.dataset_codes]
    if ABOVE_ONE in percent:
        is_percent |= np.abs(column.values) > 1
    divisors = np.where(is_percent & ~column.has_unit, 100, 1)
    return Column(column.values / divisors, column.spreads / divisors, column.has_unit, column.faults)


def typical_ratio(these: np.ndarray, those: np.ndarray) -> float:
    """Of two sets of methods' sizes: the median over datasets. NaN if no dataset has a score of each."""
    above, below = _row_medians(np.abs(these)), _row_medians(np.abs(those))
    has_ratio = np.isfinite(above) & (below > 0)
    return float(np.median(above[has_ratio] / below[has_ratio])) if has_ratio.any() else np.nan


def _row_medians(values: np.ndarray) -> np.ndarray:
    """Of the scores that there are. np.nanmedian is ten times slower on short rows, and warns of empty ones."""
    ordered, counts, rows = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def check_scales(rows: Rows, values: np.ndarray, metric: Metric, keep: tuple[str, ...]) -> list[str]:
    """Refuses a method or a single score on another scale than its rivals. Returns cautions about datasets."""
    is_kept = np.isin(rows.methods, keep)[rows.method_codes] | np.isin(rows.datasets, keep)[rows.dataset_codes]
    sizes = np.where(is_kept, np.nan, np.abs(values))
    _check_placeholders(rows, np.where(is_kept, np.nan, values), metric)
    if metric.has_points is False or not (sizes <= 1).any() or not 1 < np.nanmax(sizes) <= 100:
        return []
    means = rows.means(sizes)
    _check_methods(rows, means)
    # An error of 0.4% may rightly stand beside another method's 40%, but hardly beside its own.
    _check_single_scores(rows, sizes, rows.cells)
    if not metric.lower_is_better:
        _check_single_scores(rows, sizes, rows.dataset_codes)
    largest = np.fmax.reduce(means, axis=1)
    small = [name for name, most in zip(rows.datasets, largest, strict=True) if most <= 1]
    if small and metric.has_points and not metric.lower_is_better and np.nanmax(largest) > 20:
        return [
            f"Scores of {listing(small)} are all at most 1, while others look like percentages. If those are shares, "
            f"give --percent {ABOVE_ONE}: the ranks are the same, but Wilcoxon's test and the means are not."
        ]
    return []


def _check_placeholders(rows: Rows, values: np.ndarray, metric: Metric) -> None:
    """Scripts write -1 or -999 for a run that failed."""
    negative = np.flatnonzero(values < 0)
    if metric.has_points and len(negative) and (values > 0).any() and (values[negative] % 1 == 0).all():
        row = int(negative[0])
        raise InputError(
            f"{rows.place(row)}: {values[row]:g} is an unlikely '{metric.name}'. If it marks a failure, leave the cell "
            f"empty. If it is right, give {_options('--keep', [rows.name(rows.cells[row])[1]])}."
        )


def _check_methods(rows: Rows, means: np.ndarray) -> None:
    largest = np.fmax.reduce(means, axis=0)
    is_share, is_percent = largest <= 1, largest > 1
    if not (is_share.any() and is_percent.any()):
        return
    if _FOR_A_METHOD[0] <= typical_ratio(means[:, is_percent], means[:, is_share]) <= _FOR_A_METHOD[1]:
        shares, percents = (np.array(rows.methods)[side].tolist() for side in (is_share, is_percent))
        raise InputError(
            f"{rows.source}: the scores of {listing(percents)} look like percentages, and those of {listing(shares)} "
            f"like shares of 1. If so, give {_options('--percent', percents)}. "
            f"If they are on one scale, give {_options('--keep', min(shares, percents, key=len))}."
        )


def _check_single_scores(rows: Rows, sizes: np.ndarray, groups: np.ndarray) -> None:
    is_share, is_percent = (sizes > 0) & (sizes < 1), sizes > 1
    n_shares, n_percents = (np.bincount(groups, side) for side in (is_share, is_percent))
    with np.errstate(invalid="ignore", divide="ignore"):
        share_means = np.bincount(groups, np.where(is_share, sizes, 0)) / n_shares
        percent_means = np.bincount(groups, np.where(is_percent, sizes, 0)) / n_percents
        ratios = percent_means / share_means
    is_mixed = (ratios >= _FOR_ONE_SCORE[0]) & (ratios <= _FOR_ONE_SCORE[1])
    if not is_mixed.any():
        return
    shares_are_odd = is_share.sum() <= is_percent.sum()
    row = int(np.argmax(is_mixed[groups] & (is_share if shares_are_odd else is_percent)))
    dataset, method = rows.name(rows.cells[row])
    kind = "a share among percentages" if shares_are_odd else "a percentage among shares"
    raise InputError(
        f"{rows.place(row)}: {sizes[row]:g} of '{method}' on '{dataset}' looks like {kind}. Mend it, or give "
        f"--percent {ABOVE_ONE} to divide every score above 1 by 100. "
        f"If it is right, give {_options('--keep', [method])}."
    )


def _options(option: str, names: list[str]) -> str:
    return " ".join(f"{option} {shlex.quote(name)}" for name in names)
