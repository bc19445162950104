"""The verdict on the data at hand: one dataset or the mean over a few, its slices, and how much evidence is needed."""

from typing import TYPE_CHECKING

from ...data.files import counted, listing
from ..leaderboard.at_hand import MOST_TESTS
from ..leaderboard.one_dataset import OneDataset
from ..stats.power import POWER
from .lead import GO_BY_THE_TEST, against_the_rest, amount_text, fastest, wins_and_losses
from .wording import joined, level_text, numbers_text, p_equals

if TYPE_CHECKING:
    from ..comparison import Comparison


def metric_text(comparison: "Comparison") -> str:
    if comparison.n_datasets == 1:
        return comparison.about.metric
    return f"mean {comparison.about.metric if comparison.table.measure.is_one_metric else 'score'}"


def verdict(comparison: "Comparison", found: OneDataset) -> list[str]:
    best, estimate = next(iter(found.intervals.items()))
    value, low, high = numbers_text(estimate)
    interval = f"{level_text(comparison.alpha)} interval {low} to {high}, " if estimate.has_interval else ""
    score = f"{value} ({interval}from {found.design.basis_of(best)})"
    if not found.pairs:
        whose = "the model" if best == "method" else best  # a table that names no method has one by that name
        return [f"The {metric_text(comparison)} of {whose} is {score}."]
    where = "this one dataset" if comparison.n_datasets == 1 else f"these {comparison.n_datasets} datasets"
    level = f"{p_equals(found.pairs[0].p)}, α = {comparison.alpha:g}"
    if len(found.pairs) > 1:
        level = f"α = {comparison.alpha:g}, with {found.correction.title()}'s correction"
    return [
        f"In {metric_text(comparison)} on {where}, {_against_the_rest(found, comparison.alpha)}.",
        *_lead(comparison, found),
        f"{best} scores {score}.",
        *_wins(comparison, found),
        *_what_the_lead_depends_on(comparison, found),
        *fastest(comparison),
        f"The test is {found.test} ({level}). It asks: {found.question}",
    ]


def _against_the_rest(found: OneDataset, alpha: float) -> str:
    name = found.reference or next(iter(found.intervals))
    others = [pair.b if pair.a == name else pair.a for pair in found.pairs if name in (pair.a, pair.b)]
    return f"{name} {against_the_rest(name, others, found.separated(alpha))}"


def _lead(comparison: "Comparison", found: OneDataset) -> list[str]:
    pair = found.difference(*list(found.intervals)[:2])
    if pair is None:  # only the control's pairs were tested
        return []
    line = f"{pair.a} leads {pair.b} by {amount_text(comparison, pair.advantage, metric_text(comparison))}"
    if pair.n_left_out:
        line += f", on the {counted(pair.n_units, pair.advantage.unit)} that both have"
    if not pair.advantage.has_interval:
        return [f"{line}. It has no interval, because it does not vary in these results."]
    is_stricter = pair.advantage.low > 0 and pair.adjusted_p >= comparison.alpha
    return [f"{line}. {GO_BY_THE_TEST}" if is_stricter else f"{line}."]


def _wins(comparison: "Comparison", found: OneDataset) -> list[str]:
    a, b = list(found.intervals)[:2]
    if comparison.n_datasets > 1:
        return wins_and_losses(comparison, a, b)
    if comparison.mistakes and (counts := comparison.mistakes.agreement(a, b)):
        return [f"Against {b}, it does better on {counted(counts.only_a, 'example')} and worse on {counts.only_b:,}."]
    first, second, _ = found.design.evidence[0].shared(a, b)
    if found.design.is_of_examples or first.key is None or first.key != second.key:
        return []
    gains = (first.values - second.values) * (-1 if comparison.table.lower_by_dataset[0, 0] else 1)
    wins, losses = int((gains > 0).sum()), int((gains < 0).sum())
    return [f"Against {b}, it does better on {counted(wins, found.design.noun)} and worse on {losses:,}."]


def _what_the_lead_depends_on(comparison: "Comparison", found: OneDataset) -> list[str]:
    """The lead is the mean of those on each dataset, so one of them may be all of it."""
    a, b = list(found.intervals)[:2]
    pairs = {name: on_one.difference(a, b) for name, on_one in comparison.by_dataset.items()}
    gains = {name: pair.advantage.value for name, pair in pairs.items() if pair}
    total = sum(gains.values())
    decisive = [name for name, gain in gains.items() if 0 < total <= gain]
    if len(gains) < 2 or not decisive:
        return []
    return [f"Without {joined(decisive, 'or')}, {a} is no longer ahead of {b}."]


def beside_the_ranks(comparison: "Comparison") -> list[str]:
    """Where there are datasets enough for the rank tests, and their examples are known too, or were asked about."""
    is_wanted = comparison.about.has_examples or comparison.about.are_datasets_fixed
    found = comparison.on_these_datasets if is_wanted else None
    if not found or not found.pairs:
        return []
    start = f"That is about other datasets like these. On these very datasets, from {found.basis}"
    return [" ".join([f"{start}, {_against_the_rest(found, comparison.alpha)}.", *_lead(comparison, found)])]


def of_slices(comparison: "Comparison") -> list[str]:
    results = {f"{c}={value}": found for c, each in comparison.by_slice.items() for value, found in each.items()}
    whole = comparison.one_dataset or comparison.on_these_datasets if results else None
    if not whole or not whole.pairs:
        return []
    best, runner_up = whole.pairs[0].a, whole.pairs[0].b
    separated = {name: found.separated(comparison.alpha) for name, found in results.items()}
    won = [name for name, pairs in separated.items() if (best, runner_up) in pairs]
    lost = [f"{a} in {name}" for name, pairs in separated.items() for a, b in sorted(pairs) if b == best]
    ahead = f"is significantly better than {runner_up} in {listing(won)}"
    if not won:
        ahead = f"is not shown to be better than {runner_up} in any one"
    behind = f"It is significantly worse than {listing(lost)}." if lost else "In none is it significantly behind."
    return [f"Of the {counted(len(results), 'slice')}, and allowing for their number, {best} {ahead}. {behind}"]


def of_planning(comparison: "Comparison") -> list[str]:
    size, needed = comparison.settings.detect, comparison.needed
    if size is None:
        return []
    if needed is None:
        return [
            f"How much evidence a difference of {size:g} needs is unknown. That takes two methods on one scale, with "
            "several examples, folds, seeds or datasets over which their difference varies."
        ]
    plural = "families" if needed.unit == "family" else f"{needed.unit}s"
    start = f"To find a difference of {size:g} in {metric_text(comparison)} between two such methods"
    if needed.count is None:
        return [f"{start}, no number of {plural} is enough, as they all come from the same data. It takes more data."]
    wanted, now = f"{needed.count:,} {plural}", f"{needed.now:,}"
    if needed.seeds:
        wanted, now = f"{wanted} and {needed.seeds[1]} seeds", f"{now} and {needed.seeds[0]}"
    if (leading := comparison.leading_result) and leading.design.n_tries > 1:
        wanted += " with as many tries as now"
    return [
        f"{start} takes about {wanted}; there are {now}. A test of that one pair at α = {comparison.alpha:g} would "
        f"then find it {POWER:.0%} of the time."
    ]


def cautions(comparison: "Comparison") -> list[str]:
    shown = comparison.leading_result or (comparison.on_these_datasets if comparison.about.has_examples else None)
    lines = shown.cautions if shown else []
    if comparison.has_too_many_tests and comparison.about.has_examples:
        lines.append(f"There is no result on each dataset, as that would take over {MOST_TESTS:,} tests of pairs.")
    if comparison.slices.too_small:
        lines.append(
            "These slices are left out, as they have too few examples or clusters for the metric and its interval: "
            f"{listing(comparison.slices.too_small)}."
        )
    if unequal := comparison.misranked_datasets:
        lines.append(
            f"The ranks on {listing(unequal)} are of means over different folds or examples. On those that both "
            "methods of a pair have, the order differs, as `by_dataset` shows in the output of --json."
        )
    return lines
