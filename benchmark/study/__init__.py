"""Study files: which methods run on which datasets, under which protocol."""

from .loading import load_study
from .methods import Method
from .schema import DatasetSpec, Protocol, Study

__all__ = ["DatasetSpec", "Method", "Protocol", "Study", "load_study"]
