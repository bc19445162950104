"""The tests over datasets: Friedman's for all methods, and the post-hoc tests for each pair."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, compress
from typing import Literal, NamedTuple

import numpy as np

from ...data.files import InputError
from ..settings import MOST_IN_ALL_PAIRS, TESTS_OF_TWO
from ..stats import paired, rank_tests
from ..stats.bars import Bars, find_bars
from ..stats.bayesian import Posterior, bayesian_signed_rank
from ..stats.corrections import adjust
from ..stats.gaps import skillings_mack_p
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

    @property
    def n_shared(self) -> int:
        """The datasets that both have. With none, the pair is not tested, and its p-values are 1."""
        return sum(self.wins_ties_losses)


class AgainstControl(NamedTuple):
    """With gaps, only Wilcoxon's test can be run, and the other figures are NaN."""

    method: str
    z: float  # positive if the method ranks better than the control
    p: float
    bonferroni_dunn_p: float
    holm_p: float
    hochberg_p: float
    wilcoxon_holm_p: float


class OverallTest(NamedTuple):
    """The test of whether the methods differ at all."""

    test: Literal["friedman", "skillings-mack", "wilcoxon", "sign"]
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
        if self.ranking.has_gaps:
            raise InputError("Friedman's test needs every method on every dataset. With gaps, see `overall_test`.")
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
        if ranking.has_gaps:
            return OverallTest("skillings-mack", *skillings_mack_p(ranking.ranks), ranking.n_datasets)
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
        """NaN with gaps, which leave mean ranks no common standard error."""
        return math.nan if self.ranking.has_gaps else rank_tests.standard_error(*self.ranking.ranks.shape)

    @property
    def nemenyi_cd(self) -> float:
        return rank_tests.nemenyi_q(self.ranking.n_methods, self.ranking.alpha) * self._rank_error

    @property
    def bonferroni_dunn_cd(self) -> float:
        return rank_tests.bonferroni_dunn_q(self.ranking.n_methods, self.ranking.alpha) * self._rank_error

    @cached_property
    def pairs(self) -> list[Pair]:
        """All of them, or in a large table those of the reference method."""
        ranking = self.ranking
        if ranking.reference:
            return self._pairs_of(ranking.reference)
        k = ranking.n_methods
        return [pair for first in range(k - 1) for pair in self._pairs(first, range(first + 1, k))]

    @property
    def n_tests(self) -> int:
        """That the correction allows for. The leader was picked by these results, so its pairs stand for all pairs."""
        k, is_given = self.ranking.n_methods, self.ranking.reference and self.ranking.settings.control
        return k - 1 if is_given else math.comb(k, 2)

    @cached_property
    def _rows(self) -> dict[frozenset[str], int]:
        return {frozenset((pair.a, pair.b)): row for row, pair in enumerate(self.pairs)}

    def row_of(self, a: str, b: str) -> int | None:
        """Where in `pairs` these two methods are. None if they were not tested."""
        return self._rows.get(frozenset((a, b)))

    def pair(self, a: str, b: str) -> Pair:
        """Of any two methods, without testing the others."""
        first, second = sorted([self.ranking.columns[a], self.ranking.columns[b]])
        return self._pairs(first, [second])[0]

    def _pairs_of(self, method: str) -> list[Pair]:
        column = self.ranking.columns[method]
        with_better = [pair for better in range(column) for pair in self._pairs(better, [column])]
        return with_better + self._pairs(column, range(column + 1, self.ranking.n_methods))

    def _pairs(self, first: int, others: Sequence[int]) -> list[Pair]:
        """Each is tested on the datasets that both have."""
        ranking = self.ranking
        gains, slack = differences(ranking.ranked, first, others)
        counts = [[np.count_nonzero(row) for row in chosen] for chosen in (gains > 0, gains == 0, gains < 0)]
        both_scored = self._has_score[first] & self._has_score[list(others)]
        scale = self._scale(first, others) if ranking.settings.scale_free else 1.0
        tests = paired.wilcoxon_of_rows(gains / scale, slack / scale, ranking.settings.zeros)
        return [
            Pair(ranking.order[first], ranking.order[other], (int(wins), int(ties), int(losses)), test, median)
            for other, wins, ties, losses, test, median in zip(
                others, *counts, tests, _medians(gains, both_scored), strict=True
            )
        ]

    @cached_property
    def _has_score(self) -> np.ndarray:
        """With a row for each method."""
        return np.ascontiguousarray(~np.isnan(self.ranking.used.scores.T))

    def _scale(self, first: int, others: Sequence[int]) -> np.ndarray:
        """On each dataset, what a difference is divided by to free it of the scale."""
        used = self.ranking.used
        if used.anchors:
            return np.ptp(used.anchors.scores, axis=1)
        mean_size = (np.abs(used.scores[:, first]) + np.abs(used.scores.T[list(others)])) / 2
        return np.where(mean_size > 0, mean_size, 1.0)

    def p_values(self, test: str) -> np.ndarray | None:
        """For each of `pairs`, unadjusted (Nemenyi's need no adjusting). None where the test is undefined."""
        if test not in self._p_values:
            self._p_values[test] = None if self._why_not(test) else self._run(test)
        return self._p_values[test]

    def _why_not(self, test: str) -> str:
        if self.ranking.has_gaps and test not in TESTS_OF_TWO:
            return "That test needs every method's rank on every dataset."
        if self.ranking.reference and test == "conover":
            return f"Conover's test is run on all pairs, and so on at most {MOST_IN_ALL_PAIRS} methods."
        if self.can_run and test == "conover" and rank_tests.is_unanimous(self.ranking.ranks):
            return "Conover's test is undefined when all datasets rank the methods alike."
        return ""

    def _run(self, test: str) -> np.ndarray:
        ranking = self.ranking
        if not self.can_run:
            return np.ones(len(self.pairs))
        if test in TESTS_OF_TWO:
            return np.array([_p_of(pair, test) for pair in self.pairs])
        if test == "mean-ranks":
            return rank_tests.z_test(self.rank_gaps / self._rank_error)
        if test == "nemenyi":
            return rank_tests.nemenyi_p(self.rank_gaps / self._rank_error, ranking.n_methods)
        return rank_tests.conover(ranking.ranks)[np.triu_indices(ranking.n_methods, 1)]

    @cached_property
    def rank_gaps(self) -> np.ndarray:
        """Between the mean ranks of each of `pairs`."""
        means = self.ranking.mean_ranks
        return np.array([means[pair.b] - means[pair.a] for pair in self.pairs])

    def adjusted(self, test: str | None = None, correction: str | None = None) -> np.ndarray:
        """The adjusted p-values of `pairs`, by default those of the chosen post-hoc test."""
        settings = self.ranking.settings
        test = test or self.chosen
        if (p := self.p_values(test)) is None:
            raise InputError(f"{self._why_not(test)} Give another --posthoc.")
        return p if test == "nemenyi" else adjust(p, correction or settings.correction, self.n_tests)

    def direction(self, pair: Pair, test: str | None = None) -> tuple[str, str]:
        """The pair with the one that a test favours first, which need not be the one of better mean rank."""
        wins, _, losses = pair.wins_ties_losses
        leads = {"wilcoxon": pair.wilcoxon.rank_biserial, "sign": wins - losses}
        return (pair.a, pair.b) if leads.get(test or self.chosen, 0) >= 0 else (pair.b, pair.a)

    def are_significant(self, test: str | None = None, correction: str | None = None) -> np.ndarray:
        """For each of `pairs`."""
        if (test or self.chosen) == "nemenyi" and self.can_run:  # the same verdicts as its p-values, and quicker
            return self.rank_gaps > self.nemenyi_cd
        return self.adjusted(test, correction) < self.ranking.alpha

    @cached_property
    def separated_pairs(self) -> set[tuple[str, str]]:
        ranking = self.ranking
        if self.chosen == "nemenyi" and self.can_run and not ranking.reference:  # `pairs` would run Wilcoxon's test
            means, least = ranking.mean_ranks, self.nemenyi_cd
            return {(a, b) for a, b in combinations(ranking.order, 2) if means[b] - means[a] > least}
        return set(map(self.direction, compress(self.pairs, self.are_significant())))

    @cached_property
    def beyond_the_test(self) -> set[tuple[str, str]]:
        """The pairs, in both orders, that share too few datasets to differ significantly whatever their scores."""
        if self.chosen not in TESTS_OF_TWO:
            return set()
        least_p = [min(1.0, 2.0 ** (1 - pair.n_shared)) for pair in self.pairs]
        are_beyond = adjust(least_p, self.ranking.settings.correction, self.n_tests) >= self.ranking.alpha
        return {names for pair in compress(self.pairs, are_beyond) for names in ((pair.a, pair.b), (pair.b, pair.a))}

    def beats(self, a: str, b: str) -> bool:
        """Whether the methods differ and `a` is significantly better. Other pairs are tested only if that matters."""
        if not self.can_run:
            return False
        if self.chosen in TESTS_OF_TWO:
            pair = self.pair(a, b)
            p, alpha = _p_of(pair, self.chosen), self.ranking.alpha
            if p >= alpha or self.direction(pair) != (a, b):
                return False
            if p * self.n_tests < alpha and self.ranking.reference in (None, a, b):  # no correction asks for more
                return self.methods_differ
        return (a, b) in self.separated_pairs and self.methods_differ

    def bars(self, test: str | None = None, correction: str | None = None, among: Sequence[str] = ()) -> Bars:
        """Of all the methods, or `among` some. There are none unless all pairs were tested."""
        ranking = self.ranking
        if ranking.reference:
            return Bars([], [])
        differs = np.zeros((ranking.n_methods, ranking.n_methods), bool)
        differs[np.triu_indices(ranking.n_methods, 1)] = self.are_significant(test, correction)
        columns = sorted(ranking.columns[name] for name in among or ranking.order)
        names = [ranking.order[column] for column in columns]
        return find_bars(names, [ranking.mean_ranks[name] for name in names], differs[columns][:, columns])

    def against(self, control: str) -> list[AgainstControl]:
        if not self.can_run:
            return []
        pairs = [pair for pair in self.pairs if control in (pair.a, pair.b)]
        others, means = [pair.b if pair.a == control else pair.a for pair in pairs], self.ranking.mean_ranks
        z = (means[control] - np.array([means[name] for name in others])) / self._rank_error
        p = rank_tests.z_test(z)
        columns = [z, p, *(adjust(p, correction) for correction in ("bonferroni", "holm", "hochberg"))]
        columns.append(adjust([pair.wilcoxon.p for pair in pairs], "holm"))
        return [AgainstControl(name, *row) for name, row in zip(others, np.transpose(columns).tolist(), strict=True)]

    def bayesian(self, a: str, b: str, rope: float) -> Posterior:
        ranking = self.ranking
        [gains], _ = differences(ranking.ranked, ranking.columns[a], [ranking.columns[b]])
        if np.isnan(gains).all():
            return Posterior(math.nan, math.nan, math.nan)
        return bayesian_signed_rank(gains[~np.isnan(gains)], rope, ranking.settings.seed)


def _p_of(pair: Pair, test: str) -> float:
    return pair.wilcoxon.p if test == "wilcoxon" else paired.sign_test(*pair.wins_ties_losses[::2])


def _medians(values: np.ndarray, is_known: np.ndarray) -> list[float | None]:
    """Of each row's known values. numpy's nanmedian is slow on many rows, and warns of an empty one."""
    ordered, counts, rows = np.sort(np.where(is_known, values, np.nan)), is_known.sum(axis=1), np.arange(len(values))
    medians = (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2
    return [None if math.isnan(median) else median for median in medians.tolist()]
