"""Which findings vanish when one dataset, or one group of them, is left out."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...data.files import InputError
from .pair_tests import RankTests
from .ranking import Ranking

MOST_GROUPS = 12  # a column with more values is no grouping
_ROUGH_SECONDS = 8  # by a formula, and not by the clock, so that the answer is the same on every machine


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


def fragility(ranking: Ranking) -> Fragility:
    """Repeats the whole analysis without each. In a large table, only without those that most help the leader."""
    findings = _findings(ranking)
    affordable = max(2, int(_ROUGH_SECONDS / _rough_seconds(ranking)))
    groups = dict(list(_groups(ranking).items())[: affordable // 2])
    by_help = np.argsort(ranking.ranks[:, 0] - ranking.ranks[:, 1], kind="stable")[: affordable - len(groups)]
    datasets = {name: {name} for name in (ranking.used.datasets[row] for row in sorted(by_help))}
    without_dataset, without_group = _lost(ranking, findings, datasets), _lost(ranking, findings, groups)
    fragile = [
        Fragile(finding, without_dataset[finding], without_group[finding])
        for finding in findings
        if without_dataset[finding] or without_group[finding]
    ]
    return Fragility(len(findings), fragile, len(datasets), len(groups))


def _findings(ranking: Ranking) -> list[str]:
    found, tests = [], RankTests(ranking.families_once() if ranking.families else ranking)
    if tests.methods_differ:
        found.append("The methods differ")
    if ranking.mean_ranks[ranking.order[0]] < ranking.mean_ranks[ranking.order[1]]:
        found.append(f"{ranking.order[0]} has the best mean rank")
    try:
        pairs = tests.separated_pairs() if tests.can_run else set()
    except InputError:  # Conover's test has no answer where the datasets that are left all agree
        pairs = {
            (a, b)
            for a, b in combinations(tests.ranking.order, 2)
            if tests.ranking.mean_ranks[a] < tests.ranking.mean_ranks[b]
        }
    in_order = sorted(pairs, key=lambda pair: [ranking.mean_ranks[name] for name in pair] + list(pair))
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


def _lost(ranking: Ranking, findings: list[str], removals: dict[str, set[str]]) -> dict[str, list[str]]:
    lost = defaultdict(list)
    for name, left_out in removals.items():
        kept = set(_findings(ranking.part([dataset for dataset in ranking.used.datasets if dataset not in left_out])))
        for finding in findings:
            if finding not in kept:
                lost[finding].append(name)
    return lost


def _rough_seconds(ranking: Ranking) -> float:
    n, n_pairs = ranking.n_datasets, ranking.n_methods * (ranking.n_methods - 1) / 2
    exact_test = n**3 * 3e-11 if n <= 500 else n * 1e-7
    one_pair = 3e-6 if ranking.settings.test == "nemenyi" else 1.5e-4 + exact_test
    permutations = 0.05 if ranking.n_units * ranking.n_methods <= 200 else 0
    return 2e-3 + ranking.ranks.size * 2e-7 + n_pairs * one_pair + permutations
