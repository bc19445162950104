"""One metric's gate: it asks each question, and gathers the answers into a result."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...data.files import listing
from ..model import ScoreTable, sentences
from . import changed_sets, doubts
from .best import Best
from .evidence import results_of
from .findings import cell_finding, finite, method_change, slice_change
from .limits import Config, LimitTable
from .pairing import Pairing
from .questions import Questions
from .result import CellFinding, Change, Doubt, GateResult, Regression
from .thresholds import thresholds
from .times import judge_times, timed_examples
from .verdicts import Levels, judge


def check(
    before: ScoreTable, after: ScoreTable, config: Config, metric: str | None = None, n_metrics: int = 1
) -> GateResult:
    """`metric` is the one's name in `config`. Each of `n_metrics` gets an equal part of the false alarms."""
    return _Check(before, after, config, metric, n_metrics).result()


class _Check:
    def __init__(
        self, before: ScoreTable, after: ScoreTable, config: Config, metric: str | None, n_metrics: int
    ) -> None:
        self._before, self._after, self._config = before, after, config
        self._limits = LimitTable.of(config, metric, before.datasets, before.methods)
        self._best = Best.of(before)
        self._pairing = pairing = Pairing(before, results_of(before), after, results_of(after))
        self._absences = changed_sets.absences(pairing, config.allow_removed)
        self._questions = questions = Questions(pairing, self._limits)
        self._scale = scale = questions.scale
        self._levels = levels = Levels.of(
            config.alpha / n_metrics,
            questions,
            has_other_draws=bool(pairing.with_other_draws),
            has_times=bool(timed_examples(pairing, self._limits.max_slowdown)),
            has_best=self._best.n_earlier > 0,
        )
        of_datasets = judge(list(questions.of_datasets.values()), levels.datasets, scale)
        self._of_datasets = dict(zip(questions.of_datasets, of_datasets, strict=True))
        self._of_slices = judge(questions.of_slices, levels.slices, scale)
        by_column = defaultdict(list)
        for (_, column), verdict in self._of_datasets.items():
            by_column[column].append(verdict)
        overall = judge(list(questions.of_methods.values()), levels.methods, scale)
        self._of_methods = {
            column: doubts.MethodVerdicts(verdict, by_column[column])
            for column, verdict in zip(questions.of_methods, overall, strict=True)
        }

    def result(self) -> GateResult:
        before, after, pairing = self._before, self._after, self._pairing
        times = judge_times(pairing, self._limits.max_slowdown, self._levels.times)
        regressions = self._regressions()
        regressions += self._against_best(regressions) + times.regressions + self._short_of_must_detect()
        goals = self._goals_out_of_reach()
        methods = list(map(method_change, self._of_methods.values()))
        cells, findings = self._cells()
        paired_rows, paired_columns = set(pairing.rows), set(pairing.columns)
        return GateResult(
            metric=before.metric,
            lower_is_better=before.lower_is_better,
            alpha=self._config.alpha,
            regressions=[replace(regression, metric=before.metric) for regression in regressions],
            methods=methods,
            cells=cells,
            new_methods=[name for at, name in enumerate(after.methods) if at not in paired_columns],
            new_datasets=[name for at, name in enumerate(after.datasets) if at not in paired_rows],
            cautions=list(dict.fromkeys(self._cautions(regressions) + times.cautions)),
            how_read=list(dict.fromkeys(before.notes + sentences(n for n in after.origin.notes if n.code != "metric"))),
            findings=findings,
            detectable_drop=max((change.detectable_drop or 0 for change in methods), default=None),
            has_little_power=bool(goals),
            power=doubts.power_in_words(list(self._of_methods.values()), before.metric, self._scale),
            thresholds=thresholds(before, self._limits, self._levels, self._scale, self._best.n_earlier),
            summary=after.summary,
            doubts=[replace(doubt, metric=before.metric) for doubt in self._doubts(regressions, goals)] + times.doubts,
            slices=list(map(slice_change, self._of_slices)),
            example_changes=changed_sets.example_changes(pairing),
            strict=self._config.strict,
        )

    def _regressions(self) -> list[Regression]:
        overall = [method.overall for method in self._of_methods.values()]
        found = [verdict.as_regression() for verdict in overall if verdict.fails]
        for place, absence in self._absences.items():
            (dataset, method), now = self._pairing.name(place), finite(self._pairing.new[place])
            then = float(self._pairing.old[place])
            found.append(Regression(absence.kind, method, dataset, then, now, absence.evidence))
        parts = [*self._of_datasets.values(), *self._of_slices]
        return found + [verdict.as_regression() for verdict in parts if verdict.fails]

    def _against_best(self, known: list[Regression]) -> list[Regression]:
        """The best of n results is the luckiest of n, so each level is divided by n."""
        latest = [
            *(method.overall for method in self._of_methods.values()),
            *self._of_datasets.values(),
            *self._of_slices,
        ]
        levels = {verdict.question.subject: verdict.level for verdict in latest}
        failed = {(found.dataset, found.method, found.slice) for found in known}
        found = []
        for question in self._best.questions(self._pairing, self._limits):
            [verdict] = judge([question], levels.get(question.subject, 0) / max(1, self._best.n_earlier), self._scale)
            if verdict.fails and question.subject not in failed:
                found.append(replace(verdict.as_regression(), against_best=True))
        return found

    def _short_of_must_detect(self) -> list[Regression]:
        found = []
        for column, method in self._of_methods.items():
            asked = float(self._limits.must_detect_in_method[column])
            found += doubts.short_of(asked, method.overall.question, method.detectable, method.needed)
        for place, verdict in self._of_datasets.items():
            if not math.isnan(asked := float(self._limits.must_detect[place])):
                found += doubts.short_of(asked, verdict.question, verdict.detectable, verdict.needed)
        return found

    def _doubts(self, regressions: list[Regression], goals: list[tuple[doubts.MethodVerdicts, float]]) -> list[Doubt]:
        """Little power is worth a doubt only where there is nothing more to say of a method."""
        found = self._unconfirmed(regressions)
        explained = {finding.method for finding in [*regressions, *found]}
        found += self._pairing.lost_evidence
        for method, goal in goals:
            if method.overall.question.method not in explained and not method.gain_rules_out(goal):
                found.append(doubts.little_power(method, goal, self._before.metric, self._scale))
        return found

    def _unconfirmed(self, regressions: list[Regression]) -> list[Doubt]:
        alpha = self._config.alpha
        large = [verdict for verdict in self._of_slices if doubts.is_unconfirmed(verdict, True, alpha)]
        failed = {found.method for found in regressions if found.kind == "drift" and not found.slice}
        for method in self._of_methods.values():
            total = method.overall.question
            verdicts = [] if total.method in failed else [method.overall, *method.datasets]
            large += [verdict for verdict in verdicts if doubts.is_unconfirmed(verdict, total.is_pooled, alpha)]
        large.sort(key=lambda verdict: -verdict.question.drop)
        return [doubts.unconfirmed(verdict, self._before.metric) for verdict in large]

    def _goals_out_of_reach(self) -> list[tuple[doubts.MethodVerdicts, float]]:
        """The methods with little power, and the loss that each should be able to catch."""
        found = []
        for column, method in self._of_methods.items():
            goal = method.goal(float(self._limits.must_detect_in_method[column]), self._scale)
            if method.detectable > goal * (1 + 1e-9):
                found.append((method, goal))
        return found

    def _cells(self) -> tuple[list[Change], list[CellFinding]]:
        cells, findings = [], []
        for row, column in np.argwhere(~np.isnan(self._pairing.old)).tolist():
            place = row, column
            then, now = float(self._pairing.old[place]), finite(self._pairing.new[place])
            cells.append(Change(*self._pairing.name(place), then, now))
            verdict = self._of_datasets.get(place)
            findings.append(cell_finding(verdict) if verdict else CellFinding("", None, None, None))
        return cells, findings

    def _cautions(self, regressions: list[Regression]) -> list[str]:
        pairing = self._pairing
        cautions = changed_sets.notes(pairing, self._absences)
        cautions += self._before.warnings + self._after.warnings + pairing.cautions
        if untested := dict.fromkeys(self._questions.untested_slices):
            cautions.append(f"These slices are too small to test, or lack a class: {listing(untested)}.")
        if self._before.measure.is_time:
            cautions.append(
                f"'{self._before.metric}' is a time, and runners differ in speed, so a slower one can fail this gate. "
                "To allow for that, name it with --time and give --max-slowdown, or give --min-drop."
            )
        failed = [
            verdict.question.test for verdict in self._of_datasets.values() if verdict.kind == "drop" and verdict.fails
        ]
        if any(test.unit not in ("", "runs") for test in failed):
            cautions.append(
                "A different training seed could also cause this. "
                "If seeds matter for your model, write the baseline from several runs."
            )
        if any(found.against_best for found in regressions):
            cautions.append("To accept a loss from the best results, update the baseline once without --keep-best.")
        return cautions
