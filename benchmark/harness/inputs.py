"""A dataset, checked before any computing and kept in a form that is cheap to send to workers."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from ...data import load
from ...data.copies import copies_caution
from ...data.dataset import LARGEST_VALUE, Dataset
from ...data.files import InputError, did_you_mean, listing
from ...data.generators import GENERATORS
from ...data.hidden_groups import group_as_feature_caution, hidden_groups_caution
from ...data.lazy import Bags, LazyBags
from ...data.readers import ReadOptions, read_dataset
from ...data.triples import Triple
from ..study import DatasetSpec

MAX_BAGS = 10_000  # a Gram matrix is then 800 MB, and a worker holds a few


@dataclass(frozen=True)
class PackedBags:
    instances: Any
    sizes: np.ndarray

    @classmethod
    def of(cls, bags: Bags) -> Self:
        instances = np.concatenate(bags)
        is_sparse = np.count_nonzero(instances) < 0.2 * instances.size
        return cls(sparse.csr_array(instances) if is_sparse else instances, np.array([len(bag) for bag in bags]))

    @property
    def width(self) -> int:
        """Of a sparse matrix, the mean number of values in a row: what its products cost."""
        return self.instances.size // self.instances.shape[0]

    def unpack(self) -> Bags:
        instances = self.instances.toarray() if sparse.issparse(self.instances) else self.instances.copy()
        return np.split(instances, np.cumsum(self.sizes)[:-1])


@dataclass(frozen=True)
class Input:
    name: str
    bags: PackedBags | LazyBags
    targets: np.ndarray
    bag_ids: list[str]
    classes: list[Any]
    facts: dict[str, Any]  # as the manifest gives them
    groups: np.ndarray | None = None  # as the user names them
    parts: np.ndarray | None = None
    has_gaps: bool = False
    indicators: tuple[int, ...] = ()
    cautions: tuple[str, ...] = ()
    triples: list[Triple] | None = None
    part_name: str = ""
    trained_on: "Input | None" = None  # for a cohort, whose own bags follow all of that dataset's

    @property
    def source(self) -> str:
        return self.facts["source"] or self.name

    @property
    def task(self) -> str:
        return self.facts["task"]


def for_workers(bags: Bags) -> PackedBags | LazyBags:
    return bags if isinstance(bags, LazyBags) else PackedBags.of(bags)


def as_input(spec: DatasetSpec, data: Dataset, bags: PackedBags | LazyBags) -> Input:
    facts = {key: getattr(data, key) for key in ("task", "tabular", "generated", "credit", "terms", "notes")}
    facts |= {"domain": spec.domain or data.domain, "data_hash": data.data_hash, "bags_hash": data.bags_hash}
    facts |= {"bags": len(data.bags), "instances": data.n_instances, "features": data.n_features}
    facts |= {"positive": data.positive, "source": spec.path and Path(spec.path).name}
    if data.groups is not None:
        facts |= {"groups": len(set(data.groups)), "group_name": data.group_name}
    if data.has_gaps or data.categories:
        facts["is_imputed"] = True
    if data.task == "multiclass":
        facts |= {"classes": data.classes, "is_ordered": data.is_ordered}
    # The catalog's datasets are used as they were published, and nothing could be done about their leaks.
    checks: list[Callable[[Dataset, str], str]] = (
        [copies_caution, hidden_groups_caution] if spec.path or spec.data else []
    )
    if spec.data:
        checks.append(group_as_feature_caution)
    return Input(
        name=str(spec.name),
        bags=bags,
        targets=data.targets,
        bag_ids=data.bag_ids,
        classes=[] if data.regression else data.classes,
        facts=facts,
        groups=data.groups,
        parts=data.parts,
        has_gaps=data.has_gaps,
        indicators=tuple(data.indicators),
        cautions=tuple(filter(None, [*data.cautions, *(check(data, str(spec.name)) for check in checks)])),
        triples=data.splits,
        part_name=data.part_name,
    )


def check_magnitudes(data: Dataset, spec: DatasetSpec) -> None:
    if isinstance(data.bags, LazyBags):  # they were checked as they were read
        return
    for name, bag in zip(data.bag_ids, data.bags, strict=True):
        if (np.abs(bag) > LARGEST_VALUE).any():
            instance, feature = np.argwhere(np.abs(bag) > LARGEST_VALUE)[0]
            raise InputError(
                f"{spec.path or spec.name}: bag {name} has {bag[instance, feature]:g} in feature {feature}; past "
                f"{LARGEST_VALUE:g}, squares overflow. Rescale that feature."
            )


def read_options(spec: DatasetSpec) -> ReadOptions:
    names = (option.name for option in fields(ReadOptions))
    return ReadOptions(**{name: getattr(spec, name) for name in names if name in DatasetSpec.model_fields})


def existing(name: str) -> Path:
    path = Path(name)
    if not path.exists():
        hint = did_you_mean(path.name, (file.name for file in path.parent.glob("*")))
        raise InputError(f"{name}: no such file. Give its path from the study file's folder.{hint}")
    return path


def load_dataset(spec: DatasetSpec) -> Dataset:
    options = read_options(spec)
    if spec.data is not None:
        options.allow_only(spec.name, "a Dataset, which has fields such as `groups` for that")
        return spec.data
    if spec.path:
        return read_dataset(existing(spec.path), options)
    options.allow_only(spec.name, "a generated dataset" if spec.generator else "a dataset of the catalog", "positive")
    if not spec.generator:
        return load(str(spec.name), positive=spec.positive)
    generate = GENERATORS[spec.generator]
    known = list(inspect.signature(generate).parameters)
    for name in spec.params.keys() - known:
        raise InputError(
            f"dataset {spec.name}: '{name}' is unknown.{did_you_mean(name, known)} Expected: {listing(known, 20)}."
        )
    try:
        return replace(generate(**spec.params), positive=spec.positive)
    except TypeError as error:
        raise InputError(f"dataset {spec.name}: a value in params has the wrong type ({error}). Correct it.") from None
