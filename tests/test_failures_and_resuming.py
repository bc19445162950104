"""Real processes: kills, hangs, crashes, two runs at once, and a cluster."""

import os
import signal
import subprocess
import sys
import time

import pytest
from bagbench.benchmark.harness.store import Store
from conftest import BAGBENCH, NSK_METHOD, SMALL_STUDY, predictions_of, results_of, run_study, write

METHODS = """
import itertools, os, pathlib, time
import numpy as np
from helper import SCALE

def fine(a, b):
    return SCALE * np.linalg.norm(a.mean(axis=0) - b.mean(axis=0))

def raises(a, b):
    print("noise on standard output")
    return 1 / 0

def hangs(a, b):
    time.sleep(600)

def crashes(a, b):
    os.abort()

calls = itertools.count()

def waits(a, b):
    if next(calls) < 3000:  # lets some units finish first
        return fine(a, b)
    gate = pathlib.Path(os.environ.get("TEST_GATE", "/absent"))
    if gate.exists():
        gate.with_suffix(".reached").write_text(str(os.getppid()))
    while gate.exists():
        time.sleep(0.05)
    return fine(a, b)
"""


def method(name):
    return NSK_METHOD.replace("methods.NSK", f"methods.{name}").replace(
        'kernel = "NSK"', f'distance = "mine.py:{name}"'
    )


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "mine.py", METHODS)
    write(tmp_path / "helper.py", "SCALE = 1\n")
    return tmp_path


def wait_for(path):
    deadline = time.monotonic() + 200
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_bad_method_costs_only_its_own_cells(folder, cli):
    text = (
        SMALL_STUDY + 'timeout = 2\npreprocess = "all"\n' + "".join(map(method, ["fine", "raises", "hangs", "crashes"]))
    )
    status, _, error = cli(
        "run", write(folder / "s.toml", text), "--out", folder / "run", "--datasets", "one", "--jobs", 2
    )
    results = results_of(folder / "run").loc["one"]
    assert status == 1 and results.accuracy["fine"] > 0.7 and (folder / "run" / "report.html").exists()
    assert "ZeroDivisionError" in error and "mine.py, line" in results.failure["raises"]
    assert "timeout" in results.failure["hangs"] and "crashed" in results.failure["crashes"]


def test_editing_code_that_a_method_imports_reruns_that_method(folder, cli):
    run_study(folder, SMALL_STUDY + NSK_METHOD + method("fine"))
    write(folder / "helper.py", "SCALE = 2\n")
    _, out, _ = cli("run", folder / "study.toml", "--out", folder / "run", "--dry-run")
    assert "NSK: 2 cached, 0 reused, 0 to do" in out and "fine: 0 cached, 0 reused, 2 to do" in out


@pytest.mark.parametrize("how", [pytest.param(signal.SIGINT, marks=pytest.mark.slow), signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_same_scores(folder, cli, how):
    text = SMALL_STUDY + NSK_METHOD.replace("draws = 6", "draws = 80") + method("waits")
    unbroken = predictions_of(run_study(folder, text, out="unbroken").folder)
    gate, command = (
        write(folder / "gate", ""),
        ["run", str(folder / "study.toml"), "--out", str(folder / "run"), "--jobs", "1"],
    )
    process = subprocess.Popen(
        [*BAGBENCH, *command],
        env=os.environ | {"TEST_GATE": str(gate)},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    )
    try:
        wait_for(folder / "gate.reached")
        status, _, error = cli(*command)
        assert status == 2 and "another run is using it" in error
    finally:
        process.send_signal(how)
    assert "Traceback" not in process.communicate(timeout=60)[1]  # returns once the worker has gone too
    assert cli("compare", folder / "run")[0] == 2 and Store(folder / "run", writable=False).units()
    assert cli(*command)[0] == 0 and predictions_of(folder / "run").equals(unbroken)


@pytest.mark.slow
def test_a_cluster_gives_the_local_scores_though_a_worker_dies_and_files_are_not_shared(folder, monkeypatch):
    from distributed import LocalCluster

    text = SMALL_STUDY + NSK_METHOD + method("waits")
    local = predictions_of(run_study(folder, text, out="local").folder)
    gate = write(folder / "gate", "")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        start_worker = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--nthreads",
            "1",
        ]
        start_worker += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        command = ["run", folder / "study.toml", "--out", folder / "run", "--scheduler", cluster.scheduler_address]
        processes = [subprocess.Popen([*BAGBENCH, *command])]
        try:
            wait_for(folder / "run" / "UNFINISHED")
            for name in ("mine.py", "helper.py"):
                (folder / name).unlink()
            processes += [
                subprocess.Popen(start_worker, env=os.environ | {"TEST_GATE": str(gate)}, cwd="/") for _ in range(2)
            ]
            wait_for(folder / "gate.reached")
            os.kill(int((folder / "gate.reached").read_text()), signal.SIGKILL)
            gate.unlink()
            assert processes[0].wait(200) == 0
        finally:
            for process in processes:
                process.kill()
    assert predictions_of(folder / "run").equals(local)
