"""Where the gate cannot tell, and what evidence would decide."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ...data.files import readable
from .other_scores import OtherScoresTest
from .overall_tests import DriftTest
from .questions import Question
from .result import Doubt, Needed, Regression, in_words, sentence_of_change
from .scale import Scale
from .verdicts import Verdict, p_in_words, what_changed

_LITTLE_POWER_POINTS, _LITTLE_POWER_RELATIVE = 0.05, 0.1
_PAST_MIN_DROP = 1.5  # a drop that just matters is seen to matter only half of the time
_FEW = 30  # examples or clusters, among which a large change is nothing unusual


@dataclass(frozen=True)
class MethodVerdicts:
    overall: Verdict
    datasets: list[Verdict]

    @cached_property
    def weakest(self) -> Verdict:
        return max(self.datasets, key=lambda verdict: verdict.detectable)

    @property
    def detectable(self) -> float:
        """The least drop on all of its datasets that would probably fail."""
        return min(self.overall.detectable, self.weakest.detectable)

    def goal(self, must_detect: float, scale: Scale) -> float:
        """The drop that a gate must be able to catch before it says that it passed. `must_detect` may be NaN."""
        question = self.overall.question
        if not math.isnan(must_detect) and question.size:
            return must_detect / question.size
        usual = _LITTLE_POWER_POINTS if scale.full else _LITTLE_POWER_RELATIVE
        return max(usual, _PAST_MIN_DROP * question.min_drop)

    def needed(self, goal: float) -> Needed | None:
        return (self.overall if self.overall.question.is_pooled else self.weakest).needed(goal)

    def gain_rules_out(self, goal: float) -> bool:
        """Whether the scores rose so far that a loss of `goal` is a detectable distance away."""
        verdicts = [self.overall] if self.overall.question.is_pooled else self.datasets
        return all(v.question.test.unit and v.detectable + v.question.drop <= goal for v in verdicts)


def little_power(method: MethodVerdicts, goal: float, metric: str, scale: Scale) -> Doubt:
    question, needed = method.overall.question, method.needed(goal)
    subject = f"The {metric} of {in_words(None, question.method)}"
    if len(method.datasets) == 1 and isinstance(method.weakest.question.test, OtherScoresTest):
        reason = f"{subject} went from {readable(question.before)} to {readable(question.after)}, and one score on "
        reason += "each side does not show its noise."
    else:
        is_any = scale.full and method.detectable >= 1
        amount = "any amount" if is_any else f"up to {scale.text(method.detectable)}"
        reason = f"{subject} could get worse by {amount} without failing."
        if isinstance(question.test, DriftTest) and len(method.datasets) > 1 and math.isinf(method.overall.detectable):
            reason += " There are too few datasets to test over them."
    return Doubt(question.method, None, reason, _cure(needed, f"catch a loss of {scale.text(goal)}"), needed)


def is_unconfirmed(verdict: Verdict, is_part_of_a_total: bool, alpha: float) -> bool:
    test = verdict.question.test
    if not verdict.is_large or verdict.fails or isinstance(test, DriftTest):
        return False
    is_usual_luck = is_part_of_a_total and test.n_units < _FEW and test.p >= alpha
    return not is_usual_luck


def unconfirmed(verdict: Verdict, metric: str) -> Doubt:
    question = verdict.question
    place = in_words(question.dataset, question.method, question.slice)
    reason = [
        sentence_of_change(metric, place, question.before, question.after),
        what_changed(question),
        f"The change is large, but the test cannot confirm it ({p_in_words(question)}).",
    ]
    needed = question.test.needed(question.drop, verdict.level)
    text = " ".join(filter(None, reason))
    return Doubt(question.method, question.dataset, text, _cure(needed, "decide"), needed, question.slice)


def short_of(
    asked: float, question: Question, detectable: float, needed: Callable[[float], Needed | None]
) -> list[Regression]:
    """A failure, if --must-detect asks for a smaller drop than would probably be caught. `asked` may be NaN."""
    least = detectable * question.size
    if not math.isfinite(question.size) or not least > asked * (1 + 1e-9):
        return []
    evidence = f"You asked to catch a loss of {asked:g}, but the gate would probably catch only {readable(least, 2)}. "
    evidence += _cure(needed(asked / question.size), "detect it")
    return [Regression("power", question.method, question.dataset, question.before, question.after, evidence)]


def _cure(needed: Needed | None, aim: str) -> str:
    if needed is None:
        return f"To {aim}, first give a smaller --min-drop, as the gate now ignores so small a loss."
    if needed.now == 1 and needed.unit == "runs":
        return (
            f"To {aim}, start with {needed.count} runs on each side, or give the prediction for each example. "
            "Or set a hard limit with --max-drop."
        )
    return f"To {aim}, it would take about {needed.count:,} {needed.unit} on each side, where it has {needed.now:,}."


def power_in_words(methods: list[MethodVerdicts], metric: str, scale: Scale) -> str:
    if not methods:
        return f"There is no current {metric}, so no loss could be caught."
    each = [(verdict.detectable, verdict.question) for method in methods for verdict in method.datasets]
    in_method = scale.text(max(method.detectable for method in methods))
    largest, weakest = max(each, key=lambda found: found[0])
    at_worst, at_best = scale.text(largest), scale.text(min(drop for drop, _ in each))
    if scale.full and min(method.detectable for method in methods) >= 1:
        return f"With so little evidence, this gate could miss a loss in {metric} of any size."
    text = f"The smallest loss in {metric} that this gate would probably catch is {in_method}"
    if at_worst != in_method and largest >= 1:
        return f"{text} on all of a method's datasets. Some datasets have too little evidence to fail by themselves."
    if at_worst != in_method:
        return f"{text} on all of a method's datasets, or {at_worst} on any one."
    if at_best != at_worst:
        place = in_words(weakest.dataset, weakest.method)
        return f"{text} where it is least sensitive ({place}), and {at_best} where most."
    return f"{text}."
