"""Which libraries each command imports, and what works where only those of requirements-gate.txt are installed."""

import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pandas as pd
import pytest
from conftest import CASES, ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

TABLE = str(CASES / "twelve_methods.csv")
LOGS = str(ROOT / "docs" / "examples" / "logs")
LIGHT = [line for line in (ROOT / "requirements-gate.txt").read_text().splitlines() if not line.startswith("#")]
SLOW_TO_IMPORT = {
    *("h5py", "jinja2", "matplotlib", "matplotlib.pyplot", "numba", "numpy", "openpyxl", "ot", "pandas", "requests"),
    *("scikit_posthocs", "scipy.optimize", "scipy.stats", "seaborn", "sklearn", "statsmodels", "torch"),
}
# Runs a command as if the modules in the first argument were not installed, and ends with a list of those it loaded.
PROGRAM = """
import atexit, sys
absent = sys.argv.pop(1).split()
sys.modules.update(dict.fromkeys(absent))
atexit.register(lambda: print(*(name for name, module in sys.modules.items() if module)))
from bagbench.cli import main
main()
"""


def start(folder, *arguments, absent=()):
    command = [sys.executable, "-P", "-c", PROGRAM, " ".join(absent), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--help"], set()),
        (["gate", "--help"], set()),
        (["inspect", TABLE], {"numpy"}),
        (["baseline", TABLE, "--out", "baseline.json"], {"numpy"}),
        (["gate", TABLE, TABLE, "--junit", "gate.xml", "--markdown", "gate.md"], {"numpy", "jinja2"}),
        (["gate", TABLE, TABLE], {"numpy"}),
        (["compare", TABLE], {"numpy"}),
        (["compare", LOGS], {"numpy"}),
        (["compare", "paper"], {"numpy"}),
        (["report", TABLE, "--out", "report.html"], {"numpy", "matplotlib", "jinja2"}),
    ],
    ids=lambda value: " ".join(word.rpartition("/")[2] for word in value) if isinstance(value, list) else "",
)
def test_a_command_imports_only_the_slow_libraries_that_it_uses(arguments, expected, tmp_path):
    done = start(tmp_path, *arguments)
    assert done.returncode == 0, done.stderr
    assert SLOW_TO_IMPORT.intersection(done.stdout.splitlines()[-1].split()) == expected


def test_scikit_posthocs_is_imported_for_conovers_p_values(tmp_path):
    assert "scikit_posthocs" in start(tmp_path, "compare", TABLE, "--posthoc", "conover").stdout.split()


def test_the_light_install_asks_for_the_same_versions_as_the_full_one():
    assert set(LIGHT) < set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])


def brought_by(lines):
    """The distributions that pip would install for these requirements."""
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield canonicalize_name(requirement.name)
            yield from brought_by(requires(requirement.name) or ())


@pytest.fixture(scope="module")
def left_out():
    """The modules here that a light install would lack."""
    present = {"bagbench", *brought_by(LIGHT)}
    return [
        module
        for module, distributions in packages_distributions().items()
        if present.isdisjoint(map(canonicalize_name, distributions)) and module not in sys.stdlib_module_names
    ]


def test_the_gate_works_in_a_light_install(left_out, tmp_path):
    assert {"matplotlib", "sklearn", "numba", "pyarrow"} <= set(left_out)
    examples = pd.DataFrame({"id": range(400), "y_true": [0, 1] * 200, "y_pred": [0, 1] * 190 + [1, 0] * 10})
    examples.to_excel(tmp_path / "before.xlsx", index=False)
    examples.assign(y_pred=[0, 1] * 160 + [1, 0] * 40).to_csv(tmp_path / "after.csv", index=False)
    assert start(tmp_path, "baseline", "before.xlsx", "--out", "baseline.json", absent=left_out).returncode == 0
    outputs = ["--junit", "gate.xml", "--markdown", "gate.md", "--html", "gate.html"]
    done = start(tmp_path, "gate", "baseline.json", "after.csv", *outputs, absent=left_out)
    assert done.returncode == 1 and "fell from 0.95 to 0.8" in done.stdout, done.stderr
    assert all("fell from 0.95 to 0.8" in (tmp_path / name).read_text() for name in outputs[1::2])
    assert start(tmp_path, "gate", LOGS, LOGS, absent=left_out).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "package"),
    [
        (["report", TABLE, "--out", "report.html"], "matplotlib"),
        (["compare", TABLE, "--posthoc", "conover"], "scikit-posthocs"),
        (["gate", TABLE, "scores.parquet"], "pyarrow"),
        (["run", "quick", "--out", "quick"], "scikit-learn"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_command_that_needs_more_names_the_package(arguments, package, left_out, tmp_path):
    pd.read_csv(TABLE).to_parquet(tmp_path / "scores.parquet")
    done = start(tmp_path, *arguments, absent=left_out)
    assert done.returncode == 2 and f"pip install {package}" in done.stderr and "Traceback" not in done.stderr
