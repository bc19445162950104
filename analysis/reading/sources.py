"""One source of results as records: a run folder, a baseline, a table file or a DataFrame."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...data.files import InputError, grid_from_frame, read_grid, read_text
from .results import Measure, Records, TableOptions, check_size
from .tables import read_table

FORMAT_VERSION = 1
BASELINE_MARK = "bagbench_baseline"


def read_sources(sources: Sequence[Any], options: TableOptions) -> list[Records]:
    """A file of one method's scores is named by its stem, or by its folder where stems repeat."""
    paths = [
        Path(source if isinstance(source, str | PathLike) else f"table {number}").absolute()
        for number, source in enumerate(sources, 1)
    ]
    stems = Counter(path.stem for path in paths)
    own_names = [(path.stem if stems[path.stem] == 1 else path.parent.name) * (len(paths) > 1) for path in paths]
    return [_read_source(source, options, name) for source, name in zip(sources, own_names, strict=True)]


def _read_source(source: Any, options: TableOptions, own_name: str) -> Records:
    if isinstance(source, str | PathLike):
        path = Path(source)
        if path.is_dir():
            return _run_folder(path, options)
        if is_baseline(path):
            return _baseline(path, options)
        return read_table(read_grid(path, options.sheet, options.encoding), options, own_name)
    if not hasattr(source, "iloc"):
        import pandas as pd

        try:
            source = pd.DataFrame(source)
        except (TypeError, ValueError):
            raise InputError(
                f"A {type(source).__name__} is not a table. Give a DataFrame, a file or a run folder."
            ) from None
    frame = source.to_frame() if source.ndim == 1 else source
    if all(kind.kind == "f" for kind in frame.dtypes) and frame.index.is_unique and frame.index.nlevels == 1:
        check_size("the DataFrame", *frame.shape)
    return read_table(grid_from_frame(frame, "the DataFrame"), options, own_name)


def is_baseline(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return path.is_file() and f'"{BASELINE_MARK}"'.encode() in file.read(100)
    except OSError:
        return False


def _versioned(path: Path, key: str) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path, "utf_8"))
        version = content[key]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is damaged ({error}). Restore it, or write it again.") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: has format {version}; this bagbench reads {FORMAT_VERSION}. Upgrade bagbench.")
    return content


def _run_folder(folder: Path, options: TableOptions) -> Records:
    if (folder / "UNFINISHED").exists():
        raise InputError(f"{folder}: its run has not finished. Repeat its `bagbench run` command to resume it.")
    if not (folder / "results.csv").is_file():
        raise InputError(f"{folder}: holds no results.csv. Give a run folder, or a table file.")
    own = replace(options, dataset_column=None, method_column=None, repeat_columns=(), layout="auto", decimal=None)
    records = read_table(read_grid(folder / "results.csv"), own)
    if (folder / "manifest.json").is_file():
        records.manifest, records.folder = _versioned(folder / "manifest.json", "format_version"), folder
        records.notes = [f"A bagbench run: {records.manifest.get('title', '')}.", *records.notes[2:]]
        records.source = folder.resolve().name
        protocol = records.manifest.get("protocol", {})
        records.repeats = [f"seed {protocol.get('seed')}"] * len(records.datasets)
    return records


def _baseline(path: Path, options: TableOptions) -> Records:
    content = _versioned(path, BASELINE_MARK)
    try:
        cells = [cell for cell in content["cells"] if not {cell["dataset"], cell["method"]} & set(options.exclude)]
        count = len(cells)
        columns = {content["metric"]: "score"} | ({"train_seconds": "seconds"} if "seconds" in cells[0] else {})
        measures = {
            name: Measure(np.array([cell[key] for cell in cells], float), np.full(count, np.nan))
            for name, key in columns.items()
        }
        datasets, methods = ([str(cell[key]) for cell in cells] for key in ("dataset", "method"))
        labels = {"family": [content["datasets"].get(name, {}).get("family", "") for name in datasets]}
        labels["machine"] = [" + ".join(content.get("machines", []))] * count
        manifest = content | {"lower_is_better": bool(content["lower_is_better"])}
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path}: is damaged ({error!r}). Restore it, or write it again with `bagbench baseline`."
        ) from None
    return Records(
        str(path),
        datasets,
        methods,
        [""] * count,
        lambda at: f"{path}, cell {at + 1}",
        measures,
        labels,
        ["A bagbench baseline."],
        manifest=manifest,
    )
