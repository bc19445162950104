"""MATLAB 7.3 files, which are HDF5, as the variables that scipy makes of older ones."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .instances import check_size


def _sparse_matrix(stored: Any, numbers: Callable[[Any], np.ndarray]) -> Any:
    from scipy import sparse

    starts = numbers(stored["jc"]).astype(np.int64)
    shape = int(stored.attrs["MATLAB_sparse"]), len(starts) - 1
    if "data" not in stored:  # MATLAB writes no values and no rows for a matrix of zeros
        return sparse.csc_array(shape)
    return sparse.csc_array((numbers(stored["data"]), numbers(stored["ir"]).astype(np.int64), starts), shape)


def load_hdf5_variables(path: Path) -> dict[str, Any]:
    import h5py

    values_read = 0

    def numbers(stored: Any) -> np.ndarray:
        nonlocal values_read
        values_read += stored.size
        check_size(path, values_read)
        return stored[()]

    def converted(stored: Any) -> Any:
        if "MATLAB_sparse" in stored.attrs:
            return _sparse_matrix(stored, numbers)
        if isinstance(stored, h5py.Group):  # a struct
            record = np.empty((1, 1), [(name, object) for name in stored])
            for name, member in stored.items():
                record[name][0, 0] = converted(member)
            return record
        if stored.attrs.get("MATLAB_empty"):
            return np.empty((0, 0))
        array = numbers(stored).T  # MATLAB stores columns first
        if array.dtype == object:  # a cell array, of references
            cells = np.empty(array.shape, object)
            for index, reference in np.ndenumerate(array):
                cells[index] = converted(file[reference])
            return cells
        if stored.attrs.get("MATLAB_class") == b"char":
            return np.array(["".join(map(chr, row)) for row in array])
        return array

    with h5py.File(path, "r") as file:
        return {name: converted(stored) for name, stored in file.items() if not name.startswith("#")}
