"""What a metric is, and what it is computed from. The metrics themselves are in metrics.py."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

Needs = Literal["right or wrong", "classes", "a positive class", "scores", "probabilities", "amounts"]
Use = Literal["runs", "search", "predictions"]

_MOST_GROUPS = 100


@dataclass(frozen=True)
class Outputs:
    """What one method gave for some examples, beside the truth. What is not known is None."""

    truth: Any = None  # an array of classes, as text or codes, or of floats for regression
    predicted: Any = None
    scores: Any = None  # higher for the positive class
    positive: str | int | None = None
    marked_right: Any = None  # where a table says only whether each answer is right
    ids: Any = None
    folds: Any = None  # where each fold's scores are on a scale of their own
    clusters: Any = None  # examples with one value here are not independent

    def only(self, rows: np.ndarray) -> Self:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: array[rows] for name, array in columns.items() if isinstance(array, np.ndarray)})

    def folds_with_both_classes(self) -> list[Self]:
        """Only those have a curve, or an area under one."""
        folds = (self.only(self.folds == fold) for fold in np.unique(self.folds))
        return [fold for fold in folds if 0 < fold.is_positive.sum() < len(fold.truth)]

    def have(self, needs: Needs) -> bool:
        """Whether these outputs hold what a metric needs."""
        has_both = self.truth is not None and self.predicted is not None
        if has_both and np.asarray(self.truth).dtype.kind == "f":
            return needs == "amounts"
        has_scores = self.truth is not None and self.scores is not None
        has_probabilities = has_scores and bool(np.all(np.abs(np.asarray(self.scores) - 0.5) <= 0.5))
        return {
            "right or wrong": has_both or has_probabilities or self.marked_right is not None,
            "classes": has_both,
            "a positive class": has_both and self.positive is not None,
            "scores": has_scores and min(self.is_positive.sum(), (~self.is_positive).sum()) > 1,
            "probabilities": has_probabilities,
            "amounts": False,
        }[needs]

    @property
    def is_right(self) -> np.ndarray:
        if self.predicted is not None:
            return self.predicted == self.truth
        return (self.scores > 0.5) == self.is_positive if self.marked_right is None else self.marked_right

    @property
    def is_positive(self) -> np.ndarray:
        return self.truth == self.positive

    @property
    def is_called_positive(self) -> np.ndarray:
        return self.predicted == self.positive

    @cached_property
    def class_codes(self) -> np.ndarray:
        """Two rows, for the true and the predicted classes, numbered from 0."""
        return np.unique(np.concatenate([self.truth, self.predicted]), return_inverse=True)[1].reshape(2, -1)


@dataclass(frozen=True)
class Metric:
    """What is known of a metric. One that is only the name of a user's column has no function."""

    name: str
    lower_is_better: bool | None  # None where nothing says
    is_settled: bool = True  # False where the direction is only likely
    has_points: bool | None = None  # whether it runs up to 1, or to 100 as a percentage; None where nothing says
    range: tuple[float, float] = (-math.inf, math.inf)
    aliases: tuple[str, ...] = ()
    needs: Needs = "classes"
    # The function of a "mean" gives a value for each example, and that of a "ratio" gives two, whose sums are divided.
    # Any "other" takes the outputs and a weight for each example, and gives the score.
    form: Literal["mean", "ratio", "other"] = "other"
    function: Any = None
    shares_function: Callable[[Outputs], np.ndarray] | None = None  # for the form "other"; see `shares`
    condition: Callable[[Outputs], bool] | None = None  # beyond `needs`; see `applies_to`
    used_in: tuple[Use, ...] = ("runs", "search", "predictions")
    can_prune: bool = False  # mending a prediction never makes it worse, so a search may drop a candidate early
    pools_folds: bool = False  # although it needs scores

    @property
    def is_mean_of_folds(self) -> bool:
        """Each fold has its own parameters, and so its scores have their own scale."""
        return self.needs == "scores" and not self.pools_folds

    def applies_to(self, outputs: Outputs) -> bool:
        """Whether a user's outputs give a score of this metric, and enough to judge its noise by."""
        return outputs.have(self.needs) and (self.condition is None or self.condition(outputs))

    def score(self, outputs: Outputs, weights: np.ndarray | None = None) -> float:
        if self.form == "mean":
            return weighted_mean(self.function(outputs), weights)
        if self.form == "ratio":
            return ratio_or_zero(*(_weighted_sum(values, weights) for values in self.function(outputs)))
        return float(self.function(outputs, np.ones(len(outputs.truth)) if weights is None else weights))

    def shares(self, outputs: Outputs) -> np.ndarray:
        """A number for each example, whose mean is the score and whose variance gives the score's (the delta method).

        Two methods are compared by the differences of their shares.
        """
        if self.form == "mean":
            return self.function(outputs) * 1.0
        if self.form == "ratio":
            return shares_of_ratio(*self.function(outputs))
        return self.shares_function(outputs) if self.shares_function else self._shares_by_jackknife(outputs)

    def _shares_by_jackknife(self, outputs: Outputs) -> np.ndarray:
        """For a metric with no closed form. The examples are dealt, class by class, into groups that leave in turn.

        Whole clusters are the groups, where there are any.
        """
        n = len(outputs.truth)
        if outputs.clusters is None:
            groups = np.argsort(np.argsort(outputs.truth, kind="stable")) % _MOST_GROUPS
        else:
            groups = np.unique(outputs.clusters, return_inverse=True)[1]
        sizes = np.bincount(groups)
        without_each = np.array([self.score(outputs, 1.0 * (groups != group)) for group in range(len(sizes))])
        pulls = (without_each.mean() - without_each) * (len(sizes) - 1) / len(sizes)
        # Examples of one group get one share. Where they count as independent, it is scaled to keep the variance.
        spread = (
            n / sizes
            if outputs.clusters is not None
            else np.sqrt(n * (n - 1) * len(sizes) / (max(1, len(sizes) - 1) * sizes))
        )
        deviations = (pulls * spread)[groups]
        return self.score(outputs) + deviations - deviations.mean()


def _weighted_sum(values: np.ndarray, weights: np.ndarray | None) -> float:
    return float((values if weights is None else values * weights).sum())


def weighted_mean(values: np.ndarray, weights: np.ndarray | None) -> float:
    return _weighted_sum(values, weights) / (len(values) if weights is None else float(weights.sum()))


def ratio_or_zero(part: Any, whole: float) -> float:
    """0 where the whole is 0, as in scikit-learn."""
    return float(part / whole) if whole else 0.0


def shares_of_ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    if not below.any():
        return np.zeros(len(below))
    ratio = above.mean() / below.mean()
    return ratio + (above - ratio * below) / below.mean()
