"""How busy a run's measured units would keep many workers. The default run is the reference."""

import heapq
import sys
from collections import Counter
from pathlib import Path

from bagbench.benchmark.harness.store import Store
from bagbench.benchmark.study.loading import REFERENCE

Unit = tuple[str, str, float]  # job, phase, seconds
_WAITS_FOR = {"pairs": (), "search": ("pairs",), "refit": ("pairs", "search"), "timing": ("search",)}


def makespan(units: list[Unit], workers: int) -> float:
    """Replays the driver: a free worker takes the first unit whose job has finished its earlier phases."""
    unfinished = Counter((job, phase) for job, phase, _ in units)
    has_pairs = {job for job, phase, _ in units if phase == "pairs"}  # those are timed at once
    first_seen = {job: index for index, (job, _, _) in reversed(list(enumerate(units)))}
    waiting, running, now = sorted(units, key=lambda unit: first_seen[unit[0]]), [], 0.0
    while waiting or running:
        for unit in list(waiting):
            job, phase, seconds = unit
            is_ready = (phase == "timing" and job in has_pairs) or not any(
                unfinished[job, p] for p in _WAITS_FOR[phase]
            )
            if is_ready and len(running) < workers:
                waiting.remove(unit)
                heapq.heappush(running, (now + seconds, job, phase))
        now, job, phase = heapq.heappop(running)
        unfinished[job, phase] -= 1
    return now


if __name__ == "__main__":
    measured = Store(Path(sys.argv[1]) if sys.argv[1:] else REFERENCE, writable=False).units()
    units = [(job, phase, seconds) for job, _, _, phase, seconds in measured]
    total = sum(seconds for _, _, seconds in units)
    print(f"{len(units)} units, {total:.0f} s in all, the longest {max(seconds for _, _, seconds in units):.0f} s")
    for workers in (2, 10, 50):
        span = makespan(units, workers)
        print(f"{workers} workers: {span:.0f} s, {total / workers / span:.0%} busy")
