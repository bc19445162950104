"""What the leaderboard's figures mean and how sure they are, for the terminal and the report alike."""

from typing import TYPE_CHECKING

from ...data.files import counted, listing
from ..leaderboard.fixed_datasets import ENOUGH_RUNS, FEWEST_RUNS
from ..leaderboard.measures import FEWEST_UNITS, FEWEST_UPSETS, FEWEST_WITH_GAPS
from .wording import WORST_IN_MEANS, joined, level_text, share_text

if TYPE_CHECKING:
    from ..comparison import Comparison

FEWEST_FOR_BAYES = 5
PLACES_LEGEND = (
    "The range shows which places a method could have, given the evidence. "
    "A method is behind each one that is significantly better, "
    "and ahead of each that is significantly worse."
)


def how_sure(comparison: "Comparison") -> list[str]:
    return [*who_comes_first(comparison), *_what_can_change(comparison)]


def who_comes_first(comparison: "Comparison") -> list[str]:
    first = comparison.leaderboard.first
    if not first:
        why = (
            "it has no clear meaning when scores are missing"
            if comparison.about.has_gaps
            else f"it needs {FEWEST_UNITS} independent datasets"
        )
        return [f"How often each method would come first is left out, because {why}."]
    often = sorted((name for name in comparison.order if first[name] >= 0.01), key=lambda name: -first[name])
    shares = joined([f"{name} in {share_text(first[name])}" for name in often[:4] or comparison.order[:1]])
    drawn = "runs" if comparison.about.are_datasets_fixed else "datasets"
    return [f"When the {drawn} are drawn again at random, the best mean rank goes to {shares} of the draws."]


def _what_can_change(comparison: "Comparison") -> list[str]:
    found = comparison.fragility
    if not found.n_findings:
        return []
    which = "any one dataset"
    if found.n_datasets_tried < comparison.n_datasets:
        which = f"any one of the {found.n_datasets_tried} datasets that most help {comparison.order[0]}"
    removals = {which: [(fragile.finding, fragile.datasets) for fragile in found.fragile if fragile.datasets]}
    if found.n_groups_tried:
        removals["any one group of datasets"] = [(each.finding, each.groups) for each in found.fragile if each.groups]
    lines = []
    for left_out, lost in removals.items():
        if not lost:
            lines.append(f"Leaving out {left_out} changes neither the first place nor any significant difference.")
            continue
        (finding, [name, *_]), others = lost[0], len(lost) - 1
        name = name if left_out == which else f"the datasets of {name}"
        more = (
            f" {counted(others, 'more result')} of that kind can change when {left_out} is left out." if others else ""
        )
        lines.append(f'Without {name}, "{finding}" no longer holds.{more}')
    return lines


def statistic_title(comparison: "Comparison", statistic: str) -> str:
    titles = {"win_rate": "win rate", "elo": "Elo", "normalised_mean": "normalised mean", "iqm": "IQM"}
    return titles.get(statistic, f"ratio to {comparison.settings.baseline}")


def normalisation(comparison: "Comparison") -> str:
    low, high = comparison.anchors or ("the worst method", "the best")
    return f"0 for {low} and 1 for {high} on each dataset"


def units_text(comparison: "Comparison") -> str:
    """What is counted as independent."""
    if not comparison.families:
        return counted(comparison.n_datasets, "dataset")
    n_families, n_single = len(comparison.families), comparison.n_datasets - sum(comparison.families.values())
    families = f"{n_families} {'family' if n_families == 1 else 'families'}"
    return f"{families} and {counted(n_single, 'single dataset')}" if n_single else families


def interval_method(comparison: "Comparison") -> str:
    if comparison.about.are_datasets_fixed:
        return f"drawing each dataset's runs again {comparison.leaderboard.n_samples:,} times (a stratified bootstrap)"
    unit = "whole family and each other dataset" if comparison.families else f"of the {comparison.n_datasets} datasets"
    return f"leaving out each {unit} in turn (the jackknife)"


def doubt_sentences(comparison: "Comparison") -> list[str]:
    """Why some of the leaderboard's intervals are left out, or are rough."""
    board = comparison.leaderboard
    if "one unit" in board.doubts:
        return ["There are no intervals, because they need at least two datasets that are not of one family."]
    sentences = {
        "few upsets": "Elo has no intervals, because some methods beat all the others on nearly every dataset. "
        f"The size of such a gap shows only if the others win on at least {FEWEST_UPSETS} independent datasets.",
        "out of reach": "The win rate has no intervals, because some methods never lose to the others, or never beat "
        "them, and the fit has to be drawn towards the middle. To get intervals, --exclude those methods.",
        "few units": f"The IQM has no intervals, because they are too narrow on fewer than {FEWEST_UNITS} independent "
        "datasets.",
        "lopsided": "A few datasets account for most of the normalised mean of some methods, "
        "so its intervals may be too narrow. "
        "The IQM and the win rate do not have this problem.",
        "runs out of range": "The IQM is of single runs, which can pass the best or the worst method's mean, so it can "
        "be above 1 or below 0.",
        "few runs": f"With fewer than {FEWEST_RUNS} runs, each draw takes one run fewer. "
        "That makes the intervals wider "
        "than rliable's, which are too narrow there.",
        "modest runs": f"With fewer than {ENOUGH_RUNS} runs these intervals are a little too narrow, as rliable's are.",
        "single runs": "A score from a single run is taken to have no noise, which may make the intervals too narrow.",
        "shared seeds": "A run that is lucky on one dataset tends to be so on the others. These intervals take runs to "
        "be independent, and so are too narrow; those of `on_these_datasets` in the output of --json allow for it.",
    }
    if "iqm" not in board.statistics:
        del sentences["few units"]
    lines = [sentence for doubt, sentence in sentences.items() if doubt in board.doubts]
    explained = {"elo": "few upsets", "iqm": "few units", "win_rate": "out of reach"}
    for statistic, estimates in board.statistics.items():
        constant = [name for name, estimate in estimates.items() if not estimate.has_interval]
        if constant and explained.get(statistic) not in board.doubts:
            why = f"it does not vary over {'runs' if comparison.about.are_datasets_fixed else 'independent datasets'}"
            if comparison.about.has_gaps and statistic in ("win_rate", "elo"):
                why = f"with gaps it needs {FEWEST_WITH_GAPS} independent datasets"
            lines.append(
                f"The {statistic_title(comparison, statistic)} of {joined(constant)} has no interval, because {why}."
            )
    return lines


def meaning_of(comparison: "Comparison", statistic: str) -> str:
    """What a column of the leaderboard is, in a sentence."""
    if statistic == "relative":
        side = "below" if comparison.table.lower_is_better else "above"
        turned = ", inverted where lower is better" if comparison.table.lower_is_better_on else ""
        shared = ", over the datasets that both have" if comparison.about.has_gaps else ""
        return (
            f"The ratio is the geometric mean of a method's score divided by that of {comparison.settings.baseline}"
            f"{shared}{turned}; {side} 1 is better."
        )
    return {
        "win_rate": "The win rate is how often a method beats another on a dataset, however narrowly.",
        "elo": "Elo puts those wins on another scale, on which a lead of 400 means ten wins for each loss.",
        "normalised_mean": "The normalised mean is the mean of scores that are rescaled to "
        f"{normalisation(comparison)}, so its "
        f"differences are not differences in {comparison.about.metric}.",
        "iqm": "The IQM, or interquartile mean, is the mean of the middle half of the normalised scores.",
    }[statistic]


def gaps_legend(comparison: "Comparison") -> list[str]:
    if not comparison.about.has_gaps:
        return []
    return [
        "Mean ranks and win rates are those to expect if every method had every dataset, by a Bradley-Terry fit to the "
        "pairs that share one. Only methods that have every dataset get a mean score."
    ]


def leaderboard_legend(comparison: "Comparison") -> list[str]:
    board, is_fixed = comparison.leaderboard, comparison.about.are_datasets_fixed
    lines = [meaning_of(comparison, statistic) for statistic in board.statistics]
    if board.has_intervals:
        where = "from other runs on these very datasets" if is_fixed else "on other datasets like these"
        lines.append(
            f"The {level_text(comparison.alpha)} intervals say what to expect {where}. They come "
            f"from {interval_method(comparison)}."
        )
    lines += doubt_sentences(comparison)
    if comparison.missing and comparison.settings.missing == "worst":
        lines.append(f"In {WORST_IN_MEANS}, which may be better than its method ever scored.")
    if board.without_ratio and "relative" not in board.statistics:
        lines.append("There is no ratio to the baseline, because it needs a dataset whose scores are all above 0.")
    elif board.without_ratio:
        lines.append(f"A ratio needs scores above 0, so it leaves out: {listing(board.without_ratio)}.")
    return lines


def bayesian_question(comparison: "Comparison") -> str:
    return (
        f"The Bayesian correlated t-test asks how likely it is that a or b is better by more than {comparison.rope:g}, "
        "or that they are within that (the rope)."
    )


def bayesian_doubt(comparison: "Comparison") -> str:
    """Of the test over datasets."""
    if comparison.independent.n_datasets >= FEWEST_FOR_BAYES:
        return ""
    return (
        f"On fewer than {FEWEST_FOR_BAYES} independent datasets the Bayesian test is too sure: it often gives a high "
        "chance to one of two equal methods."
    )


def pairs_legend(comparison: "Comparison") -> str:
    """What the counts and tests of pairs are of, where that is not simply the datasets."""
    return (
        f"These figures are over {units_text(comparison)}, with each family's mean score."
        if comparison.families
        else ""
    )
