from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from .options import Sources, for_library, located, reading, refuse_overwriting, testing, with_options
from .terminal import say


@with_options(reading, testing)
def report(
    results: Sources,
    out: Annotated[Path, Option(help="The page to write.", metavar="FILE.html", dir_okay=False)],
    export: Annotated[
        Path | None, Option(help="Also write each figure and table to this folder.", metavar="DIR", file_okay=False)
    ] = None,
    group: Annotated[
        list[str] | None, Option(help="Break the ranks down by this column. Repeatable.", metavar="COLUMN")
    ] = None,
    title: Annotated[str | None, Option(help="The page's title.")] = None,
    digits: Annotated[int | None, Option(help="The decimals of scores. Default: as many as tell them apart.")] = None,
    highlight: Annotated[str | None, Option(help="A method to stand out, such as your own.", metavar="METHOD")] = None,
    figure_width: Annotated[float | None, Option(help="The width of every figure.", metavar="INCHES")] = None,
    font: Annotated[str | None, Option(help="An installed font for the figures.", metavar="NAME")] = None,
    **options: Any,
) -> None:
    """Write a comparison as one offline HTML page."""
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
    for line in page.cautions + (page.export(export, tidy=True) if export else []):
        say(f"Warning: {line}", is_aside=True)
    say(*comparison.verdict[:2], f"Report: {out}")
    if export:
        say(f"Figures and tables: {export}, with the lesser ones in its folder more; paper.tex holds them all")
