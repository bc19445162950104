"""DataFrames and Parquet files as grids that remember their columns' types."""

import math
from itertools import compress, count
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from .errors import NoTableError
from .grid import MAX_BYTES, Grid, check_bytes, check_cells


def grid_from_frame(frame: Any, source: str) -> Grid:
    """A DataFrame's cells, with its index as columns unless that merely counts rows."""
    check_cells(source, frame.size)
    if _index_has_names(frame):
        frame = frame.reset_index(allow_duplicates=True)
    levels = [tuple(map(str, name)) if isinstance(name, tuple) else (str(name),) for name in frame.columns]
    header = [" ".join(parts).strip() for parts in levels]
    columns = [_cells(frame.iloc[:, i]) for i in range(frame.shape[1])]
    rows = [header, *map(list, zip(*columns, strict=True))]
    is_filled = list(map(any, rows))
    if sum(is_filled) < 2:
        raise NoTableError(f"{source}: has no rows. Give a table with a header and data.")
    grid = Grid(
        source, list(compress(rows, is_filled)), list(compress(count(1), is_filled)), levels=levels, stores_numbers=True
    )
    grid.level_names = tuple(str(name or "") for name in frame.columns.names)
    if any(kind.kind in "fiu" for kind in frame.dtypes):  # or else all was read as text, and the types say nothing
        grid.text_columns = {i for i in range(frame.shape[1]) if _is_text(frame.iloc[:, i])}
    return grid


def _index_has_names(frame: Any) -> bool:
    """Whole numbers are ids of datasets beside scores alone, and otherwise what is left of a count of rows."""
    index = frame.index
    if any(index.names) or index.dtype.kind not in "iu":
        return True
    counts_rows = np.array_equal(index, np.arange(len(index)))
    return index.is_unique and not counts_rows and all(kind.kind == "f" for kind in frame.dtypes)


def _is_text(column: Any) -> bool:
    from pandas.api.types import infer_dtype

    return infer_dtype(column, skipna=True) in ("string", "categorical")


def _cells(column: Any) -> list[str]:
    if column.dtype == np.float64:
        return _spelt_floats(column.to_numpy())
    if column.dtype.kind not in "iu" and column.dtype.name not in ("str", "string"):
        return _spelt(column)
    codes, distinct = column.factorize(use_na_sentinel=False)  # names and seeds repeat, so each is spelt once
    return np.array(_spelt(distinct), object)[codes].tolist()


def _spelt_floats(values: np.ndarray) -> list[str]:
    """As `str` spells them. pydantic is three times as fast, and agrees wherever `str` uses no exponent."""
    cells = TypeAdapter(list[float]).dump_json(values.tolist()).decode()[1:-1].split(",")[: len(values)]
    is_plain = (np.abs(values) >= 1e-4) & (np.abs(values) < 1e15)
    for row in np.flatnonzero(~is_plain).tolist():
        cells[row] = "" if math.isnan(values[row]) else str(values[row])
    return cells


def _spelt(column: Any) -> list[str]:
    # numpy's scalars print a float32 as it was typed; Python's would add noise digits.
    is_single = str(column.dtype).lower().startswith(("float32", "float16", "float[", "halffloat"))
    values = column.to_numpy("float32", na_value=float("nan")) if is_single else column.tolist()
    cells = [str(value).strip() for value in values]
    for row in np.flatnonzero(column.isna()):
        cells[row] = ""
    return cells


def parquet_grid(path: Path) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(path)
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    check_cells(path, sum(chunk.num_values for chunk in chunks))
    check_bytes(path, sum(chunk.total_uncompressed_size for chunk in chunks))
    # One long string, stored once, can stand for every row. So text is measured in batches that cannot be too large.
    texts = [chunk for chunk in chunks if chunk.physical_type.endswith("BYTE_ARRAY")]
    if texts:
        largest: dict[str, int] = {}
        for chunk in texts:
            largest[chunk.path_in_schema] = max(largest.get(chunk.path_in_schema, 1), chunk.total_uncompressed_size)
        unpacked = 0
        for batch in file.iter_batches(max(1, MAX_BYTES // 4 // sum(largest.values())), columns=list(largest)):
            unpacked += batch.nbytes
            check_bytes(path, unpacked)
    return grid_from_frame(file.read().to_pandas(), str(path))
