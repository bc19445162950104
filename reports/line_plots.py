"""Figures with a line for each method: ROC and precision-recall curves, and scores against bag size."""

from typing import Any

import numpy as np

from ..analysis.predictions import GRID, Curves
from .drawing import COLOURS, DASHES, one_line, text_width

_MARKERS = "osD^vPX"


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "dashes": DASHES[index % len(DASHES)]}


def _panels(count: int, methods: list[str]) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    entry = max(map(text_width, methods)) + 50
    width = max(235 * count, 320, entry + 20)
    rows = -(-len(methods) // int(width // entry))
    figure = Figure(figsize=(width / 72, (225 + 16 * rows) / 72), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False)[0]


def _legend(figure: Any, panel: Any, methods: list[str]) -> None:
    columns = int(figure.get_figwidth() * 72 // (max(map(text_width, methods)) + 50))
    legend = figure.legend(
        panel.get_lines()[: len(methods)],
        ["x"] * len(methods),
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        handlelength=2.6,
    )
    for text, name in zip(legend.get_texts(), methods, strict=True):
        text.set_text(one_line(name))  # set afterwards, as a legend drops names that start with an underscore


def draw_curves(curves: dict[str, Curves]) -> Any:
    figure, (roc, precision) = _panels(2, list(curves))
    for index, curve in enumerate(curves.values()):
        roc.plot(np.append(0, GRID), np.append(0, curve.true_positive_rate), **line_style(index))
        precision.plot(GRID, curve.precision, **line_style(index))
    roc.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.02, 1), ylim=(0, 1.02))
    precision.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    _legend(figure, roc, list(curves))
    return figure


def draw_against_bag_size(
    sizes: np.ndarray, groups: list[str], scores: np.ndarray, methods: list[str], metric: str
) -> Any:
    """A panel for each group of datasets."""
    names = sorted(set(groups), reverse=True)
    figure, panels = _panels(len(names), methods)
    for panel, name in zip(panels, names, strict=True):
        rows = np.flatnonzero(np.array(groups) == name)
        rows = rows[np.argsort(sizes[rows])]
        for index, column in enumerate(scores[rows].T):
            panel.plot(sizes[rows], column, marker=_MARKERS[index % len(_MARKERS)], markersize=5, **line_style(index))
        panel.set(xscale="log", xlabel="instances in a bag", ylabel=metric)
        panel.set_title(one_line(name), size=10)
        panel.set_xticks(sizes[rows], [f"{size:.3g}" for size in sizes[rows]])
        panel.minorticks_off()
        panel.grid(axis="y", linewidth=0.4)
        if panel is not panels[0]:
            panel.sharey(panels[0])
    panels[0].autoscale(axis="y")
    _legend(figure, panels[0], methods)
    return figure
