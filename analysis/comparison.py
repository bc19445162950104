"""The result of `compare`. Each member hands its work to the module that knows how, when it is first asked for."""

import math
from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any, Self

import numpy as np

from ..data.files import InputError
from .about import About
from .leaderboard import pareto, sheets
from .leaderboard.at_hand import AtHand, Slices
from .leaderboard.curves import Calibration, Curves, calibration, mean_curves
from .leaderboard.fixed_datasets import check_runs, on_fixed_datasets
from .leaderboard.fragility import Fragility, LeadFragility, fragility, lead_fragility
from .leaderboard.measures import Leaderboard, leaderboard
from .leaderboard.mistakes import Mistakes
from .leaderboard.named_parts import NamedParts, named_parts
from .leaderboard.normalising import Scale
from .leaderboard.one_dataset import OneDataset
from .leaderboard.pair_tests import AgainstControl, OverallTest, Pair, RankTests
from .leaderboard.places import Lead, lead, places_at_hand, places_over_datasets
from .leaderboard.planning import Needed, needed
from .leaderboard.ranking import Ranking
from .leaderboard.selection import method_named
from .model import ScoreTable
from .reading.edits import with_cost
from .settings import Settings
from .stats.bars import Bars
from .stats.bayesian import Posterior
from .stats.rank_tests import Friedman
from .stats.ties import numbered
from .study.claims import ClaimResult, check_claims
from .study.published import Published, beside_published
from .text.as_json import as_dict
from .text.cautions import cannot_reject, cautions
from .text.terminal import as_text
from .text.verdict import verdict

_FEWEST_DATASETS = 6  # with fewer, no exact test can tell two methods apart at the usual level


class Comparison:
    """What `compare` returns: the ranks and tests of a table of scores. It prints as `bagbench compare` does.

    `order` lists the methods from the best, and `mean_ranks` has each method's average place over the datasets.
    """

    def __init__(self, table: ScoreTable, settings: Settings) -> None:
        self._ranking = ranking = Ranking.of(table, settings)
        self._tests, self._at_hand = RankTests(ranking), AtHand(ranking)
        self.table, self.used, self.settings = table, ranking.used, ranking.settings
        self.order, self.mean_ranks, self.ranks = ranking.order, ranking.mean_ranks, ranking.ranks
        self.n_datasets, self.n_methods = ranking.n_datasets, ranking.n_methods
        self.alpha, self.friedman_alpha = ranking.alpha, ranking.friedman_alpha
        self.missing, self.anchors = ranking.missing, ranking.anchors
        if settings.fixed_datasets:
            check_runs(ranking)

    # The answer.

    @property
    def verdict(self) -> list[str]:
        """What the comparison shows, in sentences, with the headline first."""
        return verdict(self)

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before trusting the verdict."""
        return cautions(self)

    @property
    def lead(self) -> Lead | None:
        """How far the leader `a` is ahead of the runner-up `b`, as `advantage`. It is None if they share no dataset."""
        return lead(self._ranking, self.one_dataset)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """For each method, the best and the worst place that the evidence allows."""
        if single := self.one_dataset:
            found = places_at_hand(single, self.alpha)
        else:
            found = places_over_datasets(self.independent._tests)
        return {name: found[name] for name in self.order}

    def to_dict(self, bayes: bool = False, intervals: bool = False, leaderboard: bool = False) -> dict[str, Any]:
        """What `bagbench compare --json` prints."""
        return as_dict(self, bayes, intervals, leaderboard)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore" style="white-space: pre-wrap">{escape(repr(self))}</pre>'

    # By how much the methods differ.

    @property
    def mean_scores(self) -> dict[str, float]:
        """Each method's mean score, which is NaN for a method with gaps.

        With `missing="worst"`, a missing score counts as the worst one on its dataset.
        """
        return self._ranking.mean_scores

    @property
    def has_one_scale(self) -> bool:
        """Whether the datasets' scores are on one scale, so that their mean is meaningful."""
        return self._ranking.has_one_scale

    @property
    def scale_ratio(self) -> float:
        """How many times larger the scores are on one dataset than on another. For percentages and the like it is 1."""
        return self._ranking.scale_ratio

    @cached_property
    def leaderboard(self) -> Leaderboard:
        """The win rates, Elo ratings and normalised scores. `statistics[name][method]` has a value and its interval."""
        board = leaderboard(self._ranking)
        return on_fixed_datasets(self._ranking, board) if self.settings.fixed_datasets else board

    @cached_property
    def rank_intervals(self) -> dict[str, list[float]]:
        """The low and high end of each mean rank's interval. Both are NaN if there is only one dataset or family."""
        if self.n_methods == 1:
            return {self.order[0]: [math.nan, math.nan]}
        return {name: [rank.low, rank.high] for name, rank in self.leaderboard.mean_ranks.items()}

    # On the data at hand, from the examples, folds or seeds behind each score.

    @property
    def one_dataset(self) -> OneDataset | None:
        """The result for a single dataset: each method's `intervals`, and the difference in each of the `pairs`."""
        return self._at_hand.on_all if self.n_datasets == 1 else None

    @property
    def on_these_datasets(self) -> OneDataset | None:
        """A result like `one_dataset`, for the mean over several datasets. It says nothing about other datasets."""
        return self._at_hand.on_all if self.n_datasets > 1 else None

    @property
    def by_dataset(self) -> dict[str, OneDataset]:
        """A result like `one_dataset` for each of several datasets."""
        return self._at_hand.by_dataset if self.n_datasets > 1 else {}

    @property
    def by_slice(self) -> dict[str, dict[str, OneDataset]]:
        """A result like `one_dataset` for each value of each `slice_column`, corrected for the number of slices."""
        return self._at_hand.slices.results

    @cached_property
    def needed(self) -> Needed | None:
        """What a difference of `detect` needs: the `count` of each `unit`, and how many there are `now`."""
        return needed(self._ranking, self.leading_result, self.lead)

    # The tests over datasets. Those behind the verdict count each family once, and one that is asked for by its name
    # counts every dataset, as other tools do.

    @cached_property
    def independent(self) -> Self:
        """The comparison on which the verdict rests: `families_once()`, or this one if there are no families."""
        return self.families_once() if self.families else self

    @property
    def overall_test(self) -> OverallTest | None:
        """The test of whether the methods differ at all, with its `test` name and `p`. Each family counts once."""
        return self.independent._tests.overall

    @property
    def has_tests(self) -> bool:
        """Whether the tests over datasets can be made, which takes at least two methods and two datasets."""
        return self._tests.can_run

    @property
    def friedman(self) -> Friedman:
        """Friedman's test of every dataset, with `chi2` and its approximate `p`."""
        return self._tests.friedman

    @property
    def methods_differ(self) -> bool:
        """Whether `overall_test` shows that the methods differ."""
        return self.independent._tests.methods_differ

    @property
    def nemenyi_cd(self) -> float:
        """Nemenyi's critical difference, which is the smallest gap in mean rank that the test calls significant."""
        return self._tests.nemenyi_cd

    @property
    def bonferroni_dunn_cd(self) -> float:
        return self.independent._tests.bonferroni_dunn_cd

    @property
    def pairs(self) -> list[Pair]:
        """Each pair of methods, with its `wins_ties_losses` and its `wilcoxon` test. Its `a` has the better rank."""
        return self._tests.pairs

    def separated_pairs(self) -> set[tuple[str, str]]:
        """The pairs that the chosen test shows to differ, with the better method first. Each family counts once."""
        return set(self.independent._tests.separated_pairs)

    def p_values(self, test: str) -> np.ndarray | None:
        """The p-value of each of `pairs`, before any correction for their number. Nemenyi's need no correction.

        A p-value is None if the test is undefined for that pair.
        """
        return self._tests.p_values(test)

    def adjusted(self, test: str | None = None, correction: str | None = None) -> np.ndarray:
        """The p-value of each of `pairs`, corrected for their number.

        By default these come from the test behind the verdict, with each family counted once.
        """
        if test or not self.families:
            return self._tests.adjusted(test, correction)
        tests = self.independent._tests
        adjusted, rows = tests.adjusted(None, correction), (tests.row_of(pair.a, pair.b) for pair in self.pairs)
        return np.array([1.0 if row is None else adjusted[row] for row in rows])  # the two may have other leaders

    def bars(self, test: str | None = None, correction: str | None = None, among: Sequence[str] = ()) -> Bars:
        return (self if test else self.independent)._tests.bars(test, correction, among)

    def direction(self, pair: Pair, test: str | None = None) -> tuple[str, str]:
        """The pair's two methods, starting with the one that the test favours. It may have the worse mean rank."""
        tests = (self if test else self.independent)._tests
        row = tests.row_of(pair.a, pair.b)
        return tests.direction(tests.pair(pair.a, pair.b) if row is None else tests.pairs[row], test)

    @cached_property
    def against_control(self) -> list[AgainstControl]:
        return [] if self.settings.control is None else self.independent._tests.against(self.settings.control)

    @property
    def rope(self) -> float | None:
        """The largest difference that the Bayesian tests treat as none. For accuracy, the default is 0.01."""
        return self._ranking.rope

    def bayesian(self, a: str, b: str) -> Posterior:
        """The probabilities that `a` is better, that the two differ by less than `rope`, and that `b` is better."""
        if self.rope is None:
            raise InputError(
                f"'{self.table.metric}' has no natural scale. Give --rope, the largest difference that does not matter."
            )
        return self.independent._tests.bayesian(a, b, self.rope)

    # Score against cost.

    @cached_property
    def timed(self) -> pareto.Timed:
        return pareto.timed_part(self.used, self.settings)

    @property
    def times_withheld(self) -> str | None:
        """Why the table's times cannot be compared, if they cannot."""
        return self.timed.withheld or None

    @cached_property
    def trade_offs(self) -> dict[str, pareto.TradeOff]:
        """The scores set against the times, by mean "ranks" and in real "units". Without such times it is empty."""
        return pareto.trade_offs(self.timed.results, self.settings.tolerance)

    # Other comparisons of the same table.

    def _of(self, ranking: Ranking) -> Self:
        return type(self)(ranking.table, ranking.settings)

    def subset(self, datasets: Sequence[str] | None = None, methods: Sequence[str] | None = None) -> Self:
        """A comparison of only the given datasets or methods."""
        return self._of(self._ranking.part(datasets, methods))

    def by_group(self, column: str) -> dict[str, Self]:
        """A comparison for each value of a column."""
        return {label: self._of(part) for label, part in self._ranking.by_group(column).items()}

    @property
    def unranked_metrics(self) -> list[str]:
        """The table's other metrics that are not ranked, because their names do not say which way is better."""
        return self._ranking.unranked_metrics

    def on_metric(self, metric: str) -> Self:
        """The comparison by another of the table's metrics."""
        return self._of(self._ranking.on_metric(metric))

    @property
    def families(self) -> dict[str, int]:
        """The size of each family, which is a set of datasets that are made from the same data."""
        return self._ranking.families

    def families_once(self) -> Self:
        """The comparison with each family replaced by its mean scores."""
        return self._of(self._ranking.families_once())

    # What a report needs besides. These have no docstring, which keeps them out of the manual's promised names.

    @cached_property
    def about(self) -> About:
        return About.of(self._ranking, self._tests.chosen)

    @cached_property
    def leading_result(self) -> OneDataset | None:
        # The verdict leads with the data at hand where the tests over datasets have no answer.
        if self.n_datasets > 1 and self.about.run.claims:
            return None
        once = self.independent
        has_answer = (
            once.has_tests and not cannot_reject(once, once._tests.chosen) and once.n_datasets >= _FEWEST_DATASETS
        )
        return None if has_answer else self._at_hand.on_all

    @property
    def numbered(self) -> dict[str, int]:
        return numbered(self.mean_ranks)

    @property
    def has_means(self) -> bool:
        return self.has_one_scale and not all(map(math.isnan, self.mean_scores.values()))

    @property
    def leaders(self) -> list[str]:
        # The methods from the best on the data at hand, which need not be their order by mean rank.
        return list(self._at_hand.on_all.intervals) if self._at_hand.on_all else self.order

    @property
    def misranked_datasets(self) -> list[str]:
        return self._at_hand.misranked

    @property
    def slices(self) -> Slices:
        return self._at_hand.slices

    @cached_property
    def named_parts(self) -> list[NamedParts]:
        return named_parts(self.used)

    @property
    def has_too_many_tests(self) -> bool:
        return self._at_hand.is_too_large and bool(self.used.examples or self.used.measure.repeats)

    @property
    def scores(self) -> np.ndarray:
        return self.used.scores  # they line up with `ranks`

    @property
    def scores_in_means(self) -> np.ndarray:
        return self._ranking.scores

    @property
    def scale(self) -> Scale:
        return Scale.of(self._ranking)

    @property
    def score_sheet(self) -> sheets.Sheet:
        return sheets.score_sheet(self._ranking)

    @property
    def dropped(self) -> dict[str, list[str]]:
        # The datasets that are not compared, each with the methods that lack it.
        compared = set(self.used.datasets)
        found: dict[str, list[str]] = {name: [] for name in self.table.datasets if name not in compared}
        for dataset, method in self.missing:
            found.get(dataset, []).append(method)
        return found

    @property
    def cost_sheet(self) -> sheets.Sheet | None:
        return sheets.cost_sheet(self._ranking)

    @cached_property
    def fragility(self) -> Fragility:
        return fragility(self._ranking, self.independent._tests)

    @cached_property
    def lead_fragility(self) -> LeadFragility:
        return lead_fragility(self._ranking, self.independent._tests)

    @property
    def n_tests(self) -> int:
        return self._tests.n_tests

    @property
    def beyond_the_test(self) -> set[tuple[str, str]]:
        return self.independent._tests.beyond_the_test

    def pair(self, a: str, b: str) -> Pair:
        return self._tests.pair(a, b)

    def are_significant(self, test: str, correction: str | None = None) -> np.ndarray:
        return self._tests.are_significant(test, correction)

    @cached_property
    def claims(self) -> list[ClaimResult]:
        return check_claims(self._ranking)

    @property
    def published(self) -> list[Published]:
        return [beside_published(self.table, facts) for facts in self.table.run.published]

    @property
    def curves(self) -> dict[str, dict[str, Curves]]:
        return mean_curves(self.used)

    @property
    def calibration(self) -> dict[str, Calibration]:
        return calibration(self.used)

    @property
    def mistakes(self) -> Mistakes | None:
        return self._at_hand.mistakes if self.leading_result or self.about.has_examples else None

    @property
    def normalised_trade_off(self) -> pareto.TradeOff:
        timed, times = self.timed.results, self.trade_offs["units"].time
        assert timed is not None
        ranking = Ranking.of(timed, self.settings.for_part())
        means = Scale.of(ranking).of_cells(ranking.scores).mean(axis=0)[[ranking.columns[name] for name in times]]
        return pareto.trade_off(timed.methods, means, False, np.array(list(times.values())))

    def on_cost(self, cost: str) -> Self:
        return type(self)(with_cost(self.table, cost), self.settings)

    def test_label(self, test: str | None = None) -> str:
        return self.settings.label(test or self._tests.chosen)

    def method_named(self, option: str, name: str) -> str:
        return method_named(option, name, self.used)
