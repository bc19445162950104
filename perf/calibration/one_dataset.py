"""Two equally good methods on one dataset, with predictions, seeds, folds or groups behind their scores."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from bagbench.analysis import Comparison, compare
from bagbench.analysis.model import Examples, Measure, ScoreTable
from bagbench.analysis.settings import Settings
from bagbench.data.metric_types import Outputs
from bagbench.data.metrics import METRICS
from scipy import stats
from scipy.special import expit
from sklearn import metrics
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit

from .world import Trial, World, holds

# The truth and two methods' outputs, for a number of examples.
Source = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]

_SCORERS = {
    "accuracy": metrics.accuracy_score,
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "f1": metrics.f1_score,
    "macro_f1": partial(metrics.f1_score, average="macro"),
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "roc_auc": metrics.roc_auc_score,
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mse": metrics.mean_squared_error,
    "r2": metrics.r2_score,
}


def _judged(comparison: Comparison, truth: float) -> Trial:
    found = comparison.one_dataset
    assert found is not None
    [pair] = found.pairs
    covers = {"score": [holds(score, truth) for score in found.intervals.values()], "lead": [holds(pair.advantage, 0)]}
    errs = {"verdict": pair.adjusted_p < 0.05}
    if found.test_share:
        chances = dict(zip((pair.a, "", pair.b), pair.bayesian or (0, 0, 0), strict=True))
        errs["Bayesian"] = chances["A"] >= 0.95
    return Trial(covers, errs, is_cautioned=any("too narrow" in line for line in comparison.cautions))


def chances(positive_share: float, rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Half of what makes an example hard is the same for both methods."""
    truth = (np.arange(n) < round(positive_share * n)).astype(int)
    return truth, expit(2 * (2 * truth - 1 + (rng.normal(size=n) + rng.normal(size=(2, n))) / np.sqrt(2)))


def classes(positive_share: float, rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    truth, scores = chances(positive_share, rng, n)
    return truth, (scores > 0.5).astype(int)


def _amounts(has_long_tail: bool, rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
    truth, errors = rng.normal(0, 3, n), (rng.normal(size=n) + rng.normal(size=(2, n))) / np.sqrt(2)
    return truth, truth + (np.exp(errors) * rng.choice([-1, 1], n) if has_long_tail else errors)


def predictions(truth: np.ndarray, outputs: np.ndarray, column: str = "y_pred") -> pd.DataFrame:
    columns = {"id": np.arange(len(truth)), "y_true": truth}
    return pd.concat(
        [pd.DataFrame(columns | {"method": name, column: row}) for name, row in zip("AB", outputs, strict=False)]
    )


@cache
def _true_score(source: Source, metric: str) -> float:
    truth, outputs = source(np.random.default_rng(0), 3_000_000)
    return float(_SCORERS[metric](truth, outputs[0]))


def _on_examples(source: Source, n: int, metric: str, rng: np.random.Generator) -> Trial:
    column = "y_score" if metric in ("roc_auc", "log_loss", "brier") else "y_pred"
    return _judged(compare(predictions(*source(rng, n), column), metric=metric), _true_score(source, metric))


def by_repeat(scores: np.ndarray, keys: dict[str, Any]) -> pd.DataFrame:
    return pd.concat(
        [pd.DataFrame(keys | {"method": name, "accuracy": row}) for name, row in zip("AB", scores, strict=False)]
    )


def _on_seeds(n_seeds: int, accuracy: float, are_paired: bool, rng: np.random.Generator) -> Trial:
    table = by_repeat(rng.binomial(500, accuracy, (2, n_seeds)) / 500, {"seed": range(n_seeds)})
    if not are_paired:
        table["seed"] = range(2 * n_seeds)
    return _judged(compare(table), accuracy)


def _on_groups(n_groups: int, rng: np.random.Generator) -> Trial:
    """Only a run has groups, so this makes the table that the reader would make of one."""
    groups, ids = np.repeat(np.arange(n_groups), 30), np.arange(30 * n_groups).astype(str)
    is_right = rng.random((2, len(groups))) < rng.beta(8, 2, (2, n_groups))[:, groups]
    outputs = {
        name: (Outputs(marked_right=row, ids=ids, clusters=groups),) for name, row in zip("AB", is_right, strict=True)
    }
    measure = Measure(is_right.mean(axis=1)[None], np.full((1, 2), np.nan), METRICS["accuracy"])
    table = ScoreTable(["d"], ["A", "B"], "accuracy", {"accuracy": measure}, [""], examples={"d": Examples(outputs)})
    return _judged(Comparison(table, Settings()), 0.8)


# Folds need real learners, because their training sets overlap. Each is a nearest centroid on features of its own.

_N_EXAMPLES, _N_FEATURES, _SHIFT = 200, 10, 0.25
_LABELS = np.tile([-1, 1], _N_EXAMPLES // 2)


@cache
def _true_accuracy(n_training: int) -> float:
    shape, rng = (200_000, _N_FEATURES), np.random.default_rng(0)
    direction, middle = _SHIFT + rng.normal(size=shape) / n_training**0.5, rng.normal(size=shape) / n_training**0.5
    margins = (direction * (_SHIFT - middle)).sum(axis=1) / np.linalg.norm(direction, axis=1)
    return float(stats.norm.cdf(margins).mean())


def _accuracy(features: np.ndarray, training: np.ndarray, test: np.ndarray) -> float:
    low, high = (features[training][_LABELS[training] == label].mean(axis=0) for label in (-1, 1))
    return float((np.sign((features[test] - (low + high) / 2) @ (high - low)) == _LABELS[test]).mean())


def _on_splits(make: Callable[..., Any], keys: dict[str, Any], share: float | None, rng: np.random.Generator) -> Trial:
    splits = list(make(random_state=int(rng.integers(2**31))).split(_LABELS, _LABELS))
    data = _SHIFT * _LABELS[:, None] + rng.normal(size=(2, _N_EXAMPLES, _N_FEATURES))
    scores = np.array([[_accuracy(features, *split) for split in splits] for features in data])
    return _judged(compare(by_repeat(scores, keys), test_share=share), _true_accuracy(len(splits[0][0])))


def _folds(n_folds: int, n_repeats: int) -> Callable[..., Any]:
    return partial(RepeatedStratifiedKFold, n_splits=n_folds, n_repeats=n_repeats)


_BALANCED, _RARE = partial(classes, 0.5), partial(classes, 0.025)
_NORMAL, _TEN_SPLITS = partial(_amounts, False), {"split": range(10)}
_SHUFFLED = partial(StratifiedShuffleSplit, 10, test_size=0.2)
_FIVE_BY_FIVE = {"repeat": np.repeat(range(5), 5), "fold": np.tile(range(5), 5)}

EXAMPLES = [
    *(World(f"accuracy, {n} examples", partial(_on_examples, _BALANCED, n, "accuracy")) for n in (20, 300)),
    *(
        World(f"{metric}, 200 examples", partial(_on_examples, _BALANCED, 200, metric))
        for metric in ("f1", "macro_f1", "precision")
    ),
    *(
        World(f"{metric}, 5 positives among 200", partial(_on_examples, _RARE, 200, metric))
        for metric in ("recall", "f1", "balanced_accuracy")
    ),
    World("roc_auc, 5 positives among 200", partial(_on_examples, partial(chances, 0.025), 200, "roc_auc")),
    *(
        World(f"{metric}, 200 examples", partial(_on_examples, partial(chances, 0.5), 200, metric))
        for metric in ("roc_auc", "log_loss", "brier")
    ),
    *(
        World(f"{metric}, 200 examples", partial(_on_examples, _NORMAL, 200, metric))
        for metric in ("rmse", "mae", "r2")
    ),
    World("rmse, 200 examples, lognormal errors", partial(_on_examples, partial(_amounts, True), 200, "rmse")),
    *(World(f"accuracy, {n} groups of 30 examples", partial(_on_groups, n)) for n in (8, 20)),
]
REPEATS = [
    World("3 seeds", partial(_on_seeds, 3, 0.8, True)),
    World("10 seeds, accuracy near 1", partial(_on_seeds, 10, 0.995, True)),
    World("5 other seeds for each method", partial(_on_seeds, 5, 0.8, False)),
    World("10 folds", partial(_on_splits, _folds(10, 1), {"fold": range(10)}, None)),
    World("5 folds, repeated 5 times", partial(_on_splits, _folds(5, 5), _FIVE_BY_FIVE, None)),
    World("10 splits that are 5 by 2", partial(_on_splits, _folds(2, 5), _TEN_SPLITS, None)),
    World("10 splits that are 10 folds", partial(_on_splits, _folds(10, 1), _TEN_SPLITS, None)),
    World("10 shuffled splits, with `--test-share`", partial(_on_splits, _SHUFFLED, _TEN_SPLITS, 0.2)),
]
