import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from .arguments import for_library, located, refuse_overwriting
from .help import CommandWithSections
from .installing import how_to_install
from .options import READING, Config, Json, with_options
from .terminal import print_json, say

_EXIT_STATUS = {"failed": 1, "undecided": 3}


class GateCommand(CommandWithSections):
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


@with_options(*READING)
def gate(
    results: Annotated[
        list[str],
        Argument(
            help="First the baseline, and last the current results. In place of a baseline file, "
            "you can give the earlier results themselves, or several reruns of them.",
            metavar="BASELINE... CURRENT",
        ),
    ],
    max_drop: Annotated[
        float | None,
        Option(
            help="Fail if any score gets worse by more than this, whatever the tests say. "
            "For accuracy, 0.02 is two points."
        ),
    ] = None,
    max_slowdown: Annotated[
        float | None, Option(help="Fail if running times grow by more than this factor, such as 1.5.")
    ] = None,
    min_drop: Annotated[
        float | None,
        Option(
            help="Ignore losses smaller than this. The default is one point for a metric such as accuracy, "
            "and otherwise 1% of the score."
        ),
    ] = None,
    must_detect: Annotated[
        float | None, Option(help="Fail if there is too little evidence to notice a loss of this size.")
    ] = None,
    allow_removed: Annotated[
        float | None,
        Option(help="Let this share of the baseline's examples be missing, such as 0.01. By default none may be."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 3, and not 0, if there is too little evidence to decide.")
    ] = False,
    alpha: Annotated[
        float | None, Option(help="Accept this chance of failing a model that did not change. The default is 0.05.")
    ] = None,
    config: Config = None,
    json: Json = False,
    junit: Annotated[Path | None, Option(help="Write the outcome to this file as JUnit XML.", metavar="FILE")] = None,
    markdown: Annotated[
        Path | None,
        Option(
            help="Write the outcome to this file as Markdown. If it is $GITHUB_STEP_SUMMARY, add to its end.",
            metavar="FILE",
        ),
    ] = None,
    html: Annotated[Path | None, Option(help="Write the outcome to this file as an HTML page.", metavar="FILE")] = None,
    **options: Any,
) -> None:
    """Fail a build if the results got worse.

    It exits with 1 if the current results are worse than the baseline by more than chance explains, or if some are
    missing. If there is too little evidence to tell, it says UNDECIDED and exits with 0.

    \b
    Example:
      bagbench gate baseline.json predictions.csv --markdown gate.md
    """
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
