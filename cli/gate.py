import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from .options import Json, for_library, located, print_json, reading, refuse_overwriting, with_options


@with_options(reading)
def gate(
    baseline: Annotated[str, Argument(help="A baseline file, run folder or table.")],
    current: Annotated[str, Argument(help="A run folder or table.")],
    max_drop: Annotated[
        float | None, Option(help="Fail any cell that gets worse by more, in the metric's units.")
    ] = None,
    max_slowdown: Annotated[float | None, Option(help="Fail if times grow by more than this ratio.")] = None,
    alpha: Annotated[float, Option(help="The chance of a false alarm, for the whole gate.")] = 0.05,
    json: Json = False,
    junit: Annotated[Path | None, Option(help="Write JUnit XML.", metavar="FILE")] = None,
    markdown: Annotated[
        Path | None, Option(help="Write Markdown; GitHub's step summary is appended to.", metavar="FILE")
    ] = None,
    html: Annotated[Path | None, Option(help="Write an HTML comparison.", metavar="FILE")] = None,
    **options: Any,
) -> None:
    """Exit with 1 if CURRENT has regressed from BASELINE."""
    from .. import analysis
    from ..data.files import write_file
    from ..reports.gate_outputs import gate_html, gate_junit, gate_markdown

    sources = [located(baseline), located(current)]
    for path in (junit, markdown, html):
        refuse_overwriting(path, sources)
    result = analysis.gate(*sources, alpha=alpha, max_drop=max_drop, max_slowdown=max_slowdown, **for_library(options))
    for path, write in ((junit, gate_junit), (markdown, gate_markdown), (html, gate_html)):
        if path:
            write_file(path, write(result), append=str(path) == os.environ.get("GITHUB_STEP_SUMMARY"))
    if json:
        print_json(result.to_dict())
    else:
        print(result)
    raise Exit(0 if result.passed else 1)
