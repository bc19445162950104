"""One reader for each file format, chosen by the file's name."""

from pathlib import Path

from ..dataset import Dataset
from ..files import read_text
from .arff import read_arff
from .arrays import read_folder, read_npz
from .c45 import read_c45
from .instances import ReadOptions
from .matlab import read_matlab
from .sparse_text import read_sparse_text
from .table import read_table

__all__ = ["ReadOptions", "read_dataset"]

_READERS = {
    ".arff": read_arff,
    ".data": read_c45,
    ".names": read_c45,
    ".mat": read_matlab,
    ".npz": read_npz,
    ".svm": read_sparse_text,
}


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    if path.is_dir():
        return read_folder(path, options)
    suffix = path.suffix.lower()
    if suffix == ".dat" and "@attribute" in read_text(path, options.encoding).lower():
        return read_arff(path, options)
    return _READERS.get(suffix, read_table)(path, options)
