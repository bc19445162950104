"""What a comparison shows, in plain words. "Not significant" is never worded as "equal"."""

from typing import TYPE_CHECKING

from ...data.files import counted
from ..leaderboard.one_dataset import OneDataset
from .legends import lead_sentence
from .over_datasets import over_datasets
from .wording import joined, level_text, numbers_text, p_equals

if TYPE_CHECKING:
    from ..comparison import Comparison


def verdict(comparison: "Comparison") -> list[str]:
    """The headline first."""
    return _at_the_largest_bags(comparison) + _from_the_tests(comparison) + caveats(comparison)


def _at_the_largest_bags(comparison: "Comparison") -> list[str]:
    """A study of bag size asks where the scores end up, which no test over its datasets tells."""
    facts = comparison.used.dataset_facts
    if not comparison.table.run.plot_against or not facts:
        return []
    by_size = sorted(range(len(facts)), key=lambda row: facts[row].instances / facts[row].bags)
    largest = {facts[row].domain: row for row in by_size}
    ends = [
        (f"{domain}, " if domain else "")
        + joined(
            [
                f"{name} {score:.3f}"
                for name, score in zip(comparison.used.methods, comparison.used.scores[row], strict=True)
            ]
        )
        for domain, row in largest.items()
    ]
    return [f"The {comparison.table.metric} on the largest bags: {'; '.join(ends)}."]


def _from_the_tests(comparison: "Comparison") -> list[str]:
    size = f"{counted(comparison.n_methods, 'method')} on {counted(comparison.n_datasets, 'dataset')}"
    if comparison.one_dataset:
        return _on_one_dataset(comparison, comparison.one_dataset)
    if not comparison.has_tests:
        lines = [
            "No tests were run: "
            f"they need two methods and two datasets, and there {'is' if comparison.n_methods == 1 else 'are'} {size}."
        ]
        if comparison.n_datasets == 1:
            lines.append("One dataset will do if every method has folds, seeds or per-example predictions.")
        return lines
    lines = over_datasets(comparison)
    if comparison.trade_offs:
        cost = "time" if comparison.about.cost_unit == "seconds" else comparison.about.cost_unit
        lines.append(
            f"On the Pareto front of mean rank against mean {cost} rank: "
            f"{joined(comparison.trade_offs['ranks'].front)}."
        )
    return lines


def _on_one_dataset(comparison: "Comparison", found: OneDataset) -> list[str]:
    best, estimate = next(iter(found.intervals.items()))
    value, low, high = numbers_text(estimate)
    interval = f"{level_text(comparison.alpha)} interval {low} to {high}, " if estimate.has_interval else ""
    score = f"{value} ({interval}from {found.basis})"
    if not found.pairs:
        return [f"The {comparison.table.metric} of {best} is {score}."]
    pairs_of_best = [pair for pair in found.pairs if pair.a == best]
    beaten = [pair.b for pair in pairs_of_best if pair.adjusted_p < comparison.alpha]
    others = [pair.b for pair in pairs_of_best if pair.adjusted_p >= comparison.alpha]
    phrases = {"is significantly better than": beaten, "is not shown to differ from": others}
    outcome = "; it ".join(f"{words} {joined(names)}" for words, names in phrases.items() if names)
    level = f"{p_equals(pairs_of_best[0].p)}, α = {comparison.alpha:g}"
    if len(found.pairs) > 1:
        level = f"α = {comparison.alpha:g}, with {comparison.settings.correction.title()}'s correction"
    return [
        f"In {comparison.table.metric} on this one dataset, {best} {outcome}.",
        f"{best} scores {score}.",
        lead_sentence(comparison),
        f"The test is {found.test} ({level}). It asks: {found.question}",
    ]


def caveats(comparison: "Comparison") -> list[str]:
    """What the methods are, where a name alone may mislead."""
    methods = comparison.table.run.methods
    return [f"{name} {methods[name].caveat}." for name in comparison.order if name in methods and methods[name].caveat]
