"""Specs, and bagbench's own files, which need none."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, compare, gate, write_baseline
from conftest import NSK_METHOD, SMALL_STUDY, long_form, results_of, run_study, score_table, write
from test_reading import TEXTS, assert_clean

WIDE = score_table(8, 3)
LONG = long_form(WIDE)


@pytest.mark.parametrize("name", TEXTS)
def test_a_printed_spec_reads_the_table_alike(tmp_path, cli, monkeypatch, name):
    table = write(tmp_path / "table.csv", TEXTS[name])
    status, spec, _ = cli("inspect", table)
    assert status == 0 and tomllib.loads(spec)["table"]
    monkeypatch.delattr("bagbench.analysis.reading.inferring.guess_table")
    monkeypatch.delattr("bagbench.analysis.reading.inferring.ExtrasFinder")
    assert_clean(compare(table, spec=write(tmp_path / "spec.toml", spec)))


def test_an_edited_spec_is_obeyed_and_a_wrong_one_refused(tmp_path, cli):
    table = write(tmp_path / "t.csv", LONG.to_csv(index=False))
    spec = cli("inspect", table)[1]
    assert "# a usual name for methods\nmethod_columns" in spec and f"{WIDE.iloc[0, 0]:g}" in spec
    turned = write(tmp_path / "s.toml", spec.replace("lower_is_better = false", "lower_is_better = true"))
    assert compare(table, spec=turned).order == compare(WIDE, lower_is_better=True).order
    with pytest.raises(InputError, match=r"s\.toml.*layuot"):
        compare(table, spec=write(tmp_path / "s.toml", spec + "layuot = 1\n"))
    with pytest.raises(InputError, match="no column 'method'"):
        compare(LONG.rename(columns={"method": "model"}), spec=write(tmp_path / "s.toml", spec))


def test_a_baseline_reads_tomorrows_table_as_it_read_todays(tmp_path):
    today = LONG.set_axis(["a", "b", "wobble"], axis=1)
    write_baseline(today, tmp_path / "b.json", dataset_column="a", method_column="b", lower_is_better=True)
    assert gate(tmp_path / "b.json", today.assign(wobble=today.wobble / 2, accuracy=0.1)).passed
    assert not gate(tmp_path / "b.json", today.assign(wobble=today.wobble + 0.1, accuracy=0.9)).passed


def test_a_frame_keeps_its_types():
    named = LONG.assign(
        dataset=LONG.dataset.map(dict(zip(WIDE.index, ["007", "7", "NA", "1e3", *"abcd"], strict=True)))
    )
    assert {"007", "7", "NA", "1e3"} < set(compare(named).table.datasets)
    errors = pd.DataFrame({"A": [1.234, 987.0], "B": [2.5, 990.0]}, pd.Index(["x", "y"], name="dataset"))
    np.testing.assert_array_equal(compare(errors, metric="rmse").table.scores, errors)
    np.testing.assert_array_equal(compare(WIDE / 7).table.scores, WIDE / 7)


def test_python_options_have_the_command_lines_names():
    rounds = pd.concat([LONG.assign(go=number, accuracy=LONG.accuracy + number / 100) for number in (1, 2)])
    for option in ({"repeat_column": "go"}, {"repeat_column": ["go"]}, {"repeat_columns": ["go"]}):
        repeats = compare(rounds, **option).table.repeats("d00", "M0")
        assert repeats == pytest.approx({"1": WIDE.iloc[0, 0] + 0.01, "2": WIDE.iloc[0, 0] + 0.02})
    with pytest.raises(TypeError, match="repeat_column"):
        compare(rounds, repeat_colum="go")


def test_a_run_reads_back_whole_whatever_its_names(tmp_path):
    study = SMALL_STUDY.replace('"one"', '"max", domain = "text; news"').replace('"two"', '"=Average"')
    run_study(tmp_path, study + "repeats = 2\n" + NSK_METHOD.replace("methods.NSK", "methods.SD"))
    table, stored = compare(tmp_path / "run").table, results_of(tmp_path / "run")
    assert (table.datasets, table.methods) == (["=Average", "max"], ["SD"]) and "text; news" in table.groups["domain"]
    seeds = table.repeats("max", "SD")
    assert list(seeds) == ["0", "1"] and np.mean(list(seeds.values())) == pytest.approx(stored.accuracy["max", "SD"])

    results = tmp_path / "run" / "results.csv"
    write(results, "".join(line for line in results.read_text().splitlines(True) if not line.startswith("max")))
    assert "lacks 1 of the scores that its manifest lists: max / SD" in repr(compare(tmp_path / "run"))
