"""Logs that Inspect and lm-evaluation-harness wrote, against the figures that they report themselves."""

import json
import shutil
from pathlib import Path

import pytest
from bagbench.analysis import InputError, compare
from bagbench.data.files import grid
from bagbench.data.files.archives import read_members
from conftest import ROOT

LOGS, TUTORIAL = Path(__file__).parent / "logs", ROOT / "docs" / "examples" / "logs"


def reported(path):
    """By scorer and metric."""
    text = path.read_text() if path.suffix == ".json" else read_members(path, "header.json".__eq__)["header.json"]
    scores = json.loads(text)["results"]["scores"]
    return {(score["name"], name): metric["value"] for score in scores for name, metric in score["metrics"].items()}


def test_an_archive_gives_inspects_accuracy_and_standard_error():
    found = compare(TUTORIAL).one_dataset
    assert found.basis == "60 examples, with 3 tries averaged within each example"
    for name in ("large", "small"):
        theirs, ours = reported(TUTORIAL / f"{name}.eval"), found.intervals[f"mockllm/{name}"]
        assert (ours.value, ours.error) == pytest.approx((theirs["match", "accuracy"], theirs["match", "stderr"]))


@pytest.mark.parametrize(
    ("file", "ours", "theirs"),
    [
        ("two_scorers.json", "match", ("match", "accuracy")),
        ("two_scorers.json", "near", ("near", "mean")),
        ("two_scorers.json", "exact", ("exact", "accuracy")),
        ("errors.json", "accuracy", ("match", "accuracy")),
        ("no_samples.eval", "accuracy", ("match", "accuracy")),
    ],
)
def test_each_scorer_gives_inspects_mean(file, ours, theirs):
    [score] = compare(LOGS / file, metric=ours).mean_scores.values()
    assert score == pytest.approx(reported(LOGS / file)[theirs])


@pytest.mark.parametrize(
    ("file", "caution"),
    [
        ("errors.json", "1 sample with an error or no score, of 6"),
        ("stopped.json", "did not finish"),
        ("best_of_three.eval", "may take the best of several epochs"),
        ("no_samples.eval", "its summary is used"),
    ],
)
def test_what_a_log_lacks_is_a_caution(file, caution):
    assert caution in repr(compare(LOGS / file))


def test_logs_that_cannot_be_used_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"no_scores.eval: is an Inspect log with no scores"):
        compare(LOGS / "no_scores.eval")
    (tmp_path / "cut.eval").write_bytes((TUTORIAL / "large.eval").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut.eval: is not a readable archive"):
        compare(tmp_path / "cut.eval")
    monkeypatch.setattr(grid, "MAX_BYTES", 2 * (TUTORIAL / "large.eval").stat().st_size)
    with pytest.raises(InputError, match="when unpacked"):
        compare(TUTORIAL / "large.eval")


def rewritten(folder, name, edit):
    log = json.loads((LOGS / "stopped.json").read_text())
    edit(log)
    (folder / name).write_text(json.dumps(log))


def test_a_finished_retry_replaces_the_run_that_failed(tmp_path):
    def finish(log):
        log["status"] = "success"
        for sample in log["samples"]:
            sample["scores"] = {"match": {"value": "C" if sample["id"] > 1 else "I"}}

    shutil.copy(LOGS / "stopped.json", tmp_path)
    rewritten(tmp_path, "retry.json", finish)
    found = compare(tmp_path)
    assert found.mean_scores == pytest.approx({"mockllm/large": 5 / 6}) and "were then retried with success" in repr(
        found
    )


def test_samples_that_were_numbered_after_shuffling_are_paired_by_their_inputs(tmp_path):
    def as_model(name, ids):
        def edit(log):
            log["eval"] |= {"model": name, "task_id": name}
            for place, (sample, number) in enumerate(zip(log["samples"], ids, strict=True)):
                sample |= {"id": number, "scores": {"match": {"value": "CI"[place % 2]}}}

        rewritten(tmp_path, f"{name}.json", edit)

    as_model("a", [1, 2, 3, 4, 5, 6])
    as_model("b", [2, 3, 4, 5, 6, 1])
    with pytest.raises(InputError, match="--id-column input reads 2 methods"):
        compare(tmp_path)
    pair = compare(tmp_path, id_column="input").one_dataset.pairs[0]
    assert pair.advantage.error == pytest.approx(2**0.5 / 6)  # the least there is, as they agree on every question


def summaries():
    files = [json.loads(path.read_text()) for path in (LOGS / "lm_eval").glob("*/results_*.json")]
    return {content["model_name"]: content["results"] for content in files}


def test_samples_give_lm_evals_scores_and_standard_errors():
    by_task = compare(LOGS / "lm_eval").by_dataset
    for model, results in summaries().items():
        for task, metric, kind in [("pick_one", "acc", "none"), ("say_it", "exact_match", "loose")]:
            ours, theirs = by_task[task].intervals[model], results[task]
            assert (ours.value, ours.error) == pytest.approx(
                (theirs[f"{metric},{kind}"], theirs[f"{metric}_stderr,{kind}"])
            )


def test_a_metric_that_is_no_mean_comes_from_the_summary():
    expected = {model: results["guess_it"]["perplexity,none"] for model, results in summaries().items()}
    result = compare(LOGS / "lm_eval", metric="perplexity")
    assert result.mean_scores == pytest.approx(expected) and result.one_dataset is None


def test_a_field_of_the_questions_may_be_their_cluster():
    found = compare(LOGS / "lm_eval", cluster_column="passage").by_dataset["pick_one"]
    assert found.basis == "4 clusters by 'passage'"


def test_samples_that_are_cut_short_give_way_to_the_summary(tmp_path):
    folder = shutil.copytree(LOGS / "lm_eval", tmp_path / "logs")
    path = next(folder.glob("mock__small/samples_pick_one_*"))
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:5]))
    result = compare(folder)
    assert result.mean_scores == pytest.approx(compare(LOGS / "lm_eval").mean_scores)
    assert "holds 5 of the 12 questions" in repr(result) and "pick_one" not in result.by_dataset
