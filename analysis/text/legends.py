"""What the leaderboard's figures mean and how sure they are, for the terminal and the report alike."""

from typing import TYPE_CHECKING

from ...data.files import counted, listing
from ..leaderboard.measures import FEWEST_UNITS, FEWEST_UPSETS
from .wording import WORST_IN_MEANS, joined, level_text, numbers_text, share_text

if TYPE_CHECKING:
    from ..comparison import Comparison

PLACES_LEGEND = (
    "A method's places are those that the tests leave open: it is behind each method that is significantly better, "
    "and ahead of each that is significantly worse."
)


def how_sure(comparison: "Comparison") -> list[str]:
    board, found, lines = comparison.leaderboard, comparison.fragility, []
    if board.first:
        often = sorted(
            (name for name in comparison.order if board.first[name] >= 0.01), key=lambda name: -board.first[name]
        )
        shares = joined([f"{name} in {share_text(board.first[name])}" for name in often[:4] or comparison.order[:1]])
        lines.append(f"First by mean rank when the datasets are resampled: {shares}.")
    else:
        lines.append(
            f"How often each method would come first is left out, because it needs {FEWEST_UNITS} independent datasets."
        )
    if not found.n_findings:
        return lines
    which = "any one dataset"
    if found.n_datasets_tried < comparison.n_datasets:
        which = f"any one of the {found.n_datasets_tried} datasets that most help {comparison.order[0]}"
    by_dataset = sum(bool(fragile.datasets) for fragile in found.fragile)
    by_group = sum(bool(fragile.groups) for fragile in found.fragile)
    line = f"{found.n_findings - by_dataset} of {counted(found.n_findings, 'finding')} survive leaving out {which}"
    if found.n_groups_tried:
        groups = counted(found.n_groups_tried, "group")
        line += f", and {found.n_findings - by_group} survive leaving out any one of {groups}"
    return [*lines, f"{line}."]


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
    return f"leaving out each of the {units_text(comparison)} in turn (the jackknife)"


def doubt_sentences(comparison: "Comparison") -> list[str]:
    """Why some of the leaderboard's intervals are left out, or are rough."""
    board = comparison.leaderboard
    if "one unit" in board.doubts:
        return ["There are no intervals, because they need at least two datasets that are not of one family."]
    sentences = {
        "few upsets": "Elo has no intervals, because some methods beat the others almost without exception. To measure "
        f"that gap, the weaker ones must win on at least {FEWEST_UPSETS} independent datasets.",
        "few units": f"The IQM has no intervals, because they are too narrow on fewer than {FEWEST_UNITS} independent "
        "datasets.",
        "lopsided": "A few datasets carry the normalised mean of some methods, so its intervals may be too narrow. "
        "The IQM and the win rate do not have this fault.",
        "runs out of range": "The IQM is of single runs, which can pass the best or the worst method's mean, so it can "
        "be above 1 or below 0.",
    }
    lines = [sentence for doubt, sentence in sentences.items() if doubt in board.doubts]
    explained = {"elo": "few upsets", "iqm": "few units"}
    for statistic, estimates in board.statistics.items():
        constant = [name for name, estimate in estimates.items() if not estimate.has_interval]
        if constant and explained.get(statistic) not in board.doubts:
            lines.append(
                f"The {statistic_title(comparison, statistic)} of {joined(constant)} has no interval, because it does "
                "not vary over independent datasets."
            )
    return lines


def leaderboard_legend(comparison: "Comparison") -> list[str]:
    board = comparison.leaderboard
    lines = [f"Normalised scores are {normalisation(comparison)}; IQM is the mean of their middle half."]
    if board.n_units > 1:
        lines.insert(
            0,
            f"The {level_text(comparison.alpha)} intervals say what to expect on other datasets like these. They come "
            f"from {interval_method(comparison)}.",
        )
    lines += doubt_sentences(comparison)
    if "relative" in board.statistics:
        side = "below" if comparison.table.lower_is_better else "above"
        turned = ", turned over where lower is better" if comparison.table.lower_is_better_on else ""
        lines.append(f"The ratio is a geometric mean{turned}; {side} 1 is better.")
    if comparison.missing and comparison.settings.missing == "worst":
        lines.append(f"In {WORST_IN_MEANS}, which may be better than its method ever scored.")
    if board.without_ratio:
        lines.append(f"A ratio needs scores above 0, so it leaves out: {listing(board.without_ratio)}.")
    return lines


def bayesian_question(comparison: "Comparison") -> str:
    return (
        f"The Bayesian correlated t-test asks how likely it is that a or b is better by more than {comparison.rope:g}, "
        "or that "
        "they are within that (the rope)."
    )


def lead_sentence(comparison: "Comparison") -> str:
    lead, metric = comparison.lead, comparison.about.metric
    assert lead is not None
    measure = {
        "metric": f"in {'mean ' if comparison.n_datasets > 1 else ''}{metric}",
        "ratio": f"in {metric}, as a ratio that favours {lead.a} above 1,",
        "normalised": "in mean normalised score",
    }[lead.scale]
    value, low, high = numbers_text(lead.advantage, 4 if lead.scale == "ratio" else 3)
    start = f"The lead of {lead.a} over {lead.b} {measure} is {value}"
    if not lead.advantage.has_interval:
        return f"{start}. It has no interval, because it does not vary in these results."
    return f"{start} ({level_text(comparison.alpha)} interval {low} to {high})."


def pairs_legend(comparison: "Comparison") -> str:
    """What the counts and tests of pairs are of, where that is not simply the datasets."""
    return (
        f"Wins and tests are over {units_text(comparison)}, with each family's mean score."
        if comparison.families
        else ""
    )
