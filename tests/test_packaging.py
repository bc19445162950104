"""The layout, the wheel, and the examples in docstrings."""

import ast
import doctest
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module

import pytest
from conftest import ROOT

from bagbench import analysis, reports

MAY_IMPORT = {
    "data": (),
    "benchmark": ("data",),
    "analysis": ("data.files", "data.metrics", "data.metric_types", "data.user_metrics"),
    "reports": ("analysis", "data.files"),
    "cli": ("",),
}
LAYERS = {
    "analysis/model": (),
    "analysis/stats": (),
    "analysis/reading": ("model",),
    "analysis/leaderboard": ("model", "stats", "settings"),
    "analysis/text": ("model", "stats", "leaderboard", "settings"),
    "analysis/study": ("model", "stats", "leaderboard", "text.wording"),
    "analysis/gating": ("model", "stats", "reading", "leaderboard.example_samples", "leaderboard.shared_units"),
    "reports/plots": (),
    "reports/render": ("plots",),
    "reports/sections": ("plots", "render"),
}


def imported_by(path):
    """Each name as a dotted path within bagbench. What is imported only for type annotations is left out."""
    package, tree = path.relative_to(ROOT).parts[:-1], ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if "TYPE_CHECKING" not in ast.dump(getattr(node, "test", ast.Pass()))]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("bagbench") for alias in node.names), path
        elif isinstance(node, ast.ImportFrom):
            assert not (node.module or "").startswith("bagbench."), path
            start = ".".join([*package[: len(package) - node.level + 1], *filter(None, [node.module])])
            yield from (f"{start}.{alias.name}".lstrip(".") for alias in node.names if node.level)


@pytest.mark.parametrize("layer", LAYERS)
def test_layers_import_only_those_below_them(layer):
    top, name = layer.split("/")
    allowed = tuple(f"{top}.{other}" for other in (name, *LAYERS[layer]))
    paths = list((ROOT / layer).rglob("*.py"))
    assert paths
    for path in paths:
        assert all(found.startswith(allowed) for found in imported_by(path) if found.startswith(top)), path


def test_only_the_reader_guesses():
    for path in (path for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*.py")):
        if not path.is_relative_to(ROOT / "analysis" / "reading"):
            assert not any(found.startswith("analysis.reading.guessing") for found in imported_by(path)), path


def test_reports_do_not_reach_into_a_comparison():
    for path in (ROOT / "reports").rglob("*.py"):
        assert not re.search(r"(comparison|part)\.(table|used|settings|_\w+)\b", path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize("name", ["compare", "gate", "write_baseline", "assert_no_regression", "Report"])
def test_the_examples_in_docstrings_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(analysis, name, None) or getattr(reports, name)
    example = doctest.DocTestParser().get_doctest(public.__doc__, {name: public, **vars(analysis)}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed and "Parameters" in public.__doc__


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    for path in (ROOT / folder).rglob("*.py"):
        allowed = MAY_IMPORT[folder] + (("analysis", "reports") if path == ROOT / "benchmark" / "running.py" else ())
        assert all(found.startswith((folder, *allowed)) for found in imported_by(path)), path


@pytest.mark.parametrize("path", sorted((ROOT / "perf").glob("*.py")), ids=lambda path: path.stem)
def test_a_benchmark_still_finds_what_it_imports(path):
    assert import_module(f"perf.{path.stem}").__doc__


def test_the_wheel_holds_every_file(tmp_path):
    for folder in ["bagbench", *MAY_IMPORT]:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    files = {
        path.relative_to(tmp_path).as_posix().removeprefix("bagbench/")
        for path in tmp_path.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, capture_output=True, check=True
    )
    packed = zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))).namelist()
    assert {name.removeprefix("bagbench/") for name in packed if name.startswith("bagbench/")} == files
