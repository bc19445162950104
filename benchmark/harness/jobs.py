"""A job is one method on one view of some bags, for all the problems that can share its kernel.

It moves through pair values (where one matrix serves all candidates), the search, and the refits. Timing
runs beside them. The job cuts what is left into units, and folds their outcomes into the store.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, islice
from typing import Any

import numpy as np

from ..kernels._base import mirrored
from ..study.methods import digest
from .cells import REVISION, Cell, Progress
from .store import Store, pack, unpack
from .units import Failure, Phase, Unit, View
from .workers import Report

# The deadline bounds what a kill can lose. Many workers need finer units, though those share less.
_DEADLINE_SECONDS, _FINE_DEADLINE_SECONDS, _FINE_ABOVE_WORKERS = 30, 6, 8
_PLANNED_SHARE = 0.4  # of the deadline, by the rough estimates below
_GRAM_ENTRIES_AT_ONCE = 1 << 25
Step = tuple[int, int]


def make_jobs(cells: Iterable[Cell], store: Store) -> list["Job"]:
    """The costliest first, so that the run ends on small units."""
    shared: dict[str, list[tuple[Cell, int]]] = defaultdict(list)
    for cell in cells:
        stored = (store.work(cell.progress_key(fold)) for fold in range(len(cell.splits)))
        cell.progress = [Progress(**json.loads(value or "{}")) for value in stored]
        for fold in range(len(cell.splits)):
            # Estimators share nothing, and apart a crash costs one cell.
            own = cell.key if cell.method.spec.estimator else cell.method.fingerprint
            shared[digest(REVISION, _view(cell, fold).key, own, cell.seed, cell.protocol.zscore)].append((cell, fold))
    return sorted((Job(key, problems, store) for key, problems in shared.items()), key=lambda job: -job.cost_left())


def _view(cell: Cell, fold: int) -> View:
    known = None if cell.protocol.preprocess == "all" else cell.splits[fold].train
    key = digest(cell.data.facts["bags_hash"], cell.data.facts["tabular"], known is None or known.tobytes().hex())
    return View(key, cell.data.bags, known, cell.data.facts["tabular"])


class Job:
    def __init__(self, key: str, problems: list[tuple[Cell, int]], store: Store) -> None:
        self.key, self.problems, self.store = key, problems, store
        self.first = problems[0][0]
        self.view = _view(*problems[0])
        self.progress = [cell.progress[fold] for cell, fold in problems]
        self.running: dict[Phase, set[Step]] = defaultdict(set)
        self.crashes = 0
        self._steps_in_time: dict[tuple[Phase, int], int] = {}  # of candidates that ran past a deadline
        self._pairs: np.ndarray | None = None
        sizes = self.view.bags.sizes if self.view.known is None else self.view.bags.sizes[self.view.known]
        self.n_bags, instance_pairs = len(sizes), float(sizes.sum()) ** 2 / 2
        self.shares_pairs = self.first.method.shares_pairs()
        self.pair_cost = self.n_bags**2 * 2e-5 + instance_pairs * 2e-7 if self.shares_pairs else 0.0
        self.gram_cost = self.n_bags**2 * 1e-8 + (0 if self.shares_pairs else instance_pairs * 3e-9)
        self.trial_cost = 2e-4 + self.n_bags**2 * 4e-9
        n_strips = math.ceil(self.pair_cost / 4)
        bounds = sorted({round(self.n_bags * math.sqrt(i / max(1, n_strips))) for i in range(n_strips + 1)})
        self.strips = list(zip(bounds, bounds[1:], strict=False))
        self.strips_left = [strip for strip in self.strips if store.work(self._strip_key(strip)) is None]
        candidates = self.first.candidates
        # Small C first: those fits are cheap, and the scores they set let the costly ones be pruned.
        self.order = sorted(range(len(candidates)), key=lambda number: _c_of(candidates[number]))
        for progress in self.progress if len(candidates) == 1 else ():
            progress.tried, progress.winner = [0], 0

    def _strip_key(self, strip: Step) -> str:
        return f"{self.key}/{strip[0]}-{strip[1]}"

    def _open(self) -> list[int]:
        return [index for index, (cell, _) in enumerate(self.problems) if cell.is_open]

    def _untimed(self) -> list[int]:
        return [p for p in self._open() if self.problems[p][1] == 0 and self.progress[p].kernel_seconds is None]

    def cost_left(self) -> float:
        """Rough seconds: for the order of jobs, the size of units and the progress bar."""
        unfitted = [self.progress[p] for p in self._open() if self.progress[p].refit is None]
        cost = (self.pair_cost + self.gram_cost) * bool(self._untimed())
        if unfitted:
            trials = sum(len(self.order) - len(progress.tried) for progress in unfitted)
            cost += self.pair_cost * len(self.strips_left) / max(1, len(self.strips))
            cost += (trials + 5 * len(unfitted)) * (self.trial_cost + self.gram_cost / len(self.problems))
        return cost

    def timing_unit(self) -> Unit | None:
        if not self.running["timing"] and (untimed := self._untimed()):
            progress = self.progress[untimed[0]]
            if self.shares_pairs or (len(progress.tried) == len(self.order) and progress.winner is not None):
                return self._unit("timing", [(0 if self.shares_pairs else progress.winner or 0, untimed[0])])
        return None

    def next_unit(self, workers: int) -> Unit | None:
        if unit := self.timing_unit():
            return unit
        deadline = _FINE_DEADLINE_SECONDS if workers > _FINE_ABOVE_WORKERS else _DEADLINE_SECONDS
        unfitted = [p for p in self._open() if self.progress[p].refit is None]
        if not unfitted:
            return None
        if self.strips_left:
            return self._unit("pairs", [s for s in self.strips_left if s not in self.running["pairs"]][:1])
        if any(len(self.progress[p].tried) < len(self.order) for p in unfitted):
            tried = {p: set(self.progress[p].tried) for p in unfitted}
            steps = ((number, p) for number in self.order for p in unfitted if number not in tried[p])
            return self._some(steps, "search", self.gram_cost + self.trial_cost * len(unfitted), deadline)
        steps = sorted((self.progress[p].winner or 0, p) for p in unfitted)
        return self._some(steps, "refit", 4 * self.gram_cost + 40 * self.trial_cost, deadline)

    def _some(self, steps: Iterable[Step], phase: Phase, cost_each: float, deadline: float) -> Unit | None:
        """The waiting steps of as many candidates as make a unit."""
        count = max(1, min(int(_PLANNED_SHARE * deadline / cost_each), _GRAM_ENTRIES_AT_ONCE // self.n_bags**2, 32))
        waiting = groupby((step for step in steps if step not in self.running[phase]), lambda step: step[0])
        chosen = [step for _, group in islice(waiting, count) for step in group]
        if chosen and deadline == _FINE_DEADLINE_SECONDS:
            chosen = chosen[: self._steps_in_time.get((phase, chosen[0][0]))]
        return self._unit(phase, chosen, deadline)

    def _unit(self, phase: Phase, steps: list[Step], deadline: float = _DEADLINE_SECONDS) -> Unit | None:
        if not steps:
            return None
        self.running[phase].update(steps)
        cell = self.first
        used = set() if phase == "pairs" else {problem for _, problem in steps}
        splits = {p: self.problems[p][0].splits[self.problems[p][1]] for p in used}
        standings = {p: self.progress[p].standing for p in used}
        pairs = self._pair_values() if self.shares_pairs and phase in ("search", "refit") else None
        metric = cell.protocol.select_by or ("rmse" if cell.data.task == "regression" else "accuracy")
        return Unit(
            phase,
            steps,
            self.view,
            cell.method,
            cell.protocol,
            metric,
            cell.seed,
            cell.candidates,
            splits,
            standings,
            pairs,
            deadline,
        )

    def _pair_values(self) -> np.ndarray:
        if self._pairs is None:
            lower = np.zeros((self.n_bags, self.n_bags))
            for start, stop in self.strips:
                lower[start:stop, :stop] = unpack(self.store.work(self._strip_key((start, stop))) or b"")["values"]
            self._pairs = mirrored(lower)
        return self._pairs

    def absorb(self, unit: Unit, report: Report) -> None:
        """Steps without an outcome go back to waiting."""
        self.running[unit.phase] -= set(unit.steps)
        self.store.put_unit(self.key, self.first.data.name, unit.method.name, unit.phase, report.seconds)
        changed: set[int] = set()
        for step, outcome in zip(unit.steps, report.outcomes, strict=False):
            if isinstance(outcome, Failure):
                self._fail([step[1]], outcome.cause)
            elif unit.phase == "pairs":
                self.store.put_work(self._strip_key(step), pack(values=outcome))
                self.strips_left.remove(step)
            else:
                for problem in self._untimed() if unit.phase == "timing" else [step[1]]:
                    self._record(unit.phase, step[0], problem, outcome, report.machine)
                    changed.add(problem)
        if 0 < (done := len(report.outcomes)) < len(unit.steps) and unit.steps[done][0] == unit.steps[0][0]:
            self._steps_in_time[unit.phase, unit.steps[0][0]] = done
        self.crashes += report.crashed
        # One crash may be the machine's doing, so the work gets a second try.
        if report.failure and (not report.crashed or self.crashes > 1):
            self._fail(self._open(), report.failure)
        self._save(changed)

    def _record(self, phase: Phase, number: int, problem: int, outcome: Any, machine: str) -> None:
        progress = self.progress[problem]
        if phase == "search":
            progress.tried.append(number)
            progress.inner_fits += outcome.fits
            progress.inner_unconverged += outcome.unconverged
            if outcome.score is not None and (outcome.score, -number) > (progress.standing or (-math.inf, 0)):
                progress.winner, progress.inner_score = number, outcome.score
            if len(progress.tried) == len(self.order) and progress.winner is None:
                self._fail([problem], "No candidate has a solution on these labels. Search smaller values of nu.")
            return
        progress.machines = sorted({*progress.machines, machine})
        if phase == "refit":
            progress.refit = outcome
        else:
            progress.kernel_seconds = outcome

    def _fail(self, problems: list[int], cause: str) -> None:
        for cell, _ in map(self.problems.__getitem__, problems):
            if cell.is_open:
                cell.failure = cause
                self.store.put_failure(cell.key, cause)

    def _save(self, changed: set[int]) -> None:
        touched = [self.problems[problem] for problem in changed if self.problems[problem][0].is_open]
        for cell, fold in touched:
            self.store.put_work(cell.progress_key(fold), cell.progress[fold].to_bytes())
        for cell in {cell for cell, _ in touched}:
            if result := cell.assemble():
                cell.result = result
                self.store.put_cell(cell.key, result)
        if self.strips and all(self.progress[problem].refit for problem in self._open()):
            self._pairs = None
            if all(progress.refit for progress in self.progress):  # a failed cell's next try can use them
                self.store.drop_work(self.key)


def _c_of(candidate: dict[str, Any]) -> float:
    value = candidate.get("C")
    return value if isinstance(value, int | float) else 0
