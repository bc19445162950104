"""What the gate found."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from ...data.files import counted, listing, readable

Outcome = Literal["passed", "failed", "undecided"]

MOST_DOUBTS_SHOWN = 5
_OPENINGS = {"missing": "Missing for", "failed": "No result for", "power": "Too little evidence for"}


class Change(NamedTuple):
    dataset: str
    method: str
    before: float
    after: float | None


@dataclass(frozen=True)
class CellFinding:
    """How one method's score on one dataset was judged. Drops are in the metric's units."""

    basis: str
    drop: float | None
    p: float | None  # one-sided, before the correction for testing many scores
    detectable_drop: float | None


@dataclass(frozen=True)
class Regression:
    kind: str  # drift, drop, collapse, max-drop, missing, failed, slowdown or power
    method: str
    dataset: str | None  # None for a method as a whole
    before: float
    after: float | None
    evidence: str
    metric: str = ""
    slice: str | None = None  # such as "region = north"
    against_best: bool = False  # `before` is the best result that the baseline keeps, and not its latest

    @property
    def place(self) -> str:
        return in_words(self.dataset, self.method, self.slice)

    def __str__(self) -> str:
        if self.kind in _OPENINGS or self.after is None:
            return f"{_OPENINGS.get(self.kind, 'Missing for')} {self.place}: {self.evidence}"
        if self.kind == "slowdown":
            return f"Too slow: {self.place}. {self.evidence}"
        if self.dataset is None:
            start = f"its best of {readable(self.before)}" if self.against_best else readable(self.before)
            means = f"Its mean went from {start} to {readable(self.after)}."
            return f"The {self.metric} of {self.place} got worse over its datasets. {means} {self.evidence}"
        return (
            f"{sentence_of_change(self.metric, self.place, self.before, self.after, self.against_best)} {self.evidence}"
        )


@dataclass(frozen=True)
class Needed:
    """The evidence that would probably decide, on each side."""

    unit: str  # examples, clusters, folds or seeds, or runs
    now: int
    count: int


@dataclass(frozen=True)
class Doubt:
    """Why the gate cannot tell."""

    method: str
    dataset: str | None
    reason: str
    cure: str
    needed: Needed | None = None
    slice: str | None = None
    metric: str = ""

    def __str__(self) -> str:
        return f"{self.reason} {self.cure}"


@dataclass(frozen=True)
class MethodChange:
    method: str
    n_datasets: int
    before: float
    after: float
    better_same_worse: tuple[int, int, int]
    p: float  # one-sided, that it got worse
    adjusted_p: float
    detectable_drop: float | None = None  # on all its datasets at once


@dataclass(frozen=True)
class SliceChange:
    dataset: str | None  # None where the datasets are pooled
    method: str
    slice: str
    before: float
    after: float
    basis: str
    p: float
    detectable_drop: float | None


@dataclass(frozen=True)
class ExampleChange:
    """How a test set differs from the baseline's."""

    dataset: str
    method: str
    added: list[str]
    n_removed: int
    removed: list[str]  # empty where the baseline has only hashes of the ids
    is_new_sample: bool


@dataclass
class GateResult:
    """What `gate` returns. It prints as `bagbench gate` does, and is true unless the gate failed.

    `regressions` lists the failures, and `doubts` lists what the gate could not decide. With several metrics, those two
    cover all of them. The other fields are about the first metric, and `other_metrics` has the rest.
    """

    metric: str
    lower_is_better: bool
    alpha: float
    regressions: list[Regression] = field(default_factory=list)
    methods: list[MethodChange] = field(default_factory=list)
    cells: list[Change] = field(default_factory=list)
    new_methods: list[str] = field(default_factory=list)
    new_datasets: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    how_read: list[str] = field(default_factory=list)
    findings: list[CellFinding] = field(default_factory=list)  # one for each of `cells`
    detectable_drop: float | None = None  # the largest of the methods'
    has_little_power: bool = False
    power: str = ""
    thresholds: list[str] = field(default_factory=list)
    other_metrics: list["GateResult"] = field(default_factory=list)
    summary: str = ""  # what was read of the current results
    doubts: list[Doubt] = field(default_factory=list)
    slices: list[SliceChange] = field(default_factory=list)
    example_changes: list[ExampleChange] = field(default_factory=list)
    strict: bool = False

    @property
    def passed(self) -> bool:
        """Whether the gate did not fail. That includes an undecided gate."""
        return not self.regressions

    @property
    def outcome(self) -> Outcome:
        """One of "passed", "failed" and "undecided"."""
        if self.regressions:
            return "failed"
        return "undecided" if self.doubts else "passed"

    def __bool__(self) -> bool:
        """So that `assert gate(...)` cannot pass by accident."""
        return self.outcome == "passed" if self.strict else self.passed

    @property
    def by_metric(self) -> list["GateResult"]:
        return [self, *self.other_metrics]

    @property
    def headline(self) -> str:
        if self.outcome == "passed":
            return f"PASSED: no regression found in {listing(part.metric for part in self.by_metric)}."
        if self.outcome == "undecided":
            metrics = listing(dict.fromkeys(doubt.metric for doubt in self.doubts))
            return f"UNDECIDED: the evidence cannot tell whether {_methods(self.doubts)} got worse in {metrics}."
        found = [regression for regression in self.regressions if regression.kind != "power"]
        if not found:
            return f"FAILED: too little evidence to detect the loss asked for in {_methods(self.regressions)}."
        subjects = listing(dict.fromkeys(map(_subject, found)))
        return f"FAILED: {counted(len(found), 'regression')} of {_methods(found)} in {subjects}."

    @property
    def notes(self) -> list[str]:
        new = {"methods": self.new_methods, "datasets": self.new_datasets}
        return [f"New {kind}, not gated: {', '.join(names)}." for kind, names in new.items() if names] + self.cautions

    @property
    def doubts_in_words(self) -> list[str]:
        shown = list(map(str, self.doubts[:MOST_DOUBTS_SHOWN]))
        if others := self.doubts[MOST_DOUBTS_SHOWN:]:
            shown.append(f"The gate cannot tell in {counted(len(others), 'more case')}, of {_methods(others)}.")
        return shown

    def describe(self, regression: Regression) -> str:
        names_no_metric = regression.kind in _OPENINGS
        return f"{regression} ({regression.metric})" if self.other_metrics and names_no_metric else str(regression)

    def to_dict(self) -> dict[str, Any]:
        """What `bagbench gate --json` prints."""
        content = {"passed": self.passed, "outcome": self.outcome, "headline": self.headline} | asdict(self)
        content["cells"] = [
            cell._asdict() | finding for cell, finding in zip(self.cells, content.pop("findings"), strict=True)
        ]
        return content | {"other_metrics": [part.to_dict() for part in self.other_metrics]}

    def __str__(self) -> str:
        lines = [self.summary, self.headline, *(f"  {self.describe(regression)}" for regression in self.regressions)]
        opening = "  Undecided: " if self.regressions else "  "
        lines += [opening + doubt for doubt in self.doubts_in_words]
        lines += [f"Note: {note}" for note in self.notes]
        for part in self.by_metric:
            lines += ["", part.power, *map(_method_line, part.methods)]
        return "\n".join([*lines, "", *(f"Read: {note}" for note in self.how_read)])


def in_words(dataset: str | None, method: str, slice_name: str | None = None) -> str:
    """A table that names no method or dataset calls its one "method" or "dataset"."""
    words = "the model" if method == "method" else method
    if dataset not in (None, "dataset"):
        words += f" on {dataset}"
    return f"{words} in the slice {slice_name}" if slice_name else words


def sentence_of_change(metric: str, place: str, before: float, after: float, against_best: bool = False) -> str:
    start = f"its best of {readable(before)}" if against_best else readable(before)
    return f"The {metric} of {place} {'fell' if after < before else 'rose'} from {start} to {readable(after)}."


def _methods(findings: list[Regression] | list[Doubt]) -> str:
    return listing(dict.fromkeys(in_words(None, finding.method) for finding in findings), 4)


def _subject(regression: Regression) -> str:
    return "time" if regression.kind == "slowdown" else regression.metric


def _method_line(change: MethodChange) -> str:
    line = f"  {in_words(None, change.method)}: {readable(change.before)} -> {readable(change.after)}"
    if change.n_datasets == 1:
        return line
    return line + " ({} better, {} same, {} worse; one-sided p = {:.3g})".format(*change.better_same_worse, change.p)
