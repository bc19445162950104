"""What stands behind each method's score on one dataset: its examples, or else its folds or seeds."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...data.metric_types import Metric, Outputs
from ...data.metrics import find_metric
from ..model import ScoreTable
from ..model.examples import digest
from ..stats.samples import Kind, Sample

Unit = Literal["example", "group", "fold", "run"]

_MOST_FOLDS_OF_A_PARTITION = 10  # more are usually several partitions, one after another
_CAUTIOUS_SHARE = 0.5  # the most that any common design tests at a time, and so the widest intervals


@dataclass(frozen=True)
class Evidence:
    samples: dict[str, Sample]  # by method; the mean of each is the method's score
    unit: Unit
    count: int  # of units
    test_share: float = 0  # of the data that each fold tests
    is_share_assumed: bool = False  # as the folds may not be one partition

    @property
    def kind(self) -> Kind:
        return next(iter(self.samples.values())).kind


def of_examples(table: ScoreTable) -> Evidence | None:
    """None unless every method has outputs that add up to its score."""
    metric, samples = find_metric(table.measure.metric.name), {}
    if metric is None or not ("predictions" in metric.used_in or metric.pools_folds):
        return None
    for method, score in zip(table.methods, table.scores[0], strict=True):
        sample = _sample(table.outputs(table.datasets[0], method), metric)
        if sample is None or not math.isclose(sample.mean, score, rel_tol=1e-4, abs_tol=1e-9):
            return None
        samples[method] = sample
    if groups := [int(sample.clusters.max()) + 1 for sample in samples.values() if sample.clusters is not None]:
        return Evidence(samples, "group", min(groups)) if min(groups) > 1 else None
    return Evidence(samples, "example", max(len(sample.values) for sample in samples.values()))


def _sample(repeats: tuple[Outputs, ...], metric: Metric) -> Sample | None:
    """An example may come more than once only within a cluster, which then keeps its predictions together."""
    if not repeats or not all(map(metric.applies_to, repeats)):
        return None
    ids, has_clusters = np.concatenate([outputs.ids for outputs in repeats]), repeats[0].clusters is not None
    if len(ids) < 2 or not (has_clusters or len(set(ids)) == len(ids)):
        return None
    parts = list(repeats)
    if metric.is_mean_of_folds and repeats[0].folds is not None:
        parts = [fold for outputs in repeats for fold in outputs.folds_with_both_classes()]
    shares = [metric.shares(part) for part in parts]
    if not shares:
        return None
    clusters = None
    if has_clusters:
        clusters = np.unique(np.concatenate([part.clusters for part in parts]), return_inverse=True)[1]
    kind = (
        "placements"
        if metric.needs == "scores"
        else "ones and zeros"
        if metric.needs == "right or wrong"
        else "amounts"
    )
    unit = "group" if has_clusters else "example"
    sample = Sample(_shares_of_mean(shares), tuple(map(digest, parts)), kind, unit, clusters, bounds=metric.range)
    return _with_rare_class(sample, repeats[0], metric)


def _with_rare_class(sample: Sample, outputs: Outputs, metric: Metric) -> Sample:
    """Recall on 5 positives among 500 examples is as sure as 5 coin tosses, however little its shares vary."""
    if metric.needs in ("amounts", "probabilities"):
        return sample
    if metric.form == "mean":
        return replace(sample, step=1 / len(outputs.ids))
    if metric.form == "ratio":
        counted = max(1.0, float(metric.function(outputs)[1].sum()))
        return replace(sample, most_tosses=counted, step=1 / counted)
    sizes = np.unique(outputs.truth, return_counts=True)[1]
    as_if_balanced = len(sizes) ** 2 / float((1 / sizes).sum())
    step = 0 if metric.needs == "scores" else math.sqrt(np.mean(1 / sizes**2)) / len(sizes)
    return replace(sample, most_tosses=as_if_balanced, step=step, rare_class=int(sizes.min()))


def _shares_of_mean(parts: list[np.ndarray]) -> np.ndarray:
    """The shares of the mean of several scores, from those of each."""
    if len({len(part) for part in parts}) == 1:
        return np.concatenate(parts)
    mean, usual_size = np.mean([part.mean() for part in parts]), np.mean(list(map(len, parts)))
    return np.concatenate([mean + (part - part.mean()) * usual_size / len(part) for part in parts])


def of_repeats(table: ScoreTable, test_share: float | None) -> Evidence | None:
    """None unless every method has two. They are folds if their names say so, or if `test_share` is given."""
    scores = {}
    for method in table.methods:
        repeats = table.repeats(table.datasets[0], method)
        scores[method] = {name: score for name, score in repeats.items() if not math.isnan(score)}
    if table.measure.repeats is None or min(map(len, scores.values())) < 2:
        return None
    names, folds = max(scores.values(), key=len), table.measure.repeats.folds
    n_folds = len({folds[name] for name in names}) if names.keys() <= folds.keys() else 0
    are_splits = table.measure.repeats.kind == "split" or n_folds > _MOST_FOLDS_OF_A_PARTITION
    share = test_share or (_CAUTIOUS_SHARE if are_splits else 1 / n_folds if n_folds > 1 else 0)
    unit = "fold" if share else "run"
    samples = {
        method: Sample.of_repeats(by_name, unit, share / (1 - share), table.score_range)
        for method, by_name in scores.items()
    }
    return Evidence(samples, unit, len(names), share, is_share_assumed=are_splits and not test_share)
