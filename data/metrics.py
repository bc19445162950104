"""Every metric that bagbench computes, for the harness, the reader of predictions and the gate.

To add one, write its function below and decorate it with `@metric`. The formulas are written out, and tested against
scikit-learn, because a search needs one after each of a million fits.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np

from .files import name_key

Needs = Literal["right or wrong", "classes", "a positive class", "scores", "probabilities", "amounts"]
Use = Literal["runs", "search", "predictions"]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_LEAST_PROBABILITY, _MOST_GROUPS = 1e-15, 100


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
            return _mean(self.function(outputs), weights)
        if self.form == "ratio":
            return _ratio(*(_sum(values, weights) for values in self.function(outputs)))
        return float(self.function(outputs, np.ones(len(outputs.truth)) if weights is None else weights))

    def shares(self, outputs: Outputs) -> np.ndarray:
        """A number for each example, whose mean is the score and whose variance gives the score's (the delta method).

        Two methods are compared by the differences of their shares.
        """
        if self.form == "mean":
            return self.function(outputs) * 1.0
        if self.form == "ratio":
            return _shares_of_ratio(*self.function(outputs))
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


METRICS: dict[str, Metric] = {}  # in the order of a run's columns


def metric(needs: Needs, *, lower_is_better: bool = False, **facts: Any) -> Callable[[_Function], _Function]:
    """Registers a function under its name. `facts` are fields of `Metric`; by default it is a share from 0 to 1."""

    def register(function: _Function) -> _Function:
        known: dict[str, Any] = {"name": function.__name__, "has_points": True, "range": (0, 1)} | facts
        METRICS[known["name"]] = Metric(lower_is_better=lower_is_better, needs=needs, function=function, **known)
        return function

    return register


def find_metric(name: str) -> Metric | None:
    """By its name or an alias, in any letter case."""
    return next((known for known in METRICS.values() if name_key(name) in (known.name, *known.aliases)), None)


# What the formulas share.


def _sum(values: np.ndarray, weights: np.ndarray | None) -> float:
    return float((values if weights is None else values * weights).sum())


def _mean(values: np.ndarray, weights: np.ndarray | None) -> float:
    return _sum(values, weights) / (len(values) if weights is None else float(weights.sum()))


def _ratio(part: Any, whole: float) -> float:
    """0 where the whole is 0, as in scikit-learn."""
    return float(part / whole) if whole else 0.0


class _ClassCounts(NamedTuple):
    actual: np.ndarray
    called: np.ndarray
    hits: np.ndarray


def _class_counts(outputs: Outputs, weights: np.ndarray) -> _ClassCounts:
    (actual, called), n_classes = outputs.class_codes, outputs.class_codes.max() + 1
    return _ClassCounts(
        np.bincount(actual, weights, n_classes),
        np.bincount(called, weights, n_classes),
        np.bincount(actual, weights * (actual == called), n_classes),
    )


def _counts_by_score(outputs: Outputs, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The positives and the negatives at each distinct score, from the lowest; and each example's place among those."""
    places = np.unique(outputs.scores, return_inverse=True)[1]
    return (
        np.bincount(places, weights * outputs.is_positive),
        np.bincount(places, weights * ~outputs.is_positive),
        places,
    )


def _chance_given_to_truth(outputs: Outputs) -> np.ndarray:
    return np.where(outputs.is_positive, outputs.scores, 1 - outputs.scores)


# Closed forms of shares. Baselines store them, so none may change.


def _shares_of_ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    if not below.any():
        return np.zeros(len(below))
    ratio = above.mean() / below.mean()
    return ratio + (above - ratio * below) / below.mean()


def _shares_of_balanced_accuracy(outputs: Outputs) -> np.ndarray:
    actual, n = outputs.class_codes[0], len(outputs.truth)
    sizes, _, hits = _class_counts(outputs, np.ones(n))
    recalls, n_classes = hits / np.maximum(sizes, 1), np.count_nonzero(sizes)
    return recalls.sum() / n_classes + (outputs.is_right - recalls[actual]) * n / (n_classes * sizes[actual])


def _shares_of_macro_f1(outputs: Outputs) -> np.ndarray:
    (actual, called), n = outputs.class_codes, len(outputs.truth)
    counts = _class_counts(outputs, np.ones(n))
    mentions = counts.actual + counts.called
    f1s, slopes = 2 * counts.hits / mentions, n / (len(mentions) * mentions)
    return f1s.mean() + (2 * outputs.is_right - f1s[actual]) * slopes[actual] - f1s[called] * slopes[called]


def _shares_of_roc_auc(outputs: Outputs) -> np.ndarray:
    """The part of the other class that each example is ranked rightly against (DeLong et al., Biometrics 1988).

    Scaled so that the plain variance of the mean is DeLong's.
    """
    n = len(outputs.truth)
    positives, negatives, places = _counts_by_score(outputs, np.ones(n))
    negatives_below = (np.cumsum(negatives) - negatives / 2) / negatives.sum()
    positives_above = 1 - (np.cumsum(positives) - positives / 2) / positives.sum()
    shares = np.where(outputs.is_positive, negatives_below[places], positives_above[places])
    sizes, area = np.where(outputs.is_positive, positives.sum(), negatives.sum()), shares[outputs.is_positive].mean()
    return area + (shares - area) * np.sqrt(n * (n - 1) / (sizes * np.maximum(sizes - 1, 1)))


def _shares_of_rmse(outputs: Outputs) -> np.ndarray:
    squares = mse(outputs)
    root = np.sqrt(squares.mean())
    return (root + squares / root) / 2 if root else squares


def _shares_of_r2(outputs: Outputs) -> np.ndarray:
    return 1 - _shares_of_ratio(mse(outputs), (outputs.truth - outputs.truth.mean()) ** 2)


# The metrics.

_NO_SEARCH, _RUNS, _PREDICTIONS = ("runs", "predictions"), ("runs",), ("predictions",)
_LOSS: dict[str, Any] = {"lower_is_better": True, "has_points": False, "range": (0, math.inf)}
_Parts = tuple[np.ndarray, np.ndarray]


@metric("right or wrong", form="mean", aliases=("acc",), can_prune=True)
def accuracy(outputs: Outputs) -> np.ndarray:
    return outputs.is_right


@metric("classes", shares_function=_shares_of_balanced_accuracy, can_prune=True)
def balanced_accuracy(outputs: Outputs, weights: np.ndarray) -> float:
    actual, _, hits = _class_counts(outputs, weights)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


@metric("classes", shares_function=_shares_of_macro_f1, can_prune=True, used_in=_PREDICTIONS)
def macro_f1(outputs: Outputs, weights: np.ndarray) -> float:
    actual, called, hits = _class_counts(outputs, weights)
    mentions = actual + called
    return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))


@metric("a positive class", form="ratio", can_prune=True)
def f1(outputs: Outputs) -> _Parts:
    return 2.0 * (outputs.is_positive & outputs.is_right), 1.0 * outputs.is_positive + outputs.is_called_positive


@metric("classes", range=(-1, 1), used_in=("runs", "search"))
def mcc(outputs: Outputs, weights: np.ndarray) -> float:
    (actual, called, hits), n = _class_counts(outputs, weights), weights.sum()
    return _ratio(hits.sum() * n - actual @ called, np.sqrt((n * n - called @ called) * (n * n - actual @ actual)))


@metric("right or wrong", form="mean", lower_is_better=True, used_in=_NO_SEARCH)
def error(outputs: Outputs) -> np.ndarray:
    return ~outputs.is_right


@metric("classes", lower_is_better=True, used_in=_RUNS)
def balanced_error(outputs: Outputs, weights: np.ndarray) -> float:
    return 1 - balanced_accuracy(outputs, weights)


@metric("a positive class", range=(-0.25, 0.25), used_in=_RUNS)
def wracc(outputs: Outputs, weights: np.ndarray) -> float:
    """Weighted relative accuracy: the share of true positives, less the share that chance would give."""
    by_chance = _mean(outputs.is_positive, weights) * _mean(outputs.is_called_positive, weights)
    return _mean(outputs.is_positive & outputs.is_right, weights) - by_chance


@metric("a positive class", form="ratio", name="recall", used_in=_PREDICTIONS)
@metric("a positive class", form="ratio", used_in=_RUNS)
def sensitivity(outputs: Outputs) -> _Parts:
    return outputs.is_positive & outputs.is_called_positive, outputs.is_positive


@metric("a positive class", form="ratio", used_in=_RUNS)
def specificity(outputs: Outputs) -> _Parts:
    return ~outputs.is_positive & ~outputs.is_called_positive, ~outputs.is_positive


@metric("a positive class", form="ratio", lower_is_better=True, used_in=_RUNS)
def false_positive_rate(outputs: Outputs) -> _Parts:
    return ~outputs.is_positive & outputs.is_called_positive, ~outputs.is_positive


@metric("a positive class", form="ratio", lower_is_better=True, used_in=_RUNS)
def false_negative_rate(outputs: Outputs) -> _Parts:
    return outputs.is_positive & ~outputs.is_called_positive, outputs.is_positive


@metric("a positive class", form="ratio", used_in=_NO_SEARCH)
def precision(outputs: Outputs) -> _Parts:
    return outputs.is_positive & outputs.is_called_positive, outputs.is_called_positive


@metric("a positive class", lower_is_better=True, used_in=_RUNS)
def false_discovery_rate(outputs: Outputs, weights: np.ndarray) -> float:
    return 1 - METRICS["precision"].score(outputs, weights)


@metric("scores", shares_function=_shares_of_roc_auc, can_prune=True)
def roc_auc(outputs: Outputs, weights: np.ndarray) -> float:
    positives, negatives, _ = _counts_by_score(outputs, weights)
    return _ratio(positives @ (np.cumsum(negatives) - negatives / 2), positives.sum() * negatives.sum())


@metric("scores", can_prune=True, used_in=("runs", "search"))
def pr_auc(outputs: Outputs, weights: np.ndarray) -> float:
    """Average precision: the area under the precision-recall curve, taken in steps."""
    positives, negatives = (counts[::-1] for counts in _counts_by_score(outputs, weights)[:2])
    hits, called = np.cumsum(positives)[positives > 0], np.cumsum(positives + negatives)[positives > 0]
    return _ratio(positives[positives > 0] @ (hits / called), positives.sum())


@metric("scores", shares_function=_shares_of_roc_auc, pools_folds=True, used_in=_RUNS)
def pooled_roc_auc(outputs: Outputs, weights: np.ndarray) -> float:
    return roc_auc(outputs, weights)


@metric("probabilities", form="mean", used_in=_PREDICTIONS, **_LOSS)
def log_loss(outputs: Outputs) -> np.ndarray:
    return -np.log(np.maximum(_chance_given_to_truth(outputs), _LEAST_PROBABILITY))


@metric("probabilities", form="mean", lower_is_better=True, has_points=False, used_in=_PREDICTIONS)
def brier(outputs: Outputs) -> np.ndarray:
    return (1 - _chance_given_to_truth(outputs)) ** 2


@metric("amounts", shares_function=_shares_of_rmse, can_prune=True, **_LOSS)
def rmse(outputs: Outputs, weights: np.ndarray) -> float:
    return math.sqrt(_mean(mse(outputs), weights))


@metric("amounts", form="mean", can_prune=True, **_LOSS)
def mae(outputs: Outputs) -> np.ndarray:
    return np.abs(outputs.predicted - outputs.truth)


@metric("amounts", form="mean", used_in=_PREDICTIONS, **_LOSS)
def mse(outputs: Outputs) -> np.ndarray:
    return (outputs.predicted - outputs.truth) ** 2


@metric(
    "amounts",
    shares_function=_shares_of_r2,
    condition=lambda outputs: outputs.truth.std() > 0,
    has_points=False,
    range=(-math.inf, 1),
    used_in=_NO_SEARCH,
)
def r2(outputs: Outputs, weights: np.ndarray) -> float:
    variance = _mean((outputs.truth - _mean(outputs.truth, weights)) ** 2, weights)
    return 1 - _ratio(_mean(mse(outputs), weights), variance)
