"""The named datasets: what they are, whose they are, and how each is built from its source files."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from .dataset import Dataset
from .download import SourceFile, fetch
from .files import InputError
from .lazy import Bags
from .readers import ReadOptions, read_dataset
from .readers.matlab import load_variables

_HERE = Path(__file__).parent
_RECORDS = json.loads((_HERE / "catalog.json").read_text(encoding="utf-8"))
_SPECIES = ["brcr", "wiwr", "psfl", "rbnu", "deju", "osfl", "heth", "cbch", "vath", "hewa", "swth", "hafl", "weta"]


@dataclass(frozen=True)
class Entry:
    name: str
    domain: str
    source: str
    files: tuple[SourceFile, ...]
    credit: str
    terms: str
    bags: int
    positive_bags: int | None
    instances: int
    features: int
    in_paper_study: bool
    tabular: bool = False


@cache
def catalog() -> dict[str, Entry]:
    """The binary datasets by name."""
    return {name: _entry(name, record) for name, record in _RECORDS["datasets"].items()}


def find_entry(name: str) -> Entry | None:
    if name.lower() == "sival":
        files = sorted({record["file"] for record in _RECORDS["sival_classes"].values()})
        counts = {"bags": 1499, "positive_bags": None, "instances": 47355, "features": 30}
        return _entry("sival", {"domain": "image", "source": "sival", "files": files, "in_paper_study": False} | counts)
    return catalog().get(name.lower())


def _entry(name: str, record: dict) -> Entry:
    files = tuple(SourceFile(file, **_RECORDS["files"][file]) for file in record["files"])
    return Entry(name=name, **(record | _RECORDS["sources"][record["source"]] | {"files": files}))


def build(entry: Entry) -> Dataset:
    bags, labels = _BUILDERS.get(entry.source, _single_file)(entry)
    dataset = Dataset(
        entry.name, bags, labels, tabular=entry.tabular, domain=entry.domain, credit=entry.credit, terms=entry.terms
    )
    positives = int(dataset.targets.sum()) if dataset.task == "binary" else None
    found = (len(bags), positives, dataset.n_instances, dataset.n_features)
    expected = (entry.bags, entry.positive_bags, entry.instances, entry.features)
    if found != expected:
        raise InputError(f"{entry.name}: read counts {found}, expected {expected}. Please report this as a bug.")
    return dataset


def _single_file(entry: Entry) -> tuple[Bags, np.ndarray]:
    paths = list(map(fetch, entry.files)) or [_HERE / "bundled" / f"{entry.name}.csv.xz"]
    dataset = read_dataset(paths[0], ReadOptions(tabular=entry.tabular))
    return dataset.bags, dataset.targets


@lru_cache(maxsize=5)
def _scenes_labelled(path: Path, label: str) -> Dataset:
    return read_dataset(path, ReadOptions(label_column=label))


def _scenes(entry: Entry) -> tuple[Bags, np.ndarray]:
    path = fetch(entry.files[0])
    present, absent = (_scenes_labelled(path, label) for label in entry.name.split("_no_"))
    return present.bags, present.targets * (1 - absent.targets)


@lru_cache(maxsize=1)
def _recordings(features_path: Path, labels_path: Path) -> tuple[Bags, list[list[int]]]:
    table = np.loadtxt(features_path, delimiter=",", skiprows=1)
    rows = [[int(cell) for cell in line.split(",")] for line in labels_path.read_text().split("\n")[1:] if line.strip()]
    return [table[table[:, 0] == row[0], 1:] for row in rows], [row[1:] for row in rows]


def _birdsong(entry: Entry) -> tuple[Bags, np.ndarray]:
    bags, species_heard = _recordings(*map(fetch, entry.files))
    return bags, np.array([int(_SPECIES.index(entry.name) + 1 in heard) for heard in species_heard])


def _sival_class(name: str, entry: Entry) -> Bags:
    """A bag starts where the id column changes, but for the ids that the source files have wrong."""
    record = _RECORDS["sival_classes"][name]
    table = load_variables(fetch(next(file for file in entry.files if file.name == record["file"])))["data"]
    rows = table[table[:, -1] == record["label"]]
    starts = set((np.flatnonzero(np.diff(rows[:, 0])) + 1).tolist())
    starts = (starts - set(record["false_starts"])) | set(record["missing_starts"])
    return np.split(rows[:, 1:-1], sorted(starts))


def _sival(entry: Entry) -> tuple[Bags, np.ndarray]:
    names = list(_RECORDS["sival_classes"]) if entry.name == "sival" else entry.name.split("_vs_")
    classes = [_sival_class(name, entry) for name in names]
    labels = np.repeat(names if entry.name == "sival" else [1, 0], [len(bags) for bags in classes])
    return [bag for bags in classes for bag in bags], labels


_BUILDERS = {"scenes": _scenes, "birdsong": _birdsong, "sival": _sival}
