"""Columns that belong together: a mean and its spread, one column for each fold, metrics stacked in rows."""

from collections import defaultdict

import numpy as np

from ...data.files import listing, name_key
from . import metric_names, names
from .results import UNNAMED, Measure, Records, TableOptions


def attach_spreads(measures: dict[str, Measure], options: TableOptions) -> None:
    for name in [name for name in measures if names.is_spread(name) and name != options.metric]:
        spread = measures.pop(name)
        others = [other for other in measures if not names.is_spread(other)]
        owners = [other for other in others if names.spread_owner(other) == names.spread_owner(name)]
        if not owners and not names.spread_owner(name):
            owners = [other for other in others if not names.is_time(other)]
        if len(owners) == 1 and not spread.fault:
            measures[owners[0]].spreads = spread.values


def average_fold_columns(records: Records, options: TableOptions) -> None:
    """Only where the table has no column of their means."""
    groups, others = defaultdict(list), []
    for name in records.measures:
        measure = names.numbered_repeat(name)
        (others if measure is None or name == options.metric else groups[measure or UNNAMED]).append(name)
    has_means = any(metric_names.preference(name) and not names.is_time(name) for name in others)
    for measure, columns in groups.items():
        if len(columns) < 2:
            continue
        folds = [records.measures.pop(name) for name in columns]
        if has_means:
            continue
        values = np.ma.masked_invalid([fold.values for fold in folds])
        means, spreads = (np.ma.filled(each, np.nan) for each in (values.mean(axis=0), values.std(axis=0, ddof=1)))
        records.measures[measure] = Measure(means, spreads, next((f.fault for f in folds if f.fault), None))
        records.notes.append(f"Columns {listing(map(repr, columns))} are averaged.")
        if short := np.flatnonzero(np.ma.count(values, axis=0) % len(folds)).tolist():
            records.warnings.append(f"Averaged without blank folds: {listing(map(records.place, short), 3)}.")


def unstack_metrics(records: Records) -> None:
    stacked = next((name for name in records.labels if name_key(name) in ("metric", "measure", "metric_name")), None)
    if stacked and len(records.measures) == 1:
        [measure], which = records.measures.values(), np.array(records.labels.pop(stacked))
        records.measures = {str(name): measure.only(which == name) for name in np.unique(which)}
        records.notes.append(f"Column '{stacked}' names the metric of each row.")
