"""A comparison as text for a terminal: the verdict, the cautions and the best methods."""

import math
from typing import TYPE_CHECKING

from ...data.files import readable
from ..leaderboard.pair_tests import Pair
from .at_hand_tables import PLACES, breakdowns, result_tables
from .legends import (
    bayesian_doubt,
    gaps_legend,
    how_sure,
    interval_method,
    leaderboard_legend,
    pairs_legend,
    statistic_title,
)
from .listings import IN_JSON, Listing, fitted
from .wording import interval_text, level_text, p_text, places_text

if TYPE_CHECKING:
    from ..comparison import Comparison
    from ..study.published import Published

_CAUTIONS_KEPT, _CLAIMS_KEPT = 12, 10


def as_text(comparison: "Comparison", bayes: bool = False, intervals: bool = False, leaderboard: bool = False) -> str:
    doubts, about = [f"Caution: {line}" for line in comparison.cautions], comparison.about
    # Doubts about the reading and its gaps come first, as all that follows rests on them.
    of_reading = len(comparison.table.warnings) + bool(comparison.missing)
    blocks: list[Listing | list[str]] = [
        Listing.of_sentences([comparison.table.summary, *doubts[:of_reading]], "lines on the reading", _CAUTIONS_KEPT),
        comparison.verdict,
        Listing.of_sentences(doubts[of_reading:], "cautions", _CAUTIONS_KEPT),
    ]
    leading = comparison.leading_result
    if leading:
        blocks += [*result_tables(comparison, leading), *breakdowns(comparison)]
    if not comparison.one_dataset:
        blocks.append(_ranks(comparison, intervals))
    if not leading:
        blocks += breakdowns(comparison)
    if comparison.n_methods > 1 and (leaderboard or about.baseline or comparison.anchors or about.are_datasets_fixed):
        blocks.append(_leaderboard(comparison))
    if comparison.has_tests and leaderboard:
        blocks.append(how_sure(comparison))
    if comparison.independent.has_tests and (bayes or not leading or comparison.methods_differ):
        blocks.append(_pairs(comparison, bayes))
    blocks += [_published(published) for published in comparison.published if published.cells]
    claims = [f"Claim: {claim.sentence}" for claim in comparison.claims]
    blocks.append(Listing.of_sentences(claims, "claims", _CLAIMS_KEPT))
    blocks.append(Listing.of_sentences([f"Read: {line}" for line in comparison.table.notes], "notes on the reading"))
    return fitted(blocks)


def _published(published: "Published") -> Listing:
    rows = ([cell.method, cell.dataset, f"{cell.ours:.3f}", f"{cell.published:g}"] for cell in published.cells)
    header = ["method", "dataset", "this run", "published"]
    return Listing.of(header, rows, len(published.cells), f"figures; {IN_JSON}", [published.caption])


def _ranks(comparison: "Comparison", intervals: bool) -> Listing:
    order, legend = comparison.order, gaps_legend(comparison)
    columns = {"place": list(map(str, comparison.numbered.values())), "method": order}
    if comparison.n_datasets > 1:
        columns["mean rank"] = [_mean_rank(comparison, name, intervals) for name in order]
    if comparison.has_means:
        heading = f"{'mean ' if comparison.n_datasets > 1 else ''}{comparison.table.metric}"
        columns[heading] = ["–" if math.isnan(mean) else readable(mean) for mean in comparison.mean_scores.values()]
    if comparison.missing:
        columns["datasets"] = [f"{count:,}" for count in comparison.about.datasets_of.values()]
    if comparison.independent.has_tests and comparison.leading_result:
        legend.append("From here on the question is about other datasets, and each dataset counts once.")
    elif comparison.independent.has_tests:
        columns["range"] = list(map(places_text, comparison.places.values()))
        legend.append(PLACES)
    if intervals and not all(math.isnan(low) for low, _ in comparison.rank_intervals.values()):
        legend.append(f"The {level_text(comparison.alpha)} intervals come from {interval_method(comparison)}.")
    rows = map(list, zip(*columns.values(), strict=True))
    return Listing.of_methods(list(columns), rows, len(order), comparison.about.top, legend)


def _mean_rank(comparison: "Comparison", name: str, with_interval: bool) -> str:
    low, high = comparison.rank_intervals[name] if with_interval else (math.nan, math.nan)
    return f"{comparison.mean_ranks[name]:,.3f}" + ("" if math.isnan(low) else f" [{low:,.2f}, {high:,.2f}]")


def _leaderboard(comparison: "Comparison") -> Listing:
    statistics = comparison.leaderboard.statistics
    header = ["method", *(statistic_title(comparison, name) for name in statistics)]
    rows = (
        [method, *(interval_text(found[method]) if method in found else "–" for found in statistics.values())]
        for method in comparison.order
    )
    legend = leaderboard_legend(comparison)
    paragraphs = [" ".join(lines) for lines in (legend[: len(statistics)], legend[len(statistics) :]) if lines]
    return Listing.of_methods(header, rows, comparison.n_methods, comparison.about.top, paragraphs)


def _pairs(comparison: "Comparison", bayes: bool) -> Listing:
    once = comparison.independent
    tests, shown = once.about.tests_shown, {*comparison.order[: comparison.about.top], once.about.reference}
    header = ["a", "b", "wins/ties/losses", *(f"{once.settings.label(test)} p" for test in tests)]

    def cells(pair: Pair, *p_values: float) -> list[str]:
        row = [pair.a, pair.b, "/".join(map(str, pair.wins_ties_losses))]
        if not pair.n_shared:
            return [pair.a, pair.b, "none shared", *["–"] * (len(tests) + bayes)]
        for test, p in zip(tests, p_values, strict=True):
            mark = " *" if once.direction(pair, test)[0] == pair.a else " * for b"
            row.append(p_text(p) + (mark if p < once.alpha else ""))
        return [*row, " / ".join(f"{p:.3f}" for p in once.bayesian(pair.a, pair.b))] if bayes else row

    tested = zip(once.pairs, *map(once.adjusted, tests), strict=True)
    rows = (cells(pair, *p_values) for pair, *p_values in tested if pair.a in shown and pair.b in shown)
    legend = [
        f"A * marks a significant difference, which is a p-value under {once.alpha:g}. "
        "Method a is then the better one, except where it says 'for b'."
    ]
    if "nemenyi" in tests:
        legend.append(f"Nemenyi's critical difference is {once.nemenyi_cd:.3f}.")
    legend += [pairs_legend(comparison), bayesian_doubt(once) if bayes else ""]
    header += ["P(a) / P(rope) / P(b)"] if bayes else []
    return Listing.of(header, rows, len(once.pairs), f"pairs; {IN_JSON}", [" ".join(filter(None, legend))])
