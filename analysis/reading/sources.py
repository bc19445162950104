"""What a user names as results: run folders, baselines, table files, folders of them, and DataFrames."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from ...data.files import Grid, InputError, NoTableError, grid_from_frame, listing, name_key, read_grid, read_text
from ...data.files.baseline_format import is_baseline
from ...data.files.json_tables import json_grid, parse_json
from ...data.files.run_format import MANIFEST_FILE, RESULTS_FILE, Manifest
from ...data.files.table_files import JSON_SUFFIXES, TABLE_SUFFIXES
from ..model import Cure
from .advice import Doubt
from .cells import is_number
from .formats import declared_by, inspect_ai, lm_eval_samples, mteb, run_folder
from .formats.baseline_file import read_baseline
from .formats.declared import Declared
from .formats.lm_eval import Summary, is_lm_eval
from .formats.logs import Log
from .guessing.profiles import Sheet
from .guessing.tables import holds_settings
from .labels import RIGHT, plain_labels
from .options import TableOptions
from .records import Records, check_size

MAX_FILES = 20_000
_SELDOM_RESULTS = {"readme", "license", "licence", "changelog", "requirements", "config", "metadata", "model_meta"}
_Loaded = Grid | Records | Log | inspect_ai.Attempt | mteb.TaskFile | Summary | lm_eval_samples.Samples


@dataclass
class Sources:
    """bagbench's own files are records already. Anyone else's are grids, which need a spec."""

    items: list[Grid | Records] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    excluded_files: list[str] = field(default_factory=list)
    has_folder: bool = False  # one that stands for the files below it
    runs_by_table: dict[str, Path] = field(default_factory=dict)  # runs whose results.csv was saved by another program
    declared: dict[str, Declared] = field(default_factory=dict)  # by each grid's source
    task_files: list[mteb.TaskFile] = field(default_factory=list)  # which together make one grid
    summaries: list[Summary] = field(default_factory=list)  # of lm-evaluation-harness, which wait for their samples
    samples: list[lm_eval_samples.Samples] = field(default_factory=list)
    attempts: list[inspect_ai.Attempt] = field(default_factory=list)  # of Inspect, which wait for their retries

    def add(self, loaded: _Loaded) -> None:
        if isinstance(loaded, mteb.TaskFile):
            self.task_files.append(loaded)
        elif isinstance(loaded, Summary):
            self.summaries.append(loaded)
        elif isinstance(loaded, lm_eval_samples.Samples):
            self.samples.append(loaded)
        elif isinstance(loaded, inspect_ai.Attempt):
            self.attempts.append(loaded)
        elif isinstance(loaded, Records):
            self.items.append(loaded)
        else:
            grid, declared, cautions = loaded if isinstance(loaded, Log) else (loaded, declared_by(loaded), [])
            self.items.append(grid)
            self.declared[grid.source] = declared
            self.cautions += cautions

    @property
    def grids(self) -> list[Grid]:
        return [item for item in self.items if isinstance(item, Grid)]

    def annotate(self, records: Records) -> None:
        """Adds what is known of a table beside its cells."""
        records.declared = self.declared.get(records.source, records.declared)
        if folder := self.runs_by_table.get(records.source):
            records.run, records.folder = Manifest.load(folder / MANIFEST_FILE), folder


def load_sources(given: Sequence[Any], options: TableOptions) -> Sources:
    if not given:
        raise InputError("Give at least one table or run folder.")
    sources = Sources()
    for number, source in enumerate(given, 1):
        if not isinstance(source, str | PathLike):
            sources.add(_frame_grid(source, f"table {number}" if len(given) > 1 else "the DataFrame"))
        elif Path(source).is_dir() and not run_folder.is_run(Path(source)):
            _add_folder(sources, Path(source), options)
        else:
            sources.add(_load(sources, Path(source), options))
    if sources.task_files:
        sources.add(Log(*mteb.mteb_grid(sources.task_files, listing(given, 2))))
    of_lm_eval = lm_eval_samples.with_samples(sources.summaries, sources.samples)
    for logs, cautions in (inspect_ai.without_retried(sources.attempts), of_lm_eval):
        for log in logs:
            sources.add(log)
        sources.cautions += cautions
    return sources


def _load(sources: Sources, path: Path, options: TableOptions) -> _Loaded:
    if path.is_dir():
        run_folder.check_finished(path)
        table = path / RESULTS_FILE
        if run_folder.is_run_table(table):
            return run_folder.read_run(path, options.where)
        sources.cautions.append(f"{table} has changed since its run wrote it, so it is read as an ordinary table.")
        if (path / MANIFEST_FILE).is_file():
            sources.runs_by_table[str(table)] = path
        return read_grid(table)
    if run_folder.is_run_table(path):
        return run_folder.read_run(path, options.where)
    if is_baseline(path):
        return read_baseline(path, options.metric)
    if path.suffix.lower() in JSON_SUFFIXES and path.is_file():
        return _of_json(path, parse_json(path, read_text(path, options.encoding)))
    if path.suffix.lower() == inspect_ai.SUFFIX and path.is_file():
        return inspect_ai.read_archive(path)
    return read_grid(path, options.sheet, options.encoding)


def _of_json(path: Path, content: Any) -> _Loaded:
    if inspect_ai.is_log(content):
        return inspect_ai.read_log(path, content)
    if is_lm_eval(content):
        return Summary(path, content)
    inspect_ai.refuse_index(path, content)
    return lm_eval_samples.samples_file(path, content) or mteb.task_file(path, content) or json_grid(path, content)


def _add_folder(sources: Sources, folder: Path, options: TableOptions) -> None:
    found: dict[Path, _Loaded | None] = {}
    for path in _files_below(folder):
        name = path.relative_to(folder).as_posix()
        if excluded := {name, path.name}.intersection(options.exclude):
            sources.excluded_files += excluded
            continue
        try:
            is_table = path.suffix.lower() in (*TABLE_SUFFIXES, inspect_ai.SUFFIX) or path.is_dir()
            found[path] = _load(sources, path, options) if is_table else None
        except InputError as error:
            if not isinstance(error, NoTableError) and path.stem.lower() not in _SELDOM_RESULTS:
                raise Doubt(str(error), Cure.of("the file is not needed", exclude=name), by_hand="") from None
            found[path] = None
    results = _results_among(found, options)
    if not results:
        raise InputError(f"{folder}: holds no results.csv and no other table of results. Give a run folder or a table.")
    for item in results.values():
        sources.add(item)
    models = {path.with_name(mteb.MODEL_FILE) for path, item in results.items() if isinstance(item, mteb.TaskFile)}
    if skipped := [path.relative_to(folder).as_posix() for path in found if path not in results and path not in models]:
        sources.cautions.append(
            f"These files are not read, because they are not tables of results: {listing(skipped, 30)} in {folder}."
        )
    sources.has_folder = True


def _results_among(found: dict[Path, _Loaded | None], options: TableOptions) -> dict[Path, _Loaded]:
    """A file such as README.md or config.json counts only if it has the same headings as a file with another name."""
    grids = {path: item for path, item in found.items() if isinstance(item, Grid)}
    usual = {path: grid for path, grid in grids.items() if path.stem.lower() not in _SELDOM_RESULTS}
    shapes = {(path.suffix, frozenset(grid.rows[0]) - {path.stem}) for path, grid in usual.items()}
    others = {
        path for path, grid in grids.items() if not _has_numbers(grid) and (path not in usual or not _has_classes(grid))
    }
    marks = set(map(name_key, options.correct_column))
    others -= {path for path, grid in grids.items() if not marks.isdisjoint(map(name_key, grid.rows[0]))}
    others |= {
        path
        for path, grid in grids.items()
        if path not in usual and (path.suffix, frozenset(grid.rows[0]) - {path.stem}) not in shapes
    }
    results = {path: item for path, item in found.items() if item is not None and path not in others}
    settings = {path for path in grids.keys() - others if _holds_settings(grids[path])}
    # Where there is nothing else, reading them says why they are no results.
    return {path: item for path, item in results.items() if path not in settings} or results


def _has_numbers(grid: Grid) -> bool:
    return any(is_number(cell) for row in grid.rows[1:] for cell in row)


def _has_classes(grid: Grid) -> bool:
    """Predictions may be text alone. Then two columns agree on many rows, or one marks right and wrong."""
    if len(grid.rows) <= 10:
        return False
    n_agreeing = sum(len(set(row)) < len(row) and all(row) for row in grid.rows)
    columns = (set(plain_labels(list(cells))) for cells in zip(*grid.rows[1:], strict=False))
    return 4 * n_agreeing > len(grid.rows) or any(marks <= RIGHT.keys() for marks in columns)


def _holds_settings(grid: Grid) -> bool:
    if not 1 < len(grid.rows) <= 200:
        return False
    return holds_settings(Sheet(grid, 1, TableOptions(), declared_by(grid)))


def _files_below(folder: Path) -> list[Path]:
    """In order, with each run as its folder, and without what is hidden or behind a link to a folder."""
    found, waiting = [], [folder]
    while waiting:
        try:
            paths = [path for path in waiting.pop().iterdir() if not _is_hidden(path.name)]
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check the folder.") from None
        for path in paths:
            if path.is_file() or run_folder.is_run(path):
                found.append(path)
            elif path.is_dir() and not path.is_symlink():
                waiting.append(path)
        if len(found) > MAX_FILES:
            raise InputError(f"{folder}: is over the limit of {MAX_FILES:,} files. Name a folder of results alone.")
    return sorted(found)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__")


def _frame_grid(source: Any, name: str) -> Grid:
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
        check_size(name, max(frame.shape), min(frame.shape))  # before the cells are turned into text
    return grid_from_frame(frame, name)
