"""MATLAB files: PRTools datasets, Andrews' three arrays, and Zhou's cell arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import Dataset
from ..files import InputError, listing
from .instances import ReadOptions, check_size, group_instances, make_dataset, parse_labels


def load_variables(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        return {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
    except Exception as error:  # scipy raises half a dozen types for a damaged file
        raise InputError(f"{path}: is not a readable .mat file ({error}). Save it with -v7.") from None


def read_matlab(path: Path, options: ReadOptions) -> Dataset:
    variables = load_variables(path)

    def place(row: int) -> str:
        return f"{path}, row {row + 1}"

    def group(features: Any, ids: Any, labels: Any, note: str) -> Dataset:
        notes = [note]
        if hasattr(features, "toarray"):
            used = np.unique(features.nonzero()[1])
            notes.append(f"{features.shape[1] - len(used)} all-zero columns of the sparse matrix are left out.")
            check_size(path, features.shape[0] * len(used))
            features = features.tocsc()[:, used].toarray()
        check_size(path, features.size)
        ids, labels = _flat(ids), _flat(labels)
        if not len(features) == len(ids) == len(labels):
            raise InputError(f"{path}: features, bag ids and labels differ in length. Give one for each row.")
        return group_instances(path, features, ids, parse_labels(labels, place), options, notes, place, True)

    if {"features", "bag_ids", "labels"} <= variables.keys():
        arrays = (variables[name] for name in ("features", "bag_ids", "labels"))
        return group(*arrays, note="Andrews' .mat: features, bag_ids, labels.")
    for value in variables.values():
        if {"data", "nlab", "ident"} <= set(value.dtype.names or ()):
            record = value[0, 0]
            if "milbag" not in (record["ident"].dtype.names or ()):
                raise InputError(f"{path}: the PRTools dataset has no 'milbag' identifier. Add one.")
            ids = record["ident"][0, 0]["milbag"]
            return group(record["data"], ids, _prtools_labels(record), note="PRTools .mat.")
        if value.dtype == object and value.ndim == 2 and value.shape[1] >= 2:
            labels = parse_labels([next(iter(_flat(cell)), "") for cell in value[:, 1]], place)
            notes = ["MATLAB cell array: instances, then the bag's label."]
            return make_dataset(path, list(value[:, 0]), labels, [], options, notes)
    raise InputError(
        f"{path}: holds {listing(variables) or 'nothing'}. Expected a PRTools dataset, a cell array of "
        "bags and labels, or the arrays features, bag_ids and labels."
    )


def _flat(array: Any) -> list[Any]:
    return np.ravel(array.toarray() if hasattr(array, "toarray") else array).tolist()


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
