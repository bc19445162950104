"""The intervals of a study's claims over its seeds."""

from dataclasses import replace
from functools import cache

import numpy as np
from bagbench.analysis import Comparison, compare
from bagbench.analysis.settings import Settings
from bagbench.cli.arguments import located
from scipy import stats

from .world import Trial, World

_SEED_NOISE = 0.01


@cache
def _paper() -> tuple[Comparison, float]:
    """The shipped run with its claim that one method is ahead of another, and that lead if seeds only add noise."""
    table = compare(located("paper")).table
    claim = next(claim for claim in table.run.claims if claim.checks[0].test == "slightly_ahead")
    origin = replace(table.origin, run=table.run.model_copy(update={"claims": [claim]}))
    noisy = table.scores + np.random.default_rng(0).normal(0, _SEED_NOISE, (20_000, *table.scores.shape))
    ranks = dict(zip(table.methods, stats.rankdata(-noisy, axis=2).mean(axis=(0, 1)), strict=True))
    first, second = claim.checks[0].methods
    return Comparison(replace(table, origin=origin, costs=None), Settings()), ranks[second] - ranks[first]


def _claim(rng: np.random.Generator) -> Trial:
    paper, truth = _paper()
    table, repeats = paper.table, paper.table.measure.repeats
    assert repeats is not None
    values = table.scores.ravel()[repeats.cells] + rng.normal(0, _SEED_NOISE, len(repeats.cells))
    rerun = table.with_measure(replace(table.measure, repeats=replace(repeats, values=values)))
    effects = Comparison(rerun, Settings()).claims[0].effects or []
    return Trial({"effect": [effects[0]["low"] <= truth <= effects[0]["high"]]})


CLAIMS = [World("The paper's table, 5 seeds", _claim)]
