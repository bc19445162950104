"""A small version of `make bench-calibration`, with a world for each way in which certainty has been overstated."""

import numpy as np
import pytest
from bagbench.analysis.stats.estimates import Estimate

from perf.calibration import examples, gate_losses, one_dataset, over_datasets
from perf.calibration.world import Trial, World, holds, measure

TRIALS = 100
MOST_ERRORS = 0.11  # a true rate of 5% passes this in 100 trials less than once in 200 times
LISTS = over_datasets.LEADERBOARDS, one_dataset.EXAMPLES, one_dataset.REPEATS, examples.DESIGNS, examples.DATASETS
WORLDS = {world.name: world for worlds in LISTS for world in worlds}


@pytest.mark.parametrize(
    "name",
    [
        "6 methods, 5 datasets",
        pytest.param("6 methods, 72 datasets in 41 units, 5 runs", marks=pytest.mark.slow),
        "recall, 5 positives among 200",
        "accuracy, 8 clusters of 30 examples",
        "4 datasets, 3 seeds that they share",
        "10 splits that are 5 by 2",
    ],
)
def test_intervals_cover_and_equal_methods_are_seldom_separated(name):
    rates = measure(WORLDS[name], TRIALS)
    assert min(rates.coverage.values()) >= 1 - MOST_ERRORS, rates
    assert max(rates.false_positives.values()) <= MOST_ERRORS, rates


@pytest.mark.parametrize("world", gate_losses.WORLDS[4:6], ids=lambda world: world.name)
@pytest.mark.slow
def test_the_gate_seldom_fails_noisy_scores(world):
    rates = measure(world, TRIALS)
    assert rates.false_positives["gate"] <= MOST_ERRORS and rates.caught["gate"] > 0.7, rates


def test_the_simulation_finds_a_known_rate():
    def trial(rng):
        value = rng.normal()
        one_sigma, left_out = Estimate(value, value - 1, value + 1), Estimate(value)
        return Trial({"mean": [holds(one_sigma, 0), holds(left_out, 0)]}, {"sign": value > 0})

    rates = measure(World("one standard error", trial), 10_000)
    found = [rates.coverage["mean"], rates.given["mean"], rates.false_positives["sign"]]
    np.testing.assert_allclose(found, [0.683, 0.5, 0.5], atol=0.015)
