"""Percentages among shares, which would decide a ranking by their scale alone."""

import numpy as np

from ...data.files import listing
from ...data.metric_types import Metric
from ..model import Cure, Notice
from .advice import Doubt
from .records import Column
from .rows import Rows

ABOVE_ONE = "above-1"  # for --percent: every score above 1
_FOR_A_METHOD = (30, 300)  # ratios of scores that suggest another scale; methods may differ threefold by right
_FOR_ONE_SCORE = (80, 125)
_MOST_NAMED = 30  # in a cure, which has to be typed
_ALL_ABOVE_ONE = Cure.of("every score above 1 is a percentage", percent=ABOVE_ONE)


def as_shares(rows: Rows, column: Column, percent: tuple[str, ...]) -> Column:
    """`percent` names the methods and datasets whose scores are percentages."""
    is_percent = np.isin(rows.methods, percent)[rows.method_codes] | np.isin(rows.datasets, percent)[rows.dataset_codes]
    if ABOVE_ONE in percent:
        is_percent |= np.abs(column.values) > 1
    divisors = np.where(is_percent & ~column.has_unit, 100, 1)
    return Column(column.values / divisors, column.spreads / divisors, column.has_unit, column.faults)


def check_scales(rows: Rows, values: np.ndarray, metric: Metric, keep: tuple[str, ...]) -> list[Notice]:
    """Stops where a whole method, or a cell's own repeats, show a mix of scales. Weaker signs are cautions."""
    is_kept = np.isin(rows.methods, keep)[rows.method_codes] | np.isin(rows.datasets, keep)[rows.dataset_codes]
    sizes = np.where(is_kept, np.nan, np.abs(values))
    _check_placeholders(rows, np.where(is_kept, np.nan, values), metric)
    if metric.has_points is False or not (sizes <= 1).any() or not 1 < np.nanmax(sizes) <= 100:
        return []
    _check_repeats(rows, sizes)
    return _of_methods(rows, sizes, metric) or _of_datasets(rows, sizes, metric) + _of_scores(rows, sizes, metric)


def _check_placeholders(rows: Rows, values: np.ndarray, metric: Metric) -> None:
    """Scripts write -1 or -999 for a run that failed."""
    negative = np.flatnonzero(values < 0)
    if metric.has_points and len(negative) and (values > 0).any() and (values[negative] % 1 == 0).all():
        row = int(negative[0])
        raise Doubt(
            f"{rows.place(row)}: {values[row]:g} is an unlikely '{metric.name}'.",
            Cure.of("it is right", keep=_methods_in(rows, negative)),
            by_hand="If it marks a failure, leave the cell empty.",
        )


def _check_repeats(rows: Rows, sizes: np.ndarray) -> None:
    """An error of 0.4% may rightly stand beside another method's 40%, but hardly beside its own."""
    is_mixed = _in_mixed_group(sizes, rows.cells)
    if is_mixed.any():
        raise _mixed_scales(rows, sizes, is_mixed)


def _of_methods(rows: Rows, sizes: np.ndarray, metric: Metric) -> list[Notice]:
    means = rows.means(sizes)
    largest = np.fmax.reduce(means, axis=0)
    is_share, is_percent = largest <= 1, largest > 1
    # A method's only score is no sign of its scale, on a dataset so hard that some percentages are nearly as low.
    lowest_percent = np.fmin.reduce(means[:, is_percent], axis=1, keepdims=True, initial=np.inf)
    is_share &= ((~np.isnan(means)).sum(axis=0) > 1) | (_FOR_A_METHOD[0] * means < lowest_percent).any(axis=0)
    if not (is_share.any() and is_percent.any()):
        return []
    if not _FOR_A_METHOD[0] <= _typical_ratio(means[:, is_percent], means[:, is_share]) <= _FOR_A_METHOD[1]:
        return []
    shares, percents = (np.array(rows.methods)[side].tolist() for side in (is_share, is_percent))
    found = f"the scores of {listing(percents)} look like percentages, and those of {listing(shares)} like shares of 1."
    as_percent = (Cure.of(f"the scores of {listing(percents, 3)} are percentages", percent=percents),)
    if len(percents) > _MOST_NAMED:
        as_percent = _if_it_spares_low_scores(sizes, is_share[rows.method_codes])
    may_be_times = metric.has_points is None and metric.lower_is_better  # which may well differ a hundredfold
    is_one_low_score = is_share[rows.method_codes].sum() == 1 and is_percent.sum() > 1 and len(rows.parts) == 1
    if may_be_times or is_one_low_score:
        return [Notice("scale", f"They are read as they stand, but {found}", as_percent)]
    as_they_stand = Cure.of("they are on one scale", keep=min(shares, percents, key=len))
    raise Doubt(f"{rows.source}: {found}", *as_percent, as_they_stand)


def _of_datasets(rows: Rows, sizes: np.ndarray, metric: Metric) -> list[Notice]:
    largest = np.fmax.reduce(rows.means(sizes), axis=1)
    is_small = (largest > 0) & (largest <= 1)
    if not (is_small.any() and metric.has_points and not metric.lower_is_better and np.nanmax(largest) > 20):
        return []
    sentence = (
        f"Scores of {listing(np.array(rows.datasets)[is_small])} are all at most 1, while others look like "
        "percentages. If those are shares, the ranks are still right, but Wilcoxon's test and the means are not."
    )
    return [Notice("scale", sentence, _if_it_spares_low_scores(sizes, is_small[rows.dataset_codes]))]


def _of_scores(rows: Rows, sizes: np.ndarray, metric: Metric) -> list[Notice]:
    """One score that is a hundred times its rivals', or a hundredth. A weak method may rightly score 0.5%."""
    is_mixed = _in_mixed_group(sizes, rows.dataset_codes)
    if metric.lower_is_better or not is_mixed.any():
        return []
    doubt = _mixed_scales(rows, sizes, is_mixed)
    if metric.has_points and (sizes > 1).sum() * 4 <= (sizes <= 1).sum():  # no share is above 1
        raise doubt
    return [Notice("scale", f"{doubt.fault} It is read as it stands. Correct the file if that is wrong.")]


def _in_mixed_group(sizes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, whether the scores above 1 in its group are about a hundred times those below."""
    is_share, is_percent = (sizes > 0) & (sizes < 1), sizes > 1
    with np.errstate(invalid="ignore", divide="ignore"):
        share_means = np.bincount(groups, np.where(is_share, sizes, 0)) / np.bincount(groups, is_share)
        percent_means = np.bincount(groups, np.where(is_percent, sizes, 0)) / np.bincount(groups, is_percent)
        ratios = percent_means / share_means
    return ((ratios >= _FOR_ONE_SCORE[0]) & (ratios <= _FOR_ONE_SCORE[1]))[groups]


def _mixed_scales(rows: Rows, sizes: np.ndarray, is_mixed: np.ndarray) -> Doubt:
    is_share, is_percent = (sizes > 0) & (sizes < 1), sizes > 1
    shares_are_odd = is_share.sum() <= is_percent.sum()
    odd_rows = np.flatnonzero(is_mixed & (is_share if shares_are_odd else is_percent))
    row = int(odd_rows[0])
    dataset, method = rows.name(rows.cells[row])
    kind = "a share among percentages" if shares_are_odd else "a percentage among shares"
    return Doubt(
        f"{rows.place(row)}: {sizes[row]:g} of '{method}' on '{dataset}' looks like {kind}.",
        *(_if_it_spares_low_scores(sizes, is_mixed) if shares_are_odd else [_ALL_ABOVE_ONE]),
        Cure.of("it is right", keep=_methods_in(rows, odd_rows)),
        by_hand="Otherwise write all the scores on one scale.",
    )


def _if_it_spares_low_scores(sizes: np.ndarray, is_explained: np.ndarray) -> tuple[Cure, ...]:
    """Dividing what is above 1 would turn a real 0.5% elsewhere in the table into 50%."""
    has_low_percentages = ((sizes > 0) & (sizes <= 1) & ~is_explained).any()
    return () if has_low_percentages else (_ALL_ABOVE_ONE,)


def _methods_in(rows: Rows, chosen: np.ndarray) -> list[str]:
    return [rows.methods[code] for code in np.unique(rows.method_codes[chosen])]


def _typical_ratio(these: np.ndarray, those: np.ndarray) -> float:
    """Of two sets of methods' sizes: the median over datasets. NaN if no dataset has a score of each."""
    above, below = row_medians(these), row_medians(those)
    has_ratio = np.isfinite(above) & (below > 0)
    return float(np.median(above[has_ratio] / below[has_ratio])) if has_ratio.any() else np.nan


def row_medians(values: np.ndarray) -> np.ndarray:
    """Of the scores that there are. np.nanmedian is ten times slower on short rows, and warns of empty ones."""
    ordered, counts, rows = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2
