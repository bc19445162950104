"""Datasets and methods that are none: facts, such as sizes, and summaries, such as means.

Numbers that prove it set a line aside whatever its name. A name only decides where the numbers are odd already, so
that a line which looks like results is used under any name.
"""

import re
import warnings
from collections.abc import Collection
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from ....data.files import listing, readable
from ....data.metric_types import Metric
from ...model import Cure
from ..advice import Doubt
from ..parse import KEY_JOINER
from ..records import Records
from ..rows import Rows, unnumbered_parts
from . import metric_names, names, words
from .lines import Line, describe_lines, last_digit, line_of_means

_NO_RESULT = {*words.SPREAD, *words.SUMMARY, *words.DIFFERENCE, *words.COUNT, *words.COST, *words.TIME, *words.RATE}
_NO_RESULT_OR_AVERAGE = {*_NO_RESULT, *words.AVERAGE}
_UNIT = re.compile(r"^#|\s*[(\[][^()\[\]]{1,4}[)\]]$")
_SUMMARIES = {
    words.AVERAGE: [np.nanmean, lambda rest, axis: np.exp(np.nanmean(np.log(rest), axis))],
    words.SPREAD: [np.nanstd, partial(np.nanstd, ddof=1)],
    words.MEDIAN: [np.nanmedian],
    words.EXTREME: [np.nanmax, np.nanmin],
    words.TOTAL: [np.nansum],
}


class Extras(NamedTuple):
    set_aside: dict[str, str]  # with the reasons
    doubtful: dict[str, str]  # used, with what they are taken as


def summaries_among_repeats(parts: list[Records], keep: Collection[str]) -> Extras:
    """Rows such as 'mean' and 'std' below numbered folds or seeds."""
    repeats = {name for part in parts if part.table and not part.declared.repeat_columns for name in set(part.repeats)}
    is_numbered = any(name and not unnumbered_parts(name) for name in repeats)
    others = sorted(set().union(*map(unnumbered_parts, repeats)).difference(keep)) if is_numbered else []
    summaries = [name for name in others if names.mentions(name, words.SUMMARY, *_SUMMARIES)]
    return Extras(dict.fromkeys(summaries, "a summary among numbered repeats"), dict.fromkeys(others, "repeat"))


class ExtrasFinder:
    def __init__(self, rows: Rows, means: np.ndarray, metric: Metric, keep: set[str]) -> None:
        self.rows, self.means, self.metric, self.keep = rows, means, metric, keep
        self.names = {"dataset": np.array(rows.datasets, object), "method": np.array(rows.methods, object)}
        self.set_aside: dict[str, dict[str, str]] = {"dataset": {}, "method": {}}
        self.doubtful: dict[str, str] = {}
        # In a long table a column vouches for its names. In the others, any row or column may hold facts.
        grids = [(part, part.table) for part in rows.parts if part.table and part.table.layout != "long"]
        self.unvouched = {name for part, _ in grids for name in {*part.datasets, *part.methods}} - keep
        across = (part.methods if table.layout == "wide" else part.datasets for part, table in grids)
        self.headings = list(dict.fromkeys(name for of_part in across for name in of_part))
        self.has_large_scores = False  # which show that the others' 1 or 100 is no bound
        self.has_facts = any(name.startswith("#") for _, table in grids for name in table.label_columns)

    def find(self) -> Extras:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore", RuntimeWarning)  # lines with no score at all
            for step, kind in product((self._facts, self._summaries), ("method", "dataset")):
                line_names, values = self._side(kind)
                if len(values) > 1 and values.size:
                    step(kind, line_names, values)
        for kind, other in permutations(self.names):
            for name in self.set_aside[kind].keys() & set(self.names[other]) - self.set_aside[other].keys():
                fault = f"{self.rows.source}: '{name}' is no {kind}, but is also the name of a {other}."
                raise Doubt(fault, Cure.of("neither is needed", exclude=name), by_hand="Otherwise rename one of them.")
        return Extras(self.set_aside["method"] | self.set_aside["dataset"], self.doubtful)

    def _side(self, kind: str) -> tuple[list[str], np.ndarray]:
        """The names of the methods or the datasets that are left, and a row of scores for each."""
        is_left = {side: [name not in self.set_aside[side] for name in self.names[side]] for side in self.names}
        values = self.means[np.ix_(is_left["dataset"], is_left["method"])]
        return list(self.names[kind][is_left[kind]]), values if kind == "dataset" else values.T

    def _doubt(self, name: str, kind: str, why: str) -> Doubt:
        cures = Cure.of(f"'{name}' is no {kind}", exclude=name), Cure.of(f"'{name}' is a {kind}", keep=name)
        return Doubt(f"{self.rows.source}: '{name}' {why}.", *cures)

    def _facts(self, kind: str, line_names: list[str], values: np.ndarray) -> None:
        may_be_bounded = self.metric.has_points or (self.metric.has_points is None and not self.metric.lower_is_better)
        lines = describe_lines(line_names, values, may_be_bounded) if self.unvouched else []
        lines = [line for line in lines if line.name in self.unvouched]
        self.has_large_scores = any(line.is_beyond and not (line.is_whole or line.is_wide) for line in lines)
        prove = self._why_no_method if kind == "method" else self._why_no_dataset
        self.has_facts |= any(len(line.known) and prove(line) for line in lines if line.name in self.headings)
        for line in lines:
            if why := (len(line.known) and prove(line)) or self._why_by_name(line, kind, len(values.T)):
                self.set_aside[kind][line.name] = why
            elif line.name in self.headings and len(line.known):
                self._check_heading(line, kind)
        self._check_settings([line for line in lines if line.name in self.headings], kind)
        places = [place for place, name in enumerate(self.headings) if name in self.set_aside[kind]]
        between = self.unvouched.intersection(line_names, self.headings[min(places) : max(places)] if places else ())
        if len(between) < 2 * len(places):
            self.doubtful |= dict.fromkeys(sorted(between), kind)

    def _why_no_method(self, line: Line) -> str | None:
        if line.is_whole and set(line.known) <= {0, 1}:
            return "only 0 or 1" if self.has_facts or len(set(line.known)) > 1 else None
        if 65 <= line.ratio <= 300 and line.known.max() <= 100 and (line.follows or line.is_beyond):
            return None  # percentages among shares, which the check of scales asks about
        is_beyond = line.is_beyond and line.ratio >= 3 and bool(self.metric.has_points or not line.follows)
        if line.is_whole and not (0.1 < line.ratio < 10 if line.follows else 0.5 <= line.ratio <= 2):
            return "whole numbers among fractions"
        is_far = line.ratio >= 10 if self.has_facts else line.ratio >= 30 and self.metric.has_points is not False
        return (
            f"typically {readable(line.ratio, 3)} times the others"
            if is_beyond or (is_far and not line.follows)
            else None
        )

    def _why_no_dataset(self, line: Line) -> str | None:
        if line.is_whole and set(line.known) == {0, 1} and len(line.known) > 3:
            return "only 0 or 1"
        if not line.is_beyond:
            return None
        is_count = line.is_whole and (line.name in self.headings or not self.has_large_scores)
        is_unlike = line.is_wide or is_count or line.is_constant  # or else it may be a result on another scale
        return f"up to {readable(line.known.max())}, far above the other scores" if is_unlike else None

    def _why_by_name(self, line: Line, kind: str, n_across: int) -> str | None:
        parts = {word for word in names.words_in(_UNIT.sub("", line.name)) if len(word) > 1 or word in _NO_RESULT}
        has_unit, known = bool(_UNIT.search(line.name)), line.known
        if not len(known):
            return "no scores" if "/" in line.name or not parts.isdisjoint(_NO_RESULT) else None  # as in W/T/L
        if kind == "dataset" and parts and parts <= _NO_RESULT_OR_AVERAGE and line.is_constant:
            return "the same for every method"
        rest = {word for word in parts if not word[0].isdigit()} - _NO_RESULT_OR_AVERAGE - {*words.PART, "model"}
        if not line.name.startswith("#") and (parts.isdisjoint(_NO_RESULT) or (rest and not has_unit)):
            return None
        is_ranks = names.mentions(line.name, ("rank", "ranking")) and known.min() >= 1 and known.max() <= n_across
        is_off_scale = line.is_wide or not 1 / 3 < line.ratio < 3
        if (line.is_whole or is_off_scale or is_ranks) and (has_unit or is_ranks or not line.follows):
            return "unlike the scores"
        if has_unit and line.is_constant:
            return "the same throughout"
        is_total = names.mentions(line.name, words.TOTAL) and line.follows  # which is held against the others' sum
        if (line.is_whole or is_off_scale) and not is_total:
            raise self._doubt(
                line.name, kind, "is named like a count or a size, and its numbers could be either that or scores"
            )
        self.doubtful[line.name] = kind
        return None

    def _check_heading(self, line: Line, kind: str) -> None:
        if kind == "method" and line.is_whole and set(line.known) <= {0, 1} and line.is_constant:
            raise self._doubt(line.name, kind, f"is {line.known[0]:g} on every dataset, as a flag would be")
        if kind == "dataset" and line.is_wide and not line.follows and len(line.known) > 5:
            raise self._doubt(line.name, kind, "varies far more than the other datasets, and not with them")
        is_metric = metric_names.is_measure(line.name) and metric_names.is_telling(line.name)
        is_odd = line.is_wide and line.ratio > 3 if kind == "dataset" else not (line.follows or 0.1 < line.ratio < 10)
        if is_metric or line.is_constant or is_odd:
            self.doubtful[line.name] = kind

    def _check_settings(self, lines: list[Line], kind: str) -> None:
        """A learning rate or a number of layers may have any size, but is chosen, and does not follow the scores."""
        chosen = [line for line in lines if (line.is_round or line.is_whole) and line.name not in self.set_aside[kind]]
        chosen = [line for line in chosen if len(line.known) > 2 and line.known.max() >= 2 * line.known.min() > 0]
        found = [line.name for line in chosen if line.is_round or not line.follows]
        if any(line.is_round and not line.follows for line in chosen):
            cures = Cure.of("they are settings", exclude=found), Cure.of("they are scores", keep=found)
            raise Doubt(
                f"{self.rows.source}: the round values of {listing(map(repr, found))} may be settings, "
                "such as learning rates, and not scores.",
                *cures,
            )
        self.doubtful |= dict.fromkeys(found, kind)

    def _summaries(self, kind: str, line_names: list[str], values: np.ndarray) -> None:
        """A line that is named like one is compared with the rest of its group, as 'ETT / Avg' with 'ETT / 96'."""
        groups, ends = zip(*(name.rpartition(KEY_JOINER)[::2] for name in line_names), strict=True)
        suspects = [at for at, end in enumerate(ends) if names.mentions(end, *_SUMMARIES)][:200]
        for at in (at for at in suspects if line_names[at] not in self.keep):
            others = [other for other, group in enumerate(groups) if group == groups[at] and other != at]
            functions = [f for group in _SUMMARIES if names.mentions(ends[at], group) for f in _SUMMARIES[group]]
            slack = max(last_digit(values[at]), last_digit(values[:200]))
            # Another suspect may be a summary too, or a result.
            rests = [rest for rest in (values[others], values[sorted(set(others) - set(suspects))]) if len(rest) > 1]
            if any(np.nanmax(np.abs(f(rest, axis=0) - values[at])) <= slack for f in functions for rest in rests):
                self.set_aside[kind][line_names[at]] = f"a summary of the other {kind}s"
            elif rests and names.mentions(ends[at], words.AVERAGE):
                self._average(line_names[at], kind, values[at], rests[-1])
        line_names, values = self._side(kind)
        for name in {line_names[at] for at in line_of_means(values)} - self.keep:
            if kind == "dataset" or (name in self.unvouched and len(values) > 3):
                self.set_aside[kind][name] = f"the mean of the other {kind}s"
            else:  # a method may well lie halfway between two others
                self.doubtful[name] = kind

    def _average(self, name: str, kind: str, tested: np.ndarray, rest: np.ndarray) -> None:
        """It may be weighted, or include datasets that are not shown. It is still far smoother than a dataset."""
        means, is_dataset = np.nanmean(rest, axis=0), kind == "dataset" and KEY_JOINER not in name
        if is_dataset and np.nanmax(np.abs(tested - means) / np.nanstd(rest, axis=0, ddof=1)) <= 1 / 3:
            if len(tested) < 6 or np.nanstd(tested - means) > np.nanmedian(np.nanstd(rest - means, axis=1)) / 3:
                raise self._doubt(name, kind, "is near the mean of the other datasets, but not equal to it")
            self.set_aside[kind][name] = "nearly the mean of the other datasets"
        elif kind == "dataset" or name in self.unvouched or set(names.words_in(name)) <= set(words.AVERAGE):
            self.doubtful[name] = kind
