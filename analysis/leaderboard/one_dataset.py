"""Intervals and tests for methods on a single dataset, from its folds, seeds or per-example predictions."""

from dataclasses import dataclass
from itertools import combinations

from ...data.files import listing
from ..model import ScoreTable
from ..stats.bayesian import Posterior, bayesian_t_test
from ..stats.corrections import adjust
from ..stats.estimates import Estimate, is_lopsided, t_interval
from ..stats.samples import contrast
from .evidence import Evidence, of_examples, of_repeats
from .ranking import Ranking

_FEW_GROUPS = 15
_NO_RETRAINING = "It does not show how much another seed or training set would change them."
_TESTS_OF_EXAMPLES = {
    "ones and zeros": "McNemar's exact test",
    "placements": "DeLong's test",
    "amounts": "the paired t-test",
}


@dataclass(frozen=True)
class Difference:
    """`a` scores no worse than `b`."""

    a: str
    b: str
    advantage: Estimate  # of `a`
    p: float  # two-sided
    adjusted_p: float
    bayesian: Posterior | None


@dataclass(frozen=True)
class OneDataset:
    test: str
    basis: str
    question: str
    intervals: dict[str, Estimate]
    pairs: list[Difference]
    cautions: list[str]
    test_share: float = 0  # of the data that each fold or split is taken to test


def one_dataset(ranking: Ranking) -> OneDataset | None:
    """None unless there is one dataset, and every method has more behind its score than one number."""
    if ranking.n_datasets > 1:
        return None
    table = ranking.used
    evidence = of_examples(table) or of_repeats(table, ranking.settings.test_share)
    if evidence is None:
        return None
    intervals = {method: sample.estimate(ranking.alpha) for method, sample in evidence.samples.items()}
    pairs = _pairs(evidence, ranking)
    return OneDataset(
        test=_test_name(evidence),
        basis=_basis(evidence, table),
        question=_question(evidence, ranking.settings.test_share),
        intervals=intervals,
        pairs=pairs,
        cautions=_cautions(evidence, ranking) + _doubts(evidence, intervals, pairs),
        test_share=evidence.test_share,
    )


def _pairs(evidence: Evidence, ranking: Ranking) -> list[Difference]:
    names, samples = list(combinations(ranking.order, 2)), evidence.samples
    contrasts = [contrast(samples[a], samples[b]) for a, b in names]
    adjusted = adjust([found.p for found in contrasts], ranking.settings.correction).tolist() if names else []
    sign, pairs = -1 if ranking.used.lower_by_dataset[0, 0] else 1, []
    low, high = samples[ranking.order[0]].bounds
    for (a, b), found, adjusted_p in zip(names, contrasts, adjusted, strict=True):
        advantage = t_interval(
            sign * found.difference, found.noise, ranking.alpha, evidence.unit, (low - high, high - low)
        )
        bayesian = None
        if evidence.unit == "fold" and ranking.rope is not None and advantage.has_interval:
            bayesian = bayesian_t_test(advantage.value, found.noise, ranking.rope)
        pairs.append(Difference(a, b, advantage, found.p, adjusted_p, bayesian))
    return pairs


def _test_name(evidence: Evidence) -> str:
    has_pairs = any(sample.key for sample in evidence.samples.values())
    return {
        "example": _TESTS_OF_EXAMPLES[evidence.kind],
        "group": "the paired t-test, with errors from resampling whole groups (the jackknife)",
        "fold": "the corrected resampled t-test",
        "run": "the paired t-test" if has_pairs else "Welch's t-test",
    }[evidence.unit]


def _basis(evidence: Evidence, table: ScoreTable) -> str:
    if evidence.is_share_assumed:
        return f"{evidence.count:,} splits"
    by_what = f" by '{table.examples[table.datasets[0]].cluster_name}'" if evidence.unit == "group" else ""
    return f"{evidence.count:,} {evidence.unit}s{by_what}"


def _question(evidence: Evidence, test_share: float | None) -> str:
    if evidence.unit == "fold" and not (test_share or evidence.is_share_assumed):
        assumed = (
            f" That takes {round(1 / evidence.test_share)} folds as one partition; if they are not, give --test-share."
        )
    else:
        assumed = ""
    return {
        "example": f"Would these trained models differ on other test examples from the same source? {_NO_RETRAINING}",
        "group": f"Would these trained models differ on other groups from the same source? {_NO_RETRAINING}",
        "fold": "Would the methods differ if trained and tested on new data from the same source? It allows for the "
        f"overlap of the training sets, with {evidence.test_share:.0%} of the data tested each time.{assumed}",
        "run": "Would the methods differ on this same test data, over other seeds? It does not show how they would do "
        "on other data.",
    }[evidence.unit]


def _cautions(evidence: Evidence, ranking: Ranking) -> list[str]:
    lines, repeats = [], ranking.used.measure.repeats
    if evidence.unit == "group" and evidence.count < _FEW_GROUPS:
        lines.append(f"With only {evidence.count} groups tested, intervals and p-values are rough.")
    if evidence.unit == "run" and repeats and repeats.kind != "seed":
        lines.append("The repeats are taken as seeds on one split. If each has its own split, give --test-share.")
    if evidence.is_share_assumed:
        lines.append(
            f"Nothing says how the {evidence.count} splits were made, and they may be repeated or shuffled. To be "
            "safe, each is assumed to test half of the data, which gives wide intervals. Give the true share with "
            f"--test-share; it is {1 / evidence.count:.3g} if they are the folds of one partition."
        )
    if len({sample.key for sample in evidence.samples.values()}) > 1:
        lines.append("Some methods have other folds, seeds or examples than the rest; Welch's t-test compares those.")
    return lines


def _doubts(evidence: Evidence, intervals: dict[str, Estimate], pairs: list[Difference]) -> list[str]:
    lines = []
    if constant := [method for method, estimate in intervals.items() if not estimate.has_interval]:
        lines.append(
            f"There is no interval for {listing(constant)}, because every {evidence.unit} gives the same score, which "
            "says nothing of how much another would differ."
        )
    steady = [f"{pair.a} and {pair.b}" for pair in pairs if pair.advantage.value and not pair.advantage.has_interval]
    if steady:
        lines.append(
            f"The p-value of {listing(steady)} is the sign test's, because every {evidence.unit} gives the same "
            "difference."
        )
    lopsided = [
        method
        for method, sample in evidence.samples.items()
        if evidence.unit in ("example", "group") and sample.kind == "amounts" and not sample.step
        if is_lopsided(sample.values)
    ]
    if lopsided:
        lines.append(
            f"A few examples carry much of the loss of {listing(lopsided)}, so the intervals of those scores may be "
            "too narrow. More examples would help."
        )
    return lines
