"""What several commands do with their arguments."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from typer import BadParameter

_SHIPPED_RUNS = {"paper": "reference", "classic": "reference/classic"}


def for_library(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def located(source: str) -> Path:
    path = Path(source)
    if source in _SHIPPED_RUNS and not (
        path.is_file() or (path / "results.csv").exists() or (path / "store.sqlite").exists()
    ):
        package: Any = find_spec("bagbench.benchmark")  # found and not imported, which would load numba
        return Path(package.origin).parent / _SHIPPED_RUNS[source]
    return path


def refuse_overwriting(output: Path | None, sources: list[Path]) -> None:
    own = ("results.csv", "predictions.csv", "folds.csv", "manifest.json", "store.sqlite", "study-as-run.json")
    inputs = {path.resolve() for source in sources for path in [source, *(source / name for name in own)]}
    if output and output.resolve() in inputs:
        raise BadParameter(f"{output} is an input, and would be lost. Choose another name.")
