"""The current results laid over the baseline's, with what they lack and how else they differ."""

import math
from dataclasses import dataclass

import numpy as np

from ...data.files import InputError, listing, readable
from ...data.files.baseline_format import WRITE_BASELINE_AGAIN
from ...data.metric_types import Metric
from ..leaderboard.shared_units import UnitCodes
from ..model import Cell, ScoreTable
from .evidence import Evidence, Results, add_up, metric_of
from .matching import Match, Side, match_examples
from .older_formats import match_bags, match_digested, match_older
from .result import Doubt, in_words
from .studies import StudyChanges

Place = tuple[int, int]  # a row and a column of the baseline


@dataclass(frozen=True)
class Absence:
    kind: str  # missing or failed
    evidence: str


class Pairing:
    """Matrices and places are the baseline's. `old` and `new` are the scores on the examples that both sides have."""

    def __init__(self, before: ScoreTable, earlier: Results, after: ScoreTable, current: Results) -> None:
        """`earlier` are the baseline's latest results, or its best."""
        self.before, self.earlier, self.after, self.current = before, earlier, after, current
        self.rows = _positions(before.datasets, after.datasets)  # where each is in `after`; -1 if nowhere
        self.columns = _positions(before.methods, after.methods)
        self.old, self.new = np.full(before.scores.shape, np.nan), self.aligned(after.scores)
        self.matches: dict[Place, Match] = {}
        self.absences: dict[Place, Absence] = {}
        self.with_other_draws: set[Place] = set()  # two runs whose searches tried other candidates
        self.lost_evidence: list[Doubt] = []  # what the baseline has, and the current results cannot be tested on
        self.studies = StudyChanges(before.origin.study, after.origin.study)
        self._metric, self._codes = metric_of(after) or metric_of(before), UnitCodes()
        self._too_old: list[Place] = []  # whose older format keeps too little
        self._sets_of_repeats = {frozenset(evidence.repeats) for evidence in current.values()}
        for place in np.ndindex(*self.old.shape):
            if old := earlier.get(self.name(place)):
                self._pair(place, old, current.get(self.current_name(place)))

    def aligned(self, matrix: np.ndarray) -> np.ndarray:
        return np.pad(matrix, (0, 1), constant_values=np.nan)[np.ix_(self.rows, self.columns)]

    def name(self, place: Place) -> Cell:
        return self.before.datasets[place[0]], self.before.methods[place[1]]

    def current_name(self, place: Place) -> Cell:
        row, column = self.rows[place[0]], self.columns[place[1]]
        return (self.after.datasets[row], self.after.methods[column]) if min(row, column) >= 0 else ("", "")

    def named(self, places: list[Place]) -> str:
        """For the end of a sentence. It is empty where there is only one score."""
        if self.old.size == 1:
            return ""
        if len(places) == len(self.matches) > 1:
            return " for all the scores"
        return " for " + listing((in_words(*self.name(place)) for place in places), 4)

    @property
    def families(self) -> list[str]:
        later = [*self.after.families, ""]
        return [family or later[row] for family, row in zip(self.before.families, self.rows, strict=True)]

    @property
    def cautions(self) -> list[str]:
        cautions = []
        if gaps := [in_words(*self.name((row, column))) for row, column in np.argwhere(np.isnan(self.old))]:
            cautions.append(f"The baseline has no score for these, so they are not gated: {listing(gaps)}.")
        if self.columns == [-1] and len(self.after.methods) == 1:
            cautions.append(
                f"If '{self.after.methods[0]}' is the baseline's '{self.before.methods[0]}', give it one name on both "
                "sides. Methods are matched by their names."
            )
        if self._too_old:
            cautions.append(_OLD_FORMAT.format(self.named(self._too_old)))
        has_reruns = any(match.old.runs for match in self.matches.values())
        return cautions + self.studies.cautions(has_reruns)

    def _pair(self, place: Place, old: Evidence, new: Evidence | None) -> None:
        self.old[place] = old.score
        if new is None:
            cause = self.after.failures.get(self.current_name(place))
            absence = Absence("failed", cause) if cause else Absence("missing", "The current results do not have it.")
            self.absences[place] = absence
            return
        match = self._on_examples(place, old, new) if old.has_examples else None
        self._check_repeats(place, old, new, has_counted_examples=match is not None)
        self.matches[place] = match = match or Match(Side.of(old), Side.of(new))
        self.old[place], self.new[place] = match.old.score, match.new.score
        for name in match.lost_slices:
            self._lose(
                place, "cannot be tested, as too many of its examples are gone", "its examples and their slice", name
            )
        if self.studies.has_other_draws(self.name(place), old, new):
            self.with_other_draws.add(place)

    def _on_examples(self, place: Place, old: Evidence, new: Evidence) -> Match | None:
        metric, dataset = self._metric, self.name(place)[0]
        n_same_bags = 0
        if self.studies.has_same_data(dataset):
            n_same_bags = self.before.origin.study.datasets[dataset].bags or 0
        if metric and (match := match_older(old, new, metric, n_same_bags)):
            return match
        if metric is None or new.examples is None:
            self._lose(place, "has only a score, where the baseline has each example's prediction", "the predictions")
            if metric is None or old.examples is None or not old.examples.is_one_test_set:
                return None
            return Match(match_examples(old, old, metric, self._codes).old, Side.of(new))
        if old.wrong_bags:
            return match_bags(old, new, metric, n_same_bags, self._codes)
        if old.digested:
            match = match_digested(old, new, metric, self._codes)
            if match.sets.is_new_sample or (not old.digested.wrong and self._has_groups(new)):
                self._too_old.append(place)
            return match
        return self._on_kept_examples(place, old, new, metric)

    def _on_kept_examples(self, place: Place, old: Evidence, new: Evidence, metric: Metric) -> Match | None:
        assert old.examples and new.examples
        dataset = self.name(place)[0]
        if self.before.origin.baseline and metric.needs != "grades" and not add_up(old.examples, metric, old.score):
            raise InputError(
                f"{self.before.origin.baseline_path}: its examples do not give its score of {readable(old.score)} for "
                f"{in_words(*self.name(place))}. If it was edited, or the metric has changed, {WRITE_BASELINE_AGAIN}."
            )
        has_other_splits = self.studies.has_same_data(dataset) and self.studies.has_other_seeds(old, new)
        if has_other_splits and set(old.examples.each_once.ids) != set(new.examples.each_once.ids):
            return None  # each run held out other bags of the same data
        return match_examples(old, new, metric, self._codes) if old.examples.is_one_test_set else None

    @staticmethod
    def _has_groups(evidence: Evidence) -> bool:
        first = evidence.examples.repeats[0] if evidence.examples else None
        return first is not None and (first.clusters is not None or bool(first.slices))

    def _check_repeats(self, place: Place, old: Evidence, new: Evidence, has_counted_examples: bool) -> None:
        """Fewer folds may as well be a new design as a run that was cut short."""
        if not old.repeats and not new.repeats:
            return
        had = {name: score for name, score in old.repeats.items() if not math.isnan(score)}
        has = max(1, len(new.repeats), len(new.runs))
        what = "tries" if old.examples and old.examples.repeat_kind == "try" else "folds or seeds"
        if blank := [n for n, score in new.repeats.items() if math.isnan(score) and (n in had or n not in old.repeats)]:
            evidence = f"{len(blank)} of {len(new.repeats)} {what} have no score: {listing(blank)}."
            self.absences[place] = Absence("failed", evidence)
        elif 0 < new.n_examples < old.n_examples and not has_counted_examples:
            evidence = f"A seed has {new.n_examples:,} of the baseline's {old.n_examples:,} examples."
            self.absences[place] = Absence("missing", evidence)
        elif has >= len(had) or (has_counted_examples and old.examples and not old.examples.is_even):
            return
        elif _is_cut_short(had, new.repeats, has) or any(names >= had.keys() for names in self._sets_of_repeats):
            evidence = (
                f"It has {has} of the baseline's {len(had)} {what}. If you intended that, write the baseline again."
            )
            self.absences[place] = Absence("missing", evidence)
        else:
            self._lose(place, f"has {has} {what}, where the baseline has {len(had)}", "all of them")

    def _lose(self, place: Place, fault: str, wanted: str, slice_name: str | None = None) -> None:
        dataset, method = self.name(place)
        reason = f"The current result of {in_words(dataset, method, slice_name)} {fault}."
        cure = f"To decide, give {wanted}. If you intended the change, write the baseline again."
        self.lost_evidence.append(Doubt(method, dataset, reason, cure, slice=slice_name))


_OLD_FORMAT = (
    "The baseline is of an older format{}. It keeps too little to pair a changed set of examples, or to use all "
    "slices and clusters. Write it again from the results that it came from."
)


def _is_cut_short(had: dict[str, float], now: dict[str, float], count: int) -> bool:
    """Five folds after ten may be a new design. Nine are not, nor are folds with gaps or with their old scores."""
    if count < 2:
        return True
    if not now.keys() <= had.keys():
        return False
    has_gaps = list(now) != list(had)[:count]
    has_old_scores = all(math.isclose(score, had[name], abs_tol=1e-9) for name, score in now.items())
    is_usual_design = count == 3 or count % 5 == 0 or 2 * count == len(had) > 4
    return has_gaps or has_old_scores or not is_usual_design or 3 * count > 2 * len(had)


def _positions(wanted: list[str], given: list[str]) -> list[int]:
    """Where each wanted name is among the given ones, in any letter case; -1 if nowhere."""
    exact, taken = {name: index for index, name in enumerate(given)}, set(wanted)
    in_any_case = {name.casefold(): index for index, name in enumerate(given) if name not in taken}
    return [exact.get(name, in_any_case.get(name.casefold(), -1)) for name in wanted]
