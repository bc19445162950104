"""Starts the harness's workers by forking a process that has already imported their libraries.

A worker takes over two seconds to import scikit-learn and numba, and the tests start more than a hundred. A forked one
is still a new process that runs the product's own code, and it gets only the test's folder and environment. Tests that
start bagbench as a program of its own get the usual workers.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import threading
from functools import cache
from importlib import import_module
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from unittest import mock

_WORKER = "bagbench.benchmark.harness.worker_main"


@cache
def _start_the_server(variables):
    """Returns the module search path of a usual worker. `variables` are those that act as Python starts."""
    with mock.patch.dict(os.environ, variables):
        multiprocessing.set_forkserver_preload([_WORKER])
        forkserver.ensure_running()
    return json.loads(
        subprocess.check_output([sys.executable, "-P", "-c", "import json, sys; print(json.dumps(sys.path))"])
    )


def _work(driver, streams, lifeline, environment, search_path):
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:], sys.argv[1:] = search_path, [driver, str(os.dup(lifeline.fileno()))]
    lifeline.close()
    import_module(_WORKER).main()


class _ForkedWorker:
    """As much of subprocess.Popen as the harness uses."""

    def __init__(self, command, pass_fds, env, **_):
        from bagbench.benchmark.harness.workers import _ENVIRONMENT

        search_path = _start_the_server(tuple(_ENVIRONMENT.items()))
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        *streams, lifeline = map(Connection, (its_input, its_output, os.dup(2), os.dup(pass_fds[0])))
        arguments = command[-2], streams, lifeline, env, search_path
        self._process = multiprocessing.get_context("forkserver").Process(target=_work, args=arguments)
        self._process.start()
        for end in (*streams, lifeline):
            end.close()
        self.pid, self.stdin, self.stdout = self._process.pid, os.fdopen(requests, "wb"), os.fdopen(replies, "rb")

    def kill(self):
        self._process.kill()

    def wait(self, timeout=None):
        with _one_at_a_time:
            self._process.join(timeout)
            if self._process.exitcode is None:
                raise subprocess.TimeoutExpired(_WORKER, timeout)
            return self._process.exitcode


_one_at_a_time = threading.RLock()  # multiprocessing reads a child's exit status from a pipe, which holds it only once


def start_worker(command, **options):
    with _one_at_a_time:
        return _ForkedWorker(command, **options)
