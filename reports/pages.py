"""Rendering the HTML templates."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bagbench import __version__

MAX_CELLS_SHOWN = 60_000  # a browser grows slow past this; exports hold every row


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def render(template: str, **values: Any) -> str:
    environment = _environment()
    environment.globals["max_cells"] = MAX_CELLS_SHOWN  # type: ignore[assignment]
    return environment.get_template(template).render(version=__version__, **values)
