from typing import Annotated, Any

from typer import Option

from .options import Json, Sources, for_library, located, print_json, reading, testing, with_options
from .terminal import say


@with_options(reading, testing)
def compare(
    results: Sources,
    json: Json = False,
    bayes: Annotated[bool, Option("--bayes", help="Add the Bayesian signed-rank test; --rope implies it.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add an interval to each mean rank.")] = False,
    leaderboard: Annotated[
        bool, Option("--leaderboard", help="Add win rates, Elo and more, and how sure they are.")
    ] = False,
    **options: Any,
) -> None:
    """Rank methods over datasets, and test which differ."""
    from .. import analysis
    from ..analysis.text.terminal import as_text

    comparison = analysis.compare(*map(located, results), **for_library(options))
    bayes = bayes or options["rope"] is not None
    if json:
        print_json(comparison.to_dict(bayes, intervals, leaderboard))
    else:
        say(as_text(comparison, bayes, intervals, leaderboard))
