"""The JSON of lm-evaluation-harness: a mapping `results` from tasks to their metrics. See its result_schema."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ....data.files import listing
from ....data.files.json_tables import records_grid
from .declared import Declared
from .logs import Log

TOOL = "lm-evaluation-harness"
_VERSION_KEYS = {"versions", "config", "configs", "n-shot", "config_general", "model_name", "group_subtasks"}
_COUNTS = ("samples", "sample_len")


def is_lm_eval(content: Any) -> bool:
    results = content.get("results") if isinstance(content, dict) else None
    has_tasks = isinstance(results, dict) and bool(results) and all(isinstance(task, dict) for task in results.values())
    return has_tasks and (len(content) == 1 or bool(_VERSION_KEYS & content.keys()))


def column_name(key: str) -> str:
    """A score is METRIC,FILTER, and its standard error METRIC_stderr,FILTER."""
    return key.replace(",none", "")


@dataclass(frozen=True)
class Summary:
    path: Path
    content: dict[str, Any]

    @property
    def model(self) -> Any:
        return self.content.get("model_name")

    @cached_property
    def _groups(self) -> set[str]:
        """A group's score is the mean of its tasks', and is left out if they are there."""
        groups = set(self._mapping("groups")) | {
            name for name, tasks in self._mapping("group_subtasks").items() if tasks
        }
        return set() if groups >= self.content["results"].keys() else groups & self.content["results"].keys()

    @cached_property
    def scores(self) -> dict[str, dict[str, float]]:
        """By task, with the standard errors."""
        return {
            task: {column_name(name): value for name, value in metrics.items() if _is_score(value)}
            for task, metrics in self.content["results"].items()
            if task not in self._groups
        }

    def directions(self, task: str) -> dict[str, bool | None]:
        """Whether lower is better, for each of a task's metrics. Versions before 0.4 do not say."""
        found = {}
        for name in self.scores[task]:
            metric = name.partition(",")[0]
            higher = self._mapping("higher_is_better", task).get(metric)
            if not metric.endswith("_stderr") and metric not in _COUNTS:
                found[name] = not higher if isinstance(higher, bool) else None
        return found

    def n_questions(self, task: str) -> int | None:
        count = self._mapping("n-samples", task).get("effective")
        return count if isinstance(count, int) else None

    def means(self, task: str) -> set[str]:
        """The task's metrics that its configuration aggregates by their mean."""
        listed = self._mapping("configs", task).get("metric_list")
        entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
        means = [entry.get("metric") for entry in entries if entry.get("aggregation") == "mean"]
        return {name for name in self.scores[task] if name.partition(",")[0] in means}

    def log(self, without: Collection[tuple[str, str]] = ()) -> Log | None:
        """A row for each task. `without` are the tasks and metrics that are read from their samples instead."""
        model, records, task_metrics = {"model": self.model} if self.model else {}, [], {}
        for task, scores in self.scores.items():
            metrics = {name: lower for name, lower in self.directions(task).items() if (task, name) not in without}
            if metrics or not without:
                kept = {
                    name: value for name, value in scores.items() if (task, name.replace("_stderr", "")) not in without
                }
                records.append({"task": task} | model | kept)
                task_metrics[task] = metrics
        if not records:
            return None
        grid = records_grid(self.path, records)
        grid.notes.append("Read as the output of lm-evaluation-harness.")
        if self._groups:
            grid.notes.append(
                "These are left out, because the file lists them as groups of its other tasks: "
                f"{listing(sorted(self._groups))}."
            )
        return Log(grid, Declared(TOOL, "long", is_complete=bool(without and model), task_metrics=task_metrics), [])

    def _mapping(self, *keys: str) -> dict[str, Any]:
        found = self.content
        for key in keys:
            inner = found.get(key)
            found = inner if isinstance(inner, dict) else {}
        return found


def _is_score(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
