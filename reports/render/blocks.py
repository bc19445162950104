"""What a page is made of. A plain string is a paragraph."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..plots.drawing import PHONE_WIDTH, PRINT_WIDTH, SMALLEST_PRINT, Look, smallest_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


class TableCell(NamedTuple):
    text: str
    value: float | None = None  # at full precision, for sorting and CSV
    bold: bool = False
    kind: str = ""  # a CSS class
    shade: float = 0  # from 0 to 1
    ends: tuple[float, float] | None = None  # of the value's interval
    note: str = ""  # a second, smaller line
    whole: str = ""  # for CSV, where the text is cut short
    place: int | None = None  # stands before a method's name


@dataclass
class Table:
    name: str
    caption: str
    header: list[str]
    rows: list[list[TableCell]]
    n_keys: int = 1  # the first columns, which name a row and so repeat where the table is split
    highlight: str | None = None  # a method's name
    is_listing: bool = False  # to look things up in, so that only its start belongs in a paper
    is_main: bool = False  # one that a paper needs
    for_csv: Callable[[], Table] | None = None  # programs need every method, and a layout that never turns

    def cut_to(self, most_rows: int, where_to_find: str) -> Table:
        if len(self.rows) <= most_rows:
            return self
        note = f"The first {most_rows:,} of {len(self.rows):,} rows are shown; {where_to_find}."
        return replace(self, caption=f"{self.caption} {note}", rows=self.rows[:most_rows])

    @property
    def is_ranking(self) -> bool:
        """Whether its rows are methods with their places."""
        return bool(self.rows and self.rows[0][0].place)

    def turned(self, corner: str) -> Table:
        """With the rows as columns. `corner` heads the first column."""
        header = [corner, *(f"{row[0].text} {row[0].note}".strip() for row in self.rows)]
        rows = [[TableCell(name), *(row[at] for row in self.rows)] for at, name in enumerate(self.header) if at]
        return replace(self, header=header, rows=rows)

    def is_numeric(self, column: int) -> bool:
        return any(row[column].value is not None for row in self.rows[:100])


@dataclass
class Figure:
    name: str
    title: str
    caption: str
    draw: Callable[[Look], Drawing]
    look: Look
    is_wide: bool = False  # and so shown at the page's full width
    is_main: bool = False  # one that a paper needs

    @cached_property
    def drawn(self) -> Drawing:
        return self.draw(self.look)

    @cached_property
    def for_phone(self) -> Drawing | None:
        """Drawn again, where shrinking would make its text too small."""
        is_wide = self.drawn.get_figwidth() * 72 > 1.15 * PHONE_WIDTH
        return self.draw(replace(self.look, width=PHONE_WIDTH)) if is_wide else None

    @cached_property
    def for_print(self) -> Drawing | None:
        """The same, for a sheet of paper."""
        width = self.drawn.get_figwidth() * 72
        is_wide = width > PRINT_WIDTH and width * SMALLEST_PRINT > PRINT_WIDTH * smallest_text(self.drawn)
        return self.draw(replace(self.look, width=PRINT_WIDTH)) if is_wide else None


@dataclass(frozen=True)
class Html:
    markup: str


@dataclass(frozen=True)
class Fold:
    title: str
    blocks: list[Block]
    is_printed: bool = True  # although the reader has not opened it


Block = str | Table | Figure | Html | Fold


def present(*blocks: Block | None) -> list[Block]:
    """Without those that do not apply, and the folds that this leaves empty."""
    return [block for block in blocks if block and (not isinstance(block, Fold) or block.blocks)]


def fold(title: str, *blocks: Block | None, is_printed: bool = True) -> Fold:
    return Fold(title, present(*blocks), is_printed)


def leaves(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from leaves(block.blocks) if isinstance(block, Fold) else [block]
