"""The records of all sources as matrices: repeats averaged, duplicates settled, and all of it noted."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ...data.files import InputError, listing, name_key
from . import metric_names, names
from .results import Measure, Records, TableOptions, check_size

_MOST_SETTINGS = 12  # a column with more distinct values is a measurement or an id


def _natural(name: str) -> tuple[list[Any], str]:
    return [
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,15})", name.casefold()))
    ], name


def _codes(cells: list[str]) -> tuple[list[str], np.ndarray]:
    ordered = sorted(set(cells), key=_natural)
    code = {name: index for index, name in enumerate(ordered)}
    return ordered, np.array([code[cell] for cell in cells], np.int64)


def _one_spelling(cells: list[str], others: list[str], notes: list[str]) -> list[str]:
    """Names that differ in letter case or spacing alone are one, unless they meet in the same place."""
    spellings = defaultdict(list)
    for name, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        spellings["".join(name.casefold().split())].append(name)
    renamed: dict[str, str] = {}
    for group in (group for group in spellings.values() if len(group) > 1):
        met = {(cell, other) for cell, other in zip(cells, others, strict=True) if cell in group}
        if len(met) == len({other for _, other in met}):
            renamed |= dict.fromkeys(group, group[0])
            notes.append(f"{listing(map(repr, group))} are taken as one name.")
    return [renamed.get(cell, cell) for cell in cells] if renamed else cells


class Rows:
    """All sources' records, one after another."""

    def __init__(self, parts: list[Records], options: TableOptions, notes: list[str]) -> None:
        self.parts, self.options, self.notes = parts, options, notes
        self.source = listing(part.source for part in parts)
        self.warnings = [warning for part in parts for warning in part.warnings]
        datasets, methods, repeats = (
            [c for p in parts for c in getattr(p, key)] for key in ("datasets", "methods", "repeats")
        )
        datasets = _one_spelling(datasets, methods, notes)
        self.datasets, self.dataset_codes = _codes(datasets)
        self.methods, method_codes = _codes(_one_spelling(methods, datasets, notes))
        self.shape = len(self.datasets), len(self.methods)
        check_size(self.source, *self.shape)
        self.cells = self.dataset_codes * len(self.methods) + method_codes
        self.repeats, self.repeat_codes = _codes(repeats)
        self.is_from_run = np.concatenate([np.full(len(p.datasets), bool(p.folder)) for p in parts])
        if not self.is_from_run.all():  # a run's seed says nothing about how another table's row relates to it
            self.repeat_codes[self.is_from_run] = 0

    def name(self, cell: Any) -> tuple[str, str]:
        return self.datasets[cell // self.shape[1]], self.methods[cell % self.shape[1]]

    def place(self, row: int) -> str:
        for part in self.parts:
            if row < len(part.datasets):
                return part.place(row)
            row -= len(part.datasets)
        raise IndexError(row)

    def label(self, key: str) -> list[str]:
        found = [next((v for k, v in p.labels.items() if name_key(k) == name_key(key)), None) for p in self.parts]
        return [
            cell for part, cells in zip(self.parts, found, strict=True) for cell in cells or [""] * len(part.datasets)
        ]

    def _joined(self, name: str) -> Measure:
        found = [part.measures.get(name) or Measure.empty(len(part.datasets)) for part in self.parts]
        return Measure(np.concatenate([m.values for m in found]), np.concatenate([m.spreads for m in found]))

    def matrix(self, name: str, is_metric: bool) -> Measure:
        joined = self._joined(name)
        values, spreads = joined.values, joined.spreads
        rows = self._without_duplicates(np.flatnonzero(~np.isnan(values)), values, is_metric)
        rows = rows[np.lexsort((values[rows], self.cells[rows]))]  # so that sums round alike in any row order
        cells, size = self.cells[rows], self.shape[0] * self.shape[1]
        counts = np.bincount(cells, minlength=size)
        with np.errstate(invalid="ignore", divide="ignore"):
            means = np.bincount(cells, values[rows], size) / counts
            spread = np.sqrt(np.bincount(cells, (values[rows] - means[cells]) ** 2, size) / (counts - 1))
        spread = np.where(counts > 1, spread, np.where(counts == 1, np.bincount(cells, spreads[rows], size), np.nan))
        if is_metric and (len(self.repeats) > 1 or counts.max() > 1):
            self._warn_of_gaps(counts.reshape(self.shape), rows, np.flatnonzero(np.isnan(values)))
        if is_metric and counts.max() > 1:
            self.notes.append(
                f"A cell is the mean of up to {counts.max()} rows, and its spread their standard deviation."
            )
            self._warn_of_mixed_settings(rows, name)
        return Measure(means.reshape(self.shape), spread.reshape(self.shape))

    def _keys(self, rows: np.ndarray) -> np.ndarray:
        return self.cells[rows] * len(self.repeats) + self.repeat_codes[rows]

    def _warn_of_gaps(self, counts: np.ndarray, filled: np.ndarray, blank: np.ndarray) -> None:
        is_short = (counts < counts.max(axis=1, keepdims=True)).ravel()
        is_short[self.cells[blank[~np.isin(self._keys(blank), self._keys(filled))]]] = True
        if len(short := np.flatnonzero(is_short & (counts.ravel() > 0))):
            named = listing(" / ".join(self.name(cell)) for cell in short)
            self.warnings.append(f"Averaged over fewer rows, as some are blank or absent: {named}.")

    def _warn_of_mixed_settings(self, rows: np.ndarray, metric: str) -> None:
        """Rows that differ in a learning rate or a status are not repeats of one thing."""
        columns = {key: np.array(self.label(key)) for part in self.parts for key in part.labels if key != "machine"}
        for part in self.parts:
            for key in part.measures:
                if key != metric and not (metric_names.preference(key) or names.is_time(key) or part.folder):
                    columns[key] = np.nan_to_num(self._joined(key).values)
        same_cell = self.cells[rows][1:] == self.cells[rows][:-1]
        for key, column in columns.items():
            own = column[rows]
            if (same_cell & (own[1:] != own[:-1])).any() and len(set(own)) <= min(_MOST_SETTINGS, len(own) / 3):
                self.warnings.append(
                    f"Rows that differ in '{key}' are averaged together. If they are not repeats of one thing, "
                    "choose among them with --where."
                )

    def _without_duplicates(self, rows: np.ndarray, values: np.ndarray, is_metric: bool) -> np.ndarray:
        policy = self.options.duplicates
        rows = rows[::-1] if policy == "last" else rows
        _, firsts, inverse = np.unique(self._keys(rows), return_index=True, return_inverse=True)
        if len(firsts) == len(rows) or policy == "mean":
            return rows
        earlier = rows[firsts][inverse]
        conflicts = np.flatnonzero(~np.isclose(values[rows], values[earlier], rtol=1e-9, atol=0))
        if is_metric and len(conflicts) and policy == "error":
            raise self._conflict(int(earlier[conflicts[0]]), int(rows[conflicts[0]]), values)
        if is_metric:
            self.notes.append(
                f"{len(rows) - len(firsts)} repeated values count once"
                + f" (the {policy})" * bool(len(conflicts))
                + "."
            )
        return rows[firsts]

    def _conflict(self, first: int, second: int, values: np.ndarray) -> InputError:
        dataset, method = self.name(self.cells[first])
        keys = {key: self.label(key) for part in self.parts for key in part.labels}
        differing = [(key, cells[first]) for key, cells in keys.items() if cells[first] != cells[second]]
        hint = "They differ in '{0}': choose with --where '{0}={1}'. ".format(*differing[0]) if differing else ""
        return InputError(
            f"'{method}' on '{dataset}' is {values[first]:g} at {self.place(first)} and {values[second]:g} at "
            f"{self.place(second)}. {hint}If they are folds or seeds, give --repeat-column or --duplicates mean; "
            "to keep one, --duplicates first or last."
        )
