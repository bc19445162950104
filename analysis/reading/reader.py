"""From sources to a table: by the spec that is given, or by one that is inferred."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...data.files import Grid, InputError, did_you_mean, listing, name_key
from ..model import Cure, Notice, ScoreTable, notices
from . import advice
from .assemble import assemble
from .declarations import main_metrics
from .inferring import fitting_table, inferred_spec, inferred_tables
from .options import TableOptions, flag
from .parse import parse
from .prediction_scores import Asked, asked_metric
from .predictions import parse_predictions
from .records import MAIN_SCORE, MAX_METHODS, Records
from .rows import Rows, unnumbered_parts
from .same_examples import check_same_examples
from .scales import ABOVE_ONE
from .sources import Sources, load_sources
from .spec import Spec, TableSpec

_TRUE_OF_OWN_FILES = {"dataset_column": ("dataset",), "method_column": ("method",), "layout": "long", "decimal": "."}


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A large table is millions of small lists with no cycles, which the collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_table(
    sources: Sequence[Any], options: TableOptions, earlier: Spec | None = None, trusted: Sequence[str] = ()
) -> ScoreTable:
    """`earlier` is how the same project's results were read before, and is followed as far as it fits.

    `trusted` are names known to be datasets or methods, which are never set aside.
    """
    return read_with_spec(sources, options, earlier, trusted)[0]


@_without_garbage_collection()
def read_with_spec(
    sources: Sequence[Any], options: TableOptions, earlier: Spec | None = None, trusted: Sequence[str] = ()
) -> tuple[ScoreTable, Spec]:
    """The spec still has the reasons for its guesses."""
    given = Spec.load(Path(options.spec)) if options.spec else None
    if given and options.structure_given:
        raise InputError(
            f"{flag(options.structure_given[0])} cannot be given with --spec. Edit {options.spec} instead."
        )
    if stored := given or earlier:
        stored = stored.with_options(options)
        options = replace(options, sheet=stored.sheet, encoding=stored.encoding)
    loaded = load_sources(sources, options)
    if given and stored:
        tables = {id(grid): _stated_table(grid, stored) for grid in loaded.grids}
    else:
        tables = inferred_tables(loaded, options, None if options.structure_given else stored)
    keep = stored.keep if stored else options.keep
    asked = asked_metric(options.metric or (stored.metric if stored else ""), options.metric_function)
    parts = [i if isinstance(i, Records) else _parsed(i, tables[id(i)], keep, asked) for i in loaded.items]
    check_same_examples(
        parts, stored.exclude if stored else options.exclude, are_ids_given=bool(options.id_column or given)
    )
    for part in parts:
        loaded.annotate(part)
    dataset_metrics = main_metrics(parts) | (stored.dataset_metrics if stored else {})
    if given and given.dataset_metrics:
        dataset_metrics = given.dataset_metrics
    elif stored and stored.dataset_metrics and dataset_metrics != stored.dataset_metrics:
        # A new task has a metric and a direction of its own.
        stored = stored.changed(lower_is_better=options.lower_is_better, lower_is_better_where={})
    if dataset_metrics:
        for part in parts:
            part.add_main_scores(dataset_metrics)
    is_known = tables and not any(table.reasons for table in tables.values())
    if stored and (given or (is_known and stored.dataset_metrics in ({}, dataset_metrics))):
        spec, rows = stored, Rows(parts, stored.exclude, stored.keep)
    else:
        spec, rows = inferred_spec(loaded, parts, options, stored, trusted)
    spec = spec.changed(dataset_metrics=dataset_metrics if spec.metric == MAIN_SCORE else {})
    of_tables = [caution for table in tables.values() for caution in table.cautions]
    cautions = [*notices("source", loaded.cautions), *of_tables, *spec.cautions]
    spec = spec.changed(table=_distinct(loaded.grids, tables), cautions=tuple(dict.fromkeys(cautions)))
    table = assemble(rows, spec)
    unused = notices("unused option", _unused_options(options, loaded, parts))
    return replace(table, origin=replace(table.origin, unused_options=tuple(unused))), spec


def read_to_compare(sources: Sequence[Any], options: TableOptions) -> tuple[ScoreTable, Spec]:
    """Rows that nothing names may be one method's datasets, as a gate takes them. That leaves nothing to compare."""
    table, spec = read_with_spec(sources, options)
    doubt = next((caution for caution in table.origin.cautions if caution.code == "rows"), None)
    if doubt is None or len(table.methods) > 1 or not 1 < len(table.datasets) <= MAX_METHODS:
        return table, spec
    [as_methods] = doubt.cures
    columns = [str(column) for _, column in as_methods.options]
    table, spec = read_with_spec(sources, options.with_cure(as_methods))
    as_datasets = Cure.of("they are datasets", dataset_column=columns)
    return table.with_notices(
        [Notice("rows", f"The names in '{columns[0]}' are taken as methods.", (as_datasets,))]
    ), spec


def read_alone(sources: Sequence[Any], options: TableOptions) -> ScoreTable:
    """For a command that reads no other results, so that an option which these do not use has no effect."""
    [table] = advice.advised(lambda tried: [read_to_compare(sources, tried)[0]], options)
    return table.with_notices(unused_options(table))


def unused_options(first: ScoreTable, *others: ScoreTable) -> list[Notice]:
    """Cautions about the options that none of a command's tables used."""
    unused = first.origin.unused_options
    return [caution for caution in unused if all(caution in table.origin.unused_options for table in others)]


def _parsed(grid: Grid, spec: TableSpec, keep: tuple[str, ...], asked: Asked) -> Records:
    return parse_predictions(grid, spec, keep, asked) if spec.layout == "predictions" else parse(grid, spec)


def _stated_table(grid: Grid, spec: Spec) -> TableSpec:
    if not spec.table:
        raise InputError(f"{grid.source}: the spec has no [[table]] to read it by. Write one with `bagbench inspect`.")
    return fitting_table(grid, spec) or spec.table[0]  # parsing by it will say what does not fit


def _distinct(grids: list[Grid], tables: dict[int, TableSpec]) -> tuple[TableSpec, ...]:
    """Files that are read alike share a table. Where they are not, each table names its files."""
    alike: dict[str, tuple[TableSpec, list[str]]] = {}
    for grid in grids:
        table = tables[id(grid)].changed(files=())
        alike.setdefault(table.model_dump_json(), (table, []))[1].append(Path(grid.source).name)
    if len(alike) == 1:
        return tuple(table for table, _ in alike.values())
    return tuple(table.changed(files=tuple(dict.fromkeys(files))) for table, files in alike.values())


def _unused_options(options: TableOptions, loaded: Sources, parts: list[Records]) -> list[str]:
    names = {name for part in parts for name in {*part.datasets, *part.methods}}
    names.update(*(unnumbered_parts(repeat) for part in parts for repeat in set(part.repeats)))
    columns = {name_key(name) for part in parts if part.table for name in part.table.ignored_columns}
    lines = []
    for option in ("exclude", "keep", "percent"):
        for name in getattr(options, option):
            is_column_or_file = option == "exclude" and (name_key(name) in columns or name in loaded.excluded_files)
            if name not in names and not is_column_or_file and name != ABOVE_ONE:
                lines.append(
                    f"{flag(option)} '{name}' has no effect, because nothing has that name.{did_you_mean(name, names)}"
                )
    if not loaded.grids:
        unused = [
            flag(name) for name in options.structure_given if getattr(options, name) != _TRUE_OF_OWN_FILES.get(name)
        ]
        if unused:
            lines.append(
                f"{listing(unused)} will have no effect, because runs and baselines are read by their own format."
            )
    if not any(part.predictions for part in parts):
        of_examples = [flag(name) for name in ("cluster_column", "slice_column") if getattr(options, name)]
        why = "no table has a row for each example. A run's groups are its clusters without any option"
        lines += [f"{name} has no effect, as {why}." for name in of_examples]
    if options.sheet and not any(grid.sheet for grid in loaded.grids):
        lines.append("--sheet has no effect, as no source has several sheets or tables.")
    return lines
