"""The public function that reads results and compares the methods in them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal, Unpack

from ..data.files import InputError
from .comparison import Comparison
from .reading import ReadingOptions, TableOptions, read_alone
from .reading.edits import renamed, with_cost
from .reading.options import as_sources
from .settings import Settings
from .stats.ties import TOLERANCE


def compare(
    *sources: Any,
    alpha: float | None = None,
    friedman_alpha: float | None = None,
    posthoc: str | None = None,
    correction: str = "holm",
    zeros: Literal["drop", "pratt", "split"] = "drop",
    control: str | None = None,
    missing: Literal["drop", "worst", "baseline", "error", "pairwise"] = "drop",
    rope: float | None = None,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    mix_times: bool = False,
    test_share: float | None = None,
    baseline: str | None = None,
    anchors: str | Sequence[str] | None = None,
    scale_free: bool = False,
    detect: float | None = None,
    fixed_datasets: bool = False,
    top: int | None = None,
    rename: Mapping[str, str] | Sequence[str] | str | None = None,
    cost: str | None = None,
    **reading: Unpack[ReadingOptions],
) -> Comparison:
    """Compare methods over datasets, as `bagbench compare` does.

    Parameters
    ----------
    sources
        These are DataFrames, table files, logs or run folders. Several are joined into one table.
    alpha
        The chance that you accept of calling equal methods different. The default, 0.05, gives 95% intervals.
    friedman_alpha
        It takes the place of `alpha` in the test of whether the methods differ at all.
    posthoc
        The test of each pair: "wilcoxon" (the default), "nemenyi", "conover", "sign" or "mean-ranks".
    correction
        The correction for the number of pairs: "holm", "hochberg", "shaffer" or "bonferroni".
    zeros
        How Wilcoxon's test treats a dataset on which two methods tie: "drop", "pratt" or "split".
    control
        Every other method is also tested against this one.
    missing
        It says what to do about a missing score. "pairwise" compares each pair on the datasets that both have.
    rope
        The Bayesian tests treat a difference up to this size as none.
    seed
        It seeds the few figures that come from random draws.
    tolerance
        Two scores tie if they differ by less than this share of their size.
    mix_times
        Compare times even if they were measured on different machines.
    cost
        Set the scores against this column, such as a price, in place of the times.
    test_share
        Each fold or split tests this share of the data, such as 0.2 for five folds.
    baseline
        The leaderboard also gives each score as a ratio to this method's.
    anchors
        The scores of these two methods, the worse one first, stand for 0 and 1.
    scale_free
        Test relative differences, so that datasets with large scores do not dominate.
    detect
        A difference, in the metric's units. `needed` then says how much evidence it would take to find one so large.
    fixed_datasets
        Give the leaderboard's intervals for other runs on these very datasets, and not for other datasets.
    top
        The text and a report show this many of the best methods. All are still ranked.
    rename
        A dict from the old names of methods or metrics to new ones.
    reading
        How to read the sources, such as `metric`, `lower_is_better` and `cluster_column`. For predictions, `metric`
        may be a function that is called as scikit-learn's metrics are.

    Returns
    -------
    Comparison
        The ranks, tests and intervals. Printing it gives the text of the command.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"dataset": ["a", "b", "c"], "svm": [0.9, 0.8, 0.7], "tree": [0.8, 0.7, 0.75]})
    >>> compare(table, higher_is_better=True).order
    ['svm', 'tree']
    """
    if cost and reading.get("time"):
        raise InputError("--cost takes the place of the times. Leave out --time, or --cost.")
    options = TableOptions.of(reading, others=["rename", "cost", *(setting.name for setting in fields(Settings))])
    settings = Settings(
        alpha=alpha,
        friedman_alpha=friedman_alpha,
        posthoc=posthoc,
        correction=correction,
        zeros=zeros,
        control=control,
        missing=missing,
        rope=rope,
        seed=seed,
        tolerance=tolerance,
        mix_times=mix_times,
        test_share=test_share,
        baseline=baseline,
        anchors=anchors,
        scale_free=scale_free,
        detect=detect,
        fixed_datasets=fixed_datasets,
        top=top,
    )
    table = read_alone(as_sources(sources[0]) if len(sources) == 1 else sources, options)
    if cost:
        table = with_cost(table, cost)
    return Comparison(renamed(table, rename) if rename else table, settings)
