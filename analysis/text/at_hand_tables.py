"""The results on the data at hand as tables for a terminal."""

from typing import TYPE_CHECKING

from ...data.files import readable
from ...data.files.run_format import PARTS_FILE
from ..leaderboard.named_parts import NamedParts
from ..leaderboard.one_dataset import Difference, OneDataset
from ..leaderboard.places import places_at_hand
from .at_hand import metric_text
from .cohorts import results_by_dataset
from .legends import bayesian_question
from .listings import IN_JSON, MOST_LINES, Listing
from .wording import interval_text, level_text, p_text, places_text

if TYPE_CHECKING:
    from ..comparison import Comparison

PLACES = "The range shows which places each method could have, given the evidence."
_MOST_DATASETS = 30
_MOST_METHODS = 4  # whose scores stand beside each slice


def result_tables(comparison: "Comparison", found: OneDataset) -> list[Listing]:
    names, top = list(found.intervals), comparison.about.top
    heading = f"{metric_text(comparison)} [{level_text(comparison.alpha)} interval]"
    scores = list(map(interval_text, found.intervals.values()))
    if not found.pairs:
        return [
            Listing.of_methods(["method", heading], map(list, zip(names, scores, strict=True)), len(names), top, [])
        ]
    ranges = map(places_text, places_at_hand(found, comparison.alpha).values())
    rows = map(list, zip(map(str, found.numbered.values()), names, scores, ranges, strict=True))
    methods = Listing.of_methods(["place", "method", heading, "range"], rows, len(names), top, [PLACES])
    return [methods, _pairs(comparison, found)]


def _marked(pair: Difference, alpha: float) -> str:
    return p_text(pair.adjusted_p) + (" *" if pair.adjusted_p < alpha else "")


def _pairs(comparison: "Comparison", found: OneDataset) -> Listing:
    pairs, legend = found.pairs, [f"A * marks a significant difference, which is a p-value under {comparison.alpha:g}."]
    if len(pairs) > 1:
        legend[0] += " The p-values allow for the number of pairs, and the intervals do not."
    if top := comparison.about.top:
        shown = {*list(found.intervals)[:top], found.reference}
        pairs = [pair for pair in pairs if pair.a in shown and pair.b in shown]
    pairs = pairs[:MOST_LINES]
    columns = {
        "a": [pair.a for pair in pairs],
        "b": [pair.b for pair in pairs],
        "a's advantage": [interval_text(pair.advantage) for pair in pairs],
    }
    if len({pair.n_units for pair in pairs}) > 1 or any(pair.n_left_out for pair in pairs):
        columns[f"{found.design.noun}s"] = [f"{pair.n_units:,}" for pair in pairs]
    if any(pair.n_left_out for pair in pairs):
        columns[f"{found.design.item}s left out"] = [f"{pair.n_left_out:,}" for pair in pairs]
    columns["adjusted p"] = [_marked(pair, comparison.alpha) for pair in pairs]
    if any(pair.bayesian for pair in pairs):
        columns["P(a) / P(rope) / P(b)"] = [
            " / ".join(f"{p:.3f}" for p in pair.bayesian or ()) or "–" for pair in pairs
        ]
        legend.append(bayesian_question(comparison))
    rows = map(list, zip(*columns.values(), strict=True))
    return Listing.of(list(columns), rows, len(found.pairs), f"pairs; {IN_JSON}", legend)


def breakdowns(comparison: "Comparison") -> list[Listing]:
    """By dataset, where the verdict speaks of these datasets; and by slice."""
    blocks, by_dataset = [], results_by_dataset(comparison)
    if 0 < len(by_dataset) <= _MOST_DATASETS:
        legend = "Each dataset is judged alone, with no allowance for the number of datasets."
        blocks.append(_breakdown(comparison, "dataset", by_dataset, legend))
    for column, results in comparison.by_slice.items():
        legend = f"The intervals and p-values allow for the number of slices, which is {comparison.slices.count}."
        blocks.append(_breakdown(comparison, column, results, legend))
    return blocks + [_of_named_parts(comparison, parts) for parts in comparison.named_parts[:_MOST_DATASETS]]


def _of_named_parts(comparison: "Comparison", parts: NamedParts) -> Listing:
    methods = comparison.leaders[:_MOST_METHODS]
    rows = [
        [name, f"{size:,}", *(readable(parts.scores[name][m]) if m in parts.scores[name] else "–" for m in methods)]
        for name, size in parts.sizes.items()
    ]
    legend = f"The {comparison.about.metric} on each {parts.kind} of {parts.dataset}, when it was held out."
    return Listing.of([parts.kind, "tested", *methods], rows, len(rows), f"rows; see {PARTS_FILE}", [legend])


def _breakdown(comparison: "Comparison", heading: str, results: dict[str, OneDataset], legend: str) -> Listing:
    methods = comparison.leaders[:_MOST_METHODS]
    rows = [[heading, f"{next(iter(results.values())).design.noun}s", *methods]]
    if len(methods) > 1:
        rows[0] += ["lead of the first over the second", "adjusted p"]
    for label, found in results.items():
        scores = [found.intervals.get(method) for method in methods]
        row = [label, f"{found.design.count:,}"]
        row += ["–" if s is None else readable(s.value) if len(methods) > 1 else interval_text(s) for s in scores]
        if len(methods) > 1:
            pair = found.difference(*methods[:2])
            row += [interval_text(pair.advantage), _marked(pair, comparison.alpha)] if pair else ["–", "–"]
        rows.append(row)
    return Listing.of(rows[0], rows[1:], len(results), f"rows; {IN_JSON}", [legend])
