import gc
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import warm_workers
from hypothesis import settings

ROOT = Path(__file__).parents[1]
CASES = Path(__file__).parent / "cases"
UNFOLD = "document.querySelectorAll('details').forEach(details => details.open = true)"
BAGBENCH = [sys.executable, "-P", "-m", "bagbench"]

sys.path.append(str(ROOT))  # for perf; last, so that it hides no installed package
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
gc.set_threshold(50_000)  # the libraries leave millions of objects, which each full collection would walk
settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

SMALL_STUDY = """
datasets = [
    { name = "one", generator = "gmi_gen", params = { n_bags = 40, bag_size = 5 } },
    { name = "two", generator = "gmi_gen", params = { n_bags = 40, bag_size = 5, attractive = 2, seed = 1 } },
]
[protocol]
outer_folds = 4
inner_folds = 3
"""
NSK_METHOD = """
[methods.NSK]
kernel = "NSK"
draws = 6
search.gamma = { log_uniform = [1e-3, 1e1] }
search.C = { log_uniform = [1e-1, 1e3] }
"""
EMD_METHOD = NSK_METHOD.replace("NSK", "EMD")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("BAGBENCH_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.delenv("BAGBENCH_MIRROR", raising=False)


@pytest.fixture(autouse=True, scope="session")
def workers_start_quickly():
    with mock.patch("bagbench.benchmark.harness.workers.Popen", warm_workers.start_worker):
        yield


class Offer(NamedTuple):
    arguments: list[str]
    n_methods: int


def offers_in(message):
    """The cures in a message, as a user would copy them to the command line."""
    found = re.findall(r", (--[a-z-]+(?: (?:'[^']*'|\S+))*?) reads ([\d,]+) method", message)
    return [Offer(shlex.split(flags), int(count.replace(",", ""))) for flags, count in found]


def _with_arguments(options, arguments):
    from bagbench.analysis.model import Cure

    words, pairs = iter(arguments), []
    for word in words:
        pairs.append((word[2:].replace("-", "_"), word.endswith("-is-better") or next(words)))
    return options.with_cure(Cure("", tuple(pairs)))


@pytest.fixture(autouse=True)
def every_cure_works(monkeypatch):
    """Whenever the reader stops in any test, each cure in its message is applied, and must read what it promised."""
    from bagbench.analysis import InputError
    from bagbench.analysis.reading import advice

    def checked(read, options, advised=advice.advised):
        try:
            return advised(read, options)
        except InputError as error:
            offers = offers_in(str(error))
            assert len(offers) == len(re.findall(r" reads [\d,]+ method", str(error)))
            for offer in offers:
                try:
                    assert len(read(_with_arguments(options, offer.arguments))[-1].methods) == offer.n_methods
                except InputError as failure:
                    pytest.fail(f"{offer.arguments} was offered, and gives: {failure}")
            raise

    monkeypatch.setattr(advice, "advised", checked)


@pytest.fixture
def shared(monkeypatch):
    folder = ROOT.parent / "shared"
    if not (folder / "datasets").is_dir():
        pytest.skip("needs third-party files in ../shared, which may not be passed on")
    monkeypatch.setenv("BAGBENCH_MIRROR", str(folder / "datasets" / "files"))
    return folder


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process: (status, standard output, standard error)."""
    from bagbench.cli import main

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["bagbench", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def tab(browser):
    """As wide as a phone. The test fails if a page complains, or asks for any other file."""
    page, complaints = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: "/page.html" in request.url or complaints.append(request.url))
    yield page
    page.close()
    assert not complaints


def in_subprocess(*arguments, **options):
    return subprocess.run([*BAGBENCH, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def run_study(folder, text, jobs=1, out="run", **options):
    from bagbench.benchmark.harness import Run
    from bagbench.benchmark.study import load_study

    run = Run(load_study(str(write(folder / "study.toml", text)), **options), folder / out)
    with run.locked():
        run.execute(jobs)
    return run


def results_of(folder):
    return pd.read_csv(folder / "results.csv").set_index(["dataset", "method"])


def predictions_of(folder):
    return pd.read_csv(folder / "predictions.csv").sort_values(
        ["dataset", "method", "seed", "fold", "bag"], ignore_index=True
    )


def random_bags(seed, n=6, width=3, largest=5):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(rng.integers(1, largest + 1), width)) for _ in range(n)]


def score_table(n=12, k=4, seed=0, step=0.02, names=None):
    scores = np.random.default_rng(seed).normal(0.85 - step * np.arange(k), 0.02, (n, k)).round(3)
    return pd.DataFrame(
        scores, pd.Index([f"d{i:02}" for i in range(n)], name="dataset"), names or [f"M{j}" for j in range(k)]
    )


def long_form(wide, name="accuracy"):
    return wide.reset_index().melt("dataset", var_name="method", value_name=name)


def expected_cases():
    return {case["name"]: case for case in json.loads((CASES / "expected.json").read_text(encoding="utf-8"))}
