"""Advice is tried before it is given: the sources are read again with each cure, and only what reads is offered."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...data.files import InputError, counted, listing
from ..model import Cure, Notice, ScoreTable
from .options import TableOptions, flag

Read = Callable[[TableOptions], Sequence[ScoreTable]]  # all the tables of one command, such as both sides of a gate

_MOST_CURES = 6
_MOST_STEPS = 3  # a cure may lead to another doubt, and that to a third
_MOST_TRIES = 40
_PATIENCE = 10  # seconds, after which a large file's further cures are not tried


class Doubt(InputError):
    """A stop that options may settle. `by_hand` says what to do otherwise, and is "" if the fault itself says so."""

    def __init__(self, fault: str, *cures: Cure, by_hand: str | None = None) -> None:
        super().__init__(f"{fault} {by_hand or ''}".strip())
        self.fault, self.cures, self.by_hand = fault, cures, by_hand


@dataclass(frozen=True)
class _Offer:
    cure: Cure
    table: ScoreTable

    @property
    def can_be_compared(self) -> bool:
        return bool(np.isfinite(self.table.scores).all(axis=1).any())

    def __str__(self) -> str:
        methods = counted(len(self.table.methods), "method")
        if self.table.methods != ["method"]:
            methods += f" ({listing(self.table.methods, 3)})"
        gaps = "" if self.can_be_compared else ", of which none has every method's score"
        return f"If {self.cure.condition}, {_flags(self.cure)} reads {methods} on {self.table.evidence}{gaps}."


def advised(read: Read, options: TableOptions) -> list[ScoreTable]:
    """What `read` gives, with the cures that work added to its cautions, or to its error."""
    try:
        tables = read(options)
    except Doubt as doubt:
        raise InputError(_explained(doubt, read, options)) from None
    with_cures = dict.fromkeys(caution for table in tables for caution in table.origin.cautions if caution.cures)
    tried = {caution: _with_offers(caution, read, options) for caution in with_cures}
    return [
        replace(table, origin=replace(table.origin, cautions=tuple(tried.get(c, c) for c in table.origin.cautions)))
        for table in tables
    ]


def _flags(cure: Cure) -> str:
    flags = []
    for name, value in cure.options:
        flags.append(flag(name) if isinstance(value, bool) else f"{flag(name)} {shlex.quote(value)}")
    return " ".join(flags)


def _with_offers(caution: Notice, read: Read, options: TableOptions) -> Notice:
    offers = []
    for cure in caution.cures:
        with suppress(InputError):
            offers.append(_Offer(cure, read(options.with_cure(cure))[-1]))
    sentence = " ".join([caution.sentence, *map(str, offers)])
    return Notice(caution.code, sentence, tuple(offer.cure for offer in offers))


def _explained(doubt: Doubt, read: Read, options: TableOptions) -> str:
    trial = _Trial(read, deadline=time.monotonic() + _PATIENCE)
    offers = []
    for cure in doubt.cures:
        if len(offers) >= _MOST_CURES or (offers and not trial.has_time):
            break
        if offer := next(trial.offers(cure, options, [doubt.fault]), None):
            offers.append(offer)
    offers = [offer for offer in offers if offer.can_be_compared] or offers
    if offers or doubt.by_hand is not None:
        separator = "\n  " if len(offers) > 2 else " "
        return separator.join([doubt.fault, *map(str, offers), doubt.by_hand or ""]).strip()
    if trial.other_fault:
        return f"{doubt.fault} Another problem must be fixed first: {trial.other_fault}"
    return f"{doubt.fault} No option can resolve this. Save the results with the columns dataset, method and a metric."


@dataclass
class _Trial:
    read: Read
    deadline: float
    tries: int = 0
    other_fault: str = ""  # the first that stood in a cure's way, and that no option settles

    @property
    def has_time(self) -> bool:
        return self.tries < _MOST_TRIES and time.monotonic() < self.deadline

    def offers(self, cure: Cure, options: TableOptions, faults: list[str]) -> Iterator[_Offer]:
        """The cure itself if it reads, or else with the cures of the doubt that it leads to."""
        self.tries += 1
        try:
            yield _Offer(cure, self.read(options.with_cure(cure))[-1])
        except Doubt as doubt:
            if doubt.fault in faults:
                return
            if doubt.by_hand is not None:
                self.other_fault = self.other_fault or str(doubt)
            if len(faults) >= _MOST_STEPS:
                return
            for further in doubt.cures:
                if self.has_time and not _overrides(further, cure):
                    both = tuple(dict.fromkeys(cure.options + further.options))
                    joined = Cure(f"{cure.condition}, and {further.condition}", both)
                    yield from self.offers(joined, options, [*faults, doubt.fault])
        except InputError as error:
            self.other_fault = self.other_fault or str(error)


def _overrides(later: Cure, earlier: Cure) -> bool:
    """Whether the later cure takes back what the earlier one said."""
    said = dict(earlier.options)
    return any(name in said for name, _ in later.options) and not set(earlier.options) <= set(later.options)
