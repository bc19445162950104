from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import for_library, located
from .options import READING, Config, Sources, with_options
from .terminal import say


@with_options(*READING)
def baseline(
    results: Sources,
    out: Annotated[Path, Option(help="Write the baseline to this file, or update it.", metavar="FILE.json")],
    with_times: Annotated[
        bool, Option("--with-times", help="Save the running times too, so that `gate --max-slowdown` can check them.")
    ] = False,
    runs: Annotated[
        bool | None,
        Option(
            "--runs/--no-runs",
            help="Say whether the files are reruns of one experiment. "
            "By default they are if their methods and datasets match.",
        ),
    ] = None,
    keep_best: Annotated[
        bool,
        Option(
            "--keep-best",
            help="Keep the best results so far beside the latest, so that many small losses cannot add up unseen.",
        ),
    ] = False,
    config: Config = None,
    **options: Any,
) -> None:
    """Save the results that later builds must match.

    It writes a small file, called a baseline, for `bagbench gate` to compare with. Commit that file, and run this
    command again whenever you accept a change.

    \b
    Example:
      bagbench baseline predictions.csv --out baseline.json
    """
    from ..analysis.gating.baseline import record_baseline
    from ..data.files import counted

    sources, reading_options = list(map(located, results)), for_library(options)
    updates = record_baseline(
        sources, out, reading_options, with_times=with_times, runs=runs, config=config, keep_best=keep_best
    )
    tables = [update.table for update in updates]
    say(*(table.summary for table in tables))
    for line in dict.fromkeys(line for table in tables for line in table.warnings):
        say(f"Caution: {line}", is_aside=True)
    for line in dict.fromkeys(line for table in tables for line in table.notes):
        say(f"Read: {line}", is_aside=True)
    for update in updates:
        for line in update.changes_in_words():
            say(line)
    say(f"Wrote {counted(len(tables[0].scored_cells), 'score')} to {out}")
