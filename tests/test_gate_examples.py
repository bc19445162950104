"""The gate on examples: changed test sets, slices, times, the three outcomes and the best results so far."""

import json
import shutil
import uuid
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, assert_no_regression, compare, gate, write_baseline
from bagbench.reports.gate_outputs import gate_html, gate_junit
from conftest import CASES, score_table
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

GATE = CASES / "gate"


def answers(n_wrong, count=720, first_id=0, **columns):
    return pd.DataFrame({"id": np.arange(count) + first_id, **columns, "correct": np.arange(count) >= n_wrong})


def kinds(result):
    return [regression.kind for regression in result.regressions]


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("rare_before.csv rare_after.csv --metric average_precision", 1, "fell from 0.8073 to 0.3543"),
        ("many.json many_added.csv", 0, "300 new examples did not count: new-0"),
        ("many.json many_swapped.csv --allow-removed 0.01", 1, "52 of 2,399 examples newly wrong"),
        ("many.json many_removed.csv --allow-removed 0.01", 0, "PASSED"),
        ("many.json many_removed.csv", 1, "5 of the baseline's 2,400 examples are gone"),
        ("many_before.csv many_masked.csv --allow-removed 0.1", 1, "218 of 2,160 examples newly wrong"),
        ("tiny_tasks_before.csv tiny_tasks_after.csv --strict", 0, "PASSED"),
        ("slices_before.csv slices_after.csv --slice-column region", 1, "slice region = H fell from 0.875 to 0.625"),
        ("one_before.csv one_after.csv --strict", 3, "3 runs"),
        ("one_before.csv one_after.csv --json", 0, '"outcome": "undecided"'),
        ("latency_before.csv latency_after.csv --time latency_ms --max-slowdown 1.5", 1, "4.00 times as long"),
        ("../reading/tasks_before ../reading/tasks_after", 1, "fell from 0.71 to 0.01"),
        ("folders/good folders/worse_cut", 2, "predictions.csv: is cut short"),
        ("folders/good folders/worse", 1, "25 of 200 examples newly wrong"),
        ("folders/good folders/worse_param", 1, "25 of 200 examples newly wrong"),
    ],
)
def test_the_shared_cases(cli, monkeypatch, tmp_path, command, status, words):
    monkeypatch.chdir(GATE)
    if "many.json" in command:
        write_baseline("many_before.csv", tmp_path / "many.json")
    found, out, error = cli("gate", *(tmp_path / word if word == "many.json" else word for word in command.split()))
    assert found == status and words in out + error
    assert not {"cell", "cells", "Holm", "drop"} & set(out.partition("\n\n")[0].split())


def random_predictions(rng, seed, metric, repeat_column):
    shared, count = np.random.default_rng(seed), 120
    truth = shared.normal(size=count)
    table = pd.DataFrame({"id": [f"item-{n}" for n in shared.permutation(count)], "user": np.arange(count) // 4})
    table = table.assign(region=shared.choice(["north", "south"], count), dataset=np.repeat(["a", "b"], count // 2))
    parts = []
    for repeat in range(2 if repeat_column else 1):
        guess = truth + rng.normal(0, rng.uniform(0.3, 1), count)
        outputs = {"y_true": truth, "y_pred": guess}
        if metric not in ("rmse", "r2"):
            outputs = {"y_true": (truth > 0) * 1, "y_pred": (guess > 0) * 1, "score": 1 / (1 + np.exp(-guess))}
        parts.append(table.assign(**outputs, **({repeat_column: repeat} if repeat_column else {})))
    return pd.concat(parts)


@given(
    st.integers(0, 1000),
    st.sampled_from(["accuracy", "macro_f1", "roc_auc", "average_precision", "log_loss", "rmse", "r2"]),
    st.sampled_from([None, "seed", "epoch"]),
    st.sampled_from([{}, {"cluster_column": "user"}, {"slice_column": "region"}]),
)
def test_a_baseline_gates_as_its_table_does(tmp_path_factory, seed, metric, repeat_column, groups):
    rng, path = np.random.default_rng(seed + 1), tmp_path_factory.mktemp("baseline") / "baseline.json"
    before, after = (random_predictions(rng, seed, metric, repeat_column) for _ in range(2))
    after = after[after.id != "item-7"]
    write_baseline(before, path, metric=metric, **groups)
    stored, direct = (
        gate(path, after, allow_removed=0.1),
        gate(before, after, allow_removed=0.1, metric=metric, **groups),
    )
    assert (stored.outcome, kinds(stored)) == (direct.outcome, kinds(direct))
    p_values = [[part.p for part in (*found.findings, *found.slices, *found.methods)] for found in (stored, direct)]
    assert p_values[0] == pytest.approx(p_values[1], rel=1e-6)


@pytest.mark.slow
def test_100_000_scores_with_long_ids_fit_in_2_mb_and_still_pair(tmp_path):
    rng = np.random.default_rng(0)
    labels = (rng.random(100_000) < 0.1) * 1
    ids = [str(uuid.UUID(bytes=rng.bytes(16))) for _ in labels]
    table = pd.DataFrame({"id": ids, "label": labels, "score": 1 / (1 + np.exp(-rng.normal(2 * labels)))})
    write_baseline(table, tmp_path / "b.json")
    assert (tmp_path / "b.json").stat().st_size < 2_000_000
    result = gate(tmp_path / "b.json", table[3:])
    assert "3 of the baseline's 100,000" in str(result)
    assert result.cells[0].before == pytest.approx(metrics.roc_auc_score(labels[3:], table.score[3:]))


def test_clusters_are_tested_as_compare_tests_them():
    table = pd.read_csv(CASES / "examples" / "clustered.csv")
    [p] = [pair["p"] for pair in compare(table, cluster_column="customer_id").to_dict()["one_dataset"]["pairs"]]
    first, second = (part.drop(columns="model") for _, part in table.groupby("model"))
    one_sided = gate(first, second, cluster_column="customer_id").findings[0].p
    assert 2 * min(one_sided, 1 - one_sided) == pytest.approx(p)


def test_small_tasks_are_pooled():
    tasks = np.tile([f"task {number}" for number in range(20)], 10)
    result = gate(answers(40, 200, task=tasks), answers(52, 200, task=tasks))
    assert kinds(result) == ["drift"] and "12 of 200 examples newly wrong" in str(result)
    assert stats.binomtest(12, 12, alternative="greater").pvalue <= result.methods[0].p < 0.001
    assert gate(answers(40, 200, task=tasks), answers(52, 200, task=tasks), min_drop=0.1).passed


def test_errors_are_pooled_whatever_the_units_of_each_dataset():
    rng = np.random.default_rng(0)
    errors, growth = rng.normal(size=(2, 400)), np.array([[1], [1.25]])

    def p_with(units):
        keys = {"dataset": np.repeat(list("abcd"), 100), "id": np.tile(range(100), 4), "y_true": truth * units}
        sides = (pd.DataFrame(keys | {"y_pred": (truth + side) * units}) for side in errors * growth)
        return gate(*sides, metric="rmse").methods[0].p

    truth = rng.normal(size=400)
    assert p_with(np.repeat([0.1, 1, 30, 1000], 100)) == pytest.approx(p_with(1)) and p_with(1) < 0.01


def test_min_drop_applies_to_drift():
    table = score_table(30)
    assert kinds(gate(table, table - 0.004)) == ["drift"] * 4 and gate(table, table - 0.004, min_drop=0.02).passed


def test_a_new_sample_is_tested_unpaired():
    before, after = answers(70), answers(130, first_id=1000)
    result = gate(before, after)
    expected = stats.ttest_ind(before.correct * 1, after.correct * 1, equal_var=False, alternative="greater").pvalue
    assert result.findings[0].p == pytest.approx(expected, rel=0.2) and "tested unpaired" in str(result)


def test_a_score_in_the_place_of_predictions_never_passes():
    outcomes = [gate(answers(72), pd.DataFrame({"accuracy": [score]})).outcome for score in (0.95, 0.9, 0.85)]
    assert outcomes == ["undecided", "undecided", "failed"]


def test_lost_columns_and_slices_never_pass(tmp_path):
    regions, path = np.repeat(["east", "west"], [200, 3800]), tmp_path / "b.json"
    before = answers(0, 4000, region=regions).assign(correct=lambda table: table.id % 10 > 0)
    worse = before.assign(id=before.id + 5000, correct=before.correct & ((before.id % 3 > 0) | (before.id >= 200)))
    write_baseline(before, path, slice_column="region")
    renamed = worse.rename(columns={"correct": "is_correct"})
    assert [found.slice for found in gate(path, renamed, min_drop=0.03).regressions] == ["region = east"]
    for lacking in (worse.drop(columns="region"), worse[200:]):
        assert gate(path, lacking, min_drop=0.03).doubts[0].slice == "region = east"


def test_half_of_the_folds_never_pass():
    before = pd.DataFrame({"fold": range(10), "accuracy": np.linspace(0.89, 0.91, 10)})
    assert gate(before, before[:5].assign(accuracy=before.accuracy + 0.006)).outcome == "undecided"


def test_a_tiny_task_hides_no_loss_in_the_large_ones():
    large = [(answers(100, 500, task=name), answers(115, 500, task=name)) for name in "abcd"]
    before, after = zip(*large, (answers(3, 4, task="tiny"), answers(2, 4, task="tiny")), strict=True)
    assert kinds(gate(pd.concat(before), pd.concat(after)))[0] == "drift"


def test_more_examples_are_not_asked_for_where_they_cannot_help():
    result = gate(answers(70, 5000), answers(70, 5000), must_detect=0.005)
    assert "a smaller --min-drop" in str(result)
    assert gate(answers(70, 5000), answers(70, 5000), must_detect=0.005, min_drop=0.002).outcome == "passed"


def test_a_run_without_its_predictions_is_an_error(tmp_path):
    (shutil.copytree(GATE / "folders" / "worse", tmp_path / "run") / "predictions.csv").unlink()
    with pytest.raises(InputError, match=r"predictions\.csv"):
        gate(GATE / "folders" / "good", tmp_path / "run")


def test_a_few_wild_predictions_are_undecided():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=2000)
    before = pd.DataFrame({"id": range(2000), "y_true": truth, "y_pred": truth + rng.normal(size=2000)})
    result = gate(before, before.assign(y_pred=before.y_pred + 35 * (before.id < 3)), metric="rmse")
    assert result.outcome == "undecided" and result.findings[0].p == pytest.approx(1 / 2**3)
    assert "rose from" in str(result) and "no regression found" not in str(result)
    assert result.doubts[0].needed.count > 2000


def test_the_examples_that_it_asks_for_are_enough():
    [doubt] = gate(answers(5, 60), answers(5, 60)).doubts
    enough, too_few = doubt.needed.count, doubt.needed.count - 5
    assert [gate(answers(5, n), answers(5, n)).outcome for n in (enough, too_few)] == ["passed", "undecided"]


def test_undecided_warns_in_pytest_and_is_skipped_in_junit():
    sides = answers(5, 60), answers(6, 60)
    with pytest.warns(UserWarning, match="UNDECIDED"):
        result = assert_no_regression(*sides)
    assert ElementTree.fromstring(gate_junit(result)).get("skipped") == "1"
    with pytest.raises(AssertionError, match="UNDECIDED"):
        assert_no_regression(*sides, strict=True)


def test_a_slow_decline_is_caught_and_can_be_accepted(tmp_path, cli):
    path, latest = tmp_path / "b.json", GATE / "decline" / "8.csv"
    for number in range(9):
        out = cli("baseline", GATE / "decline" / f"{number}.csv", "--out", path, "--keep-best")[1]
    assert "0.8943 -> 0.8887 (the best so far, 0.9233, is kept)" in out
    [found] = gate(path, latest).regressions
    assert found.against_best and found.before == pytest.approx(0.9233, abs=1e-4)
    assert "would lose" in cli("baseline", latest, "--out", path, "--keep-best", "--metric", "error")[2]
    assert (
        "forgets its best results" in cli("baseline", latest, "--out", path)[1]
        and gate(path, latest).outcome == "passed"
    )


def test_the_luck_of_the_best_is_allowed_for(tmp_path):
    """Eight newly wrong have p = 1/256. That fails against one earlier result, but not against the best of ten."""
    path, outcomes = tmp_path / "b.json", []
    for n_earlier in (1, 10):
        write_baseline(answers(50), path)
        for number in range(n_earlier):
            write_baseline(answers(58 - number % 2), path, keep_best=True)
        outcomes.append(gate(path, answers(58)).outcome)
    assert outcomes == ["failed", "passed"]


def test_a_slice_keeps_its_best_while_the_total_rises(tmp_path):
    def commit(number):
        east, west = answers(50 + 4 * number, 500, region="east"), answers(900 - 9 * number, 3000, 500, region="west")
        return pd.concat([east, west])

    for number in range(5):
        write_baseline(commit(number), tmp_path / "b.json", slice_column="region", keep_best=True)
    [found] = gate(tmp_path / "b.json", commit(5)).regressions
    assert (found.slice, found.before, found.after) == ("region = east", pytest.approx(0.9), pytest.approx(0.86))


def test_a_slow_decline_over_many_datasets_is_caught(tmp_path):
    table, path = score_table(30, 1), tmp_path / "b.json"
    for step in range(4):
        write_baseline(table - 0.004 * step, path, keep_best=True)
    result = gate(path, table - 0.012, min_drop=0.011)
    assert result.regressions[0].kind == "drift" and result.regressions[0].against_best


@pytest.mark.parametrize(("n_slow", "outcome"), [(0, "passed"), (16, "failed"), (200, "failed")])
def test_the_times_of_examples(tmp_path, n_slow, outcome):
    times = np.random.default_rng(0).uniform(10, 20, 200)
    write_baseline(answers(20, 200, latency_ms=times), tmp_path / "b.json", time="latency_ms")
    slower = 1.05 * times * np.where(np.arange(200) < n_slow, 5, 1)
    result = gate(tmp_path / "b.json", answers(20, 200, latency_ms=slower), max_slowdown=1.5, time="latency_ms")
    assert result.outcome == outcome
    if n_slow:
        assert result.regressions[-1].after == pytest.approx(np.quantile(slower, 0.95) / 1000)


def test_a_time_as_the_metric_gets_a_caution_and_is_no_drop():
    before = pd.DataFrame({"fold": range(5), "latency": [10, 11, 12, 11, 10]})
    text = str(gate(before, before.assign(latency=before.latency * 1.05)))
    assert "runners differ" in text and "rose from 10.8 to 11.34" in text


@pytest.mark.parametrize(
    ("fault", "named"), [(["absent.csv"], "absent.csv"), (["b.csv", "--max-drop", "2%"], "max-drop")]
)
def test_bad_input_writes_the_outputs_too(tmp_path, cli, fault, named):
    outputs = "--junit", tmp_path / "j.xml", "--markdown", tmp_path / "m.md", "--html", tmp_path / "p.html"
    assert cli("gate", GATE / "one_before.csv", *fault, *outputs)[0] == 2
    assert named in ElementTree.parse(tmp_path / "j.xml").find(".//error").text
    assert all(named in (tmp_path / name).read_text() for name in ("m.md", "p.html"))


def test_the_page_marks_no_improved_dataset_of_a_method_that_drifted():
    before = score_table(30, 1)
    after = before - 0.005
    after.iloc[:3] += 0.007
    result = gate(before, after)
    assert kinds(result) == ["drift"] and gate_html(result).count(">worse</td>") == 27
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["outcome"] == "failed"
