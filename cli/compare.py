from typing import Annotated, Any

from typer import Option

from .arguments import for_library, located
from .options import READING, TESTING, Json, Sources, with_options
from .terminal import print_json, say


@with_options(*READING, *TESTING)
def compare(
    results: Sources,
    json: Json = False,
    bayes: Annotated[
        bool,
        Option(
            "--bayes", help="Also give the probability that one method is better, or that two are practically equal."
        ),
    ] = False,
    intervals: Annotated[
        bool, Option("--intervals", help="Also give a confidence interval for each mean rank.")
    ] = False,
    leaderboard: Annotated[
        bool,
        Option(
            "--leaderboard",
            help="Also give win rates, Elo ratings and normalised scores, each with its confidence interval.",
        ),
    ] = False,
    **options: Any,
) -> None:
    """Rank methods, and test whether their differences are real.

    It prints who leads, by how much, and how sure that is. Most tables need no options.

    \b
    Examples:
      bagbench compare results.csv --metric accuracy
      bagbench compare predictions.csv --cluster-column patient
    """
    from .. import analysis
    from ..analysis.text.terminal import as_text

    comparison = analysis.compare(*map(located, results), **for_library(options))
    bayes = bayes or options["rope"] is not None
    if json:
        print_json(comparison.to_dict(bayes, intervals, leaderboard))
    else:
        say(as_text(comparison, bayes, intervals, leaderboard))
