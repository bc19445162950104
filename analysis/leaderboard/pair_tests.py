"""The tests over datasets: Friedman's for all methods, and the post-hoc tests for each pair."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from ...data.files import InputError
from ..stats import paired, rank_tests
from ..stats.bars import Bars, find_bars
from ..stats.bayesian import Posterior, bayesian_signed_rank
from ..stats.corrections import adjust
from ..stats.small_tables import Method, friedman_p
from ..stats.ties import differences
from .ranking import Ranking


@dataclass(frozen=True)
class Pair:
    """`a` ranks no worse than `b`; wins and positive differences are a's."""

    a: str
    b: str
    wins_ties_losses: tuple[int, int, int]
    wilcoxon: paired.Wilcoxon
    median_difference: float | None  # over the datasets where both have a score


class AgainstControl(NamedTuple):
    method: str
    z: float  # positive if the method ranks better than the control
    p: float
    bonferroni_dunn_p: float
    holm_p: float
    hochberg_p: float
    wilcoxon_holm_p: float


class OverallTest(NamedTuple):
    """The test of whether the methods differ at all."""

    test: Literal["friedman", "wilcoxon", "sign"]
    p: float
    method: Method  # by which the p-value was found
    n_units: int


@dataclass(frozen=True, eq=False)
class RankTests:
    """Each row of the ranking counts as independent. A test is run when it is first asked for."""

    ranking: Ranking
    _p_values: dict[str, np.ndarray | None] = field(default_factory=dict)

    @property
    def can_run(self) -> bool:
        """Whether there are two methods and two datasets."""
        return min(self.ranking.ranks.shape) > 1

    @cached_property
    def friedman(self) -> rank_tests.Friedman:
        return rank_tests.friedman(self.ranking.ranks)

    @property
    def chosen(self) -> str:
        """The post-hoc test. For two methods, those on mean ranks only approximate the sign test, which is exact."""
        test = self.ranking.settings.test
        return "sign" if self.ranking.n_methods == 2 and test != "wilcoxon" else test

    @cached_property
    def overall(self) -> OverallTest | None:
        ranking = self.ranking
        if not self.can_run:
            return None
        if ranking.n_methods > 2:
            return OverallTest("friedman", *friedman_p(ranking.ranks), ranking.n_datasets)
        if self.chosen == "sign":
            return OverallTest("sign", float(self.adjusted()[0]), "exact", ranking.n_datasets)
        test = self.pairs[0].wilcoxon
        return OverallTest("wilcoxon", test.p, "exact" if test.exact else "approximate", ranking.n_datasets)

    @property
    def methods_differ(self) -> bool:
        return self.overall is not None and self.overall.p < self.ranking.friedman_alpha

    @property
    def _rank_error(self) -> float:
        return rank_tests.standard_error(*self.ranking.ranks.shape)

    @property
    def nemenyi_cd(self) -> float:
        return rank_tests.nemenyi_q(self.ranking.n_methods, self.ranking.alpha) * self._rank_error

    @property
    def bonferroni_dunn_cd(self) -> float:
        return rank_tests.bonferroni_dunn_q(self.ranking.n_methods, self.ranking.alpha) * self._rank_error

    @cached_property
    def pairs(self) -> list[Pair]:
        return [self._pair(a, b) for a, b in combinations(range(self.ranking.n_methods), 2)]

    @cached_property
    def _rows(self) -> dict[frozenset[str], int]:
        return {frozenset((pair.a, pair.b)): row for row, pair in enumerate(self.pairs)}

    def row_of(self, pair: Pair) -> int:
        """Where in `pairs` these two methods are. The pair may be from another ranking of them."""
        return self._rows[frozenset((pair.a, pair.b))]

    def _pair(self, a: int, b: int) -> Pair:
        ranking, ranked = self.ranking, self.ranking.ranked
        gains, slack = differences(ranked, a, b)
        counts = int((gains > 0).sum()), int((gains == 0).sum()), int((gains < 0).sum())
        where_both_scored = gains[np.isfinite(ranked.gains[:, a] + ranked.gains[:, b])]
        median = float(np.median(where_both_scored)) if len(where_both_scored) else None
        scale = self._scale(a, b) if ranking.settings.scale_free else 1.0
        test = paired.wilcoxon(gains / scale, slack / scale, ranking.settings.zeros)
        return Pair(ranking.order[a], ranking.order[b], counts, test, median)

    def _scale(self, a: int, b: int) -> np.ndarray:
        """On each dataset, what a difference is divided by to free it of the scale."""
        used = self.ranking.used
        if used.anchors:
            return np.ptp(used.anchors.scores, axis=1)
        mean_size = np.abs(used.scores[:, [a, b]]).mean(axis=1)
        return np.where(mean_size > 0, mean_size, 1.0)

    def p_values(self, test: str) -> np.ndarray | None:
        """For each of `pairs`, unadjusted (Nemenyi's need no adjusting). None where Conover's is undefined."""
        if test not in self._p_values:
            self._p_values[test] = self._run(test)
        return self._p_values[test]

    def _run(self, test: str) -> np.ndarray | None:
        if not self.can_run:
            return np.ones(len(self.pairs))
        if test == "wilcoxon":
            return np.array([pair.wilcoxon.p for pair in self.pairs])
        if test == "sign":
            return np.array([paired.sign_test(*pair.wins_ties_losses[::2]) for pair in self.pairs])
        ranks, upper = self.ranking.ranks, np.triu_indices(self.ranking.n_methods, 1)
        if test == "mean-ranks":
            means = ranks.mean(axis=0)
            return rank_tests.z_test((means[:, None] - means)[upper] / self._rank_error)
        matrix = rank_tests.nemenyi(ranks) if test == "nemenyi" else rank_tests.conover(ranks)
        return None if matrix is None else matrix[upper]

    def adjusted(self, test: str | None = None, correction: str | None = None) -> np.ndarray:
        """The adjusted p-values of `pairs`, by default those of the chosen post-hoc test."""
        settings = self.ranking.settings
        test = test or self.chosen
        if (p := self.p_values(test)) is None:
            raise InputError(
                "Conover's test is undefined when all datasets rank the methods alike. Give another --posthoc."
            )
        return p if test == "nemenyi" else adjust(p, correction or settings.correction)

    def direction(self, pair: Pair, test: str | None = None) -> tuple[str, str]:
        """The pair with the one that a test favours first, which need not be the one of better mean rank."""
        wins, _, losses = pair.wins_ties_losses
        leads = {"wilcoxon": pair.wilcoxon.rank_biserial, "sign": wins - losses}
        return (pair.a, pair.b) if leads.get(test or self.chosen, 0) >= 0 else (pair.b, pair.a)

    def separated_pairs(self) -> set[tuple[str, str]]:
        ranking = self.ranking
        if self.chosen == "nemenyi" and self.can_run:  # the same verdicts as its p-values, which are slow
            means, difference = ranking.mean_ranks, self.nemenyi_cd
            return {(a, b) for a, b in combinations(ranking.order, 2) if means[b] - means[a] > difference}
        return {self.direction(pair) for pair, p in zip(self.pairs, self.adjusted(), strict=True) if p < ranking.alpha}

    def bars(self, test: str | None = None, correction: str | None = None) -> Bars:
        ranking = self.ranking
        differs = np.zeros((ranking.n_methods, ranking.n_methods), bool)
        differs[np.triu_indices(ranking.n_methods, 1)] = self.adjusted(test, correction) < ranking.alpha
        return find_bars(ranking.order, list(ranking.mean_ranks.values()), differs)

    def against(self, control: str) -> list[AgainstControl]:
        pairs = [pair for pair in self.pairs if control in (pair.a, pair.b)]
        if not self.can_run:
            return []
        others, means = [pair.b if pair.a == control else pair.a for pair in pairs], self.ranking.mean_ranks
        z = (means[control] - np.array([means[name] for name in others])) / self._rank_error
        p = rank_tests.z_test(z)
        columns = [z, p, *(adjust(p, correction) for correction in ("bonferroni", "holm", "hochberg"))]
        columns.append(adjust([pair.wilcoxon.p for pair in pairs], "holm"))
        return [AgainstControl(name, *row) for name, row in zip(others, np.transpose(columns).tolist(), strict=True)]

    def bayesian(self, a: str, b: str, rope: float) -> Posterior:
        ranking = self.ranking
        gains, _ = differences(ranking.ranked, ranking.order.index(a), ranking.order.index(b))
        return bayesian_signed_rank(gains, rope, ranking.settings.seed)
