"""Running a study from Python. This is the one part of the benchmark that calls the analysis and the reports."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.files import InputError, listing, say, unguarded
from ..data.files.run_format import PREDICTIONS_FILE, RESULTS_FILE
from .harness import Run
from .harness.cells import Cell
from .harness.final_fit import fit_on_all, fit_validated
from .harness.inputs import load_dataset
from .harness.saved_study import chosen_name
from .models import Model
from .progress import progress_display
from .study import Method, Study, load_study

if TYPE_CHECKING:
    import pandas as pd

    from ..analysis import Comparison
    from ..reports import Report

_NAMES = ("dataset", "method", "domain", "family", "bag", "group", "part")


@dataclass(frozen=True)
class RunResult:
    """What `run` returns. In a notebook it shows its report."""

    folder: Path
    failures: list[str]  # a line for each method and cause
    has_scores: bool
    study: Study = field(repr=False)

    def fit(self, method: str | None = None, dataset: str | None = None, all_bags: bool = True) -> Model:
        """Tune and train a method on all of a dataset's bags, and return it as a scikit-learn estimator."""
        datasets, protocol = {str(spec.name): spec for spec in self.study.datasets}, self.study.protocol
        name = chosen_name("method", method, list(self.study.methods))
        spec = datasets[chosen_name("dataset", dataset, list(datasets))]
        chosen = Method.of(name, self.study.methods[name], protocol.draw_scheme)
        setting = chosen, spec, load_dataset(spec), protocol
        fitted = fit_on_all(*setting) if all_bags else fit_validated(*setting, self.folder)
        for caution in fitted.cautions:
            warnings.warn(caution, stacklevel=2)
        fitted.model.training_ = fitted.training
        return fitted.model

    def _table(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        as_text = dict.fromkeys(_NAMES, unguarded)
        return pd.read_csv(self.folder / name, converters=as_text, keep_default_na=False, na_values=[""])

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """A DataFrame with a row for each dataset and method."""
        return self._table(RESULTS_FILE)

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """A DataFrame with a row for each held-out bag."""
        return self._table(PREDICTIONS_FILE)

    @cached_property
    def folds(self) -> "pd.DataFrame":
        """A DataFrame with a row for each outer fold, which has the parameters that won."""
        return self._table("folds.csv")

    @cached_property
    def comparison(self) -> "Comparison":
        """The ranks and tests of the run's scores."""
        from ..analysis import compare

        try:
            return compare(self.folder)
        except InputError:  # failures left no dataset complete
            return compare(self.folder, missing="worst")

    @cached_property
    def report(self) -> "Report":
        """The run's page, with its figures and exports."""
        from ..reports import Report

        return Report(self.comparison)

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.has_scores else None


def run(
    study: str | PathLike[str] | Mapping[str, Any] | Study,
    out: str | PathLike[str],
    *,
    datasets: Any = None,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    reuse: Sequence[str | PathLike[str]] = (),
    progress: bool = True,
    **protocol: Any,
) -> RunResult:
    """Run a study in the folder `out`, or resume it there, and write its results and report.

    `study` is a built-in name, a TOML file, a dict with that file's keys, or a `Study`. In a dict or a `Study`, a
    dataset may be a `Dataset`, an `(X, y)` pair or a DataFrame, and a method's code may be a Python object.

    `datasets` replaces the study's datasets. It is a list of datasets or their names, or a dict of datasets by name.
    `methods` is a list of names to keep, or a dict of new methods. Any other keyword replaces a key of the protocol,
    such as `seed`.
    """
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise InputError(f"jobs is {jobs!r}. Give a whole number of 1 or more, or None for one on each core.")
    work = Run(load_study(study, datasets, methods, reuse, **protocol), Path(out))
    with work.locked():
        if progress:
            say(*work.plan_lines(), is_aside=True)
        with progress_display(progress) as show:
            work.execute(jobs, scheduler, show)
        result = RunResult(work.folder, _failures(work.cells), any(cell.result for cell in work.cells), work.study)
        if result.has_scores:
            result.report.save(work.folder / "report.html")
        else:
            (work.folder / "report.html").unlink(missing_ok=True)
    for line in [*result.failures, *(_unconverged(work.cells) if progress else ())]:
        say(line, is_aside=True)
    return result


def _failures(cells: list[Cell]) -> list[str]:
    datasets = defaultdict(list)
    for cell in cells:
        if cell.failure:
            datasets[cell.method.name, cell.failure].append(cell.data.name)
    return [
        f"Failed: {method} on {listing(dict.fromkeys(own), 4)}: {cause}" for (method, cause), own in datasets.items()
    ]


def _unconverged(cells: list[Cell]) -> list[str]:
    folds = [fold for cell in cells if cell.result for fold in cell.result.record["folds"]]
    inner, outer = sum(fold["inner_unconverged"] for fold in folds), sum(not fold["converged"] for fold in folds)
    return (
        [
            "Some fits stopped at the solver's limit before they converged: "
            f"{inner} inner and {outer} outer fits (see folds.csv)."
        ]
        if inner or outer
        else []
    )
