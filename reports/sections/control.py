"""Each method against the control."""

from functools import partial

from ...analysis import Comparison
from ...analysis.text.legends import pairs_legend
from ..plots.critical_difference import Diagram, draw_diagram
from ..render.blocks import Block, Figure, Table, TableCell, present
from ..render.cells import number, p_cell
from .context import Context
from .folding import folded_if_long
from .shared import alpha_text


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    if not comparison.against_control or comparison.n_methods == 2:  # two methods have their paired test
        return []
    return present(_control_diagram(page), folded_if_long("Each method", _control_table(comparison)))


def _control_diagram(page: Context) -> Figure:
    comparison = page.comparison
    caption = (
        f"Methods outside the shaded band differ from {comparison.about.control} at {alpha_text(comparison.alpha)}."
    )
    draw = partial(
        draw_diagram,
        Diagram(comparison.independent.mean_ranks, [], comparison.bonferroni_dunn_cd, comparison.about.control),
    )
    return Figure("cd-control", "Bonferroni-Dunn", f"{caption} {pairs_legend(comparison)}".strip(), draw, page.look)


def _control_table(comparison: Comparison) -> Table | None:
    rows = [
        [TableCell(r.method), number(r.z, ".3f"), p_cell(r.p, 0), *(p_cell(p, comparison.alpha) for p in r[3:])]
        for r in comparison.against_control
    ]
    caption = (
        f"Each method against {comparison.about.control}; z is positive where it ranks better. "
        f"Bold is under α = {comparison.alpha:g}."
    )
    return (
        Table(
            "control",
            caption,
            ["method", "z", "p", "Bonferroni-Dunn p", "Holm p", "Hochberg p", "Wilcoxon-Holm p"],
            rows,
        )
        if rows
        else None
    )
