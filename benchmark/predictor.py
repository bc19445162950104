"""A fitted method with all that it needs to read and predict new bags, and none of the training files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..data.copies import TrainingBags
from ..data.dataset import Dataset
from ..data.files import InputError, counted, listing
from ..data.readers import ReadOptions, read_dataset
from .harness.final_fit import fit_on_all, fit_validated
from .harness.inputs import load_dataset, read_options
from .harness.saved_study import SavedStudy
from .models import Model
from .study import Method
from .study.user_code import UserCode


@dataclass(frozen=True)
class Recipe:
    """A run's method and dataset, read and checked but not yet fitted."""

    saved: SavedStudy
    folder: Path
    method: Method
    data: Dataset

    @classmethod
    def of(cls, saved: SavedStudy, folder: Path) -> Self:
        [spec], [(name, definition)] = saved.study.datasets, saved.study.methods.items()
        data = load_dataset(spec)
        if data.data_hash != saved.data_hash:
            raise InputError(f"{spec.path or spec.name}: has changed since the run. Repeat its `bagbench run` command.")
        return cls(saved, folder, Method.of(name, definition, saved.study.protocol.draw_scheme), data)

    @property
    def reader(self) -> "NewBagReader":
        [spec], data = self.saved.study.datasets, self.data
        options = replace(read_options(spec), like=data.layout, sheet=None, encoding=None)
        return NewBagReader(str(spec.name), options, data.has_gaps or bool(data.categories))

    def fit(self, all_bags: bool) -> "Predictor":
        if self.saved.has_one_python_split and not all_bags:
            raise InputError(
                f"{self.folder}: its split was a Python object. For the model that was scored, use "
                "result.fit(all_bags=False) there; or give --all-bags."
            )
        setting = self.method, self.saved.study.datasets[0], self.data, self.saved.study.protocol
        fitted = fit_on_all(*setting) if all_bags else fit_validated(*setting, self.folder)
        return Predictor(self.method.name, self.method.code, self.reader, *fitted)


@dataclass(frozen=True)
class NewBagReader:
    dataset: str
    options: ReadOptions  # of the training data's file
    fills_gaps: bool

    def read(self, source: Path, **changes: Any) -> Dataset:
        """Those `changes` to the options that are not None apply."""
        if not source.exists():
            raise InputError(f"{source}: no such file or folder. Check its name.")
        try:
            new = read_dataset(source, replace(self.options, **{key: value for key, value in changes.items() if value}))
        except InputError as error:
            if self.options.features and source.is_file() and not changes.get("features"):
                raise InputError(f"{error} If the new bags are in another folder, give it as --features.") from None
            raise
        assert self.options.like is not None
        if new.n_features != self.options.like.n_features:
            found = counted(new.n_features, "feature") + (f" ({listing(new.columns)})" if new.columns else "")
            raise InputError(
                f"{source}: has {found}, and {self.dataset} has {self.options.like.n_features}. Give new bags the same "
                "features, in the same order."
            )
        if new.has_gaps and not self.fills_gaps:
            first = next(name for name, bag in zip(new.bag_ids, new.bags, strict=True) if (bag != bag).any())
            raise InputError(f"{source}: bag '{first}' has an empty cell, and {self.dataset} had none. Fill it in.")
        return new


@dataclass(frozen=True)
class Predictor:
    method: str
    code: UserCode
    reader: NewBagReader
    model: Model
    training: TrainingBags
    account: str  # of what it was fitted on
    cautions: list[str]
