"""What the files themselves say of their metric and its direction. Nothing here is a guess, and it wins over any."""

import re
from collections import defaultdict
from itertools import compress

import numpy as np

from ...data.files import listing
from ..model import Notice
from .guessing import metric_names, names
from .labels import RIGHT, plain_labels
from .prediction_scores import usual_metric
from .records import MAIN_SCORE, Records
from .rows import Rows, measure_names
from .spec import Spec

_GOAL = re.compile("(min|max)imi[sz]e", re.IGNORECASE)


def main_metrics(parts: list[Records]) -> dict[str, str]:
    """Where a format lists each task's own metrics: of those that most files have, the most usual or else the first."""
    if not all(part.declared.task_metrics for part in parts):
        return {}
    listed = defaultdict(list)
    for part in parts:
        for task, metrics in part.declared.task_metrics.items():
            listed[task] += metrics
    return {
        task: min(metrics, key=lambda name: (-metrics.count(name), metric_names.preference(name) or (9,)))
        for task, metrics in listed.items()
        if metrics
    }


def declared_metric(rows: Rows) -> Spec | None:
    mains = main_metrics(rows.parts)
    if not mains and any(part.predictions for part in rows.parts):
        return usual_metric(rows)
    of_studies = {part.run.metric if part.run else "" for part in rows.parts}
    if len(of_studies) == 1 and (metric := of_studies.pop()) in measure_names(rows.parts):
        return Spec(metric=metric).changed(reasons={"metric": "as the study says"})
    if not (used := list(dict.fromkeys(mains[task] for task in rows.datasets if task in mains))):
        return None
    spec = Spec(metric=used[0] if len(used) == 1 else MAIN_SCORE).changed(reasons={"metric": "each task's own"})
    of_tasks = [pair for part in rows.parts for pair in part.declared.task_metrics.items()]
    if others := dict.fromkeys(name for task, metrics in of_tasks for name in metrics if name != mains[task]):
        sentence = (
            f"Each task is read by its most common metric: {listing(used, 20)}. Some also have {listing(others, 20)}. "
            "With --metric, the tasks that have that one are compared by it."
        )
        return spec.changed(cautions=(Notice("metric", sentence),))
    return spec


def declared_directions(rows: Rows, measure: str) -> dict[str, bool]:
    """Whether lower is better, on each dataset where a baseline, a format or a column such as higher_is_better says."""
    said: dict[str, set[bool | None]] = defaultdict(set)
    for part in rows.parts:
        if (baseline := part.baseline) and baseline.metric == measure:
            losses = {name for name, facts in baseline.datasets.items() if facts.lower_is_better}
            return {dataset: baseline.lower_is_better or dataset in losses for dataset in rows.datasets}
        if part.declared.tool and not names.is_time(measure):
            is_stacked = measure == part.stacked_measure
            metrics = part.labels[part.metric_label] if is_stacked else [measure] * len(part.datasets)
            for task, name in zip(part.datasets, metrics, strict=True):
                said[task].add(part.declared.task_metrics.get(task, {}).get(name, part.declared.lower_is_better))
    for label in rows.label_names:
        if not names.is_time(measure) and (lower_of := _directions_in(label, set(rows.label(label)) - {""})):
            has_score = np.isfinite(rows.column(measure, is_metric=True).values)
            for code, cell in compress(zip(rows.dataset_codes, rows.label(label), strict=True), has_score):
                said[rows.datasets[code]].add(lower_of.get(cell))
    return {task: True in found for task in rows.datasets if len(found := said[task] - {None}) == 1}


def _directions_in(heading: str, cells: set[str]) -> dict[str, bool]:
    """Whether each cell says that lower is better: 'False' under higher_is_better, or 'minimize' under any heading."""
    if (means_lower := metric_names.said_lower(heading)) is not None:
        answers = dict(zip(cells, plain_labels(list(cells)), strict=True))
        return {cell: RIGHT[answer] == means_lower for cell, answer in answers.items() if answer in RIGHT}
    if all(map(_GOAL.fullmatch, cells)):
        return {cell: cell.lower().startswith("min") for cell in cells}
    return {}
