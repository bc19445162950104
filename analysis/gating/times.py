"""The rule for times, which is a plain ratio."""

import numpy as np

from ...data.files import InputError
from .pairing import Pairing
from .result import Regression

LEAST_SLOWDOWN_SECONDS = 0.5  # one cell's shorter delay is within the noise of a shared CI machine


def slowdowns(pairing: Pairing, limits: np.ndarray) -> list[Regression]:
    """`limits` has a ratio for each cell, or NaN. Adds its cautions to the pairing's."""
    before, after = pairing.before, pairing.after
    if np.isnan(limits).all():
        return []
    if before.seconds is None or after.seconds is None or np.isnan(after.seconds).all():
        raise InputError(
            "--max-slowdown needs times on both sides. "
            "Name their column with --time, or write the baseline with --with-times."
        )
    if before.origin.machines != after.origin.machines:
        pairing.cautions.append("The times come from different machines, so their ratio may mislead.")
    found = []
    for method, old, new, ratios in zip(
        before.methods, before.seconds.T, pairing.aligned(after.seconds).T, limits.T, strict=True
    ):
        if np.isnan(ratios).all():
            continue
        if lost := np.count_nonzero(np.isnan(new) & ~np.isnan(ratios)) or np.isnan(old).all():
            pairing.cautions.append(f"{method} has no times to compare on {lost:d} of {len(old)} datasets.")
        timed = (old > 0) & (new > 0) & ~np.isnan(ratios)
        is_slower = new > np.maximum(ratios * old, old + LEAST_SLOWDOWN_SECONDS)
        if timed.any():
            then, now, limit = (float(np.exp(np.log(side[timed]).mean())) for side in (old, new, ratios))
            if now > limit * then * (1 + 1e-9):
                found.append(_slowdown(method, None, then, now, limit))
                is_slower &= ~timed
        for row in np.flatnonzero(is_slower):
            found.append(_slowdown(method, before.datasets[row], float(old[row]), float(new[row]), ratios[row]))
    return found


def _slowdown(method: str, dataset: str | None, then: float, now: float, limit: float) -> Regression:
    what = "Seconds, as a geometric mean" if dataset is None else "Seconds"
    growth = f"{now / then:.2f} times as long" if then > 0 else "up from none"
    return Regression("slowdown", method, dataset, then, now, f"{what}: {growth}, past the limit of {limit:g}.")
