"""The spec of sources that come without one: what an earlier spec and the files say, and guesses for the rest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...data.files import Grid, listing, name_key
from ..model import Cure
from . import unused
from .advice import Doubt
from .cells import proven_decimal
from .guessing import metric_names
from .guessing.extras import ExtrasFinder, summaries_among_repeats
from .guessing.file_names import Siblings
from .guessing.header import count_header_rows
from .guessing.measures import contrary_datasets
from .guessing.profiles import Sheet
from .guessing.tables import guess_table
from .measures import chosen_measures
from .options import TableOptions
from .parse import names_in_path
from .records import Records
from .rows import Rows
from .scales import as_shares
from .sources import Sources
from .spec import TABLE_REASONS, UNNAMED, Spec, TableSpec
from .table import SourceTable, joined_heading


def fitting_table(grid: Grid, spec: Spec) -> TableSpec | None:
    """The spec's table that was written for this file, or else its first that has the file's columns."""
    for table in sorted(spec.table, key=lambda table: Path(grid.source).name not in table.files):
        if len(grid.rows) > table.header_rows and (
            not table.file_names or names_in_path(table.file_names, grid.source) is not None
        ):
            header = SourceTable.of(replace(grid, rows=grid.rows[: table.header_rows + 1]), table.header_rows)
            if all(map(header.find, table.needed_columns)) and any(map(header.find, table.score_columns)):
                return table
    return None


def inferred_tables(loaded: Sources, options: TableOptions, earlier: Spec | None) -> dict[int, TableSpec]:
    """By the id of each grid. A table that is taken from `earlier` has no reasons."""
    siblings = Siblings(loaded.grids)
    tables = {}
    for grid in loaded.grids:
        known = fitting_table(grid, earlier) if earlier else None
        if known is None:
            tables[id(grid)] = _inferred_table(grid, options, loaded, siblings)
            if earlier and earlier.table:
                loaded.cautions.append(
                    f"{grid.source} is not laid out as the baseline's results were, so its layout is guessed."
                )
            continue
        table = SourceTable.of(grid, known.header_rows)
        if known.layout == "predictions" or table.columns.keys() <= set(map(table.find, known.known_columns)):
            cells = [
                cell for name in map(table.find, known.score_columns) if name for cell in table.columns[name][:2000]
            ]
            tables[id(grid)] = known.changed(
                decimal=proven_decimal(grid, cells) or known.decimal, reasons={}, cautions=()
            )
        else:  # only what is new is guessed
            settled = replace(
                options,
                layout=known.layout,
                dataset_column=known.dataset_columns,
                method_column=known.method_columns,
                repeat_column=known.repeat_columns,
                file_names=known.file_names or None,
                where=known.where,
                exclude=options.exclude + (known.ignored_columns if known.layout != "long" else ()),
            )
            fresh = _inferred_table(grid, settled, loaded, siblings)
            tables[id(grid)] = fresh.changed(decimal=fresh.decimal or known.decimal)
    return tables


def _inferred_table(grid: Grid, options: TableOptions, loaded: Sources, siblings: Siblings) -> TableSpec:
    declared = loaded.declared[grid.source]
    unsaid = {name: value for name, value in declared.example_options.items() if not getattr(options, name)}
    options = replace(options, **unsaid) if options.layout in ("auto", "predictions") else options
    if declared.tool and declared.example_options:
        options = _for_one_task(options, grid, loaded)
    sheet = Sheet(grid, count_header_rows(grid, options), options, declared)
    spec = guess_table(sheet, siblings)
    is_alone = len(loaded.items) == 1 and not loaded.has_folder  # so that its path names nothing
    if options.file_names:
        spec = spec.changed(file_names=options.file_names)
    elif not is_alone and not sheet.declared.is_complete:
        spec = siblings.with_file_names(spec, sheet)
    # Where the path names the method, the rows can be no methods.
    cautions = [caution for caution in spec.cautions if caution.code != "rows" or "{method}" not in spec.file_names]
    if spec.layout == "predictions":
        cautions += unused.beside_predictions(sheet, spec, siblings)
    else:
        _require_headings(sheet, spec)
    return spec.changed(reasons=TABLE_REASONS | spec.reasons, cautions=tuple(cautions))


def _for_one_task(options: TableOptions, grid: Grid, loaded: Sources) -> TableOptions:
    """Each task of a log has its own fields, so a cluster or a slice need only be among those of some."""

    def is_of_others(name: str) -> bool:
        has_it = [other for other in loaded.grids if name_key(name) in map(name_key, other.rows[0])]
        return bool(has_it) and not any(other is grid for other in has_it)

    if options.cluster_column and is_of_others(options.cluster_column):
        task = listing(loaded.declared[grid.source].task_metrics)
        loaded.cautions.append(
            f"The questions of {task} have no '{options.cluster_column}', so each counts as independent."
        )
        options = replace(options, cluster_column=None)
    return replace(options, slice_column=tuple(name for name in options.slice_column if not is_of_others(name)))


def _require_headings(sheet: Sheet, spec: TableSpec) -> None:
    """A spec tells the columns of scores apart by their headings."""
    for column in spec.score_columns:
        if column != (heading := joined_heading(sheet.table.levels[column])):
            count = sum(joined_heading(parts) == heading for parts in sheet.table.levels.values())
            fault = f"{count} columns are called '{heading}'" if heading else "a column of numbers has no name"
            cure = Cure.of("it is not needed", exclude=column)
            raise Doubt(f"{sheet.grid.place(0)}: {fault}.", cure, by_hand="Otherwise give each column its own name.")


def inferred_spec(
    loaded: Sources, parts: list[Records], options: TableOptions, earlier: Spec | None, trusted: Sequence[str]
) -> tuple[Spec, Rows]:
    said = earlier or Spec().with_options(options)
    summaries = summaries_among_repeats(parts, [*said.keep, *said.exclude])
    said = unused.without_extras(said.changed(reasons={}, cautions=()), summaries)
    rows = Rows(parts, said.exclude, said.keep)
    if earlier and earlier.metric != UNNAMED:
        options = replace(options, metric=earlier.metric)
    if earlier and earlier.lower_is_better is not None:
        options = replace(options, lower_is_better=earlier.lower_is_better)
    spec = _with_measures(said, chosen_measures(loaded, rows, options))
    if not loaded.grids or loaded.runs_by_table or any(part.predictions for part in parts):
        return spec, rows
    of_runs = [name for part in parts if not part.table for name in {*part.datasets, *part.methods}]
    means = rows.means(as_shares(rows, rows.column(spec.metric, is_metric=True), spec.percent).values)
    has_losses = spec.lower_is_better or bool(spec.lower_is_better_where)
    metric = replace(metric_names.describe(spec.metric), lower_is_better=has_losses)
    extras = ExtrasFinder(rows, means, metric, {*spec.keep, *of_runs, *trusted}).find()
    if extras.set_aside:
        rows = Rows(parts, [*spec.exclude, *extras.set_aside], spec.keep)
    if extras.set_aside and spec.lower_is_better_where:  # what is set aside has no direction
        spec = _with_measures(said, chosen_measures(loaded, rows, options))
    spec = unused.without_extras(spec, extras)
    doubts = [*unused.beside_scores(rows, spec), *unused.numbers_in_names(rows, spec), *contrary_datasets(rows, spec)]
    return spec.changed(cautions=(*spec.cautions, *doubts)), rows


def _with_measures(said: Spec, chosen: Spec) -> Spec:
    return said.changed(
        metric=chosen.metric,
        time=chosen.time,
        lower_is_better=chosen.lower_is_better,
        lower_is_better_where=chosen.lower_is_better_where or said.lower_is_better_where,
        is_direction_doubtful=chosen.is_direction_doubtful,
        reasons=said.reasons | chosen.reasons,
        cautions=said.cautions + chosen.cautions,
    )
