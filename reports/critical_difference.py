"""The critical-difference diagram (Demšar 2006). It draws the bars that it is given."""

from typing import Any

from .drawing import ACCENT, INK, MUTED, canvas, one_line, text_width

_ROW, _LANE, _MARGIN, _RANK_WIDTH = 16, 8, 6, 36


def _lanes(spans: list[tuple[float, float]]) -> list[int]:
    """A lane for each bar, so that none touches another."""
    ends: list[float] = []
    lanes = []
    for start, stop in spans:
        lane = next((index for index, end in enumerate(ends) if start > end + 14), len(ends))
        ends[lane : lane + 1] = [stop]
        lanes.append(lane)
    return lanes


def draw_diagram(
    mean_ranks: dict[str, float], bars: list[list[str]], cd: float | None = None, control: str | None = None
) -> Any:
    """`mean_ranks` is in order. With a `control`, the ranks within `cd` of it are shaded."""
    names, k = list(mean_ranks), len(mean_ranks)
    halves = names[: (k + 1) // 2], names[(k + 1) // 2 :][::-1]
    left, right = (max(map(text_width, half)) + _RANK_WIDTH + 2 * _MARGIN for half in halves)
    length = min(420, max(190, 16 * k))

    def x_of(rank: float) -> float:
        return left + length * (min(max(rank, 1), k) - 1) / (k - 1)

    spans = [(x_of(mean_ranks[bar[0]]), x_of(mean_ranks[bar[-1]])) for bar in bars]
    lanes, axis = _lanes(spans), 52 if cd else 38
    first_row = axis + _LANE * (max(lanes, default=0) + 1) + 14
    bottom = first_row + _ROW * (len(halves[0]) - 1)
    figure, axes = canvas(left + length + right, bottom + 12)
    axes.plot([left, left + length], [axis, axis], color=INK, linewidth=1)
    step = next(step for step in (1, 2, 5, 10, 20, 50) if length * step / (k - 1) >= 20)
    for rank in range(1, k + 1):
        is_labelled = rank == 1 or (rank % step == 0 and (step != 2 or rank > 2))
        axes.plot([x_of(rank)] * 2, [axis, axis - (5 if is_labelled else 2.5)], color=INK, linewidth=0.8)
        if is_labelled:
            axes.text(x_of(rank), axis - 8, str(rank), ha="center", size=9)
    axes.text(left + length / 2, 13, "mean rank (1 is best)", ha="center", size=9, color=MUTED)
    if cd:
        start, stop = (mean_ranks[control] - cd, mean_ranks[control] + cd) if control else (1, 1 + cd)
        axes.plot(
            [x_of(start), x_of(stop)],
            [26, 26],
            color=INK,
            linewidth=1,
            marker="|" if control or stop <= k else "",
            markersize=6,
        )
        axes.text(x_of(start) - 5, 29, f"{'±' * bool(control)}CD {cd:.2f}", ha="right", size=9)
        if control:
            axes.fill_betweenx([axis, bottom + 6], x_of(start), x_of(stop), color=ACCENT, alpha=0.13, linewidth=0)
    for half, edge, outward, align in zip(
        halves, (left - 4, left + length + 4), (-1, 1), ("right", "left"), strict=True
    ):
        for row, name in enumerate(half):
            x, y = x_of(mean_ranks[name]), first_row + _ROW * row
            axes.plot([x, x, edge], [axis, y, y], color=MUTED, linewidth=0.8)
            axes.text(edge + outward * 3, y + 3.4, f"{mean_ranks[name]:.2f}", ha=align, size=9, color=MUTED)
            axes.text(edge + outward * _RANK_WIDTH, y + 3.4, one_line(name), ha=align)
    for bar, lane in zip(bars, lanes, strict=True):
        points = [x_of(mean_ranks[name]) for name in bar]
        axes.plot(points, [axis + _LANE * (lane + 1)] * len(bar), color=ACCENT, linewidth=3, marker="o", markersize=4.5)
    return figure
