"""The `bagbench` command. Heavy libraries are imported inside each command, so that --help answers at once."""

import atexit
import gc
import io
import os
import sys
import traceback
from typing import Annotated

import typer

from bagbench import __version__

from . import baseline, compare, datasets, fit, gate, init, inspect, predict, report, run
from .help import CommandWithSections
from .installing import how_to_install
from .terminal import say

_COMMANDS = (
    compare.compare,
    report.report,
    inspect.inspect,
    baseline.baseline,
    gate.gate,
    init.init,
    run.run,
    fit.fit,
    predict.predict,
)
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in _COMMANDS:
    app.command(cls=gate.GateCommand if command is gate.gate else CommandWithSections)(command)
app.add_typer(datasets.app, name="datasets")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"bagbench {__version__}")
        raise typer.Exit


@app.callback()
def _bagbench(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find out which method is really better, fail a build when accuracy drops, and benchmark bag kernels.

    \b
    Start with a table of scores or predictions:
      bagbench compare results.csv

    The exit status is 0 on success, 1 if the gate or part of a run failed, 2 for bad input, and 3 if the gate is
    undecided and you gave --strict. For a command's options, run `bagbench COMMAND --help`.
    """


def _run_and_flush() -> None:
    try:
        app(prog_name="bagbench")
    finally:
        print(end="", flush=True)  # or a full disk would show only as Python exits


def _report_system_error(error: OSError) -> None:
    if not isinstance(error, BrokenPipeError):  # a program such as `head` has read all that it wants
        subject = f"{error.filename} cannot be used" if error.filename else "the output cannot be written"
        say(f"Error: {subject} ({error.strerror or error}). Check the disk's space and permissions.", is_aside=True)
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115 (Python flushes it once more as it exits)


def main() -> None:
    # The libraries and figures are millions of objects, which Python would search for cycles often, and again at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    try:
        _run_and_flush()
    except MemoryError:
        print("Error: out of memory. Use smaller input, or a machine with more memory.", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        _report_system_error(error)
        sys.exit(2)
    except ModuleNotFoundError as error:
        print(f"Error: {how_to_install(error)}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        from ..data.files import InputError

        if isinstance(error, InputError):
            say(f"Error: {error}", is_aside=True)
        else:
            traceback.print_exc()  # a fault of ours, which must not pass for the gate's status 1
        sys.exit(2)
