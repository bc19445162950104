"""The rules for single cells: a significant drop, a collapse and a hard limit; and the least drop that each catches."""

import math
from dataclasses import dataclass

import numpy as np

from ..stats.corrections import adjust
from ..stats.estimates import critical_t, p_above
from ..stats.paired import McNemar
from . import rules
from .cell_tests import CellTest, cell_test
from .limits import LimitTable
from .pairing import Pairing, Place
from .result import Regression
from .scale import Scale

DEFAULT_MIN_DROP = 0.01  # a point, or for a metric without points a hundredth of the score
_BY_OTHER_CELLS = "t-test against the changes of the method's other cells"
_SECOND_TEST = 10  # its p is multiplied by this, so that it adds a tenth to the false alarms
_BY_BAGS = "McNemar's test on the bags"


@dataclass
class CellRules:
    """Matrices are the baseline's, in shares of each cell's size."""

    pairing: Pairing
    scale: Scale
    gains: np.ndarray
    limits: LimitTable
    level: float  # for all cells together

    def __post_init__(self) -> None:
        shape = self.gains.shape
        self.is_paired = np.isfinite(self.gains)
        self._level_of_one = self.level / max(1, self.is_paired.sum())
        self.table_collapse = rules.collapse_threshold(self.gains, self.scale.full is not None)
        self._collapse = np.full(shape, self.table_collapse)
        self._min_drop = np.where(
            np.isnan(self.limits.min_drop), DEFAULT_MIN_DROP, self.limits.min_drop / self.scale.sizes
        )
        self.p, self.fault_errors = np.full(shape, np.nan), np.zeros(shape)
        self._significant_from = np.full(shape, np.inf)  # the drop that would probably be
        self._bases: dict[Place, str] = {}
        self._articles: dict[Place, str] = {}
        self._test_by_other_cells()
        self._test_by_bags()
        self._test_by_own_evidence()
        self._adjusted = np.ones(shape)
        self._adjusted[self.is_paired] = adjust(np.nan_to_num(self.p[self.is_paired], nan=1), "holm")

    def basis(self, place: Place) -> str:
        if place in self._bases or not self.is_paired[place]:
            return self._bases.get(place, "")
        return _BY_OTHER_CELLS if self.is_paired[:, place[1]].sum() > 1 else "one score, and no measure of its noise"

    @property
    def detectable(self) -> np.ndarray:
        """The least drop of one cell that probably fails it."""
        margin = critical_t(1 - rules.POWER, math.inf) * self.fault_errors
        by_rules = np.maximum(np.minimum(self._significant_from, self._collapse + margin), self._min_drop + margin)
        return np.where(self.is_paired, np.fmin(by_rules, self.limits.max_drop / self.scale.sizes + margin), np.nan)

    def _probably_significant(self, errors: np.ndarray | float, df: np.ndarray | float) -> np.ndarray:
        return (critical_t(self._level_of_one, df) + critical_t(1 - rules.POWER, df)) * errors

    def _test_by_other_cells(self) -> None:
        for column, gains in enumerate(self.gains.T):
            fell = np.flatnonzero(gains < 0)
            errors, df = rules.noise_of_other_cells(gains, -gains[fell])
            self.p[fell, column] = p_above(-gains[fell], errors, df)
            # Each cell would be judged by all the others that have not fallen far.
            calm = gains[gains > -self.table_collapse / 2]
            if self.is_paired[:, column].sum() > 1 and len(calm):
                errors, df = rules.noise_of_other_cells(np.sort(np.abs(calm))[len(calm) > 1 :], np.array([math.inf]))
                self.fault_errors[:, column] = np.sqrt(np.mean(calm**2))
                self._significant_from[:, column] = self._probably_significant(errors[0], df[0])

    def _test_by_bags(self) -> None:
        """Two runs with other seeds differ by their searches too, which the bags do not show."""
        for place, (old, new) in list(self.pairing.bags.items()):
            if not math.isclose(old.mean() - new.mean(), self.gains[place], abs_tol=1e-4):
                del self.pairing.bags[place]  # predictions speak for a score only if they add up to it
                continue
            mended, broken = mcnemar = McNemar.of(old, new)
            self._bases[place] = f"{_BY_BAGS}, with {broken} newly wrong and {mended} newly right"
            self._articles[place] = ""
            self.p[place], self._significant_from[place] = np.nan, np.inf
            if self.pairing.has_same_draws:
                self.p[place] = mcnemar.p_second_has_more
                self._significant_from[place] = self._probably_more_wrong(2 * min(broken, mended)) / len(old)

    def _test_by_own_evidence(self) -> None:
        rerun_variances = self._rerun_variances()
        for place, (old, new) in self.pairing.evidence.items():
            size = self.scale.sizes[place]
            if math.isfinite(size) and (test := cell_test(old, new, rerun_variances[place] * size**2)):
                self._record(place, test, size)

    def _rerun_variances(self) -> np.ndarray:
        """For each cell, the mean variance between the baseline's runs in its method's cells; 0 for a lone cell."""
        variances = np.full(self.gains.shape, np.nan)
        for place, (old, _) in self.pairing.evidence.items():
            if len(old.runs) > 1:
                variances[place] = np.var(old.runs, ddof=1) / self.scale.sizes[place] ** 2
        counts = np.isfinite(variances).sum(axis=0)
        means = np.nansum(variances, axis=0) / np.maximum(counts, 1)
        return np.broadcast_to(np.where(counts > 1, means, 0), variances.shape)

    def _record(self, place: Place, test: CellTest, size: float) -> None:
        self._bases[place], self._articles[place] = test.basis, test.article
        self.pairing.bags.pop(place, None)
        self.fault_errors[place] = test.fault_error / size
        self._collapse[place] = max(self.table_collapse, rules.COLLAPSE_DEVIATIONS * test.baseline_error / size)
        if test.exact_p is None:
            self.p[place] = p_above(-self.gains[place] * size, *test.noise)
            self._significant_from[place] = self._probably_significant(test.fault_error / size, test.noise.df)
            if test.baseline_noise and test.baseline_noise.error > 0:
                p = _SECOND_TEST * p_above(-self.gains[place] * size, *test.baseline_noise)
                if self.p[place] > max(p, self._level_of_one):
                    self.p[place], self._bases[place] = p, "t-test against the spread of the baseline's folds or seeds"
                    self._articles[place] = "a "
        else:
            self.p[place] = test.exact_p
            by_chance = (test.fault_error / test.example_size) ** 2
            self._significant_from[place] = self._probably_more_wrong(by_chance) * test.example_size / size

    def _probably_more_wrong(self, changed_by_chance: float) -> float:
        """The m newly wrong examples for which m = z sqrt(changed_by_chance + m)."""
        z = float(self._probably_significant(1, math.inf))
        return (z**2 + z * math.sqrt(z**2 + 4 * changed_by_chance)) / 2

    def regressions(self) -> dict[Place, Regression]:
        old, new, drops = self.pairing.before.scores, self.pairing.new, -self.gains
        matters = (drops > 0) & (drops >= self._min_drop - 1e-9)
        is_collapse = matters & (drops >= self._collapse - 1e-9)
        for place, bags in self.pairing.bags.items():
            is_clear = self.pairing.has_same_draws or rules.is_past_a_bad_draw(*bags, level=self.level)
            is_collapse[place] &= is_clear and McNemar.of(*bags).p_second_has_more < self.level
        is_significant = matters & (self._adjusted < self.level)
        is_worse = np.where(self.pairing.before.lower_by_dataset, new > old, new < old)
        is_past_limit = is_worse & (np.abs(old - new) > self.limits.max_drop + 1e-9 * np.fmax(np.abs(old), np.abs(new)))
        found = {}
        for row, column in np.argwhere(is_collapse | is_significant | (is_past_limit & (drops > 0))).tolist():
            place, evidence = (row, column), []
            if is_past_limit[place]:
                limit = self.limits.max_drop[place]
                evidence.append(f"Worse by {abs(old[place] - new[place]):.4g}, past the limit of {limit:g}.")
            if is_collapse[place]:
                evidence.append(f"A drop of {self.scale.text(self._collapse[place])} counts as a collapse.")
            if is_significant[place] or (place in self._bases and self.p[place] < 1):
                article = self._articles.get(place, "a ")
                evidence.append(f"One-sided p = {self.p[place]:.2g} by {article}{self.basis(place)}.")
            elif place in self.pairing.bags:
                p = McNemar.of(*self.pairing.bags[place]).p_second_has_more
                evidence.append(f"One-sided p = {p:.2g} by {self.basis(place)}.")
            is_named_collapse = is_collapse[place] or place in self.pairing.bags
            kind = "max-drop" if is_past_limit[place] else "collapse" if is_named_collapse else "drop"
            dataset, method = self.pairing.name(place)
            found[place] = Regression(kind, method, dataset, float(old[place]), float(new[place]), " ".join(evidence))
        return found
