"""The columns of a table of predictions as arrays, with a value for every row."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...data.files import InputError, listing
from ...data.metric_types import Outputs, are_probabilities
from ..model import Cure
from .advice import Doubt
from .cells import holds_numbers, is_missing, parse_cells
from .guessing.names import seconds_per_unit
from .labels import RIGHT, plain_label, plain_labels, spellings
from .parse import KEY_JOINER
from .spec import TableSpec
from .table import SourceTable

_KINDS = ("prediction", "score", "right", "wrong", "grade")
_MOST_UNUSED = 6


def of_examples(table: SourceTable, spec: TableSpec) -> Outputs:
    """What is the same for every model."""
    whole = Outputs(
        ids=_ids(table, spec),
        positive=spec.positive or None,
        folds=np.array(_cells(table, spec.fold_column)) if spec.fold_column else None,
        clusters=_names(_cells(table, spec.cluster_column)) if spec.cluster_column else None,
        slices={name: _names(_cells(table, name, may_be_blank=True)) for name in spec.slice_columns},
        seconds=_seconds(table, spec),
        unused=_unused(table, spec),
        ids_are_places=not spec.id_columns,
    )
    if not spec.truth_column:
        return whole
    if spec.task == "regression":
        return replace(whole, truth=_numbers(table, spec.truth_column, spec))
    cells = _cells(table, spec.truth_column)
    return replace(whole, truth=plain_labels(cells), spellings=spellings(cells))


def _seconds(table: SourceTable, spec: TableSpec) -> np.ndarray | None:
    column = table.find(spec.time_column) if spec.time_column else None
    if column is None:
        return None
    if len({spec.heading(name).name for name in spec.score_columns}) > 1:
        raise InputError(
            f"{table.source}: has several models in each row, so '{column}' cannot be the time of each. "
            "Give each model rows of its own, or leave out --time."
        )
    times = _numbers(table, column, spec)
    if (times < 0).any():
        raise InputError(
            f"{table.place(int(times.argmin()), column)}: a time cannot be negative. Correct the program that wrote it."
        )
    has_unit = parse_cells(table.columns[column], spec.decimal or ".").has_unit
    return np.where(has_unit, times, times * seconds_per_unit(column))


def _unused(table: SourceTable, spec: TableSpec) -> dict[str, np.ndarray]:
    """Those that hold no measurements. A table of many features needs only some of them looked at."""
    columns = {name: table.columns[name] for name in filter(None, map(table.find, spec.ignored_columns))}
    samples = {name: cells[:200] for name, cells in columns.items()}
    kept = [name for name, cells in samples.items() if not holds_numbers(cells) or all(map(str.isdecimal, cells))]
    kept.sort(key=lambda name: -len(set(samples[name])))
    return {name: np.array(columns[name], object) for name in kept[:_MOST_UNUSED]}


def of_model(whole: Outputs, table: SourceTable, spec: TableSpec, name: str, cautions: list[str]) -> Outputs:
    by_class, grades = {}, {}
    for column in (column for column in spec.score_columns if spec.heading(column).name == name):
        kind, label = spec.heading(column).measure, spec.heading(column).label
        if kind not in _KINDS or (whole.truth is None and kind in _KINDS[:2]):
            raise InputError(
                f"{table.source}: the spec must give '{column}' a measure, one of {listing(_KINDS)}, and the first two "
                "need a truth_column."
            )
        if kind == "grade":
            grades[label or column] = _grades(table, column, spec)
        elif kind == "score":
            by_class[label or spec.positive] = _numbers(table, column, spec)
        elif kind != "prediction":
            whole = replace(whole, marked_right=_flags(table, column, spec) == (kind == "right"))
        elif spec.task == "regression":
            whole = replace(whole, predicted=_numbers(table, column, spec))
        else:
            whole = replace(whole, predicted=_classes(table, column, whole, cautions))
    scores = by_class.get(spec.positive) if spec.positive else None
    whole = replace(whole, scores=scores, class_scores=by_class if len(by_class) > 1 else {}, grades=grades)
    return whole if whole.predicted is not None else replace(whole, predicted=_likeliest(whole))


def _likeliest(outputs: Outputs) -> np.ndarray | None:
    """The class with the highest score. A single score says which that is only if it is a probability."""
    if outputs.class_scores:
        return np.array(list(outputs.class_scores), object)[np.argmax(list(outputs.class_scores.values()), axis=0)]
    if outputs.scores is None or outputs.marked_right is not None or not are_probabilities(outputs.scores):
        return None
    others = set(outputs.truth) - {outputs.positive}
    return np.array([*others, outputs.positive], object)[1 * (outputs.scores > 0.5)] if len(others) == 1 else None


def _cells(table: SourceTable, column: str, may_be_blank: bool = False) -> list[str]:
    if (heading := table.find(column)) is None:
        raise InputError(
            f"{table.source}: has no column '{column}', which the baseline or the spec expects. Its columns are "
            f"{listing(table.columns, 20)}. Rename the column, or write the baseline or the spec again."
        )
    cells = table.columns[heading]
    if not may_be_blank and "" in cells:
        raise InputError(f"{table.place(cells.index(''), column)}: is blank. Fill it in, or remove the row.")
    return cells


def _names(cells: list[str]) -> np.ndarray:
    """A column of whole numbers with a gap is stored as 1.0, 2.0 and so on. Equal names share one string."""
    names = {cell: cell.removesuffix(".0") or "(blank)" for cell in set(cells)}
    return np.array([names[cell] for cell in cells], object)


def _ids(table: SourceTable, spec: TableSpec) -> np.ndarray:
    columns = [_names(_cells(table, column)) for column in spec.id_columns]
    if len(columns) == 1:
        return columns[0]
    return np.array(list(map(KEY_JOINER.join, zip(*columns, strict=True))) or [""] * len(table.lines), object)


def _numbers(table: SourceTable, column: str, spec: TableSpec) -> np.ndarray:
    cells = _cells(table, column)
    values = parse_cells(cells, spec.decimal or ".").values
    for row in np.flatnonzero(np.isnan(values)).tolist():
        cause = "is missing" if is_missing(cells[row]) else f"'{cells[row][:60]}' is not a finite number"
        raise InputError(
            f"{table.place(row, column)}: {cause}. "
            "Every example needs a value, so correct the program that wrote the file."
        )
    return values


def _grades(table: SourceTable, column: str, spec: TableSpec) -> np.ndarray:
    """NaN where an example has none. Marks such as True and pass count as 1."""
    cells = _cells(table, column, may_be_blank=True)
    distinct = list(dict.fromkeys(cells))
    numbers = parse_cells(distinct, spec.decimal or ".")
    for place, fault in numbers.faults.items():
        if plain_label(distinct[place]) not in RIGHT:
            where = table.place(cells.index(distinct[place]), column)
            raise InputError(f"{where}: {fault} Write a number, or leave the cell empty if the example has no score.")
    value_of = dict(zip(distinct, numbers.values.tolist(), strict=True))
    if numbers.faults:  # beside 'passed'. Among numbers alone, 'failed' is a score that is missing
        value_of |= {cell: float(RIGHT[label]) for cell in distinct if (label := plain_label(cell)) in RIGHT}
    return np.fromiter(map(value_of.__getitem__, cells), float, len(cells))


def _classes(table: SourceTable, column: str, whole: Outputs, cautions: list[str]) -> np.ndarray:
    predicted = plain_labels(_cells(table, column, may_be_blank=True))
    known = set(() if whole.truth is None else whole.truth)
    if known.isdisjoint(predicted):
        raise InputError(
            f"{table.place(0, column)}: none of its labels ({listing(sorted(set(predicted)), 4)}) is a true one "
            f"({listing(sorted(known), 4)}). Write both columns with the same labels."
        )
    strange = [row for row, label in enumerate(predicted) if label not in known]
    if strange and (len(known) == 2 or "" in predicted):
        cautions.append(
            f"{len(strange)} predictions are blank or no true label, and count as wrong; the first is at "
            f"{table.place(strange[0], column)}."
        )
    return predicted


def _flags(table: SourceTable, column: str, spec: TableSpec) -> np.ndarray:
    """Marks in the user's own words need the right one named as the positive one. All others are then wrong."""
    labels = plain_labels(_cells(table, column))
    marks = sorted(set(labels))
    if spec.positive and not spec.truth_column and (spec.positive in marks or len(marks) == 1):
        return labels == spec.positive
    if not RIGHT.keys() >= set(marks):
        row = next(row for row, label in enumerate(labels) if label not in RIGHT)
        commonest = [] if holds_numbers(marks) else [mark for mark, _ in Counter(labels).most_common(3)]
        raise Doubt(
            f"{table.place(row, column)}: '{labels[row][:60]}' is neither right nor wrong.",
            *(Cure.of(f"only '{mark}' marks a right answer", positive=mark) for mark in commonest),
            by_hand="Write 1 or 0; or for partial credit, give the column as --score-column.",
        )
    return np.fromiter(map(RIGHT.__getitem__, labels), bool, len(labels))
