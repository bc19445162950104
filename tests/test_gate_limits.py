"""Several metrics and their limits in one gate, and what the gate says of its own power."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, gate, write_baseline
from bagbench.reports.gate_outputs import gate_html, gate_junit, gate_markdown
from conftest import write

CONFIG = """
max_slowdown = 2
[metrics.accuracy]
[metrics.wobble]
lower_is_better = true
max_drop = 0.5
[[limits]]
metric = "wobble"
dataset = "b"
max_drop = 5
"""


def table(seed, drop=0.0, sd=0.01):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"dataset": np.repeat(["a", "b"], 10), "method": "M", "fold": [*range(10)] * 2, "seconds": 1})
    return rows.assign(accuracy=rng.normal(0.9 - drop, sd, 20), wobble=rng.normal(100, 0.1, 20))


def found(result):
    return [(r.kind, r.metric, r.dataset) for r in result.regressions]


def test_each_metric_has_its_own_direction_and_limits(tmp_path):
    config, baseline = write(tmp_path / "gate.toml", CONFIG), tmp_path / "b.json"
    write_baseline(table(0), baseline, with_times=True, config=config)
    assert gate(baseline, table(1).assign(wobble=90), config=config)
    worse = table(1).assign(wobble=100.8)
    assert found(gate(baseline, worse, config=config)) == [("max-drop", "wobble", "a")]
    assert gate(baseline, worse, config=config, max_drop=0.9)
    result = gate(baseline, table(1, drop=0.05).assign(seconds=3, wobble=110), config=config)
    assert (
        "of M in accuracy, time, wobble" in result.headline and found(result).count(("slowdown", "accuracy", None)) == 1
    )
    assert json.dumps(result.to_dict(), allow_nan=False).count('"headline"') == 2


def test_a_baseline_keeps_all_its_metrics_without_the_file(tmp_path):
    write_baseline(table(0), tmp_path / "b.json", config=write(tmp_path / "gate.toml", CONFIG))
    write_baseline(table(1), tmp_path / "b.json")
    assert {metric for _, metric, _ in found(gate(tmp_path / "b.json", table(2).assign(wobble=110)))} == {"wobble"}


@pytest.mark.slow
def test_the_bound_on_false_alarms_covers_all_metrics(tmp_path):
    names = [f"m{number}" for number in range(6)]
    config = write(tmp_path / "gate.toml", "".join(f"[metrics.{name}]\nlower_is_better = false\n" for name in names))
    rng = np.random.default_rng(0)

    def noise():
        return pd.DataFrame(rng.normal(0.7, 0.05, (10, 6)), columns=names).assign(
            fold=range(10), dataset="d", method="M"
        )

    assert sum(not gate(noise(), noise(), config=config, alpha=0.2) for _ in range(60)) <= 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_drp = 1", "gate.toml: max_drp"),
        ("[[limits]]\ndataset = 'c'\nmax_drop = 0.1", "dataset 'c', which the baseline lacks"),
        ("[metrics.recall]", "has no 'recall'"),
        ("alpha = ", "is not TOML"),
        ("must_detect = 3", "Give a share"),
    ],
)
def test_a_mistake_in_the_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        gate(table(0), table(1), config=write(tmp_path / "gate.toml", text))


def test_the_stated_drop_is_probably_caught():
    stated = np.median([gate(table(seed), table(seed + 100)).detectable_drop for seed in range(20)])
    caught = [np.mean([not gate(table(s), table(s + 100, drop)) for s in range(40)]) for drop in (stated / 3, stated)]
    assert caught[0] < 0.5 and caught[1] >= 0.8


def test_little_power_is_said_everywhere_and_may_fail():
    weak, strong = (
        gate(table(0, sd=0.08), table(0, sd=0.08)[::-1].assign(fold=[*range(10)] * 2)),
        gate(table(0), table(1)),
    )
    assert weak.headline.startswith("UNDECIDED") and strong.headline.startswith("PASSED:")
    for write_out in (str, gate_html, gate_junit, gate_markdown):
        assert "UNDECIDED" in write_out(weak) and "UNDECIDED" not in write_out(strong)
        assert "no regression found" not in write_out(weak)
        assert strong.power in write_out(strong)
    assert ElementTree.fromstring(gate_junit(weak)).find(".//skipped") is not None
    assert gate(table(0), table(1), must_detect=0.04)
    assert found(gate(table(0), table(1), must_detect=0.012)) == [("power", "accuracy", None)]


def test_a_cell_shows_all_its_findings():
    after = table(1, drop=0.05).drop(index=3)
    after.loc[after.dataset == "a", "seconds"] = 3
    page = gate_html(gate(table(0), after, max_drop=0.02, max_slowdown=2))
    assert "missing, worse, too slow" in page and "<svg" in page and "max_drop 0.02" in page


@pytest.mark.parametrize("key", [{"fold": range(5)}, {"model": ["ours"] * 5, "seed": range(5)}])
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_rise_under_an_unknown_heading_does_not_pass(key, is_stored, tmp_path):
    before = pd.DataFrame(key | {"hallucinations": [0.10, 0.11, 0.09, 0.12, 0.10]})
    after = before.assign(hallucinations=[0.30, 0.32, 0.29, 0.31, 0.33])
    write_baseline(before, tmp_path / "baseline.json")
    result = gate(tmp_path / "baseline.json" if is_stored else before, after)
    assert result.outcome == "undecided" and "'hallucinations' rose" in str(result)
    assert gate(before, before).outcome == gate(before, after, higher_is_better=True).outcome == "passed"
    assert gate(before, after, lower_is_better=True).outcome == "failed"
    write_baseline(before, tmp_path / "settled.json", higher_is_better=True)
    assert gate(tmp_path / "settled.json", after).outcome == "passed"


def test_no_p_value_is_printed_for_a_change_without_noise():
    before, after = ({"seed": [0, 1, 2], "accuracy": scores} for scores in ([0.90, 0.92, 0.88], [0.88, 0.90, 0.86]))
    [found] = gate(before, after).regressions
    assert "no noise in the change" in found.evidence and "p =" not in found.evidence


def test_the_loss_that_a_gate_could_miss_is_never_over_100_points():
    examples = {"id": [1, 2, 3], "y_true": list("abb"), "y_pred": list("aab")}
    text = str(gate(examples, examples))
    assert "by any amount" in text and "of any size" in text and not re.search(r"\d{3} points", text)
