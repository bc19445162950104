"""Reads both sides for each metric, and gates them."""

import warnings
from dataclasses import replace
from os import PathLike
from typing import Any, Unpack

import numpy as np

from ...data.files import InputError
from ..model import ScoreTable
from ..reading import ReadingOptions, TableOptions
from ..reading.formats.baseline_file import stored_parts
from ..reading.sides import read_both
from ..reading.spec import UNNAMED, Spec
from .check import check
from .limits import Config, Limits, LimitTable
from .result import Doubt, GateResult

_OF_ALL_METRICS = ("slowdown", "missing", "failed")
_GATE_OPTIONS = ["alpha", "config", "allow_removed", "strict", *Limits.model_fields]


def gate(
    baseline: Any,
    current: Any,
    *,
    alpha: float | None = None,
    max_drop: float | None = None,
    max_slowdown: float | None = None,
    min_drop: float | None = None,
    must_detect: float | None = None,
    allow_removed: float | None = None,
    strict: bool = False,
    config: str | PathLike[str] | None = None,
    **reading: Unpack[ReadingOptions],
) -> GateResult:
    """Check whether the current results are worse than a baseline.

    Parameters
    ----------
    baseline, current
        Each is a run folder, a baseline file, a table file or a DataFrame. `baseline` may be a list of reruns.
    alpha
        The rate of false alarms that the gate as a whole may have. The default is 0.05.
    max_drop
        A score fails if it is worse by more than this, in the metric's units.
    max_slowdown
        The gate fails if a time grows by more than this ratio.
    min_drop
        No test fails a smaller loss than this.
    must_detect
        The gate fails if it would probably miss a loss of this size.
    allow_removed
        The share of the baseline's examples that the current results may lack.
    strict
        An undecided result counts as false.
    config
        A TOML file of metrics and limits.
    **reading
        How to read the results, as for `compare`.

    Returns
    -------
    GateResult
        Its `outcome` is "passed", "failed" or "undecided". It is true unless it failed, and prints as
        `bagbench gate` does.

    Examples
    --------
    >>> before = {"dataset": ["a", "b"], "method": ["SVM", "SVM"], "accuracy": [0.90, 0.80]}
    >>> after = {"dataset": ["a", "b"], "method": ["SVM", "SVM"], "accuracy": [0.90, 0.55]}
    >>> [(found.kind, found.dataset) for found in gate(before, after).regressions]
    [('collapse', 'b')]
    """
    settings = Config.load(config).with_options(
        strict,
        allow_removed=allow_removed,
        alpha=alpha,
        max_drop=max_drop,
        max_slowdown=max_slowdown,
        min_drop=min_drop,
        must_detect=must_detect,
    )
    by_metric = settings.reading_options(reading)
    if not settings.metrics and not reading.get("metric") and len(parts := stored_parts(baseline)) > 1:
        by_metric = [{**reading, "metric": part.metric} for part in parts]
    first, *others = (_gate_one(baseline, current, settings, options, len(by_metric)) for options in by_metric)
    for other in others:
        # Times, and scores that are absent, are the same for every metric.
        known = {(r.kind, r.method, r.dataset) for r in first.regressions if r.kind in _OF_ALL_METRICS}
        other.regressions = [r for r in other.regressions if (r.kind, r.method, r.dataset) not in known]
        first.regressions += other.regressions
        first.doubts = list(dict.fromkeys(first.doubts + other.doubts))
        first.cautions = list(dict.fromkeys(first.cautions + other.cautions))
        first.how_read = list(dict.fromkeys(first.how_read + other.how_read))
        first.has_little_power |= other.has_little_power
    first.other_metrics = others
    return first


def _gate_one(baseline: Any, current: Any, config: Config, options: dict[str, Any], n_metrics: int) -> GateResult:
    before, after = read_both(baseline, current, TableOptions.of(options, _GATE_OPTIONS))
    metric = options.get("metric")
    _refuse_idle_limits(before, LimitTable.of(config, metric, before.datasets, before.methods))
    result = check(before, after, config, metric, n_metrics)
    direction = before.measure.direction
    heading = None if after.measure.direction.is_known else _lone_heading(after)
    if not result.passed or (direction.is_settled and heading is None):
        return result
    other_way = replace(direction, lower_is_better=not before.lower_is_better)
    turned = check(before.with_measure(replace(before.measure, direction=other_way)), after, config, metric, n_metrics)
    if turned.passed:
        return result
    cure = "Give --lower-is-better or --higher-is-better."
    if not direction.is_settled:
        raise InputError(f"'{before.metric}' changed, and its name does not settle whether for the better. {cure}")
    reason = f"The scores under '{heading}' rose by enough to fail if lower is better, and nothing says which it is."
    result.doubts.insert(0, Doubt(turned.regressions[0].method, None, reason, cure, metric=before.metric))
    return result


def _lone_heading(table: ScoreTable) -> str | None:
    """Of a table's only column of scores. It was read as a method or a dataset, but may well name a metric."""
    layouts = {part.layout for part in Spec.model_validate(table.origin.spec).table}
    headings = table.methods if layouts == {"wide"} else table.datasets if layouts == {"transposed"} else []
    return headings[0] if len(headings) == 1 else None


def _refuse_idle_limits(before: ScoreTable, limits: LimitTable) -> None:
    drops = {"max-drop": limits.max_drop, "min-drop": limits.min_drop, "must-detect": limits.must_detect_in_method}
    for option, values in drops.items():
        if (values >= 1).any() and before.full_scale == 1 and before.metric != UNNAMED:
            raise InputError(
                f"--{option} {np.nanmax(values):g} is out of range, as '{before.metric}' runs from 0 to 1 here. "
                "Give a share, such as 0.02 for 2 points."
            )


class GateOptions(ReadingOptions, total=False):
    """All the keywords of `gate`."""

    alpha: float | None
    max_drop: float | None
    max_slowdown: float | None
    min_drop: float | None
    must_detect: float | None
    allow_removed: float | None
    strict: bool
    config: str | PathLike[str] | None


def assert_no_regression(baseline: Any, current: Any, **options: Unpack[GateOptions]) -> GateResult:
    """`gate` for a test suite: it raises an AssertionError with the findings if the gate fails.

    An undecided gate gives a warning, or with `strict` an AssertionError.

    Parameters
    ----------
    baseline, current, **options
        As for `gate`.

    Returns
    -------
    GateResult
        The findings of a gate that did not fail.

    Examples
    --------
    >>> results = {"dataset": ["a", "b"], "method": ["SVM", "SVM"], "accuracy": [0.90, 0.80]}
    >>> assert_no_regression(results, results, max_drop=0.02).passed
    True
    """
    __tracebackhide__ = True
    if not (result := gate(baseline, current, **options)):
        raise AssertionError(str(result))
    if result.outcome == "undecided":
        warnings.warn(" ".join([result.headline, *result.doubts_in_words]), stacklevel=2)
    return result
