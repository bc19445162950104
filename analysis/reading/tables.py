"""A table of any layout as records."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from ...data.files import Grid, InputError, listing, name_key
from . import names
from .cells import is_number, parse_measure
from .layout import Layout, find_layout
from .results import UNNAMED, Measure, Records, TableOptions, check_size


def read_table(grid: Grid, options: TableOptions, is_one_of_many: bool) -> Records:
    table = find_layout(grid, options)
    for heading, count in Counter(table.header[index] for index in table.numbers).items():
        if count > 1 or not heading:
            fault = f"{count} columns are called '{heading}'" if heading else "a column of numbers has no name"
            raise InputError(f"{grid.place(0)}: {fault}. Give each its own name, in one header row.")
    headings = [table.header[index] for index in table.numbers]
    of_metrics = all(_is_measure(name) or name == options.metric for name in headings) and options.layout == "auto"
    if table.kind == "long":
        records = _long(table, options)
    elif of_metrics and table.kind == "wide" and table.dataset is not None and (is_one_of_many or len(headings) == 1):
        records = _long(table, options, only=Path(table.source).stem if is_one_of_many else "method")
    elif of_metrics:
        missing = "method" if table.kind == "wide" else "dataset"
        raise InputError(
            f"{table.source}: its columns ({listing(headings)}) look like metrics, and none names the {missing}. "
            f"Add one, or give --{missing}-column; if they are {missing}s, give --layout {table.kind}."
        )
    else:
        records = _wide(table, options)
    if table.repeats:
        records.notes.append(f"Rows are averaged over {listing(repr(table.header[i]) for i in table.repeats)}.")
    return records


def _is_measure(name: str) -> bool:
    """True for 'test accuracy', but not for 'SVM accuracy'."""
    rest = [w for w in names.words(name) if w not in names.PARTS | {"balanced", "roc", "rate", "s", "ms", "fit", "log"}]
    return bool(rest) and all(names.preference(w) or names.is_time(w) or names.is_spread(w) for w in rest)


def _repeats(table: Layout) -> list[str]:
    columns = [table.columns[index] for index in table.repeats]
    return ["/".join(cells) for cells in zip(*columns, strict=True)] if columns else [""] * len(table.lines)


def _long(table: Layout, options: TableOptions, only: str = "") -> Records:
    assert table.dataset is not None
    datasets = table.columns[table.dataset]
    methods = [only] * len(datasets) if table.method is None else table.columns[table.method]
    check_size(table.source, len(set(datasets)), len(set(methods)))
    where = f"methods in '{table.header[table.method]}'" if table.method is not None else f"one method, '{only}'"
    notes = [f"Long layout: datasets in '{table.header[table.dataset]}', {where}.", *table.notes]
    measures: dict[str, Measure] = {}
    labels = {table.header[index]: table.columns[index] for index in table.texts}
    for index in table.numbers + [
        i for i in table.texts if name_key(table.header[i]) == name_key(options.metric or "?")
    ]:
        name, cells = table.header[index], table.columns[index]
        if names.is_descriptor(name) or name_key(name) in ("failure", "family", name_key(options.family_column or "?")):
            labels[name] = cells
        elif any(cells) or name == options.metric or name_key(name) == "accuracy":
            unit = (
                names.seconds_per_unit(name)
                if name != options.metric and (names.is_time(name) or name == options.time)
                else 1
            )
            measures[name] = parse_measure(
                cells, lambda row, i=index: table.place(row, i), options.decimal, notes, unit
            )
    _attach_spreads(measures, options)
    records = Records(table.source, datasets, methods, _repeats(table), table.place, measures, labels, notes)
    stacked = next((name for name in labels if name_key(name) in ("metric", "measure", "metric_name")), None)
    if stacked and len(measures) == 1:
        [measure], which = measures.values(), np.array(labels.pop(stacked))
        records.measures = {str(name): measure.only(which == name) for name in np.unique(which)}
    return records


def _attach_spreads(measures: dict[str, Measure], options: TableOptions) -> None:
    for name in [name for name in measures if names.is_spread(name) and name != options.metric]:
        spread = measures.pop(name)
        others = [other for other in measures if not names.is_spread(other)]
        owners = [other for other in others if names.spread_owner(other) == names.spread_owner(name)]
        if not owners and not names.spread_owner(name):
            owners = [other for other in others if not names.is_time(other)]
        if len(owners) == 1 and not spread.fault:
            measures[owners[0]].spreads = spread.values


def _split_headings(headings: list[str]) -> dict[str, dict[str, str]]:
    """{measure: {method: heading}}, for headings such as 'SVM acc', 'SVM time', 'RF acc', 'RF time'."""
    for pattern in (r"(?P<stem>.+?)[\s_.:/(-]+(?P<end>[^\W_]+)\)?", r"(?P<end>[^\W_]+)[\s_.:/(-]+(?P<stem>.+?)\)?"):
        split: dict[str, dict[str, str]] = {}
        for heading in headings:
            match = re.fullmatch(pattern, heading)
            stem, end = (match["stem"], match["end"]) if match and _is_measure(match["end"]) else (heading, UNNAMED)
            split.setdefault(end, {})[stem] = heading
        stems = [set(found) for found in split.values()]
        if len(split) > 1 and len(stems[0]) > 1 and all(found == stems[0] for found in stems):
            return split
    return {UNNAMED: {heading: heading for heading in headings}}


def _wide(table: Layout, options: TableOptions) -> Records:
    across = "methods" if table.kind == "wide" else "datasets"
    key = table.dataset if table.kind == "wide" else table.method
    row_names = [f"row {row + 1}" for row in range(len(table.lines))] if key is None else table.columns[key]
    index_of = {table.header[index]: index for index in table.numbers}
    labels = {table.header[index]: table.columns[index] for index in table.texts}
    for index in table.texts:
        if any(map(is_number, table.columns[index][:200])) and sum(
            "." in c or "," in c for c in table.columns[index] if is_number(c)
        ):
            row = next(row for row, cell in enumerate(table.columns[index]) if cell and not is_number(cell))
            raise InputError(
                f"{table.place(row, index)}: '{table.columns[index][row]}' is not a number. "
                "Mend it, or --exclude the column."
            )
    for name in list(index_of):
        is_summary = across == "datasets" and names.is_summary(name)
        if is_summary or names.is_descriptor(name) or name == options.family_column:
            labels[name] = table.columns[index_of.pop(name)]
    warnings = _drop_summary_columns(table, index_of, labels, options) if across == "methods" else []
    split = _split_headings(list(index_of))
    columns = list(next(iter(split.values())))
    if not columns:
        raise InputError(f"{table.source}: no column holds scores. Check the header ({listing(table.header)}).")
    check_size(table.source, *(len(set(row_names)), len(columns))[:: 1 if across == "methods" else -1])
    rows = (
        "rows have no names"
        if key is None
        else f"{'datasets' if across == 'methods' else 'methods'} in "
        + (f"'{table.header[key]}'" if table.header[key] else f"column {key + 1}")
    )
    notes = [f"Wide layout: {rows}, {across} in {len(columns)} columns.", *table.notes]
    if labels:
        notes.append(f"Not {across}: column {listing(map(repr, labels))}.")
    n_rows, measures = len(row_names), {}
    for measure, headings in split.items():
        indices = [index_of[headings[name]] for name in columns]
        cells = [cell for index in indices for cell in table.columns[index]]
        measures[measure] = parse_measure(
            cells, lambda at, i=indices: table.place(at % n_rows, i[at // n_rows]), options.decimal, notes
        )
    _attach_spreads(measures, options)
    down, over = row_names * len(columns), [name for name in columns for _ in row_names]
    datasets, methods = (down, over) if across == "methods" else (over, down)
    labels = {name: cells * len(columns) for name, cells in labels.items()}
    records = Records(
        table.source,
        datasets,
        methods,
        _repeats(table) * len(columns),
        lambda at: table.place(at % n_rows),
        measures,
        labels,
        notes,
        warnings,
    )
    shared = {names.metric_in(name) for name in columns}
    hints = [
        (shared.pop() if len(shared) == 1 else None, "the headings"),
        (names.metric_in(table.header[0]) if key == 0 else None, "the corner cell"),
    ]
    hints.append((names.metric_in(Path(table.source).stem), "the file's name"))
    records.hint = next(((name, seen) for name, seen in hints if name), None)
    first = next(iter(measures.values())).values.reshape(len(columns), n_rows)
    if (
        across == "methods"
        and n_rows > 3
        and len(columns) > 1
        and _matches(first[:, -1], first[:, :-1].mean(axis=1), first[:, :-1].std())
    ):
        warnings.append(
            f"The last row, '{row_names[-1]}', equals the mean of the others. If it is no dataset, --exclude it."
        )
    return records


def _matches(values: np.ndarray, summary: np.ndarray, spread: float) -> bool:
    """Equal but for the rounding of a typed table."""
    last_digit = next((10.0**-d for d in range(9) if np.allclose(values, values.round(d), rtol=0, atol=1e-12)), 1e-9)
    return bool(spread > 3 * last_digit and (np.abs(values - summary) <= last_digit).all())


def _drop_summary_columns(
    table: Layout, index_of: dict[str, int], labels: dict[str, list[str]], options: TableOptions
) -> list[str]:
    """A column called Mean may be a method. It goes only if it is what its name says."""
    suspects = [name for name in index_of if names.is_summary(name)]
    if not suspects or len(index_of) - len(suspects) < 2:
        return []
    values = {
        name: parse_measure(table.columns[i], table.place, options.decimal, []).values for name, i in index_of.items()
    }
    rest = np.array([column for name, column in values.items() if name not in suspects])
    whole = np.isfinite(rest).all(axis=0)
    rest, warnings = rest[:, whole], []
    summaries = [f(rest, axis=0) for f in (np.mean, np.median, np.max, np.min, np.sum, np.std)] + [
        rest.std(axis=0, ddof=1)
    ]
    for name in suspects:
        if "rank" in names.words(name) or any(_matches(values[name][whole], summary, np.inf) for summary in summaries):
            labels[name] = table.columns[index_of.pop(name)]
        else:
            warnings.append(f"Column '{name}' is taken as a method. If it is a summary, give --exclude '{name}'.")
    return warnings
