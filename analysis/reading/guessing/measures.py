"""Which measure is the metric, which is the time, and which way is better, where nobody has said."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ....data.files import Grid, InputError, listing
from ....data.files.run_format import MAJORITY
from ....data.metric_types import Metric
from ...model import Cure, Notice
from ..advice import Doubt
from ..rows import Rows, measure_names, metric_by_dataset
from ..scales import row_medians
from ..spec import UNNAMED, Spec, TableSpec, decided
from . import metric_names, names
from .lines import agreement

HEADINGS = "the headings"


@dataclass(frozen=True)
class Clue:
    """What the text around unnamed scores says of them."""

    metric: str | None = None
    metric_seen_in: str = ""
    lower_is_better: bool | None = None


def find_clue(tables: list[tuple[Grid, TableSpec]], is_metric_known: bool) -> Clue:
    """A heading or a file's name may be a method's, so those count only if nearly all of them agree."""
    texts = {
        HEADINGS: [name for _, table in tables for name in table.score_columns],
        "the corner cell": [grid.rows[0][0] for grid, table in tables if grid.rows[0][0] not in table.score_columns],
        "the title": [grid.title for grid, _ in tables if grid.title],
        "the file's name": [Path(grid.source).stem for grid, _ in tables],
    }
    metrics, directions = {}, []
    for seen_in, cells in texts.items():
        named, said = list(map(metric_names.metric_in, cells)), list(map(metric_names.said_lower, cells))
        if {True, False} <= set(said) and all(table.layout == "wide" and not table.headings for _, table in tables):
            raise InputError(
                f"{tables[0][0].source}: {seen_in} are not all better in the same direction. "
                "Compare one metric at a time."
            )
        found = sorted(set(filter(None, named))) if 4 * named.count(None) <= len(named) else []
        if len(found) > 1 and seen_in != HEADINGS and not is_metric_known:
            fault = f"{listing((grid.source for grid, _ in tables), 4)}: seem to hold {listing(found)}."
            raise Doubt(fault, Cure.of("they hold one metric", metric=UNNAMED), by_hand="Compare one at a time.")
        metrics |= {seen_in: found[0]} if len(found) == 1 else {}
        directions += said[:1] if len(set(said)) == 1 and said[0] is not None else []
    seen_in = next(iter(metrics), "")
    return Clue(metrics.get(seen_in), seen_in, directions[0] if directions else None)


def guess_metric(rows: Rows, clue: Clue, time: str | None) -> Spec:
    known, stacked = measure_names(rows.parts), {part.stacked_measure for part in rows.parts} - {""}
    scores = [name for name in known if not names.is_time(name) and name not in (time, MAJORITY, *stacked)]
    if len(scores) > 1 and UNNAMED in scores and any(set(part.measures) == {UNNAMED} for part in rows.parts):
        scores.remove(UNNAMED)  # another source names them
    if scores == [UNNAMED] and clue.metric:
        return decided(Spec(), "metric", clue.metric, clue.metric_seen_in)
    filled = {name: np.isfinite((c := rows.column(name)).values).sum() + len(c.faults) for name in scores or known}
    rivals = [name for name, count in filled.items() if count] or list(filled)
    if len(rivals) > 1:  # a horizon or a count of examples is the same for every method
        rivals = [name for name in rivals if metric_names.preference(name) or rows.differs_by_method(name)] or rivals
    in_rows = {cell for part in rows.parts if part.metric_label for cell in part.labels[part.metric_label]} - {""}
    if per_dataset := [name for name in stacked if metric_by_dataset(rows, name)]:
        metric, reason, rivals = per_dataset[0], "each dataset has one metric", sorted(set(rivals) - in_rows)
    elif len(in_rows) == 1 and in_rows <= set(rivals):
        metric, reason = in_rows.pop(), "as a column says in every row"
    else:
        metric = _most_usual([n for n in rivals if 10 * filled[n] >= max(map(filled.__getitem__, rivals))], rows.source)
        reason = "the most usual name" if rivals[1:] else "the only scores"
    others = [name for name in rivals if name != metric and any(part.table for part in rows.parts)]
    caution = f"'{metric}' is taken as the metric. For another, give --metric one of: {listing(others, 20)}."
    return decided(Spec(), "metric", metric, reason, caution if others else "")


def _most_usual(scores: list[str], source: str) -> str:
    """A column called 'score' may be the main metric, and one on training data rarely is."""
    best, *others = sorted(scores, key=lambda name: (metric_names.preference(name) or (9,), name))
    is_ahead = metric_names.preference(best) not in (None, *map(metric_names.preference, others))
    is_plain = metric_names.is_neutral(best) or names.mentions(best, ("accuracy", "acc"))
    only_on_training = "train" in best.lower() and not all("train" in name.lower() for name in scores)
    has_neutral_rival = not is_plain and any(map(metric_names.is_neutral, others))
    if not others or (is_ahead and not only_on_training and not has_neutral_rival):
        return best
    cures = [Cure.of(f"the metric is '{name}'", metric=name) for name in [best, *others[:2]]]
    raise Doubt(f"{source}: has several columns of numbers ({listing(scores, 20)}).", *cures)


def guess_time(spec: Spec, rows: Rows) -> Spec:
    def oddness(name: str) -> tuple[bool, bool, bool, int, str]:
        column, is_for_training = rows.column(name), names.mentions(name, ("train", "training", "fit"))
        return bool(column.faults), not (column.values > 0).mean() >= 0.5, not is_for_training, len(name), name

    times = sorted(filter(names.is_time, set(measure_names(rows.parts)) - {spec.metric}), key=oddness)
    if len(times) < 2:
        return decided(spec, "time", times[0], "its name") if times else spec
    caution = f"'{times[0]}' is taken as the time. For another, give --time one of: {listing(times[1:])}."
    return decided(spec, "time", times[0], "a time of training comes first, unless it is mostly zero", caution)


def checked_direction(name: str, values: np.ndarray) -> Metric:
    """What the name says, unless the numbers contradict it: a loss with no value above 0 may have been negated."""
    metric, is_negative = metric_names.describe(name), (values < 0).any() and not (values > 0).any()
    if metric.lower_is_better and is_negative and metric_names.said_lower(name) is None:
        return Metric(name, names.mentions(name, ("nll", "aic", "bic", "likelihood")), False, metric.has_points)
    return metric


def guess_direction(spec: Spec, name: str, values: np.ndarray, seen_in: str, is_its_name: bool) -> Spec:
    metric, why = checked_direction(name, values), f"judging by {seen_in}"
    if (lower := metric.lower_is_better) is None:
        return spec
    if lower != metric_names.describe(name).lower_is_better:
        why = "as a loss that is never above 0 has been negated"
    taken, other = ("Lower", "higher") if lower else ("Higher", "lower")
    caution = f"{taken} '{name}' is taken as better, {why}. If not, give --{other}-is-better."
    spec, is_sure = spec.changed(is_direction_doubtful=not metric.is_settled), is_its_name or not lower
    return decided(spec, "lower_is_better", lower, why, "" if metric.is_settled and is_sure else caution)


def losses_among_datasets(rows: Rows, values: np.ndarray, may_ask: bool) -> list[str]:
    """Such as 'WikiText PPL' among accuracies. One such name may be any dataset's, so its scores must bear it out."""
    if not any(metric_names.said_lower(name) or metric_names.metric_in(name) for name in rows.datasets[:1000]):
        return []
    named = [metric for metric in map(metric_names.describe, rows.datasets) if metric.lower_is_better is not None]
    losses = [metric.name for metric in named if metric.lower_is_better and metric.is_settled]
    if len(named) > 1 or not losses or len(rows.datasets) == 1 or not may_ask:
        return losses if len(named) > 1 else []
    means, is_loss = rows.means(values), np.isin(rows.datasets, losses)
    sizes, runs_against = row_medians(np.abs(means)), agreement(means[is_loss], row_medians(means[~is_loss].T))[0] < 0
    if runs_against and not np.nanmin(sizes[~is_loss]) / 2 <= sizes[is_loss][0] <= 2 * np.nanmax(sizes[~is_loss]):
        return losses
    raise Doubt(
        f"{rows.source}: '{losses[0]}' is named like a loss, but its scores do not show that it is one.",
        Cure.of("higher is better on every dataset", higher_is_better=True),
        Cure.of("lower is better on that one", lower_is_better_where=f"dataset={losses[0]}"),
        Cure.of("lower is better on all", lower_is_better=True),
    )


def contrary_datasets(rows: Rows, spec: Spec) -> list[Notice]:
    """A dataset that ranks the methods the other way round, beyond all chance, may be a loss or another metric."""
    if spec.lower_is_better_where or not 2 <= rows.shape[0] <= 200 or rows.shape[1] < 10:
        return []
    means = rows.means(rows.column(spec.metric, is_metric=True).values)
    others = {"the rest": row_medians(means.T)} | dict(zip(map(repr, rows.datasets[:10]), means, strict=False))
    limits = np.minimum(-0.7, -3.5 / np.maximum(1, np.isfinite(means).sum(axis=1)) ** 0.5)
    contrary = ((name, np.array(rows.datasets)[agreement(means, scores) < limits]) for name, scores in others.items())
    other, found = next(((name, datasets.tolist()) for name, datasets in contrary if len(datasets)), ("", []))
    if not found:
        return []
    where = [f"dataset={name}" for name in found if not spec.lower_is_better]
    cures = [Cure.of("lower is better there", lower_is_better_where=where)] if where else []
    cures.append(Cure.of("the headings are metrics", layout="long", metric=found[0]))
    sentence = f"The methods rank the other way round on {listing(map(repr, found))} than on {other}."
    return [Notice("contrary", sentence, tuple(cures))]
