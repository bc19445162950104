"""One or more sources as one set of results."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data.files import InputError, did_you_mean, listing, name_key
from . import metric_names, names
from .choosing import MAJORITY, choose_direction, choose_time, unify_measures
from .results import Records, Results, TableOptions
from .rows import Rows
from .sources import read_sources

_NOT_GROUPS = {"status", "failure", "machine", "family"}


def read_results(sources: Sequence[Any], options: TableOptions) -> Results:
    for option, choices in {"layout": "auto wide long transposed", "duplicates": "error mean first last"}.items():
        if getattr(options, option) not in choices.split():
            raise InputError(f"--{option} is '{getattr(options, option)}'. Give one of: {listing(choices.split())}.")
    if not sources or options.decimal not in (None, ".", ","):
        raise InputError("--decimal takes '.' or ','." if sources else "Give at least one table or run folder.")
    parts = read_sources(sources, options)
    metric = unify_measures(parts, options)
    notes = [f"{part.source}: {' '.join(dict.fromkeys(part.notes))}" for part in parts]
    rows = Rows(parts, options, notes)
    known = list(dict.fromkeys(name for part in parts for name in part.measures))
    time = choose_time(known, metric, options, rows.source)
    faults = {name: m.fault for part in reversed(parts) for name, m in part.measures.items() if m.fault}
    for name in (metric, time):
        if name in faults:
            raise faults[name]
    readable = [name for name in dict.fromkeys([metric, *known]) if name not in faults]
    measures = {name: rows.matrix(name, is_metric=name == metric) for name in readable}
    if np.isnan(measures[metric].values).all():
        raise InputError(f"{rows.source}: holds no value of '{metric}'. Check the table, or why its run failed.")
    lower, why, doubts = choose_direction(parts, metric, options)
    results = Results(rows.datasets, rows.methods, metric, lower, measures, bool(why), time, notes=notes)
    results.warnings = rows.warnings + doubts
    results.seconds = measures[time].values if time else None
    if MAJORITY in measures and metric != MAJORITY:
        results.majority = np.fmax.reduce(measures.pop(MAJORITY).values, axis=1)
    results.measures = {
        name: m for name, m in measures.items() if name == metric or (name != time and np.isfinite(m.values).any())
    }
    notes.append(f"The metric is '{metric}'; {'lower' if lower else 'higher'} is better, {why or 'by assumption'}.")
    notes += [f"Times are from '{time}', in seconds."] * bool(time)
    _add_labels(results, rows, options)
    _add_runs(results, parts)
    _warn_of_scales(results)
    return results


def _add_labels(results: Results, rows: Rows, options: TableOptions) -> None:
    keys = list(dict.fromkeys(key for part in rows.parts for key in part.labels))
    by_dataset: dict[str, list[str]] = {}
    for key in keys:
        filled = {(code, cell) for code, cell in zip(rows.dataset_codes.tolist(), rows.label(key), strict=True) if cell}
        if len(value_of := dict(filled)) == len(filled):
            by_dataset[key] = [value_of.get(code, "") for code in range(len(rows.datasets))]
    family = options.family_column or (
        "family" if any(part.manifest or "machine" in part.labels for part in rows.parts) else ""
    )
    given = next((values for key, values in by_dataset.items() if name_key(key) == name_key(family) and family), None)
    if options.family_column and given is None:
        raise InputError(
            f"--family-column: no column '{family}' has one value for each dataset.{did_you_mean(family, by_dataset)}"
        )
    results.families = given or list(map(names.catalog_family, rows.datasets))
    results.groups = {
        key: values for key, values in by_dataset.items() if values is not given and key not in _NOT_GROUPS - {"family"}
    }
    if "machine" in map(name_key, keys):
        results.machines = sorted({name for cell in set(rows.label("machine")) for name in cell.split(" + ") if name})
    if "failure" in keys:
        results.failures = {
            rows.name(cell): cause for cell, cause in zip(rows.cells, rows.label("failure"), strict=True) if cause
        }


def _add_runs(results: Results, parts: list[Records]) -> None:
    manifests = [part.manifest for part in parts if part.manifest]
    results.folders = [part.folder for part in parts if part.folder]
    if not manifests:
        return
    results.manifest = manifests[0] | {key: {} for key in ("datasets", "methods")}
    for part in parts:
        for name, facts in part.manifest.get("datasets", {}).items():
            if results.manifest["datasets"].setdefault(name, facts).get("data_hash") != facts.get("data_hash"):
                raise InputError(
                    f"{part.source}: its '{name}' is not the data of that name in the other run. "
                    "Rename or --exclude it."
                )
        results.manifest["methods"] |= part.manifest.get("methods", {})
        if changed := protocol_changes(manifests[0], part.manifest, ignore={"seed"}):
            results.warnings.append(
                f"The runs' protocols differ ({listing(changed)}), so their scores may not be comparable."
            )
    if len(parts) > 1:
        # Each run is named after the bags' first dataset in it, so the hashes say best which datasets are kin.
        hashes = [results.manifest["datasets"].get(name, {}).get("bags_hash") for name in results.datasets]
        counts, firsts = Counter(hashes), dict(zip(hashes[::-1], results.datasets[::-1], strict=True))
        results.families = [
            names.catalog_family(firsts[key]) or firsts[key] if key and counts[key] > 1 else family
            for key, family in zip(hashes, results.families, strict=True)
        ]
        results.manifest["merged"] = True
        results.machines += ["an unnamed machine"] * any(not p.manifest and results.time in p.measures for p in parts)


def protocol_changes(first: dict[str, Any], second: dict[str, Any], ignore: set[str]) -> list[str]:
    before, after = first.get("protocol") or {}, second.get("protocol") or {}
    keys = sorted(before.keys() & after.keys() - ignore - {"timeout"})
    return [f"{key}: {before[key]} and {after[key]}" for key in keys if before[key] != after[key]]


def _warn_of_scales(results: Results) -> None:
    sizes = np.abs(results.scores)
    if results.full_scale != 100 or np.nanmax(sizes) <= 20:
        return
    sides = [(results.methods, 0)] + [(results.datasets, 1)] * (metric_names.is_lower_better(results.metric) is False)
    for labels, axis in sides:
        if small := [name for name, most in zip(labels, np.fmax.reduce(sizes, axis=axis), strict=True) if most <= 1]:
            results.warnings.append(
                f"Scores of {listing(small)} are all at most 1, while others look like percentages. "
                "Check that all use one scale."
            )
