"""Figures, pages and exports, drawn from the results of `bagbench.analysis`."""

from .report import Report

__all__ = ["Report"]
