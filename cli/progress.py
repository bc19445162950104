"""A progress bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

_LOG_EVERY_SECONDS = 20


@contextmanager
def progress_display() -> Iterator[Callable[[float, int], None]]:
    console, start = Console(stderr=True), time.monotonic()
    logged = start
    with Progress(
        BarColumn(), TextColumn("{task.description}"), console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=1)

        def show(done: float, workers: int) -> None:
            nonlocal logged
            elapsed = time.monotonic() - start
            left = f"about {timedelta(seconds=round(elapsed * (1 - done) / done))}" if done > 0.002 else "unknown time"
            text = (
                f"{done:.0%} done in {timedelta(seconds=round(elapsed))}, {left} remaining"
                + ", waiting for workers" * (not workers)
            )
            bar.update(task, completed=done, description=text)
            if not console.is_terminal and time.monotonic() > logged + _LOG_EVERY_SECONDS:
                logged = time.monotonic()
                print(text, file=sys.stderr, flush=True)

        yield show
