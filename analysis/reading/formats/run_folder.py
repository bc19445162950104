"""A run folder's scores, read by their schema."""

import csv
import io
import json
import math
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np

from ....data.files import Grid, InputError, listing, read_text, unguarded
from ....data.files.run_format import (
    FIRST_COLUMNS,
    FOLDS_FILE,
    LAST_COLUMNS,
    MANIFEST_FILE,
    RESULTS_FILE,
    SEEDS_FILE,
    UNFINISHED_FILE,
    WRITE_AGAIN,
    Manifest,
)
from ..options import Conditions
from ..parse import parse_table
from ..records import Records
from ..spec import Heading, TableSpec
from ..table import SourceTable


def is_run(folder: Path) -> bool:
    results = folder / RESULTS_FILE
    return (folder / UNFINISHED_FILE).exists() or is_run_table(results) or (folder / "store.sqlite").exists()


def is_run_table(path: Path) -> bool:
    """Whether a file has the very header that a run writes."""
    try:
        with path.open("rb") as file:
            header = file.readline(10_000).decode(errors="replace").strip("\ufeff\r\n") if path.is_file() else ""
    except OSError:
        return False
    return header.startswith(",".join(FIRST_COLUMNS) + ",") and header.endswith("," + ",".join(LAST_COLUMNS))


def check_finished(folder: Path) -> None:
    if (folder / UNFINISHED_FILE).exists() or not (folder / RESULTS_FILE).is_file():
        raise InputError(f"{folder}: its run has not finished. Repeat its `bagbench run` command to resume it.")


def read_run(path: Path, where: Conditions) -> Records:
    """`path` is a run's folder, or its results.csv alone."""
    grid = _grid(path / RESULTS_FILE if path.is_dir() else path)
    run = Manifest.load(path / MANIFEST_FILE) if (path / MANIFEST_FILE).is_file() else None
    absent = _add_absent_cells(grid, run) if run else []
    _add_seeds(grid, path / SEEDS_FILE, str(run.protocol.seed) if run and run.protocol else "")
    header = grid.rows[0]
    numbers = [*header[len(FIRST_COLUMNS) : header.index(LAST_COLUMNS[0])], LAST_COLUMNS[0]]
    spec = TableSpec(
        layout="long",
        dataset_columns=("dataset",),
        method_columns=("method",),
        repeat_columns=("seed",),
        score_columns=tuple(numbers),
        label_columns=("domain", "family", "machine", "failure"),
        ignored_columns=("status",),
        decimal=".",
        headings={name: Heading(measure=name[:-3], is_spread=True) for name in numbers if name.endswith("_sd")},
    )
    records = parse_table(SourceTable.of(grid, 1).where(where), spec)
    records.table, records.notes = None, ["The results of a bagbench run."]
    if run:
        _add_medians(run, path / FOLDS_FILE)
        records.run, records.folder, records.source = run, path, path.resolve().name
        records.notes = [f"A bagbench run: {run.title}."]
        records.cautions += run.cautions
    records.notes += [
        f"Only rows where '{name}' is {listing(map(repr, values))} are used." for name, values in where.items()
    ]
    if absent:
        records.cautions.append(
            f"{grid.source} lacks {len(absent)} of the scores that its manifest lists: {listing(absent)}. {WRITE_AGAIN}"
        )
    return records


def _grid(path: Path) -> Grid:
    grid = Grid(str(path), [], [])
    reader = csv.reader(io.StringIO(read_text(path), newline=""))
    try:
        for row in filter(any, reader):
            if grid.rows and len(row) != len(grid.rows[0]):
                raise csv.Error(f"{len(row)} cells, not {len(grid.rows[0])}")
            grid.rows.append(list(map(unguarded, row)))
            grid.lines.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: is damaged ({error}). {WRITE_AGAIN}") from None
    if not grid.rows:
        raise InputError(f"{path}: is empty. {WRITE_AGAIN}")
    return grid


def _add_absent_cells(grid: Grid, run: Manifest) -> list[str]:
    """A blank row for each, so that a dataset or method that is wholly absent counts as missing too."""
    present = {(row[0], row[1]) for row in grid.rows[1:]}
    absent = [
        (dataset, method) for dataset in run.datasets for method in run.methods if (dataset, method) not in present
    ]
    for dataset, method in absent:
        row = [dataset, method, run.datasets[dataset].domain]
        grid.rows.append(row + [""] * (len(grid.rows[0]) - len(row)))
        grid.lines.append(grid.lines[-1])
    return [" / ".join(cell) for cell in absent]


def _add_seeds(grid: Grid, seeds_file: Path, first_seed: str) -> None:
    """Adds the column `seed`. A row gives way to its seeds' rows, where those add up to it."""
    header = grid.rows[0]
    by_cell = defaultdict(list)
    if seeds_file.is_file():
        seeds_header, *seed_rows = _grid(seeds_file).rows
        for row in seed_rows:
            by_name = dict(zip(seeds_header, row, strict=True))
            by_cell[row[0], row[1]].append([by_name.get(name, "") for name in [*header, "seed"]])
    rows, lines = [[*header, "seed"]], grid.lines[:1]
    metrics = [at for at in range(len(FIRST_COLUMNS), len(header) - len(LAST_COLUMNS)) if header[at][-3:] != "_sd"]
    for row, line in zip(grid.rows[1:], grid.lines[1:], strict=True):
        seeds = by_cell[row[0], row[1]]
        if seeds and all(_is_mean(row[at], [seed[at] for seed in seeds]) for at in metrics):
            rows += [[*seed[: -len(LAST_COLUMNS)], *row[1 - len(LAST_COLUMNS) :], seed[-1]] for seed in seeds]
            lines += [line] * len(seeds)
        else:
            rows.append([*row, first_seed])
            lines.append(line)
    grid.rows, grid.lines = rows, lines


def _add_medians(run: Manifest, folds_file: Path) -> None:
    """Released manifests lack the medians of the chosen parameters, which each fold's row gives."""
    lacking = {
        (dataset, method, name): facts
        for method, of_method in run.methods.items()
        for dataset, chosen in of_method.chosen.items()
        for name, facts in chosen.items()
        if facts.low is not None and facts.median is None
    }
    if not lacking:
        return
    with suppress(InputError, ValueError, TypeError):  # no result rests on that file, and the report says what it shows
        header, *rows = _grid(folds_file).rows
        values, at = defaultdict(list), header.index("parameters")
        for row in rows:
            for name, value in dict(json.loads(row[at])).items():
                values[row[0], row[1], name].append(value)
        for key in lacking.keys() & values.keys():
            lacking[key].median = float(np.median(values[key]))


def _is_mean(mean: str, cells: list[str]) -> bool:
    try:
        return math.isclose(float(mean), sum(map(float, cells)) / len(cells), rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return not mean and not any(cells)
