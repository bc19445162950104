"""A table with a row for each bag, and a folder with a file of instances for each: slides, say."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import LARGEST_VALUE, Dataset, check_bags
from ..files import InputError, did_you_mean, listing
from ..lazy import MAX_VALUES, LazyBags
from .assemble import role_notes
from .columns import Columns
from .instances import id_text, make_dataset, parse_labels
from .options import OF_ANY_FILE, ReadOptions
from .roles import find_roles, groups_and_parts, groups_of_new_bags
from .table import find_label, table_grid, under_header

SUFFIXES = (".h5", ".hdf5", ".npy", ".pt", ".pth")
_FEATURE_KEYS = ("features", "feats", "embeddings", "embedding", "x")
_OPTIONS = ("features", "bag_column", "label_column", "group_column", "split_column", "ignore", "sheet", "encoding")


@dataclass(frozen=True)
class BagFile:
    path: Path
    stamp: tuple[int, int]  # its size and time when it was checked
    digest: str

    def read(self) -> np.ndarray:
        if _stamp(self.path) != self.stamp:
            raise InputError(f"{self.path}: has changed since it was checked. Repeat the command.")
        return np.ascontiguousarray(_instances(self.path), np.float64)

    def coordinates(self) -> np.ndarray | None:
        """Of its instances, such as patches on a slide, if an HDF5 file has them beside the features."""
        import h5py

        if self.path.suffix.lower() not in (".h5", ".hdf5"):
            return None
        with h5py.File(self.path, "r") as file:
            arrays = {name.lower(): array for name, array in file.items() if isinstance(array, h5py.Dataset)}
            found = next((array for name, array in arrays.items() if name.startswith("coord")), None)
            return None if found is None else _without_batch(_checked_size(self.path, found)[()])


def _without_batch(array: np.ndarray) -> np.ndarray:
    return array[0] if array.ndim == 3 and len(array) == 1 else array


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, int(status.st_mtime)


def _instances(path: Path) -> np.ndarray:
    read = {".npy": _from_npy, ".pt": _from_torch, ".pth": _from_torch}.get(path.suffix.lower(), _from_hdf5)
    try:
        array = read(path)
    except (InputError, MemoryError, ModuleNotFoundError):
        raise
    except Exception as error:  # each library has error types of its own for a damaged file
        raise InputError(
            f"{path}: is damaged, or holds pickled objects, which we never open ({type(error).__name__}). "
            "Save one plain array, instances by features."
        ) from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{path}: holds {array.dtype}, not numbers. Save one plain array, instances by features.")
    return _without_batch(array)


def _checked_size(path: Path, array: Any) -> Any:
    if (values := int(np.prod(array.shape))) > MAX_VALUES:
        raise InputError(f"{path}: has {values:,} values; the limit for a bag is {MAX_VALUES:,}. Keep fewer instances.")
    return array


def _from_npy(path: Path) -> np.ndarray:
    return np.array(_checked_size(path, np.load(path, mmap_mode="r", allow_pickle=False)))


def _from_hdf5(path: Path) -> np.ndarray:
    import h5py

    with h5py.File(path, "r") as file:
        arrays = {name: array for name, array in file.items() if isinstance(array, h5py.Dataset)}
        return _checked_size(path, _features_among(path, arrays))[()]


def _from_torch(path: Path) -> np.ndarray:
    try:
        import torch  # pyright: ignore[reportMissingImports]
    except ImportError:
        raise InputError(f"{path}: needs torch. Install bagbench's extra `deep`, or save it as .npy.") from None
    content = torch.load(path, map_location="cpu", weights_only=True)
    if isinstance(content, dict):
        content = _features_among(path, {str(name): array for name, array in content.items() if torch.is_tensor(array)})
    if not torch.is_tensor(content):
        raise InputError(f"{path}: holds a {type(content).__name__}. Save one tensor, instances by features.")
    tensor = _checked_size(path, content).detach()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _features_among(path: Path, arrays: dict[str, Any]) -> Any:
    named = [array for name, array in arrays.items() if name.lower() in _FEATURE_KEYS]
    found = named or [
        array for name, array in arrays.items() if array.ndim > 1 and not name.lower().startswith("coord")
    ]
    if len(found) != 1:
        raise InputError(f"{path}: holds {listing(arrays) or 'no array'}. Call the instances 'features'.")
    return found[0]


def _checked_bags(paths: list[Path]) -> LazyBags:
    """Reads each file once, so that a bad one is found before any computing."""
    sources, sizes, width = [], [], None
    for path in paths:
        stamp, stored = _stamp(path), np.ascontiguousarray(_instances(path))
        [bag] = check_bags([stored], width, [str(path)])
        if max(bag.max(), -bag.min()) > LARGEST_VALUE:
            raise InputError(f"{path}: has values past {LARGEST_VALUE:g}, whose squares overflow. Rescale them.")
        digest = hashlib.sha256(f"{stored.shape} {stored.dtype}".encode())
        digest.update(stored.data)
        sources.append(BagFile(path.resolve(), stamp, digest.hexdigest()))
        sizes.append(len(bag))
        width = bag.shape[1]
    return LazyBags(tuple(sources), np.array(sizes), width or 0)


def files_in(folder: Path) -> dict[str, list[Path]]:
    """By their names without the suffix."""
    found = defaultdict(list)
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            found[path.stem].append(path)
    return dict(found)


def _files_for(name: str, files: dict[str, list[Path]]) -> list[Path]:
    """A table may give the name of the image that the features came from, such as 17.svs."""
    matches = files.get(name) or files.get(id_text(name)) or files.get(Path(name).stem, [])
    return [path for path in matches if path.name == Path(name).name] or matches


def _paths(table: Columns, column: int, files: dict[str, list[Path]], folder: Path) -> list[Path]:
    names, first_rows = table.cells(column), dict[Path, int]()
    absent = [row for row, name in enumerate(names) if not _files_for(name, files)]
    if absent:
        raise InputError(
            f"{table.place(absent[0])}: {folder} has no file for {listing((repr(names[row]) for row in absent), 4)}."
            f"{did_you_mean(names[absent[0]], files)} Add a .h5, .npy or .pt file of that name, or remove the row."
        )
    for row, name in enumerate(names):
        path, *others = _files_for(name, files)
        if others:
            raise InputError(f"{path}: and {others[0].name} are both named after '{name}'. Move one away.")
        if first_rows.setdefault(path, row) != row:
            raise InputError(f"{table.place(row)}: '{name}' is listed twice. Give each bag one row.")
    return list(first_rows)


def read_bag_files(path: Path, options: ReadOptions) -> Dataset:
    options.allow_only(path, "a table of bags with `features`", *OF_ANY_FILE, *_OPTIONS)
    folder = Path(str(options.features))
    if not (files := files_in(folder)):
        raise InputError(f"{folder}: is not a folder with .h5, .npy or .pt files. Check `features`.")
    table = under_header(path, table_grid(path, options))
    if not table.rows:
        raise InputError(f"{path}: has a header and no rows. Add a row for each bag.")
    label = find_label(table, options)
    bag = table.find(options.bag_column)
    if bag is None:
        bag = _column_of_file_names(table, label, files, folder)
    paths, names = _paths(table, bag, files, folder), table.cells(bag)
    rows, is_labelled = [[row] for row in range(len(names))], options.is_cohort or not options.like
    labels = parse_labels(table.cells(label), table.place) if is_labelled and label is not None else None
    if options.like or label is None or labels is None:
        groups = groups_of_new_bags(table, rows, options)
        return make_dataset(path, _checked_bags(paths), labels, names, options, [], **groups)
    table.beside = set(range(len(table.names)))
    roles = find_roles(table, rows, labels, {bag, label}, options)
    source = f"Column '{table.names[bag]}' names the files in {folder.name}; labels are in '{table.names[label]}'."
    notes = [*table.notes, source, *role_notes(table, roles)]
    if unlisted := sorted(files.keys() - {path.stem for path in paths}):
        notes.append(f"Files that the table does not list: {listing(unlisted, 4)}.")
    splitting = groups_and_parts(table, rows, roles)
    return make_dataset(path, _checked_bags(paths), labels, names, options, notes, **splitting)


def _column_of_file_names(table: Columns, label: int | None, files: dict[str, list[Path]], folder: Path) -> int:
    matches = {
        column: len({name for name in table.cells(column) if _files_for(name, files)})
        for column in range(len(table.names))
        if column != label
    }
    best = [column for column, count in matches.items() if count == max(matches.values()) > 0]
    if len({tuple(table.cells(column)) for column in best}) != 1:
        raise InputError(
            f"{table.heading()}: cannot tell which column names the files in {folder}, such as '{min(files)}'. "
            f"Name it with `bag_column` (--bag-column), from: {listing(table.names)}."
        )
    return best[0]


def read_unlabelled_files(source: Path, options: ReadOptions) -> Dataset:
    """One file, or all those in a folder, as new bags."""
    paths = [path for of_name in files_in(source).values() for path in of_name] if source.is_dir() else [source]
    return make_dataset(source, _checked_bags(paths), None, [path.stem for path in paths], options, [])
