"""The keys of a study file. docs/reference/study-file.md explains each."""

import math
from collections.abc import Iterable, Sized
from copy import deepcopy
from datetime import date
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, ValidationInfo, field_validator, model_validator
from sklearn.model_selection import check_cv

from ...data.dataset import Dataset
from ...data.metric_types import Use
from ...data.metrics import METRICS
from ..scoring import metrics_for
from .objects import Packed

Pair = Annotated[list[float], Field(min_length=2, max_length=2)]
Share = Annotated[float, Field(gt=0, lt=1)]
_OF_A_COHORT = {"name", "path", "features", "bag_column", "label_column", "group_column", "sheet", "encoding"}
_IN_EVERY_KEY = {"outer_folds", "inner_folds", "splits", "test_share", "preprocess", "zscore", "select_by"}
_IN_EVERY_KEY |= {"shuffle_labels", "solver"}


class StudyPart(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    def _exactly_one(self, *keys: str) -> None:
        if sum(getattr(self, key) is not None for key in keys) != 1:
            raise ValueError(f"give exactly one of: {', '.join(keys)}")


class Space(StudyPart):
    """Where one parameter is drawn from. Both ends of an integer range are included."""

    log_uniform: Pair | None = None
    uniform: Pair | None = None
    integer: Annotated[list[int], Field(min_length=2, max_length=2)] | None = None
    choice: Annotated[list[Any], Field(min_length=1)] | None = None
    per_decade: Annotated[int, Field(ge=1, le=1000)] | None = None  # makes log_uniform a lattice

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._exactly_one("log_uniform", "uniform", "integer", "choice")
        low, high = self.log_uniform or self.uniform or self.integer or (0, 0)
        if low > high or (self.log_uniform and low <= 0):
            raise ValueError("give [low, high] with low <= high, and low > 0 for log_uniform")
        if self.per_decade and not (self.log_uniform and self.per_decade * math.log10(high / low) >= 1):
            raise ValueError("per_decade needs a log_uniform range of at least one step")
        return self

    def place_of(self, value: Any) -> float | None:
        """From 0 at the low end to 1 at the high end. None where there are no ends."""
        if self.choice:
            is_ordered = all(type(own) in (int, float) for own in self.choice) and len(set(self.choice)) > 2
            return sorted(set(self.choice)).index(value) / (len(set(self.choice)) - 1) if is_ordered else None
        scale = math.log if self.log_uniform else float
        low, high = map(scale, self.log_uniform or self.uniform or self.integer or ())
        return (scale(value) - low) / (high - low) if high > low else None

    def draw(self, rng: np.random.Generator) -> Any:
        share = rng.random()
        if self.choice:
            return self.choice[int(share * len(self.choice))]
        if self.integer:
            return self.integer[0] + int(share * (self.integer[1] - self.integer[0] + 1))
        low, high = self.uniform or map(math.log, self.log_uniform or ())
        value = low + share * (high - low)
        # Rounded, so that the last digit of a platform's exp cannot change a candidate.
        return float(f"{value if self.uniform else math.exp(value):.8g}")


def _plain(value: Any, objects: list[Packed]) -> Any:
    """With each value that a study file could not hold added to `objects`, and named in its place."""
    if isinstance(value, dict):
        return {key: _plain(item, objects) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, objects) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float | date | StudyPart):
        return value
    objects.append(Packed.of(value))
    return {"object": objects[-1].reference}


class Override(StudyPart):
    datasets: list[str]
    params: dict[str, Any]


class MethodSpec(StudyPart):
    kernel: str | None = None
    distance: str | None = None
    estimator: str | None = None
    learner: Literal["svm", "nu-svm", "mkl", "crammer-singer", "s3vm", "svr", "ridge", "huber"] = "svm"
    pool: Literal["mean", "min-max"] | None = None
    params: dict[str, Any] = {}
    search: dict[str, Space] = {}
    draws: int = Field(default=25, ge=1, le=10_000)
    overrides: list[Override] = []
    cost: str = ""
    folder: str = Field(default="", exclude=True)  # of the file that declared it; set on loading
    objects: list[InstanceOf[Packed]] = Field(default=[], exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _pack_objects(cls, given: Any) -> Any:
        """From Python, a method may be a bare kernel or estimator, and may hold objects where a file has names."""
        if not isinstance(given, dict | MethodSpec | str):
            given = {"estimator" if hasattr(given, "fit") else "kernel": given}
        if not isinstance(given, dict):
            return given
        objects: list[Packed] = []
        packed = {
            key: _plain(value, objects) if key in ("params", "search", "overrides") else value
            for key, value in given.items()
        }
        for key in ("kernel", "distance", "estimator"):
            if callable(packed.get(key)) or hasattr(packed.get(key), "fit"):
                packed[key] = _plain(packed[key], objects)["object"]
        return packed | {"objects": objects} if objects else packed

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._exactly_one("kernel", "distance", "estimator")
        if self.estimator and self.learner != "svm":
            raise ValueError("an estimator learns by itself, so leave out learner")
        if self.pool and not self.estimator:
            raise ValueError("pool is for an estimator, so leave it out")
        if both := self.params.keys() & self.search.keys():
            raise ValueError(f"{min(both)} is in both params and search, so remove one")
        return self


class DatasetSpec(StudyPart):
    """A catalog `name`, a file at `path`, or a `generator` with its `params`."""

    name: str | None = None
    path: str | None = None
    generator: Literal["gmi_gen", "digit_bags"] | None = None
    params: dict[str, Any] = {}
    domain: str | None = None
    bag_column: str | None = None
    label_column: str | None = None
    ignore: list[str] = []
    positive: Any = None
    regression: bool = False
    tabular: bool = False
    sheet: str | None = None
    encoding: str | None = None
    group_column: str | None = None
    split_column: str | None = None
    keep: list[str] = []
    categorical: list[str] = []
    features: str | None = None
    class_order: list[str | int | float] = []
    split_folder: str | None = None
    cohorts: list["DatasetSpec"] = []  # further test tables, which are read like this one unless they say otherwise
    data: InstanceOf[Dataset] | None = Field(default=None, exclude=True, repr=False)  # from Python

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, given: Any) -> Any:
        if isinstance(given, Dataset):
            return {"name": given.name, "data": given}
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.path or self.generator or not self.name:
            self._exactly_one("path", "generator")
        if self.params and not self.generator:
            raise ValueError("params is for a generator, so leave it out")
        for cohort in self.cohorts:
            if not (cohort.path or cohort.data) or cohort.model_dump(exclude_defaults=True).keys() - _OF_A_COHORT:
                raise ValueError(f"a cohort needs a path, and takes only these keys: {', '.join(sorted(_OF_A_COHORT))}")
        return self


class Protocol(StudyPart):
    outer_folds: int = Field(default=10, ge=2, le=1000)
    inner_folds: int = Field(default=5, ge=2, le=100)
    splits: Literal["folds", "random"] = "folds"
    test_share: Share = 0.2
    preprocess: Literal["train", "all"] = "train"
    zscore: bool | Literal["centre"] = True
    select_by: str | None = None
    shuffle_labels: bool = False
    solver: Literal["fast", "svc"] = "fast"
    seed: int = Field(default=0, ge=0)
    repeats: int = Field(default=1, ge=1, le=1000)
    timeout: float = Field(default=3600, gt=0, le=1e6)
    draw_scheme: Literal[1, 2] = 2  # 1 is the first release's draws and stopping rule
    max_instances: int | None = Field(default=None, ge=1)
    pca: int | None = Field(default=None, ge=1)
    hidden_labels: Share | None = None  # of each training part
    splitter: Any = Field(default=None, exclude=True)  # from Python; a cell's key holds the splits that it made
    inner_splitter: Any = Field(default=None, exclude=True)

    @field_validator("select_by")
    @classmethod
    def _check_select_by(cls, name: str | None) -> str | None:
        if name is not None and name not in _metric_names("search"):
            raise ValueError(f"a search cannot select by '{name}'. Give one of: {', '.join(_metric_names('search'))}")
        return name

    @field_validator("zscore", mode="before")
    @classmethod
    def _check_zscore(cls, given: Any) -> bool | str:
        if not isinstance(given, bool) and given not in ("centre", "center"):
            raise ValueError('give true, false or "centre"')
        return given if isinstance(given, bool) else "centre"

    @field_validator("splitter", "inner_splitter")
    @classmethod
    def _check_splitter(cls, given: Any, info: ValidationInfo) -> Any:
        """A splitter, or a list of (train, validation, test) triples."""
        if given is None or (hasattr(given, "get_n_splits") and not isinstance(given, type)):
            return given
        if isinstance(given, str | dict) or not isinstance(given, Iterable):
            raise ValueError("from Python, give a scikit-learn splitter, such as GroupKFold(5), or (train, test) pairs")
        splits = list(given)
        if splits and all(isinstance(split, Sized) and len(split) == 3 for split in splits):
            if info.field_name == "inner_splitter":
                raise ValueError("give (train, validation, test) triples as splitter, and leave this out")
            return splits
        return check_cv(cast(Any, splits))

    def metric_for(self, task: str) -> str:
        """The name in the registry of the metric that the search selects by."""
        name = self.select_by or ("rmse" if task == "regression" else "accuracy")
        return metrics_for(task).get(name, METRICS[name]).name

    def given(self) -> dict[str, Any]:
        """The keys that were set."""
        return {key: getattr(self, key) for key in self.model_fields_set}

    def for_key(self) -> dict[str, Any]:
        """What a score depends on, beside its seed. A later field counts only off its default, so old keys hold."""
        unused = {"seed", "repeats", "timeout", "draw_scheme"} | ({"test_share"} if self.splits == "folds" else set())
        always = self.model_dump(include=_IN_EVERY_KEY - unused)
        return always | self.model_dump(exclude=_IN_EVERY_KEY | unused, exclude_defaults=True)


_CHECK_SIZES = {"friedman": 0, "best": 1, "worst": 1, "fastest": 1, "pareto_front": None}


class Check(StudyPart):
    test: Literal[
        "friedman",
        "ahead",
        "slightly_ahead",
        "beats",
        "on_a_par",
        "wilcoxon",
        "best",
        "worst",
        "fastest",
        "slower",
        "pareto_front",
    ]
    methods: list[str] = []
    domain: str | None = None
    alpha: Share = 0.05

    @model_validator(mode="after")
    def _check(self) -> Self:
        size = _CHECK_SIZES.get(self.test, 2)
        if size is not None and len(self.methods) != size:
            raise ValueError(f"the test '{self.test}' needs {size} names in methods")
        return self


class Claim(StudyPart):
    statement: str
    checks: list[Check] = Field(min_length=1)
    among: list[str] = []


def _metric_names(use: Use) -> list[str]:
    return [name for name, metric in METRICS.items() if use in metric.used_in]


def _run_metric(name: str) -> str:
    if name not in (known := [*_metric_names("runs"), "train_seconds"]):
        raise ValueError(f"'{name}' is not a metric of a run. Give one of: {', '.join(known)}")
    return name


class Published(StudyPart):
    """Other people's figures, to be shown beside the study's own and never ranked with them."""

    source: str
    metric: str
    scores: dict[str, dict[str, float]]  # by method and dataset

    @model_validator(mode="after")
    def _check(self) -> Self:
        _run_metric(self.metric)
        largest = max((score for own in self.scores.values() for score in own.values()), default=0)
        if self.metric in METRICS and METRICS[self.metric].has_points and largest > 1:
            raise ValueError(f"{largest:g} is over 1. Give shares, as a run does, and not percentages")
        return self


class Study(StudyPart):
    """Datasets, methods and a protocol, under the keys of a study file. `run` takes one, or a plain dict."""

    title: str = ""
    extends: str | None = None
    reuse: list[str] = []
    datasets: list[DatasetSpec] = []
    methods: dict[str, MethodSpec] = {}
    protocol: Protocol = Protocol()
    claims: list[Claim] = []
    published: list[Published] = []
    notes: list[str] = []
    metric: str | None = None  # that reports lead with
    friedman_alpha: Share | None = None
    posthoc: Literal["wilcoxon", "nemenyi", "conover", "sign", "mean-ranks"] | None = None
    plot_against: Literal["bag_size"] | None = None
    n_declared: int = Field(default=0, exclude=True)  # datasets before any were picked; set on loading
    cautions: list[str] = Field(default=[], exclude=True)  # set on loading

    @field_validator("metric")
    @classmethod
    def _check_metric(cls, name: str | None) -> str | None:
        return name and _run_metric(name)

    def copied(self) -> Self:
        """Shares only the bags with this one."""
        specs = [spec for dataset in self.datasets for spec in (dataset, *dataset.cohorts)]
        return deepcopy(self, {id(spec.data): spec.data for spec in specs if spec.data is not None})
