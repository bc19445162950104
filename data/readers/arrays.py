"""Features, bag ids and labels kept apart: in one .npz, or as three files in a folder."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..dataset import Dataset
from ..files import InputError, listing, read_text
from .columns import Columns
from .features import read_features
from .instances import check_size, group_instances
from .options import OF_ANY_FILE, ReadOptions
from .side_arrays import OF_SIDE_ARRAYS, with_side_arrays

_NPZ_NAMES = (("features", "x", "instances", "data"), ("labels", "y", "label"), ("bag_ids", "bags", "bag", "bag_id"))
_NPZ_LAYOUT = "Save plain arrays: features (instances by features), bag_ids and labels."


def read_npz(path: Path, options: ReadOptions) -> Dataset:
    options.allow_only(path, "an .npz file", *OF_ANY_FILE, *OF_SIDE_ARRAYS, "tabular")
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()) // 8)
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name.lower(): stored[name] for name in stored.files}
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path}: is damaged, or holds pickled objects, which we never open. {_NPZ_LAYOUT}") from None
    held = listing(arrays)
    features, labels, ids = (next((arrays.pop(n) for n in names if n in arrays), None) for names in _NPZ_NAMES)
    lacks_labels = labels is None and not options.like
    if features is None or lacks_labels or features.ndim != 2 or features.dtype.kind not in "biuf":
        raise InputError(f"{path}: holds {held}. {_NPZ_LAYOUT}")
    check_size(path, features.size)
    named = {str(name).lower() for name in (options.group_column, options.split_column, *options.ignore)}
    if ids is None and arrays.keys() - named and not options.tabular:
        raise InputError(f"{path}: none of {held} is called bag_ids. Rename it, or set `tabular`.")
    if ids is None or options.tabular:
        ids, options = np.arange(1, len(features) + 1), replace(options, tabular=True)
    return _assemble(path, features, ids.ravel(), labels, options, "NumPy .npz.", arrays)


def read_folder(path: Path, options: ReadOptions) -> Dataset:
    options.allow_only(path, "a folder of data.csv, bagids.csv and labels.csv", *OF_ANY_FILE, "encoding")
    names = ("data.csv", "bagids.csv") if options.like else ("data.csv", "bagids.csv", "labels.csv")
    if missing := [name for name in names if not (path / name).is_file()]:
        raise InputError(
            f"{path}: a dataset folder needs {listing(missing)}. For a folder with a file for each bag, give a table "
            "of their labels, and the folder as `features` (--features)."
        )
    data, ids, *labels = (read_text(path / name, options.encoding) for name in names)
    rows = [line.replace(",", " ").split() for line in data.splitlines() if line.strip()]
    columns = range(len(rows[0]) if rows else 0)
    table = Columns(path, [str(c + 1) for c in columns], rows, lambda row: f"{path / 'data.csv'}, row {row + 1}")
    table.numeric = set(columns)
    for row, cells in enumerate(rows):
        if len(cells) != len(columns):
            raise InputError(f"{table.place(row)}: has {len(cells)} values, not {len(columns)}. Correct the row.")
    features, bag_ids = read_features(table, list(columns), ()).matrix, np.array(ids.split())
    features = features.T if len(columns) == len(bag_ids) else features
    note = "A folder of data.csv, bagids.csv and labels.csv."
    return _assemble(path, features, bag_ids, np.array(labels[0].split()) if labels else None, options, note, {})


def _assemble(
    path: Path,
    features: np.ndarray,
    ids: np.ndarray,
    labels: np.ndarray | None,
    options: ReadOptions,
    note: str,
    others: dict[str, np.ndarray],
) -> Dataset:
    def place(row: int) -> str:
        return f"{path}, instance {row + 1}"

    if len(ids) != len(features):
        raise InputError(f"{path}: {len(features)} instances have {len(ids)} bag ids. Give each one.")
    if labels is None or options.like:
        return group_instances(path, features, ids.tolist(), None, options, [], place)
    distinct, first_rows, bag_of_row = np.unique(ids, return_index=True, return_inverse=True)
    order = "the sorted bag ids"
    if (np.diff(first_rows) < 0).any() and ids.dtype.kind not in "iu":
        bag_of_row, order = np.argsort(np.argsort(first_rows))[bag_of_row], "the order in which bags first appear"

    def for_each_instance(values: np.ndarray) -> np.ndarray:
        return values.ravel()[bag_of_row] if values.size == len(distinct) != len(ids) else values.ravel()

    if labels.size == len(distinct) != len(ids):
        note += f" Labels follow {order}."
    if len(labels := for_each_instance(labels)) != len(ids):
        raise InputError(f"{path}: has {len(labels)} labels. Give one for each bag, or for each instance.")
    data = group_instances(path, features, ids.tolist(), labels.tolist(), options, [note], place)
    sides = {
        name: for_each_instance(own).tolist() for name, own in others.items() if own.size in (len(ids), len(distinct))
    }
    return with_side_arrays(path, data, ids.tolist(), sides, options)
