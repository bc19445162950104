"""The heatmap of all pairs, and the performance profiles."""

from functools import partial

from ...analysis.text.legends import normalisation, pairs_legend
from ...analysis.text.wording import p_equals
from ..plots.heatmap import PairCell, draw_heatmap
from ..plots.profiles import draw_profiles
from ..render.blocks import Block, Figure
from .context import Context
from .shared import alpha_text, which_are_shown

_MOST_IN_HEATMAP, _MOST_PROFILES = 10, 7


def section(page: Context) -> list[Block]:
    if not page.comparison.has_tests:
        return []
    return [_heatmap(page), _profiles(page)] if page.comparison.independent.has_tests else [_profiles(page)]


def _heatmap(page: Context) -> Figure:
    """The gains count each family once, as the tests beside them do."""
    comparison, once = page.comparison, page.comparison.independent
    names, what = page.look.among(comparison.order, _MOST_IN_HEATMAP), comparison.about.metric
    means = {name: -mean if comparison.about.lower_is_better else mean for name, mean in once.mean_scores.items()}
    if not comparison.has_one_scale:
        means, what = dict(zip(once.order, once.leaderboard.normalised.mean(axis=0), strict=True)), "normalised score"
    in_points = comparison.has_one_scale and comparison.about.full_scale == 1
    cells = {}
    for pair, p in zip(once.pairs, once.adjusted().tolist(), strict=True):
        if pair.a in names and pair.b in names:
            for row, column, step in ((pair.a, pair.b, 1), (pair.b, pair.a, -1)):
                gain, counts = means[row] - means[column], "/".join(map(str, pair.wins_ties_losses[::step]))
                text = f"{gain * (100 if in_points else 1) + 0.0:+.2g}"
                cells[row, column] = PairCell(gain, (text, counts, p_equals(p)), p < comparison.alpha)
    caption = (
        f"The row's mean gain in {what} over the column{', in points' if in_points else ''}, blue if it is ahead; and "
        f"where there is room, its wins/ties/losses and the p-value of {comparison.test_label()}. "
        f"Bold is under {alpha_text(comparison.alpha)}.{which_are_shown(names, comparison)}"
    )
    caption = f"{caption} {pairs_legend(comparison)}".strip()
    return Figure("heatmap", "Multi-comparison heatmap", caption, partial(draw_heatmap, names, cells), page.look)


def _profiles(page: Context) -> Figure:
    comparison = page.comparison
    names = page.look.among(comparison.order, _MOST_PROFILES)
    caption = (
        f"The share of each method's {'runs' if comparison.leaderboard.has_runs else 'scores'} that reach a "
        "level, with "
        f"{normalisation(comparison)}. Higher is better, "
        f"and lines that cross have no one winner.{which_are_shown(names, comparison)}"
    )
    draw = partial(draw_profiles, {name: comparison.leaderboard.normalised_runs[name] for name in names})
    return Figure("profiles", "Performance profiles", caption, draw, page.look)
