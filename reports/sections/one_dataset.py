"""The results where there is one dataset, or one method."""

import math
from functools import partial

import numpy as np

from ...analysis import Comparison
from ...analysis.leaderboard.one_dataset import OneDataset
from ...analysis.text.legends import PLACES_LEGEND, bayesian_question
from ...analysis.text.wording import level_text, p_text, places_text
from ..plots.intervals import draw_intervals
from ..render.blocks import Block, Figure, Table, TableCell, present
from ..render.cells import best_in_bold, number, p_cell
from ..render.digits import shown, usual_decimals
from .context import Context
from .folding import folded_if_long
from .leaderboard import ranks_table


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    if not comparison.one_dataset:
        return [] if comparison.has_tests else [ranks_table(comparison)]
    return present(
        _intervals_figure(page, comparison.one_dataset),
        _intervals_table(comparison, comparison.one_dataset, page.digits),
        folded_if_long("Each pair", _differences_table(comparison, comparison.one_dataset)),
    )


def _intervals_figure(page: Context, found: OneDataset) -> Figure:
    comparison = page.comparison
    caption = (
        f"A line is the {level_text(comparison.alpha)} interval, from {found.basis}; {comparison.about.direction}."
    )
    if found.pairs:
        caption += " Methods can differ though their intervals overlap, where their errors go together."
    draw = partial(draw_intervals, {comparison.about.metric: found.intervals})
    return Figure("intervals", "Scores", caption, draw, page.look, is_main=True)


def _intervals_table(comparison: Comparison, found: OneDataset, digits: int | None) -> Table:
    values = [estimate.value for estimate in found.intervals.values()]
    decimals = usual_decimals(np.array(values), digits, None)
    lower_is_better = (
        comparison.about.lower_is_better or comparison.about.datasets[0] in comparison.about.lower_is_better_on
    )
    cells = best_in_bold(values, lower_is_better, decimals)
    rows = [
        [
            TableCell(name),
            cell,
            *(
                number(None) if math.isnan(end) else TableCell(shown(end, decimals), end)
                for end in (estimate.low, estimate.high)
            ),
        ]
        for (name, estimate), cell in zip(found.intervals.items(), cells, strict=True)
    ]
    caption = f"Scores with {level_text(comparison.alpha)} intervals, from {found.basis}."
    header = ["method", comparison.about.metric, "low", "high"]
    if found.pairs:
        header, caption = [*header, "places"], f"{caption} {PLACES_LEGEND}"
        rows = [
            [*row, TableCell(places_text(places))] for row, places in zip(rows, comparison.places.values(), strict=True)
        ]
    return Table("intervals", caption, header, rows)


def _differences_table(comparison: Comparison, found: OneDataset) -> Table | None:
    if not found.pairs:
        return None
    header = ["a", "b", "a's advantage", "low", "high", "p", f"{comparison.about.correction.title()} p"]
    caption = f"Each pair by {found.test}, in bold where under α = {comparison.alpha:g}. Intervals are not adjusted."
    has_bayesian = any(pair.bayesian for pair in found.pairs)
    if has_bayesian:
        header += ["P(a better)", "P(rope)", "P(b better)"]
        caption += f" {bayesian_question(comparison)}"
    rows = [
        [TableCell(pair.a), TableCell(pair.b), *(number(value) for value in pair.advantage)]
        + [TableCell(p_text(pair.p), pair.p), p_cell(pair.adjusted_p, comparison.alpha)]
        + [number(chance, ".3f") for chance in pair.bayesian or (None, None, None) if has_bayesian]
        for pair in found.pairs
    ]
    return Table("differences", caption, header, rows, n_keys=2)
