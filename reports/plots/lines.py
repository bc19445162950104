"""What the figures with a line for each method share: styles, panels and a legend."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .drawing import COLOURS, DASHES, HIGHLIGHT, Look, canvas, one_line, panel

_ORANGES = COLOURS[1], COLOURS[4]
_MARKERS = "osD^vPX"
_LEFT, _BELOW, _ABOVE, _HEIGHT, _LINE, _HANDLE = 52, 40, 18, 160, 12, 32


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "dashes": DASHES[index % len(DASHES)]}


def line_styles(methods: list[str], look: Look, has_markers: bool = False) -> list[dict[str, Any]]:
    styles = [line_style(index) | {"linewidth": 1.5} for index in range(len(methods))]
    if look.highlight in methods:  # it alone is orange, as in the other figures
        others = [colour for colour in COLOURS if colour not in _ORANGES]
        styles = [style | {"color": others[index % len(others)]} for index, style in enumerate(styles)]
        styles[methods.index(look.highlight)] = {"color": HIGHLIGHT, "linewidth": 3}
    if not has_markers:
        return styles
    return [style | {"marker": _MARKERS[i % len(_MARKERS)], "markersize": 5} for i, style in enumerate(styles)]


def panels_with_legend(
    count: int, methods: list[str], styles: list[dict[str, Any]], look: Look
) -> tuple[Figure, list[Axes]]:
    """Side by side as far as they fit, over a legend."""
    width = look.width or max(250 * min(count, 3), 380)
    across = max(1, min(count, int(width // 190)))
    step, legend_top = _ABOVE + _HEIGHT + _BELOW, math.ceil(count / across) * (_ABOVE + _HEIGHT + _BELOW)
    entry = min(max(look.text_width(name, 9) for name in methods) + _HANDLE + 14, width - 12)
    labels = [look.wrapped(name, entry - _HANDLE - 6, 9) for name in methods]
    n_rows, row_height = math.ceil(len(methods) / ((width - 12) // entry)), _LINE * max(map(len, labels)) + 2
    figure, page = canvas(width, legend_top + n_rows * row_height + 8)
    for index, (name, lines, style) in enumerate(zip(methods, labels, styles, strict=True)):
        x, y = 12 + entry * (index // n_rows), legend_top + 8 + row_height * (index % n_rows)
        page.plot([x, x + 13, x + 26], [y] * 3, markevery=[1], **style)
        for row, line in enumerate(lines):
            page.text(x + _HANDLE, y + 3.2 + _LINE * row, line, size=9, **look.font(name))
    places = [(_LEFT + width / across * (i % across), _ABOVE + step * (i // across)) for i in range(count)]
    return figure, [panel(figure, left, top, width / across - _LEFT - 16, _HEIGHT) for left, top in places]


def label_axes(plot: Axes, x: str, y: str) -> None:
    plot.set_xlabel(one_line(x), size=9)
    plot.set_ylabel(one_line(y), size=9)
