"""The rules for times: a plain ratio for each dataset's time, and a test for the times of single examples."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from ...data.files import InputError, readable
from .pairing import Pairing, Place
from .result import MOST_DOUBTS_SHOWN, Doubt, Needed, Regression, in_words

LEAST_SLOWDOWN_SECONDS = 0.5  # one dataset's shorter delay is within the noise of a shared CI machine
_QUANTILES = {"median": 0.5, "95th percentile": 0.95}
_MOST_GROWTH = 1000  # of the examples that a message asks for


@dataclass
class TimeFindings:
    regressions: list[Regression] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


class _ExampleTimes(NamedTuple):
    method: str
    dataset: str | None
    before: np.ndarray
    after: np.ndarray
    limit: float


def timed_examples(pairing: Pairing, limits: np.ndarray) -> list[Place]:
    """The places that have a limit, and each example's time on both sides."""
    return [
        place
        for place, match in pairing.matches.items()
        if match.old.seconds is not None and match.new.seconds is not None and not np.isnan(limits[place])
    ]


def judge_times(pairing: Pairing, limits: np.ndarray, level: float) -> TimeFindings:
    """`limits` has a ratio for each score, or NaN. `level` is the chance of a false alarm on the times of examples."""
    found, places = TimeFindings(), timed_examples(pairing, limits)
    groups = _groups(pairing, places, limits)
    for times in groups:
        for name in _QUANTILES:
            _judge_quantile(times, name, level / len(groups) / len(_QUANTILES), found)
    timed = [times for times in groups if times.dataset is None or len(pairing.old) == 1]
    found.cautions += [_in_words(times) for times in timed if not found.regressions][:MOST_DOUBTS_SHOWN]
    other_limits = np.where(np.isnan(pairing.old) | np.isnan(pairing.new), np.nan, limits)
    for place in places:
        other_limits[place] = np.nan
    if not np.isnan(other_limits).all():
        _judge_totals(pairing, other_limits, found)
    return found


def _in_words(times: _ExampleTimes) -> str:
    before, after = (np.quantile(side, list(_QUANTILES.values())) for side in (times.before, times.after))
    return (
        f"The median time of {in_words(None, times.method)} went from {readable(before[0])} to "
        f"{readable(after[0])} seconds, and the 95th percentile from {readable(before[1])} to {readable(after[1])}."
    )


def _groups(pairing: Pairing, places: list[Place], limits: np.ndarray) -> list[_ExampleTimes]:
    """Each dataset, and all of a method's together if it has several."""
    by_method: dict[str, list[_ExampleTimes]] = defaultdict(list)
    for place in places:
        match, (dataset, method) = pairing.matches[place], pairing.name(place)
        assert match.old.seconds is not None and match.new.seconds is not None
        by_method[method].append(_ExampleTimes(method, dataset, match.old.seconds, match.new.seconds, limits[place]))
    groups = []
    for method, parts in by_method.items():
        if len(parts) > 1:
            before, after = np.concatenate([p.before for p in parts]), np.concatenate([p.after for p in parts])
            groups.append(_ExampleTimes(method, None, before, after, max(part.limit for part in parts)))
        groups += parts
    return groups


def _judge_quantile(times: _ExampleTimes, name: str, level: float, found: TimeFindings) -> None:
    """A ratio past the limit may be a few stray delays. So more examples than before must be slow, beyond chance."""
    then, now = (float(np.quantile(side, _QUANTILES[name])) for side in (times.before, times.after))
    if now <= times.limit * then * (1 + 1e-9):
        return
    slow, n_before, n_now = (then + now) / 2, len(times.before), len(times.after)
    slow_before, slow_now = int((times.before > slow).sum()), int((times.after > slow).sum())

    def p_with(growth: int) -> float:
        return float(bdtrc(growth * slow_now - 1, growth * (slow_before + slow_now), n_now / (n_before + n_now)))

    facts = (
        f"rose from {readable(then)} to {readable(now)} seconds: {_growth(then, now)}, past the limit of "
        f"{times.limit:g}. {slow_now:,} of {n_now:,} examples take over {readable(slow, 3)} seconds, "
        f"where {slow_before:,} of {n_before:,} did."
    )
    if p_with(1) < level:
        evidence = f"The {name} of its times {facts}"
        found.regressions.append(Regression("slowdown", times.method, times.dataset, then, now, evidence))
        return
    growth = next((growth for growth in range(2, _MOST_GROWTH) if p_with(growth) < level), _MOST_GROWTH)
    needed = Needed("examples", n_now, growth * n_now)
    reason = f"The {name} of the times of {in_words(times.dataset, times.method)} {facts} That may be chance."
    cure = f"To decide, it would take the times of about {needed.count:,} examples on each side."
    found.doubts.append(Doubt(times.method, times.dataset, reason, cure, needed, metric="time"))


def _judge_totals(pairing: Pairing, limits: np.ndarray, found: TimeFindings) -> None:
    before, after = pairing.before, pairing.after
    if before.seconds is None or after.seconds is None or np.isnan(after.seconds).all():
        cure = "Name the column of times with --time."
        if before.origin.baseline and before.seconds is None:
            cure = "Write the baseline again with --with-times, and with --time for a column of each example's time."
        raise InputError(f"--max-slowdown needs times on both sides. {cure}")
    if before.origin.machines != after.origin.machines:
        found.cautions.append("The times come from different machines, so their ratio may mislead.")
    for method, old, new, ratios in zip(
        before.methods, before.seconds.T, pairing.aligned(after.seconds).T, limits.T, strict=True
    ):
        if np.isnan(ratios).all():
            continue
        if lost := np.count_nonzero((np.isnan(new) | np.isnan(old)) & ~np.isnan(ratios)):
            found.cautions.append(f"{method} has no times to compare on {lost:d} of {len(old)} datasets.")
        timed = (old > 0) & (new > 0) & ~np.isnan(ratios)
        is_slower = new > np.maximum(ratios * old, old + LEAST_SLOWDOWN_SECONDS)
        if timed.any():
            then, now, limit = (float(np.exp(np.log(side[timed]).mean())) for side in (old, new, ratios))
            if now > limit * then * (1 + 1e-9):
                found.regressions.append(_slowdown(method, None, then, now, limit))
                is_slower &= ~timed
        for row in np.flatnonzero(is_slower):
            dataset = before.datasets[row]
            found.regressions.append(_slowdown(method, dataset, float(old[row]), float(new[row]), ratios[row]))


def _slowdown(method: str, dataset: str | None, then: float, now: float, limit: float) -> Regression:
    what = "The geometric mean of its times" if dataset is None else "Its time"
    evidence = (
        f"{what} rose from {readable(then)} to {readable(now)} seconds: {_growth(then, now)}, "
        f"past the limit of {limit:g}."
    )
    return Regression("slowdown", method, dataset, then, now, evidence)


def _growth(then: float, now: float) -> str:
    return f"{now / then:.2f} times as long" if then > 0 else "up from none"
