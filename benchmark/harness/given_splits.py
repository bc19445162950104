"""The splits that a dataset brings: train, validation and test parts, or folds."""

from typing import NamedTuple

import numpy as np

from ...data.dataset import part_of
from ...data.files import InputError, listing
from ...data.triples import Triple

Pair = tuple[np.ndarray, np.ndarray]  # the places of the training bags, and of the held-out ones
_NEVER_HELD_OUT = ("train", "-1")  # the latter as in scikit-learn's PredefinedSplit


class Folds(NamedTuple):
    pairs: list[Pair]
    text: str  # as a report names them
    names: tuple[str, ...] = ()  # of the held-out parts, such as sites
    n_asked: int = 0  # of drawn folds, which can turn out fewer


def given_splits(parts: np.ndarray, source: str) -> tuple[Folds, Folds | None]:
    """The outer splits; and the inner ones, if there is a test part and the other bags are divided too."""
    parts = np.array([part_of(part) or part for part in parts])
    names = sorted(set(parts.tolist()), key=lambda name: (len(name), name))
    folds = [name for name in names if name not in (*_NEVER_HELD_OUT, "validation", "test")]
    is_test = parts == "test"
    # Beside a part called train, another word is more likely mistyped than the name of a fold.
    has_folds = len(folds) > 1 and "validation" not in names and ("train" not in names or "".join(folds).isdecimal())
    if (folds and not has_folds) or not (folds or is_test.any()):
        raise InputError(
            f"{source}: its split has the parts {listing(map(repr, names))}. Give 'train' and 'test', with or without "
            "'validation'; or two or more folds, with or without 'test'."
        )
    if not is_test.any():
        return _by_name(parts, folds), None
    outer = Folds([_holding_out(is_test)], "the given test part")
    if "validation" in names:
        return outer, Folds([_holding_out(parts[~is_test] == "validation")], "the given validation part")
    return outer, _by_name(parts[~is_test], folds) if folds else None


def from_triples(triples: list[Triple]) -> tuple[Folds, list[Folds | None]]:
    """The outer splits, which train on the validation part too; and for each the inner one, if it has such a part."""
    pairs, inner = [], []
    for train, validation, test in triples:
        known = np.union1d(train, validation)
        pairs.append((known, test))
        places = np.searchsorted(known, train), np.searchsorted(known, validation)
        inner.append(Folds([places], "the given validation part") if len(validation) else None)
    return Folds(pairs, "the given test part" if len(pairs) == 1 else f"the {len(pairs)} given splits"), inner


def check_apart(training_groups: np.ndarray, held_out_groups: np.ndarray, where: str) -> None:
    if len(both := np.intersect1d(training_groups, held_out_groups)):
        raise InputError(
            f"{where} '{both[0]}' is on both sides, so a model could score well by recognising it. "
            "Put all of a group's bags in one part."
        )


def _holding_out(is_held_out: np.ndarray) -> Pair:
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def _by_name(parts: np.ndarray, folds: list[str]) -> Folds:
    return Folds([_holding_out(parts == name) for name in folds], f"the {len(folds)} given folds", tuple(folds))
