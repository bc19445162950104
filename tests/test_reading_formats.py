"""Other tools' files are recognised by their structure, and what a file declares wins over any guess."""

import json

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, compare, gate, write_baseline
from conftest import CASES, long_form, score_table, write

READING = CASES / "reading"
WIDE = score_table(6, 3, step=0.05)


def cautions(comparison):
    return " ".join(comparison.to_dict()["cautions"])


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write(path, json.dumps(content))


def test_lm_evaluation_harness_says_which_way_is_better():
    comparison = compare(READING / "declared_direction")
    assert comparison.order[0] == "forest" and comparison.table.lower_is_better


def test_each_task_of_lm_evaluation_harness_is_read_by_its_own_metric(tmp_path):
    for method in WIDE:
        results = {task: {"acc,none": score} for task, score in WIDE[method][:4].items()}
        results["sums"] = {"exact_match,strict-match": WIDE[method].d04, "exact_match_stderr,strict-match": 0.01}
        results["prose"] = {"surprise,none": 10 / WIDE[method].d05}
        directions = {task: {name.split(",")[0]: task != "prose" for name in of} for task, of in results.items()}
        content = {"results": results, "higher_is_better": directions, "model_name": method}
        write_json(tmp_path / method / "results.json", content)
    comparison = compare(tmp_path)
    assert comparison.n_datasets == 6
    assert comparison.to_dict()["mean_ranks"] == pytest.approx(WIDE.rank(axis=1, ascending=False).mean().to_dict())


@pytest.mark.parametrize("is_stored", [False, True])
def test_the_gate_watches_a_task_with_a_metric_of_its_own(tmp_path, is_stored):
    before = READING / "tasks_before"
    if is_stored:
        write_baseline(before, before := tmp_path / "baseline.json")
    assert not gate(before, READING / "tasks_after").passed
    assert gate(before, READING / "tasks_before").passed


def mteb_task(task, score):
    subsets = [
        {"hf_subset": name, "main_score": score + shift, "f1": 0.1} for name, shift in (("en", -0.1), ("de", 0.1))
    ]
    return {"task_name": task, "scores": {"validation": [subsets[0]], "test": subsets}, "evaluation_time": 3.0}


def mteb_task_before_1_11(task, score):
    scores = (
        {"cos_sim": {"pearson": 0.1, "spearman": score}} if task < "d03" else {"ndcg_at_10": score, "map_at_1": 0.2}
    )
    return {"mteb_dataset_name": task, "mteb_version": "1.0.1", "test": scores | {"evaluation_time": 3.0}}


@pytest.mark.parametrize("content_of", [mteb_task, mteb_task_before_1_11])
def test_a_folder_of_mteb_gives_each_tasks_main_score_on_the_test_split(tmp_path, content_of):
    for method in WIDE:
        folder = tmp_path / f"lab__{method}" / "0123abcd"
        write_json(folder / "model_meta.json", {"name": f"lab/{method}", "n_parameters": 110_000_000})
        for task, score in WIDE[method].items():
            write_json(folder / f"{task}.json", content_of(task, score))
    comparison = compare(tmp_path)
    assert comparison.table.methods == ["lab/M0", "lab/M1", "lab/M2"] and "not read" not in cautions(comparison)
    np.testing.assert_allclose(comparison.table.scores, WIDE)


def test_mteb_compares_only_the_subsets_that_every_model_has(tmp_path):
    for method in WIDE:
        for task, score in WIDE[method].items():
            content = mteb_task(task, score)
            if (method, task) == ("M2", "d00"):
                del content["scores"]["test"][0]
            write_json(tmp_path / method / f"{task}.json", content)
    comparison = compare(tmp_path)
    np.testing.assert_allclose(comparison.table.scores[0], WIDE.loc["d00"] + 0.1)
    assert "d00 (1 of 2)" in cautions(comparison)


@pytest.mark.parametrize("heading", ["value", "score", "result"])
def test_a_column_may_name_the_metric_in_every_row(heading):
    comparison = compare(long_form(WIDE, heading).assign(metric="rmse"))
    assert comparison.table.lower_is_better and comparison.order[0] == "M2"


@pytest.mark.parametrize(
    ("heading", "cell"), [("higher_is_better", False), ("lower_is_better", 1), ("goal", "minimize")]
)
def test_a_column_may_say_which_way_is_better_against_the_metrics_name(heading, cell):
    assert compare(long_form(WIDE, "accuracy").assign(**{heading: cell})).order[0] == "M2"


@pytest.mark.parametrize("other", ["dice", "rmse", "wobble"])
def test_the_gate_asks_about_a_metric_in_a_column_that_has_no_known_direction(tmp_path, other):
    before = long_form(WIDE, "score").assign(metric=lambda rows: np.where(rows.dataset < "d03", "wobble", other))
    after = before.assign(score=before.score + 3 * (before.metric == "wobble"))
    with pytest.raises(InputError, match="--lower-is-better(-where metric=wobble)? reads"):
        gate(before, after)
    with pytest.raises(InputError, match="--lower-is-better(-where metric=wobble)? reads"):
        write_baseline(before, tmp_path / "baseline.json")
    assert not gate(before, after, lower_is_better_where="metric=wobble").passed


def test_a_loss_in_every_heading_is_the_direction_of_the_table():
    table = WIDE.T.assign(Average=WIDE.mean()).add_suffix(" WER").rename_axis("model")
    comparison = compare(table)
    assert comparison.order[0] == "M2" and "Higher" not in cautions(comparison) and "effect" not in cautions(comparison)


def test_checkpoints_of_one_model_are_told_apart_by_their_folders(tmp_path):
    for step in WIDE:
        results = {task: {"acc,none": score, "odd,none": score / 2} for task, score in WIDE[step].items()}
        write_json(tmp_path / step / "results.json", {"results": results, "model_name": "net"})
    with pytest.raises(InputError, match=r"1\.\s+If each folder is another method, --file-names \S+ reads 3 "):
        compare(tmp_path)


@pytest.mark.parametrize("metric", ["TER", "bits_per_byte", "WER", "perplexity", "MASE", "FID"])
def test_well_known_errors_have_their_direction(metric):
    comparison = compare(long_form(WIDE, metric))
    assert comparison.order[0] == "M2" and not cautions(comparison).count("better")


def test_a_tracker_without_columns_of_methods_has_a_method_for_each_run():
    runs = {"accuracy": [0.7, 0.9, 0.8], "lr": [0.1, 0.01, 0.001]}
    mlflow = pd.DataFrame({"metrics.accuracy": runs["accuracy"], "params.lr": runs["lr"], "run_id": list("xyz")})
    mlflow = mlflow.assign(experiment_id=1, artifact_uri="file:a", start_time="2026-01-01", end_time="2026-01-02")
    wandb = pd.DataFrame({"Name": list("abc"), "ID": list("xyz"), "Notes": "-", "Runtime": [30, 40, 50]} | runs)
    assert compare(mlflow.assign(**{"tags.mlflow.runName": list("abc")})).order == compare(wandb).order == list("bca")
