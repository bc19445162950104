"""The gate's false alarms and power, by seeded simulation; or, given a run with repeats, between its seeds."""

import sys
from collections import Counter
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
from bagbench.analysis import gate
from bagbench.analysis.gating.check import check
from bagbench.analysis.gating.limits import Config
from bagbench.analysis.gating.result import Regression
from bagbench.analysis.model import Measure, ScoreTable
from bagbench.cli.arguments import located
from bagbench.data.metrics import METRICS

FAMILIES = ["scenes"] * 20 + ["birdsong"] * 13 + [""] * 39
N_METHODS = 6


def regressions(before: ScoreTable, after: ScoreTable) -> list[Regression]:
    return check(before, after, Config()).regressions


def simulated_run(rng: np.random.Generator, truth: np.ndarray, spread: float, correlation: float) -> ScoreTable:
    """Two runs' cells differ with deviation `spread`; beside that, one search in a hundred loses 5 to 12 points."""
    units = np.unique([family or str(index) for index, family in enumerate(FAMILIES)], return_inverse=True)[1]
    shape = units.max() + 1, N_METHODS
    noise = np.sqrt(correlation) * rng.normal(size=shape)[units] + np.sqrt(1 - correlation) * rng.normal(
        size=truth.shape
    )
    bad_draws = (rng.random(shape) < 0.01) * rng.uniform(0.05, 0.12, shape)
    scores = np.clip(truth + noise * spread / np.sqrt(2) - bad_draws[units], 0, 1)
    datasets, methods = [f"d{i}" for i in range(len(truth))], [f"m{j}" for j in range(N_METHODS)]
    return ScoreTable(
        datasets,
        methods,
        "accuracy",
        {"accuracy": Measure(scores, scores * np.nan, METRICS["accuracy"])},
        families=FAMILIES,
    )


def failure_rate(drop: float, spread: float, correlation: float, trials: int) -> float:
    """With no drop, how often the gate fails at all; with one, how often it names the method that dropped."""
    rng, failures = np.random.default_rng(0), 0
    for _ in range(trials):
        truth = rng.uniform(0.6, 0.92, (len(FAMILIES), N_METHODS))
        worse = truth - drop * (np.arange(N_METHODS) == 0)
        found = regressions(*(simulated_run(rng, side, spread, correlation) for side in (truth, worse)))
        failures += any(regression.method == "m0" or not drop for regression in found)
    return failures / trials


def reruns(folder: Path) -> None:
    rows = pd.read_csv(folder / "seeds.csv")
    seeds = [own[["dataset", "method", "accuracy"]] for _, own in rows.groupby("seed")]
    pairs = list(permutations(seeds, 2))
    found = [{regression.kind for regression in gate(*pair).regressions} for pair in pairs]
    print(f"{sum(map(bool, found))} of {len(found)} ordered pairs fail: {Counter(k for own in found for k in own)}")
    against_the_rest = [(seeds[:at] + seeds[at + 1 :], own) for at, own in enumerate(seeds)]
    print(f"{sum(not gate(*pair) for pair in against_the_rest)} of {len(seeds)} seeds fail against all the others")
    for name, sides in {"one baseline run": pairs, "all the others": against_the_rest}.items():
        caught = []
        for (before, after), method in product(sides, rows.method.unique()):
            worse = after.assign(accuracy=after.accuracy - 0.02 * (after.method == method))
            caught.append(any(regression.method == method for regression in gate(before, worse).regressions))
        print(f"Against {name}, 2 points taken from one method are caught {sum(caught)} times of {len(caught)}")


def main() -> None:
    if sys.argv[1:]:
        return reruns(located(sys.argv[1]))
    print("deviation  correlation  false alarms  2-point drop caught  (2,000 trials each)")
    for spread in (0.02, 0.03, 0.04):
        for correlation in (0.3, 0.9):
            alarms, caught = (failure_rate(drop, spread, correlation, 2000) for drop in (0, 0.02))
            print(f"{spread:9.2f}  {correlation:11.1f}  {alarms:12.1%}  {caught:19.1%}", flush=True)


if __name__ == "__main__":
    main()
