"""ROC and precision-recall curves, from a run's predictions."""

from typing import NamedTuple

import numpy as np

from ..model import ScoreTable

GRID = np.linspace(0, 1, 101)


class Curves(NamedTuple):
    """Means over folds, on `GRID`. Each fold has its own parameters, so decisions cannot be pooled."""

    true_positive_rate: np.ndarray  # by false positive rate
    precision: np.ndarray  # by recall


def fold_curves(is_positive: np.ndarray, decision: np.ndarray) -> Curves:
    order = np.argsort(-decision)
    ends = np.flatnonzero(np.diff(decision[order], append=-np.inf))
    hits, called = np.cumsum(is_positive[order])[ends], ends + 1
    recall, false_rate = hits / hits[-1], (called - hits) / (called[-1] - hits[-1])
    roc = np.interp(GRID + 1e-12, np.append(0, false_rate), np.append(0, recall))
    return Curves(roc, (hits / called)[np.searchsorted(recall, np.maximum(GRID - 1e-12, 1e-12))])


def mean_curves(table: ScoreTable) -> dict[str, dict[str, Curves]]:
    """By dataset and method, for binary tasks with decision values."""
    found: dict[str, dict[str, Curves]] = {}
    for dataset in (name for name in table.run.datasets if name in table.datasets):
        for method in table.methods:
            curves = [
                fold_curves(fold.is_positive, fold.scores)
                for outputs in table.outputs(dataset, method)
                if outputs.scores is not None and outputs.folds is not None
                for fold in outputs.folds_with_both_classes()
            ]
            if curves:
                found.setdefault(dataset, {})[method] = Curves(*np.mean(curves, axis=0))
    return found
