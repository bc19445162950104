"""A grid and its spec as records. Nothing here guesses."""

import os
import re
from collections import defaultdict
from pathlib import PurePath

import numpy as np

from ...data.files import Grid, InputError, counted, listing
from .cells import SECONDS_IN, holds_numbers, is_missing, is_whole, parse_cells
from .records import Column, Records, check_size
from .spec import Heading, TableSpec
from .table import SourceTable

KEY_JOINER = " / "
PERCENT_UNITS = {"%", "percent", "pct"}
_FAILED = re.compile(
    r"fail|err|crash|kill|time[d_ ]*out|oom|out.of.memory|cancel|abort|running|pending|scheduled|diverge|false$", re.I
)
_PLACEHOLDER = re.compile(r"\{(dataset|method|repeat)\}|\*")


def parse(grid: Grid, spec: TableSpec) -> Records:
    table = SourceTable.of(grid, spec.header_rows).where(spec.where)
    records = parse_table(table, spec)
    records.notes[1:1] = grid.notes
    return records


def parse_table(table: SourceTable, spec: TableSpec) -> Records:
    """Each row gives one record for each slot: each name and repeat that the headings have."""
    headings, cautions = _score_headings(table, spec)
    with_repeats = {heading.name for heading in headings.values() if heading.repeat}
    slots = list(dict.fromkeys((h.name, h.repeat) for h in headings.values() if h.repeat or h.name not in with_repeats))
    n_rows = len(table.lines)
    notes = [_layout_note(spec, len({name for name, _ in slots}))]
    notes += [
        f"Only rows where '{name}' is {listing(map(repr, values))} are used." for name, values in spec.where.items()
    ]
    datasets, methods, repeats = record_keys(table, spec, slots, notes)
    check_size(table.source, len(set(datasets)), len(set(methods)))
    records = Records(table.source, datasets, methods, repeats, lambda at: table.place(at % n_rows), {}, table=spec)
    records.notes, records.cautions = notes, cautions
    for name in filter(None, [*spec.label_columns, spec.metric_column]):
        if heading := table.find(name):
            records.labels[name] = table.columns[heading] * len(slots)
    _add_measures(records, table, spec, headings, slots)
    if spec.unit_column:
        _apply_units(records, spec, table.columns[table.require(spec.unit_column, "unit_column")] * len(slots))
    if spec.status_column:
        _apply_status(records, spec, table.columns[table.require(spec.status_column, "status_column")] * len(slots))
    if spec.metric_column and spec.value_column in records.measures:
        names = np.array(records.labels[spec.metric_column])
        for name in dict.fromkeys(filter(None, names.tolist())):
            records.measures.setdefault(name, records.measures[spec.value_column].only(names == name))
        records.stacked_measure, records.metric_label = spec.value_column, spec.metric_column
        notes.append(f"Column '{spec.metric_column}' names the metric of each row.")
    return records


def names_in_path(pattern: str, source: str) -> dict[str, str] | None:
    """What a pattern such as '{method}/seed{repeat}' finds at the end of a path, or None if it does not match."""
    pieces = _PLACEHOLDER.split(pattern)
    kinds = pieces[1::2]
    found = re.search("(?:^|/)" + "([^/]+)".join(map(re.escape, pieces[::2])) + "$", "/".join(path_parts(source)))
    if not found:
        return None
    names = defaultdict(list)
    for kind, name in zip(kinds, found.groups(), strict=True):
        names[kind].append(name)
    return {kind: KEY_JOINER.join(parts) for kind, parts in names.items() if kind}


def path_parts(source: str) -> tuple[str, ...]:
    """The folders from the root, then the file's name without its extension."""
    path = PurePath(os.path.abspath(source))
    return (*path.parts[1:-1], path.stem)


def is_failure(status: str) -> bool:
    return bool(_FAILED.match(status))


def _score_headings(table: SourceTable, spec: TableSpec) -> tuple[dict[str, Heading], list[str]]:
    """A column that the spec does not name is read like its neighbours if it holds numbers: a new method, say."""
    headings = {}
    exact = set(spec.known_columns) & table.columns.keys()
    absent = []
    for name in spec.score_columns:
        column = table.find(name)
        if column and (column == name or column not in exact):
            headings[column] = spec.heading(name)
        else:
            absent.append(name)
    if not headings:
        raise InputError(
            f"{table.source}: has none of the spec's score_columns ({listing(spec.score_columns)}). "
            "Write its spec with `bagbench inspect`."
        )
    known = set(map(table.find, spec.known_columns))
    new = [name for name, cells in table.columns.items() if name not in known and holds_numbers(cells)]
    headings |= {name: spec.heading(name) for name in new}
    cautions = []
    if absent:
        cautions.append(f"{table.source} lacks columns of its spec: {listing(map(repr, absent))}.")
    if new:
        cautions.append(f"{table.source} has columns that its spec lacks, read as scores: {listing(map(repr, new))}.")
    return headings, cautions


def _layout_note(spec: TableSpec, n_names: int) -> str:
    places = []
    across = {"wide": "method", "transposed": "dataset"}.get(spec.layout)
    for kind, columns in {"dataset": spec.dataset_columns, "method": spec.method_columns}.items():
        if columns:
            places.append(f"{kind}s in {listing(map(repr, columns))}")
        elif kind == across:
            places.append(f"{kind}s in {counted(n_names, 'column')}")
        elif f"{{{kind}}}" in spec.file_names:
            places.append(f"the {kind} in the file's path")
        else:
            places.append("rows have no names" if _rows_are_datasets(spec) else f"one {kind}")
    note = f"{spec.layout.capitalize()} layout: {', '.join(places)}."
    if spec.repeat_columns:
        note += f" Rows are averaged over {listing(map(repr, spec.repeat_columns))}."
    if folds := [name for name, heading in spec.headings.items() if heading.repeat]:
        note += f" Columns {listing(map(repr, folds), 3)} are repeats, and are averaged."
    if others := [*spec.label_columns, *spec.ignored_columns]:
        note += f" Not scores: {listing(map(repr, others), 100)}."
    return note


def _rows_are_datasets(spec: TableSpec) -> bool:
    has_keys = spec.dataset_columns or spec.repeat_columns or spec.metric_column or "{dataset}" in spec.file_names
    return spec.layout == "wide" and not has_keys


def record_keys(
    table: SourceTable, spec: TableSpec, slots: list[tuple[str, str]], notes: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """Each key joins what the path, the row and the heading say of it."""
    in_path = names_in_path(spec.file_names, table.source) if spec.file_names else {}
    if in_path is None:
        raise InputError(f"{table.source}: its path does not end like '{spec.file_names}'. Give other --file-names.")
    columns = {"dataset": spec.dataset_columns, "method": spec.method_columns, "repeat": spec.repeat_columns}
    columns = {kind: [table.require(name, f"{kind}_columns") for name in names] for kind, names in columns.items()}
    in_row = {kind: _row_names(table, kind, columns, notes) for kind in columns}
    numbers = range(1, len(table.lines) + 1)
    if _rows_are_datasets(spec):
        in_row["dataset"] = [f"row {number}" for number in numbers]
    elif spec.layout in ("wide", "transposed") and not any(columns.values()) and not spec.metric_column:
        in_row["repeat"] = [f"#{number}" for number in numbers]
    elif spec.layout == "long" and not any(columns.values()) and not spec.metric_column and len(numbers) > 1:
        in_row["repeat"] = list(map(str, numbers))
        notes.append("No column names the rows, so they are repeats.")
    keys: dict[str, list[str]] = {kind: [] for kind in columns}
    distinct = {kind: set(cells) for kind, cells in in_row.items()}
    for name, repeat in slots:
        in_heading = {"repeat": repeat, "dataset" if spec.layout == "transposed" else "method": name}
        for kind, cells in in_row.items():
            before, after = in_path.get(kind, ""), in_heading.get(kind, "")
            unnamed = "" if kind == "repeat" else kind
            if before or after or "" in distinct[kind]:
                whole = {cell: KEY_JOINER.join(filter(None, [before, cell, after])) for cell in distinct[kind]}
                whole[""] = whole.get("") or unnamed
                cells = map(whole.__getitem__, cells)
            keys[kind] += cells
    return keys["dataset"], keys["method"], keys["repeat"]


def _row_names(table: SourceTable, kind: str, columns: dict[str, list[str]], notes: list[str]) -> list[str]:
    parts = [table.columns[name] for name in columns[kind]]
    if not parts:
        return [""] * len(table.lines)
    if kind == "repeat":  # a column with a gap is stored as 0.0, 1.0 and so on
        plain = {cell: cell.removesuffix(".0") if is_whole(cell) else cell for cells in parts for cell in set(cells)}
        parts = [list(map(plain.__getitem__, cells)) for cells in parts]
    elif not all(parts[0]):
        others = [table.columns[name] for names in columns.values() for name in names if name != columns[kind][0]]
        parts[0] = _filled_down(table, columns[kind][0], others)
        notes.append(f"A blank in '{columns[kind][0]}' takes the name above it.")
    if len(parts) == 1:
        return parts[0]
    return [KEY_JOINER.join(filter(None, cells)) for cells in zip(*parts, strict=True)]


def _filled_down(table: SourceTable, name: str, other_keys: list[list[str]]) -> list[str]:
    """Merged cells leave a name on the first of its rows alone. Other keys must tell those rows apart."""
    cells = list(table.columns[name])
    for row, cell in enumerate(cells):
        if not cell and (row == 0 or not any(other[row] for other in other_keys)):
            raise InputError(f"{table.place(row, name)}: has no name. Name the row, or remove it if it is a summary.")
        cells[row] = cell or cells[row - 1]
    return cells


def _add_measures(
    records: Records, table: SourceTable, spec: TableSpec, headings: dict[str, Heading], slots: list[tuple[str, str]]
) -> None:
    n_rows = len(table.lines)
    columns: dict[tuple[str, bool], dict[tuple[str, str], str]] = defaultdict(dict)
    for column, heading in headings.items():
        columns[heading.measure or spec.score_name, heading.is_spread][heading.name, heading.repeat] = column
    for measure, is_spread in sorted(columns, key=lambda key: key[1]):
        by_slot = columns[measure, is_spread]
        # A column that is of no one repeat, such as a time beside the folds' scores, holds for them all.
        sources = [by_slot.get((name, repeat)) or by_slot.get((name, ""), "") for name, repeat in slots]
        cells = [cell for column in sources for cell in table.columns.get(column) or [""] * n_rows]
        numbers = parse_cells(cells, spec.decimal, spec.all_are_percent)
        if not is_spread:
            faults = {
                at: f"{table.place(at % n_rows, sources[at // n_rows])}: {why}" for at, why in numbers.faults.items()
            }
            records.measures[measure] = Column(numbers.values, numbers.spreads, numbers.has_unit, faults)
            records.notes += numbers.notes
        elif owner := records.measures.get(measure):
            owner.spreads = np.where(np.isnan(numbers.values), owner.spreads, numbers.values)


def _apply_units(records: Records, spec: TableSpec, units: list[str]) -> None:
    """Times become seconds and percentages shares. Other units must not differ within a dataset and metric."""
    known = SECONDS_IN | dict.fromkeys(PERCENT_UNITS, 0.01) | dict.fromkeys(["fraction", "share"], 1.0)
    factors = np.array([known.get(unit.lower(), np.nan) for unit in units])
    metrics = records.labels.get(spec.metric_column) or [""] * len(units)
    first_units: dict[tuple[str, str], str] = {}
    faults = {}
    for at, unit in enumerate(units):
        if not is_missing(unit):
            first = first_units.setdefault((records.datasets[at], metrics[at]), unit)
            if first.lower() != unit.lower() and not known.keys() >= {first.lower(), unit.lower()}:
                faults[at] = f"{records.place(at)}: is in '{unit}', and another row in '{first}'. Use one unit."
    for name in records.measures.keys() & set(spec.unit_of):
        column = records.measures[name]
        scales = np.where(np.isnan(factors) | column.has_unit, 1, factors)
        has_unit = column.has_unit | np.isfinite(factors)
        records.measures[name] = Column(
            column.values * scales, column.spreads * scales, has_unit, faults | column.faults
        )
    records.notes.append(f"Column '{spec.unit_column}' gives the unit of {listing(map(repr, spec.unit_of))}.")


def _apply_status(records: Records, spec: TableSpec, statuses: list[str]) -> None:
    failed = np.array(list(map(is_failure, statuses)))
    if not failed.any():
        return
    has_scores = np.isfinite([column.values[failed] for column in records.measures.values()]).any()
    records.measures = {name: column.only(~failed) for name, column in records.measures.items()}
    records.failures = {
        at: f"{records.place(at)} is marked '{statuses[at]}'." for at in np.flatnonzero(failed).tolist()
    }
    if has_scores:
        marks = listing(sorted({repr(statuses[at]) for at in records.failures}))
        records.cautions.append(
            f"Rows differ in '{spec.status_column}', and those marked {marks} count as failed, whatever their scores. "
            f"To use them, give --exclude '{spec.status_column}'."
        )
