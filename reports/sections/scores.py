"""Every score, the other metrics, and the curves."""

from contextlib import suppress
from functools import partial

import numpy as np

from ...analysis import Comparison
from ...analysis.study.curves import GRID, Curves
from ...data.files import InputError, counted
from ..plots.curves import draw_curves
from ..plots.lines import line_style
from ..render.blocks import Block, Figure, Html, Table, TableCell, fold, present
from ..render.pages import render
from .context import Context
from .folding import folded_if_long
from .shared import ranks_of_parts
from .sheets import scores_table


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    table = folded_if_long("Every score, shaded by rank", scores_table(comparison, page.digits), is_vital=True)
    weights = folded_if_long("Kernel weights", _kernel_weights_table(comparison))
    return present(table, _failures_table(comparison), weights, _other_metrics(page), _curves(page))


def _other_metrics(page: Context) -> Block | None:
    comparison, parts = page.comparison, {}
    for metric in comparison.about.metrics:
        with suppress(InputError):  # its direction is unknown, or too many of its cells are missing
            parts[metric] = comparison if metric == comparison.about.metric else comparison.on_metric(metric)
    each = [
        fold(metric, scores_table(part, page.digits, page.file_name("scores", metric)), is_printed=False)
        for metric, part in parts.items()
        if part is not comparison
    ]
    return (
        fold("Other metrics", ranks_of_parts(comparison, "ranks-by-metric", "metric", parts), *each) if each else None
    )


def _curves(page: Context) -> Block | None:
    curves = page.comparison.curves
    methods = [name for name in page.comparison.order if all(name in found for found in curves.values())]
    if not curves or not methods:
        return None
    means = {name: Curves(*np.mean([found[name] for found in curves.values()], axis=0)) for name in methods}

    def path(values: np.ndarray) -> str:
        return " ".join(f"{100 * x:.0f},{100 - 100 * y:.1f}" for x, y in zip(GRID[::2], values[::2], strict=True))

    small = {
        dataset: [(line_style(i), *map(path, found[name])) for i, name in enumerate(methods)]
        for dataset, found in curves.items()
    }
    legend = "ROC on the left, precision against recall on the right; lines as above."
    each = fold("Curves of each dataset", legend, Html(render("curves.html", curves=small)), is_printed=False)
    return fold(
        "ROC and precision-recall curves", _curves_figure(page, means, len(curves)), each if len(curves) > 1 else None
    )


def _curves_figure(page: Context, means: dict[str, Curves], n_datasets: int) -> Figure:
    caption = f"Computed for each fold, then averaged over folds and over {counted(n_datasets, 'dataset')}."
    return Figure("curves", "ROC and precision-recall curves", caption, partial(draw_curves, means), page.look)


def _kernel_weights_table(comparison: Comparison) -> Table | None:
    rows = [
        [TableCell(name), TableCell(dataset), TableCell(", ".join(f"{weight:.3f}" for weight in weights))]
        for name, facts in comparison.about.run.methods.items()
        for dataset, weights in facts.mean_weights.items()
    ]
    caption = "Weights found by multiple kernel learning, in the order of the study file, averaged over folds."
    return Table("kernel-weights", caption, ["method", "dataset", "weights"], rows) if rows else None


def _failures_table(comparison: Comparison) -> Table | None:
    rows = [
        [TableCell(dataset), TableCell(method), TableCell(cause, kind="prose")]
        for (dataset, method), cause in comparison.about.failures.items()
    ]
    return Table("failures", "Cells that failed.", ["dataset", "method", "cause"], rows) if rows else None
