"""Cells such as 0.87, 87%, **0,87** or 0.87 ± 0.02 as numbers."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ...data.files import MISSING_WORDS, InputError, decimal_mark, parse_number
from .results import Measure

_DRESSING = re.compile(r"\\(textbf|mathbf|underline|emph|textit|bf|,)|[{}$*†‡•◦∘↑↓]|^_+|_+$|\\(?=%)")
_WITH_SPREAD = re.compile(r"(.+?)\s*(?:\(?\s*(?:±|\+/-|\+-|\+/−|\\pm)\s*([^()]+?)\s*\)?|\(\s*([^()]+?)\s*\))(\s*%)?")
_WRAPPED = re.compile(r"(?:tensor|array|np\.float\d*)\(([^,()]+)(?:, \w+=[^()]*)?\)")
_INTERVAL = re.compile(r"(?<=[\d%])\s*\[[\d\s.,;%–−-]+\]$")
_SUBSCRIPT = re.compile(r"(?<=\d)\$?_\{\s*(?:\\pm|±)?\s*([\d.,]+)\}")
_LIKE_A_SCORE = re.compile(r"\d[.,]\d|^\d+[^\w\s/-]*[¹²³⁴]|^\\\w+\W*\d")
_UNIT = re.compile(r"(.*\d)\s*(ms|s|sec|min|h)")
_SECONDS_IN = {"ms": 1e-3, "s": 1.0, "sec": 1.0, "min": 60.0, "h": 3600.0}
_PLAIN_CHARACTERS = re.compile(r"[\d.eE+\-\n]*")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS


def _split(cell: str) -> tuple[str, str, bool]:
    """The value, its spread, and whether the spread stood in brackets."""
    cell = _DRESSING.sub("", _SUBSCRIPT.sub(r"±\1", cell)).strip()
    cell = match[1] if (match := _WRAPPED.fullmatch(cell)) else _INTERVAL.sub("", cell)
    if match := _WITH_SPREAD.fullmatch(cell):
        return match[1] + ("%" if match[4] else ""), match[2] or match[3], bool(match[3])
    return cell, "", False


def is_number(cell: str) -> bool:
    value = _split(cell)[0].rstrip("% \u00a0\u202f")
    value = match[1] if (match := _UNIT.fullmatch(value)) else value
    return any(parse_number(value, mark) is not None for mark in ".,")


def holds_numbers(cells: Sequence[str]) -> bool:
    """True unless most filled cells are text, so that one typo is an error and not a column dropped."""
    filled = [cell for cell in cells[:: max(1, len(cells) // 40)] if not is_missing(cell)]
    filled = filled or [cell for cell in cells if not is_missing(cell)][:40]
    return 2 * sum(map(is_number, filled)) >= len(filled)


def garbled_row(cells: Sequence[str]) -> int | None:
    """In a column taken for text, the first unreadable cell if the column seems meant for scores."""
    filled = [cell for cell in cells[:200] if not is_missing(cell)]
    scores = [cell for cell in filled if _LIKE_A_SCORE.search(cell)]
    if not any(map(is_number, scores)) and 2 * len(scores) <= len(filled):
        return None
    return next((row for row, cell in enumerate(cells) if not is_missing(cell) and not is_number(cell)), None)


def parse_measure(
    cells: Sequence[str], place: Callable[[int], str], decimal: str | None, notes: list[str], unit: float = 1.0
) -> Measure:
    """`unit` scales the cells that name no unit of time themselves."""
    values, spreads = np.full(len(cells), np.nan), np.full(len(cells), np.nan)
    if decimal != "," and _PLAIN_CHARACTERS.fullmatch("\n".join(cells)):
        with suppress(ValueError):
            plain = np.array([cell or "nan" for cell in cells], dtype=np.float64)
            if not np.isinf(plain).any():
                return Measure(plain * unit, spreads)
    decimal = decimal or decimal_mark(cells)
    percent, bracketed = np.zeros(len(cells), bool), np.zeros(len(cells), bool)
    for index, cell in enumerate(cells):
        if is_missing(cell):
            continue
        if decimal is None and "," in cell:
            fault = (
                f"{place(index)}: the comma in '{cell}' may mark decimals or thousands. Give --decimal , or --decimal ."
            )
            return Measure(values, spreads, InputError(fault))
        value, spread, bracketed[index] = _split(cell)
        percent[index], scale = "%" in value + spread, unit
        if match := _UNIT.fullmatch(value):
            value, scale = match[1], _SECONDS_IN[match[2]]
        numbers = [parse_number(text.replace("%", ""), decimal or ".") for text in (value, spread or "0")]
        if numbers[0] is None or numbers[1] is None:
            cure = "Use one decimal mark throughout" if is_number(cell) and numbers[0] is None else "Mend it"
            fault = (
                f"{place(index)}: '{cell}' is not a finite number. "
                f"{cure}, or leave the cell empty if there is no result."
            )
            return Measure(values, spreads, InputError(fault))
        values[index], spreads[index] = numbers[0] * scale, numbers[1] * scale if spread else np.nan
    if decimal == ",":
        notes.append("Commas are decimal marks.")
    if bracketed.any() and (spreads[bracketed] >= 1).all() and (spreads[bracketed] % 0.5 == 0).all():
        spreads[bracketed] = np.nan
        notes.append("Numbers in brackets look like ranks, and are ignored.")
    elif np.isfinite(spreads).any():
        notes.append("The second number in a cell is shown as its spread.")
    if percent.any():
        bare_too = bool((np.abs(values[~percent]) > 1).any())
        values, spreads = (np.where(percent | bare_too, array / 100, array) for array in (values, spreads))
        notes.append("Percentages are read as shares of 1" + ", those typed without a % sign too" * bare_too + ".")
    return Measure(values, spreads)
