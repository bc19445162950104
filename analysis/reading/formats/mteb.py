"""MTEB's results: a JSON file for each task, in MODEL/REVISION folders. See `TaskResult` in its source.

A task's score is the mean of `main_score` over its subsets, as in MTEB, on the test split where it has one.
"""

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....data.files import Grid, InputError, listing, read_text
from ....data.files.json_tables import records_grid
from .declared import Declared

MODEL_FILE = "model_meta.json"
_REVISION = re.compile(r"[0-9a-f]{7,40}|\d+|external|no_revision_available")
# Before version 1.11 most kinds of task stored no main score. Each kind has only its own of these.
_MAIN_SCORES = ("main_score", "ndcg_at_10", "v_measure", "map", "cos_sim.spearman", "max.ap", "cos_sim.ap")


@dataclass(frozen=True)
class TaskFile:
    path: Path
    task: str
    scores: dict[str, dict[str, float]]  # by split and subset


def task_file(path: Path, content: Any) -> TaskFile | None:
    if not isinstance(content, dict):
        return None
    if "task_name" in content and isinstance(content.get("scores"), dict):
        task, splits = content["task_name"], content["scores"].items()
        subsets = {split: _by_name(found) for split, found in splits if isinstance(found, list)}
    elif "mteb_dataset_name" in content:
        task, splits = content["mteb_dataset_name"], content.items()
        subsets = {split: _before_1_11(found) for split, found in splits if isinstance(found, dict)}
    else:
        return None
    if not any(subsets.values()):
        return None
    scores = {}
    for split, of_split in subsets.items():
        main_scores = {name: _main_score(subset) for name, subset in of_split.items()}
        if known := {name: score for name, score in main_scores.items() if score is not None}:
            scores[split] = known
    return TaskFile(path, str(task), scores)


def _by_name(subsets: list[Any]) -> dict[str, Any]:
    scored = [subset for subset in subsets if isinstance(subset, dict) and "main_score" in subset]
    return {str(subset.get("hf_subset", "default")): subset for subset in scored}


def _before_1_11(split: dict[str, Any]) -> dict[str, Any]:
    if _main_score(split) is not None:
        return {"default": split}
    return {name: subset for name, subset in split.items() if isinstance(subset, dict)}


def _main_score(scores: dict[str, Any]) -> Any:
    for name in _MAIN_SCORES:
        outer, _, inner = name.partition(".")
        if outer in scores and (not inner or (isinstance(scores[outer], dict) and inner in scores[outer])):
            return scores[outer][inner] if inner else scores[outer]
    return None


def mteb_grid(files: list[TaskFile], source: str) -> tuple[Grid, Declared, list[str]]:
    """One table of all the files, and cautions. Only the splits and subsets that all models have are compared."""
    by_task: dict[str, list[TaskFile]] = defaultdict(list)
    for file in files:
        by_task[file.task].append(file)
    models, records, other_splits, narrowed = _model_names(files), [], [], []
    for task, of_task in by_task.items():
        splits = Counter(split for file in of_task for split in file.scores)
        split = max(splits, key=lambda name: (name == "test", name != "train", splits[name], name), default="test")
        subsets = [set(file.scores[split]) for file in of_task if split in file.scores] or [set()]
        shared = set.intersection(*subsets)
        other_splits += [f"{task} ({split})"] * (split != "test")
        narrowed += [f"{task} ({len(shared)} of {len(set.union(*subsets))})"] * (shared != set.union(*subsets))
        for file in of_task:
            row = {"model": models[file.path.parent], "task": task}
            records += [
                row | {"subset": name, "main_score": file.scores.get(split, {}).get(name)}
                for name in sorted(shared) or ["default"]
            ]
    grid = records_grid(Path(source), records)
    grid.notes.append(f"Read as {len(files)} files of MTEB, of which only the test split's main score is used.")
    if other_splits:
        grid.notes.append(f"These have no test split, so another is used: {listing(other_splits, 20)}.")
    cautions = (
        [f"For these tasks, only the subsets that every model has are used: {listing(narrowed, 20)}."]
        if narrowed
        else []
    )
    return grid, Declared("MTEB", "long", repeat_columns=("subset",), is_complete=True, lower_is_better=False), cautions


def _model_names(files: list[TaskFile]) -> dict[Path, str]:
    """By folder. A model's revisions are one method, unless they have results of the same task."""
    names = {folder: _model_name(folder.resolve()) for folder in {file.path.parent for file in files}}
    uses = Counter((names[file.path.parent], file.task) for file in files)
    with_revisions = {name for (name, _), count in uses.items() if count > 1}
    return {
        folder: f"{name} / {folder.resolve().name}" if name in with_revisions else name
        for folder, name in names.items()
    }


def _model_name(folder: Path) -> str:
    if folder.parent.name == "experiments":
        return f"{_model_name(folder.parent.parent)} / {folder.name}"
    with suppress(InputError, ValueError, KeyError, TypeError):
        if name := json.loads(read_text(folder / MODEL_FILE))["name"]:
            return str(name)
    is_revision = "__" not in folder.name and ("__" in folder.parent.name or _REVISION.fullmatch(folder.name))
    return (folder.parent if is_revision else folder).name.replace("__", "/", 1)
