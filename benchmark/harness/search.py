"""Scoring one candidate by inner cross-validation, and stopping as soon as it cannot win."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...data.metrics import METRICS
from ..baselines._base import BaselineClassifier
from ..estimators import block
from ..labels import ClassWeight, label_weights
from ..scoring import outputs_of
from ..smo import TOLERANCE, CentredGram, certain_side, solve

INNER_MAX_STEPS = 100_000
# On many bags the last digits cost half the time. docs/explanation/performance.md says how often they change a winner.
LOOSE_ABOVE_BAGS, LOOSE_TOLERANCE, LOOSE_MAX_STEPS = 500, 0.05, 30_000


class Fit(NamedTuple):
    predicted: np.ndarray
    decision: np.ndarray | None  # a score for each bag, or past two classes a row of them
    converged: bool


Fitter = Callable[[np.ndarray, np.ndarray], Fit]
Leader = tuple[float, int]  # a score and minus the candidate's number, so that a tie goes to the first drawn


class Trial(NamedTuple):
    score: float | None  # None if pruned, or infeasible
    fits: int
    unconverged: int


class Infeasible(Exception):
    """The candidate has no solution on these labels."""


def checked_scores(decision: np.ndarray) -> np.ndarray:
    if n_bad := np.isnan(decision).reshape(len(decision), -1).any(axis=1).sum():
        raise ValueError(f"The scores of {n_bad} of {len(decision)} held-out bags are NaN. Return a number for each.")
    return decision


def try_candidate(
    fit: Fitter,
    targets: np.ndarray,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
    metric: str,
    number: int,
    to_beat: Leader | None,
) -> Trial:
    """`folds` are (training bags, held-out bags). A higher score is better.

    Folds not yet run count as perfect. That bounds the score from above, so pruning never changes the winner.
    """
    criterion = METRICS[metric]
    if criterion.is_mean_of_folds:
        folds = [(train, held_out) for train, held_out in folds if np.ptp(targets[held_out])]
    truth = targets[np.concatenate([held_out for _, held_out in folds])]
    predicted, areas = truth.copy(), np.ones(len(folds))
    fits = unconverged = n_predicted = 0
    n_classes = int(targets.max()) + 1 if targets.dtype.kind == "i" else 0

    def bound() -> float:
        pooled = outputs_of(truth, predicted, None, n_classes)
        score = float(areas.mean()) if criterion.is_mean_of_folds else criterion.score(pooled)
        return -score if criterion.lower_is_better else round(score, 12)

    for train, held_out in folds:
        if to_beat and criterion.can_prune and (bound(), -number) < to_beat:
            return Trial(None, fits, unconverged)
        try:
            result = fit(train, held_out)
        except Infeasible:
            return Trial(None, fits, unconverged)
        predicted[n_predicted : n_predicted + len(held_out)] = result.predicted
        n_predicted += len(held_out)
        if criterion.is_mean_of_folds:
            if result.decision is None:
                raise ValueError(f"select_by = '{metric}' needs decision_function or predict_proba.")
            areas[fits] = criterion.score(
                outputs_of(targets[held_out], None, checked_scores(result.decision), n_classes)
            )
        fits, unconverged = fits + 1, unconverged + (not result.converged)
    return Trial(bound(), fits, unconverged)


def fast_fitter(
    gram: CentredGram,
    targets: np.ndarray,
    C: float,
    may_stop_early: bool = False,
    class_weight: ClassWeight = None,
    needs_scores: bool = True,
) -> Fitter:
    """A C-SVM by our own solver, one-vs-rest past two classes."""
    if not 0 < C < np.inf:
        raise ValueError(f"C is {C}. Give a positive number.")
    n_classes = targets.max() + 1
    signs = [np.where(targets == code, 1.0, -1.0) for code in ([1] if n_classes == 2 else range(n_classes))]

    def fit(train: np.ndarray, held_out: np.ndarray) -> Fit:
        is_loose = may_stop_early and len(train) > LOOSE_ABOVE_BAGS
        most_steps, tolerance = (LOOSE_MAX_STEPS, LOOSE_TOLERANCE) if is_loose else (INNER_MAX_STEPS, TOLERANCE)
        bounds = float(C) if class_weight is None else C * label_weights(class_weight, targets[train])
        may_skip = n_classes == 2 and not needs_scores and C * gram.spread < 1
        if may_skip and (side := certain_side(gram.spread, signs[0][train], bounds)):
            return Fit(np.full(len(held_out), side > 0), None, True)
        solved = [solve(gram.values, sign, train, bounds, most_steps, tolerance) for sign in signs]
        converged = all(steps < most_steps for _, steps in solved)
        if n_classes == 2:
            decision = solved[0][0][held_out]
            return Fit(decision > 0, decision, converged)
        decisions = np.column_stack([values[held_out] for values, _ in solved])
        return Fit(decisions.argmax(axis=1), decisions, converged)

    return fit


def fit_on_gram(learner: Any, gram: np.ndarray, targets: np.ndarray) -> None:
    try:
        learner.fit_gram(gram, targets)
    except ValueError as error:
        if hasattr(learner, "nu") and ("infeasible" in str(error) or "not finite" in str(error)):
            raise Infeasible(f"nu = {learner.nu:g} has no solution here. Search smaller values") from None
        raise


def predict_on_gram(learner: Any, rows: np.ndarray) -> Fit:
    predicted = learner.predict_gram(rows)
    decision = learner.decision_gram(rows) if hasattr(learner, "decision_gram") else predicted
    return Fit(predicted, decision, learner.converged_)


def baseline_fitter(baseline: BaselineClassifier, described: Any, targets: np.ndarray) -> Fitter:
    def fit(train: np.ndarray, held_out: np.ndarray) -> Fit:
        machines = baseline.train(described, train, targets[train])
        decisions = baseline.decide(machines, described, held_out)
        converged = all(machine.converged for machine in machines)
        if len(machines) == 1:
            return Fit(decisions[:, 0] > 0, decisions[:, 0], converged)
        return Fit(decisions.argmax(axis=1), decisions, converged)

    return fit


def gram_fitter(learner: Any, gram: np.ndarray, targets: np.ndarray) -> Fitter:
    """Any kernel learner, through scikit-learn's solver."""
    if hasattr(learner, "max_iter"):
        learner.max_iter = min(learner.max_iter, INNER_MAX_STEPS)

    def fit(train: np.ndarray, held_out: np.ndarray) -> Fit:
        fit_on_gram(learner, block(gram, train, train), targets[train])
        return predict_on_gram(learner, block(gram, held_out, train))

    return fit
