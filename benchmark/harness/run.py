"""A study and its run folder: what is there, what is left, and the loop that does it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from ...data.files import InputError, counted, listing, write_file
from ...data.files.run_format import UNFINISHED_FILE
from ..scoring import metrics_for
from ..study import Method, Protocol, Study
from ..study.draws import digest
from ..study.loading import SHIPPED_RUNS
from ..study.methods import EstimatorMethod, KernelMethod
from .cells import Cell
from .driver import Driver, OnProgress
from .executors import Cluster, Executor, Local
from .export import OUTPUTS, export
from .forecast import long_run_warning
from .inputs import Input
from .saved_study import save_study
from .splits import has_shared_groups, make_splits
from .store import STORE_NAME, Store
from .study_inputs import load_inputs


class Run:
    """Making one loads and checks every dataset, and computes nothing."""

    def __init__(self, study: Study, folder: Path) -> None:
        self.study, self.folder = study, folder
        self._check_folders()
        if study.protocol.draw_scheme == 1 or self._continues_first_release():
            study = self.study = _with_first_draws(study)
        self.inputs = load_inputs(study)
        methods = [Method.of(name, spec, study.protocol.draw_scheme) for name, spec in study.methods.items()]
        self.cells: list[Cell] = []
        self.cautions = [*study.cautions, *(line for data in self.inputs for line in data.cautions)]
        for data in self.inputs:
            _check_task(data, study, methods)
            cells, cautions = cells_of(data, methods, study.protocol)
            self.cells += cells
            self.cautions += cautions
        self.cautions += _of_one_class_folds(self.cells)
        self._leave_out([method for method in methods if method.missing_module])

    def _leave_out(self, unrunnable: list[Method]) -> None:
        """Unless their results are there to be reused."""
        if not unrunnable:
            return
        wanted = {cell.method.name for cell, state in self.look_up().items() if state == "to do"}
        for method in (method for method in unrunnable if method.name in wanted):
            cause = f"{method.name} needs {method.missing_module}. Install bagbench with its extra `deep`."
            if len(self.study.methods) == 1:
                raise InputError(cause)
            self.study = self.study.copied()
            del self.study.methods[method.name]
            self.cells = [cell for cell in self.cells if cell.method.name != method.name]
            self.cautions.append(f"Left out: {cause}")

    def _check_folders(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder}: is a file. Give --out a folder.")
        for name in () if (self.folder / STORE_NAME).exists() else (*OUTPUTS, "report.html"):
            if (self.folder / name).exists():
                raise InputError(
                    f"{self.folder / name}: is not from a run, and would be lost. Give --out another folder."
                )
        for other in self.study.reuse:
            if not (Path(other) / STORE_NAME).is_file():
                raise InputError(f"reuse: {other} holds no {STORE_NAME}. Name a run folder, 'paper' or 'classic'.")

    def _continues_first_release(self) -> bool:
        """Whether it began this folder, or all those to reuse. A study that names its scheme is obeyed."""

        def is_its(folder: Path) -> bool:
            with closing(Store(folder, writable=False)) as store:
                return store.version == 1

        if "draw_scheme" in self.study.protocol.model_fields_set:
            return False
        return is_its(self.folder) or (bool(self.study.reuse) and all(map(is_its, map(Path, self.study.reuse))))

    def look_up(self) -> dict[Cell, str]:
        """Fill in the cells that are already computed. Says for each cell: cached, reused or to do."""
        status = dict.fromkeys(self.cells, "to do")
        for folder in [self.folder, *map(Path, self.study.reuse)]:
            with closing(Store(folder, writable=False)) as store:
                for cell in self.cells:
                    if status[cell] == "to do" and (result := store.cell(cell.key)) and cell.fits(result):
                        status[cell] = "cached" if folder is self.folder else "reused"
                        source = "the reference run" if folder in SHIPPED_RUNS.values() else folder.resolve().name
                        extra = {} if folder is self.folder else {"reused_from": source}
                        cell.result = replace(result, record=result.record | extra)
        return status

    def plan_lines(self, by_method: bool = False) -> list[str]:
        """What is cached and what is left, and what the user should know first."""
        status = self.look_up()
        size = f"{counted(len(self.study.methods), 'method')} on {counted(len(self.inputs), 'dataset')}"
        lines = [f"The study runs {size}. Results: {_tally(status.values())}."]
        if by_method:
            lines += [_method_line(method, status) for method in self.study.methods]
        own_files = [data.facts for data in self.inputs if data.facts["source"]]
        lines += [f"Read {facts['source']}: {' '.join(facts['notes'])}" for facts in own_files]
        if self.study.reuse and set(status.values()) == {"to do"}:
            lines.append("Nothing could be reused, because that needs the same data, method, protocol, draws and seed.")
        warning = long_run_warning(cell for cell, state in status.items() if state == "to do")
        return lines + [f"Caution: {line}" for line in (*self.cautions, warning) if line]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this while executing. The system releases the lock if the process dies."""
        lock = FileLock(self.folder / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{self.folder}: another run is using it. Wait for that, or give --out another folder."
            ) from None
        except OSError as error:
            raise InputError(
                f"{self.folder}: cannot be written ({error.strerror}). Give --out another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def execute(
        self, jobs: int | None = None, scheduler: str | None = None, on_progress: OnProgress | None = None
    ) -> None:
        """Compute the open cells, then write the run's tables and manifest."""
        self.execute_on(lambda: Cluster(scheduler) if scheduler else Local(jobs), on_progress)

    def execute_on(self, start_executor: Callable[[], Executor], on_progress: OnProgress | None = None) -> None:
        with closing(Store(self.folder, writable=True)) as store:
            for cell, status in self.look_up().items():
                if status == "reused" and cell.result:
                    store.put_cell(cell.key, cell.result)
            store.commit()
            # Datasets with the same bags and labels have one key, and are computed once.
            distinct = {cell.key: cell for cell in self.cells if cell.is_open}
            if distinct:
                with closing(start_executor()) as executor:
                    write_file(self.folder / UNFINISHED_FILE, "This run has not finished. Its command resumes it.\n")
                    Driver(distinct.values(), executor, store).work(on_progress)
                store.compact()
            for cell in self.cells:
                twin = distinct.get(cell.key, cell)
                cell.result, cell.failure = twin.result, twin.failure
            export(self.study, self.cells, self.cautions, store.invocations(), self.folder)
            save_study(self.study, self.cells, self.folder)
        (self.folder / UNFINISHED_FILE).unlink(missing_ok=True)


def cells_of(data: Input, methods: list[Method], protocol: Protocol) -> tuple[list[Cell], list[str]]:
    """Seed by seed; and what to say about their splits."""
    training = data.trained_on or data
    methods = [method.on(training.name, data.classes) for method in methods]
    for method in (method for method in methods if method.classes):
        try:
            method.check()
        except InputError as error:
            raise InputError(f"methods.{method.name}, on {data.source}: {error}") from None
    # Workers get the splits themselves, and could not import a splitter that a notebook defines.
    for_workers = protocol.model_copy(update={"splitter": None, "inner_splitter": None})
    if data.trained_on:
        for_workers.preprocess = "train"  # nothing may see an outside cohort
    has_splitter = protocol.splitter is not None or protocol.inner_splitter is not None
    cells, cautions = [], []
    for seed in range(protocol.seed, protocol.seed + protocol.repeats):
        made = make_splits(data, protocol, seed)
        data.facts.update(outer_splits=made.outer_text, inner_splits=made.inner_text)
        if made.part_name:
            data.facts.update(part_name=made.part_name, parts=[split.name for split in made.splits])
        cautions = cautions or list(made.cautions)
        arrays = [own.tolist() for s in made.splits for own in (s.train, s.test, s.inner)] if has_splitter else None
        splits_digest = digest(arrays) if arrays else ""
        if protocol.shuffle_labels and has_shared_groups(training.groups):
            splits_digest += (
                " shuffled by group"  # the releases shuffled single bags, and their cells are for those labels
            )
        cells += [Cell(data, method, for_workers, seed, made.splits, splits_digest) for method in methods]
    return cells, cautions


def _of_one_class_folds(cells: list[Cell]) -> list[str]:
    firsts = {cell.data.name: cell for cell in reversed(cells) if cell.data.classes}
    counts = {name: sum(len(set(own.targets[own.test])) == 1 for own in cell.splits) for name, cell in firsts.items()}
    return [
        f"In {name}, {count} of {len(firsts[name].splits)} test parts hold one class, so roc_auc and pr_auc leave them "
        "out. pooled_roc_auc takes all the bags."
        for name, count in counts.items()
        if count
    ]


def _method_line(method: str, status: dict[Cell, str]) -> str:
    own = {cell: state for cell, state in status.items() if cell.method.name == method}
    left = dict.fromkeys(cell.data.name for cell, state in own.items() if state == "to do")
    return f"  {method}: {_tally(own.values())}" + (f" ({listing(left, 5)})" if left else "")


def _tally(states: Iterable[str]) -> str:
    counts = Counter(states)
    return ", ".join(f"{counts[state]} {state}" for state in ("cached", "reused", "to do"))


def _with_first_draws(study: Study) -> Study:
    study = study.copied()
    study.protocol.draw_scheme = 1
    study.cautions.append(
        "This run draws its parameters to try in the older way (draw_scheme = 1). "
        "Datasets with the same bags try the same ones, a method's name changes them,"
        " and per_decade is not applied. To get the current way, use a new folder and reuse no such run."
    )
    for space in (space for spec in study.methods.values() for space in spec.search.values()):
        space.per_decade = None
    return study


def _check_task(data: Input, study: Study, methods: list[Method]) -> None:
    is_regression, metric = data.task == "regression", study.protocol.select_by
    if metric and metric not in (criteria := metrics_for(data.task, "search")):
        raise InputError(
            f"protocol.select_by: '{metric}' does not suit {data.name}, a {data.task} task. Choose from: "
            f"{listing(criteria)}."
        )
    if study.metric and study.metric not in (known := [*metrics_for(data.task), "train_seconds"]):
        raise InputError(
            f"metric: '{study.metric}' does not suit {data.name}, a {data.task} task. Give one of: {listing(known)}."
        )
    if "quadratic_kappa" in (metric, study.metric) and not data.facts.get("is_ordered"):
        raise InputError(
            f"quadratic_kappa needs three or more classes in an order, and {data.name} does not have them. "
            "List its labels "
            "from the lowest to the highest as the dataset's class_order, or choose kappa."
        )
    for method in methods:
        if is_regression and isinstance(method, EstimatorMethod) and method.baseline:
            raise InputError(f"methods.{method.name}: is a classifier, and {data.name} is for regression. Remove it.")
        if isinstance(method, KernelMethod) and method.is_regressor != is_regression:
            cure = (
                'learner = "svr", "ridge" or "huber"'
                if is_regression
                else "a classifier, or regression = true on the dataset"
            )
            raise InputError(f"methods.{method.name}: '{method.spec.learner}' does not suit {data.name}. Give {cure}.")
