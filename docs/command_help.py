"""A hook for MkDocs, which puts the help of every command on the page that has the marker below."""

import io
from contextlib import redirect_stdout, suppress
from typing import Any

from bagbench.cli import app
from typer.main import get_command

MARKER = "<!-- `make docs` adds each command's help here. -->"


def _commands(group: Any, path: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    if not hasattr(group, "commands"):
        return [path]
    return [found for name, command in group.commands.items() for found in _commands(command, (*path, name))]


def _section(words: tuple[str, ...]) -> str:
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        app([*words, "--help"], prog_name="bagbench", terminal_width=96)
    return f"## bagbench {' '.join(words)}\n\n```text\n{printed.getvalue()}```\n"


def on_page_markdown(markdown: str, **_: Any) -> str:
    if MARKER not in markdown:
        return markdown
    return markdown.replace(MARKER, "\n".join(map(_section, _commands(get_command(app)))))
