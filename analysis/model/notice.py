"""Something to tell the user. Code branches on its code, and never on its sentence."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    code: str  # what it is about, such as "time" or "repeats"
    sentence: str
    options: tuple[str, ...] = ()  # any of which would settle it


def notices(code: str, lines: Iterable[str]) -> list[Notice]:
    return [Notice(code, line) for line in lines]


def sentences(found: Iterable[Notice]) -> list[str]:
    return [notice.sentence for notice in found]
