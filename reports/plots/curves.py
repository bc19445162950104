"""ROC and precision-recall curves."""

import numpy as np
from matplotlib.figure import Figure

from ...analysis.study.curves import GRID, Curves
from .drawing import Look
from .lines import label_axes, line_styles, panels_with_legend


def draw_curves(curves: dict[str, Curves], look: Look) -> Figure:
    styles = line_styles(list(curves), look)
    figure, (roc, precision) = panels_with_legend(2, list(curves), styles, look)
    for style, curve in zip(styles, curves.values(), strict=True):
        roc.plot(np.append(0, GRID), np.append(0, curve.true_positive_rate), **style)
        precision.plot(GRID, curve.precision, **style)
    for plot, labels in ((roc, ("false positive rate", "true positive rate")), (precision, ("recall", "precision"))):
        plot.set(xlim=(-0.02, 1), ylim=(0, 1.02))
        label_axes(plot, *labels)
    return figure
