from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from .arguments import for_library, located, refuse_overwriting
from .options import READING, TESTING, Sources, with_options
from .terminal import say


@with_options(*READING, *TESTING)
def report(
    results: Sources,
    out: Annotated[Path, Option(help="Write the page to this file.", metavar="FILE.html", dir_okay=False)],
    export: Annotated[
        Path | None,
        Option(help="Also write each figure and table to this folder, for a paper.", metavar="DIR", file_okay=False),
    ] = None,
    group: Annotated[
        list[str] | None,
        Option(
            help="Also rank the methods for each value of this column. You can give this more than once.",
            metavar="COLUMN",
        ),
    ] = None,
    title: Annotated[str | None, Option(help="Give the page this title.")] = None,
    digits: Annotated[
        int | None, Option(help="Show scores with this many decimals. By default there are enough to tell them apart.")
    ] = None,
    highlight: Annotated[
        str | None, Option(help="Make this method stand out, such as your own.", metavar="METHOD")
    ] = None,
    figure_width: Annotated[float | None, Option(help="Draw every figure this wide.", metavar="INCHES")] = None,
    font: Annotated[str | None, Option(help="Use this installed font in the figures.", metavar="NAME")] = None,
    **options: Any,
) -> None:
    """Write a comparison as an HTML page, and files for a paper.

    The page is one file that needs no network, so you can send it to a reviewer as it is.

    \b
    Example:
      bagbench report results.csv --out report.html --export paper
    """
    from ..analysis import compare
    from ..reports import Report

    sources = list(map(located, results))
    refuse_overwriting(out, sources)
    comparison = compare(*sources, **for_library(options))
    page = Report(
        comparison, title, group or (), digits=digits, highlight=highlight, figure_width=figure_width, font=font
    )
    for source in sources:
        if export and source.resolve().parent == export.resolve() and source.suffix in (".csv", ".md"):
            raise BadParameter(
                f"{export} holds the input, which an export could replace. Choose a folder of its own.",
                param_hint="--export",
            )
    page.save(out)
    say(comparison.table.summary)
    for line in comparison.table.notes:
        say(f"Read: {line}", is_aside=True)
    for line in page.cautions:
        say(f"Caution: {line}", is_aside=True)
    for line in page.export(export, tidy=True) if export else []:
        say(f"Warning: {line}", is_aside=True)
    say(*comparison.verdict[:2], f"Report: {out}")
    if export:
        say(
            f"The figures and tables are written. {export} has the main ones, and {export / 'more'} the rest. "
            f"{export / 'paper.tex'} includes them all."
        )
