"""Numbers and lists as words, the same in every output."""

import math

from ...data.files import listing
from ..leaderboard.pair_tests import Pair
from ..stats.estimates import Estimate
from ..stats.paired import SMALLEST_P
from ..stats.rank_tests import NEMENYI_BOUND

WORST_IN_MEANS = "means, ratios and normalised scores, a missing cell takes the worst of the other methods' scores"


def p_text(p: float) -> str:
    """Three digits near the usual levels, so that 0.0496 does not read as 0.05."""
    return f"< {p:.0e}" if p in (NEMENYI_BOUND, SMALLEST_P) else f"{p:.3g}" if p >= 0.001 else f"{p:.1e}"


def p_equals(p: float) -> str:
    return f"p {'' if p_text(p).startswith('<') else '= '}{p_text(p)}"


def joined(names: list[str]) -> str:
    return listing(names) if len(names) > 8 or len(names) < 2 else f"{', '.join(names[:-1])} and {names[-1]}"


def share_text(share: float) -> str:
    """Neither 0% nor 100% unless it is."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def interval_text(interval: Estimate) -> str:
    return f"{interval.value:.4g}" if math.isnan(interval.low) else "{:.4g} [{:.4g}, {:.4g}]".format(*interval)


def wilcoxon_phrase(pair: Pair, alpha: float) -> str:
    """The test weighs the differences, so it may favour the method that wins less often."""
    test = pair.wilcoxon
    if not test.rank_biserial:
        return f"Wilcoxon's test favours neither (two-sided {p_equals(test.p)})"
    verb = "favours" if test.p < alpha else "leans, not significantly, to"
    return f"Wilcoxon's test {verb} {pair.a if test.rank_biserial > 0 else pair.b} (two-sided {p_equals(test.p)})"
