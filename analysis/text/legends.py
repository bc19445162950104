"""What the leaderboard's figures mean and how sure they are, for the terminal and the report alike."""

from typing import TYPE_CHECKING

from ...data.files import counted, listing
from .wording import WORST_IN_MEANS, joined, share_text

if TYPE_CHECKING:
    from ..comparison import Comparison


def how_sure(comparison: "Comparison") -> list[str]:
    board, found, lines = comparison.leaderboard, comparison.fragility, []
    if board.n_units > 1:
        often = sorted(
            (name for name in comparison.order if board.first[name] >= 0.01), key=lambda name: -board.first[name]
        )
        shares = joined([f"{name} in {share_text(board.first[name])}" for name in often[:4] or comparison.order[:1]])
        lines.append(f"First by mean rank when the datasets are resampled: {shares}.")
    if not found.n_findings:
        return lines
    which = "any one dataset"
    if found.n_datasets_tried < comparison.n_datasets:
        which = f"any one of the {found.n_datasets_tried} datasets that most help {comparison.order[0]}"
    by_dataset = sum(bool(fragile.datasets) for fragile in found.fragile)
    by_group = sum(bool(fragile.groups) for fragile in found.fragile)
    line = f"{found.n_findings - by_dataset} of {counted(found.n_findings, 'finding')} survive leaving out {which}"
    if found.n_groups_tried:
        line += f", and {found.n_findings - by_group} any one of {counted(found.n_groups_tried, 'group')}"
    return [*lines, f"{line}."]


def statistic_title(comparison: "Comparison", statistic: str) -> str:
    titles = {"win_rate": "win rate", "elo": "Elo", "normalised_mean": "normalised mean", "iqm": "IQM"}
    return titles.get(statistic, f"ratio to {comparison.settings.baseline}")


def normalisation(comparison: "Comparison") -> str:
    low, high = comparison.anchors or ("the worst method", "the best")
    return f"0 for {low} and 1 for {high} on each dataset"


def resampling(comparison: "Comparison") -> str:
    board = comparison.leaderboard
    families = ", with each family kept whole" if board.n_units < comparison.n_datasets else ""
    runs = ", and of the runs within them" if board.has_runs else ""
    return f"{board.n_samples:,} resamples of the datasets{families}{runs}"


def leaderboard_legend(comparison: "Comparison") -> list[str]:
    board = comparison.leaderboard
    lines = [f"Normalised scores are {normalisation(comparison)}; IQM is the mean of their middle half."]
    if board.n_units > 1:
        lines.insert(0, f"Intervals are {100 * (1 - comparison.alpha):g}%, from {resampling(comparison)}.")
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
