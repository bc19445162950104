import signal
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from .options import located

if TYPE_CHECKING:
    from ..benchmark.harness import Run


def run(
    study: Annotated[str, Argument(help="quick, paper, theory, or a TOML file.")],
    out: Annotated[Path, Option(help="The run folder. Running again resumes.", metavar="DIR")],
    datasets: Annotated[str | None, Option(help="Only these datasets.", metavar="a,b")] = None,
    methods: Annotated[str | None, Option(help="Only these methods.", metavar="a,b")] = None,
    seed: Annotated[int | None, Option(min=0, help="The seed of folds and candidates.")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Worker processes. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, Option(help="Run on this Dask cluster.", metavar="ADDRESS")] = None,
    solver: Annotated[Literal["fast", "svc"] | None, Option(help="The SVM solver of the inner search.")] = None,
    reuse: Annotated[
        list[str] | None,
        Option(help="Take matching results from this run folder, or 'paper'. Repeatable.", metavar="DIR"),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what is cached and what is left, and stop.")] = False,
) -> None:
    """Run a study, and write its results and report."""
    from ..benchmark.harness import Run
    from ..benchmark.study import load_study
    from .progress import progress_display

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    plan = load_study(study, _split(datasets), _split(methods), seed=seed, solver=solver)
    plan.reuse += [str(located(folder)) for folder in reuse or ()]
    work = Run(plan, out)
    if dry_run:
        print(*_plan_lines(work, by_method=True), sep="\n")
        return
    with work.locked():
        print(*_plan_lines(work, by_method=False), sep="\n", file=sys.stderr)
        try:
            with progress_display() as show:
                work.execute(jobs, scheduler, show)
        except KeyboardInterrupt:
            print("Stopped. Finished work is kept, and the same command resumes.", file=sys.stderr)
            raise Exit(130) from None
        _conclude(work)


def _split(names: str | None) -> list[str] | None:
    return [name.strip() for name in names.split(",") if name.strip()] if names else None


def _plan_lines(work: "Run", by_method: bool) -> list[str]:
    from ..data.files import counted, listing

    status = work.look_up()

    def tally(states: list[str]) -> str:
        counts = Counter(states)
        return ", ".join(f"{counts[state]} {state}" for state in ("cached", "reused", "to do"))

    lines = [
        f"{counted(len(work.inputs), 'dataset')} by {counted(len(work.study.methods), 'method')}; "
        f"cells: {tally(list(status.values()))}."
    ]
    for method in work.study.methods if by_method else ():
        own = {cell: state for cell, state in status.items() if cell.method.name == method}
        left = dict.fromkeys(cell.data.name for cell, state in own.items() if state == "to do")
        lines.append(f"  {method}: {tally(list(own.values()))}" + f" ({listing(left, 5)})" * bool(left))
    lines += [
        f"Read {data.facts['source']}: {' '.join(data.facts['notes'])}" for data in work.inputs if data.facts["source"]
    ]
    if work.study.reuse and set(status.values()) == {"to do"}:
        lines.append("Nothing could be reused: that needs the same data, method, protocol and seed.")
    return lines


def _conclude(work: "Run") -> None:
    from ..analysis import InputError, compare, findings
    from ..data.files import listing
    from ..reports import Report

    failures = defaultdict(list)
    for cell in work.cells:
        if cell.failure:
            failures[cell.method.name, cell.failure].append(cell.data.name)
    for (method, cause), names in failures.items():
        print(f"Failed: {method} on {listing(dict.fromkeys(names), 4)}: {cause}", file=sys.stderr)
    folds = [fold for cell in work.cells if cell.result for fold in cell.result.record["folds"]]
    inner, outer = (sum(fold["inner_unconverged"] for fold in folds), sum(not fold["converged"] for fold in folds))
    if inner or outer:
        print(f"Stopped short of convergence: {inner} inner and {outer} outer fits (see folds.csv).", file=sys.stderr)
    page = work.folder / "report.html"
    if folds:
        try:
            comparison = compare(work.folder)
        except InputError:  # failures left no dataset complete
            comparison = compare(work.folder, missing="worst")
        Report(comparison).save(page)
        print(findings.verdict(comparison)[0])
    else:
        page.unlink(missing_ok=True)
    print(f"Results: {work.folder / 'results.csv'}", *[f"Report: {page}"] * bool(folds), sep="\n")
    raise Exit(1 if failures else 0)
