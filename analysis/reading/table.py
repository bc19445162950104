"""A grid with its header rows joined, as named columns."""

from dataclasses import dataclass, replace
from itertools import compress
from operator import itemgetter
from typing import Self

from ...data.files import Grid, InputError, NoTableError, did_you_mean, listing, name_key, parse_number
from .options import Conditions


@dataclass(frozen=True)
class SourceTable:
    source: str
    columns: dict[str, list[str]]  # a blank or repeated heading is made unique by its place
    levels: dict[str, tuple[str, ...]]  # each heading as it stands, with a part for each header row
    lines: list[int]

    @classmethod
    def of(cls, grid: Grid, header_rows: int) -> Self:
        if len(grid.rows) <= header_rows:
            raise NoTableError(f"{grid.source}: has no table of scores. Give a header, then a row for each dataset.")
        levels: dict[str, tuple[str, ...]] = {}
        level_names = grid.level_names or [row[0] for row in grid.rows[:header_rows]]
        for number, parts in enumerate(grid.levels or _levels(grid.rows[:header_rows]), 1):
            if len(parts) > 1:
                parts = tuple(map(_with_repeat_name, parts, level_names))
            heading = joined_heading(parts) or f"column {number}"
            levels[f"{heading} (column {number})" if heading in levels else heading] = parts
        body = grid.rows[header_rows:]
        columns = (list(map(itemgetter(column), body)) for column in range(len(body[0])))
        return cls(grid.source, dict(zip(levels, columns, strict=True)), levels, grid.lines[header_rows:])

    def place(self, row: int, column: str = "") -> str:
        line = f"{self.source}, line {self.lines[row]}"
        return f"{line}, column '{column}'" if column else line

    def find(self, name: str) -> str | None:
        """The heading that is spelt so, or else the one that differs in case and punctuation alone."""
        if name in self.columns:
            return name
        key = name_key(name)
        if not key:
            return next((heading for heading, parts in self.levels.items() if not any(parts)), None)
        return next((heading for heading in self.columns if name_key(heading) == key), None)

    def require(self, name: str, option: str) -> str:
        if (heading := self.find(name)) is None:
            raise InputError(
                f"{self.source}: has no column '{name}'.{did_you_mean(name, self.columns)} "
                f"Give {option} one of: {listing(self.columns, 20)}."
            )
        return heading

    def where(self, conditions: Conditions) -> Self:
        table = self
        for name, wanted in conditions.items():
            cells = table.columns[table.require(name, "--where")]
            kept = matching(cells, wanted)
            if not any(kept):
                raise InputError(
                    f"{self.source}: has no row where '{name}' is {listing(map(repr, wanted))}. "
                    f"Give --where one of: {listing(dict.fromkeys(cells), 20)}."
                )
            columns = {heading: list(compress(cells, kept)) for heading, cells in table.columns.items()}
            table = replace(table, columns=columns, lines=list(compress(table.lines, kept)))
        return table

    def distinct(self, *headings: str) -> int:
        """How many different rows these columns have. No column at all tells no rows apart."""
        return len(set(zip(*(self.columns[heading] for heading in headings), strict=True))) or 1


def matching(cells: list[str], wanted: tuple[str, ...]) -> list[bool]:
    """In any letter case, and with 200 the same as 200.0."""

    def plain(text: str) -> str | float:
        number = parse_number(text)
        return text.casefold() if number is None else number

    values = set(map(plain, wanted))
    matches = {cell: plain(cell) in values for cell in set(cells)}
    return [matches[cell] for cell in cells]


def joined_heading(parts: tuple[str, ...]) -> str:
    return " ".join(dict.fromkeys(filter(None, parts)))


def _with_repeat_name(text: str, level_name: str) -> str:
    """'seed 3' for the 3 in a row of headings that is called seed."""
    return f"{level_name} {text}" if text.isdecimal() and name_key(level_name) in ("fold", "seed", "run") else text


def _levels(rows: list[list[str]]) -> list[tuple[str, ...]]:
    # pandas names its index in a last row that is otherwise empty.
    index_names = [cell for cell in rows[-1] if cell] if len(rows) > 1 and is_index_row(rows[-1]) else []
    if index_names:
        rows = rows[:-1]
    first = max(1, len(index_names))
    upper = [_unmerged(row, rows[-1], first) for row in rows[:-1]]
    levels = list(zip(*upper, rows[-1], strict=True))
    return [(name,) for name in index_names] + levels[len(index_names) :]


def is_index_row(row: list[str]) -> bool:
    filled = len(row) - row.count("")
    return 0 < filled < len(row) and all(row[:filled])


def _unmerged(row: list[str], lowest: list[str], first: int) -> list[str]:
    """A merged cell has its text in its first column alone. A row that repeats its texts has no merged cells."""
    texts = [cell for cell in row[first:] if cell]
    if any(cell and cell == following for cell, following in zip(row[first:], row[first + 1 :], strict=False)):
        return row
    filled = list(row)
    for index in range(first + 1, len(row)):
        if texts and not row[index] and lowest[index] and lowest[index - 1]:
            filled[index] = filled[index - 1]
    return filled
