import json
from base64 import b64encode
from xml.etree import ElementTree

import numpy as np
import pytest
from bagbench.analysis import InputError, assert_no_regression, gate, write_baseline
from bagbench.data.catalog import catalog
from bagbench.data.files.run_format import catalog_family
from conftest import CASES, NSK_METHOD, ROOT, SMALL_STUDY, expected_cases, long_form, run_study, score_table, write

BASE = score_table(30)
NOISY = BASE + np.random.default_rng(1).normal(0, 0.02, BASE.shape)


def kinds(result):
    return [(r.kind, r.method, r.dataset) for r in result.regressions]


def changed(dataset, method, by):
    table = BASE.copy()
    table.loc[dataset, method] += by
    return table


def test_what_passes():
    assert gate(BASE, BASE) and gate(BASE, BASE + 0.05)
    assert gate(NOISY, changed("d03", "M1", -0.12)) and gate(BASE, changed("d03", "M1", -0.009))
    grown = gate(BASE.iloc[:20, :3], BASE)
    assert grown.passed and grown.new_methods == ["M3"] and len(grown.new_datasets) == 10


def test_what_fails():
    assert kinds(gate(BASE, changed(slice("d05", None), "M1", -0.004))) == [("drift", "M1", None)]
    assert kinds(gate(BASE, changed("d03", "M1", -0.3))) == [("collapse", "M1", "d03")]
    assert kinds(gate(BASE, changed("d03", "M1", -0.12))) == [("drop", "M1", "d03")]
    assert kinds(gate(BASE, changed("d03", "M1", np.nan))) == [("missing", "M1", "d03")]
    assert kinds(gate(BASE, changed("d03", "M1", -0.02), max_drop=0.01)) == [("max-drop", "M1", "d03")]
    assert gate(BASE, changed("d03", "M1", -0.01), max_drop=0.01)
    with pytest.raises(AssertionError, match="M1 on d03"):
        assert_no_regression(BASE, changed("d03", "M1", -0.3))


def test_direction_and_scale():
    assert gate(long_form(BASE, "error"), long_form(BASE - 0.05, "error"))
    assert not gate(long_form(BASE * 900, "rmse"), long_form(changed("d03", "M1", 1.0) * 900, "rmse"))
    assert gate(NOISY * 100, changed("d03", "M1", -0.1) * 100) and not gate(
        BASE * 100, changed("d03", "M1", -0.3) * 100
    )
    with pytest.raises(InputError, match="one scale"):
        gate(BASE, BASE * 100)


def test_settings_that_could_never_fail_are_refused(tmp_path):
    with pytest.raises(InputError, match="--lower-is-better"):
        gate(long_form(BASE, "wobble"), long_form(BASE + 0.3, "wobble"))
    with pytest.raises(InputError, match="--lower-is-better"):
        write_baseline(long_form(BASE, "wobble"), tmp_path / "baseline.json")
    with pytest.raises(InputError, match="for 2 points"):
        gate(long_form(BASE), long_form(BASE), max_drop=2)


@pytest.mark.parametrize("named", [{"metric": "rmse"}, {"lower_is_better": True}])
def test_a_baseline_remembers_its_direction(tmp_path, named):
    write_baseline(BASE, tmp_path / "baseline.json", **named)
    write_baseline(BASE, tmp_path / "baseline.json")
    assert gate(tmp_path / "baseline.json", BASE - 0.1) and not gate(tmp_path / "baseline.json", BASE + 0.1)


def test_one_sided_case():
    import pandas as pd

    table = pd.read_csv(CASES / "two_methods.csv", index_col=0)
    result = gate(table[["baseline"]].set_axis(["M"], axis=1), table[["candidate"]].set_axis(["M"], axis=1))
    assert (
        not result.passed
        and result.methods[0].p == expected_cases()["two_methods"]["expected"]["one_sided_p_candidate_worse"]
    )


def test_too_few_datasets_are_said_to_be():
    result = gate(BASE[:4], BASE[:4] - 0.05)
    assert result.passed and "too few datasets" in str(result)


def test_a_family_counts_once():
    names = [name for name in catalog() if catalog_family(name)]
    assert {catalog_family(name) for name in names} == {"scenes", "birdsong"}
    assert names == [name for name, entry in catalog().items() if entry.source in ("scenes", "birdsong")]
    table = score_table(33).set_axis(names)
    assert gate(table, table - 0.03)


def test_runtime_is_opt_in():
    before, after = (
        long_form(BASE).assign(seconds=1.0),
        long_form(BASE).assign(seconds=lambda t: 1.0 + 2 * (t.method == "M2")),
    )
    assert gate(before, after) and kinds(gate(before, after, max_slowdown=2)) == [("slowdown", "M2", None)]


@pytest.mark.slow
def test_error_rates_by_simulation():
    from perf.gate import failure_rate

    assert failure_rate(0, 0.03, 0.9, 200) <= 0.08 and failure_rate(0.02, 0.02, 0.9, 60) >= 0.9


def test_outputs_and_exit_status(tmp_path, cli, monkeypatch):
    name = "<b>|a_b"
    BASE.rename(columns={"M1": name}).to_csv(tmp_path / "old.csv")
    changed("d03", "M1", -0.3).rename(columns={"M1": name}).to_csv(tmp_path / "new.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(write(tmp_path / "summary.md", "earlier\n")))
    assert cli("baseline", "old.csv", "--out", "base.json")[0] == 0 and cli("gate", "base.json", "old.csv")[0] == 0
    status, out, _ = cli(
        "gate",
        "base.json",
        "new.csv",
        "--json",
        "--junit",
        "j.xml",
        "--html",
        "g.html",
        "--markdown",
        tmp_path / "summary.md",
    )
    assert status == 1 and json.loads(out)["regressions"][0]["method"] == name
    assert [case.get("classname") for case in ElementTree.parse("j.xml").iterfind(".//testcase[failure]")] == [name]
    assert (tmp_path / "summary.md").read_text().startswith("earlier") and r"&lt;b&gt;\|a\_b" in (
        tmp_path / "summary.md"
    ).read_text()
    assert "&lt;b&gt;|a_b" in (tmp_path / "g.html").read_text()
    assert cli("gate", "base.json", "absent.csv")[0] == cli("baseline", "old.csv", "--out", "new.csv")[0] == 2


def test_a_baseline_changes_by_one_line_for_one_cell(tmp_path):
    versions = []
    for table in (BASE, changed("d03", "M1", 0.01).iloc[::-1]):
        write_baseline(table, tmp_path / "b.json")
        versions.append((tmp_path / "b.json").read_text().splitlines())
    assert sum(a != b for a, b in zip(*versions, strict=True)) == 1


def test_per_bag_evidence_is_used_where_the_draws_are_the_same(tmp_path):
    source = (
        "import numpy as np\ndef k(a, b):\n    return np.exp(-np.sum((a[:{0}].min(axis=0) - "
        "b[:{0}].min(axis=0)) ** 2))\n"
    )
    text = SMALL_STUDY.replace("n_bags = 40", "n_bags = 300") + 'preprocess = "all"\n[methods.M]\nkernel = "k.py:k"'
    write(tmp_path / "k.py", source.format(5))
    write_baseline(run_study(tmp_path, text, datasets=["one"]).folder, tmp_path / "base.json")
    write(tmp_path / "k.py", source.format(3))
    [found] = gate(tmp_path / "base.json", run_study(tmp_path, text, datasets=["one"]).folder).regressions
    assert "McNemar" in found.evidence and found.before - found.after < 0.2
    reseeded = gate(tmp_path / "base.json", run_study(tmp_path, text, datasets=["one"], seed=1).folder)
    assert not reseeded.passed and "seed: 0 and 1" in str(reseeded)  # with no search, a seed has no luck in its draws


@pytest.mark.parametrize(("bags", "newly_wrong", "passes"), [(100, 24, True), (100, 35, False), (1000, 240, False)])
def test_after_a_new_seed_a_collapse_must_be_clear_of_a_bad_draw(tmp_path, bags, newly_wrong, passes):
    def side(seed, wrong):
        bits = b64encode(np.packbits(np.arange(bags) < wrong)).decode()
        cell = {"dataset": "d", "method": "m", "score": 1 - wrong / bags, "wrong": bits}
        content = {"bagbench_baseline": 1, "metric": "accuracy", "lower_is_better": False, "protocol": {"seed": seed}}
        content |= {"datasets": {"d": {"data_hash": "same", "bags": bags}}, "cells": [cell]}
        return write(tmp_path / f"{seed}.json", json.dumps(content))

    assert gate(side(0, 10), side(1, 10 + newly_wrong)).passed is passes


@pytest.mark.slow
def test_a_broken_kernel_trips_our_own_gate(tmp_path):
    broken = (
        "from bagbench.benchmark.kernels import NSK\nclass Broken(NSK):\n    def shared_part(self, k, bags, "
        "train, offset):\n"
    )
    write(
        tmp_path / "broken.py",
        broken + "        return super().shared_part(k, [bag[:1] for bag in bags], train, offset)\n",
    )
    run = run_study(tmp_path, 'extends = "quick"' + NSK_METHOD.replace('"NSK"', '"broken.py:Broken"'), methods=["NSK"])
    result = gate(ROOT / ".ci" / "quick-baseline.json", run.folder, exclude=["EMD", "MMD", "mi-Graph", "YARDS", "Box"])
    assert ("drift", "NSK", None) in kinds(result) and {r.method for r in result.regressions} == {"NSK"}
