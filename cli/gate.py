import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option
from typer.core import TyperCommand

from .installing import how_to_install
from .options import Config, Json, for_library, located, print_json, reading, refuse_overwriting, with_options
from .terminal import say

_EXIT_STATUS = {"failed": 1, "undecided": 3}


class GateCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A bad value of an option is bad input too, so the files that were asked for must not keep an old verdict."""
        given = list(args)
        try:
            return super().parse_args(ctx, args)
        except BadParameter as error:
            ctx.resilient_parsing = True  # which reads the other options, and skips the bad one
            super().parse_args(ctx, given)
            _write_error(ctx.params, error.format_message())
            raise


@with_options(reading)
def gate(
    results: Annotated[
        list[str],
        Argument(
            help="A baseline file, or one or more runs or tables; then the current one.", metavar="BASELINE... CURRENT"
        ),
    ],
    max_drop: Annotated[
        float | None, Option(help="Fail any score that gets worse by more, in the metric's units.")
    ] = None,
    max_slowdown: Annotated[float | None, Option(help="Fail if times grow by more than this ratio.")] = None,
    min_drop: Annotated[
        float | None, Option(help="No test fails a smaller loss. Default: one point, or 1% of the score.")
    ] = None,
    must_detect: Annotated[float | None, Option(help="Fail if a loss of this size would probably be missed.")] = None,
    allow_removed: Annotated[
        float | None, Option(help="The share of the baseline's examples that may be gone. Default: 0.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 3 if the gate is undecided.")] = False,
    alpha: Annotated[
        float | None, Option(help="The chance of a false alarm, for the whole gate. Default: 0.05.")
    ] = None,
    config: Config = None,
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
    from ..data.files import InputError

    files = {
        "results": results,
        "config": config,
        "spec": options["spec"],
        "junit": junit,
        "markdown": markdown,
        "html": html,
    }
    _refuse_overwriting_inputs(files)
    limits = {"max_drop": max_drop, "min_drop": min_drop, "must_detect": must_detect, "max_slowdown": max_slowdown}
    settings = {"alpha": alpha, "allow_removed": allow_removed, "strict": strict, "config": config}
    try:
        if len(results) < 2:
            raise BadParameter("Give a baseline, and then the current results.")
        *before, current = map(located, results)
        baseline = before[0] if len(before) == 1 else before
        result = analysis.gate(baseline, current, **settings, **limits, **for_library(options))
    except (InputError, BadParameter, OSError) as error:
        _write_error(files, str(error))
        raise
    except ModuleNotFoundError as error:
        _write_error(files, how_to_install(error))
        raise
    if junit or markdown or html:
        from ..reports.gate_outputs import gate_html, gate_junit, gate_markdown

        _write({junit: gate_junit, markdown: gate_markdown, html: gate_html}, result)
    if json:
        print_json(result.to_dict())
    else:
        say(result)
    raise Exit(0 if result else _EXIT_STATUS[result.outcome])


def _refuse_overwriting_inputs(files: dict[str, Any]) -> None:
    inputs = [located(str(name)) for name in [*(files["results"] or []), files["config"], files["spec"]] if name]
    for name in ("junit", "markdown", "html"):
        refuse_overwriting(files[name] and Path(files[name]), inputs)


def _write_error(files: dict[str, Any], message: str) -> None:
    _refuse_overwriting_inputs(files)
    if files["junit"] or files["markdown"] or files["html"]:
        from ..reports.gate_outputs import error_html, error_junit, error_markdown

        _write({files["junit"]: error_junit, files["markdown"]: error_markdown, files["html"]: error_html}, message)


def _write(renderers: dict[Path | None, Callable[[Any], str]], content: Any) -> None:
    from ..data.files import write_file

    for path, render in renderers.items():
        if path:
            write_file(Path(path), render(content), append=str(path) == os.environ.get("GITHUB_STEP_SUMMARY"))
