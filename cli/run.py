import signal
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from .arguments import located
from .terminal import say


def run(
    study: Annotated[
        str,
        Argument(
            help="Your own study as a TOML file, or one of the built-in studies: "
            "quick, paper, classic, splice or theory."
        ),
    ],
    out: Annotated[Path, Option(help="Keep the work and the results in this folder.", metavar="DIR")],
    datasets: Annotated[str | None, Option(help="Run only these datasets of the study.", metavar="a,b")] = None,
    methods: Annotated[str | None, Option(help="Run only these methods of the study.", metavar="a,b")] = None,
    seed: Annotated[int | None, Option(min=0, help="Draw the folds and the parameters to try with this seed.")] = None,
    repeats: Annotated[
        int | None, Option(min=1, help="Run the study with this many seeds, starting at --seed.")
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="Use this many processes. The default is one for each core.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="Run on the Dask cluster at this address.", metavar="ADDRESS")] = None,
    solver: Annotated[
        Literal["fast", "svc"] | None,
        Option(help="Tune SVMs with bagbench's own solver (fast, the default) or with scikit-learn's (svc)."),
    ] = None,
    reuse: Annotated[
        list[str] | None,
        Option(
            help="Take finished results from this run folder, or from 'paper' or 'classic', where they match. "
            "You can give this more than once.",
            metavar="DIR",
        ),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what is finished and what is left to do.")] = False,
) -> None:
    """Train and score the methods of a study.

    It runs each method on each dataset under cross-validation, and writes the results and a report. If it is
    stopped, the same command goes on from where it was.

    \b
    Examples:
      bagbench run quick --out runs/quick
      bagbench run study.toml --out runs/mine --datasets musk1,musk2
    """
    from .. import benchmark
    from ..benchmark.harness import Run
    from ..benchmark.study import load_study
    from ..data.files.run_format import BY_GROUP_FOLDER

    chosen: dict[str, Any] = {
        "datasets": _split(datasets),
        "methods": _split(methods),
        "reuse": list(map(located, reuse or ())),
    }
    chosen |= {"seed": seed, "repeats": repeats, "solver": solver}
    if dry_run:
        say(*Run(load_study(study, **chosen), out).plan_lines(by_method=True))
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        result = benchmark.run(study, out, jobs=jobs, scheduler=scheduler, **chosen)
    except KeyboardInterrupt:
        say("Stopped. Finished work is kept, and the same command resumes.", is_aside=True)
        raise Exit(130) from None
    if result.has_scores:
        say(result.comparison.verdict[0])
    say(f"Results: {out / 'results.csv'}")
    if (out / BY_GROUP_FOLDER / "results.csv").exists():
        say(f"With each group scored as one: {out / BY_GROUP_FOLDER}, which `report`, `compare` and `gate` also take")
    if result.has_scores:
        say(f"Report: {out / 'report.html'}")
    raise Exit(1 if result.failures else 0)


def _split(names: str | None) -> list[str] | None:
    return [name.strip() for name in names.split(",") if name.strip()] if names else None
