"""The first sentences of a verdict: who leads and by how much, what that depends on, and who is fastest."""

from typing import TYPE_CHECKING

from ...data.files import counted, listing, readable
from ..leaderboard.places import Lead
from ..stats.estimates import Estimate
from .legends import normalisation
from .wording import joined, level_text, numbers_text

if TYPE_CHECKING:
    from ..comparison import Comparison

GO_BY_THE_TEST = "The test is stricter than this interval, and does not show that the two differ. Trust the test."
_MOST_NAMED = 8
_ROUNDING = 1e-12


def amount_text(comparison: "Comparison", advantage: Estimate, what: str) -> str:
    """Such as '0.0171 in mean accuracy (95% interval 0.00713 to 0.0271), which is 1.7 points'."""
    unit = " points" if comparison.about.full_scale == 100 and comparison.about.has_points else ""
    text = f"{numbers_text(advantage, 3)[0]}{unit} in {what}{_interval(comparison, advantage, 3)}"
    is_share = comparison.about.full_scale == 1 and comparison.about.has_points
    return (
        f"{text}, which is {readable(100 * advantage.value, 2, keep_zeros=True)} points"
        if is_share and advantage.value
        else text
    )


def _interval(comparison: "Comparison", advantage: Estimate, digits: int) -> str:
    _, low, high = numbers_text(advantage, digits)
    return f" ({level_text(comparison.alpha)} interval {low} to {high})" if advantage.has_interval else ""


def lead_sentences(comparison: "Comparison") -> str:
    """Over datasets."""
    lead, (a, b) = comparison.lead, comparison.order[:2]
    wins, ties, losses = comparison.pair(a, b).wins_ties_losses
    start, n_shared = f"{a} ranks first", wins + ties + losses
    if comparison.mean_ranks[a] == comparison.mean_ranks[b]:
        start = f"{a} shares the first place"
    if lead is None:
        return f"{start}. It has no dataset in common with {b}, which is next, so the lead cannot be measured."
    if not wins + losses:
        return f"{start}, and scores the same as {b} on every dataset that both have."
    level, amount = 1 if lead.scale == "ratio" else 0, _amount(comparison, lead)
    if n_shared < comparison.n_datasets:
        text = f"{start}. On the {counted(n_shared, 'dataset')} that both have, its lead over {b} is {amount}."
    elif lead.advantage.value < level + _ROUNDING:
        text = f"{start}. Its lead over {b} is {amount}."
    else:
        text = f"{start}, and leads {b} by {amount}."
    if lead.advantage.value < level - _ROUNDING:
        text += f" So {a} is ahead by rank, but behind on average."
    if not lead.advantage.has_interval and comparison.independent.has_tests:
        why = "does not vary in these results" if n_shared > 1 else "rests on one dataset"
        text += f" It has no interval, because it {why}."
    return f"{text} {_how_to_take(comparison, lead, level)}"


def _amount(comparison: "Comparison", lead: Lead) -> str:
    about, advantage = comparison.about, lead.advantage
    if lead.scale == "metric":
        return amount_text(comparison, advantage, f"mean {about.metric}" if comparison.n_datasets > 1 else about.metric)
    if lead.scale == "normalised":
        value = numbers_text(advantage, 3)[0]
        return f"{value}{_interval(comparison, advantage, 3)} in scores rescaled to {normalisation(comparison)}"
    value = numbers_text(advantage)[0]
    factor = f"a factor of {value}{_interval(comparison, advantage, 4)}"
    if about.lower_is_better_on:
        return f"{factor}, where above 1 favours {lead.a}"
    larger, smaller = (lead.b, lead.a) if about.lower_is_better else (lead.a, lead.b)
    return f"{factor}: the {about.metric} of {larger} is {value} times that of {smaller}, as a geometric mean"


def _how_to_take(comparison: "Comparison", lead: Lead, level: int) -> str:
    if not comparison.independent.has_tests:
        return "Nothing here shows whether that is more than chance."
    separated = comparison.separated_pairs() if comparison.methods_differ else set()
    if comparison.independent.about.reference not in (None, lead.a, lead.b):
        return "These two were not tested against each other."
    if (lead.a, lead.b) in separated and lead.advantage.value > level:
        return "The difference is significant."
    if shown := {(lead.a, lead.b), (lead.b, lead.a)} & separated:
        return f"The test, which goes by ranks and not by means, shows {shown.pop()[0]} to be significantly better."
    if (lead.a, lead.b) in comparison.beyond_the_test:
        return "The datasets are too few for the test to confirm a difference, so it may be chance."
    return GO_BY_THE_TEST if lead.advantage.low > level else "The difference may be chance."


def wins_and_losses(comparison: "Comparison", a: str, b: str) -> list[str]:
    """Over datasets."""
    pair = comparison.pair(a, b)
    wins, ties, losses = pair.wins_ties_losses[:: 1 if pair.a == a else -1]
    if not wins + ties + losses:
        return []
    return [f"Against {b}, {a} wins on {counted(wins, 'dataset')}, ties on {ties:,} and loses on {losses:,}."]


def against_the_rest(name: str, others: list[str], separated: set[tuple[str, str]]) -> str:
    """Such as 'is significantly better than A and B; it is not shown to beat C'. `others` are from the best."""
    phrases = {
        "is significantly better than": [other for other in others if (name, other) in separated],
        "is significantly worse than": [other for other in others if (other, name) in separated],
        "is not shown to beat": [other for other in others if not {(name, other), (other, name)} & separated],
    }
    return "; it ".join(
        f"{words} {_some(names, len(others), 'not' in words)}" for words, names in phrases.items() if names
    )


def _some(names: list[str], n_others: int, is_denied: bool) -> str:
    if len(names) <= _MOST_NAMED:
        return joined(names, "or" if is_denied else "and")
    if len(names) == n_others:
        return f"{'any of ' if is_denied else ''}the other {n_others:,} methods"
    return f"{len(names):,} methods, of which the best are {joined(names[:3])}"


def what_the_lead_depends_on(comparison: "Comparison") -> list[str]:
    found, (a, b) = comparison.lead_fragility, comparison.order[:2]

    def without(names: list[str]) -> str:
        return f"without {names[0]}" if len(names) == 1 else f"without any one of these: {listing(names, 4)}"

    lines = []
    if found.first_place:
        lines.append(f"{a} is no longer alone in first place {without(found.first_place)}.")
    if found.significance:
        lines.append(f"The lead of {a} over {b} is no longer significant {without(found.significance)}.")
    if lines and not found.are_all_tried:
        lines[-1] += " Other datasets may matter too, as only those that help it most were tried."
    if not lines and comparison.mean_ranks[a] < comparison.mean_ranks[b]:
        which = "any one dataset" if found.are_all_tried else "any one of its best datasets"
        stays = "first, with a significant lead," if found.is_significant else "first"
        lines.append(f"{a} stays {stays} even if {which} is left out.")
    return [" ".join(lines)] if lines else []


def fastest(comparison: "Comparison") -> list[str]:
    if not comparison.trade_offs:
        return []
    costs, unit, leader = comparison.trade_offs["units"].time, comparison.about.cost_unit, comparison.order[0]
    least = min(costs.values())
    names = [name for name, cost in costs.items() if cost == least]
    if len(names) == len(costs):
        return []
    word, amount = ("fastest", "seconds") if unit == "seconds" else ("cheapest", f"in {unit}")
    line = f"The {word} {'is' if len(names) == 1 else 'are'} {joined(names)}, at {readable(least, 3)} {amount}"
    line += " on average" if comparison.n_datasets > 1 else ""
    if leader in costs and leader not in names:
        line += f", where {leader} takes {readable(costs[leader], 3)}"
    return [f"{line}."]
