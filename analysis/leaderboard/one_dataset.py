"""Intervals and tests for methods on a single dataset, from its folds, seeds or per-example predictions."""

from dataclasses import dataclass
from itertools import combinations

from ..model import ScoreTable
from ..stats.bayesian import Posterior, bayesian_t_test
from ..stats.corrections import adjust
from ..stats.estimates import Estimate, t_interval
from ..stats.samples import contrast
from .evidence import Evidence, of_examples, of_repeats
from .ranking import Ranking

_FEW_GROUPS, _MOST_USUAL_FOLDS = 15, 10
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


def one_dataset(ranking: Ranking) -> OneDataset | None:
    """None unless there is one dataset, and every method has more behind its score than one number."""
    if ranking.n_datasets > 1:
        return None
    table = ranking.used
    evidence = of_examples(table) or of_repeats(table, ranking.settings.test_share)
    if evidence is None:
        return None
    return OneDataset(
        test=_test_name(evidence),
        basis=_basis(evidence, table),
        question=_question(evidence),
        intervals={method: sample.estimate(ranking.alpha) for method, sample in evidence.samples.items()},
        pairs=_pairs(evidence, ranking),
        cautions=_cautions(evidence, ranking),
    )


def _pairs(evidence: Evidence, ranking: Ranking) -> list[Difference]:
    names, samples = list(combinations(ranking.order, 2)), evidence.samples
    contrasts = [contrast(samples[a], samples[b]) for a, b in names]
    adjusted = adjust([found.p for found in contrasts], ranking.settings.correction).tolist() if names else []
    sign, pairs = -1 if ranking.used.lower_by_dataset[0, 0] else 1, []
    for (a, b), found, adjusted_p in zip(names, contrasts, adjusted, strict=True):
        advantage = t_interval(sign * found.difference, found.noise, ranking.alpha, evidence.unit)
        bayesian = None
        if evidence.unit == "fold" and ranking.rope is not None:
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
    by_what = f" by '{table.examples[table.datasets[0]].cluster_name}'" if evidence.unit == "group" else ""
    return f"{evidence.count:,} {evidence.unit}s{by_what}"


def _question(evidence: Evidence) -> str:
    return {
        "example": f"Would these trained models differ on other test examples from the same source? {_NO_RETRAINING}",
        "group": f"Would these trained models differ on other groups from the same source? {_NO_RETRAINING}",
        "fold": "Would the methods differ if trained and tested on new data from the same source? It allows for the "
        f"overlap of the training sets, with {evidence.test_share:.0%} of the data tested each time.",
        "run": "Would the methods differ on this same test data, over other seeds? It does not show how they would do "
        "on other data.",
    }[evidence.unit]


def _cautions(evidence: Evidence, ranking: Ranking) -> list[str]:
    lines, repeats = [], ranking.used.measure.repeats
    if evidence.unit == "group" and evidence.count < _FEW_GROUPS:
        lines.append(f"With only {evidence.count} groups tested, intervals and p-values are rough.")
    if evidence.unit == "run" and repeats and repeats.kind != "seed":
        lines.append("The repeats are taken as seeds on one split. If each has its own split, give --test-share.")
    n_folds = round(1 / evidence.test_share) if evidence.unit == "fold" and not ranking.settings.test_share else 0
    if n_folds > _MOST_USUAL_FOLDS:
        lines.append(f"The {n_folds} folds are taken as one partition. If they are repeated splits, give --test-share.")
    if len({sample.key for sample in evidence.samples.values()}) > 1:
        lines.append("Some methods have other folds, seeds or examples than the rest; Welch's t-test compares those.")
    return lines
