"""A grid's spec."""

import re
from statistics import median

from ....data.files import Grid, InputError, listing, name_key, parse_number
from ...model import notices, sentences
from ..cells import SECONDS_IN, is_missing, is_number, is_whole, proven_decimal, undressed
from ..options import TableOptions
from ..parse import is_failure
from ..spec import UNNAMED, TableSpec
from ..table import SourceTable, is_index_row, joined_heading
from . import metric_names, names
from .file_names import Paths
from .headings import long_headings, wide_headings
from .keys import METRIC_COLUMNS, Roles, find_roles
from .predictions import predictions_spec

_LIKE_A_SCORE = re.compile(r"\d[.,]\d|^\d+[^\w\s/-]*[¹²³⁴]|^\\\w+\W*\d")
_FINISHED = {"ok", "done", "finished", "success", "succeeded", "complete", "completed", "passed", "true"}


def infer(grid: Grid, options: TableOptions, paths: Paths | None = None, has_twin: bool = False) -> TableSpec:
    """`paths` are those of all the sources, where there are several; `has_twin` says that one has the same header."""
    if predictions := predictions_spec(grid, options):
        roles = Roles(cautions=sentences(predictions.cautions))
        return _with_file_names(predictions, grid, options, paths, roles).changed(
            cautions=tuple(notices("layout", roles.cautions))
        )
    header_rows = _count_header_rows(grid)
    table = SourceTable.of(grid, header_rows).where(options.where)
    if header_rows == 1 and not grid.levels and _is_headless(grid.rows[0], options):
        raise InputError(
            f"{grid.place(0)}: holds numbers, not column names. Add a header row that starts with 'dataset'."
        )
    roles = find_roles(table, grid, options, has_twin)
    asked = {table.find(name) for name in (options.metric, options.time) if name}
    _settle_labels(roles, table, options, asked)
    found = long_headings(table, roles, asked) if roles.layout == "long" else wide_headings(table, roles.numbers)
    if (unfit := [column for column, heading in found.items() if heading is None]) and roles.layout != "long":
        roles.cautions.append(
            f"Left out, as they lack the measures of the other headings: {listing(map(repr, unfit))}."
        )
    roles.assign("ignored", unfit, "")
    _refuse_unnamed_scores(grid, table, roles.numbers)
    cells = [cell for column in roles.numbers for cell in table.columns[column][:2000]]
    spec = TableSpec(
        layout=roles.layout,  # type: ignore[arg-type]
        header_rows=header_rows,
        dataset_columns=tuple(roles.dataset),
        method_columns=tuple(roles.method),
        repeat_columns=tuple(roles.repeat),
        score_columns=tuple(roles.numbers),
        ignored_columns=tuple(roles.ignored),
        headings={column: heading for column, heading in found.items() if heading},
        where=options.where,
        decimal=options.decimal or proven_decimal(grid, cells),  # type: ignore[arg-type]
        all_are_percent=_bare_numbers_are_percent(cells),
    )
    spec = _with_special_columns(spec, table, roles, has_twin)
    spec = _with_file_names(spec, grid, options, paths, roles)
    reasons = _REASONS | {key: reason for key, reason in roles.reasons.items() if reason}
    reasons |= {name: "as asked" for name in ("decimal", "file_names") if getattr(options, name)}
    return spec.changed(reasons=reasons, cautions=tuple(notices("layout", roles.cautions)))


_REASONS = {
    "header_rows": "the first row alone does not tell the columns apart",
    "score_columns": "they hold numbers",
    "score_name": "the end of the file's name",
    "label_columns": "they hold text, settings or counts",
    "ignored_columns": "excluded, or they count, rank or sum up other columns",
    "metric_column": "it names the metric of each row",
    "value_column": "the scores that have no metric in their heading",
    "unit_column": "its name, and its values are units",
    "unit_of": "the measures that those units suit",
    "status_column": "its name, and its values say whether a run finished",
    "file_names": "the table lacks a key, and the paths differ here",
    "decimal": "the numbers can be read in no other way",
    "all_are_percent": "the numbers without a % sign are the size of those with one",
    "headings": "these headings end or start with a measure, a spread or a repeat",
}


def _count_header_rows(grid: Grid) -> int:
    if grid.levels:
        return 1
    for count, row in enumerate(grid.rows[1 : min(6, len(grid.rows) - 1)], 1):
        numbers = [cell for cell in row if is_number(cell)]
        is_role = names.role_key(row[0]) in names.DATASET + names.METHOD
        if is_index_row(row) and not numbers and (is_role or (count > 1 and not grid.source.endswith(".tex"))):
            return count + 1
        headings = [joined_heading(parts) for parts in zip(*grid.rows[:count], strict=True)][1:]
        is_told_apart = all(headings) and len(set(headings)) == len(headings)
        could_be_data = numbers and (
            not all(map(str.isdecimal, numbers)) or row[0] not in ("", grid.rows[count - 1][0])
        )
        continues_the_header = not numbers and not row[0] and all(row[1:]) and not is_missing(row[-1])
        numbers_the_repeats = not is_told_apart and names.role_key(row[0]) in names.REPEAT
        if continues_the_header or numbers_the_repeats:
            continue
        if is_told_apart or could_be_data or all(map(is_missing, row[len(row) // 2 :])):
            return count
    return min(6, max(1, len(grid.rows) - 1))


def _is_headless(row: list[str], options: TableOptions) -> bool:
    is_corner = (
        names.role_key(row[0]) in {*names.DATASET, *names.METHOD, *names.INDEX} or row[0] in options.dataset_column
    )
    return not is_corner and any(is_number(cell) and not cell.isdigit() for cell in row[1:])


def _settle_labels(roles: Roles, table: SourceTable, options: TableOptions, asked: set[str | None]) -> None:
    """Counts and settings are labels. Scores that cannot be read are an error, not a reason to drop their column."""
    is_long = roles.layout == "long"
    given = {
        table.find(name) for name in [options.family_column or "family", "failure", *options.lower_is_better_where]
    }
    labels = []
    for column in (c for c in roles.numbers if c not in asked and c not in options.keep):
        cells = table.columns[column]
        is_count = (
            len(column) > 1
            and names.is_descriptor(column)
            and (is_long or column.startswith("#") and all(map(_is_count, cells)))
        )
        is_unused = is_long and not any(cells) and not metric_names.is_telling(column)
        if (
            column in given
            or names.is_setting(column)
            or is_count
            or is_unused
            or column in map(table.find, options.where)
        ):
            labels.append(column)
    garbled = [
        column
        for column in roles.texts
        if column in asked
        or (
            _is_garbled(table.columns[column])
            and (metric_names.preference(column) if is_long else not names.is_descriptor(column))
        )
    ]
    scores = {*roles.numbers, *garbled} - set(labels)
    if not scores:
        raise InputError(f"{table.source}: no column holds scores. Name one with --metric: {listing(table.columns)}.")
    others = {*roles.texts, *labels} - scores
    roles.numbers, roles.texts = ([column for column in table.columns if column in side] for side in (scores, others))


def _is_count(cell: str) -> bool:
    return is_missing(cell) or is_whole(cell.replace(",", ""))


def _is_garbled(cells: list[str]) -> bool:
    filled = [cell for cell in cells[:200] if not is_missing(cell)]
    scores = [cell for cell in filled if _LIKE_A_SCORE.search(cell) and sum(map(str.isalpha, cell)) < 7]
    return any(map(is_number, scores)) or 2 * len(scores) > len(filled)


def _refuse_unnamed_scores(grid: Grid, table: SourceTable, columns: list[str]) -> None:
    for column in columns:
        if column != (heading := joined_heading(table.levels[column])):
            count = sum(joined_heading(parts) == heading for parts in table.levels.values())
            fault = f"{count} columns are called '{heading}'" if heading else "a column of numbers has no name"
            raise InputError(f"{grid.place(0)}: {fault}. Give each its own name, or give --exclude '{column}'.")


def _bare_numbers_are_percent(cells: list[str]) -> bool:
    sizes: dict[bool, list[float]] = {True: [], False: []}
    for text in map(undressed, cells if any("%" in cell for cell in cells) else ()):
        if value := parse_number(text.value.replace(",", ".")):
            sizes[text.is_percent].append(abs(value))
    return bool(sizes[True] and sizes[False]) and median(sizes[False]) > median(sizes[True]) / 10


def _with_special_columns(spec: TableSpec, table: SourceTable, roles: Roles, has_twin: bool) -> TableSpec:
    """Columns of text that say something about the scores beside them: their metric, their unit, or a failure."""
    measures = list(dict.fromkeys(spec.heading(column).measure or UNNAMED for column in spec.score_columns))
    scores = [name for name in measures if not names.is_time(name)]
    values = [
        name
        for name in scores
        if metric_names.is_neutral(name) or (len(scores) == 1 and not metric_names.preference(name))
    ]
    for column in roles.texts:
        cells = [cell.lower() for cell in table.columns[column] if cell]
        is_melted = column == "variable" and any(map(metric_names.is_telling, set(cells)))
        if (name_key(column) in METRIC_COLUMNS or is_melted) and values and not spec.metric_column:
            spec = spec.changed(metric_column=column, value_column=min(values, key=lambda name: name != "result"))
        elif name_key(column) in ("status", "state", "success") and any(c in _FINISHED or is_failure(c) for c in cells):
            spec = spec.changed(status_column=column)
    for column in (column for column in roles.texts if names.words(column)[-1:] in (["unit"], ["units"])):
        units = {cell.lower() for cell in table.columns[column] if cell}
        times = [name for name in measures if names.is_time(name)] if units <= SECONDS_IN.keys() else []
        own = [name for name in measures if names.words(name) == names.words(column)[:-1]]
        if len(set(table.columns[column])) > 1 or units <= SECONDS_IN.keys():
            spec = spec.changed(unit_column=column, unit_of=tuple(own or times or values[:1] or scores))
    if (
        has_twin
        and spec.layout == "wide"
        and all(map(metric_names.is_measure, table.columns[(roles.dataset or roles.numbers)[0]]))
    ):
        # Each file is one method's {task: {metric: value}}.
        spec = spec.changed(layout="transposed", dataset_columns=(), metric_column=roles.dataset[0])
        roles.reasons["layout"], roles.cautions = "the rows are metrics, and other files have the same headings", []
    special = (spec.metric_column, spec.unit_column, spec.status_column)
    return spec.changed(label_columns=tuple(column for column in roles.texts if column not in special))


def _with_file_names(
    spec: TableSpec, grid: Grid, options: TableOptions, paths: Paths | None, roles: Roles
) -> TableSpec:
    lacking = []
    if not spec.method_columns and spec.layout != "wide":
        lacking.append("method")
    if not spec.dataset_columns and spec.layout != "transposed" and (spec.layout != "wide" or spec.repeat_columns):
        lacking.append("dataset")
    if spec.layout == "predictions" and any(heading.name for heading in spec.headings.values()):
        lacking = [] if spec.dataset_columns else ["dataset"]
    if options.file_names:
        return spec.changed(file_names=options.file_names)
    if paths is None and spec.layout == "predictions":
        return spec
    if paths is None:
        has_repeats = spec.repeat_columns or any(heading.repeat for heading in spec.headings.values())
        if lacking == ["dataset"] and not (has_repeats or options.metric or options.layout != "auto"):
            raise InputError(
                f"{grid.source}: its columns ({listing(spec.score_columns)}) look like metrics, and none names the "
                "dataset. Give --dataset-column; or --metric, if all is of one dataset; or, if they are datasets, "
                "--layout transposed."
            )
        return spec
    pattern = paths.pattern(grid.source, lacking, roles.counts_resamples)
    if "{method}" in pattern and "{dataset}" in pattern:
        swapped = pattern.format(method="{dataset}", dataset="{method}", repeat="{repeat}")
        roles.cautions.append(
            f"The paths are read as '{pattern}'. If that is the wrong way round, give --file-names '{swapped}'."
        )
    if roles.counts_resamples and metric_names.is_telling(suffix := paths.suffix(grid.source)):
        spec = spec.changed(score_name=suffix[1:])
    return spec.changed(file_names=pattern)
