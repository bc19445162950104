import json
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bagbench.benchmark import BagScaler
from bagbench.benchmark.harness import Run
from bagbench.benchmark.harness.store import Store
from bagbench.benchmark.study import load_study
from bagbench.data import InputError, gmi_gen, load
from conftest import EMD_METHOD, NSK_METHOD, SMALL_STUDY, predictions_of, results_of, run_study, write
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline

STUDY = SMALL_STUDY + NSK_METHOD + EMD_METHOD


def save_bags(path, bags, labels):
    rows = [
        [f"b{index}", label, *instance]
        for index, (bag, label) in enumerate(zip(bags, labels, strict=True))
        for instance in bag
    ]
    pd.DataFrame(rows, columns=["bag", "label", *(f"x{i}" for i in range(len(rows[0]) - 2))]).to_csv(path, index=False)


@pytest.mark.parametrize(("preprocess", "solver"), [("train", "fast"), ("all", "fast"), ("all", "svc")])
def test_equals_a_plain_nested_cross_validation(tmp_path, preprocess, solver):
    run = run_study(tmp_path, STUDY.replace("[protocol]", f'[protocol]\npreprocess = "{preprocess}"'), solver=solver)
    for cell in run.cells[:2]:
        bags, expected = cell.data.bags.unpack(), []
        for split in cell.splits:
            scaled = BagScaler().fit(bags if preprocess == "all" else [bags[i] for i in split.train]).transform(bags)

            def predict(candidate, train, test, cell=cell, scaled=scaled):
                return (
                    cell.method.build(candidate)
                    .fit([scaled[i] for i in train], cell.data.targets[train])
                    .predict([scaled[i] for i in test])
                )

            folds = [(split.train[a], split.train[b]) for a, b in split.inner_pairs()]
            right = [sum((predict(c, a, b) == cell.data.targets[b]).sum() for a, b in folds) for c in cell.candidates]
            expected.extend(predict(cell.candidates[np.argmax(right)], split.train, split.test))
        assert cell.result.predicted.tolist() == expected
    table = predictions_of(run.folder)
    accuracy = (table.truth == table.predicted).groupby([table.dataset, table.method]).mean()
    assert results_of(run.folder).accuracy.to_dict() == pytest.approx(accuracy.to_dict())


def test_scores_depend_on_nothing_else_and_work_is_neither_repeated_nor_stale(tmp_path):
    whole = predictions_of(run_study(tmp_path, STUDY, jobs=2).folder)
    part = predictions_of(run_study(tmp_path, STUDY, out="part", datasets=["two"], methods=["emd"]).folder)
    assert part.equals(whole.query("dataset == 'two' and method == 'EMD'").reset_index(drop=True))

    def statuses(text, out="run", **options):
        return list(
            Run(load_study(str(write(tmp_path / "s.toml", text)), **options), tmp_path / out).look_up().values()
        )

    assert statuses(STUDY) == ["cached"] * 4
    assert statuses('reuse = ["part"]' + STUDY, out="new") == ["to do"] * 3 + ["reused"]
    assert statuses(SMALL_STUDY + NSK_METHOD.replace("1e3", "1e4") + EMD_METHOD) == ["to do", "cached"] * 2
    assert statuses(STUDY.replace("seed = 1", "seed = 2")) == ["cached"] * 2 + ["to do"] * 2
    assert statuses(STUDY, seed=1) == statuses(STUDY.replace("inner_folds = 3", "inner_folds = 2")) == ["to do"] * 4
    before = (tmp_path / "run" / "results.csv").read_bytes()
    assert (run_study(tmp_path, STUDY).folder / "results.csv").read_bytes() == before


def test_datasets_that_share_bags_score_as_they_do_alone(tmp_path):
    data = gmi_gen(40, 5)
    for name, labels in {"a": data.labels, "b": np.roll(data.labels, 1), "twin": data.labels}.items():
        save_bags(tmp_path / f"{name}.csv", data.bags, labels)
    text = 'datasets = ["a.csv", "b.csv", "twin.csv"]\n[protocol]\npreprocess = "all"\n' + NSK_METHOD + EMD_METHOD
    together, alone = (run_study(tmp_path, text).folder, run_study(tmp_path, text, out="alone", datasets=["b"]).folder)
    assert predictions_of(alone).equals(predictions_of(together).query("dataset == 'b'").reset_index(drop=True))
    assert set(results_of(together).family) == {"a"} and set(results_of(together).status) == {"ok"}


@pytest.mark.parametrize("kernel", ["YARDS", "Box"])
def test_a_held_out_bag_changes_nothing_that_was_fitted(tmp_path, kernel):
    text = SMALL_STUDY + f'[methods.M]\nkernel = "{kernel}"\ndraws = 4\nsearch.C = {{ log_uniform = [1, 1e4] }}'
    study = load_study(str(write(tmp_path / "s.toml", text)), ["one"])
    cells = []
    for shift in (0, 50):
        run = Run(study, tmp_path / str(shift))
        [cell] = run.cells
        bags = cell.data.bags.unpack()
        bags[cell.splits[0].test[0]] += shift
        cell.data = replace(cell.data, bags=cell.data.bags.of(bags))  # the hashes, and so the folds, stay
        with run.locked():
            run.execute(1)
        cells.append(cell.result)
    first, second = ({k: v for k, v in result.record["folds"][0].items() if k != "fit_seconds"} for result in cells)
    assert first == second and cells[0].decision[0] != cells[1].decision[0]
    np.testing.assert_allclose(cells[0].decision[1:10], cells[1].decision[1:10], rtol=1e-9)


@pytest.mark.slow
def test_shuffled_labels_score_at_chance_over_repeated_random_splits(tmp_path):
    protocol = (
        '[protocol]\nshuffle_labels = true\nrepeats = 4\nsplits = "random"\ntest_share = 0.25\nselect_by = "roc_auc"'
    )
    run = run_study(
        tmp_path, SMALL_STUDY.replace("[protocol]", protocol).replace("n_bags = 40", "n_bags = 120") + NSK_METHOD
    )
    results = results_of(run.folder)
    assert abs(results.accuracy.mean() - 0.5) < 0.06 and (results.accuracy_sd > 0).all()
    assert len(predictions_of(run.folder)) == 2 * 4 * 4 * 30


def test_every_kind_of_method_runs_and_is_reported(tmp_path, cli):
    methods = {
        "mkl": 'kernel = "Sum"\nlearner = "mkl"\nparams.kernels = [{ type = "NSK" }, { type = "MinMax" '
        "}]\nsearch.kernels__0__gamma = { uniform = [0.5, 2] }",
        "nu": 'kernel = "MILES"\nlearner = "nu-svm"\nparams.outer_gamma = 0.05\nsearch.nu = { choice = [0.2, 0.99] }',
        "shifted": 'kernel = "ShiftDiagonal"\nparams.kernel = { type = "EMD" }\nsearch.kernel__gamma = { choice '
        "= [0.5, 1] }",
        "edges": 'kernel = "EdgeGraph"\nparams.C = 10',
        "polynomial": 'kernel = "NSK"\nparams.instance_kernel = "polynomial"\nsearch.degree = { integer = [1, 3] }',
        "forest": 'estimator = "sklearn.ensemble:RandomForestClassifier"\npool = "min-max"\nparams.n_estimators = 5',
    }
    text = SMALL_STUDY + "".join(f"[methods.{name}]\ndraws = 3\n{body}\n" for name, body in methods.items())
    assert cli("run", write(tmp_path / "s.toml", text), "--out", tmp_path / "run", "--jobs", 1)[0] == 0
    assert results_of(tmp_path / "run").accuracy.min() > 0.7
    weights = json.loads((tmp_path / "run" / "manifest.json").read_text())["methods"]["mkl"]["mean_weights"]["one"]
    assert (
        sum(weights) == pytest.approx(1)
        and "multiple kernel learning" in (tmp_path / "run" / "report.html").read_text()
    )


def test_tabular_data_with_three_classes(tmp_path, cli):
    iris = load_iris(as_frame=True)
    iris.frame.assign(target=iris.target_names[iris.target]).to_csv(tmp_path / "iris.csv", index=False)
    text = (
        'datasets = ["iris.csv"]\n[protocol]\nouter_folds = 3\n'
        + NSK_METHOD
        + NSK_METHOD.replace("methods.NSK", "methods.ovo")
    )
    text += 'params.multiclass = "ovo"\n[methods.logistic]\nestimator = "sklearn.linear_model.LogisticRegression"'
    status, out, _ = cli("run", write(tmp_path / "s.toml", text), "--out", tmp_path / "run", "--jobs", 1)
    assert status == 0 and "on this one dataset" in out and results_of(tmp_path / "run").accuracy.min() > 0.9
    assert set(predictions_of(tmp_path / "run").predicted) == set(iris.target_names)


def test_regression(tmp_path, cli):
    bags = gmi_gen(60, 5).bags
    save_bags(tmp_path / "r.csv", bags, [bag[:, 0].mean() for bag in bags])
    text = 'datasets = [{ path = "r.csv", regression = true }]\n' + NSK_METHOD + 'learner = "svr"\n'
    text += '[methods.ridge]\nkernel = "NSK"\nlearner = "ridge"\nparams = { alpha = 1e-6, instance_kernel = "linear" }'
    assert cli("run", write(tmp_path / "s.toml", text), "--out", tmp_path / "run", "--jobs", 1)[0] == 0
    results = results_of(tmp_path / "run")
    assert results.rmse["r", "ridge"] < 1e-4 and results.r2["r", "NSK"] > 0.9
    assert json.loads(cli("compare", tmp_path / "run", "--json")[1])["order"] == ["ridge", "NSK"]


def test_the_shipped_reference_is_what_this_code_computes(tmp_path):
    """If this fails after a change that is meant to move scores, raise REVISION and `make reference`."""
    text = 'extends = "paper"\n'
    fresh = run_study(tmp_path, text, datasets=["musk1"])
    reused = run_study(tmp_path, text + 'reuse = ["paper"]', out="reused", datasets=["musk1"])
    assert all(cell.result.record["reused_from"] for cell in reused.cells)
    agreement = [
        np.mean(a.result.predicted == b.result.predicted) for a, b in zip(fresh.cells, reused.cells, strict=True)
    ]
    assert min(agreement) >= 0.95 and np.mean(agreement) >= 0.99  # another processor may round a near tie otherwise
    cell, musk = fresh.cells[2], load("musk1")
    plain = make_pipeline(cell.method.build(cell.result.record["folds"][0]["parameters"]))
    bags, split = BagScaler().fit_transform(musk.bags), cell.splits[0]
    decision = plain.fit([bags[i] for i in split.train], musk.labels[split.train]).decision_function(
        [bags[i] for i in split.test]
    )
    np.testing.assert_allclose(cell.result.decision[: len(decision)], decision, atol=5e-3)


def test_a_later_format_and_a_foreign_folder_are_refused(tmp_path):
    (tmp_path / "run").mkdir()
    write(tmp_path / "run" / "results.csv", "mine")
    with pytest.raises(InputError, match="would be lost"):
        run_study(tmp_path, STUDY)
    sqlite3.connect(tmp_path / "run" / "store.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(InputError, match="format 99"):
        run_study(tmp_path, STUDY)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("outer_folds", "outer_fold", "protocol.outer_fold: unknown key. Did you mean 'outer_folds'"),
        ("outer_folds = 4", 'outer_folds = "4"', "expected a whole number"),
        ("outer_folds = 4", "outer_folds = 30", "class '0' has 20 bags"),
        ("outer_folds = 4", 'preprocess = "trian"', "Did you mean 'train'"),
        ("outer_folds = 4", 'select_by = "rmse"', "does not suit"),
        ("outer_folds = 4", "outer_folds = ", "line 7"),
        ("log_uniform", "loguniform", "methods.NSK.search.gamma.loguniform: unknown key. Did you mean 'log_uniform'"),
        ("[1e-3, 1e1]", "[0, 1]", "low > 0"),
        ("search.gamma", "search.gama", "Did you mean 'gamma'"),
        ('kernel = "NSK"', 'kernel = "NKS"', "Did you mean 'NSK'"),
        ('kernel = "NSK"', 'kernel = "absent.py:f"', "cannot be imported"),
        ('kernel = "NSK"', 'kernel = "NSK"\noverrides = [{ datasets = ["muskk1"], params = {} }]', "mean 'musk1'"),
        ("n_bags", "bags", "Did you mean 'n_bags'"),
        ("datasets = [", 'datasets = ["musk3",', "Did you mean 'musk"),
        ("datasets = [", 'extends = "s.toml"\ndatasets = [', "extends itself"),
    ],
)
def test_a_mistake_in_a_study_is_explained_before_any_computing(tmp_path, cli, old, new, message):
    status, _, error = cli("run", write(tmp_path / "s.toml", STUDY.replace(old, new)), "--out", tmp_path / "run")
    assert status == 2 and message in error and not (tmp_path / "run").exists()


def test_a_missing_source_stops_the_run_before_it_starts(tmp_path, cli, monkeypatch):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setenv("BAGBENCH_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr("requests.get", offline)
    status, _, error = cli("run", "paper", "--datasets", "musk1,fox", "--out", tmp_path / "run")
    assert status == 2 and "fox.data" in error and "BAGBENCH_MIRROR" in error and not (tmp_path / "run").exists()


@pytest.mark.slow
def test_scores_do_not_depend_on_how_the_work_is_cut(tmp_path, monkeypatch):
    coarse = run_study(tmp_path, STUDY, out="coarse").folder
    monkeypatch.setattr("bagbench.benchmark.harness.jobs._FINE_ABOVE_WORKERS", 0)
    monkeypatch.setattr("bagbench.benchmark.harness.jobs._FINE_DEADLINE_SECONDS", 0)
    fine = run_study(tmp_path, STUDY, out="fine").folder
    assert len(Store(fine, writable=False).units()) > len(Store(coarse, writable=False).units())
    assert predictions_of(fine).equals(predictions_of(coarse))
