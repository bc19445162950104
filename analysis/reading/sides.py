"""The two sides of a gate: a baseline, which may be several reruns, and current results that are read as it was."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...data.files import InputError, listing
from ...data.files.baseline_format import is_baseline
from ..model import Cure, Notice, ScoreTable
from . import advice
from .advice import Doubt
from .formats.baseline_file import baseline_spec
from .guessing.metric_names import is_neutral
from .guessing.names import REPEAT, words_in
from .measures import OPEN_DIRECTION
from .options import TableOptions, as_sources
from .reader import read_table, unused_options
from .spec import UNNAMED, Spec
from .whole_runs import require_whole_runs


def read_both(baseline: Any, current: Any, options: TableOptions) -> tuple[ScoreTable, ScoreTable]:
    before, after = advice.advised(lambda tried: _both_sides(baseline, current, tried), options)
    require_whole_runs(as_sources(baseline), before)
    require_whole_runs([current], after)
    return before, after.with_notices(unused_options(before, after))


def read_for_baseline(given: Any, options: TableOptions, earlier: Spec | None, as_runs: bool | None) -> ScoreTable:
    def read(tried: TableOptions) -> list[ScoreTable]:
        table = _one_side(given, tried, earlier, as_runs)
        _require_direction(table)
        return [table]

    [table] = advice.advised(read, options)
    require_whole_runs(as_sources(given), table)
    return table


def _both_sides(baseline: Any, current: Any, options: TableOptions) -> tuple[ScoreTable, ScoreTable]:
    """Nothing that the baseline has is set aside in the current results."""
    # --time names a column of the current results. A baseline file knows its times.
    is_stored = isinstance(baseline, str | PathLike) and is_baseline(Path(baseline))
    before = _one_side(baseline, replace(options, time=None) if is_stored else options, as_runs=True)
    spec = _stored_spec(before, baseline)
    if not before.origin.baseline:  # its spec has the user's conditions, and those that were inferred beside them
        options = replace(options, lower_is_better_where=spec.lower_is_better_where)
    after = _read_as_before([current], options, spec, [*before.datasets, *before.methods])
    spec_now = Spec.model_validate(after.origin.spec)
    positives = [{table.positive for table in side.table} - {""} for side in (spec, spec_now)]
    if all(positives) and positives[0] != positives[1]:
        raise InputError(f"The baseline's positive class is '{min(positives[0])}'. To change it, write it again.")
    if after.lower_is_better != before.lower_is_better and not before.lower_is_better_on:
        raise InputError(
            f"The baseline's scores have no name, and the current ones are '{after.metric}'. Name them with --metric."
        )
    for name in spec_now.percent:
        _refuse_stale_percent(name, before, after)
    _require_direction(before)
    if before.metric == UNNAMED:
        _require_direction(after)
    return before, after


def _read_as_before(
    sources: list[Any], options: TableOptions, earlier: Spec | None, trusted: Sequence[str] = ()
) -> ScoreTable:
    """Where a table changed and its layout is guessed anew, its clusters, slices and times still count."""
    table = read_table(sources, options, earlier, trusted)
    if earlier is None:
        return table
    unused = {name for part in Spec.model_validate(table.origin.spec).table for name in part.ignored_columns}
    asked = options
    for part in earlier.table:
        asked = replace(
            asked,
            cluster_column=asked.cluster_column or (part.cluster_column if part.cluster_column in unused else None),
            slice_column=(*asked.slice_column, *(name for name in part.slice_columns if name in unused)),
            time=asked.time or (part.time_column if part.time_column in unused else None),
        )
    return table if asked == options else read_table(sources, asked, earlier, trusted)


def _require_direction(table: ScoreTable) -> None:
    """A gate that guessed the direction wrongly would pass every regression."""
    if not table.measure.direction.is_known and not is_neutral(table.metric):
        raise Doubt(
            f"Nothing says which way '{table.metric}' is better.",
            Cure.of("lower is", lower_is_better=True),
            Cure.of("higher is", higher_is_better=True),
        )
    for caution in table.origin.cautions:
        if caution.code == OPEN_DIRECTION:
            raise Doubt(caution.sentence, *caution.cures)


def _refuse_stale_percent(name: str, before: ScoreTable, after: ScoreTable) -> None:
    """A baseline's --percent would shrink scores that have since been mended."""
    old, new = _usual_size(name, before), _usual_size(name, after)
    if new < old / 30 and new <= 0.01:
        raise InputError(
            f"The baseline was read with --percent {name}, but its current scores look like shares already. "
            "If they are, remove the baseline and write it again."
        )


def _usual_size(name: str, table: ScoreTable) -> float:
    """Of the scores of a dataset or a method."""
    sizes = [abs(score) for cell, score in table.scored_cells if name in cell]
    return float(np.median(sizes)) if sizes else np.nan


def _stored_spec(table: ScoreTable, source: object) -> Spec:
    """How later results of the same project are to be read."""
    if baseline := table.origin.baseline:
        return baseline_spec(baseline, str(source)).changed(metric=table.metric)
    return Spec.model_validate(table.origin.spec)


def _one_side(
    given: Any, options: TableOptions, earlier: Spec | None = None, as_runs: bool | None = None
) -> ScoreTable:
    """Several sources are reruns if `as_runs`; by default, if they hold the same cells."""
    sources, doubts = as_sources(given), []
    if len(sources) > 1 and (as_runs or (as_runs is None and options.duplicates == "error" and not options.file_names)):
        try:
            first = _read_as_before(sources[:1], options, earlier)
            spec, names = _stored_spec(first, sources[0]), [*first.datasets, *first.methods]
            runs = [first, *(_read_as_before([source], options, spec, names) for source in sources[1:])]
        except InputError:
            if as_runs:
                raise
        else:
            if as_runs or _are_reruns(runs, sources):
                return _of_runs(runs, sources)
            if all(_have_same_cells(run, first) for run in runs):
                sentence = "Each file is taken as another method. If they are reruns of one, give --runs."
                doubts.append(Notice("reruns", sentence))
    return _read_as_before(sources, options, earlier).with_notices(doubts)


def _have_same_cells(first: ScoreTable, second: ScoreTable) -> bool:
    return (first.datasets, first.methods) == (second.datasets, second.methods)


def _are_reruns(runs: list[ScoreTable], sources: Sequence[Any]) -> bool:
    first = runs[0]
    if not all(_have_same_cells(run, first) for run in runs):
        return False
    # Tables that name their datasets and no method are, unless numbered like runs, a file for each method.
    is_method_in_path = first.methods == ["method"] and first.datasets != ["dataset"]
    paths = [Path(source) for source in sources if isinstance(source, str | PathLike)]
    are_numbered = all(_is_numbered(path.stem) or _is_numbered(path.parent.name) for path in paths)
    return not is_method_in_path or are_numbered


def _is_numbered(name: str) -> bool:
    rest = {word.rstrip("0123456789") for word in words_in(name)} - {""}
    return any(map(str.isdigit, name)) and (not rest or bool(rest & {*REPEAT, "r", "baseline", "base", "result"}))


def _of_runs(runs: list[ScoreTable], sources: Sequence[Any]) -> ScoreTable:
    """The scores are the runs' means, and the times their medians."""
    first = runs[0]
    for run, source in zip(runs, sources, strict=True):
        if not _have_same_cells(run, first) or (np.isnan(run.scores) != np.isnan(first.scores)).any():
            name = source if isinstance(source, str | PathLike) else "a table"
            raise InputError(
                f"{name}: does not have the same methods and datasets as the first run. "
                "Add the missing ones, or leave them out with --exclude."
            )
    _refuse_repeated_seeds(runs)
    cautions = [caution for run in runs for caution in run.origin.cautions]
    if all(np.array_equal(run.scores, first.scores, equal_nan=True) for run in runs):
        sentence = (
            "The runs are identical, so the gate assumes that there is no noise between runs. "
            "If seeds matter, give each run another seed."
        )
        cautions.append(Notice("reruns", sentence))
    origin = replace(first.origin, baseline=None, folders=(), cautions=tuple(cautions))
    merged = replace(first, reruns=tuple(runs), origin=origin)
    by_cell = merged.rerun_scores
    means = [
        [np.mean(by_cell.get((dataset, method), np.nan)) for method in first.methods] for dataset in first.datasets
    ]
    times = [run.costs.values for run in runs if run.costs]
    return replace(
        merged,
        measures={first.metric: first.measure.with_values(np.array(means))},
        costs=first.costs and replace(first.costs, values=np.median(times, axis=0)),
    ).with_notices(notes=[Notice("reruns", f"The {len(runs)} sources are taken as reruns.")])


def _refuse_repeated_seeds(runs: list[ScoreTable]) -> None:
    """A study repeats itself exactly at one seed, and would seem to have no noise."""
    protocols = [run.origin.study.protocol for run in runs if run.origin.study.protocol]
    seeds = [protocol.seed + repeat for protocol in protocols for repeat in range(protocol.repeats)]
    if len(set(seeds)) < len(seeds):
        raise InputError(f"The runs share seeds ({listing(seeds)}). Give each its own, with `bagbench run --seed`.")
