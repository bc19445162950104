"""How the gate's false alarms are shared among its questions, and which of them fail."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Self

from ...data.files import listing, readable
from ..stats.corrections import adjust
from .overall_tests import DriftTest
from .questions import Question, Questions
from .result import Needed, Regression
from .scale import Scale

# Shares of alpha.
_METHODS, _DATASETS = 0.8, 0.2
_DATASETS_ALONE = 0.5  # the rest is a margin, as reruns are not quite normal
_SLICES, _TIMES = 0.3, 0.2


@dataclass(frozen=True)
class Levels:
    """For each kind of question, the chance of a false alarm among all of that kind. It is 0 if none is asked."""

    methods: float
    datasets: float
    slices: float
    times: float

    @classmethod
    def of(cls, alpha: float, questions: Questions, has_other_draws: bool, has_times: bool, has_best: bool) -> Self:
        """With `has_best`, each question about scores is asked twice."""
        slices = _SLICES if questions.of_slices else 0
        methods, datasets = _METHODS - slices, _DATASETS
        level_of_one = methods * alpha / max(1, len(questions.of_methods))
        if not any(_can_fail(question, level_of_one) for question in questions.of_methods.values()):
            methods, datasets = 0, _DATASETS if has_other_draws else _DATASETS_ALONE
        times = _TIMES if has_times else 0
        total = (methods + datasets + slices) * (2 if has_best else 1) + times
        return cls(*(share * alpha / max(1, total) for share in astuple(cls(methods, datasets, slices, times))))


def _can_fail(question: Question, level: float) -> bool:
    return not isinstance(question.test, DriftTest) or question.test.least_p < level


@dataclass(frozen=True)
class Verdict:
    question: Question
    adjusted_p: float
    is_significant: bool
    is_large: bool
    level: float  # that its p must be under, if no other question of its kind fails

    @property
    def is_collapse(self) -> bool:
        """A large drop fails without a test only where nothing shows the noise."""
        return self.is_large and (self.is_significant or not self.question.test.knows_noise)

    @property
    def fails(self) -> bool:
        return self.is_significant or self.is_collapse or self.question.is_past_limit

    @cached_property
    def detectable(self) -> float:
        return self.question.detectable(self.level) if self.level else float("inf")

    def needed(self, drop: float) -> Needed | None:
        return self.question.needed(drop, self.level)

    @property
    def kind(self) -> str:
        if self.question.is_past_limit:
            return "max-drop"
        if self.question.dataset is None:
            return "drift"
        return "collapse" if self.is_collapse else "drop"

    def as_regression(self) -> Regression:
        question, test = self.question, self.question.test
        evidence = [what_changed(question)]
        if question.is_past_limit:
            change, limit = abs(question.before - question.after), question.max_drop * question.size
            evidence.append(f"It is worse by {readable(change)}, past the limit of {limit:g}.")
        if self.is_significant:
            evidence.append(f"That is more than chance would explain ({p_in_words(question)}).")
        elif self.is_collapse and not test.knows_noise:
            evidence.append("Nothing shows how noisy this score is, so a change this large fails without a test.")
        return Regression(
            kind=self.kind,
            method=question.method,
            dataset=question.dataset,
            before=question.before,
            after=question.after,
            evidence=" ".join(filter(None, evidence)),
            slice=question.slice,
        )


def judge(questions: list[Question], level: float, scale: Scale) -> list[Verdict]:
    """Holm's correction keeps the chance of any false alarm among these questions within `level`."""
    adjusted = adjust([question.test.p for question in questions], "holm").tolist() if questions else []
    return [
        Verdict(
            question,
            adjusted_p=p,
            is_significant=question.matters and p < level,
            is_large=question.matters and question.drop >= scale.large - 1e-9,
            level=level / len(questions),
        )
        for question, p in zip(questions, adjusted, strict=True)
    ]


def p_in_words(question: Question) -> str:
    test = question.test
    if test.unit in ("runs", "folds or seeds") and not test.noise.shows_beside(question.drop):
        return f"the {test.unit} show no noise in the change"  # a t-test then has no p-value worth printing
    basis = test.basis
    article = "" if basis.split()[0].endswith("'s") else "a "
    return f"p = {test.p:.2g} by {article}{basis}"


def what_changed(question: Question) -> str:
    """The counts behind a drop, if it has any."""
    sentences = [f"That is {question.test.flips}."] if question.test.flips else []
    if worse := sorted((part for part in question.datasets if part.drop > 0), key=lambda part: -part.drop):
        most = listing((f"{part.dataset} ({readable(part.before)} to {readable(part.after)})" for part in worse), 3)
        sentences.append(f"It is worse on {len(worse)} of {len(question.datasets)} datasets, most of all on {most}.")
    return " ".join(sentences)
