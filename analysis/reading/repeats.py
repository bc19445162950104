"""Several rows for one cell: repeats are averaged and kept, and rows that are not repeats are refused."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...data.files import listing, name_key
from ..model import Cure, Measure, Repeats
from ..model.measure import RepeatKind
from .advice import Doubt
from .guessing import metric_names, names, words
from .parse import KEY_JOINER
from .records import Column
from .rows import Rows, codes, measure_names
from .spec import TableSpec

_FOLDS, _SPLITS = (*words.FOLD, "outer_fold", "cv_fold"), (*words.SPLIT, "shuffle", "bootstrap")
_MOST_SETTINGS = 12  # a column of fractions with more distinct values is a measurement
_FEWEST_EXAMPLES = 20


@dataclass(frozen=True)
class _Setting:
    """A column that may tell apart rows which have the same keys."""

    name: str
    cells: list[str]
    codes: np.ndarray


def averaged(rows: Rows, column: Column, name: str, duplicates: str) -> Measure:
    used = used_rows(rows, column.values, duplicates)
    means = rows.means(column.values, used)
    counts = np.bincount(rows.cells[used], minlength=means.size).reshape(rows.shape)
    squares = rows.means((column.values - means.ravel()[rows.cells]) ** 2, used)
    spreads = np.where(
        counts > 1, np.sqrt(squares * counts / np.maximum(counts - 1, 1)), rows.means(column.spreads, used)
    )
    measure = Measure(means, spreads, metric_names.describe(name), is_time=names.is_time(name))
    listed = np.concatenate([used, _blank_repeats(rows, used, column.values)])
    if np.bincount(rows.cells[listed], minlength=1).max() <= 1:
        return measure
    listed = listed[np.lexsort((listed, rows.keys[listed]))]
    datasets, methods = ({key: code for code, key in enumerate(side)} for side in (rows.datasets, rows.methods))
    arrays = rows.cells[listed], rows.repeat_codes[listed], column.values[listed]
    # Another measure may have other repeats, as a time beside the splits' scores has none.
    repeat_names = [rows.repeats[code] for code in np.flatnonzero(np.bincount(rows.repeat_codes[listed]))]
    folds = _folds(rows)
    kind = _kind(rows, repeat_names, folds)
    return replace(measure, repeats=Repeats(datasets, methods, rows.repeats, *arrays, kind, folds))


def _folds(rows: Rows) -> dict[str, str]:
    """Which fold each repeat is, as far as a column's heading or the repeat's own name says."""
    for table in (part.table for part in rows.parts if part.table):
        for place, column in enumerate(table.repeat_columns, "{repeat}" in table.file_names):
            if names.role_key(column) in _FOLDS:
                return {name: "".join(name.split(KEY_JOINER)[place : place + 1]) for name in rows.repeats}
    last_parts = {name: name.rpartition(KEY_JOINER)[2] for name in rows.repeats}
    return {name: part for name, part in last_parts.items() if name_key(part).startswith(_FOLDS)}


def _kind(rows: Rows, repeat_names: list[str], folds: dict[str, str]) -> RepeatKind:
    if len(said := {part.table.repeat_kind for part in rows.parts if part.table}) == 1 and (kind := said.pop()):
        return kind  # type: ignore[return-value]
    columns = [names.role_key(name) for part in rows.parts if part.table for name in part.table.repeat_columns]
    are_seeds = columns and all("seed" in column or column == "random_state" for column in columns)
    if are_seeds or any(part.folder for part in rows.parts):
        return "seed"
    if folds:  # a name with two numbers, such as Fold2.Rep3, is of several partitions
        return (
            "fold" if all(len(re.findall(r"\d+", fold.removesuffix(".0"))) < 2 for fold in folds.values()) else "split"
        )
    last_parts = [name_key(name.rpartition(KEY_JOINER)[2]) for name in repeat_names]
    are_splits = any(column.startswith(_SPLITS) for column in columns) or all(
        part.startswith(_SPLITS) for part in last_parts
    )
    return "split" if are_splits else "unknown"


def used_rows(rows: Rows, values: np.ndarray, duplicates: str) -> np.ndarray:
    filled = np.flatnonzero(~np.isnan(values))
    if duplicates == "mean" or not rows.has_duplicates:
        return filled
    ordered = filled[::-1] if duplicates == "last" else filled
    return ordered[np.unique(rows.keys[ordered], return_index=True)[1]]


def _blank_repeats(rows: Rows, used: np.ndarray, values: np.ndarray) -> np.ndarray:
    """One row for each named repeat that has no value. Lists of runs that are merely shorter have none."""
    is_named = np.array([bool(name) and not name.startswith("#") for name in rows.repeats])[rows.repeat_codes]
    blank = np.flatnonzero(np.isnan(values) & is_named & ~np.isin(rows.keys, rows.keys[used]))
    return blank[np.unique(rows.keys[blank], return_index=True)[1]]


def check_duplicates(rows: Rows, values: np.ndarray, metric: str, duplicates: str) -> list[str]:
    """Refuses rows with the same keys and other scores, unless the policy settles them. Returns notes."""
    if duplicates == "mean" or not rows.has_duplicates:
        return []
    filled = np.flatnonzero(~np.isnan(values))
    _, firsts, inverse = np.unique(rows.keys[filled], return_index=True, return_inverse=True)
    if len(firsts) == len(filled):
        return []
    earlier = filled[firsts][inverse]
    conflicts = np.flatnonzero(~np.isclose(values[filled], values[earlier], rtol=1e-9, atol=0))
    if len(conflicts) and duplicates == "error":
        settings = _telling_apart(rows, filled, metric)
        differs = np.any([s.codes[filled[conflicts]] != s.codes[earlier[conflicts]] for s in settings], axis=0)
        shown = conflicts[np.argmax(differs)]
        raise _conflict(rows, int(earlier[shown]), int(filled[shown]), values, settings)
    which = f" (the {duplicates})" if len(conflicts) else ""
    return [f"{len(filled) - len(firsts)} repeated values count once{which}."]


def _settings(rows: Rows, filled: np.ndarray, metric: str) -> list[_Setting]:
    """The columns whose values recur, and so are neither ids nor measurements."""
    columns = {name: rows.label(name) for name in rows.label_names}
    columns = {name: cells for name, cells in columns.items() if not names.is_bookkeeping(name, cells)}
    scores = {metric, *(name for part in rows.parts for task in part.declared.task_metrics.values() for name in task)}
    for name in measure_names([part for part in rows.parts if part.table and not part.predictions]):
        if name not in scores and not metric_names.preference(name) and not names.is_time(name):
            values = rows.column(name).values
            distinct = np.unique(values[filled][np.isfinite(values[filled])])
            if len(distinct) <= _MOST_SETTINGS or (distinct % 1 == 0).all():
                columns[name] = [f"{value:.12g}" for value in values]
    settings = [_Setting(name, cells, codes(cells)[1]) for name, cells in columns.items()]
    # Rows that lack this metric count too: the few that have it may each be of another method.
    most = len(rows.cells) / 2 if rows.shape[0] > 1 else len(rows.cells)
    return [s for s in settings if len(np.unique(s.codes[filled])) > 1 and len(np.unique(s.codes)) <= most + 1]


def _telling_apart(rows: Rows, filled: np.ndarray, metric: str) -> list[_Setting]:
    """A few columns that, with the keys, tell the rows apart as far as any can; the most telling first."""
    settings, chosen = _settings(rows, filled, metric), []
    # A run's name, each of whose values stands on one dataset, could not tell methods apart over all of them.
    labels = [setting for setting in settings if setting.name in rows.label_names]
    shared = [s for s in labels if len(np.unique(s.codes * rows.shape[0] + rows.dataset_codes)) > s.codes.max() + 1]
    if _count_apart(rows, filled, shared) == _count_apart(rows, filled, settings):
        settings = shared
    keys = np.unique(rows.keys[filled], return_inverse=True)[1]
    while settings and keys.max() + 1 < len(filled):
        finer = [np.unique(keys * len(s.cells) + s.codes[filled], return_inverse=True)[1] for s in settings]
        best = int(np.argmax([each.max() for each in finer]))
        if finer[best].max() == keys.max():
            break
        keys = finer[best]
        chosen.append(settings.pop(best))
    return chosen


def _count_apart(rows: Rows, filled: np.ndarray, settings: list[_Setting]) -> int:
    return len(set(zip(rows.keys[filled].tolist(), *(s.codes[filled].tolist() for s in settings), strict=True)))


def _conflict(rows: Rows, first: int, second: int, values: np.ndarray, settings: list[_Setting]) -> Doubt:
    dataset, method = rows.name(rows.cells[first])
    fault = (
        f"'{method}' on '{dataset}' is {values[first]:g} at {rows.place(first)} and {values[second]:g} at "
        f"{rows.place(second)}."
    )
    table = rows.part(first).table
    one, other, by_path = Path(rows.part(first).source), Path(rows.part(second).source), []
    if one.stem != other.stem:
        by_path.append(Cure.of("each file is another method", file_names="{method}"))
    if one.parent != other.parent:
        by_path.append(Cure.of("each folder is another method", file_names="{method}/*"))
    if not settings or table is None:
        return Doubt(
            fault,
            *by_path,
            Cure.of("they are repeats of one method", duplicates="mean"),
            Cure.of("the first counts", duplicates="first"),
            Cure.of("the last counts", duplicates="last"),
        )
    extra = [setting.name for setting in settings]
    methods, datasets = [*table.method_columns, *extra], [*table.dataset_columns, *extra]
    cures = [
        Cure.of("that tells methods apart", method_column=methods, layout=_kept(table, "wide")),
        Cure.of("that tells datasets apart", dataset_column=datasets, layout=_kept(table, "transposed")),
        Cure.of("they are folds or seeds", repeat_column=extra),
    ]
    if max(setting.codes.max() for setting in settings) >= _FEWEST_EXAMPLES:
        cures.insert(0, Cure.of("that tells examples apart", id_column=extra, score_column=table.score_columns))
    if table.layout == "wide" and not any(names.role_key(name) in words.DATASET for name in datasets):
        cures.insert(0, Cure.of("a row is a method", layout="transposed", method_column=datasets))
    # A column that only some rows fill, or that only one method has, cannot choose the rows of all.
    chosen = [f"{s.name}={s.cells[second]}" for s in settings if s.name in rows.label_names or s.cells[second] != "nan"]
    if chosen:
        cures.append(Cure.of("only such rows count", where=chosen))
    return Doubt(f"{fault} They differ in {listing(map(repr, extra))}.", *cures, *by_path)


def _kept(table: TableSpec, layout: str) -> list[str]:
    """A further column of what the headings also name would otherwise make the table a long one."""
    return [layout] if table.layout == layout else []


def repeat_cautions(rows: Rows, values: np.ndarray, metric: str, duplicates: str) -> list[str]:
    used = used_rows(rows, values, duplicates)
    counts = np.bincount(rows.cells[used], minlength=rows.shape[0] * rows.shape[1]).reshape(rows.shape)
    usual = [
        Counter(of_method[of_method > 0].tolist()).most_common(1)[0][0] if of_method.any() else 0
        for of_method in counts.T
    ]
    is_short = (counts < np.minimum(counts.max(axis=1, keepdims=True), counts.max(axis=0))).ravel()
    is_short[rows.cells[_blank_repeats(rows, used, values)]] = True
    cautions = []
    if len(short := np.flatnonzero(is_short & (counts.ravel() > 0))):
        named = listing(" / ".join(rows.name(cell)) for cell in short.tolist())
        cautions.append(
            f"These scores are means of fewer rows than the others, because some rows are blank or absent: {named}."
        )
    if len(set(usual) - {0}) > 1:
        named = listing(f"{method} {count}" for method, count in zip(rows.methods, usual, strict=True) if count)
        cautions.append(f"The methods differ in their usual number of repeats: {named}.")
    if counts.max() > 1 and (mixed := _mixed_settings(rows, used, metric, duplicates)):
        cautions.append(
            f"Rows that differ in {listing(map(repr, mixed))} are averaged together. If they are not repeats of one "
            "thing, that column belongs among those that name the methods, the datasets or the rows to use."
        )
    return cautions


def _mixed_settings(rows: Rows, used: np.ndarray, metric: str, duplicates: str) -> list[str]:
    """Rows that differ in a learning rate are not repeats of one thing."""
    n_cells = np.count_nonzero(np.bincount(rows.cells[used]))
    return [
        setting.name
        for setting in _settings(rows, used, metric)
        if (duplicates == "mean" or len(np.unique(setting.codes[used])) <= len(used) / 2)
        and len(np.unique(rows.cells[used] * len(setting.cells) + setting.codes[used])) > n_cells
    ]
