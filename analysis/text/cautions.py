"""What a reader must know before trusting a verdict."""

import math
from collections import Counter, defaultdict
from itertools import compress
from typing import TYPE_CHECKING

from ...data.files import counted, listing, readable
from ..leaderboard.sheets import accuracy_of, is_below_majority
from ..settings import MOST_IN_ALL_PAIRS
from ..stats.paired import wilcoxon_can_reject
from . import at_hand
from .legends import units_text
from .missing_cells import of_missing_cells
from .wording import joined

if TYPE_CHECKING:
    from ..comparison import Comparison


def _disagreements(comparison: "Comparison") -> list[str]:
    if "nemenyi" not in comparison.about.tests_shown:
        return []
    found = defaultdict(list)
    rejected = (comparison.are_significant(*how) for how in (("nemenyi",), ("wilcoxon", "holm")))
    for pair, by_ranks, by_pairs in zip(comparison.pairs, *rejected, strict=True):
        if by_ranks != by_pairs:
            found[f"Only {'Nemenyi' if by_ranks else 'Wilcoxon-Holm'} separates"].append(f"{pair.a} vs {pair.b}")
        elif by_ranks and comparison.direction(pair, "wilcoxon")[0] != pair.a:
            found["They favour opposite methods in"].append(f"{pair.a} vs {pair.b}")
    if not found:
        return []
    kinds = " ".join(f"{kind} {listing(pairs, 3)}." for kind, pairs in found.items())
    return [
        f"Nemenyi and Wilcoxon-Holm disagree on {counted(sum(map(len, found.values())), 'pair')}. {kinds} "
        "Nemenyi's answer depends on which other methods are in the table; a Wilcoxon p-value does not."
    ]


def cautions(comparison: "Comparison") -> list[str]:
    lines = [
        *comparison.table.warnings,
        *of_missing_cells(comparison),
        *_of_the_size(comparison),
        *_of_times(comparison),
    ]
    lines += at_hand.cautions(comparison)
    if comparison.has_tests and not comparison.leading_result:
        lines += _of_scales(comparison)
    if comparison.independent.has_tests:
        lines += [*_too_few(comparison), *too_few_shared(comparison), *_disagreements(comparison.independent)]
    if comparison.has_tests:
        lines += _of_assumptions(comparison)
    return [*lines, *_at_edges(comparison), *_of_the_data(comparison)]


def _of_the_size(comparison: "Comparison") -> list[str]:
    tested = comparison.leading_result or (comparison.independent.has_tests and comparison.independent.about)
    if not tested or not tested.reference:
        return []
    start = f"With over {MOST_IN_ALL_PAIRS} methods, each is tested only against"
    if tested.reference == comparison.about.control:
        return [f"{start} the control, {tested.reference}."]
    return [
        f"{start} the leader, {tested.reference}. As these results chose the leader, the p-values still allow for "
        f"all {math.comb(comparison.n_methods, 2):,} pairs. To test against a method that you chose beforehand, give "
        "--control."
    ]


def _of_times(comparison: "Comparison") -> list[str]:
    if comparison.times_withheld:
        return [f"Times are not compared: {comparison.times_withheld}."]
    lines = [comparison.timed.left_out] if comparison.timed.left_out else []
    if len(comparison.table.origin.machines) > 1:
        lines.append(
            f"Times come from different machines ({listing(comparison.table.origin.machines)}), "
            "so their comparison may mislead."
        )
    return lines


def _of_scales(comparison: "Comparison") -> list[str]:
    if comparison.has_one_scale or comparison.settings.scale_free:
        return []
    cure = "--scale-free to run Wilcoxon's test on differences that have no units."
    if not comparison.table.measure.is_one_metric:
        return [f"As the metrics differ, give {cure}"]
    return [
        "The datasets are on different scales: "
        f"scores on one are {readable(float(f'{comparison.scale_ratio:.2g}'))} times those on "
        "another. No raw mean is shown. That does not affect the ranks, but Wilcoxon's test depends on the units; "
        f"give {cure}"
    ]


def _of_assumptions(comparison: "Comparison") -> list[str]:
    lines = []
    if comparison.families and comparison.independent.has_tests:
        sizes = joined([f"{count} '{name}'" for name, count in comparison.families.items()])
        lines.append(
            f"The {sizes} datasets are not independent, so the verdict and its tests count each such family once. "
            "Mean ranks and mean scores still weigh every dataset alike."
        )
    if comparison.about.has_protocol_tests:
        lines.append(
            "The study's own diagram and claims count every dataset, as its protocol says, so their p-values are too "
            "small."
        )
    if comparison.settings.correction == "shaffer" and comparison.n_methods > 2:
        lines.append(
            "Shaffer's procedure takes it that A = B and B = C imply A = C. That does not hold for the null hypotheses "
            "of the sign and Wilcoxon tests, so with those its error rate can pass α. Holm's needs no such thing."
        )
    return lines


def _of_the_data(comparison: "Comparison") -> list[str]:
    lines, facts = [], comparison.table.run.datasets
    if generated := [name for name in comparison.used.datasets if name in facts and facts[name].generated]:
        share = f"{len(generated)} of {counted(comparison.n_datasets, 'dataset')}"
        lines.append(f"Generated data, not real: {share} ({listing(generated, 4)}).")
    if (protocol := comparison.table.origin.study.protocol) and protocol.shuffle_labels:
        lines.append("The labels were shuffled, so every score should be at chance.")
    accuracy, majority = accuracy_of(comparison.table), comparison.table.majority
    if accuracy and majority is not None and (flags := is_below_majority(accuracy.values, majority[:, None])).any():
        places = [
            f"{name} on {_one_or_how_many(list(compress(comparison.table.datasets, is_below)))}"
            for name, is_below in zip(comparison.table.methods, flags.T, strict=True)
            if is_below.any()
        ]
        lines.append(f"Accuracy does not beat always guessing the majority class on some datasets: {listing(places)}.")
    return lines


def _one_or_how_many(datasets: list[str]) -> str:
    return datasets[0] if len(datasets) == 1 else f"{len(datasets):,} datasets"


def _at_edges(comparison: "Comparison") -> list[str]:
    piles = []
    for method, facts in comparison.table.run.methods.items():
        chosen = [
            facts.chosen[name]
            for name in comparison.used.datasets
            if name in facts.chosen and method in comparison.order
        ]
        counts = Counter((name, choice.edge) for on_one in chosen for name, choice in on_one.items() if choice.edge)
        for (name, edge), count in counts.items():
            if 3 * count >= len(chosen):
                where = f", on {count} of {len(chosen)} datasets" if len(chosen) > 1 else ""
                piles.append(f"{name} of {method} ({edge} end{where})")
    if not piles:
        return []
    return [
        f"In most folds the search chose values at the edge of their range: {listing(piles, 12)}. "
        "A wider range may score better."
    ]


def cannot_reject(comparison: "Comparison", test: str) -> bool:
    """Whether a pairwise test has too few datasets, whatever the scores."""
    if test == "nemenyi":
        return comparison.nemenyi_cd >= comparison.n_methods - 1
    # Hochberg's procedure rejects all pairs if each is under the plain level.
    n_tests = 1 if comparison.settings.correction == "hochberg" else comparison.n_tests
    return test in ("wilcoxon", "sign") and not wilcoxon_can_reject(comparison.n_datasets, n_tests, comparison.alpha)


def _too_few(comparison: "Comparison") -> list[str]:
    unable, count = unable_tests(comparison), units_text(comparison) if comparison.families else comparison.n_datasets
    return (
        [f"Too few datasets: with {count}, {joined(unable)} cannot show a difference, whatever the scores."]
        if unable
        else []
    )


def too_few_shared(comparison: "Comparison") -> list[str]:
    """Where the table has datasets enough, but gaps leave some pairs too few."""
    once = comparison.independent
    if not once.about.has_gaps or not comparison.beyond_the_test or cannot_reject(once, once.about.test):
        return []
    name = once.about.reference or once.order[0]
    line = (
        f"{len(comparison.beyond_the_test) // 2:,} of the {counted(len(once.pairs), 'pair')} share too few datasets "
        f"for {once.test_label()} to show a difference, whatever the scores."
    )
    rivals = [other for other in once.order if (name, other) in comparison.beyond_the_test]
    return [f"{line} That is so for {name} against {listing(rivals, 4)}." if rivals else line]


def unable_tests(comparison: "Comparison") -> list[str]:
    """The tests over datasets that cannot show a difference, whatever the scores."""
    once, unable = comparison.independent, []
    n, k, n_pairs = once.n_datasets, once.n_methods, once.n_tests
    # The least that Friedman's exact p-value can be is the chance that all datasets give the same order.
    if k > 2 and (n - 1) * math.lgamma(k + 1) <= -math.log(once.friedman_alpha):
        unable.append("Skillings-Mack" if once.about.has_gaps else "Friedman")
    if "nemenyi" in once.about.tests_shown and cannot_reject(once, "nemenyi"):
        unable.append("Nemenyi")
    if not wilcoxon_can_reject(n, n_pairs, once.alpha):
        needed = next(count for count in range(n, 1000) if wilcoxon_can_reject(count, n_pairs, once.alpha))
        unable.append(
            f"{once.test_label() if k == 2 else 'Wilcoxon-Holm'} (it needs {needed} for {counted(n_pairs, 'pair')})"
        )
    return unable
