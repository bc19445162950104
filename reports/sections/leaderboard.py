"""The critical-difference diagram, and by how much the methods differ."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...analysis import Comparison
from ...analysis.stats.estimates import Estimate
from ...analysis.text.legends import (
    PLACES_LEGEND,
    gaps_legend,
    interval_method,
    leaderboard_legend,
    meaning_of,
    statistic_title,
)
from ...analysis.text.wording import level_text, share_text
from ...data.files import counted
from ..plots.intervals import draw_intervals
from ..render.blocks import Block, Figure, Table, TableCell, fold, present
from ..render.cells import best_in_bold, number, with_ends
from ..render.digits import usual_decimals
from .context import Context
from .shared import diagram, protocol_diagram, range_cells, ranking_table, which_are_shown

_MOST_INTERVALS = 20
_DIAGRAM = "Critical-difference diagram"
_OTHER_QUESTION = (
    "From here on the question is what would happen on other datasets. Each dataset then counts once, however many "
    "examples or runs it has, and so these few say little."
)


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    if not comparison.has_tests:
        return []
    has_diagrams = not comparison.about.reference  # they need every pair's test
    diagrams, others = (_diagrams(page), _other_diagrams(page)) if has_diagrams else ([], [])
    return present(
        _OTHER_QUESTION if comparison.leading_result else None,
        leaderboard_table(page),
        *(replace(figure, is_wide=True, is_main=True) for figure in diagrams),
        _intervals_figure(page),
        fold(
            "The diagram by other tests, and the mean ranks" if others else "The mean ranks", *others, ranks_table(page)
        ),
    )


def _diagrams(page: Context) -> list[Figure]:
    """A study's own diagram comes first, and counts every dataset. Any other counts each family once."""
    comparison, test = page.comparison, page.comparison.about.test
    title = f"{_DIAGRAM}: {comparison.test_label()}"
    if not comparison.about.has_protocol_tests:
        return [diagram(page, comparison, f"cd-{test}", title, test)] if comparison.independent.has_tests else []
    figures = [protocol_diagram(page, comparison, f"cd-{test}", title)]
    if comparison.independent.has_tests:
        figures.append(diagram(page, comparison, "cd-families-once", "The same, with each family counted once", test))
    return figures


def _other_diagrams(page: Context) -> list[Figure]:
    comparison = page.comparison
    return [
        replace(
            diagram(page, comparison, f"cd-{test}", f"{_DIAGRAM}: {comparison.test_label(test)}", test), is_main=True
        )
        for test in comparison.about.tests_shown[1:]
        if comparison.independent.has_tests
    ]


def _intervals_figure(page: Context) -> Figure:
    comparison = page.comparison
    statistics, names = comparison.leaderboard.statistics, page.among(comparison.order, _MOST_INTERVALS)
    shown = ["win_rate", "relative" if "relative" in statistics else "normalised_mean"]
    if any(estimate.has_interval for estimate in statistics.get("iqm", {}).values()):
        shown.append("iqm")
    shown = [key for key in shown if statistics.get(key, {}).keys() & set(names)]
    panels = {
        statistic_title(comparison, key): {name: statistics[key].get(name, Estimate(math.nan)) for name in names}
        for key in shown
    }
    lines = f"A line is the {level_text(comparison.alpha)} interval, from {interval_method(comparison)}."
    if not any(estimate.has_interval for panel in panels.values() for estimate in panel.values()):
        lines = "There are no intervals, for the reasons that the leaderboard gives."
    caption = " ".join([*(meaning_of(comparison, key) for key in shown), lines]) + which_are_shown(names, comparison)
    title = "Win rates and scores on a common scale"
    return Figure("leaderboard-intervals", title, caption, partial(draw_intervals, panels), page.look, is_wide=True)


def leaderboard_table(page: Context) -> Table:
    comparison, board = page.comparison, page.comparison.leaderboard
    columns = {"range of places": range_cells(comparison.places)} | _mean_scores(page) | _dataset_counts(comparison)
    columns["mean rank"] = best_in_bold(
        list(comparison.mean_ranks.values()), True, 2 if page.digits is None else page.digits
    )
    for statistic, found in board.statistics.items():
        decimals = 0 if statistic == "elo" else 3 if page.digits is None else page.digits
        estimates = [found.get(name, Estimate(math.nan)) for name in comparison.order]
        is_lower_better = statistic == "relative" and comparison.about.lower_is_better
        cells = best_in_bold([estimate.value for estimate in estimates], is_lower_better, decimals)
        columns[statistic_title(comparison, statistic)] = [
            with_ends(cell, estimate, decimals) for cell, estimate in zip(cells, estimates, strict=True)
        ]
    size = f"{comparison.n_methods:,} methods on {comparison.n_datasets:,} datasets, by mean rank."
    lines = [size, PLACES_LEGEND, *gaps_legend(comparison), *leaderboard_legend(comparison)]
    if board.first:
        columns["comes first"] = [TableCell(share_text(share), share) for share in board.first.values()]
        drawn = "runs" if comparison.about.are_datasets_fixed else "datasets"
        lines.append(f"'Comes first' is how often a method has the best mean rank when the {drawn} are drawn again.")
    return replace(ranking_table(page, "leaderboard", " ".join(lines), comparison.numbered, columns), is_main=True)


def _mean_scores(page: Context) -> dict[str, list[TableCell]]:
    comparison, about = page.comparison, page.comparison.about
    if not comparison.has_means:
        return {}
    means = list(comparison.mean_scores.values())
    is_lower_better = about.lower_is_better or about.datasets[0] in about.lower_is_better_on
    return {
        f"mean {about.metric}": best_in_bold(means, is_lower_better, usual_decimals(np.array(means), page.digits, None))
    }


def _dataset_counts(comparison: Comparison) -> dict[str, list[TableCell]]:
    counts = comparison.about.datasets_of.values()
    return {"datasets": [number(count, ",d") for count in counts]} if comparison.missing else {}


def ranks_table(page: Context) -> Table:
    comparison = page.comparison
    columns = {"mean rank": [number(rank, ",.3f") for rank in comparison.mean_ranks.values()]}
    caption = " ".join([f"Means over {counted(comparison.n_datasets, 'dataset')}.", *gaps_legend(comparison)])
    intervals = comparison.leaderboard.mean_ranks.values() if comparison.has_tests else []
    if any(estimate.has_interval for estimate in intervals):
        columns[f"{level_text(comparison.alpha)} interval"] = [
            TableCell(f"{found.low:,.2f} to {found.high:,.2f}" if found.has_interval else "–", kind="range")
            for found in intervals
        ]
        caption += f" Intervals are from {interval_method(comparison)}."
    columns |= _mean_scores(page)
    if comparison.trade_offs:
        by_rank, in_units = comparison.trade_offs["ranks"].time, comparison.trade_offs["units"].time
        unit = comparison.about.cost_unit
        heading = f"mean {'time' if unit == 'seconds' else unit} rank"
        columns[heading] = [number(by_rank.get(name), ",.2f") for name in comparison.order]
        columns[f"mean {unit}"] = [number(in_units.get(name)) for name in comparison.order]
    if comparison.missing and comparison.about.missing_policy == "worst":
        caption += " In means, a missing score counts as its dataset's worst."
    return ranking_table(page, "ranks", caption, comparison.numbered, columns)
