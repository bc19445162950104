"""From tables as people save them, and from run folders, to one matrix of scores."""

from .merge import read_results
from .results import Measure, Results, TableOptions

__all__ = ["Measure", "Results", "TableOptions", "read_results"]
