"""A gate takes only whole run folders. With less evidence its tests are weaker, and a real drop could pass."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from ...data.files import InputError, counted, readable
from ...data.files.run_format import (
    MANIFEST_FILE,
    PREDICTIONS_FILE,
    RESULTS_FILE,
    SEEDS_FILE,
    WRITE_AGAIN,
    DatasetFacts,
    Manifest,
)
from ...data.metric_types import Metric, Outputs
from ...data.metrics import METRICS
from ..model import ScoreTable
from .formats.run_folder import is_run, is_run_table


def require_whole_runs(sources: Sequence[Any], table: ScoreTable) -> None:
    """`table` is what was read from the sources."""
    folders = [Path(source) for source in sources if isinstance(source, str | PathLike) and is_run(Path(source))]
    for folder in folders:
        _require_files(folder)
    for part in table.reruns or [table]:
        for folder in part.origin.folders:
            _require_cells(folder, part)


def _is_shipped(folder: Path) -> bool:
    """The runs that come with bagbench have no predictions, to keep the package small."""
    package: Any = find_spec("bagbench.benchmark")
    return folder.resolve().is_relative_to(Path(package.origin).resolve().parent / "reference")


def _require_files(folder: Path) -> None:
    if not is_run_table(folder / RESULTS_FILE):
        raise InputError(f"{folder / RESULTS_FILE}: has changed since its run wrote it. {WRITE_AGAIN}")
    for name in [MANIFEST_FILE] if _is_shipped(folder) else [MANIFEST_FILE, PREDICTIONS_FILE]:
        if not (folder / name).is_file():
            raise InputError(f"{folder / name}: is missing. {WRITE_AGAIN}")


def _require_cells(folder: Path, table: ScoreTable) -> None:
    run = Manifest.load(folder / MANIFEST_FILE)
    n_seeds, is_shipped = run.protocol.repeats if run.protocol else 1, _is_shipped(folder)
    for (row, dataset), (column, method) in product(enumerate(table.datasets), enumerate(table.methods)):
        if dataset not in run.datasets or method not in run.methods or (dataset, method) in table.failures:
            continue
        # Every finished cell has this score, whatever metric is gated.
        metric = METRICS["rmse" if run.datasets[dataset].task == "regression" else "accuracy"]
        score, named = table.measures.get(metric.name, table.measure).values[row, column], f"{method} on {dataset}"
        if math.isnan(score):
            if metric.name in table.measures:
                raise InputError(f"{folder / RESULTS_FILE}: has no score for {named}. {WRITE_AGAIN}")
            continue
        if n_seeds > 1 and not math.isnan(table.scores[row, column]) and len(table.repeats(dataset, method)) < n_seeds:
            raise InputError(
                f"{folder / SEEDS_FILE}: lacks seeds of {named}, or disagrees with {RESULTS_FILE}. {WRITE_AGAIN}"
            )
        if is_shipped:
            continue
        seeds = table.outputs(dataset, method)
        fault = _lack(seeds, n_seeds, run.datasets[dataset])
        if not fault and metric.name in table.measures:
            fault = _disagreement(seeds, metric, score)
        if fault:
            raise InputError(
                f"{folder / PREDICTIONS_FILE}: is cut short or damaged. For {named}, {fault}. {WRITE_AGAIN}"
            )


def _lack(seeds: tuple[Outputs, ...], n_seeds: int, facts: DatasetFacts) -> str:
    if len(seeds) < n_seeds:
        return f"it has the predictions of {len(seeds)} of {counted(n_seeds, 'seed')}"
    counts = [len(outputs.ids) for outputs in seeds]
    if facts.has_each_bag_tested_once and set(counts) != {facts.n_scored}:
        noun = "groups" if facts.is_scored_by_group else "bags"
        return f"it has {min(counts):,} predictions for {facts.n_scored:,} {noun}"
    return ""


def _disagreement(seeds: tuple[Outputs, ...], metric: Metric, stated: float) -> str:
    found = sum(map(metric.score, seeds)) / len(seeds)
    if math.isclose(found, stated, rel_tol=1e-4, abs_tol=1e-9):
        return ""
    return f"its predictions give {metric.name} {readable(found)}, where {RESULTS_FILE} has {readable(stated)}"
