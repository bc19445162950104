"""The choices that a comparison leaves to its user."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

from ..data.files import InputError, did_you_mean, listing
from ..data.files.run_format import Manifest
from .stats.corrections import CORRECTIONS
from .stats.ties import TOLERANCE

TESTS = {
    "wilcoxon": "Wilcoxon",
    "nemenyi": "Nemenyi",
    "conover": "Conover",
    "sign": "Sign test",
    "mean-ranks": "Mean-rank z-test",
}
TESTS_OF_TWO = ("wilcoxon", "sign")  # which look at the pair alone, and not at its ranks among the other methods
MOST_IN_ALL_PAIRS = 200  # with more methods, each is tested against one: the control, or else the leader


@dataclass(frozen=True)
class Settings:
    alpha: float | None = None
    friedman_alpha: float | None = None
    posthoc: str | None = None
    correction: str = "holm"
    zeros: str = "drop"
    control: str | None = None
    missing: str = "drop"
    rope: float | None = None
    seed: int = 0
    tolerance: float = TOLERANCE
    mix_times: bool = False
    test_share: float | None = None
    baseline: str | None = None
    anchors: str | Sequence[str] | None = None  # 'LOW,HIGH', or the two names
    scale_free: bool = False
    detect: float | None = None
    fixed_datasets: bool = False
    top: int | None = None

    def __post_init__(self) -> None:
        self._check_choices()
        self._check_numbers()

    def _check_choices(self) -> None:
        if self.missing == "baseline" and self.baseline is None:
            raise InputError(
                "--missing baseline replaces a missing score with that of another method. "
                "Name it with --baseline METHOD."
            )
        test, _, correction = (self.posthoc or "").lower().replace("_", "-").rpartition("-")
        if correction in CORRECTIONS and test:  # as in "wilcoxon-holm"
            object.__setattr__(self, "posthoc", test)
            object.__setattr__(self, "correction", correction)
        choices = {
            "posthoc": [*TESTS],
            "correction": CORRECTIONS,
            "zeros": ["drop", "pratt", "split"],
            "missing": ["drop", "worst", "baseline", "error", "pairwise"],
        }
        for option, known in choices.items():
            if (value := getattr(self, option)) is not None and value not in known:
                raise InputError(
                    f"--{option} is '{value}'.{did_you_mean(str(value), known)} Give one of: {listing(known)}."
                )

    def _check_numbers(self) -> None:
        for option in ("alpha", "friedman_alpha"):
            if (value := getattr(self, option)) is not None and not 1e-9 <= value < 1:
                raise InputError(
                    f"--{option.replace('_', '-')} is {value}. Give a level between 0 and 1, such as 0.05."
                )
        if self.test_share is not None and not 0 < self.test_share < 1:
            raise InputError(f"--test-share is {self.test_share}. Give a share between 0 and 1, such as 0.1.")
        if self.detect is not None and not 0 < self.detect < float("inf"):
            raise InputError(
                f"--detect is {self.detect}. Give a difference above 0 in the metric's units, such as 0.02."
            )
        if self.top is not None and (not isinstance(self.top, Integral) or self.top < 1):
            raise InputError(f"--top is {self.top}. Give the number of methods to show, such as 10.")
        if not (0 <= (self.rope or 0) < float("inf") and 0 <= self.tolerance < 1 and self.seed >= 0):
            raise InputError("--rope, --tolerance and --seed must be 0 or more, and --tolerance under 1.")

    def completed(self, run: Manifest, has_gaps: bool) -> Self:
        """A study's own level for Friedman and its own test apply unless the user chose, or gaps rule the test out."""
        if has_gaps and self.test not in TESTS_OF_TWO:
            raise InputError(
                f"--posthoc {self.test} needs every method's rank on every dataset. With --missing pairwise, give "
                "--posthoc wilcoxon or sign."
            )
        study_test = None if has_gaps and run.posthoc not in TESTS_OF_TWO else run.posthoc
        study_level = run.friedman_alpha if self.alpha is None else None
        return replace(self, friedman_alpha=self.friedman_alpha or study_level, posthoc=self.posthoc or study_test)

    def for_part(self) -> Self:
        """For some of a comparison's datasets or methods, whose gaps are already filled and anchors set aside."""
        missing = "drop" if self.missing == "baseline" else self.missing
        return replace(
            self, control=None, baseline=None, anchors=None, missing=missing, detect=None, fixed_datasets=False
        )

    @property
    def levels(self) -> tuple[float, float]:
        """For the pairwise tests, and for Friedman's."""
        return self.alpha or 0.05, self.friedman_alpha or self.alpha or 0.05

    @property
    def test(self) -> str:
        return self.posthoc or "wilcoxon"

    def label(self, test: str | None = None, correction: str | None = None) -> str:
        test, correction = test or self.test, (correction or self.correction).title()
        return (
            TESTS[test] if test == "nemenyi" else f"{TESTS[test]}{' with ' if ' ' in TESTS[test] else '-'}{correction}"
        )
