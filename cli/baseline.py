from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .options import Sources, for_library, located, reading, with_options


@with_options(reading)
def baseline(
    results: Sources,
    out: Annotated[Path, Option(help="The baseline to write or update.", metavar="FILE.json")],
    with_times: Annotated[bool, Option("--with-times", help="Keep times too, for gate --max-slowdown.")] = False,
    **options: Any,
) -> None:
    """Write or update a small baseline file for the gate."""
    from ..analysis import write_baseline

    count = write_baseline(list(map(located, results)), out, with_times, **for_library(options))
    print(f"Wrote {count} cells to {out}")
