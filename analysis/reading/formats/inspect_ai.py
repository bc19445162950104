"""The logs of Inspect: an EvalLog as JSON, or as a .eval archive that holds its header and its samples apart."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....data.files import InputError, NoTableError, counted, listing, parse_number, readable
from ....data.files.archives import read_members
from ....data.files.json_tables import parse_json, records_grid
from .declared import Declared
from .logs import Log, plain_fields

SUFFIX = ".eval"
_TOOL = "Inspect"
# What Inspect's value_to_float makes of a text, in its default setting.
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEANS = ("accuracy", "mean")  # its metrics that are the mean of the samples' scores
_OPTIONS = {"dataset_column": ("task",), "method_column": ("model",), "id_column": ("id",), "repeat_column": ("epoch",)}


@dataclass(frozen=True)
class Attempt:
    """A retry writes another log beside that of the run that failed, with the same task_id."""

    log: Log
    task_id: str
    is_finished: bool


def without_retried(attempts: list[Attempt]) -> tuple[list[Log], list[str]]:
    """The logs that count, and a caution about the others."""
    finished = {attempt.task_id for attempt in attempts if attempt.is_finished and attempt.task_id}
    retried = [found.log.grid.source for found in attempts if not found.is_finished and found.task_id in finished]
    logs = [attempt.log for attempt in attempts if attempt.log.grid.source not in retried]
    caution = (
        f"These logs are not read, because their runs failed and were then retried with success: {listing(retried)}."
    )
    return logs, [caution] if retried else []


def is_log(content: Any) -> bool:
    about = content.get("eval") if isinstance(content, dict) else None
    return isinstance(about, dict) and {"task", "model"} <= about.keys()


def refuse_index(path: Path, content: Any) -> None:
    """An eval set writes lists of its logs beside them."""
    entries = list(content.values()) if isinstance(content, dict) else []
    lists_logs = entries and all(is_log(entry) or (isinstance(entry, dict) and "eval_id" in entry) for entry in entries)
    if lists_logs or (entries and "eval_set_id" in content and not is_log(content)):
        raise NoTableError(f"{path}: only lists the logs of an Inspect eval set. Give the folder of those logs.")


def read_archive(path: Path) -> Attempt:
    """The summaries hold every sample's scores without its messages. A run that was cut off has not written them."""
    members = read_members(path, lambda name: name in ("header.json", "summaries.json", "_journal/start.json"))
    if "summaries.json" not in members:
        members |= read_members(path, lambda name: name.startswith("samples/") and name.endswith(".json"))
    parsed = {name: parse_json(path / name, text) for name, text in members.items()}
    header = parsed.get("header.json") or parsed.get("_journal/start.json")
    if not isinstance(header, dict) or not is_log(header):
        raise InputError(f"{path}: has no header of an Inspect log. Give a .eval file as `inspect eval` wrote it.")
    samples = parsed.get("summaries.json") or [value for name, value in parsed.items() if name.startswith("samples/")]
    return read_log(path, header | {"samples": samples})


def read_log(path: Path, log: dict[str, Any]) -> Attempt:
    try:
        return Attempt(_read_log(path, log), str(log["eval"].get("task_id") or ""), log.get("status") == "success")
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is not as Inspect writes its logs ({error!r}). Write it again.") from None


def _read_log(path: Path, log: dict[str, Any]) -> Log:
    about, reported = log["eval"], _reported(log)
    keys = {"model": about["model"], "task": about["task"]}
    samples = list({(sample["id"], sample["epoch"]): sample for sample in log.get("samples") or []}.values())
    scores = [_scores(path, sample) for sample in samples]
    scorers = list(dict.fromkeys(name for found in scores for name in found)) or list(reported)
    if not scorers:
        raise InputError(f"{path}: is an Inspect log with no scores. Score it first, with `inspect score`.")
    of_accuracy = _planned_for_accuracy(about) | {
        name for name, (metric, _) in reported.items() if metric == "accuracy"
    }
    are_accuracy = {name: name in of_accuracy for name in scorers}
    # A lone scorer's name, such as choice, says less than that of its metric.
    columns = {name: "accuracy" if len(scorers) == 1 and are_accuracy[name] else name for name in scorers}
    columns = {
        name: f"{column} score" if column in (*keys, "id", "epoch", "input") else column
        for name, column in columns.items()
    }
    metrics = {str(about["task"]): {columns[name]: False if are_accuracy[name] else None for name in scorers}}
    if not any(scores):
        grid = records_grid(path, [keys | {columns[name]: value for name, (_, value) in reported.items()}])
        caution = f"{path} has no scored samples, so its summary is used. Run Inspect with its samples logged."
        return Log(grid, Declared(_TOOL, "long", is_complete=True, task_metrics=metrics), [caution])
    settings = {"task_args": json.dumps(about["task_args"], sort_keys=True)} if about.get("task_args") else {}
    records = []
    for sample, found in zip(samples, scores, strict=True):
        if found:
            record = keys | {"id": sample["id"], "epoch": sample["epoch"]} | settings
            record["input"] = _input(sample)
            record |= {columns[name]: found.get(name) for name in scorers}
            records.append(record | plain_fields(sample.get("metadata"), record, "metadata"))
    grid = records_grid(path, records)
    grid.notes.append(f"Read as a log of Inspect, with the scores of {listing(map(repr, scorers))}.")
    options = _OPTIONS | {"score_column": tuple(columns.values())}
    declared = Declared(
        _TOOL,
        "predictions",
        ignored_columns=("input",),
        example_options=options,
        is_complete=True,
        task_metrics=metrics,
    )
    return Log(grid, declared, [*_of_gaps(path, log, scores), *_of_other_figures(path, samples, scores, reported)])


def _input(sample: dict[str, Any]) -> str:
    """Samples without ids are numbered after any shuffling. Their inputs then show that the ids are not the same."""
    given = sample.get("input") or ""
    texts = [given] if isinstance(given, str) else [str(message.get("content")) for message in given]
    return " ".join([*texts, *sorted(sample.get("choices") or [])])  # which may be shuffled too


def _scores(path: Path, sample: dict[str, Any]) -> dict[str, float]:
    """A scorer gives one value, or a mapping of several. None and NaN mean that it gave no score."""
    values = {}
    for scorer, score in (sample.get("scores") or {}).items():
        parts = score["value"] if isinstance(score["value"], dict) else {scorer: score["value"]}
        values |= {f"{scorer}.{name}" if name in values else name: value for name, value in parts.items()}
    numbers = {name: _number(value) for name, value in values.items() if value is not None}
    if numbers and all(number is None for number in numbers.values()):
        shown = str(next(iter(values.values())))[:60]
        raise InputError(
            f"{path}, sample {sample['id']}: its score '{shown}' is neither a number nor one of C, I, P and N. "
            "Score the "
            "log with a scorer that gives those."
        )
    return {name: number for name, number in numbers.items() if number is not None and not math.isnan(number)}


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        return _LETTERS.get(value, _WORDS.get(value.lower(), parse_number(value)))
    return float(value) if isinstance(value, int | float) else None


def _planned_for_accuracy(about: dict[str, Any]) -> set[str]:
    """The scorers whose metric is accuracy. A run that was cut off has no results, but still says this."""
    scorers = [scorer for scorer in about.get("scorers") or [] if isinstance(scorer.get("metrics"), list)]
    return {s["name"] for s in scorers if any(str(metric.get("name")).endswith("/accuracy") for metric in s["metrics"])}


def _reported(log: dict[str, Any]) -> dict[str, tuple[str, float]]:
    """By scorer: the name of the log's own metric that is a mean, and its value."""
    found = {}
    for score in (log.get("results") or {}).get("scores") or []:
        for name in (name for name in _MEANS if name in score["metrics"]):
            found.setdefault(score["name"], (name, float(score["metrics"][name]["value"])))
    return found


def _of_gaps(path: Path, log: dict[str, Any], scores: list[dict[str, float]]) -> list[str]:
    cautions = []
    if log.get("status") != "success":
        cautions.append(f"{path} is of a run that did not finish: its status is '{log.get('status', 'started')}'.")
    if unscored := scores.count({}):
        cautions.append(
            f"{path} has {counted(unscored, 'sample')} with an error or no score, of {len(scores):,}. As in Inspect, "
            "they are left out, and not counted as wrong."
        )
    return cautions


def _of_other_figures(
    path: Path, samples: list[dict[str, Any]], scores: list[dict[str, float]], reported: dict[str, tuple[str, float]]
) -> list[str]:
    """The log may reduce a sample's epochs by their best, or give the letters other values."""
    cautions = []
    for scorer, (metric, value) in reported.items():
        tries: dict[Any, list[float]] = {}
        for sample, found in zip(samples, scores, strict=True):
            if scorer in found:
                tries.setdefault(sample["id"], []).append(found[scorer])
        mean = sum(sum(each) / len(each) for each in tries.values()) / len(tries) if tries else value
        if not math.isclose(mean, value, abs_tol=1e-6):
            cautions.append(
                f"{path} reports {readable(value)} as the {metric} of '{scorer}', where the mean over its samples and "
                f"epochs is {readable(mean)}. The mean is used; the log may take the best of several epochs instead."
            )
    return cautions
