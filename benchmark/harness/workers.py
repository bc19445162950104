"""Worker processes of our own, so that a method that hangs or crashes costs one process and no other work.

A Dask task uses them too. That rules out multiprocessing and loky: Dask's workers may not have such children.
"""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from subprocess import PIPE, Popen, TimeoutExpired
from typing import Any, NamedTuple

FLUSH_SECONDS = 0.25
COMPILING = True  # a message that may come before a worker's first, which is the name of its machine
_THREADS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _THREADS} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    # glibc would hand each large array back to the system, and fault its pages in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 28),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 29),
}


@dataclass
class UnitReport:
    outcomes: list[Any] = field(default_factory=list)
    failure: str | None = None
    crashed: bool = False
    seconds: float = 0.0
    machine: str = ""
    peak_bytes: int = 0


class Ending(NamedTuple):
    """A worker's last word on a unit."""

    failure: str | None
    peak_bytes: int
    ran_out: bool  # of memory, which may be an earlier method's doing
    is_spent: bool  # it holds so much memory that the next unit should have a new process


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", f"{__package__}.worker_main", str(os.getpid())]
        # The worker's guard reads from this pipe, and so learns at once if this process is killed.
        guards_end, self._lifeline = os.pipe()
        handed_on = [guards_end] if hasattr(os, "fork") else []
        self.process: Any = Popen(
            [*command, *map(str, handed_on)],
            pass_fds=handed_on,
            stdin=PIPE,
            stdout=PIPE,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )
        os.close(guards_end)
        self._stopping = threading.Lock()
        self.messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        self.machine: str | None = None

    def _listen(self) -> None:
        with suppress(Exception), self.process.stdout as pipe:
            while True:
                self.messages.put(pickle.load(pipe))
        self.messages.put(None)

    def stop(self) -> int:
        if not self._stopping.acquire(blocking=False):
            return self.process.wait()
        os.close(self._lifeline)
        with suppress(OSError, AttributeError):
            os.killpg(self.process.pid, signal.SIGKILL)  # with any processes that a method started
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait()


class WorkerPool:
    """The processes of one run. Any thread may call `perform`, and gets a process to itself."""

    def __init__(self) -> None:
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._alive: set[_Worker] = set()
        self._is_closed = False
        self.is_compiling = False

    def perform(self, unit: bytes, timeout: float) -> UnitReport:
        """Run a pickled unit. Each of its steps has `timeout` seconds."""
        worker = self._worker()
        report, start = UnitReport(machine=worker.machine or ""), time.perf_counter()
        with suppress(OSError, ValueError):  # a dead worker shows below, as the end of its messages
            pickle.dump(unit, worker.process.stdin)
            worker.process.stdin.flush()
        try:
            self._collect(worker, report, timeout)
        except queue.Empty:
            self._stop(worker)
            report.failure = (
                f"A step ran past the timeout of {timeout:g} s. Raise `timeout` under [protocol] if it needs longer."
            )
        report.seconds = time.perf_counter() - start
        return report

    def _worker(self) -> _Worker:
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        worker = _Worker()
        self._alive.add(worker)
        if self._is_closed:
            self._stop(worker)
        if (message := worker.messages.get()) is COMPILING:  # which no timeout should count
            self.is_compiling = True
            message = worker.messages.get()
            self.is_compiling = False
        worker.machine = message
        return worker

    def _collect(self, worker: _Worker, report: UnitReport, timeout: float) -> None:
        while message := worker.machine and worker.messages.get(timeout=timeout + FLUSH_SECONDS):
            outcomes, ending = message
            report.outcomes += outcomes
            if ending:
                report.failure, report.peak_bytes, report.crashed = ending.failure, ending.peak_bytes, ending.ran_out
                if ending.is_spent or ending.ran_out:
                    self._stop(worker)
                else:
                    self._idle.put(worker)
                return
        with suppress(TimeoutExpired):
            worker.process.wait(2)
        status = self._stop(worker)
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        report.failure, report.crashed = f"The method's process crashed ({how}).", True

    def _stop(self, worker: _Worker) -> int:
        self._alive.discard(worker)
        return worker.stop()

    def close(self) -> None:
        self._is_closed = True
        for worker in list(self._alive):
            self._stop(worker)
