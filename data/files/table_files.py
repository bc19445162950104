"""Any table file as a grid."""

from pathlib import Path

from .delimited import delimited_grid, titled_parts
from .errors import InputError, NoTableError, did_you_mean, listing
from .frames import parquet_grid
from .grid import Grid, tidy
from .json_tables import json_grid, parse_json
from .latex import is_latex, latex_grids
from .markdown import markdown_grids
from .numbers import looks_numeric
from .text import read_text
from .workbooks import excel_grid

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_EXCEL_SUFFIXES = {".xlsx", ".xlsm", ".xls"}
_PARQUET_SUFFIXES = {".parquet", ".pq"}
TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".out", ".dat", ".md", ".tex", ".gz", ".xz"}
TABLE_SUFFIXES |= JSON_SUFFIXES | _EXCEL_SUFFIXES | _PARQUET_SUFFIXES


def read_grid(path: Path, sheet: str | None = None, encoding: str | None = None) -> Grid:
    """`sheet` is the name of a workbook's sheet, or the number of a document's table."""
    suffix = path.suffix.lower()
    if not path.exists():
        near = did_you_mean(path.name, (p.name for p in path.parent.glob("*")))
        raise InputError(f"{path}: no such file. Check the path.{near}")
    if suffix in {".pkl", ".pickle", ".joblib"}:
        raise InputError(f"{path}: pickles are never opened, as they can run code. Save it as CSV.")
    if suffix in JSON_SUFFIXES:
        return json_grid(path, parse_json(path, read_text(path, encoding)))
    if suffix not in _EXCEL_SUFFIXES | _PARQUET_SUFFIXES:
        text = read_text(path, encoding)
        if grids := latex_grids(path, text) if is_latex(text) else markdown_grids(path, text):
            return tidy(_chosen(path, grids, sheet))
        parts = titled_parts(delimited_grid(path, text))
        return tidy(_chosen(path, parts, sheet) if len(parts) > 1 else parts[0])
    try:
        return parquet_grid(path) if suffix in _PARQUET_SUFFIXES else excel_grid(path, sheet)
    except (InputError, ModuleNotFoundError):
        raise
    except Exception as error:  # each engine has error types of its own for a damaged file
        raise InputError(f"{path}: is not a readable {suffix} file ({error}). Save it again.") from None


def _chosen(path: Path, grids: list[Grid], number: str | None) -> Grid:
    """Of a document's tables of numbers. Parts with the same header and no title between are one table."""
    tables: list[Grid] = []
    for grid in grids:
        if tables and grid.rows[:1] == tables[-1].rows[:1] and not grid.title:
            tables[-1].rows += grid.rows[1:]
            tables[-1].lines += grid.lines[1:]
        elif any(looks_numeric(cell.strip()) for row in grid.rows for cell in row):
            tables.append(grid)
    if not tables:
        raise NoTableError(f"{path}: has no table of numbers. Give a file that has one.")
    if len(tables) == 1:
        return tables[0]
    by_number = {str(index): grid for index, grid in enumerate(tables, 1)}
    if number is None or number not in by_number:
        shown = (f"{index} (line {grid.lines[0]}: {grid.title[:40]})" for index, grid in by_number.items())
        raise InputError(f"{path}: has {len(tables)} tables. Give --sheet the number of one: {listing(shown, 30)}.")
    by_number[number].sheet = number
    return by_number[number]
