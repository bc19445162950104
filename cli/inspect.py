from typing import Any

from .arguments import for_library, located
from .options import READING, Sources, with_options
from .terminal import say


@with_options(*READING)
def inspect(results: Sources, **options: Any) -> None:
    """Show how a table would be read, and why.

    It prints a spec, which is a TOML description of the table. If a guess is wrong, save the spec, edit it, and give
    it to another command as --spec.

    \b
    Example:
      bagbench inspect results.csv > spec.toml
    """
    from ..analysis.reading.inspection import inspection

    say(inspection(list(map(located, results)), **for_library(options)).rstrip("\n"))
