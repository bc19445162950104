"""Running a study from Python, and what users' code cannot do to a number."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from bagbench.benchmark import Study, run
from bagbench.benchmark.kernels import NSK
from bagbench.benchmark.study import Method, load_study
from bagbench.data import Dataset, InputError, gmi_gen
from conftest import BAGBENCH, NSK_METHOD, SMALL_STUDY, predictions_of, run_study, write
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

DATA = gmi_gen(40, 5)
PROTOCOL = {"outer_folds": 3, "inner_folds": 2}
SEARCH = {"draws": 4, "search": {"C": {"log_uniform": [0.1, 100]}}}


def quietly(methods, out, data=DATA, jobs=1):
    return run({"datasets": [data], "methods": methods, "protocol": PROTOCOL}, out, jobs=jobs, progress=False)


def test_objects_score_as_their_names_do(tmp_path):
    methods = {
        "named": {"kernel": "NSK", "params": {"gamma": 0.5}, **SEARCH},
        "object": {"kernel": NSK(gamma=0.5), **SEARCH},
        "function": {"kernel": lambda a, b: np.exp(-0.5 * ((a[:, None] - b) ** 2).sum(axis=2)).mean(), **SEARCH},
        "logistic": {"estimator": LogisticRegression(), "pool": "mean", **SEARCH},
    }
    result = run(Study(datasets=[DATA], methods=methods), tmp_path, jobs=1, **PROTOCOL)
    decisions = result.predictions.pivot(index="bag", columns="method", values="decision")
    np.testing.assert_allclose(decisions[["object", "function"]], decisions[["named", "named"]], atol=5e-3)
    assert len(result.folds) == 12 and (result.scores.predict_seconds > 0).all() and "<iframe" in result._repr_html_()


NOTEBOOK = """
import sys
import numpy as np
from sklearn.base import BaseEstimator
from bagbench.benchmark.study import Method, load_study
WIDTH = int(sys.argv[1])
def helper(bag):
    return bag[:, :WIDTH].mean()
class Mine(BaseEstimator):
    def fit(self, bags, y):
        return self
    def predict(self, bags):
        return np.array([helper(bag) > 0 for bag in bags]) * 1
print(Method.of("M", load_study({"datasets": ["musk1"], "methods": {"M": Mine()}}).methods["M"]).fingerprint)
"""


def test_a_notebooks_method_is_known_again_until_what_it_uses_changes(tmp_path):
    found = [
        subprocess.check_output([sys.executable, write(tmp_path / f"cell{n}.py", "\n" * n + NOTEBOOK), width])
        for n, width in enumerate(["1", "1", "2"])
    ]
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize("options", [{"inner_folds": -1}, {"inner_fold": 3}, {"seed": "1"}, {"jobs": 0}])
def test_overrides_are_checked(tmp_path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        run("quick", tmp_path, **options)


@pytest.mark.slow
def test_two_runs_in_one_process_keep_their_own_workers(tmp_path):
    def slow(a, b):
        time.sleep(0.001)
        return a.mean() * b.mean()

    with ThreadPoolExecutor() as threads:
        results = list(threads.map(quietly, [{"M": slow}, {"M": NSK()}], [tmp_path / "slow", tmp_path / "quick"]))
    assert [result.failures for result in results] == [[], []]
    quick_ended, slow_ended = ((tmp_path / name / "results.csv").stat().st_mtime for name in ("quick", "slow"))
    assert quick_ended < slow_ended


@pytest.mark.slow
def test_global_generators_are_seeded_and_children_are_timed(tmp_path):
    class Guess(ClassifierMixin, BaseEstimator):
        def __init__(self, C=1.0, burn=False):
            self.C, self.burn = C, burn

        def fit(self, bags, y):
            if self.burn:
                subprocess.run([sys.executable, "-S", "-c", "import time\nwhile time.process_time() < 0.2: pass"])
            return self

        def predict(self, bags):
            return np.random.randint(2, size=len(bags))

    methods = {"guess": {"estimator": Guess(), **SEARCH}, "burn": Guess(burn=True)}
    one, two = (quietly(methods, tmp_path / str(jobs), jobs=jobs) for jobs in (1, 2))
    assert one.predictions.equals(two.predictions) and one.scores.train_seconds[1] >= 0.15


def test_an_asymmetric_kernel_and_huge_features_are_refused(tmp_path):
    class Lopsided(BaseEstimator):
        def __call__(self, bags, others=None):
            return np.array([[a.mean() - b.max() for b in others or bags] for a in bags])

    assert "not symmetric" in quietly({"M": {"kernel": Lopsided()}}, tmp_path / "a").failures[0]
    with pytest.raises(InputError, match="Rescale"):
        quietly({"M": NSK()}, tmp_path / "b", Dataset("huge", [1e160 * bag for bag in DATA.bags], DATA.labels))


@pytest.mark.slow
def test_a_method_that_leaks_has_its_worker_replaced(tmp_path):
    def leaks(a, b):
        if not hasattr(sys, "leaked"):
            sys.leaked = np.ones(150_000_000)
        return a.mean() * b.mean()

    class Innocent(BaseEstimator):
        def fit(self, bags, y):
            assert not hasattr(sys, "leaked")

        def predict(self, bags):
            return np.zeros(len(bags), int)

    study = {"datasets": [DATA], "methods": {"leaks": leaks, "innocent": Innocent()}}
    assert not run(study, tmp_path, jobs=1, preprocess="all", **PROTOCOL).failures


def test_files_of_one_name_are_two_methods(tmp_path):
    text = SMALL_STUDY
    for column, folder in enumerate("ab"):
        (tmp_path / folder).mkdir()
        write(tmp_path / folder / "kern.py", "from part import pick\ndef k(a, b):\n    return pick(a) * pick(b)\n")
        write(tmp_path / folder / "part.py", f"def pick(bag):\n    return bag[:, {column}].max()\n")
        text += f'[methods.{folder}]\nkernel = "{folder}/kern.py:k"\n'
    together = predictions_of(run_study(tmp_path, text).folder)
    alone = predictions_of(run_study(tmp_path, text, out="alone", methods=["b"]).folder)
    first, second = (together.query("method == @name").decision.tolist() for name in "ab")
    assert first != second == alone.decision.tolist()
    both = '[methods.M]\nkernel = "Sum"\nparams.kernels = [{ type = "a/kern.py:k" }, { type = "b/kern.py:k" }]'
    with pytest.raises(InputError, match="Rename"):
        run_study(tmp_path, SMALL_STUDY + both)


def test_a_library_on_the_path_is_known_by_its_version(tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "biglib").mkdir(parents=True)
    (site / "biglib-1.dist-info").mkdir()
    write(site / "biglib" / "__init__.py", "")
    write(site / "biglib-1.dist-info" / "RECORD", "biglib/__init__.py,,\n")
    monkeypatch.syspath_prepend(site)
    write(tmp_path / "mine.py", "import biglib\ndef k(a, b):\n    return 1.0\n")
    study, methods = write(tmp_path / "s.toml", SMALL_STUDY + '[methods.M]\nkernel = "mine.py:k"'), []
    for version in (1, 2):
        write(site / "biglib-1.dist-info" / "METADATA", f"Name: biglib\nVersion: {version}\n")
        methods.append(Method.of("M", load_study(study).methods["M"]))
    assert list(methods[0].code.sources) == ["mine.py"] and methods[0].fingerprint != methods[1].fingerprint


STUBBORN = """
import os, pathlib, re, subprocess
def k(a, b):
    child = subprocess.Popen(["sleep", "600"])
    pathlib.Path(__file__).with_name("pids").write_text(f"{os.getpid()} {child.pid}")
    re.match("(a+)+$", "a" * 99 + "b")  # holds the interpreter's lock
"""


@pytest.mark.slow
def test_nothing_outlives_a_killed_driver(tmp_path):
    write(tmp_path / "stubborn.py", STUBBORN)
    study = write(tmp_path / "s.toml", SMALL_STUDY + NSK_METHOD.replace('kernel = "NSK"', 'distance = "stubborn.py:k"'))
    driver, pids = (
        subprocess.Popen([*BAGBENCH, "run", study, "--out", tmp_path / "run", "--jobs", "1"]),
        tmp_path / "pids",
    )
    while driver.poll() is None and not (pids.exists() and pids.read_text()):
        time.sleep(0.05)
    left = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
    os.kill(driver.pid, signal.SIGKILL)
    driver.wait()
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(left, timeout=5)[1])
