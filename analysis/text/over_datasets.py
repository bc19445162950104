"""The verdict of the tests over datasets: who leads, by how much, and how sure that is."""

from itertools import compress
from typing import TYPE_CHECKING

from ...data.files import counted
from ..leaderboard.pair_tests import OverallTest
from .lead import against_the_rest, fastest, lead_sentences, what_the_lead_depends_on, wins_and_losses
from .legends import units_text
from .wording import joined, p_equals, wilcoxon_phrase

if TYPE_CHECKING:
    from ..comparison import Comparison

_TEST_NAMES = {
    "friedman": "Friedman's test",
    "skillings-mack": "The Skillings-Mack test, which is Friedman's for a table with gaps,",
    "wilcoxon": "Wilcoxon's test",
    "sign": "The sign test",
}


def over_datasets(comparison: "Comparison") -> list[str]:
    overall, once = comparison.overall_test, comparison.independent
    lead = [lead_sentences(comparison), *wins_and_losses(comparison, *comparison.order[:2])]
    if overall is None:
        return [
            *lead,
            *fastest(comparison),
            f"No tests were run: all {comparison.n_datasets} datasets are of the family '{once.about.datasets[0]}', "
            "and so count as one. The tests need datasets that are independent of each other.",
            *_by_the_protocol(comparison),
        ]
    lines = [*_before_the_lead(comparison, overall), *lead]
    if comparison.methods_differ and comparison.n_methods > 2:
        lines += _of_the_leaders(comparison)
    lines += [*what_the_lead_depends_on(comparison), *fastest(comparison), _outcome(comparison, overall)]
    lines += _by_the_protocol(comparison)
    if comparison.about.has_protocol_tests:
        lines += _what_remains(comparison)
    return [*lines, *(_of_two_methods(comparison) if comparison.n_methods == 2 else _of_the_control(comparison))]


def _of_the_leaders(comparison: "Comparison") -> list[str]:
    once = comparison.independent
    names = [once.about.reference] if once.about.reference else dict.fromkeys(_leaders(once) + _leaders(comparison))
    return [_against_the_rest(comparison, name, comparison.separated_pairs()) for name in list(names)[:2]]


def beyond_these_datasets(comparison: "Comparison") -> list[str]:
    """After a verdict that leads with the result on these datasets."""
    start, overall = "Whether that holds on other datasets is another question", comparison.overall_test
    if overall is None:
        return [f"{start}, which these cannot answer: they are all of one family, and so count as one."]
    if not comparison.methods_differ:
        return [f"{start}, which {units_text(comparison)} leave open. {_outcome(comparison, overall)}"]
    lines = [f"{start}. {_outcome(comparison, overall)} Over datasets, {_who_leads(comparison)}."]
    if comparison.n_methods == 2:
        return lines + _of_two_methods(comparison)
    return [*lines, _of_the_leaders(comparison)[0], *_of_the_control(comparison)]


def _leaders(comparison: "Comparison") -> list[str]:
    best = min(comparison.mean_ranks.values())
    return [name for name, rank in comparison.mean_ranks.items() if rank == best]


def _leading(comparison: "Comparison") -> str:
    leaders, best = _leaders(comparison), min(comparison.mean_ranks.values())
    return f"{joined(leaders)} {'has' if len(leaders) == 1 else 'share'} the best mean rank ({best:.2f})"


def _who_leads(comparison: "Comparison") -> str:
    """A large family can put a method first in the table that the tests do not favour."""
    once = comparison.independent
    if _leaders(once) == _leaders(comparison):
        return _leading(comparison)
    return f"{_leading(once)} with each family counted once; counting every dataset, {_leading(comparison)}"


def _size(comparison: "Comparison") -> str:
    return f"{counted(comparison.n_methods, 'method')} on {counted(comparison.n_datasets, 'dataset')}"


def _before_the_lead(comparison: "Comparison", overall: OverallTest) -> list[str]:
    """The lead is the headline, unless the tests find nothing or favour another method."""
    metric, once = comparison.about.metric, comparison.independent
    if not comparison.methods_differ:
        by_whom = " by the test of them all" if comparison.n_methods > 2 and comparison.separated_pairs() else ""
        return [f"No significant difference in {metric} was found among the {_size(comparison)}{by_whom}."]
    if comparison.n_methods == 2:
        favoured, _ = comparison.direction(comparison.pairs[0])
        if [favoured] != _leaders(once):
            return [f"The methods differ in {metric}, and the test favours {favoured}, though {_leading(once)}."]
    return (
        [f"The methods differ in {metric}, and {_who_leads(comparison)}."]
        if _leaders(once) != _leaders(comparison)
        else []
    )


def overall_p_text(overall: OverallTest) -> str:
    return {"exact": "exact ", "permutation": "permutation ", "approximate": ""}[overall.method] + p_equals(overall.p)


def _outcome(comparison: "Comparison", overall: OverallTest) -> str:
    test, figures = _TEST_NAMES[overall.test], f"({overall_p_text(overall)}, α = {comparison.friedman_alpha:g})"
    counting = (
        f"Each family counts once in the tests, which leaves {units_text(comparison)}. " if comparison.families else ""
    )
    if comparison.methods_differ:
        equal = "are not all equally good" if comparison.n_methods > 2 else "are not equally good"
        compared = f"{comparison.n_methods:,} methods" if comparison.families else _size(comparison)
        start = f"The methods differ in {comparison.about.metric}."
        return f"{start} {counting}{test} shows that the {compared} {equal} {figures}."
    return (
        f"{counting}{test} finds no significant difference {figures}. That is a lack of evidence, not proof that the "
        "methods perform alike."
    )


def _against_the_rest(comparison: "Comparison", name: str, separated: set[tuple[str, str]]) -> str:
    others = [other for other in comparison.order if other != name]
    rest = against_the_rest(name, others, separated)
    return f"By {comparison.test_label()} at α = {comparison.alpha:g}, {name} {rest}."


def _separated_by_the_protocol(comparison: "Comparison") -> set[tuple[str, str]]:
    test = comparison.about.test
    return {comparison.direction(pair, test) for pair in compress(comparison.pairs, comparison.are_significant(test))}


def _by_the_protocol(comparison: "Comparison") -> list[str]:
    if not comparison.about.has_protocol_tests:
        return []
    p, level = comparison.friedman.p, comparison.friedman_alpha
    line = (
        f"The study's protocol counts all {comparison.n_datasets} datasets as independent. Counted that way, "
        f"Friedman's test finds {'a' if p < level else 'no significant'} difference ({p_equals(p)}, α = {level:g})."
    )
    if p < level:
        line += f" {_against_the_rest(comparison, comparison.order[0], _separated_by_the_protocol(comparison))}"
    return [line]


def _what_remains(comparison: "Comparison") -> list[str]:
    found = _separated_by_the_protocol(comparison)
    if not found:
        return []
    lost = found - (comparison.separated_pairs() if comparison.methods_differ else set())

    def named(pairs: set[tuple[str, str]]) -> str:
        by_winner = {a: [b for b in comparison.order if (a, b) in pairs] for a in comparison.order}
        return "; ".join(f"{a} over {joined(losers)}" for a, losers in by_winner.items() if losers)

    line = f"Of the {counted(len(found), 'difference')} that the protocol finds, "
    if lost == found:
        return [f"{line}none remains with each family counted once."]
    line += f"these remain with each family counted once: {named(found - lost)}."
    return [f"{line} These do not: {named(lost)}." if lost else line]


def _of_two_methods(comparison: "Comparison") -> list[str]:
    """Where Wilcoxon's test, which weighs the differences, leans to the method that wins less often."""
    [pair] = comparison.independent.pairs
    wins, _, losses = pair.wins_ties_losses
    if comparison.about.test != "wilcoxon" or pair.wilcoxon.rank_biserial >= 0 or wins <= losses:
        return []
    return [f"{pair.a} wins more often, but {wilcoxon_phrase(pair, comparison.alpha)}, whose wins are larger."]


def _of_the_control(comparison: "Comparison") -> list[str]:
    control, rows = comparison.about.control, comparison.against_control
    if not rows or (comparison.about.reference and comparison.methods_differ):  # the verdict is then about it already
        return []
    test, is_better = (
        "Bonferroni-Dunn",
        {row.method: row.z > 0 for row in rows if row.bonferroni_dunn_p < comparison.alpha},
    )
    if comparison.independent.about.has_gaps:
        pairs = (
            comparison.independent.pair(row.method, str(control))
            for row in rows
            if row.wilcoxon_holm_p < comparison.alpha
        )
        directions = [comparison.independent.direction(pair, "wilcoxon") for pair in pairs]
        test, is_better = "Wilcoxon-Holm", {(b if a == control else a): a != control for a, b in directions}
    better, worse = (
        joined([name for name in is_better if is_better[name] == side]) or "none" for side in (True, False)
    )
    return [
        f"Against the control {control}, by {test}: significantly better, {better}; significantly worse, {worse}. "
        f"That allows only for the {len(rows):,} comparisons with the control, and so may find more than the test "
        "of all pairs."
    ]
