"""What all readers share: their options, and grouping labelled instances into bags."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import MAX_VALUES, Dataset
from ..files import MISSING_WORDS, InputError, decimal_mark, listing, parse_number

Place = Callable[[int], str]


@dataclass(frozen=True)
class ReadOptions:
    bag_column: str | None = None
    label_column: str | None = None
    ignore: Sequence[str] = ()
    positive: Any = None
    regression: bool = False
    tabular: bool = False
    sheet: str | None = None
    encoding: str | None = None


def check_size(path: Path, values: int) -> None:
    if values > MAX_VALUES:
        raise InputError(
            f"{path}: holds {values:,} values, over the limit of {MAX_VALUES:,}. Use fewer instances or features."
        )


def parse_features(rows: Sequence[Sequence[str]], names: Sequence[str], place: Place) -> np.ndarray:
    try:
        features = np.array(rows, dtype=np.float64)
        if np.isfinite(features).all() and features.shape[1:] == (len(names),):
            return features
    except ValueError:
        pass  # the slow way below finds the place, or reads decimal commas
    decimal = decimal_mark(cell for row in rows[:500] for cell in row)
    features = np.empty((len(rows), len(names)))
    for index, row in enumerate(rows):
        if len(row) != len(names):
            raise InputError(f"{place(index)}: has {len(row)} features, not {len(names)}. Mend the row.")
        for column, cell in enumerate(row):
            value = parse_number(cell, decimal or ".")
            if value is None or (decimal is None and "," in cell):
                found = f"'{cell}' is not a plain number" if cell else "the cell is empty"
                raise InputError(
                    f"{place(index)}, column '{names[column]}': {found}. "
                    "Write a number such as 1234.5 there, or leave the column out (`ignore`)."
                )
            features[index, column] = value
    return features


def parse_labels(cells: Sequence[Any], place: Place) -> np.ndarray:
    """Whole numbers where all cells are, else numbers, else text; Yes and yes are one label."""
    texts = [str(cell).strip() for cell in cells]
    for index, text in enumerate(texts):
        if text.lower() in MISSING_WORDS & {"", "?", "na", "n/a", "nan", "null", "#n/a"}:
            raise InputError(f"{place(index)}: the label is missing. Fill it in or remove the row.")
    distinct = dict.fromkeys(texts)
    decimal = decimal_mark(distinct) or ","
    numbers = {text: parse_number(text, decimal) for text in distinct}
    if None in numbers.values():
        spelling = {text.casefold(): text for text in reversed(distinct)}
        return np.array([spelling[text.casefold()] for text in texts])
    values = np.array([numbers[text] for text in texts], dtype=np.float64)
    return values.astype(np.int64) if (values == values.round()).all() else values


def group_instances(
    path: Path,
    features: np.ndarray,
    bag_ids: Sequence[Any],
    labels: np.ndarray,
    options: ReadOptions,
    notes: list[str],
    place: Place,
    instance_labels: bool = False,
) -> Dataset:
    """Bags in the order of their first rows.

    With `instance_labels`, the format labels instances, and a bag is positive if any of its own is.
    """
    rows_of: dict[str, list[int]] = {}
    for row, bag_id in enumerate(bag_ids):
        name = re.sub(r"^(\d+)\.0+$", r"\1", str(bag_id).strip())
        if not name:
            raise InputError(f"{place(row)}: the bag is not named. Give every row its bag.")
        rows_of.setdefault(name, []).append(row)
    if not rows_of or features.shape[1] == 0:
        raise InputError(f"{path}: holds no instances with features. Check that it is the right file.")
    any_positive = instance_labels and len(np.unique(labels)) == 2
    bag_labels, mixed = [], 0
    for name, rows in rows_of.items():
        values = np.unique(labels[rows])
        if len(values) > 1 and not any_positive:
            row = next(row for row in rows if labels[row] != labels[rows[0]])
            raise InputError(
                f"{place(row)}: bag '{name}' has more than one label ({listing(values)}). "
                "Give all its rows the bag's label, or name another label column."
            )
        mixed += len(values) > 1
        bag_labels.append(values[-1])
    if mixed:
        notes = [*notes, f"{mixed} bags mix instance labels; such a bag takes the greater label."]
    bags = [features[rows] for rows in rows_of.values()]
    return make_dataset(path, bags, np.array(bag_labels), list(rows_of), options, notes)


def make_dataset(
    path: Path, bags: list[Any], labels: np.ndarray, ids: list[str], options: ReadOptions, notes: list[str]
) -> Dataset:
    name = Path(re.sub(r"\.(gz|xz)$", "", path.name)).stem if path.is_file() else path.resolve().name
    try:
        return Dataset(name, bags, labels, ids, options.positive, options.regression, options.tabular, notes=notes)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
