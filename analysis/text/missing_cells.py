"""The caution that says which scores are missing, and what the policy for them did."""

from collections import Counter
from typing import TYPE_CHECKING

from ...data.files import counted, listing
from .wording import WORST_IN_MEANS, joined

if TYPE_CHECKING:
    from ..comparison import Comparison


def of_missing_cells(comparison: "Comparison") -> list[str]:
    if not comparison.missing:
        return []
    named = listing(
        " / ".join(cell) + (" (failed)" if cell in comparison.table.failures else "") for cell in comparison.missing
    )
    lacking, n_read = Counter(method for _, method in comparison.missing), len(comparison.table.datasets)
    if len(comparison.missing) > 8:
        named = listing(f"{method} on {counted(count, 'dataset')}" for method, count in lacking.most_common())
    lacks = f"The table lacks {counted(len(comparison.missing), 'score')}: {named}."
    if comparison.settings.missing == "pairwise":
        return [f"{lacks} {_of_pairwise(comparison)}"]
    left_out = [f"{name} (no score at all)" if lacking[name] == n_read else name for name in _unranked(comparison)]
    if dropped := len(comparison.table.datasets) - comparison.n_datasets:
        left_out.insert(0, counted(dropped, "dataset"))
    effects = {
        "worst": [
            "each counts as the last rank, the largest loss in its pairs and the slowest time",
            f"in {WORST_IN_MEANS}",
        ],
        "baseline": [f"each takes the score of {comparison.settings.baseline}"],
    }.get(comparison.settings.missing, [])
    if left_out:
        effects.append(f"ranks, tests and plots all leave out {joined(left_out)}")
    policy = "; ".join(effects)
    if comparison.settings.missing == "drop" and any(count < n_read for count in lacking.values()):
        policy += ". To keep them, give --missing pairwise, which compares each pair on the datasets that both have"
    return [f"{lacks} Under --missing {comparison.settings.missing}, {policy}."]


def _unranked(comparison: "Comparison") -> list[str]:
    accounted_for = {*comparison.order, *comparison.anchors}
    return [name for name in comparison.table.methods if name not in accounted_for]


def _of_pairwise(comparison: "Comparison") -> str:
    lines = ["Each pair is compared on the datasets that both have."]
    if unranked := _unranked(comparison):
        lines.append(
            f"No chain of shared datasets connects these to the rest, so they have no place: {listing(unranked)}."
        )
    if dropped := len(comparison.table.datasets) - comparison.n_datasets:
        lacking = (
            "an anchor's score, or scores of two ranked methods"
            if comparison.anchors
            else "scores of two ranked methods"
        )
        lines.append(
            f"Datasets are left out if they lack {lacking}, which {dropped:,} {'does' if dropped == 1 else 'do'}."
        )
    counts = comparison.about.datasets_of
    if thin := [
        f"{name} has {counts[name]}" for name in comparison.order[:10] if 2 * counts[name] < comparison.n_datasets
    ]:
        lines.append(f"Some high places rest on few of the {comparison.n_datasets} datasets: {listing(thin, 4)}.")
    if comparison.about.has_gaps:
        lines.append("A method that left out its weak results still looks better than it is.")
    return " ".join(lines)
