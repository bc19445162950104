"""The records of all sources as one table, by a spec."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...data.files import InputError, did_you_mean, listing, name_key
from ...data.files.run_format import MAJORITY, Manifest, catalog_family, families
from ..model import Cell, Costs, Cure, Direction, Measure, Notice, Origin, ScoreTable, notices
from . import examples, repeats, scales
from .advice import Doubt
from .declarations import declared_directions
from .guessing import metric_names, names
from .guessing.measures import checked_direction
from .records import Column, Records
from .rows import Rows, measure_in, measure_key, measure_names, metric_by_dataset, unnamed_measure
from .spec import Spec
from .table import matching


def assemble(rows: Rows, spec: Spec) -> ScoreTable:
    return _Assembly(rows, spec).table()


class _Assembly:
    """Each step returns its part of the table, and adds what it has to say to `cautions` and `notes`."""

    def __init__(self, rows: Rows, spec: Spec) -> None:
        self.rows, self.spec = rows, spec
        of_sources = [line for part in rows.parts for line in part.cautions]
        self.cautions = [*spec.cautions, *notices("source", of_sources), *notices("spelling", rows.cautions)]
        self.notes = notices("source", _source_notes(rows.parts))
        self.outputs = examples.outputs_by_cell(rows, spec)

    def table(self) -> ScoreTable:
        rows, spec = self.rows, self.spec
        measure, costs, others = self._measure(), self._costs(), self._other_measures()
        majority = others.pop(MAJORITY, None)
        stated_families, run = self._families(), self._run()
        # Each run names a family after its own datasets, so the hashes say best which are kin.
        kin = families(run.datasets) if len(rows.parts) > 1 else {}
        origin = Origin(
            run=run,
            folders=tuple(part.folder for part in rows.parts if part.folder),
            baseline=next((part.baseline for part in rows.parts if part.baseline), None),
            baseline_path=next((part.source for part in rows.parts if part.baseline), ""),
            is_merged=len(rows.parts) > 1,
            machines=_machines(rows, costs),
            n_examples=examples.count(self.outputs, rows),
            slice_columns=examples.slice_columns(self.outputs),
            spec=spec.to_data(),
            cautions=tuple(self.cautions),
            notes=tuple(self.notes),
        )
        return ScoreTable(
            datasets=rows.datasets,
            methods=rows.methods,
            metric=spec.metric,
            measures={spec.metric: measure} | others,
            families=[kin.get(name, stated) for name, stated in zip(rows.datasets, stated_families, strict=True)],
            groups=self._groups(),
            costs=costs,
            examples=examples.by_dataset(self.outputs, rows, measure, origin),
            failures=_failures(rows, measure.values),
            majority=majority and np.fmax.reduce(majority.values, axis=1),
            origin=origin,
        )

    def _measure(self) -> Measure:
        rows, spec = self.rows, self.spec
        column = _scores(rows, spec)
        self.notes += notices("repeats", repeats.check_duplicates(rows, column.values, spec.metric, spec.duplicates))
        measure = examples.completed(repeats.averaged(rows, column, spec.metric, spec.duplicates), self.outputs, rows)
        self.cautions += examples.cautions(measure, self.outputs)
        if not examples.are_tries(measure):
            doubts = repeats.repeat_cautions(rows, column.values, spec.metric, spec.duplicates)
            self.cautions += notices("repeats", doubts)
        if measure.repeats:
            most = np.bincount(measure.repeats.cells).max()
            self.notes.append(
                Notice(
                    "repeats",
                    f"Each score is the mean of up to {most} rows, and its spread is their standard deviation.",
                )
            )
        if spec.exclude:
            self.notes.append(Notice("exclude", f"Left out: {listing(map(repr, spec.exclude), 20)}."))
        measure = self._with_direction(measure)
        if measure.is_one_metric and any(part.table and not part.predictions for part in rows.parts):
            metric = replace(measure.metric, lower_is_better=measure.direction.lower_is_better)
            self.cautions += scales.check_scales(rows, column.values, metric, spec.keep)
        return measure

    def _lower_by_dataset(self) -> np.ndarray:
        is_lower = np.full(len(self.rows.datasets), bool(self.spec.lower_is_better))
        for label, wanted in self.spec.lower_is_better_where.items():
            values = _dataset_values(self.rows, label, "--lower-is-better-where")
            for value in wanted:
                if not any(matches := matching(values, (value,))):
                    self._doubt_direction(
                        f"--lower-is-better-where has no effect: no dataset's '{label}' is '{value}'."
                    )
                is_lower |= matches
        return is_lower

    def _doubt_direction(self, sentence: str) -> None:
        self.cautions.append(Notice("lower_is_better", sentence))

    def _with_direction(self, measure: Measure) -> Measure:
        rows, spec, is_lower = self.rows, self.spec, self._lower_by_dataset()
        lower_on = frozenset(() if is_lower.all() else np.array(rows.datasets)[is_lower].tolist())
        is_known = spec.lower_is_better is not None or bool(spec.lower_is_better_where)
        direction = Direction(bool(is_lower.all()), lower_on, is_known, not spec.is_direction_doubtful)
        if not is_known:
            self._doubt_direction(
                "The table does not say which way is better, so higher is assumed. "
                "If lower is, give --lower-is-better; if it is "
                "for some datasets, --lower-is-better-where COLUMN=VALUE."
            )
        by_dataset = metric_by_dataset(rows, spec.metric)
        lower_by_metric = dict(zip(by_dataset[1], is_lower.tolist(), strict=True)) if by_dataset else {}
        for name, lower in () if spec.dataset_metrics else lower_by_metric.items():
            if (metric := metric_names.describe(name)).is_settled and metric.lower_is_better != lower:
                self._doubt_direction(
                    f"{'Lower' if lower else 'Higher'} '{name}' is taken as better, "
                    "although its name suggests the opposite."
                )
        if by_dataset or lower_on:
            sentence = (
                "The datasets have different metrics. That does not affect the ranks, "
                "Friedman's test or the sign test. But Wilcoxon's test compares differences that are in different "
                "units, and a mean score has no meaning."
                ""
            )
            if self.outputs and not lower_on:  # the mean over the datasets is then given, as the tools give it
                sentence = "The datasets have different metrics, so a mean over them has no clear meaning."
            self.cautions.append(Notice("scale", sentence))
        why = spec.reasons.get("lower_is_better", "as the spec says" if is_known else "by assumption")
        which = f"each dataset's own ({listing(lower_by_metric)})" if by_dataset else f"'{spec.metric}'"
        self.notes.append(Notice("metric", f"The metric is {which}; {direction.on(rows.datasets)}, {why}."))
        return replace(measure, direction=direction, is_one_metric=not by_dataset and not lower_on)

    def _costs(self) -> Costs | None:
        rows, name = self.rows, self.spec.time
        if name.lower() in ("", "none"):
            return None
        if not any(measure_in(part, name) for part in rows.parts):
            self.cautions.append(Notice("no times", f"There are no times, as no source has '{name}'."))
            return None
        column = _usable(rows, rows.column(name), Cure.of("no times are needed", time="none"))
        column.values = np.where(column.has_unit, column.values, column.values * names.seconds_per_unit(name))
        times, noise = repeats.averaged(rows, column, name, self.spec.duplicates), None
        if not any(part.table for part in rows.parts) and np.isfinite(column.spreads).any():
            noise = np.nan_to_num(rows.means(column.spreads))
            self.notes.append(Notice("time", "Times within their noise, or within a tenth of each other, are tied."))
        self.notes.append(Notice("time", f"Times are from '{name}', and are shown in seconds."))
        return Costs(name, times.values, noise=noise, repeats=times.repeats)

    def _other_measures(self) -> dict[str, Measure]:
        parts, spec = self.rows.parts, self.spec
        stacked = {part.stacked_measure for part in parts if part.stacked_measure}
        taken = set(map(measure_key, [spec.metric, spec.time, *stacked]))
        if not any(spec.metric in part.measures for part in parts):
            taken.update(map(unnamed_measure, parts))
        others = {name: self._other_measure(name) for name in measure_names(parts) if measure_key(name) not in taken}
        if unused := [
            name for name, measure in others.items() if measure is None and any(part.table for part in parts)
        ]:
            sentence = (
                "These columns are not used, because they do not hold scores that differ between methods: "
                f"{listing(map(repr, unused), 100)}."
            )
            self.notes.append(Notice("unused", sentence))
        return {name: measure for name, measure in others.items() if measure}

    def _other_measure(self, name: str) -> Measure | None:
        rows, spec = self.rows, self.spec
        column, metric = rows.column(name), metric_names.describe(name)
        if column.faults or np.isnan(column.values).all():
            return None
        if not metric_names.preference(name) and not rows.differs_by_method(name):
            return None
        if metric.has_points:
            column = scales.as_shares(rows, column, spec.percent)
            try:
                scales.check_scales(rows, column.values, metric, spec.keep)
            except InputError:
                self.notes.append(Notice("scale", f"'{name}' is left out, as it mixes percentages and shares."))
                return None
        measure = examples.completed(repeats.averaged(rows, column, name, spec.duplicates), self.outputs, rows)
        checked = checked_direction(name, measure.values)
        if len(declared := set(declared_directions(rows, name).values())) == 1:
            checked = replace(checked, lower_is_better=declared.pop(), is_settled=True)
        is_known = checked.lower_is_better is not None
        direction = Direction(bool(checked.lower_is_better), is_known=is_known, is_settled=checked.is_settled)
        return replace(measure, direction=direction)

    @property
    def _family_column(self) -> str:
        """A run's table, which alone names machines, has a column of families."""
        return self.spec.family_column or ("family" if _names_machines(self.rows) else "")

    def _families(self) -> list[str]:
        rows, column = self.rows, self._family_column
        if self.spec.family_column:
            return _dataset_values(rows, column, "--family-column")
        stated = rows.by_dataset(column) if column in rows.label_names else None
        return stated or list(map(catalog_family, rows.datasets))

    def _groups(self) -> dict[str, list[str]]:
        taken = (name_key(self._family_column), "machine", "failure")
        labels = {name: self.rows.by_dataset(name) for name in self.rows.label_names if name_key(name) not in taken}
        return {name: values for name, values in labels.items() if values}

    def _run(self) -> Manifest:
        """All the runs among the sources, as one."""
        runs = [(part.source, part.run) for part in self.rows.parts if part.run]
        if not runs:
            return Manifest()
        merged = runs[0][1].model_copy(update={"datasets": {}, "methods": {}})
        for source, run in runs:
            for name, facts in run.datasets.items():
                if merged.datasets.setdefault(name, facts).data_hash != facts.data_hash:
                    raise InputError(
                        f"{source}: its '{name}' is not the data of that name in the other run. Rename or --exclude it."
                    )
            merged.methods |= run.methods
            changes = run.protocol.changes_from(merged.protocol) if run.protocol and merged.protocol else {}
            changes.pop("seed", None)
            for name, facts in run.datasets.items():
                if not changes and len({facts.outer_splits, merged.datasets[name].outer_splits} - {""}) > 1:
                    changes["splits"] = f"{merged.datasets[name].outer_splits}, and {facts.outer_splits}"
            if changes:
                named = listing(changes.values())
                self.cautions.append(
                    Notice("protocol", f"The runs' protocols differ ({named}), so their scores may not be comparable.")
                )
        return merged


def _source_notes(parts: list[Records]) -> list[str]:
    """Sources that were read alike share a line."""
    sources: dict[str, list[str]] = {}
    for part in parts:
        sources.setdefault(" ".join(dict.fromkeys(part.notes)), []).append(part.source)
    return [f"{listing(alike, 3)}: {notes}" for notes, alike in sources.items()]


def _usable(rows: Rows, column: Column, *cures: Cure) -> Column:
    """Stops at the first cell that is no number. Trying the cures shows which of them suit its fault."""
    for row, fault in column.faults.items():
        has_number = np.isfinite(column.values)
        for names_of_side, codes in ((rows.methods, rows.method_codes), (rows.datasets, rows.dataset_codes)):
            if not has_number[codes == codes[row]].any() and has_number.any():
                name = names_of_side[codes[row]]
                cures += (Cure.of(f"'{name}' holds no scores", exclude=name),)
        marks = Cure.of("a dot marks decimals", decimal="."), Cure.of("a comma marks decimals", decimal=",")
        raise Doubt(
            fault, *marks, *cures, by_hand="Write a plain number, or leave the cell empty if there is no result."
        )
    return column


def _scores(rows: Rows, spec: Spec) -> Column:
    has_metric = [part for part in rows.parts if measure_in(part, spec.metric, is_metric=True)]
    covered = {method for part in has_metric for method in part.methods}
    for part in rows.parts:
        # A method may have a file for each metric or task, but must have the metric in one of them.
        if not covered.issuperset(set(part.methods) - set(spec.exclude)):
            raise Doubt(
                f"{part.source}: has no '{spec.metric}'.{did_you_mean(spec.metric, part.measures)} "
                f"It has: {listing(part.measures, 20)}.",
                *(Cure.of(f"'{name}' will do", metric=name) for name in part.measures if metric_names.is_telling(name)),
                Cure.of("that file is not needed", exclude=Path(part.source).name),
                by_hand="Every method needs the same metric.",
            )
    column = _usable(rows, rows.column(spec.metric, is_metric=True))
    if np.isnan(column.values).all():
        raise InputError(f"{rows.source}: holds no value of '{spec.metric}'. Check the table, or why its run failed.")
    return scales.as_shares(rows, column, spec.percent)


def _dataset_values(rows: Rows, label: str, option: str) -> list[str]:
    """Each dataset's value in a column, which may be that of the datasets' own names."""
    if name_key(label) in map(name_key, rows.label_names):
        values = rows.by_dataset(label)
    else:
        keys = [name for part in rows.parts if part.table for name in part.table.dataset_columns]
        values = rows.datasets if name_key(label) in map(name_key, [*keys, "dataset"]) else None
    if values is None:
        known = ["dataset", *(name for name in rows.label_names if rows.by_dataset(name))]
        raise InputError(
            f"{option}: no column '{label}' has one value for each dataset.{did_you_mean(label, known)} "
            f"Give one of: {listing(known, 20)}."
        )
    return values


def _names_machines(rows: Rows) -> bool:
    return "machine" in map(name_key, rows.label_names)


def _machines(rows: Rows, costs: Costs | None) -> tuple[str, ...]:
    cells = set(rows.label("machine")) if _names_machines(rows) else set()
    machines = sorted({name for cell in cells for name in cell.split(" + ") if name})
    has_other_times = costs and any(
        not part.run and not part.baseline and costs.name in part.measures for part in rows.parts
    )
    if has_other_times and any(part.run for part in rows.parts):
        machines.append("an unnamed machine")
    return tuple(machines)


def _failures(rows: Rows, scores: np.ndarray) -> dict[Cell, str]:
    causes = rows.failures
    if "failure" in rows.label_names:
        causes |= {row: cause for row, cause in enumerate(rows.label("failure")) if cause}
    failures: dict[Cell, str] = {}
    for row, cause in causes.items():
        if np.isnan(scores.flat[rows.cells[row]]):
            failures.setdefault(rows.name(rows.cells[row]), cause)
    return failures
