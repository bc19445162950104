"""The plain files through which a run reaches the analysis."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np

from ...data.files import csv_text, listing, write_file
from ...data.files.run_format import (
    BY_GROUP_FOLDER,
    FIRST_COLUMNS,
    FOLDS_FILE,
    LAST_COLUMNS,
    MANIFEST_FILE,
    PARTS_FILE,
    PREDICTION_COLUMNS,
    PREDICTIONS_FILE,
    RESULTS_FILE,
    SEEDS_FILE,
    Manifest,
    families,
    score_column,
)
from ..study import Study
from ..study.draws import digest
from .cells import Cell
from .held_out import HeldOut, by_bag, by_group, mixed_group, scores_of
from .manifest import manifest_of

_SCORE_FILES = (RESULTS_FILE, PREDICTIONS_FILE, MANIFEST_FILE, SEEDS_FILE, PARTS_FILE)
OUTPUTS = (*_SCORE_FILES, FOLDS_FILE, BY_GROUP_FOLDER)
_FOLD_FACTS = ("parameters", "inner_score", "inner_fits", "inner_unconverged", "converged", "fit_seconds", "weights")
Parts = dict[Cell, list[HeldOut]]


def export(
    study: Study, cells: list[Cell], cautions: list[str], invocations: list[dict[str, Any]], folder: Path
) -> None:
    # One failed seed fails the row, since the others' mean would not be comparable.
    finished = [cell for seeds in _by_row(cells) if not any(cell.failure for cell in seeds) for cell in seeds]
    manifest = manifest_of(study, cells, [*cautions, *_of_lacking_scores(finished)], invocations)
    grouped = _scored_by_group(cells, manifest)
    _write_scores(folder, cells, {cell: by_bag(cell) for cell in finished}, manifest)
    write_file(folder / FOLDS_FILE, csv_text(_fold_rows(finished)))
    if parts := {cell: by_group(cell) for cell in finished if cell.data.name in grouped}:
        of_groups = [cell for cell in cells if cell.data.name in grouped]
        _write_scores(folder / BY_GROUP_FOLDER, of_groups, parts, _for_groups(manifest, grouped))
    else:
        for name in _SCORE_FILES:
            with suppress(OSError):
                (folder / BY_GROUP_FOLDER / name).unlink()


def _by_row(cells: list[Cell]) -> list[list[Cell]]:
    """The seeds of each dataset and method."""
    rows = defaultdict(list)
    for cell in cells:
        rows[cell.data.name, cell.method.name].append(cell)
    return list(rows.values())


def _of_lacking_scores(finished: list[Cell]) -> list[str]:
    names = {
        f"{cell.method.name} on {cell.data.name}": None
        for cell in finished
        if cell.data.task == "multiclass" and cell.result and cell.result.decision.ndim == 1
        if not np.isnan(cell.result.decision).any()
    }
    cure = "This run folder has no stored score for each class. To get ROC AUC and curves, run into a new folder"
    return [f"{cure}: {listing(names, 4)}."] if names else []


def _scored_by_group(cells: list[Cell], manifest: Manifest) -> list[str]:
    """The datasets with groups of several bags and one label. Where labels are mixed, the manifest says so."""
    names = []
    for name, cell in {cell.data.name: cell for cell in cells}.items():
        facts = manifest.datasets[name]
        if mixed := mixed_group(cell):
            note = f"There are no scores for each {facts.group_name}, as '{mixed}' has bags with different labels."
            facts.notes = [*facts.notes, note]
        elif 0 < facts.groups < facts.bags or (facts.groups and facts.cohort_of in names):
            names.append(name)
    return names


def _for_groups(manifest: Manifest, names: list[str]) -> Manifest:
    """With other hashes, so that no gate or comparison takes a group's score for a bag's."""
    datasets = {
        name: facts.model_copy(update={"is_scored_by_group": True, "data_hash": digest(facts.data_hash, "by group")})
        for name, facts in manifest.datasets.items()
        if name in names
    }
    title = f"{manifest.title}, scored for each {datasets[names[0]].group_name}"
    return manifest.model_copy(update={"datasets": datasets, "title": title, "claims": [], "published": []})


def _write_scores(folder: Path, cells: list[Cell], parts: Parts, manifest: Manifest) -> None:
    family_of, scores = families(manifest.datasets), {cell: scores_of(parts[cell], cell.data) for cell in parts}
    rows = [_result_row(seeds, scores) | {"family": family_of.get(seeds[0].data.name, "")} for seeds in _by_row(cells)]
    metric = "rmse" if cells[0].data.task == "regression" else "accuracy"
    metrics = [key for row in rows for key in row if key not in LAST_COLUMNS]
    columns = list(dict.fromkeys([*FIRST_COLUMNS, metric, *metrics, *LAST_COLUMNS]))
    write_file(folder / RESULTS_FILE, _as_csv(columns, rows))
    write_file(folder / PREDICTIONS_FILE, csv_text(_prediction_rows(parts)))
    write_file(folder / MANIFEST_FILE, manifest.to_json())
    if len({cell.seed for cell in cells}) > 1:
        columns = ["dataset", "method", "seed", *columns[2:]]
        columns = [name for name in columns if name == "train_seconds_sd" or not name.endswith(("_sd", "family"))]
        by_seed = [_result_row([cell], scores) | {"seed": cell.seed} for cell in parts]
        write_file(folder / SEEDS_FILE, _as_csv(columns, by_seed))
    else:
        (folder / SEEDS_FILE).unlink(missing_ok=True)
    if by_part := list(_part_rows(parts)):
        write_file(folder / PARTS_FILE, _as_csv(list(dict.fromkeys(key for row in by_part for key in row)), by_part))
    else:
        (folder / PARTS_FILE).unlink(missing_ok=True)


def _as_csv(columns: list[str], rows: list[dict[str, Any]]) -> str:
    return csv_text([columns, *([row.get(column, "") for column in columns] for row in rows)])


def _result_row(cells: list[Cell], scores: dict[Cell, dict[str, float]]) -> dict[str, Any]:
    """The mean over seeds."""
    data = cells[0].data
    row: dict[str, Any] = {"dataset": data.name, "method": cells[0].method.name, "domain": data.facts["domain"]}
    if failures := [cell.failure for cell in cells if cell.failure]:
        return row | {"status": "failed", "failure": failures[0]}
    for name in scores[cells[0]]:
        values = [scores[cell].get(name, np.nan) for cell in cells]
        row[name] = mean(values)
        if len(values) > 1 and name != "majority_accuracy" and np.isfinite(values).all():
            row[f"{name}_sd"] = stdev(values)
    records = [cell.result.record for cell in cells if cell.result]
    for name in ("predict_seconds", "train_seconds_sd"):  # which cells of store format 1 lack
        if all(name in record for record in records):
            row[name] = mean(float(f"{record[name]:.3g}") for record in records)
    seconds = mean(record["train_seconds"] for record in records)
    machines = sorted({machine for record in records for machine in record["machines"]})
    return row | {"train_seconds": float(f"{seconds:.5g}"), "machine": " + ".join(machines), "status": "ok"}


def _part_rows(parts: Parts) -> Iterator[dict[str, Any]]:
    for cell, of_cell in parts.items():
        for part in (part for part in of_cell if part.part):
            keys = {"dataset": cell.data.name, "method": cell.method.name, "seed": cell.seed, "part": part.part}
            yield keys | {"tested": len(part.truth)} | scores_of([part], cell.data)


def _prediction_rows(parts: Parts) -> Iterator[list[Any]]:
    has_groups = any(cell.data.groups is not None for cell in parts)
    has_parts = any(of_cell[0].part for of_cell in parts.values())
    with_scores = (cell.data.classes for cell, of_cell in parts.items() if of_cell[0].decision.ndim == 2)
    score_columns = list(dict.fromkeys(score_column(label) for classes in with_scores for label in classes))
    yield [*PREDICTION_COLUMNS, *["group"] * has_groups, *["part"] * has_parts, *score_columns]
    for cell, of_cell in parts.items():
        classes = cell.data.classes
        for fold, part in enumerate(of_cell):
            start = [cell.data.name, cell.method.name, cell.seed, fold]
            results = (part.truth.tolist(), part.predicted.tolist(), part.decision.tolist())
            for name, group, truth, predicted, decision in zip(part.names, part.groups, *results, strict=True):
                labels = [classes[truth], classes[predicted]] if classes else [truth, predicted]
                by_class = (
                    dict(zip(map(score_column, classes), decision, strict=True)) if part.decision.ndim == 2 else {}
                )
                row = [*start, name, *labels, max(decision) if by_class else decision]
                yield (
                    row + [group] * has_groups + [part.part] * has_parts + [by_class.get(c, "") for c in score_columns]
                )


def _fold_rows(finished: list[Cell]) -> Iterator[list[Any]]:
    has_parts = any(cell.splits[0].name for cell in finished)
    yield ["dataset", "method", "seed", "fold", *_FOLD_FACTS, *["part"] * has_parts]
    for cell in finished:
        assert cell.result is not None
        for number, (split, fold) in enumerate(zip(cell.splits, cell.result.record["folds"], strict=True)):
            facts = (json.dumps(fold[key]) if isinstance(fold[key], dict | list) else fold[key] for key in _FOLD_FACTS)
            yield [cell.data.name, cell.method.name, cell.seed, number, *facts, *[split.name] * has_parts]
