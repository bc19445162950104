"""From tables as people save them, and from run folders, to one `ScoreTable`.

sources -> grids -> guessing -> spec -> parse -> records -> assemble -> table
"""

from .options import ReadingOptions, TableOptions
from .reader import read_alone, read_table
from .spec import Spec

__all__ = ["ReadingOptions", "Spec", "TableOptions", "read_alone", "read_table"]
