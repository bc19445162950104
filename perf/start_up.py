"""How long the commands take on a small table, which is mostly the time to import libraries. Linux only.

Each figure is CPU time, and also a multiple of the time that Python takes to import pandas and scipy.special, so that
machines can be compared.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROUNDS = 7
YARDSTICK = "import pandas, scipy.special"
COMMANDS = {
    "`gate` on a small table": ["gate", "before.csv", "after.csv", "--metric", "accuracy"],
    "`compare` on a small table": ["compare", "after.csv", "--metric", "accuracy"],
    "`report paper`": ["report", "paper", "--out", "paper.html"],
}


def write_tables(folder: Path) -> None:
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.7, 0.9, (12, 1)) + rng.normal(0.01 * np.arange(4), 0.01, (12, 4))
    names = pd.Index([f"task-{letter}" for letter in "abcdefghijkl"], name="dataset")
    for file in ("before.csv", "after.csv"):
        rerun = scores + rng.normal(0, 0.002, scores.shape)
        pd.DataFrame(rerun.round(4), names, ["knn", "linear", "forest", "boost"]).to_csv(folder / file)


def cpu_seconds(arguments: list[str], folder: Path) -> float:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime


def main(folder: Path) -> None:
    write_tables(folder)
    programs = {f"`{YARDSTICK}`": ["-c", YARDSTICK]}
    programs |= {name: ["-m", "bagbench", *arguments] for name, arguments in COMMANDS.items()}
    # The programs take turns, so that a change in the machine's speed falls on all of them alike.
    rounds = [[cpu_seconds(arguments, folder) for arguments in programs.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(programs, medians, strict=True):
        print(f"| {name} | {seconds:.2f} s | {seconds / medians[0]:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
