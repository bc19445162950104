"""Cells such as 0.87, 87%, **0,87** or 0.87 ± 0.02 as numbers."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from pydantic import TypeAdapter

from ...data.files import MISSING_WORDS, Grid, decimal_mark, parse_number

SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "sec": 1.0, "secs": 1.0}
SECONDS_IN |= {"min": 60.0, "mins": 60.0, "h": 3600.0, "hr": 3600.0, "millis": 1e-3}
for _word, _seconds in {"nano": 1e-9, "micro": 1e-6, "milli": 1e-3, "": 1.0}.items():
    SECONDS_IN |= {f"{_word}second": _seconds, f"{_word}seconds": _seconds}
SECONDS_IN |= {"minute": 60.0, "minutes": 60.0, "hour": 3600.0, "hours": 3600.0}

_DRESSING = re.compile(r"\\(textbf|mathbf|underline|emph|textit|bf|,)|[{}$*†‡•◦∘↑↓]|^_+|_+(?=\s|$)|\\(?=%)")
_PLUS_MINUS = r"±|\+/-|\+-|\+/−|\\pm|(?<=[\d%])\s?\+(?=\s?\.?\d)"
_WITH_SPREAD = re.compile(rf"(.+?)\s*(?:\(?\s*(?:{_PLUS_MINUS})\s*([^()]+?)\s*\)?|\(\s*([^()]+?)\s*\))(\s*%)?")
_WRAPPED = re.compile(r"(?:tensor|array|np\.float\d*)\(([^,()]+)(?:, \w+=[^()]*)?\)")
_INTERVAL = re.compile(r"(?<=[\d%])\s*\[[\d\s.,;%–−-]+\]$")
_CHANGE_AFTER_SPREAD = re.compile(r"(?<=\))\s*\([+−-][\d.,]+%\)$")
_SUBSCRIPT = re.compile(r"(?<=\d)\$?_\{\s*(?:\\pm|±)?\s*([\d.,]+)\}")
_MISSING_WITH_SPREAD = re.compile(r"nan\s*(?:±|\+/?-?|\()\s*(?:nan|[\d.]+)\)?")
_UNIT = re.compile(r"(.*\d)\s*(ns|[uμµ]s|ms|s|sec|min|h)")
_FLOATS = TypeAdapter(list[float])  # which parses text several times as fast as `float` does
_PLAIN_CHARACTERS = re.compile(r"[0-9.eE+\-\n]*")
_LONGEST_NUMBER = 100  # characters, with all its dressing
_DOT_AND_THREE = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class ScoreText:
    """A cell without its dressing."""

    value: str
    spread: str = ""
    is_bracketed: bool = False
    is_percent: bool = False
    seconds_per_unit: float | None = None


@dataclass
class Numbers:
    """NaN stands where a cell is empty or has a fault."""

    values: np.ndarray
    spreads: np.ndarray
    has_unit: np.ndarray  # a % sign or a unit of time, which is already applied
    faults: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS or bool(_MISSING_WITH_SPREAD.fullmatch(cell.lower()))


def undressed(cell: str) -> ScoreText:
    if len(cell) > _LONGEST_NUMBER:
        return ScoreText("")
    cell = _DRESSING.sub("", _SUBSCRIPT.sub(r"±\1", cell)).strip()
    cell = match[1] if (match := _WRAPPED.fullmatch(cell)) else _INTERVAL.sub("", cell)
    cell = _CHANGE_AFTER_SPREAD.sub("", cell) if cell.endswith("%)") else cell
    match = _WITH_SPREAD.fullmatch(cell)
    value, spread = (match[1], match[2] or match[3]) if match else (cell, "")
    is_percent = "%" in value or ("%" in cell and not spread.startswith(("+", "-", "−")))  # not for 0.8 (+2%)
    value, spread = (text.replace("%", "").strip() for text in (value, spread))
    unit = _UNIT.fullmatch(value) or _UNIT.fullmatch(spread)
    value, spread = (found[1] if (found := _UNIT.fullmatch(text)) else text for text in (value, spread))
    return ScoreText(value, spread, bool(match and match[3]), is_percent, SECONDS_IN[unit[2]] if unit else None)


def is_number(cell: str) -> bool:
    value = undressed(cell).value
    return any(parse_number(value, mark) is not None for mark in ".,")


def holds_numbers(cells: Sequence[str]) -> bool:
    """True unless most filled cells are text, so that one typo is an error and not a column dropped."""
    filled = [cell for cell in cells[:: max(1, len(cells) // 40)] if not is_missing(cell)]
    filled = filled or [cell for cell in cells if not is_missing(cell)][:40]
    return 2 * sum(map(is_number, filled)) >= len(filled)


def is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").isdecimal()


def proven_decimal(grid: Grid, cells: list[str]) -> str | None:
    """The mark, if some number can be read with only one of them."""
    if grid.stores_numbers and not any("," in undressed(cell).value for cell in cells if "," in cell):
        return "."
    values = [undressed(cell).value for cell in dict.fromkeys(cells) if "." in cell or "," in cell]
    proofs = [value for value in values if (parse_number(value, ".") is None) != (parse_number(value, ",") is None)]
    return decimal_mark(proofs) if proofs else None


def bare_numbers_are_percent(cells: list[str]) -> bool:
    """Whether the numbers without a % sign are the size of those with one."""
    sizes: dict[bool, list[float]] = {True: [], False: []}
    for text in map(undressed, cells if any("%" in cell for cell in cells) else ()):
        if value := parse_number(text.value.replace(",", ".")):
            sizes[text.is_percent].append(abs(value))
    return bool(sizes[True] and sizes[False]) and median(sizes[False]) > median(sizes[True]) / 10


def parse_cells(cells: Sequence[str], decimal: str | None, all_are_percent: bool = False) -> Numbers:
    """With no `decimal` mark, a number that the two marks would read differently is a fault."""
    size = len(cells)
    numbers = Numbers(np.full(size, np.nan), np.full(size, np.nan), np.zeros(size, bool))
    if decimal is None:
        numbers.faults = _doubtful_marks(cells)
    if decimal != "," and _PLAIN_CHARACTERS.fullmatch("\n".join(cells)):
        with suppress(ValueError):
            plain = np.array(_FLOATS.validate_python([cell or "nan" for cell in cells]))
            if not np.isinf(plain).any():
                numbers.values = plain
                return numbers
    texts = {index: undressed(cell) for index, cell in enumerate(cells) if not is_missing(cell)}
    has_percent = any(text.is_percent for text in texts.values())
    for index, text in texts.items():
        value = parse_number(text.value, decimal or ".")
        spread = math.nan if is_missing(text.spread) else parse_number(text.spread, decimal or ".")
        if value is None or spread is None:
            has_other_mark = value is None and is_number(cells[index])
            fault = "has another decimal mark than the rest" if has_other_mark else "is not a finite number"
            numbers.faults.setdefault(index, f"'{cells[index][:60]}' {fault}.")
            continue
        divisor = 100 if text.is_percent or (has_percent and all_are_percent) else 1
        numbers.values[index] = value * (text.seconds_per_unit or 1) / divisor
        numbers.spreads[index] = spread * (text.seconds_per_unit or 1) / divisor
        numbers.has_unit[index] = text.is_percent or text.seconds_per_unit is not None
    if has_percent:
        numbers.notes.append("Percentages are read as shares of 1.")
    _drop_bracketed_ranks(numbers, texts)
    return numbers


def _drop_bracketed_ranks(numbers: Numbers, texts: dict[int, ScoreText]) -> None:
    """A spread is only ever shown, so no result depends on this."""
    bracketed = [index for index, text in texts.items() if text.is_bracketed]
    seconds = np.array([parse_number(texts[index].spread.replace(",", ".")) or 0 for index in bracketed])
    if bracketed and np.mean((seconds >= 1) & (seconds % 0.5 == 0)) > 0.75:
        numbers.spreads[bracketed] = np.nan
        numbers.notes.append("Numbers in brackets look like ranks, and are ignored.")
    elif np.isfinite(numbers.spreads).any():
        numbers.notes.append("The second number in a cell is shown as its spread.")


def _doubtful_marks(cells: Sequence[str]) -> dict[int, str]:
    """1,234 is always in doubt. 1.234 is beside a whole number, such as 987, that is nearer to 1234."""
    commas = [index for index, cell in enumerate(cells) if "," in cell and is_number(cell)]
    values = [cell if cell[-1:].isdigit() and len(cell) < 9 else undressed(cell).value for cell in cells]
    dots = [index for index, value in enumerate(values) if _DOT_AND_THREE.fullmatch(value)]
    wholes = [int(value) for value in values if value.isdecimal() and len(value) < 4]
    if not (dots and wholes and max(wholes) > math.sqrt(1000) * min(abs(float(values[index])) for index in dots)):
        dots = []
    doubt = "may mark decimals or thousands."
    return {index: f"the comma in '{cells[index]}' {doubt}" for index in commas} | {
        index: f"beside {max(wholes)}, the dot in '{cells[index]}' {doubt}" for index in dots
    }
