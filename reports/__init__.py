"""Figures, pages and exports, drawn from the results of `bagbench.analysis`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .report import Report

__all__ = ["Report"]


def __getattr__(name: str) -> Any:
    """`Report` is imported on first use, because it needs matplotlib and the gate's outputs do not."""
    if name != "Report":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .report import Report

    return Report


def __dir__() -> list[str]:
    return [*globals(), *__all__]
