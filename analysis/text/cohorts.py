"""The headline of a run with outside cohorts, whose scores answer another question than those on its own data."""

from typing import TYPE_CHECKING

from ..leaderboard.one_dataset import OneDataset
from .wording import interval_text, joined, level_text

if TYPE_CHECKING:
    from ..comparison import Comparison

_OF_THE_MEAN = "The comparison of the methods uses the mean of these scores, in which every cohort counts the same."


def dataset_label(comparison: "Comparison", dataset: str) -> str:
    return f"{dataset} (outside)" if dataset in comparison.about.cohorts else dataset


def results_by_dataset(comparison: "Comparison") -> dict[str, OneDataset]:
    """For a table with a row for each, under their labels and with the cohorts last. Empty where none is wanted."""
    about = comparison.about
    if not (comparison.leading_result or about.has_examples or about.cohorts):
        return {}
    names = sorted(comparison.by_dataset, key=lambda name: name in about.cohorts)
    return {dataset_label(comparison, name): comparison.by_dataset[name] for name in names}


def of_cohorts(comparison: "Comparison") -> list[str]:
    """Of the method that is best on its own data. To choose it by a cohort's score would flatter that score."""
    cohorts, results, lines = comparison.about.cohorts, comparison.by_dataset, []
    for training in dict.fromkeys(name for name in cohorts.values() if name in results):
        method, inside = next(iter(results[training].intervals.items()))
        outside = [
            f"{interval_text(results[name].intervals[method])} on the outside cohort {name}"
            for name, trained_on in cohorts.items()
            if trained_on == training and name in results and method in results[name].intervals
        ]
        scores = joined([f"{interval_text(inside)} on the held-out parts of {training}", *outside])
        choice = f"{method} has the best score on {training}. " if comparison.n_methods > 1 else ""
        brackets = f"The brackets are {level_text(comparison.alpha)} intervals."
        lines.append(f"{choice}The {comparison.about.metric} of {method} is {scores}. {brackets}")
    return [*lines, _OF_THE_MEAN] if lines else []
