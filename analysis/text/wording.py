"""Numbers and lists as words, the same in every output."""

from ...data.files import listing, readable
from ..leaderboard.pair_tests import Pair
from ..stats.estimates import Estimate
from ..stats.paired import SMALLEST_P
from ..stats.rank_tests import NEMENYI_BOUND

WORST_IN_MEANS = "means, ratios and normalised scores, a missing score takes the worst of the other methods' scores"


def p_text(p: float) -> str:
    """Three digits near the usual levels, so that 0.0496 does not read as 0.05."""
    return f"< {p:.0e}" if p in (NEMENYI_BOUND, SMALLEST_P) else f"{p:.3g}" if p >= 0.001 else f"{p:.1e}"


def p_equals(p: float) -> str:
    return f"p {'' if p_text(p).startswith('<') else '= '}{p_text(p)}"


def joined(names: list[str], word: str = "and") -> str:
    return listing(names) if len(names) > 8 or len(names) < 2 else f"{', '.join(names[:-1])} {word} {names[-1]}"


def share_text(share: float) -> str:
    """Of resamples, which can never show that something is certain or impossible."""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def numbers_text(estimate: Estimate, digits: int = 4) -> list[str]:
    """The value and the ends, with more digits where the ends would otherwise read alike."""
    while digits < 12 and estimate.low < estimate.high and len({readable(end, digits) for end in estimate[1:]}) == 1:
        digits += 1
    return [readable(number, digits) for number in estimate]


def interval_text(estimate: Estimate) -> str:
    value, low, high = numbers_text(estimate)
    return f"{value} [{low}, {high}]" if estimate.low < estimate.high else value


def level_text(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def wilcoxon_phrase(pair: Pair, alpha: float) -> str:
    """The test weighs the differences, so it may favour the method that wins less often."""
    test = pair.wilcoxon
    if not test.rank_biserial:
        return f"Wilcoxon's test favours neither (two-sided {p_equals(test.p)})"
    verb = "favours" if test.p < alpha else "leans, not significantly, to"
    return f"Wilcoxon's test {verb} {pair.a if test.rank_biserial > 0 else pair.b} (two-sided {p_equals(test.p)})"


def places_text(places: list[int]) -> str:
    best, worst = places
    return f"{best:,}" if best == worst else f"{best:,} to {worst:,}"
