"""A hook for MkDocs, which fills in the reference pages of the commands and of the Python API."""

import io
from contextlib import redirect_stdout, suppress
from importlib import import_module
from typing import Any

from bagbench.cli import app
from typer.main import get_command

COMMANDS_MARKER = "<!-- `make docs` adds each command's help here. -->"
PYTHON_MARKER = "<!-- `make docs` adds each public name here. -->"
MODULES = ("analysis", "reports", "benchmark", "benchmark.kernels", "benchmark.baselines", "data")
# The members of the other classes are either scikit-learn's usual ones or not public.
WITH_MEMBERS = ("Comparison", "GateResult", "Report", "RunResult")


def _commands(group: Any, path: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    if not hasattr(group, "commands"):
        return [path]
    return [found for name, command in group.commands.items() for found in _commands(command, (*path, name))]


def _command_section(words: tuple[str, ...]) -> str:
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        app([*words, "--help"], prog_name="bagbench", terminal_width=96)
    return f"## bagbench {' '.join(words)}\n\n```text\n{printed.getvalue()}```\n"


def _module_section(name: str) -> str:
    """As instructions for mkdocstrings, with the functions before the classes."""
    module = import_module(f"bagbench.{name}")
    blocks = [f"## {module.__name__}", module.__doc__ or ""]
    for public in sorted(module.__all__, key=lambda public: public[0].isupper()):
        options = "" if public in WITH_MEMBERS else "\n    options:\n      members: false"
        blocks.append(f"::: {module.__name__}.{public}{options}")
    return "\n\n".join(blocks) + "\n"


def on_page_markdown(markdown: str, **_: Any) -> str:
    if COMMANDS_MARKER in markdown:
        return markdown.replace(COMMANDS_MARKER, "\n".join(map(_command_section, _commands(get_command(app)))))
    if PYTHON_MARKER in markdown:
        return markdown.replace(PYTHON_MARKER, "\n".join(map(_module_section, MODULES)))
    return markdown
