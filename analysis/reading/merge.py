"""Records of one or more sources as matrices: repeats averaged, duplicates settled, and all of it noted."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data.files import InputError, did_you_mean, listing, name_key
from . import names
from .choosing import MAJORITY, choose_direction, choose_time, unify_measures
from .results import Measure, Records, Results, TableOptions, check_size
from .sources import read_source

_NOT_GROUPS = {"status", "failure", "machine", "family"}


def read_results(sources: Sequence[Any], options: TableOptions) -> Results:
    for option, choices in {"layout": "auto wide long transposed", "duplicates": "error mean first last"}.items():
        if getattr(options, option) not in choices.split():
            raise InputError(f"--{option} is '{getattr(options, option)}'. Give one of: {listing(choices.split())}.")
    if not sources or options.decimal not in (None, ".", ","):
        raise InputError("--decimal takes '.' or ','." if sources else "Give at least one table or run folder.")
    parts = [read_source(source, options, len(sources) > 1) for source in sources]
    metric = unify_measures(parts, options)
    notes = [f"{part.source}: {' '.join(dict.fromkeys(part.notes))}" for part in parts]
    rows = _Rows(parts, options, notes)
    known = list(dict.fromkeys(name for part in parts for name in part.measures))
    time = choose_time(known, metric, options, rows.source)
    faults = {name: m.fault for part in reversed(parts) for name, m in part.measures.items() if m.fault}
    for name in (metric, time):
        if name in faults:
            raise faults[name]
    measures = {name: rows.matrix(name, is_metric=name == metric) for name in [metric, *known] if name not in faults}
    if np.isnan(measures[metric].values).all():
        raise InputError(f"{rows.source}: holds no value of '{metric}'. Check the table, or why its run failed.")
    lower, why = choose_direction(parts, metric, options)
    results = Results(rows.datasets, rows.methods, metric, lower, measures, time, notes=notes, warnings=rows.warnings)
    results.seconds = measures[time].values if time else None
    if MAJORITY in measures and metric != MAJORITY:
        results.majority = np.fmax.reduce(measures.pop(MAJORITY).values, axis=1)
    results.measures = {
        name: m for name, m in measures.items() if name == metric or (name != time and np.isfinite(m.values).any())
    }
    notes.append(f"The metric is '{metric}'; {'lower' if lower else 'higher'} is better, {why or 'by assumption'}.")
    notes += [f"Times are from '{time}', in seconds."] * bool(time)
    if why is None:
        results.warnings.append(
            "Nothing says which way is better, so higher is assumed. If lower is, give --lower-is-better."
        )
    _add_labels(results, rows, options)
    _add_runs(results, parts)
    _warn_of_scales(results)
    return results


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


class _Rows:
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

    def matrix(self, name: str, is_metric: bool) -> Measure:
        found = [part.measures.get(name) or Measure.empty(len(part.datasets)) for part in self.parts]
        values, spreads = (np.concatenate([m.values for m in found]), np.concatenate([m.spreads for m in found]))
        rows = self._without_duplicates(np.flatnonzero(~np.isnan(values)), values, is_metric)
        rows = rows[np.lexsort((values[rows], self.cells[rows]))]  # so that sums round alike in any row order
        cells, size = self.cells[rows], self.shape[0] * self.shape[1]
        counts = np.bincount(cells, minlength=size)
        with np.errstate(invalid="ignore", divide="ignore"):
            means = np.bincount(cells, values[rows], size) / counts
            spread = np.sqrt(np.bincount(cells, (values[rows] - means[cells]) ** 2, size) / (counts - 1))
        spread = np.where(counts > 1, spread, np.where(counts == 1, np.bincount(cells, spreads[rows], size), np.nan))
        if is_metric and counts.max() > 1:
            table = counts.reshape(self.shape)
            self.notes.append(
                f"A cell is the mean of up to {counts.max()} rows, and its spread their standard deviation."
            )
            if len(short := np.flatnonzero((table > 0) & (table < table.max(axis=1, keepdims=True)))):
                named = listing(" / ".join(self.name(cell)) for cell in short)
                self.warnings.append(f"Averaged over fewer rows than other methods on the same dataset: {named}.")
        return Measure(means.reshape(self.shape), spread.reshape(self.shape))

    def _without_duplicates(self, rows: np.ndarray, values: np.ndarray, is_metric: bool) -> np.ndarray:
        policy = self.options.duplicates
        rows = rows[::-1] if policy == "last" else rows
        keys = self.cells[rows] * len(self.repeats) + self.repeat_codes[rows]
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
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


def _add_labels(results: Results, rows: _Rows, options: TableOptions) -> None:
    keys = list(dict.fromkeys(key for part in rows.parts for key in part.labels))
    by_dataset: dict[str, list[str]] = {}
    for key in keys:
        filled = {(code, cell) for code, cell in zip(rows.dataset_codes.tolist(), rows.label(key), strict=True) if cell}
        if len(value_of := dict(filled)) == len(filled):
            by_dataset[key] = [value_of.get(code, "") for code in range(len(rows.datasets))]
    family = options.family_column or (
        "family" if any(part.manifest or "machine" in part.labels for part in rows.parts) else ""
    )
    given = next((values for key, values in by_dataset.items() if name_key(key) == name_key(family) and family), None)
    if options.family_column and given is None:
        raise InputError(
            f"--family-column: no column '{family}' has one value for each dataset.{did_you_mean(family, by_dataset)}"
        )
    results.families = given or list(map(names.catalog_family, rows.datasets))
    results.groups = {
        key: values for key, values in by_dataset.items() if values is not given and key not in _NOT_GROUPS - {"family"}
    }
    if "machine" in map(name_key, keys):
        results.machines = sorted({name for cell in set(rows.label("machine")) for name in cell.split(" + ") if name})
    if "failure" in keys:
        results.failures = {
            rows.name(cell): cause for cell, cause in zip(rows.cells, rows.label("failure"), strict=True) if cause
        }


def _add_runs(results: Results, parts: list[Records]) -> None:
    manifests = [part.manifest for part in parts if part.manifest]
    results.folders = [part.folder for part in parts if part.folder]
    if not manifests:
        return
    results.manifest = manifests[0] | {key: {} for key in ("datasets", "methods")}
    for part in parts:
        for name, facts in part.manifest.get("datasets", {}).items():
            if results.manifest["datasets"].setdefault(name, facts).get("data_hash") != facts.get("data_hash"):
                raise InputError(
                    f"{part.source}: its '{name}' is not the data of that name in the other run. "
                    "Rename or --exclude it."
                )
        results.manifest["methods"] |= part.manifest.get("methods", {})
        if changed := protocol_changes(manifests[0], part.manifest, ignore={"seed"}):
            results.warnings.append(
                f"The runs' protocols differ ({listing(changed)}), so their scores may not be comparable."
            )
    if len(parts) > 1:
        # Each run is named after the bags' first dataset in it, so the hashes say best which datasets are kin.
        hashes = [results.manifest["datasets"].get(name, {}).get("bags_hash") for name in results.datasets]
        counts, firsts = Counter(hashes), dict(zip(hashes[::-1], results.datasets[::-1], strict=True))
        results.families = [
            names.catalog_family(firsts[key]) or firsts[key] if key and counts[key] > 1 else family
            for key, family in zip(hashes, results.families, strict=True)
        ]
        results.manifest["merged"] = True
        results.machines += ["an unnamed machine"] * any(not p.manifest and results.time in p.measures for p in parts)


def protocol_changes(first: dict[str, Any], second: dict[str, Any], ignore: set[str]) -> list[str]:
    before, after = first.get("protocol") or {}, second.get("protocol") or {}
    keys = sorted(before.keys() & after.keys() - ignore - {"timeout"})
    return [f"{key}: {before[key]} and {after[key]}" for key in keys if before[key] != after[key]]


def _warn_of_scales(results: Results) -> None:
    largest = np.fmax.reduce(np.abs(results.scores), axis=0)
    small = [name for name, value in zip(results.methods, largest, strict=True) if value <= 1]
    if small and results.full_scale == 100 and np.nanmax(largest) > 20:
        results.warnings.append(
            f"Scores of {listing(small)} are all at most 1, while others look like percentages. "
            "Check that all use one scale."
        )
