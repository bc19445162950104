"""A run's scores, from its out-of-fold predictions. Classes are codes from 0; of two, 1 is the positive one."""

from collections.abc import Iterable

import numpy as np

from ..data.files.run_format import MAJORITY
from ..data.metric_types import Metric, Outputs, Use
from ..data.metrics import METRICS

POSITIVE = 1
_GIVEN_BY_TASK = {
    "binary": ("right or wrong", "classes", "a positive class", "scores"),
    "multiclass": ("right or wrong", "classes"),
    "regression": ("amounts",),
}


def metrics_for(task: str, use: Use = "runs") -> dict[str, Metric]:
    """By the names of their columns. Past two classes, the column `f1` holds the mean over the classes."""
    metrics = {}
    for name, metric in METRICS.items():
        meant = METRICS["macro_f1"] if name == "f1" and task == "multiclass" else metric
        if use in metric.used_in and meant.needs in _GIVEN_BY_TASK[task]:
            metrics[name] = meant
    return metrics


def all_scores(task: str, folds: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> dict[str, float]:
    """Every metric of a task, from each fold's (truth, predicted, decision)."""
    folds = list(folds)
    by_fold = [Outputs(*fold, positive=POSITIVE) for fold in folds]
    pooled = Outputs(*map(np.concatenate, zip(*folds, strict=True)), positive=POSITIVE)
    scores = {}
    for name, metric in metrics_for(task).items():
        parts = by_fold if metric.is_mean_of_folds else [pooled]
        if metric.needs == "scores":  # a grouped or given fold may have one class, and an estimator no decisions
            parts = [] if np.isnan(pooled.scores).any() else [part for part in parts if np.ptp(part.truth)]
        if parts:
            scores[name] = float(np.mean([metric.score(part) for part in parts]))
    if task != "regression":
        scores[MAJORITY] = float(np.bincount(pooled.truth).max() / len(pooled.truth))
    return scores
