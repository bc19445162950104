"""Performance profiles: the share of runs that reach each normalised score."""

import numpy as np
from matplotlib.figure import Figure

from .drawing import Look
from .lines import label_axes, line_styles, panels_with_legend


def draw_profiles(runs: dict[str, np.ndarray], look: Look) -> Figure:
    """The share of each method's normalised scores that reach a level (Agarwal et al., NeurIPS 2021)."""
    styles = line_styles(list(runs), look)
    figure, [plot] = panels_with_legend(1, list(runs), styles, look)
    highest = float(np.quantile(np.concatenate(list(runs.values())), 0.95))
    levels = np.linspace(0, highest if highest > 1.25 else 1, 201)
    for style, scores in zip(styles, runs.values(), strict=True):
        plot.plot(levels, 1 - np.searchsorted(np.sort(scores), levels - 1e-9) / len(scores), **style)
    plot.set(xlim=(0, levels[-1]), ylim=(0, 1.02))
    plot.locator_params(axis="x", nbins=5)
    plot.grid(linewidth=0.4)
    label_axes(plot, "normalised score", "share that reach it")
    return figure
