"""The plain files through which a run reaches the analysis."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np

from ...data.files import csv_text, write_file
from ...data.files.run_format import FIRST_COLUMNS, LAST_COLUMNS, MANIFEST_VERSION, SEEDS_FILE, Manifest, families
from ..scoring import all_scores
from ..study import Study
from ..study.draws import digest
from ..study.loading import REFERENCE
from .cells import Cell, CellResult
from .chosen import chosen_parameters

OUTPUTS = ("results.csv", "predictions.csv", "folds.csv", "manifest.json")
_FOLD_FACTS = ("parameters", "inner_score", "inner_fits", "inner_unconverged", "converged", "fit_seconds", "weights")


def export(
    study: Study, cells: list[Cell], cautions: list[str], invocations: list[dict[str, Any]], folder: Path
) -> None:
    repeats: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        repeats[cell.data.name, cell.method.name].append(cell)
    rows = [_result_row(group) for group in repeats.values()]
    manifest = _manifest(study, cells, cautions, invocations)
    family_of = families(manifest.datasets)
    rows = [row | {"family": family_of.get(row["dataset"], "")} for row in rows]
    metric = "rmse" if cells[0].data.task == "regression" else "accuracy"
    metrics = [key for row in rows for key in row if key not in LAST_COLUMNS]
    columns = dict.fromkeys([*FIRST_COLUMNS, metric, *metrics, *LAST_COLUMNS])
    finished = [
        (cell, cell.result) for group in repeats.values() if not any(c.failure for c in group) for cell in group
    ]
    contents = (
        csv_text([columns, *([row.get(column, "") for column in columns] for row in rows)]),
        csv_text(_prediction_rows(finished)),
        csv_text(_fold_rows(finished)),
        manifest.to_json(),
    )
    for name, content in zip(OUTPUTS, contents, strict=True):
        write_file(folder / name, content)
    if study.protocol.repeats > 1:
        by_seed = [_result_row([cell]) | {"seed": cell.seed} for cell, _ in finished]
        columns = ["dataset", "method", "seed", *(name for name in columns if name not in ("dataset", "method"))]
        columns = [name for name in columns if name == "train_seconds_sd" or not name.endswith(("_sd", "family"))]
        write_file(folder / SEEDS_FILE, csv_text([columns, *([row.get(c, "") for c in columns] for row in by_seed)]))
    elif (folder / SEEDS_FILE).exists():
        (folder / SEEDS_FILE).unlink()


def _by_fold(cell: Cell, result: CellResult) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    bounds = np.cumsum([len(split.test) for split in cell.splits])[:-1]
    truths = [split.targets[split.test] for split in cell.splits]
    return list(zip(truths, np.split(result.predicted, bounds), np.split(result.decision, bounds), strict=True))


def _result_row(cells: list[Cell]) -> dict[str, Any]:
    """The mean over seeds. One failed seed fails the row, since the others' mean would not be comparable."""
    data = cells[0].data
    row: dict[str, Any] = {"dataset": data.name, "method": cells[0].method.name, "domain": data.facts["domain"]}
    if failures := [cell.failure for cell in cells if cell.failure]:
        return row | {"status": "failed", "failure": failures[0]}
    results = [(cell, cell.result) for cell in cells if cell.result]
    scores = [all_scores(data.task, _by_fold(cell, result)) for cell, result in results]
    for name in scores[0]:
        values = [score.get(name, np.nan) for score in scores]
        row[name] = mean(values)
        if len(values) > 1 and name != "majority_accuracy" and np.isfinite(values).all():
            row[f"{name}_sd"] = stdev(values)
    for name in ("predict_seconds", "train_seconds_sd"):  # which cells of store format 1 lack
        if all(name in result.record for _, result in results):
            row[name] = mean(float(f"{result.record[name]:.3g}") for _, result in results)
    seconds = mean(result.record["train_seconds"] for _, result in results)
    machines = sorted({machine for _, result in results for machine in result.record["machines"]})
    return row | {"train_seconds": float(f"{seconds:.5g}"), "machine": " + ".join(machines), "status": "ok"}


def _prediction_rows(finished: list[tuple[Cell, Any]]) -> Iterator[list[Any]]:
    has_groups = any(cell.data.groups is not None for cell, _ in finished)
    yield [
        "dataset",
        "method",
        "seed",
        "fold",
        "bag",
        "truth",
        "predicted",
        "decision",
        *(["group"] if has_groups else []),
    ]
    for cell, result in finished:
        names, groups = cell.data.classes, cell.data.bag_ids if cell.data.groups is None else cell.data.groups.tolist()
        for fold, (split, columns) in enumerate(zip(cell.splits, _by_fold(cell, result), strict=True)):
            start = [cell.data.name, cell.method.name, cell.seed, fold]
            for bag, truth, predicted, decision in zip(*(c.tolist() for c in (split.test, *columns)), strict=True):
                labels = [names[truth], names[predicted]] if names else [truth, predicted]
                yield [*start, cell.data.bag_ids[bag], *labels, decision, *([groups[bag]] if has_groups else [])]


def _fold_rows(finished: list[tuple[Cell, Any]]) -> Iterator[list[Any]]:
    yield ["dataset", "method", "seed", "fold", *_FOLD_FACTS]
    for cell, result in finished:
        for number, fold in enumerate(result.record["folds"]):
            facts = (json.dumps(fold[key]) if isinstance(fold[key], dict | list) else fold[key] for key in _FOLD_FACTS)
            yield [cell.data.name, cell.method.name, cell.seed, number, *facts]


def _manifest(study: Study, cells: list[Cell], cautions: list[str], invocations: list[dict[str, Any]]) -> Manifest:
    scaling = REFERENCE / "scaling.json"
    exponents = json.loads(scaling.read_text(encoding="utf-8"))["exponents"] if scaling.exists() else {}
    methods = {}
    for name, spec in study.methods.items():
        own = [cell for cell in cells if cell.method.name == name]
        records = [cell.result.record for cell in own if cell.result]
        folds = [fold for record in records for fold in record["folds"]]
        weights = defaultdict(list)
        for cell in own:
            if cell.result:
                weights[cell.data.name] += [fold["weights"] for fold in cell.result.record["folds"] if fold["weights"]]
        methods[name] = spec.model_dump(exclude_defaults=True) | {
            "definition": digest(spec.model_dump(exclude={"cost"}, exclude_defaults=True))[:8],
            "draws": spec.draws if spec.search else 1,
            "measured_exponent": exponents.get(spec.kernel) if spec.cost else None,
            "inner_fits": sum(fold["inner_fits"] for fold in folds),
            "inner_unconverged": sum(fold["inner_unconverged"] for fold in folds),
            "outer_fits": len(folds),
            "outer_unconverged": sum(not fold["converged"] for fold in folds),
            "reused_from": sorted({record["reused_from"] for record in records if "reused_from" in record}),
            "mean_weights": {data: np.mean(rows, axis=0).tolist() for data, rows in weights.items() if rows},
            "caveat": own[0].method.caveat,
            "chosen": chosen_parameters(own),
        }
    versions = {json.dumps(cell.result.record["versions"]) for cell in cells if cell.result}
    content = {
        "format_version": MANIFEST_VERSION,
        **study.model_dump(
            include={"title", "protocol", "claims", "notes", "friedman_alpha", "posthoc", "plot_against"}
        ),
        **({"cautions": cautions} if cautions else {}),
        **(study.model_dump(include={"published"}) if study.published else {}),
        **({"metric": study.metric} if study.metric else {}),
        "study_datasets": study.n_declared or len(study.datasets),
        "datasets": {cell.data.name: cell.data.facts for cell in cells},
        "methods": methods,
        "provenance": {"sittings": invocations, "versions": list(map(json.loads, sorted(versions)))},
    }
    return Manifest.model_validate(content)
