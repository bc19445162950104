"""What a result on the data at hand rests on, in numbers and in words: its unit, its test and its question."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...data.files import counted, listing
from ..stats.estimates import is_lopsided
from .evidence import Evidence
from .example_evidence import ExampleEvidence
from .repeat_evidence import RepeatEvidence

TestKind = Literal["fold", "cluster", "paired", "welch", "mcnemar", "delong", "jackknife"]

_TESTS: dict[TestKind, str] = {
    "fold": "the corrected resampled t-test",
    "cluster": "the paired t-test, with the jackknife's errors from leaving out whole {noun}s in turn",
    "paired": "the paired t-test",
    "welch": "Welch's t-test",
    "mcnemar": "McNemar's exact test",
    "delong": "DeLong's test",
    "jackknife": "the paired t-test, with the jackknife's errors from leaving out groups of examples in turn",
}
_FEW_CLUSTERS = 15
_NO_RETRAINING = "It does not show how much another seed or training set would change them."


@dataclass(frozen=True, eq=False)
class Design:
    evidence: list[Evidence]  # for each dataset; all of examples, or all of one kind of repeat

    @cached_property
    def _examples(self) -> list[ExampleEvidence]:
        return [found for found in self.evidence if isinstance(found, ExampleEvidence)]

    @cached_property
    def _repeats(self) -> list[RepeatEvidence]:
        return [found for found in self.evidence if isinstance(found, RepeatEvidence)]

    @property
    def is_of_examples(self) -> bool:
        return bool(self._examples)

    @property
    def unit(self) -> Literal["example", "cluster", "fold", "run"]:
        return "cluster" if any(found.unit == "cluster" for found in self.evidence) else self.evidence[0].unit

    @property
    def noun(self) -> str:
        """The unit, as the user knows it."""
        if self.unit == "cluster":
            return self._examples[0].cluster_noun
        return "split" if any(found.is_share_assumed for found in self._repeats) else self.unit

    @property
    def item(self) -> str:
        """What a method may lack some of."""
        return "example" if self.is_of_examples else self.noun

    @property
    def count(self) -> int:
        return sum(max(sample.n_units for sample in found.samples.values()) for found in self.evidence)

    @property
    def n_tries(self) -> int:
        return max((found.n_repeats for found in self._examples if found.repeat_kind == "try"), default=1)

    @property
    def n_seeds(self) -> int:
        """Of those whose noise is added to that of the examples."""
        samples = [sample for found in self._examples for sample in found.samples.values()]
        return max((len(sample.seeds.values) for sample in samples if sample.seeds), default=1)

    @property
    def test_share(self) -> float:
        return max((found.test_share for found in self._repeats), default=0)

    @property
    def are_right_or_wrong(self) -> bool:
        return self.is_of_examples and all(found.kind == "ones and zeros" for found in self._examples)

    def sizes(self) -> list[str]:
        """How many examples or folds each method has, with the fewest first."""
        counts: dict[str, int] = {}
        for found in self.evidence:
            for method, sample in found.samples.items():
                counts[method] = counts.get(method, 0) + len(sample.values)
        return [f"{method} has {counts[method]:,}" for method in sorted(counts, key=counts.__getitem__)]

    @property
    def basis(self) -> str:
        return self._basis(self.count)

    def basis_of(self, method: str) -> str:
        return self._basis(sum(found.samples[method].n_units for found in self.evidence))

    def _basis(self, count: int) -> str:
        text = counted(count, self.noun)
        if self.unit == "cluster":
            text += f" by '{next(found.cluster_name for found in self._examples if found.unit == 'cluster')}'"
        if len(self.evidence) > 1:
            text += f" in {len(self.evidence)} datasets"
        if self.n_tries > 1:
            text += f", with {self._at_most(self.n_tries)} tries averaged within each example"
        return f"{text} and {self.n_seeds} seeds" if self.n_seeds > 1 else text

    def _at_most(self, count: int) -> str:
        everyone = [answers for found in self._examples for answers in found.answers.values()]
        are_even = all(len(answers.joined.ids) == count * len(answers.examples) for answers in everyone)
        return str(count) if are_even else f"up to {count}"

    @property
    def test_kind(self) -> TestKind:
        """Of the test on each dataset."""
        if self.unit == "run":
            keys = [sample.key for sample in self.evidence[0].samples.values() if sample.key]
            return "paired" if len(set(keys)) < len(keys) or len(keys) == 1 else "welch"
        if self.unit != "example":
            return self.unit
        metric = self._examples[0].metric
        if self.are_right_or_wrong:
            return "mcnemar"
        return "jackknife" if metric.needs_jackknife else "delong" if metric.needs == "scores" else "paired"

    @property
    def test(self) -> str:
        name = _TESTS[self.test_kind].format(noun=self.noun)
        if len(self.evidence) > 1:
            name = "a t-test of the mean difference over the datasets, from the standard error on each"
        return f"{name}, with the noise of the seeds added" if self.n_seeds > 1 else name

    @property
    def has_wilsons_intervals(self) -> bool:
        return all(math.isfinite(np.ptp(found.metric.range)) for found in self._examples) and self.is_of_examples

    @property
    def question(self) -> str:
        source = "the same source" if len(self.evidence) == 1 else "the sources of these datasets"
        if self.unit == "run":
            return (
                "Would the methods differ on this same test data, over other seeds? It does not show how they would "
                "do on other data."
            )
        if self.unit == "fold":
            return (
                f"Would the methods differ if trained and tested on new data from {source}? It allows for the overlap "
                f"of the training sets, with {self.test_share:.0%} of the data tested each time.{self._of_partition()}"
            )
        others = f"other {'test example' if self.unit == 'example' else self.noun}s from {source}"
        if self.n_seeds > 1:
            return f"Would the methods differ if trained again with other seeds, and tested on {others}?"
        return f"Would these trained models differ on {others}? {_NO_RETRAINING}"

    def _of_partition(self) -> str:
        if any(found.is_share_given or found.is_share_assumed for found in self._repeats):
            return ""
        return (
            f" That takes {round(1 / self.test_share)} folds to test each example exactly once. "
            "If they do not, give --test-share."
        )

    @property
    def cautions(self) -> list[str]:
        lines = []
        if self.unit == "cluster" and self.count < _FEW_CLUSTERS:
            lines.append(f"With only {self.count} {self.noun}s tested, intervals and p-values are rough.")
        if self.unit == "run" and not self._repeats[0].are_called_seeds:
            lines.append("The repeats are taken as seeds on one split. If each has its own split, give --test-share.")
        if self.noun == "split":
            count = max(len(scores) for found in self._repeats for scores in found.scores.values())
            lines.append(
                f"Nothing says how the {count} splits were made, and they may be repeated or shuffled. To be safe, "
                "each is assumed to test half of the data, which gives wide intervals. Give the true share with "
                f"--test-share; it is {1 / count:.3g} if they are ordinary folds, which test each example once."
            )
        if lopsided := self._lopsided():
            lines.append(
                f"A few examples account for much of the score of {listing(lopsided)}, "
                "so the intervals of those scores may "
                "be too narrow. More examples would help."
            )
        return lines

    def _lopsided(self) -> list[str]:
        samples = [item for found in self._examples for item in found.samples.items()]
        amounts = [(method, sample) for method, sample in samples if sample.kind == "amounts" and not sample.step]
        return list(dict.fromkeys(method for method, sample in amounts if is_lopsided(sample.values)))
