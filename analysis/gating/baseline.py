"""A baseline: JSON with one line for each score, in a fixed order, so that a diff shows what changed."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from ...data.files import InputError, counted, listing, readable, write_file
from ...data.files.baseline_format import Baseline, is_baseline
from ...data.files.packed_columns import Packer
from ..model import Cell, ScoreTable
from ..reading import ReadingOptions, TableOptions
from ..reading.formats.baseline_file import baseline_spec, part_for, stored_parts
from ..reading.reader import read_table, unused_options
from ..reading.sides import read_for_baseline
from .best import Best, best_after_update
from .evidence import results_of
from .limits import Config
from .result import in_words
from .stored_baseline import as_baseline

_MOST_UNCHANGED_SHOWN = 20


@dataclass(frozen=True)
class Update:
    """What was written for one metric."""

    table: ScoreTable
    replaced: Baseline | None
    best: Best | None

    def changes_in_words(self) -> list[str]:
        """Each score before and after. Where there are many, those that are the same are only counted."""
        if self.replaced is None:
            return []
        before = {(cell.dataset, cell.method): cell.score for cell in self.replaced.cells}
        after = dict(self.table.scored_cells)
        scores = {cell: (_shown(before.get(cell)), _shown(after.get(cell))) for cell in before | after}
        is_short, lines = len(scores) <= _MOST_UNCHANGED_SHOWN, []
        for cell, (old, new) in scores.items():
            if is_short or old != new or self._best_in_words(cell):
                lines.append(f"  {in_words(*cell)}: {old} -> {new}{self._best_in_words(cell)}")
        if n_same := len(scores) - len(lines):
            lines.append(f"  No change in {counted(n_same, 'other score' if lines else 'score')}.")
        if self.replaced.best and not self.best:
            lines.append(
                "Without --keep-best, the baseline forgets its best results so far, and so accepts any loss since then."
            )
        return [f"The {self.table.metric} before and after:", *lines]

    def _best_in_words(self, cell: Cell) -> str:
        best = self.best.score(*cell) if self.best else None
        return f" (the best so far, {_shown(best)}, is kept)" if best is not None else ""


def _shown(score: float | None) -> str:
    return "nothing" if score is None else readable(score)


def write_baseline(
    results: Any,
    path: str | PathLike[str],
    with_times: bool = False,
    *,
    runs: bool | None = None,
    config: str | PathLike[str] | None = None,
    keep_best: bool = False,
    **reading: Unpack[ReadingOptions],
) -> int:
    """Write or replace a baseline for the gate.

    A replaced baseline keeps its metrics, their directions and how its tables were read, unless the options differ.

    Parameters
    ----------
    results
        A run folder, a table file, a DataFrame, or a list of them.
    path
        The JSON file to write.
    with_times
        Keep the times too, for the gate's `max_slowdown`.
    runs
        Whether several sources are reruns. By default they are if they hold the same methods and datasets.
    config
        A TOML file that names the metrics to keep.
    keep_best
        Keep the best results so far beside the latest, so that the gate catches a slow decline. Without it, they are
        forgotten.
    **reading
        How to read the results, as for `compare`.

    Returns
    -------
    int
        The number of scores written.

    Examples
    --------
    >>> write_baseline({"dataset": ["a", "b"], "method": ["SVM", "SVM"], "accuracy": [0.9, 0.8]}, "baseline.json")
    2
    """
    updates = record_baseline(
        results, Path(path), dict(reading), with_times=with_times, runs=runs, config=config, keep_best=keep_best
    )
    return len(updates[0].table.scored_cells)


def record_baseline(
    results: Any,
    path: Path,
    options: dict[str, Any],
    *,
    with_times: bool,
    runs: bool | None,
    config: str | PathLike[str] | None,
    keep_best: bool,
) -> list[Update]:
    replaced = _replaced(path, keep_best)
    by_metric = Config.load(config).reading_options(options)
    if len(replaced) > 1 and not by_metric[0].get("metric"):
        by_metric = [{**options, "metric": part.metric} for part in replaced]
    packer, updates, parts = Packer(), [], []
    for reading in map(TableOptions.of, by_metric):
        earlier = part_for(reading.metric, replaced)
        spec = baseline_spec(earlier, str(path)) if earlier and not options.get("metric") else None
        if spec and (reading.exclude or reading.where):
            spec = spec.changed(table=(), exclude=())
        table = read_for_baseline(results, reading, spec, runs)
        _check_fit(table, with_times)
        earlier, current, best = part_for(table.metric, replaced), results_of(table), None
        if keep_best and earlier:
            best = best_after_update(read_table([path], TableOptions(metric=earlier.metric)), table, current)
        elif keep_best:
            best = Best()
        parts.append(as_baseline(table, current, best, with_times, packer))
        updates.append(Update(table.with_notices(unused_options(table)), earlier, best))
    dropped = [part.metric for part in replaced if part.best and not part_for(part.metric, parts)]
    if keep_best and dropped:
        raise InputError(
            f"{path}: keeps the best {listing(dropped)} so far, which these options would lose. "
            "Leave the metrics as they are, or change them in an update without --keep-best."
        )
    first, *others = parts
    first.other_metrics, first.columns = others, packer.columns
    write_file(path, first.to_json())
    return updates


def _replaced(path: Path, keep_best: bool) -> list[Baseline]:
    """The parts of the baseline that is there now, if any."""
    if path.exists() and (path.is_dir() or path.stat().st_size) and not is_baseline(path):
        raise InputError(f"{path}: exists and is not a baseline, so it is left alone. Choose another file name.")
    try:
        parts = stored_parts(path)
        for part in parts:
            baseline_spec(part, str(path))
    except InputError as error:
        if keep_best:
            raise InputError(
                f"{error} Leave out --keep-best when you do, because its best results cannot be recovered."
            ) from None
        return []  # a damaged baseline is simply replaced
    return parts


def _check_fit(table: ScoreTable, with_times: bool) -> None:
    if table.failures:
        named = listing(in_words(*cell) for cell in table.failures)
        raise InputError(
            f"These failed, and a baseline without them would never gate them: {named}. "
            "Run them again, or leave them out with --exclude."
        )
    if with_times and table.seconds is None:
        raise InputError("--with-times: the results have no times. Name the column of times with --time.")
