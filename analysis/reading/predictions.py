"""A table with a row for each example, as records: one for each model, dataset and seed or try."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import product

import numpy as np

from ...data.files import Grid, InputError, counted, listing
from ...data.metric_types import Outputs
from ..model import Cure
from . import prediction_columns
from .advice import Doubt
from .cells import holds_numbers
from .guessing import words
from .parse import record_keys
from .prediction_scores import Asked, metrics_of, score
from .records import Column, Records, check_size
from .spec import TableSpec
from .spellings import with_one_spelling
from .table import SourceTable

_Key = tuple[str, str, str]  # a dataset, a method and a repeat
_MOST_FAILURES = 0.1  # of the rows; a more common -1 is likely a loss, beside ties and wins


def parse_predictions(grid: Grid, spec: TableSpec, keep: Collection[str], asked: Asked) -> Records:
    table = SourceTable.of(grid, spec.header_rows).where(spec.where)
    notes, cautions = [_layout_note(spec), *grid.notes], []
    whole, found = prediction_columns.of_examples(table, spec), []
    id_places = _places_in_order(whole.ids)
    summaries = {name for name in set(whole.ids) if name.casefold() in (*words.TOTAL, *words.AVERAGE)}
    for name in dict.fromkeys(spec.heading(column).name for column in spec.score_columns):
        outputs = prediction_columns.of_model(whole, table, spec, name, cautions)
        rows_of = _rows_by_key(table, spec, name, whole.ids, keep, notes, cautions)
        if not found:
            _check_examples(table, spec, whole, rows_of)
        has_grade = _has_grade(outputs, asked, table, name, cautions)
        for key, rows in rows_of.items():
            _refuse_summary_rows(outputs, rows, summaries, table)
            in_order = _in_order(rows, id_places, whole, table, spec)
            if has_grade[in_order].any():
                found.append((key, rows, _of_record(outputs, in_order, has_grade, key[2])))
    if not found:
        raise InputError(f"{table.source}: no example has a score. Check the table, or why its run failed.")
    if asked.is_function_of_classes and any(_has_both_kinds(outputs) for *_, outputs in found):
        cautions.append(
            f"The function '{asked.name}' is given classes, and not scores. Where a model gives only probabilities, "
            "those are its likeliest classes. To get the scores, call the function's second argument y_score."
        )
    keys, rows_of_records, predictions = zip(*found, strict=True)
    metrics = metrics_of(list(predictions), spec, asked, table.source)
    measures = {name: Column.of(np.array([score(metric, p) for p in predictions])) for name, metric in metrics.items()}
    if whole.seconds is not None and spec.time_column not in measures:
        medians = Column.of(np.array([np.median(outputs.seconds) for outputs in predictions]))
        measures[spec.time_column] = replace(medians, has_unit=np.ones(len(predictions), bool))
    datasets, methods, repeats = map(list, zip(*keys, strict=True))
    first_rows = [rows[0] for rows in rows_of_records]
    records = Records(table.source, datasets, methods, repeats, lambda at: table.place(first_rows[at]), measures)
    records.table, records.notes, records.cautions = spec, notes, cautions
    records.predictions, records.metrics = dict(enumerate(predictions)), metrics
    records.labels = _labels(table, spec, list(rows_of_records))
    return records


def _has_both_kinds(outputs: Outputs) -> bool:
    return outputs.predicted is not None and (outputs.scores is not None or bool(outputs.class_scores))


def _layout_note(spec: TableSpec) -> str:
    parts = [f"ids in {listing(map(repr, spec.id_columns))}" if spec.id_columns else "matched by their order"]
    if spec.truth_column:
        parts.append(f"the truth in '{spec.truth_column}'")
    kinds = {column: spec.heading(column).measure for column in spec.score_columns[:100]}
    parts += [f"'{column}' as {'a score for each' if kind == 'grade' else kind}" for column, kind in kinds.items()]
    if spec.positive:
        parts.append(f"'{spec.positive}' as the positive class")
    if spec.repeat_kind and spec.repeat_columns:
        parts.append(
            f"{'tries' if spec.repeat_kind == 'try' else 'seeds'} in {listing(map(repr, spec.repeat_columns))}"
        )
    if spec.cluster_column:
        parts.append(f"clusters in '{spec.cluster_column}'")
    if spec.time_column:
        parts.append(f"times in '{spec.time_column}', of which the median is taken")
    unused = f" bagbench does not use {listing(map(repr, spec.ignored_columns), 100)}." if spec.ignored_columns else ""
    what = "Examples" if "grade" in kinds.values() else f"Predictions for {spec.task}"
    return f"{what}: {', '.join(parts)}.{unused}"


def _rows_by_key(
    table: SourceTable,
    spec: TableSpec,
    name: str,
    ids: np.ndarray,
    keep: Collection[str],
    notes: list[str],
    cautions: list[str],
) -> dict[_Key, list[int]]:
    datasets, methods, repeats = record_keys(table, spec, [(name, "")], notes)
    examples = ids if spec.id_columns else range(len(repeats))
    datasets, of_datasets = with_one_spelling("dataset", datasets, methods, zip(repeats, examples, strict=True), keep)
    methods, of_methods = with_one_spelling("method", methods, datasets, zip(repeats, examples, strict=True), keep)
    cautions += of_datasets + of_methods
    if spec.repeat_kind == "try" and spec.id_columns and not any(repeats):
        repeats = _numbered_in_order(list(zip(datasets, methods, ids, strict=True)))
    rows_of = defaultdict(list)
    for row, key in enumerate(zip(datasets, methods, repeats, strict=True)):
        rows_of[key].append(row)
    check_size(table.source, len({key[0] for key in rows_of}), len({key[1] for key in rows_of}))
    return rows_of


def _numbered_in_order(examples: list[tuple[str, str, str]]) -> list[str]:
    seen: Counter[tuple[str, str, str]] = Counter()
    numbers = []
    for example in examples:
        seen[example] += 1
        numbers.append(str(seen[example]))
    return numbers


def _check_examples(table: SourceTable, spec: TableSpec, whole: Outputs, rows_of: dict[_Key, list[int]]) -> None:
    """An example lies in one cluster, and has one true label at all its tries."""
    columns = {
        spec.cluster_column: whole.clusters,
        spec.truth_column: whole.truth if spec.repeat_kind == "try" else None,
    }
    for column, values in columns.items():
        if values is None or not spec.id_columns:
            continue
        first_rows: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for (dataset, method, _), rows in rows_of.items():
            known = first_rows[dataset, method if column == spec.truth_column else ""]
            earlier = [known.setdefault(name, row) for name, row in zip(whole.ids[rows], rows, strict=True)]
            for place in np.flatnonzero(values[rows] != values[earlier]).tolist():
                first, second = earlier[place], rows[place]
                fault = f"has the id '{whole.ids[second]}' of line {table.lines[first]}, but another '{column}'."
                raise Doubt(
                    f"{table.place(second)}: {fault}",
                    *_cures_for_repeated_ids(table, spec, first, second),
                    by_hand="Each example needs an id of its own.",
                )


def _refuse_summary_rows(outputs: Outputs, rows: list[int], summaries: set[str], table: SourceTable) -> None:
    """A row with an id such as Total is a summary only if its number is the sum or the mean of the others."""
    suspects = [row for row in rows if outputs.ids[row] in summaries] if summaries else []
    amounts = [*outputs.grades.values(), *([outputs.truth] if outputs.have("amounts") else [])] if suspects else []
    for row, values in product(suspects, amounts):
        others = values[np.setdiff1d(rows, suspects)]
        total, count = np.nansum(others), np.isfinite(others).sum()
        if count > 1 and np.isclose(values[row], [total, total / count], rtol=0.01).any() and values[row] not in others:
            raise InputError(f"{table.place(row)}: '{outputs.ids[row]}' sums up the other rows. Remove that row.")


def _has_grade(outputs: Outputs, asked: Asked, table: SourceTable, name: str, cautions: list[str]) -> np.ndarray:
    """For each row. Where there are several grades, the one that is asked for decides, or else the first."""
    if not outputs.grades:
        return np.ones(len(table.lines), bool)
    metric = asked.name if asked.name in outputs.grades else next(iter(outputs.grades))
    has_grade = ~np.isnan(outputs.grades[metric])
    if not has_grade.all():
        cautions.append(
            f"There is no score{f' for {name}' if name else ''} in {counted(int((~has_grade).sum()), 'row')}. Such "
            f"rows are left out, and not counted as 0; the first is at {table.place(int(has_grade.argmin()))}."
        )
    cautions += _of_failure_codes(outputs.grades[metric], table)
    return has_grade


def _of_failure_codes(grades: np.ndarray, table: SourceTable) -> list[str]:
    """One negative value, where no other is, often stands for a judge that gave no answer."""
    is_negative = grades < 0
    if len(codes := np.unique(grades[is_negative])) != 1 or is_negative.mean() > _MOST_FAILURES or codes[0] % 1:
        return []
    return [
        f"The only negative score is {codes[0]:g}, in {counted(int(is_negative.sum()), 'row')}, and is averaged like "
        f"the rest; the first is at {table.place(int(is_negative.argmax()))}. If it marks a failure to score, leave "
        "those cells empty."
    ]


def _places_in_order(ids: np.ndarray) -> np.ndarray:
    """Shorter ids come first, so that whole numbers are in their own order. Baselines rely on this order."""
    places = {name: place for place, name in enumerate(sorted(set(ids), key=lambda name: (len(name), name)))}
    return np.fromiter(map(places.__getitem__, ids), np.int64, len(ids))


def _in_order(
    rows: list[int], id_places: np.ndarray, whole: Outputs, table: SourceTable, spec: TableSpec
) -> np.ndarray:
    ordered = np.array(rows)[np.argsort(id_places[rows], kind="stable")]
    is_repeated = np.diff(id_places[ordered]) == 0
    if spec.id_columns and not spec.fold_column and is_repeated.any():  # a run may test a bag in several of its splits
        first, second = ordered[is_repeated.argmax() :][:2].tolist()
        raise Doubt(
            f"{table.place(second)}: has the id '{whole.ids[second]}' of line {table.lines[first]}.",
            *_cures_for_repeated_ids(table, spec, first, second),
            *([] if spec.repeat_columns else [Cure.of("they are tries at one example", duplicates="mean")]),
            by_hand="If the row is there twice, remove one.",
        )
    return ordered


def _of_record(outputs: Outputs, rows: np.ndarray, has_grade: np.ndarray, repeat: str) -> Outputs:
    found = replace(outputs.only(rows), repeat=repeat)
    if found.ids_are_places:
        found = replace(found, ids=np.array(list(map(str, range(len(rows)))), object))
    if not has_grade[rows].all():
        found = replace(found.only(has_grade[rows]), ids_are_places=False)  # the blank rows kept the others in place
    return replace(found, grades={name: values for name, values in found.grades.items() if not np.isnan(values).any()})


def _cures_for_repeated_ids(table: SourceTable, spec: TableSpec, first: int, second: int) -> list[Cure]:
    cures = []
    for name in filter(None, map(table.find, filter(None, [*spec.ignored_columns, spec.cluster_column]))):
        cells = table.columns[name]
        if cells[first] == cells[second]:
            continue
        if 2 * table.distinct(name) <= len(cells) and name != spec.cluster_column:
            cures += [
                Cure.of(f"'{name}' tells models apart", method_column=[*spec.method_columns, name]),
                Cure.of(f"'{name}' tells datasets apart", dataset_column=[*spec.dataset_columns, name]),
                Cure.of(f"'{name}' numbers the tries or seeds", repeat_column=[*spec.repeat_columns, name]),
            ]
        if 2 * table.distinct(name) <= len(cells) or not holds_numbers(cells):
            cures.append(Cure.of(f"'{name}' is part of the id", id_column=[*spec.id_columns, name]))
    if len(spec.id_columns) == 1 and not spec.cluster_column:
        cures.append(Cure.of(f"'{spec.id_columns[0]}' names groups of examples", cluster_column=spec.id_columns[0]))
    return cures


def _labels(table: SourceTable, spec: TableSpec, rows_of_records: list[list[int]]) -> dict[str, list[str]]:
    """The unused columns that have one value in each record, such as a dataset's family or a model's settings."""
    labels = {}
    for name in filter(None, map(table.find, spec.ignored_columns)):
        cells = table.columns[name]
        if all(cells[row] == cells[rows[0]] for rows in rows_of_records for row in rows):
            labels[name] = [cells[rows[0]] for rows in rows_of_records]
    return labels
