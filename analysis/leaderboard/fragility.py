"""Which findings vanish when one dataset, or one group of them, is left out."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...data.files import InputError
from ..stats.rank_tests import is_unanimous
from ..stats.ties import differences
from .pair_tests import RankTests
from .ranking import Ranking

MOST_GROUPS = 12  # a column with more values is no grouping
_TRIED_FOR_THE_LEAD, _CELLS_FOR_THE_LEAD = 3, 2_000_000
_ROUGH_SECONDS = 1.5  # by a formula, and not by the clock, so that the answer is the same on every machine


class Fragile(NamedTuple):
    finding: str
    datasets: list[str]  # without any one of which it vanishes
    groups: list[str]


@dataclass(frozen=True)
class Fragility:
    n_findings: int
    fragile: list[Fragile]
    n_datasets_tried: int
    n_groups_tried: int


class LeadFragility(NamedTuple):
    """The datasets and groups without any one of which the leader is not first, or its lead is not significant."""

    first_place: list[str]
    significance: list[str]
    is_significant: bool  # with all the datasets
    are_all_tried: bool


def fragility(ranking: Ranking, tests: RankTests) -> Fragility:
    """Repeats the whole analysis without each. In a large table, only without those that most help the leader.

    `tests` are those of the ranking with each family counted once.
    """
    findings = _findings(ranking, tests)
    affordable = max(2, int(_ROUGH_SECONDS / _rough_seconds(ranking)))
    groups = dict(list(_groups(ranking).items())[: affordable // 2])
    datasets = _datasets(ranking, _by_help_in_rank(ranking)[: affordable - len(groups)])
    without_dataset, without_group = (_lost(ranking, _findings, findings, removals) for removals in (datasets, groups))
    fragile = [
        Fragile(finding, without_dataset[finding], without_group[finding])
        for finding in findings
        if without_dataset[finding] or without_group[finding]
    ]
    return Fragility(len(findings), fragile, len(datasets), len(groups))


def lead_fragility(ranking: Ranking, tests: RankTests) -> LeadFragility:
    """Quick enough for every verdict, as it leaves out only the few datasets that most help the leader."""
    leader, runner_up = ranking.order[:2]

    def findings(part: Ranking, part_tests: RankTests) -> list[str]:
        found = ["first"] if _sole_leader(part) == leader else []
        if is_significant and {leader, runner_up} <= part.columns.keys() and part_tests.beats(leader, runner_up):
            found.append("significant")
        return found

    is_significant = tests.beats(leader, runner_up)
    n_cells = ranking.ranks.size + (ranking.n_methods**2 if ranking.has_gaps else 0)  # gaps need a fit to all pairs
    affordable = max(1, _CELLS_FOR_THE_LEAD // n_cells)
    [gains], _ = differences(ranking.ranked, 0, [1])
    rows = [*_by_help_in_rank(ranking)[:_TRIED_FOR_THE_LEAD], *np.argsort(-gains, kind="stable")[:_TRIED_FOR_THE_LEAD]]
    datasets = _datasets(ranking, rows[:affordable])
    groups = {f"the datasets of {name}": members for name, members in list(_groups(ranking).items())[:affordable]}
    lost = _lost(ranking, findings, findings(ranking, tests), datasets | groups)
    return LeadFragility(lost["first"], lost["significant"], is_significant, len(datasets) == ranking.n_datasets)


def _sole_leader(ranking: Ranking) -> str | None:
    best, *others = list(ranking.mean_ranks.values())[:2]
    return ranking.order[0] if others and best < others[0] else None


def _by_help_in_rank(ranking: Ranking) -> list[int]:
    """The datasets' rows, from the one without which the leader's margin over its nearest rival is least."""
    if ranking.has_gaps:
        return np.argsort(ranking.ranks[:, 0] - ranking.ranks[:, 1], kind="stable").tolist()
    sums = ranking.ranks.sum(axis=0) - ranking.ranks
    return np.argsort(sums[:, 1:].min(axis=1) - sums[:, 0], kind="stable").tolist()


def _datasets(ranking: Ranking, rows: list[int]) -> dict[str, set[str]]:
    return {name: {name} for name in (ranking.used.datasets[row] for row in sorted(rows))}


def _findings(ranking: Ranking, tests: RankTests) -> list[str]:
    found = []
    if tests.methods_differ:
        found.append("The methods differ")
    if leader := _sole_leader(ranking):
        found.append(f"{leader} has the best mean rank")
    pairs = tests.separated_pairs if tests.can_run else set()
    in_order = sorted(pairs, key=lambda pair: (ranking.columns[pair[0]], ranking.columns[pair[1]]))
    return found + [f"{a} is significantly better than {b}" for a, b in in_order]


def _groups(ranking: Ranking) -> dict[str, set[str]]:
    """Each once, however many columns name it."""
    found: dict[frozenset[str], str] = {}
    columns = {name: labels for name, labels in ranking.used.groups.items() if len(set(labels)) <= MOST_GROUPS}
    for column, labels in [("family", ranking.used.families), *columns.items()]:
        members = defaultdict(set)
        for dataset, label in zip(ranking.used.datasets, labels, strict=True):
            members[label].add(dataset)
        for label, datasets in sorted(members.items()):
            if label and 1 < len(datasets) < ranking.n_datasets:
                found.setdefault(frozenset(datasets), f"{column} {label} ({len(datasets)})")
    return {name: set(datasets) for datasets, name in found.items()}


def _lost(
    ranking: Ranking,
    find: Callable[[Ranking, RankTests], list[str]],
    findings: list[str],
    removals: dict[str, set[str]],
) -> dict[str, list[str]]:
    """For each finding, the removals after which `find` no longer gives it."""
    lost = defaultdict(list)
    main_metric = {ranking.used.metric: ranking.used.measure}
    ranking = replace(ranking, used=replace(ranking.used, measures=main_metric))  # the others would only be copied
    for name, left_out in removals.items():
        try:
            part = ranking.part([dataset for dataset in ranking.used.datasets if dataset not in left_out])
        except InputError:  # gaps leave the methods with no order
            kept = set()
        else:
            tests = RankTests(part.families_once() if part.families else part)
            # Conover's test has no answer where the datasets all agree, but those overturn nothing.
            is_moot = tests.chosen == "conover" and tests.can_run and is_unanimous(tests.ranking.ranks)
            kept = set(findings if is_moot else find(part, tests))
        for finding in findings:
            if finding not in kept:
                lost[finding].append(name)
    return lost


def _rough_seconds(ranking: Ranking) -> float:
    n, k = ranking.n_datasets, ranking.n_methods
    n_pairs = k - 1 if ranking.reference else k * (k - 1) / 2
    exact_test = n * 1.5e-6 + n**3 * 3e-11 if n <= 500 else n * 2e-7
    permutations = 0.05 if ranking.n_units * k <= 200 else 0
    fit = k**2 * 3e-7 + k**3 * 1e-10 if ranking.has_gaps else 0
    return 3e-3 + ranking.ranks.size * 3e-7 + k * 2e-4 + n_pairs * (2e-5 + exact_test) + permutations + fit
