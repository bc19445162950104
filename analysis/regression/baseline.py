"""A baseline: JSON with one line for each cell, in a fixed order, so that a diff shows what changed."""

import json
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...data.files import InputError, listing, write_file
from ..predictions import packed, wrong_bags
from ..reading import Results, TableOptions, metric_names, read_results
from ..reading.results import UNNAMED
from ..reading.sources import BASELINE_MARK, FORMAT_VERSION, is_baseline


def require_direction(table: Results) -> None:
    """A gate that guessed the direction wrongly would pass every regression."""
    if not table.is_direction_known and not metric_names.is_neutral(table.metric):
        raise InputError(
            f"Nothing says which way '{table.metric}' is better. Give --lower-is-better or --higher-is-better."
        )


def write_baseline(results: Any, path: str | PathLike[str], with_times: bool = False, **options: Any) -> int:
    """Write or replace the baseline at `path` from a run folder or table. Returns its number of cells.

    A replaced baseline keeps its metric and direction, unless the options name others.
    """
    path = Path(path)
    if path.exists() and (path.is_dir() or path.stat().st_size) and not is_baseline(path):
        raise InputError(f"{path}: exists and is not a baseline, so it is left alone. Choose another file name.")
    if is_baseline(path) and not options.get("metric"):
        with suppress(InputError):  # a damaged baseline is simply replaced
            stored = read_results([path], TableOptions())
            if stored.metric != UNNAMED:
                options["metric"] = stored.metric
            if options.get("lower_is_better") is None and (stored.lower_is_better or stored.metric != UNNAMED):
                options["lower_is_better"] = stored.lower_is_better
    table = read_results(results if isinstance(results, list) else [results], TableOptions(**options))
    require_direction(table)
    if table.failures:
        named = listing(" / ".join(cell) for cell in table.failures)
        raise InputError(
            f"These cells failed, and a baseline without them would never gate them: {named}. "
            "Mend them, or --exclude them."
        )
    if with_times and table.seconds is None:
        raise InputError("--with-times: the results have no times. Name their column with --time.")
    wrong, cells = wrong_bags(table), []
    for row, column in np.argwhere(~np.isnan(table.scores)):
        dataset, method = table.datasets[row], table.methods[column]
        cell: dict[str, Any] = {
            "dataset": dataset,
            "method": method,
            "score": float(f"{table.scores[row, column]:.12g}"),
        }
        if with_times and table.seconds is not None:
            cell["seconds"] = None if np.isnan(seconds := table.seconds[row, column]) else float(f"{seconds:.3g}")
        cells.append(cell | ({"wrong": packed(wrong[dataset, method])} if (dataset, method) in wrong else {}))
    datasets = {}
    for name, family in zip(table.datasets, table.families, strict=True):
        facts = table.manifest.get("datasets", {}).get(name, {}) | {"family": family}
        datasets[name] = {key: facts[key] for key in ("data_hash", "bags", "family") if facts.get(key)}
    methods = {
        name: {"definition": facts.get("definition")} for name, facts in table.manifest.get("methods", {}).items()
    }
    head = {BASELINE_MARK: FORMAT_VERSION, "metric": table.metric, "lower_is_better": table.lower_is_better}
    head |= {"protocol": table.manifest.get("protocol"), "methods": methods} | (
        {"machines": table.machines} if with_times else {}
    )
    parts = [f"{_json(key)}: {_json(value)}" for key, value in head.items()]
    parts.append(
        '"datasets": {\n' + ",\n".join(f" {_json(name)}: {_json(facts)}" for name, facts in datasets.items()) + "\n}"
    )
    parts.append('"cells": [\n' + ",\n".join(f" {_json(cell)}" for cell in cells) + "\n]")
    write_file(path, "{\n" + ",\n".join(parts) + "\n}\n")
    return len(cells)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
