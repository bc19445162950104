"""Runs a study into a run folder."""

from .run import Run

__all__ = ["Run"]
