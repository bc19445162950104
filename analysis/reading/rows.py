"""The records of all sources, one after another, with their names as codes."""

import re
from collections.abc import Collection
from itertools import chain, compress
from typing import TypeVar

import numpy as np

from ...data.files import InputError, did_you_mean, listing, name_key
from .parse import KEY_JOINER
from .records import Column, Records, check_size
from .spec import UNNAMED
from .spellings import with_one_spelling

_Value = TypeVar("_Value")


def _natural(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]{1,15})", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def codes(cells: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct names in natural order, and each cell's place among them."""
    ordered = sorted(set(cells), key=_natural)
    if len(ordered) == 1:
        return ordered, np.zeros(len(cells), np.int64)
    code = {name: index for index, name in enumerate(ordered)}
    return ordered, np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))


def unnumbered_parts(repeat: str) -> set[str]:
    """{'mean'} of the repeat '3 / mean'. Only such a part can be excluded, as a number may also name a dataset."""
    return {part for part in repeat.split(KEY_JOINER) if part and not any(map(str.isdigit, part))}


def measure_key(name: str) -> str:
    """The same for the spellings of one measure."""
    key = name_key(name) or name
    return "accuracy" if key == "acc" else key


def measure_in(part: Records, name: str, is_metric: bool = False) -> Column | None:
    """Scores that a table leaves unnamed are the metric's."""
    if name in part.measures:
        return part.measures[name]
    spelt_otherwise = (
        column for spelling, column in part.measures.items() if measure_key(spelling) == measure_key(name)
    )
    return next(spelt_otherwise, part.measures.get(unnamed_measure(part)) if is_metric else None)


def unnamed_measure(part: Records) -> str:
    """What a source calls the scores whose metric it does not name."""
    return "mean" if "mean" in part.measures and UNNAMED not in part.measures else UNNAMED


def measure_names(parts: list[Records]) -> list[str]:
    """Each measure once, as the first source that has it spells it."""
    names: list[str] = []
    for part in parts:
        earlier = set(map(measure_key, names))
        names += [name for name in part.measures if measure_key(name) not in earlier]
    return names


def measure_named(wanted: str, rows: "Rows", option: str) -> str:
    known = measure_names(rows.parts)
    for name in sorted(known, key=lambda name: name != wanted):
        if measure_key(name) == measure_key(wanted):
            return name
    raise InputError(
        f"{rows.source}: has no '{wanted}'.{did_you_mean(wanted, known)} Give {option} one of: {listing(known, 20)}."
    )


class Rows:
    """A row is a record that `exclude` leaves in. A cell is a dataset's code times the methods, plus a method's."""

    def __init__(self, parts: list[Records], exclude: Collection[str], keep: Collection[str]) -> None:
        self.parts, self.cautions = parts, []
        self.source = listing((part.source for part in parts), 4)
        datasets = list(chain.from_iterable(part.datasets for part in parts))
        methods = list(chain.from_iterable(part.methods for part in parts))
        repeats = list(chain.from_iterable(part.repeats for part in parts))
        excluded = set(exclude)
        self._kept = np.ones(len(datasets), bool)
        if excluded:
            excluded_repeats = {name for name in set(repeats) if unnumbered_parts(name) & excluded}
            for names, unwanted in ((datasets, excluded), (methods, excluded), (repeats, excluded_repeats)):
                self._kept &= np.array([name not in unwanted for name in names], bool)
        self._records = np.flatnonzero(self._kept)
        self._starts = np.cumsum([0, *(len(part.datasets) for part in parts)])
        if not len(self._records):
            raise InputError(f"{self.source}: has no row of results. Check the table, --where and --exclude.")
        datasets, methods, repeats = map(self._of_kept, (datasets, methods, repeats))
        if any(part.table for part in parts):
            datasets, of_datasets = with_one_spelling("dataset", datasets, methods, repeats, keep)
            methods, of_methods = with_one_spelling("method", methods, datasets, repeats, keep)
            self.cautions = of_datasets + of_methods
        self.datasets, self.dataset_codes = codes(datasets)
        self.methods, self.method_codes = codes(methods)
        self.shape = len(self.datasets), len(self.methods)
        check_size(self.source, *self.shape)
        self.cells = self.dataset_codes * len(self.methods) + self.method_codes
        self.part_codes = np.searchsorted(self._starts, self._records, "right") - 1
        self.repeats, self.repeat_codes = codes(["", *repeats])
        self.repeat_codes = self.repeat_codes[1:]
        # A run's seed says nothing about how a table's row for the same cell relates to it.
        is_from_run = np.array([part.run is not None for part in parts])[self.part_codes]
        self.repeat_codes[is_from_run & np.isin(self.cells, self.cells[~is_from_run])] = 0
        self.keys = self.cells * len(self.repeats) + self.repeat_codes
        self.has_duplicates = not np.diff(np.sort(self.keys)).all()

    def _of_kept(self, cells: list[str]) -> list[str]:
        return cells if len(self._records) == len(cells) else list(compress(cells, self._kept))

    def by_row(self, by_part: list[dict[int, _Value]]) -> dict[int, _Value]:
        by_record = {
            start + at: text
            for start, of_part in zip(self._starts, by_part, strict=False)
            for at, text in of_part.items()
        }
        kept = sorted(record for record in by_record if self._kept[record])
        return dict(zip(np.searchsorted(self._records, kept).tolist(), map(by_record.__getitem__, kept), strict=True))

    def name(self, cell: int) -> tuple[str, str]:
        return self.datasets[cell // self.shape[1]], self.methods[cell % self.shape[1]]

    def part(self, row: int) -> Records:
        return self.parts[self.part_codes[row]]

    def place(self, row: int) -> str:
        return self.part(row).place(int(self._records[row] - self._starts[self.part_codes[row]]))

    @property
    def failures(self) -> dict[int, str]:
        return self.by_row([part.failures for part in self.parts])

    @property
    def label_names(self) -> list[str]:
        return list({name_key(name): name for part in self.parts for name in part.labels}.values())

    def label(self, name: str) -> list[str]:
        cells = []
        for part in self.parts:
            found = (labels for key, labels in part.labels.items() if name_key(key) == name_key(name))
            cells += next(found, None) or [""] * len(part.datasets)
        return self._of_kept(cells)

    def by_dataset(self, label: str) -> list[str] | None:
        """Each dataset's value of a label, or None if some dataset has several."""
        filled = {
            (code, cell) for code, cell in zip(self.dataset_codes.tolist(), self.label(label), strict=True) if cell
        }
        value_of = dict(filled)
        return [value_of.get(code, "") for code in range(self.shape[0])] if len(value_of) == len(filled) else None

    def column(self, name: str, is_metric: bool = False) -> Column:
        found = [
            measure_in(part, name, is_metric) or Column.of(np.full(len(part.datasets), np.nan)) for part in self.parts
        ]
        return Column(
            np.concatenate([column.values for column in found])[self._kept],
            np.concatenate([column.spreads for column in found])[self._kept],
            np.concatenate([column.has_unit for column in found])[self._kept],
            self.by_row([column.faults for column in found]),
        )

    def differs_by_method(self, measure: str) -> bool:
        """A horizon or a count of forecasts is the same for all methods on a dataset."""
        means = self.means(self.column(measure).values)
        return self.shape[1] == 1 or bool((np.fmax.reduce(means, axis=1) > np.fmin.reduce(means, axis=1)).any())

    def means(self, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Datasets by methods, over the given rows or else all that have a value."""
        rows = np.flatnonzero(~np.isnan(values)) if rows is None else rows
        size = self.shape[0] * self.shape[1]
        counts = np.bincount(self.cells[rows], minlength=size)
        if counts.max() > 1:
            rows = rows[np.argsort(values[rows])]  # so that sums round alike in any row order
        sums = np.bincount(self.cells[rows], values[rows], size)
        return np.divide(sums, counts, out=np.full(size, np.nan), where=counts > 0).reshape(self.shape)


def metric_by_dataset(rows: Rows, metric: str) -> tuple[str, list[str]] | None:
    """Where `metric` is a column of values whose metric differs by dataset: the column that says so, and its values."""
    for part in rows.parts:
        if part.stacked_measure == metric:
            of_datasets = rows.by_dataset(part.metric_label)
            if of_datasets and len(set(of_datasets) - {""}) > 1:
                return part.metric_label, of_datasets
    return None
