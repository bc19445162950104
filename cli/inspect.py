from typing import Any

from .options import Sources, for_library, located, reading, with_options
from .terminal import say


@with_options(reading)
def inspect(results: Sources, **options: Any) -> None:
    """Print how results would be read, as a spec to check, edit and give to --spec."""
    from ..analysis.reading.inspection import inspection

    say(inspection(list(map(located, results)), **for_library(options)).rstrip("\n"))
