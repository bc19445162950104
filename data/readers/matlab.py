"""MATLAB files: PRTools datasets, Andrews' three arrays, and Zhou's cell arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import Dataset
from ..files import InputError, listing
from .instances import check_size, group_instances, make_dataset, parse_labels, used_columns
from .matlab_hdf5 import load_hdf5_variables
from .options import OF_ANY_FILE, ReadOptions
from .side_arrays import OF_SIDE_ARRAYS, with_side_arrays


def load_variables(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat
    from scipy.io.matlab import matfile_version

    try:
        if matfile_version(path)[0] == 2:
            return load_hdf5_variables(path)
        return {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
    except (InputError, ModuleNotFoundError):
        raise
    except Exception as error:  # scipy raises half a dozen types for a damaged file
        raise InputError(f"{path}: is not a readable .mat file ({error}). Save it again.") from None


def read_matlab(path: Path, options: ReadOptions) -> Dataset:
    options.allow_only(path, "a .mat file", *OF_ANY_FILE, *OF_SIDE_ARRAYS)
    variables = load_variables(path)
    if {"features", "bag_ids"} <= variables.keys() and ("labels" in variables or options.like):
        features, ids, labels = (variables.pop(name, None) for name in ("features", "bag_ids", "labels"))
        data = _of_instances(path, features, ids, labels, options, "Andrews' .mat: features, bag_ids, labels.")
        return _with_others(path, data, _flat(ids), variables, options)
    for name, value in variables.items():
        others = {other: own for other, own in variables.items() if other != name}
        if {"data", "nlab", "ident"} <= set(value.dtype.names or ()):
            record = value[0, 0]
            if "milbag" not in (record["ident"].dtype.names or ()):
                raise InputError(f"{path}: the PRTools dataset has no 'milbag' identifier. Add one.")
            ids = record["ident"][0, 0]["milbag"]
            data = _of_instances(path, record["data"], ids, _prtools_labels(record), options, "PRTools .mat.")
            return _with_others(path, data, _flat(ids), others, options)
        is_cell_array = value.dtype == object and value.ndim == 2 and value.size and value.flat[0].dtype.kind in "biuf"
        if is_cell_array and (data := _of_cells(path, value, others, options)):
            return _with_others(path, data, data.bag_ids, others, options)
    raise InputError(
        f"{path}: holds {listing(variables) or 'nothing'}. Expected a PRTools dataset, a cell array of "
        "bags and labels, or the arrays features, bag_ids and labels."
    )


def _of_instances(path: Path, features: Any, ids: Any, labels: Any, options: ReadOptions, note: str) -> Dataset:
    notes, columns = [note], []
    if hasattr(features, "toarray"):
        columns = used_columns(np.unique(features.nonzero()[1]).tolist(), options)
        notes.append(f"{features.shape[1] - len(columns)} all-zero columns of the sparse matrix are left out.")
        check_size(path, features.shape[0] * len(columns))
        features = features.tocsc()
        features.resize(features.shape[0], max([features.shape[1], *(column + 1 for column in columns)]))
        features = features[:, columns].toarray()
    check_size(path, features.size)
    ids, labels = _flat(ids), None if labels is None else _flat(labels)
    if not len(features) == len(ids) == len(labels or ids):
        raise InputError(f"{path}: features, bag ids and labels differ in length. Give one for each row.")
    names = list(map(str, columns))
    return group_instances(
        path, features, ids, labels, options, notes, lambda row: f"{path}, row {row + 1}", columns=names
    )


def _of_cells(path: Path, cells: np.ndarray, others: dict[str, Any], options: ReadOptions) -> Dataset | None:
    """Bags beside their labels, or alone with the labels in a variable of their own."""
    if 1 in cells.shape and ("labels" in others or options.like):
        bags, labels = list(cells.ravel()), _flat(others.pop("labels", []))
    elif cells.shape[1] >= 2:
        bags, labels = list(cells[:, 0]), _flat(cells[:, 1])
    else:
        return None
    parsed = None if options.like else parse_labels(labels, lambda row: f"{path}, row {row + 1}")
    return make_dataset(path, bags, parsed, [], options, ["MATLAB cell array: instances, then the bag's label."])


def _with_others(path: Path, data: Dataset, ids: list[Any], others: dict[str, Any], options: ReadOptions) -> Dataset:
    vectors = {name: _flat(own) for name, own in others.items() if own.size == len(ids) and not own.dtype.names}
    return with_side_arrays(path, data, ids, vectors, options)


def _flat(array: Any) -> list[Any]:
    """A cell stands for the first value in it, such as a string."""
    values = np.ravel(array.toarray() if hasattr(array, "toarray") else array).tolist()
    return [next(iter(_flat(value)), "") if isinstance(value, np.ndarray) else value for value in values]


def _prtools_labels(record: Any) -> np.ndarray:
    """`nlab` counts from 1 into the list of class names, which need not put the negative one first."""
    codes = np.asarray(record["nlab"])[:, 0].astype(int) if record["nlab"].shape[0] > 1 else record["nlab"][0]
    names = record["lablist"] if "lablist" in record.dtype.names else np.array([])
    while names.dtype == object and names.size:
        names = np.asarray(names.flat[0])
    classes = [str(name).strip().lower() for name in names.ravel()]
    if sorted(classes) == ["negative", "positive"] and set(codes.tolist()) <= {1, 2}:
        return (codes == classes.index("positive") + 1).astype(int)
    return codes
