"""Facts are not scores, all that is left unused is named, and ordinary files are read without a stop."""

import json
import shlex
import unicodedata

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, compare
from conftest import CASES, long_form, offers_in, score_table, write

READING = CASES / "reading"
WIDE = score_table(9, 3).add(np.linspace(-0.3, 0.05, 9).round(2), axis=0).round(3)
LONG = long_form(WIDE)


def cautions(comparison):
    return " ".join(comparison.to_dict()["cautions"])


def top_of(cli, *arguments):
    """The lines above the verdict."""
    status, out, error = cli("compare", *arguments)
    assert status == 0, error
    return out.split("\n\n")[0]


def examples(n=60):
    rng = np.random.default_rng(0)
    truth = rng.choice(["cat", "dog", "owl"], n)
    outputs = {name: np.where(rng.random(n) < share, truth, "cat") for name, share in (("svm", 0.9), ("knn", 0.6))}
    return pd.DataFrame({"id": range(n), "y_true": truth} | outputs)


@pytest.mark.parametrize(
    ("name", "options", "methods", "n_datasets"),
    [
        ("odd_model.csv", {}, {"forest", "CV"}, 1),
        ("spaced_model.csv", {}, {"forest", "Linear SVM"}, 1),
        ("file_for_each", {}, {"forest", "boost"}, 1),
        ("seconds.csv", {"lower_is_better": True}, {"forest", "boost", "linear"}, 9),
        ("mean_of_settings.csv", {"duplicates": "mean"}, {"forest", "boost"}, 9),
    ],
)
def test_ordinary_files_are_read_without_a_stop(name, options, methods, n_datasets):
    comparison = compare(READING / name, **options)
    assert (set(comparison.order), comparison.n_datasets) == (methods, n_datasets)


def test_half_a_percent_is_read_as_it_stands():
    table = compare(READING / "low_percentage.csv").table
    assert table.scores[table.datasets.index("hardest"), table.methods.index("lm-0")] == 0.5


@pytest.mark.parametrize(
    "mixed",
    [
        LONG.assign(accuracy=np.where(LONG.method == "M1", 100 * LONG.accuracy, LONG.accuracy)),
        pd.concat([LONG.assign(seed=0), LONG.assign(seed=1), LONG[:1].assign(seed=2, accuracy=100 * LONG.accuracy[0])]),
    ],
)
def test_a_real_mix_of_scales_stops_and_its_first_cure_gives_the_plain_scores(tmp_path, cli, mixed):
    mixed.to_csv(path := tmp_path / "t.csv", index=False)
    status, _, error = cli("compare", path)
    option, name = offers_in(error)[0].arguments
    assert (status, option) == (2, "--percent")
    np.testing.assert_allclose(compare(path, percent=name).table.scores, WIDE)


def test_a_fact_among_tasks_is_no_dataset():
    comparison = compare(READING / "fact_among_tasks.csv")
    assert comparison.n_datasets == 6 and "look like a result: 'Compute (ZF)'" in cautions(comparison)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("flag_among_methods.csv", "--exclude has_labels reads 3 methods"),
        ("two_part_names", "--file-names .* reads 2 methods .* on 3 datasets"),
        ("settings", "settings and no results"),
    ],
)
def test_a_real_doubt_stops_and_says_what_each_cure_reads(name, message):
    with pytest.raises(InputError, match=message):
        compare(READING / name)


@pytest.mark.parametrize(
    "settings", [{"batch": [128, 64, 32], "layers": [50, 34, 18]}, {"lr": [1e-3, 5e-4, 2e-5], "p": [0.5, 0.3, 0.1]}]
)
def test_settings_among_the_datasets_stop_whatever_their_size(settings):
    table = (100 * WIDE[:2]).T.rename_axis("model").sort_values("d00")
    with pytest.raises(
        InputError, match="may be settings, .* If they are settings, .* reads 3 methods .* on 2 datasets"
    ):
        compare(table.assign(**settings))


def test_a_speed_with_minus_one_for_unknown_is_no_dataset_in_silence():
    table = score_table(5, 12, step=0.03).T.rename_axis("model") * 20
    pace = [-1, 417.6, -1, 16.1, 2793.7, -1, 68.5, 955.8, -1, 5531.1, 89.7, 148.2]
    with pytest.raises(InputError, match="'pace' varies far more"):
        compare(table.assign(pace=pace), metric="WER")
    assert "'pace' is taken as a dataset" in cautions(compare(table.assign(pace=sorted(pace)[::-1]), metric="WER"))


def test_numbered_headings_may_be_folds():
    table = WIDE[:5].reset_index(drop=True).T.rename_axis("model")
    assert "--layout long reads 3 methods" in cautions(compare(table))
    np.testing.assert_allclose(compare(table, layout="long").table.scores, [WIDE[:5].mean()])


def test_an_average_of_some_methods_is_never_one_in_silence():
    table = WIDE.assign(Average_Performance=WIDE[["M0", "M1"]].mean(axis=1))
    assert "'Average_Performance' is taken as a method" in cautions(compare(table))


def test_a_method_that_mostly_scores_nothing_is_no_fact():
    assert compare((100 * WIDE).assign(weak=[0] * 8 + [6.9])).n_methods == 4


@pytest.mark.parametrize("versions", [["1.0", "1.5", "2.0"], ["3.1", "3.9", "3.10"]])
def test_methods_may_be_called_like_versions(tmp_path, versions):
    table = LONG.replace({"method": dict(zip(WIDE, versions, strict=True))})
    table[:-1].to_csv(path := tmp_path / "t.csv", index=False)
    assert compare(path).order == versions


def test_a_column_of_ids_in_which_rows_differ_is_named():
    table = LONG.assign(dataset=LONG.dataset.str[1:].astype(int) * 7).rename(columns={"dataset": "openml_id"})
    with pytest.raises(InputError, match="--dataset-column openml_id reads 3 methods .* on 9 datasets"):
        compare(table)
    assert "differ in 'openml_id'" in cautions(compare(table, duplicates="mean"))


def test_spellings_are_named_where_they_leave_nothing_to_compare():
    names = np.where(LONG.dataset < "d04", "random_forest", "random-forest")
    with pytest.raises(InputError, match="'random-forest' and 'random_forest'"):
        compare(LONG.assign(method=np.where(LONG.method == "M0", names, LONG.method)))


def test_a_second_table_below_a_title_is_not_merged_into_the_first(tmp_path):
    path = write(tmp_path / "t.csv", f"Accuracy\n{WIDE.to_csv()}\nRMSE\n{(2 * WIDE).to_csv()}")
    with pytest.raises(InputError, match="has 2 tables"):
        compare(path)
    second = compare(path, sheet="2").table
    assert second.lower_is_better and np.allclose(second.scores, 2 * WIDE)


def test_a_frame_that_pandas_printed_is_read(tmp_path):
    np.testing.assert_allclose(compare(write(tmp_path / "t.txt", WIDE.to_string())).table.scores, WIDE)


@pytest.mark.parametrize("marks", ["is_correct", "zz"])
def test_marks_of_right_answers_do_not_displace_their_model(marks):
    table = (examples(200).set_index("id") == "cat").astype(int)
    assert set(compare(table.assign(**{marks: (table.svm == table.y_true).astype(int)})).order) == {"svm", "knn"}


def test_a_model_that_mostly_refuses_is_a_model():
    table = examples().assign(shy=lambda t: np.where(t.id % 4, "refused", t.y_true))
    accuracies = [(table[name] == table.y_true).mean() for name in ("knn", "shy", "svm")]
    assert compare(table).table.scores[0].tolist() == accuracies


def test_a_column_that_matches_the_truth_by_chance_alone_is_a_caution():
    table = (examples(200).set_index("id") == "cat").astype(int).assign(is_test=[0, 1] * 100)
    assert "'is_test' are taken as predictions too" in cautions(compare(table))


def test_settings_beside_results_are_listed_as_unused(tmp_path, cli):
    for method in WIDE:
        (tmp_path / method).mkdir()
        WIDE[method].rename("accuracy").to_csv(tmp_path / method / "scores.csv")
        write(tmp_path / method / "arguments.json", json.dumps({"lr": 0.001, "epochs": 30, "batch_size": 64}))
    top = top_of(cli, tmp_path)
    assert "3 methods on 9 datasets" in top and "M1/arguments.json" in top


def test_a_summary_does_not_take_a_result_of_the_same_name_with_it():
    table = WIDE.rename(columns={"M0": "Average"}).assign(M3=WIDE.M1 - np.linspace(0, 0.2, 9))
    with pytest.raises(InputError, match="'Average' is no dataset, but is also the name of a method"):
        compare(pd.concat([table, table.mean().to_frame("Average").T]).rename_axis("dataset"))


def test_a_row_of_totals_is_set_aside_without_a_stop():
    comparison = compare(pd.concat([WIDE, WIDE.sum().to_frame("Total").T]).rename_axis("dataset"))
    assert comparison.n_datasets == 9 and "look like a result: 'Total'" in cautions(comparison)


def test_a_mean_row_and_a_mean_column_may_have_one_name():
    table = WIDE.assign(Average=WIDE.mean(axis=1))
    comparison = compare(pd.concat([table, table.mean().to_frame("Average").T]).rename_axis("dataset"))
    assert (comparison.n_datasets, comparison.n_methods) == (9, 3)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (LONG.assign(origin=np.where(LONG.dataset < "d04", "images", "text")), "origin"),
        (examples().assign(ward=["north", "south", "east"] * 20), "ward"),
    ],
)
def test_an_unused_grouping_is_a_caution_at_the_top_until_it_is_excluded(tmp_path, cli, table, column):
    table.to_csv(path := tmp_path / "t.csv", index=False)
    assert f"'{column}'" in top_of(cli, path)
    assert "Caution" not in top_of(cli, path, "--exclude", column)


def test_every_column_is_used_or_named(tmp_path, cli):
    extras = {"note": [f"run {n}" for n in range(27)], "n_train": 100, "f1": LONG.accuracy / 2, "host": "a"}
    LONG.assign(**extras).to_csv(path := tmp_path / "t.csv", index=False)
    assert all(name in cli("compare", path)[1] for name in extras)


@pytest.mark.parametrize(("usual", "stray"), [("SVM", "svm"), ("Größe", unicodedata.normalize("NFD", "Größe"))])
@pytest.mark.parametrize("column", ["method", "dataset"])
def test_a_stray_spelling_is_mended_and_named(column, usual, stray):
    table = LONG.replace({column: {LONG[column][0]: usual}})
    plain = compare(table)
    table.loc[0, column] = stray
    comparison = compare(table)
    assert comparison.to_dict()["mean_ranks"] == plain.to_dict()["mean_ranks"]
    assert f"taken as one {column}: '{usual}'" in cautions(comparison)


def test_a_stray_spelling_among_predictions_is_named():
    assert "'forest' and 'FOREST'" in cautions(compare(READING / "stray_spelling.csv"))


def test_files_of_predictions_are_matched_by_text_that_they_share(tmp_path):
    table = examples().assign(id=pd.date_range("2026-01-01", periods=60)).rename(columns={"id": "day"})
    for order, model in enumerate(["svm", "knn"]):
        rows = table[["day", "y_true", model]].rename(columns={model: "y_pred"}).sample(frac=1, random_state=order)
        rows.to_csv(tmp_path / f"{model}.csv", index=False)
    assert compare(tmp_path).to_dict()["one_dataset"]["pairs"] == compare(examples()).to_dict()["one_dataset"]["pairs"]


def test_a_merged_outer_name_and_ranks_as_subscripts_are_read(tmp_path):
    lines = [" & & " + " & ".join(WIDE)]
    for number, scores in enumerate(WIDE.to_numpy()):
        outer = "" if number % 3 else f"corpus {number}"
        lines.append(f"{outer} & net {'abc'[number % 3]}" + "".join(f" & ${score}_{{2}}$" for score in scores))
    text = "\\begin{tabular}{lllll}\n" + " \\\\\n".join(lines) + "\n\\end{tabular}"
    np.testing.assert_allclose(compare(write(tmp_path / "t.tex", text)).table.scores, WIDE)


@pytest.mark.parametrize(
    ("arguments", "n_datasets", "first"),
    [
        ("multi_mergedTable_VUS-PR.csv", 180, ["CNN"]),
        ("base_llm_benchmark_eval.csv", 5, ["Qwen/Qwen2-72B"]),
        ("livebench_2026_01_08.csv", 20, ["gpt-5.5-xhigh", "gemini-3.1-pro-preview-high"]),
        (
            "pyod_time.csv --lower-is-better",
            17,
            ["PCA", "HBOS", "OCSVM", "LOF", "CBLOF", "KNN", "IForest", "MCD", "ABOD", "FB"],
        ),
    ],
)
def test_real_tables_with_facts_among_their_scores(shared, cli, monkeypatch, arguments, n_datasets, first):
    monkeypatch.chdir(shared / "results-2")
    result = json.loads(cli("compare", *shlex.split(arguments), "--json")[1])
    assert (result["n_datasets"], result["order"][: len(first)]) == (n_datasets, first)


def test_gaps_are_a_caution_at_the_top(tmp_path, cli):
    LONG[1:].to_csv(path := tmp_path / "t.csv", index=False)
    assert "leave out 1 dataset" in top_of(cli, path)


@pytest.mark.parametrize("pattern", ["{}_seed{}", "('{}', 0.0, {})"])
def test_seeds_inside_the_datasets_names_are_a_caution(pattern):
    names = [pattern.format(name, seed) for name in ("iris", "wine", "glass") for seed in (1, 2, 3)]
    assert "3 names that each recur with the numbers 1, 2, 3" in cautions(compare(WIDE.set_axis(names)))
    assert "recur" not in cautions(compare(WIDE))


def test_a_dataset_that_ranks_the_methods_the_other_way_round_is_a_caution():
    table = score_table(3, 20, step=0.02).T.rename_axis("model")
    assert "other way round" not in cautions(compare(table))
    found = cautions(compare(table.assign(made_up=1.3 - table.d00)))
    assert "--lower-is-better-where dataset=made_up reads" in found and "--metric made_up reads 20 methods" in found


def test_headings_that_recur_under_each_method_may_be_metrics_of_any_name():
    table = pd.concat({name: pd.DataFrame({"Cov": WIDE[name], "IS": 3 * WIDE[name]}) for name in WIDE}, axis=1)
    assert "--metric IS reads 3 methods" in cautions(compare(table))
    np.testing.assert_allclose(compare(table, metric="IS").table.scores, 3 * WIDE)


def test_predictions_of_two_tasks_are_each_held_against_their_own_truth():
    kinds = examples().set_index("id").set_axis(["true_kind", "pred_kind_svm", "pred_kind_knn"], axis=1)
    pets = kinds.replace("owl", "cat").rename(columns=lambda name: name.replace("kind", "pet"))
    assert compare(kinds.join(pets), truth_column="true_kind").order == ["kind_svm", "kind_knn"]


def test_settings_are_offered_before_a_name_that_includes_the_dataset():
    table = pd.concat([LONG.assign(depth="ab"[depth - 1], accuracy=LONG.accuracy - depth / 100) for depth in (1, 2)])
    table = pd.concat([table.assign(seed=seed) for seed in (0, 1)])
    with pytest.raises(InputError, match="--method-column depth reads 6 methods"):
        compare(table.assign(experiment=table.dataset + table.method + table.depth).iloc[:, ::-1])


def test_a_change_in_percent_may_follow_a_spread():
    cells = WIDE.map(lambda score: f"_**{score}**_ (±0.004) (+1.20%)")
    np.testing.assert_allclose(compare(cells).table.scores, WIDE)


def test_numbered_classes_are_no_settings(tmp_path):
    table = (examples(100).set_index("id") == "cat").astype(int).assign(seed=1)
    table.drop(columns="knn").rename(columns={"svm": "y_pred"}).to_csv(tmp_path / "svm.csv")
    table.drop(columns=["svm", "seed"]).rename(columns={"knn": "y_pred"}).assign(seed=0).to_csv(tmp_path / "knn.csv")
    assert compare(tmp_path).order == ["svm", "knn"]
