"""A table with methods across and datasets down, or the other way round, as records."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...data.files import InputError, counted, listing
from . import extras, metric_names, names
from .cells import garbled_row, parse_measure
from .layout import Layout
from .measures import attach_spreads
from .results import UNNAMED, Records, TableOptions, check_size


def read_wide(table: Layout, options: TableOptions) -> Records:
    is_wide = table.kind == "wide"
    key, down, across = (table.dataset, "dataset", "method") if is_wide else (table.method, "method", "dataset")
    _refuse_garbled_columns(table)
    warnings = _leave_out_extras(table, key, options)
    index_of = {table.header[index]: index for index in table.numbers}
    split = _split_columns(table, options)
    columns = list(next(iter(split.values())))
    if not columns:
        raise InputError(f"{table.source}: no column holds scores. Check the header ({listing(table.header)}).")
    n_rows = len(table.lines)
    row_names = [f"row {row + 1}" for row in range(n_rows)] if key is None else table.columns[key]
    check_size(table.source, *(len(set(row_names)), len(columns))[:: 1 if is_wide else -1])
    rows = "rows have no names"
    if key is not None:
        rows = f"{down}s in " + (f"'{table.header[key]}'" if table.header[key] else f"column {key + 1}")
    notes = [f"Wide layout: {rows}, {across}s in {counted(len(columns), 'column')}.", *table.notes]
    labels = {table.header[index]: table.columns[index] * len(columns) for index in table.texts}
    if labels:
        notes.append(f"Not {across}s: column {listing(map(repr, labels))}.")
    if len(split) > 1:
        notes.append(f"Each {across} has a column for: {listing(map(repr, split))}.")
    measures = {}
    for measure, headings in split.items():
        indices = [index_of[headings[name]] for name in columns]
        cells = [cell for index in indices for cell in table.columns[index]]
        measures[measure] = parse_measure(
            cells, lambda at, i=indices: table.place(at % n_rows, i[at // n_rows]), options.decimal, notes
        )
    attach_spreads(measures, options)
    scores = next(iter(measures.values())).values.reshape(len(columns), n_rows)
    warnings += _warn_of_mean(scores, row_names[-1]) if is_wide else _warn_of_mean(scores.T, columns[-1])
    sides = row_names * len(columns), [name for name in columns for _ in row_names]
    datasets, methods = sides if is_wide else sides[::-1]
    repeats = table.repeat_names() * len(columns)
    records = Records(
        table.source, datasets, methods, repeats, lambda at: table.place(at % n_rows), measures, labels, notes, warnings
    )
    _add_hints(records, table, columns, table.header[0] if key == 0 else "")
    return records


def _refuse_garbled_columns(table: Layout) -> None:
    for index in table.texts:
        row = garbled_row(table.columns[index])
        if row is not None and not extras.is_descriptor(table.header[index]):
            raise InputError(
                f"{table.place(row, index)}: '{table.columns[index][row]}' is not a number. "
                "Mend it, or --exclude the column."
            )


def _leave_out_extras(table: Layout, key: int | None, options: TableOptions) -> list[str]:
    """Drops such rows and moves such columns among the texts. Returns warnings about doubtful ones."""

    def is_extra(name: str, cells: Iterable[str]) -> bool:
        # Year is also a dataset, and DIM a method.
        if extras.is_descriptor(name):
            return name.startswith("#") or not any(re.search(r"\.\d*[1-9]|,\d?[1-9]$|^0,", cell) for cell in cells)
        return extras.is_cost(name)

    def demote(found: list[str]) -> None:
        table.texts += [index for index in table.numbers if table.header[index] in found]
        table.numbers = [index for index in table.numbers if table.header[index] not in found]

    def drop_rows(found: list[str]) -> None:
        if found and key is not None:
            table.keep_rows([name not in found for name in table.columns[key]])
            table.notes.append(f"Left out, as they are not results: row {listing(map(repr, found))}.")

    is_wide = table.kind == "wide"
    headings = {table.header[index]: table.columns[index] for index in table.numbers}
    demote([name for name, cells in headings.items() if is_extra(name, cells) or name == options.family_column])
    demote([name for name in headings if not is_wide and extras.is_summary(name)])
    rows = {name: row for row, name in enumerate([] if key is None else table.columns[key])}
    drop_rows([name for name, row in rows.items() if is_extra(name, (table.columns[i][row] for i in table.numbers))])
    methods = [table.header[index] for index in table.numbers] if is_wide or key is None else table.columns[key]
    if not any(map(extras.is_doubtful_method, methods)) or len(_split_columns(table, options)) > 1 or not table.numbers:
        return []
    scores = np.array([_numbers(table, index, options) for index in table.numbers])
    dropped, warnings = extras.not_methods(dict(zip(methods, scores if is_wide else scores.T, strict=True)))
    (demote if is_wide else drop_rows)(dropped)
    return warnings


def _numbers(table: Layout, column: int, options: TableOptions) -> np.ndarray:
    return parse_measure(table.columns[column], table.place, options.decimal, []).values


def _split_columns(table: Layout, options: TableOptions) -> dict[str, dict[str, str]]:
    index_of = {table.header[index]: index for index in table.numbers}
    split = _split_headings(list(index_of))
    for end, headings in split.items():
        for stem, heading in headings.items() if UNNAMED in split and names.is_spread(end) else ():
            sides = (_numbers(table, index_of[name], options) for name in (heading, split[UNNAMED][stem]))
            if not extras.could_be_spread(end, *sides):
                return {UNNAMED: {name: name for name in index_of}}
    return split


def _split_headings(headings: list[str]) -> dict[str, dict[str, str]]:
    """{measure: {method: heading}}, for headings such as 'SVM acc', 'SVM time', 'RF acc', 'RF time'."""
    for pattern in (r"(?P<stem>.+?)[\s_.:/(-]+(?P<end>[^\W_]+)\)?", r"(?P<end>[^\W_]+)[\s_.:/(-]+(?P<stem>.+?)\)?"):
        split: dict[str, dict[str, str]] = {}
        for heading in headings:
            match = re.fullmatch(pattern, heading)
            is_split = match and metric_names.is_measure(match["end"])
            stem, end = (match["stem"], match["end"]) if match and is_split else (heading, UNNAMED)
            split.setdefault(end, {})[stem] = heading
        stems = [set(found) for found in split.values()]
        if len(split) > 1 and len(stems[0]) > 1 and all(found == stems[0] for found in stems):
            return split
    return {UNNAMED: {heading: heading for heading in headings}}


def _warn_of_mean(by_method: np.ndarray, last_dataset: str) -> list[str]:
    last, others = by_method[:, -1], by_method[:, :-1]
    if others.shape[1] > 2 and len(last) > 1 and extras.matches(last, others.mean(axis=1), others.std()):
        return [f"The last dataset, '{last_dataset}', equals the mean of the others. If it is none, --exclude it."]
    return []


def _add_hints(records: Records, table: Layout, columns: list[str], corner: str) -> None:
    """What the text around unnamed scores says about them."""
    texts = {
        "the headings": columns,
        "the corner cell": [corner],
        "the title": [table.title],
        "the file's name": [Path(table.source).stem],
    }
    for seen, cells in texts.items():
        named, said = set(map(metric_names.metric_in, cells)), set(map(metric_names.said_lower, cells))
        if len(named) == 1 and (name := named.pop()) and not records.hint:
            records.hint = name, seen
        if said == {True, False}:
            raise InputError(f"{table.source}: {seen} point both ways. Compare one metric at a time, with --exclude.")
        if len(said) == 1 and (lower := said.pop()) is not None and not records.stated_direction:
            records.stated_direction = lower, seen
