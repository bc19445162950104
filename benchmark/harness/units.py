"""Units of work. Each carries all it needs, and yields one outcome for each of its steps, in order."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, islice
from statistics import median
from typing import Any, Literal, NamedTuple

import numpy as np

from ...data.dataset import Bags
from ..estimators import BagSVC
from ..preprocessing import BagScaler
from ..study import Method, Protocol
from ..study.user_code import describe_failure
from . import search
from .inputs import PackedBags
from .outside import estimator_input, fit_estimator
from .splits import Split

Phase = Literal["pairs", "search", "refit", "timing"]


class Failure(NamedTuple):
    cause: str


@dataclass(frozen=True)
class View:
    """Bags as one method sees them. Steps that need no labels are fitted on `known`, or on all if None."""

    key: str
    bags: PackedBags = field(compare=False)
    known: np.ndarray | None = field(compare=False)
    tabular: bool = field(compare=False)


@lru_cache(maxsize=1)
def _scaled(view: View, zscore: bool) -> tuple[Bags, Bags]:
    """All bags, and the known ones."""
    bags = view.bags.unpack()
    known = range(len(bags)) if view.known is None else view.known
    if zscore:
        bags = BagScaler().fit([bags[i] for i in known]).transform(bags)
    for bag in bags:
        bag.flags.writeable = False
    return bags, [bags[i] for i in known]


@dataclass
class Unit:
    """A step is (candidate, problem), or for "pairs" a range of rows. A problem is one outer split."""

    phase: Phase
    steps: list[tuple[int, int]]
    view: View
    method: Method
    protocol: Protocol
    metric: str
    seed: int
    candidates: list[dict[str, Any]]
    splits: dict[int, Split]
    standings: dict[int, search.Standing | None]
    pairs: np.ndarray | None
    deadline: float

    def run(self) -> Iterator[Any]:
        """Stops after `deadline` seconds, but not within a candidate whose Gram matrix was most of its cost."""
        outcomes, start = getattr(self, f"_{self.phase}")(), time.monotonic()
        for _, problems in self._by_candidate():
            began, ready = time.monotonic(), None
            for outcome in islice(outcomes, len(problems)):
                yield outcome
                now = time.monotonic()
                ready = ready or now
                if now - start > self.deadline and now - ready > ready - began:
                    return
            if time.monotonic() - start > self.deadline:
                return

    def _build(self, candidate: int) -> Any:
        return self.method.build(self.candidates[candidate], self.seed)

    def _by_candidate(self) -> list[tuple[int, list[int]]]:
        return [(number, [problem for _, problem in steps]) for number, steps in groupby(self.steps, lambda s: s[0])]

    def _pairs(self) -> Iterator[np.ndarray]:
        known = _scaled(self.view, self.protocol.zscore)[1]
        for start, stop in self.steps:
            yield self._build(0).kernel.pair_values(known[start:stop], known, np.arange(start, stop) + 1)[:, :stop]

    def _search_inputs(self, numbers: list[int]) -> Iterator[Any]:
        """For each candidate, its Gram matrix among the known bags, or an estimator's cases."""
        known = _scaled(self.view, self.protocol.zscore)[1]
        if self.method.spec.estimator:
            cases = estimator_input(known, self.view.tabular, self.method.spec.pool)
            return (cases for _ in numbers)
        learners = [self._build(number) for number in numbers]
        if self.pairs is not None or learners[0].takes_parts:
            return (_checked(learner.training_gram(known, self.pairs), len(known)) for learner in learners)
        grams = type(learners[0].kernel).search_grams([learner.kernel for learner in learners], known)
        return (_checked(gram, len(known)) for gram in grams)

    def _search(self) -> Iterator[search.Trial | Failure]:
        groups = self._by_candidate()
        inner = {problem: self._inner_problem(split) for problem, split in self.splits.items()}
        for (number, problems), given in zip(groups, self._search_inputs([n for n, _ in groups]), strict=True):
            learner = self._build(number)
            plain_svm = not self.method.spec.estimator and type(learner) is BagSVC and self.protocol.solver == "fast"
            single = search.centred_single(given) if plain_svm else None
            for problem in problems:
                targets, folds, truth = inner[problem]
                try:
                    if self.method.spec.estimator:
                        fit = self._estimator_fitter(number, given, targets)
                    elif single is not None and (learner.multiclass == "ovr" or targets.max() == 1):
                        fit = search.fast_fitter(single, targets, learner.C)
                    else:
                        fit = search.gram_fitter(learner, given, targets)
                    standing = self.standings[problem]
                    trial = search.try_candidate(fit, targets, folds, truth, self.metric, number, standing)
                except Exception as error:
                    yield Failure(describe_failure(error))
                    continue
                if trial.score is not None and (standing is None or (trial.score, -number) > standing):
                    self.standings[problem] = (trial.score, -number)
                yield trial

    def _estimator_fitter(self, number: int, cases: Any, targets: np.ndarray) -> search.Fitter:
        return lambda train, test: fit_estimator(self._build(number), cases, targets, train, test)[0]

    def _inner_problem(self, split: Split) -> tuple[np.ndarray, list[Any], np.ndarray]:
        """Targets of the known bags, the inner folds among them, and the training part's targets."""
        truth = split.targets[split.train]
        targets, train = (split.targets, split.train) if self.view.known is None else (truth, np.arange(len(truth)))
        held_out = [split.inner == fold for fold in range(self.protocol.inner_folds)]
        return targets, [(train[~held], train[held], np.flatnonzero(held)) for held in held_out], truth

    def _refit(self) -> Iterator[dict[str, Any] | Failure]:
        bags, known = _scaled(self.view, self.protocol.zscore)
        for number, problems in self._by_candidate():
            learner = self._build(number)
            if self.method.spec.estimator:
                given = estimator_input(bags, self.view.tabular, self.method.spec.pool)
            else:
                given = _checked(learner.training_gram(known, self.pairs), len(known))
            for split in map(self.splits.__getitem__, problems):
                try:
                    if self.method.spec.estimator:
                        learner = self._build(number)
                        fit, seconds = fit_estimator(learner, given, split.targets, split.train, split.test)
                    else:
                        fit, seconds = self._fit_outer(learner, given, bags, split)
                except Exception as error:
                    yield Failure(describe_failure(error))
                    continue
                weights = learner.weights_.tolist() if getattr(learner, "takes_parts", False) else None
                yield {"predicted": fit.predicted.tolist(), "decision": fit.decision.tolist()} | {
                    "converged": bool(fit.converged),
                    "fit_seconds": seconds,
                    "weights": weights,
                }

    def _fit_outer(self, learner: Any, gram: np.ndarray, bags: Bags, split: Split) -> tuple[search.Fit, float]:
        sees_all = self.view.known is None
        training = search.block(gram, split.train, split.train) if sees_all else gram
        start = time.process_time()
        search.fit_on_gram(learner, training, split.targets[split.train])
        seconds = time.process_time() - start
        rows = search.block(gram, split.test, split.train) if sees_all else learner.rows([bags[i] for i in split.test])
        return search.predict_on_gram(learner, rows), seconds

    def _timing(self) -> Iterator[float]:
        """CPU seconds from the raw bags of a training part to their Gram matrix, with nothing shared."""
        [(number, problem)] = self.steps
        everything = self.view.bags.unpack()
        raw = [everything[i] for i in self.splits[problem].train]

        def seconds(bags: Bags) -> float:
            learner, start = self._build(number), time.process_time()
            bags = BagScaler().fit_transform(bags) if self.protocol.zscore else bags  # type: ignore[assignment]
            if self.method.spec.estimator:
                estimator_input(bags, self.view.tabular, self.method.spec.pool)
            else:
                learner.training_gram(bags)
            return time.process_time() - start

        seconds(raw[:12])  # leaves compilation and imports out
        times = [seconds(raw)]
        while len(times) < 3 and times[0] < 0.1:
            times.append(seconds(raw))
        yield median(times)


def _checked(gram: np.ndarray, n_bags: int) -> np.ndarray:
    if gram.shape[-2:] != (n_bags, n_bags):
        raise ValueError(f"The kernel gave shape {gram.shape} for {n_bags} bags. Return a value for each pair.")
    if not max(gram.max(), -gram.min()) < 1e30:
        raise ValueError("The kernel gave NaN, or values past 1e30. Narrow its search, or normalise it.")
    return gram
