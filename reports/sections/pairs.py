"""Each pair of methods: wins, effect sizes, tests and a scatter plot."""

from functools import partial
from itertools import combinations

import numpy as np

from ...analysis import Comparison
from ...analysis.stats.bayesian import bayesian_samples
from ...analysis.text.legends import bayesian_doubt, pairs_legend
from ...analysis.text.wording import p_text
from ..plots.scatter import draw_scatter
from ..render.blocks import Block, Figure, Html, Table, TableCell, fold, present
from ..render.cells import number, p_cell
from ..render.pages import render
from .context import Context
from .folding import folded, folded_if_long

_ALL_BAYESIAN_PAIRS_UP_TO, _MOST_SCORES_EXPLORED = 10, 200_000


def section(page: Context) -> list[Block]:
    comparison, once = page.comparison, page.comparison.independent
    if not comparison.has_tests:
        return []
    scatter = fold("The first pair's scatter plot, as exported", _scatter(page), is_printed=False)
    if not once.has_tests:
        return [_explorer(page), scatter]
    matrix, effects, bayesian = _matrix_table(once, comparison.order), _pairs_table(once), _bayesian_table(once)
    for table in filter(None, (matrix, effects, bayesian)):
        table.caption = f"{table.caption} {pairs_legend(comparison)}".strip()
    no_rope = f"'{comparison.about.metric}' has no natural scale, so the Bayesian test needs --rope."
    return present(
        folded_if_long("The matrix of all pairs", matrix),
        _explorer(page),
        scatter,
        folded("Effect sizes and all p-values", effects),
        fold("Bayesian signed-rank test", bayesian or no_rope),
    )


def _matrix_table(comparison: Comparison, order: list[str]) -> Table:
    """`order` is the explorer's, which finds a clicked pair by its row and column."""
    cells = {}
    for pair, p in zip(comparison.pairs, comparison.adjusted().tolist(), strict=True):
        for row, column, step in ((pair.a, pair.b, 1), (pair.b, pair.a, -1)):
            outcome = "" if p >= comparison.alpha else "better" if comparison.direction(pair)[0] == row else "worse"
            text = {"": "", "better": "▲ ", "worse": "▼ "}[outcome] + "/".join(map(str, pair.wins_ties_losses[::step]))
            cells[row, column] = TableCell(text, p, kind=f"pair {outcome}", note=f"({p_text(p)})")
    caption = (
        f"The row's wins/ties/losses against the column, and the p-value of {comparison.test_label()}. "
        f"▲ The row is significantly better at α = {comparison.alpha:g}; ▼ significantly worse."
    )
    rows = [[TableCell(row), *(cells.get((row, column), TableCell("")) for column in order)] for row in order]
    return Table("pairwise-matrix", caption, ["method", *order], rows)


def _pairs_table(comparison: Comparison) -> Table:
    tests = comparison.about.tests_shown
    header = [
        "a",
        "b",
        "wins/ties/losses",
        "median gain of a",
        "rank-biserial r",
        "Wilcoxon p",
        *(f"{comparison.test_label(t)} p" for t in tests),
    ]
    rows = [
        [
            TableCell(pair.a),
            TableCell(pair.b),
            TableCell("/".join(map(str, pair.wins_ties_losses))),
            number(pair.median_difference),
        ]
        + [
            number(pair.wilcoxon.rank_biserial, ".2f"),
            p_cell(pair.wilcoxon.p, 0),
            *(p_cell(p, comparison.alpha) for p in adjusted),
        ]
        for pair, *adjusted in zip(comparison.pairs, *map(comparison.adjusted, tests), strict=True)
    ]
    return Table(
        "pairs",
        f"Effect sizes, positive where a is better, and p-values. Bold is under α = {comparison.alpha:g}.",
        header,
        rows,
        n_keys=2,
    )


def _bayesian_table(comparison: Comparison) -> Table | None:
    if comparison.rope is None:
        return None
    lead, is_all = comparison.about.control or comparison.order[0], comparison.n_methods <= _ALL_BAYESIAN_PAIRS_UP_TO
    chosen = [pair for pair in combinations(comparison.order, 2) if is_all or lead in pair]
    rows = [
        [TableCell(a), TableCell(b), *(number(p, ".3f", p >= 0.95) for p in comparison.bayesian(a, b))]
        for a, b in chosen
    ]
    caption = (
        f"Bayesian signed-rank test{'' if is_all else f' of {lead} against the rest'}, from "
        f"{bayesian_samples(comparison.n_datasets):,} draws. "
        f"A difference within ±{comparison.rope:g} counts as practically equivalent. Bold is 0.95 or more. "
        f"{bayesian_doubt(comparison)}"
    ).strip()
    return Table(
        "bayesian", caption, ["a", "b", "P(a better)", "P(practically equivalent)", "P(b better)"], rows, n_keys=2
    )


def _explorer(page: Context) -> Block:
    """It gets the ranks too, so that it counts wins and ties exactly as the matrix does."""
    comparison = page.comparison
    if comparison.ranks.size > _MOST_SCORES_EXPLORED:
        return f"With over {_MOST_SCORES_EXPLORED:,} scores, this page cannot show a pair's datasets. Compare fewer."
    data = {
        "methods": comparison.order,
        "datasets": comparison.about.datasets,
        "scores": [
            [None if np.isnan(score) else float(f"{score:.11g}") for score in scores] for scores in comparison.scores.T
        ],
        "ranks": comparison.ranks.T.tolist(),
        "filled": [
            [(name, method) in comparison.about.stand_ins for name in comparison.about.datasets]
            for method in comparison.order
        ]
        if comparison.about.stand_ins
        else None,
        "pair": _first_pair(page),
        "scale": _scatter_scale(comparison),
    }
    return Html(render("explorer.html", data=data, has_matrix=comparison.independent.has_tests))


def _first_pair(page: Context) -> tuple[int, int]:
    """The places of the highlighted method, or the best, and of its best rival."""
    order = page.comparison.order
    first = order.index(page.look.highlight) if page.look.highlight in order else 0
    return first, 0 if first else 1


def _scatter_scale(comparison: Comparison) -> str:
    """As matplotlib names it."""
    return "linear" if comparison.has_one_scale else "log" if np.nanmin(comparison.scores) > 0 else "symlog"


def _scatter(page: Context) -> Figure:
    comparison, (a, b) = page.comparison, _first_pair(page)
    outcomes, names = (
        np.sign(comparison.ranks[:, b] - comparison.ranks[:, a]),
        (comparison.order[a], comparison.order[b]),
    )
    wins, ties, losses = (int((outcomes == outcome).sum()) for outcome in (1, 0, -1))
    caption = (
        f"Each dataset's {comparison.about.metric}; {comparison.about.direction}. {names[0]} wins {wins} (circles), "
        f"ties {ties} and "
        f"loses {losses} (triangles)."
    )
    draw = partial(draw_scatter, names, comparison.scores[:, [a, b]], outcomes, _scatter_scale(comparison))
    return Figure("scatter", f"{names[0]} against {names[1]}", caption, draw, page.look)
