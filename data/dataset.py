"""Bags, labels, and the one check that all bags pass through."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .files import InputError, listing

Bags = list[np.ndarray]
Task = Literal["binary", "multiclass", "regression"]

MAX_VALUES = 100_000_000
_POSITIVE_WORDS = {"1", "yes", "y", "true", "t", "pos", "positive", "+", "musk", "active"}


def check_bags(bags: Any, width: int | None = None, names: Sequence[str] | None = None) -> Bags:
    """Bags as float64 matrices of one width; the error names the first bag that is not."""
    checked: Bags = []
    for index, bag in enumerate(bags):
        name = f"bag {names[index] if names else index}"
        try:
            array = np.ascontiguousarray(bag.toarray() if hasattr(bag, "toarray") else bag, dtype=np.float64)
        except (TypeError, ValueError):
            raise InputError(f"{name} is not a table of numbers. Give one row for each instance.") from None
        if array.size == 0:
            raise InputError(f"{name} is empty. Remove it, or give it an instance.")
        if array.ndim != 2:
            raise InputError(f"{name} has shape {array.shape}. Give a 2-D array, instances by features.")
        width = width or array.shape[1]
        if array.shape[1] != width:
            raise InputError(f"{name} has {array.shape[1]} features, not {width}. Give all bags one width.")
        if not np.isfinite(array).all():
            row, column = np.argwhere(~np.isfinite(array))[0]
            raise InputError(
                f"{name} has NaN or infinity at instance {row}, feature {column}. Fill it in or remove it."
            )
        checked.append(array)
    if not checked:
        raise InputError("There are no bags. Give a list of 2-D arrays.")
    return checked


def hash_bags(bags: Bags) -> str:
    digest = hashlib.sha256()
    for bag in bags:
        digest.update(repr(bag.shape).encode())
        digest.update((bag + 0.0).astype("<f8").tobytes())  # adding 0.0 makes -0.0 and 0.0 alike
    return digest.hexdigest()[:32]


@dataclass(eq=False, repr=False)
class Dataset:
    """Bags with one label each. `labels` are the user's own values."""

    name: str
    bags: Bags
    labels: np.ndarray
    bag_ids: list[str] = field(default_factory=list)
    positive: Any = None
    regression: bool = False
    tabular: bool = False
    generated: bool = False
    domain: str = "other"
    credit: str = ""
    terms: str = ""
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.labels = np.asarray(self.labels)
        self.bag_ids = self.bag_ids or [str(index) for index in range(len(self.bags))]
        self.bags = check_bags(self.bags, names=self.bag_ids)
        if self.labels.shape != (len(self.bags),):
            raise InputError(f"{len(self.bags)} bags have {self.labels.size} labels. Give each bag one.")
        if self.regression and self.labels.dtype.kind not in "iuf":
            raise InputError("Regression needs numbers as labels. Name another label column.")
        if self.task == "binary":
            self.positive = self._positive_label()
        elif self.positive is not None:
            raise InputError("'positive' needs exactly two label values. Leave it out.")

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}: {len(self.bags)} bags of {self.n_features} features)"

    def _positive_label(self) -> Any:
        values = np.unique(self.labels).tolist()
        if self.positive is None:
            words = [v for v in values if isinstance(v, str) and v.lower() in _POSITIVE_WORDS]
            return words[0] if len(words) == 1 else values[1]
        for value in values:
            if value == self.positive or str(value).lower() == str(self.positive).lower().lstrip("+"):
                return value
        raise InputError(f"No bag has the positive label '{self.positive}'. Name one of: {listing(values)}.")

    @property
    def task(self) -> Task:
        if self.regression:
            return "regression"
        return "binary" if len(np.unique(self.labels)) == 2 else "multiclass"

    @property
    def n_features(self) -> int:
        return self.bags[0].shape[1]

    @property
    def n_instances(self) -> int:
        return sum(map(len, self.bags))

    @cached_property
    def classes(self) -> list[Any]:
        """The label values in the order of their codes: of two, the positive one is last."""
        return sorted(np.unique(self.labels).tolist(), key=lambda value: value == self.positive)

    @cached_property
    def targets(self) -> np.ndarray:
        """Labels as positions in `classes`, or as floats for regression."""
        if self.regression:
            return self.labels.astype(np.float64)
        code = {value: index for index, value in enumerate(self.classes)}
        return np.array([code[label] for label in self.labels.tolist()], dtype=np.int64)

    @cached_property
    def bags_hash(self) -> str:
        """Equal for datasets that relabel the same bags."""
        return hash_bags(self.bags)

    @cached_property
    def data_hash(self) -> str:
        content = self.bags_hash.encode() + self.task.encode() + self.targets.astype("<f8").tobytes()
        return hashlib.sha256(content).hexdigest()[:32]
