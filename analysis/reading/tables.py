"""A table of any layout as records."""

from collections import Counter

from ...data.files import Grid, InputError, listing, name_key
from . import extras, metric_names, names
from .cells import garbled_row, parse_measure
from .layout import Layout, find_layout
from .measures import attach_spreads, average_fold_columns, unstack_metrics
from .results import Measure, Records, TableOptions, check_size
from .wide import read_wide


def read_table(grid: Grid, options: TableOptions, own_name: str = "") -> Records:
    """`own_name` is the method of a table that is one of several and names none."""
    table = find_layout(grid, options)
    headings = [table.header[index] for index in table.numbers]
    for heading, count in Counter(headings).items():
        if count > 1 or not heading:
            fault = f"{count} columns are called '{heading}'" if heading else "a column of numbers has no name"
            raise InputError(f"{grid.place(0)}: {fault}. Give each its own name, in one header row.")
    of_metrics = options.layout == "auto" and (
        all(map(metric_names.is_measure, headings)) or any(_is_named(name, options.metric) for name in headings)
    )
    of_folds = options.layout == "auto" and all(names.numbered_repeat(name) is not None for name in headings)
    is_one_method = (of_metrics or of_folds) and table.kind == "wide" and table.dataset is not None
    if table.kind == "long":
        records = _long(table, options)
    elif is_one_method and (own_name or len(headings) == 1):
        records = _long(table, options, only=own_name or "method")
    elif of_metrics or of_folds:
        missing = "method" if table.kind == "wide" else "dataset"
        raise InputError(
            f"{table.source}: its columns ({listing(headings)}) look like {'metrics' if of_metrics else 'folds'}, "
            f"and none names the {missing}. Add one, or give --{missing}-column; "
            f"if they are {missing}s, give --layout {table.kind}."
        )
    else:
        records = read_wide(table, options)
    unstack_metrics(records)
    if table.repeats:
        records.notes.append(f"Rows are averaged over {listing(repr(table.header[i]) for i in table.repeats)}.")
    return records


def _is_named(heading: str, option: str | None) -> bool:
    return option is not None and (name_key(heading) or heading) == (name_key(option) or option)


def _long(table: Layout, options: TableOptions, only: str = "") -> Records:
    assert table.dataset is not None
    datasets = table.columns[table.dataset]
    methods = [only] * len(datasets) if table.method is None else table.columns[table.method]
    check_size(table.source, len(set(datasets)), len(set(methods)))
    where = f"methods in '{table.header[table.method]}'" if table.method is not None else f"one method, '{only}'"
    notes = [f"Long layout: datasets in '{table.header[table.dataset]}', {where}.", *table.notes]
    measures: dict[str, Measure] = {}
    labels = {table.header[index]: table.columns[index] for index in table.texts}
    # Scores that cannot be read must be an error if they are the metric, not a reason to choose another.
    garbled = [
        index
        for index in table.texts
        if _is_named(table.header[index], options.metric)
        or (metric_names.preference(table.header[index]) and garbled_row(table.columns[index]) is not None)
    ]
    for index in table.numbers + garbled:
        name, cells = table.header[index], table.columns[index]
        is_label = name_key(name) in ("failure", "family") or _is_named(name, options.family_column)
        if name != options.metric and (is_label or extras.is_descriptor(name) or names.is_setting(name)):
            labels[name] = cells
        elif any(cells) or name == options.metric or name_key(name) == "accuracy":
            is_time = name != options.metric and (names.is_time(name) or name == options.time)
            unit = names.seconds_per_unit(name) if is_time else 1
            measures[name] = parse_measure(
                cells, lambda row, i=index: table.place(row, i), options.decimal, notes, unit
            )
    records = Records(table.source, datasets, methods, table.repeat_names(), table.place, measures, labels, notes)
    average_fold_columns(records, options)
    attach_spreads(measures, options)
    return records
