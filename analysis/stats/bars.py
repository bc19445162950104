"""The bars of a critical-difference diagram."""

from itertools import combinations
from typing import NamedTuple

import numpy as np


class Bars(NamedTuple):
    bars: list[list[str]]
    under_no_bar: list[list[str]]  # pairs that are not shown to differ, and that no bar can join


def find_bars(order: list[str], mean_ranks: list[float], differs: np.ndarray) -> Bars:
    """The longest runs of the order that hold no pair that differs.

    Methods of equal mean rank stand at one point of the axis, so a bar takes all of them or none.
    """
    edges = [i for i in range(len(order) + 1) if i in (0, len(order)) or mean_ranks[i] != mean_ranks[i - 1]]
    bars, covered, reach = [], np.eye(len(order), dtype=bool), 0
    for start in edges[:-1]:
        stop = start
        for edge in (edge for edge in edges if edge > max(start, reach)):
            if differs[start:edge, start:edge].any():
                break
            stop = edge
        if stop - start > 1:
            bars.append(order[start:stop])
            covered[start:stop, start:stop], reach = True, stop
    left = [[order[a], order[b]] for a, b in combinations(range(len(order)), 2) if not (differs[a, b] or covered[a, b])]
    return Bars(bars, left)
