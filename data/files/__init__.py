"""File helpers that any part of bagbench may import: the error type, and tables read as text."""

from .errors import InputError, counted, did_you_mean, listing
from .grid import Grid, grid_from_frame, read_grid, read_text
from .numbers import MISSING_WORDS, decimal_mark, looks_numeric, name_key, parse_number, word_key
from .output import csv_text, unguarded, write_file

__all__ = [
    "MISSING_WORDS",
    "Grid",
    "InputError",
    "counted",
    "csv_text",
    "decimal_mark",
    "did_you_mean",
    "grid_from_frame",
    "listing",
    "looks_numeric",
    "name_key",
    "parse_number",
    "read_grid",
    "read_text",
    "unguarded",
    "word_key",
    "write_file",
]
