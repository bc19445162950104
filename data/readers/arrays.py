"""Features, bag ids and labels kept apart: in one .npz, or as three files in a folder."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..dataset import Dataset
from ..files import InputError, listing, read_text
from .instances import ReadOptions, check_size, group_instances, parse_features, parse_labels

_NPZ_NAMES = (("features", "x", "instances", "data"), ("labels", "y", "label"), ("bag_ids", "bags", "bag", "bag_id"))
_NPZ_LAYOUT = "Save plain arrays: features (instances by features), bag_ids and labels."


def read_npz(path: Path, options: ReadOptions) -> Dataset:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()) // 8)
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name.lower(): stored[name] for name in stored.files}
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: is damaged, or holds pickled objects, which we never open. {_NPZ_LAYOUT}") from None
    features, labels, ids = (next((arrays[n] for n in names if n in arrays), None) for names in _NPZ_NAMES)
    if features is None or labels is None or features.ndim != 2 or features.dtype.kind not in "biuf":
        raise InputError(f"{path}: holds {listing(arrays)}. {_NPZ_LAYOUT}")
    check_size(path, features.size)
    if ids is None and len(arrays) > 2 and not options.tabular:
        raise InputError(f"{path}: none of {listing(arrays)} is called bag_ids. Rename it, or set `tabular`.")
    if ids is None or options.tabular:
        ids, options = np.arange(1, len(features) + 1), replace(options, tabular=True)
    return _assemble(path, features, ids.ravel(), labels.ravel(), options, "NumPy .npz.")


def read_folder(path: Path, options: ReadOptions) -> Dataset:
    names = ("data.csv", "bagids.csv", "labels.csv")
    if missing := [name for name in names if not (path / name).is_file()]:
        raise InputError(f"{path}: a dataset folder needs {listing(missing)}. Add them, or name a file.")
    data, ids, labels = (read_text(path / name, options.encoding) for name in names)
    rows = [line.replace(",", " ").split() for line in data.splitlines() if line.strip()]
    columns = [str(column + 1) for column in range(len(rows[0]) if rows else 0)]
    features = parse_features(rows, columns, lambda row: f"{path / 'data.csv'}, row {row + 1}")
    bag_ids = np.array(ids.split())
    features = features.T if len(columns) == len(bag_ids) else features
    note = "A folder of data.csv, bagids.csv and labels.csv."
    return _assemble(path, features, bag_ids, np.array(labels.split()), options, note)


def _assemble(
    path: Path, features: np.ndarray, ids: np.ndarray, labels: np.ndarray, options: ReadOptions, note: str
) -> Dataset:
    def place(row: int) -> str:
        return f"{path}, instance {row + 1}"

    if len(ids) != len(features):
        raise InputError(f"{path}: {len(features)} instances have {len(ids)} bag ids. Give each one.")
    distinct, first_rows, bag_of_row = np.unique(ids, return_index=True, return_inverse=True)
    if len(labels) == len(distinct) != len(ids):
        if (np.diff(first_rows) < 0).any() and ids.dtype.kind not in "iu":
            bag_of_row = np.argsort(np.argsort(first_rows))[bag_of_row]
            note += " Labels follow the order in which bags first appear."
        else:
            note += " Labels follow the sorted bag ids."
        labels = labels[bag_of_row]
    if len(labels) != len(ids):
        raise InputError(f"{path}: has {len(labels)} labels. Give one for each bag, or for each instance.")
    parsed = parse_labels(labels.tolist(), place)
    return group_instances(path, features, ids.tolist(), parsed, options, [note], place, instance_labels=True)
