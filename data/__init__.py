"""Bags and datasets: the catalog, readers for users' files, and generators."""

from .dataset import Dataset
from .files import InputError
from .generators import digit_bags, gmi_gen
from .loading import load

__all__ = ["Dataset", "InputError", "digit_bags", "gmi_gen", "load"]
