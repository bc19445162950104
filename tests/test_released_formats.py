"""What each release stored and printed (tests/released) opens whole, and gives the same answers."""

import inspect
import json
import re
import shutil
from importlib import import_module

import pandas as pd
import pytest
import typer
from bagbench.analysis import compare, gate
from bagbench.cli import app
from conftest import ROOT, predictions_of, results_of

RELEASED = ROOT / "tests" / "released"
TEXT_KEYS = {"verdict", "cautions", "how_read", "how_sure"}  # wording may improve
TEXT_KEYS |= {"headline", "evidence", "power", "thresholds"}


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED / "format-1", tmp_path / "format-1")


@pytest.fixture
def second(tmp_path, monkeypatch):
    """The files of format 2, as the working directory."""
    folder = shutil.copytree(RELEASED / "format-2", tmp_path / "format-2")
    monkeypatch.chdir(folder)
    return folder


# The released intervals did not cover as often as they said, so their values have changed.
CORRECTED_KEYS = {"low", "high", "rank_intervals", "first_in_resamples"}


def assert_holds(now, then, place=""):
    """Every key that was printed then has its value now. New keys are allowed."""
    if isinstance(then, dict):
        for key in then.keys() - TEXT_KEYS - CORRECTED_KEYS:
            assert_holds(now[key], then[key], f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, item in enumerate(then):
            assert_holds(now[index], item, f"{place}[{index}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def test_compare_prints_what_it_printed(released, cli):
    status, out, _ = cli("compare", released / "finished", "--json", "--bayes", "--intervals", "--control", "NSK")
    then = json.loads((released / "compare.json").read_text())
    assert status == 0 and json.loads(out).keys() >= then.keys()
    assert_holds(json.loads(out), then)


def test_gate_prints_what_it_printed(released, cli):
    status, out, _ = cli("gate", released / "baseline.json", released / "finished", "--json")
    then = json.loads((released / "gate.json").read_text())
    assert status == 0 and json.loads(out).keys() >= then.keys()
    assert_holds(json.loads(out), then)


def test_every_stored_score_is_read(released):
    stored = results_of(released / "finished")
    for metric in stored.loc[:, "accuracy":"pr_auc"]:
        table = compare(released / "finished", metric=metric).table
        read = pd.DataFrame(table.scores, table.datasets, table.methods).stack()
        assert read.to_dict() == pytest.approx(stored[metric].to_dict())
    assert table.groups["domain"] == ["generated", "chemistry"]


def test_a_baseline_keeps_its_times_and_bags(released):
    result = gate(released / "baseline.json", released / "finished", max_slowdown=1.5)
    assert result.passed and ["McNemar" in finding.basis for finding in result.findings] == [True] * 6
    assert compare(released / "baseline.json").table.seconds[0].tolist() == [0.0365, 0.00811, 0.00624]


def test_a_finished_run_is_all_cached(released, cli):
    status, out, _ = cli("run", released / "study.toml", "--out", released / "finished", "--dry-run")
    assert status == 0 and "6 cached, 0 reused, 0 to do" in out


def test_a_killed_run_finishes_with_the_same_predictions(released, cli):
    assert cli("run", released / "study.toml", "--out", released / "killed", "--jobs", 1)[0] == 0
    pd.testing.assert_frame_equal(predictions_of(released / "killed"), predictions_of(released / "finished"), atol=1e-4)


def test_format_2_compare_prints_what_it_printed_from_the_stored_spec(second, cli):
    status, out, _ = cli(
        *["compare", "folds.csv", "--spec", "spec.toml", "--json", "--bayes", "--leaderboard", "--baseline", "A"]
    )
    then = json.loads((second / "compare.json").read_text())
    assert status == 0 and json.loads(out).keys() >= then.keys()
    assert_holds(json.loads(out), then)


def test_format_2_gate_prints_what_it_printed(second, cli):
    status, out, _ = cli(
        *["gate", "baseline_predictions.json", "predictions_after.csv", "--config", "gate.toml", "--json"]
    )
    then = json.loads((second / "gate.json").read_text())
    assert status == 1 and json.loads(out).keys() >= then.keys()
    assert_holds(json.loads(out), then)


@pytest.mark.parametrize(
    ("baseline", "source", "basis"),
    [
        ("baseline.json", "finished", "t-test against 2 baseline runs"),
        ("baseline_folds.json", "folds.csv", "paired t-test on 5 folds or seeds"),
        ("baseline_predictions.json", "predictions_before.csv", "paired t-test on 400 examples"),
    ],
)
def test_a_format_2_baseline_keeps_its_evidence_and_passes_its_own_source(second, baseline, source, basis):
    result = gate(baseline, source)
    assert result.passed and {finding.basis for finding in result.findings} == {basis}
    assert [cell.after for cell in result.cells] == pytest.approx([cell.before for cell in result.cells])


def test_every_score_and_seed_of_a_format_2_run_is_read(second):
    stored, seeds = results_of(second / "finished"), pd.read_csv("finished/seeds.csv")
    for metric in [name for name in stored.loc[:, "accuracy":"pooled_roc_auc"] if not name.endswith("_sd")]:
        table = compare("finished", metric=metric).table
        read = pd.DataFrame(table.scores, table.datasets, table.methods).stack()
        assert read.to_dict() == pytest.approx(stored[metric].to_dict())
        for cell, rows in seeds.groupby(["dataset", "method"]):
            assert list(table.repeats(*cell).values()) == pytest.approx(rows[metric].tolist())


def test_a_finished_format_2_run_is_all_cached(second, cli, monkeypatch):
    # Its own method imports numpy, and is meant to run again under another version of that.
    monkeypatch.setattr("bagbench.benchmark.study.user_code._installed_version", {"numpy": "2.4.6"}.get)
    status, out, _ = cli("run", "study.toml", "--out", "finished", "--dry-run")
    assert status == 0 and "12 cached, 0 reused, 0 to do" in out


def test_a_killed_format_2_run_finishes_with_the_same_predictions_and_scores(second, cli):
    assert cli("run", "study.toml", "--out", "killed", "--jobs", 1)[0] == 0
    pd.testing.assert_frame_equal(predictions_of(second / "killed"), predictions_of(second / "finished"), atol=1e-4)
    now, then = (results_of(second / name).loc[:, "accuracy":"majority_accuracy"] for name in ("killed", "finished"))
    pd.testing.assert_frame_equal(now[then.columns], then)  # there are more metrics now


def has_name(line):
    """A line is `module.name`, `module.name.member` or `module.name(parameter)`."""
    module, name, member, parameter = re.fullmatch(
        r"(benchmark\.kernels|benchmark\.baselines|\w+)\.(\w+)(?:\.(\w+)|\((\w+)\))?", line
    ).groups()
    owner = getattr(import_module(f"bagbench.{module}"), name, None)
    if parameter:
        return parameter in inspect.signature(owner).parameters
    declared = [field for base in getattr(owner, "__mro__", ()) for field in inspect.get_annotations(base)]
    return owner is not None and (not member or member in [*dir(owner), *declared])


def test_every_released_python_name_is_still_there():
    lines = (RELEASED / "format-2" / "python_names.txt").read_text().splitlines()
    assert len(lines) > 900 and [line for line in lines if not has_name(line)] == []


def test_every_released_flag_is_still_there():
    def flags_of(command, path):
        for option in command.params:
            yield from (" ".join([*path, flag]) for flag in [*option.opts, *option.secondary_opts])
        for name, subcommand in getattr(command, "commands", {}).items():
            yield from flags_of(subcommand, [*path, name])

    then = (RELEASED / "format-2" / "flags.txt").read_text().splitlines()
    assert len(then) > 150 and set(then) - set(flags_of(typer.main.get_command(app), [])) == set()
