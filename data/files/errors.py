"""The error for bad input, and helpers for its wording."""

import math
from collections.abc import Iterable
from difflib import get_close_matches

_PLAIN_FROM, _PLAIN_BELOW = 1e-5, 1e15  # beyond these, a power of ten is easier to read


class InputError(ValueError):
    """Bad input that the user can correct. The message names the file, the place and what to do."""


class NoTableError(InputError):
    """A file that holds no results at all, as a folder of results may well have."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no known word is close."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items joined by commas, cut short after `most`."""
    names = [str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def readable(value: float, digits: int = 4, keep_zeros: bool = False) -> str:
    """A number as people write it, such as 14,180 or 0.000025, with at least `digits` digits that count."""
    rounded = f"{value + 0.0:{'#' if keep_zeros else ''}.{digits}g}"
    if not _PLAIN_FROM <= abs(float(rounded)) < _PLAIN_BELOW:
        return rounded
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(float(rounded)))))
    text = f"{value:,.{decimals}f}"
    return text if keep_zeros or not decimals else text.rstrip("0").rstrip(".")


def aligned(rows: list[list[str]]) -> list[str]:
    """The lines of a table for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
