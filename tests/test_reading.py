import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, compare
from bagbench.data.files.frames import grid_from_frame
from conftest import long_form, score_table, write

WIDE = score_table(6, 3)
LONG = long_form(WIDE)
CSV = WIDE.to_csv()


def assert_clean(c, scale=1):
    assert c.table.methods == list(WIDE.columns) and len(c.table.datasets) == len(WIDE)
    np.testing.assert_allclose(c.table.scores, WIDE * scale)


TEXTS = {
    "semicolons and decimal commas": WIDE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": WIDE.to_csv(decimal=","),
    "tabs": WIDE.to_csv(sep="\t"),
    "aligned with spaces": WIDE.reset_index().to_string(index=False),
    "title, blank rows and footnote": "Table 3: results\n\n" + CSV.replace("\n", "\n,,,\n") + "Source: our runs\n",
    "saved index": WIDE.reset_index().to_csv(),
    "saved index twice": LONG.reset_index(names="Unnamed: 0").to_csv(),
    "blank corner": WIDE.rename_axis(None).to_csv(),
    "numbered datasets": WIDE.reset_index(drop=True).rename_axis("dataset_no").to_csv(),
    "percent signs": WIDE.map(lambda v: f"{100 * v:.1f} %").to_csv(),
    "spreads": WIDE.map(lambda v: f"{v} ± 0.02").to_csv(),
    "dressed spreads": WIDE.map(lambda v: f"**{v}** (0.02)").to_csv(),
    "ranks in brackets": WIDE.map(lambda v: f"{v} (2.5)").to_csv(),
    "closing rows": CSV + "Average,0.8,0.8,0.8\nAvg. rank,1,2,3\nW/T/L,1/2/3,1/2/3,-\n",
    "summary column": WIDE.assign(Average=WIDE.mean(axis=1).round(3)).to_csv(),
    "descriptor columns": WIDE.assign(**{"# instances": 100, "domain": "text"}).to_csv(),
    "transposed": WIDE.T.rename_axis("Method").to_csv(),
    "transposed with an average": WIDE.T.assign(Average=0.5).rename_axis("Model").to_csv(),
    "markdown": "| dataset | M0 | M1 | M2 |\n|---|---|---|---|\n"
    + "".join(f"| {' | '.join(line.split(','))} |\n" for line in CSV.split()[1:]),
    "long, other names": LONG.set_axis(["Data Set", "ALGORITHM", "Test Accuracy"], axis=1).to_csv(index=False),
    "long, unusual method column": LONG.rename(columns={"method": "contender"}).to_csv(index=False),
    "long, train and test": LONG.assign(train_accuracy=1.0)
    .rename(columns={"accuracy": "test_accuracy"})
    .to_csv(index=False),
    "long, mixed case": LONG.to_csv(index=False).replace("d01,M0", "D01,m0"),
    "long, merged cells": LONG.sort_values("dataset")
    .assign(dataset=lambda t: t.dataset.mask(t.dataset.duplicated(), ""))
    .to_csv(index=False),
    "long, stacked metrics": LONG.assign(f1=0.1).melt(["dataset", "method"], var_name="metric").to_csv(index=False),
    "repeated rows": CSV + CSV,
    "mean and std columns": pd.concat([WIDE.add_suffix("_mean"), (WIDE * 0).add_suffix("_std")], axis=1).to_csv(),
    "score and time columns": pd.concat([WIDE.add_suffix(" acc"), (WIDE * 9).add_suffix(" time")], axis=1).to_csv(),
    "one std column": WIDE.assign(M1_std=0.01).to_csv(),
    "counts, costs and differences": WIDE.assign(
        **{"#Inst": 150, "n": 1000, "d": range(4, 10), "Δ": 0.01, "Improvement (%)": 3.1, "Time (s)": 0.9}
    ).to_csv(),
    "rows of costs and counts": CSV + "Params (M),0.5,0.9,11\n1st Count,3,2,1\nAvg. (6),0.8,0.8,0.8\n",
    "transposed with costs and a mean row": pd.concat([WIDE.T, WIDE.mean(axis=1).round(3).to_frame("Average").T])
    .assign(FLOPs=0.7)
    .rename_axis("Method")
    .to_csv(),
    "tensors": WIDE.map(lambda v: f"tensor({v}, device='cuda:0')").to_csv(),
    "intervals": WIDE.map(lambda v: f"{v} [0.1, 0.99]").to_csv(),
    "subscript spreads": WIDE.map(lambda v: f"${v}_{{0.01}}$").to_csv(),
    "pivot table": LONG.pivot_table(index="dataset", columns="method").to_csv(),
    "pivot table of means and spreads": pd.concat({"mean": WIDE, "std": WIDE * 0}, axis=1).to_csv(),
    "latex": "\\begin{tabular}{@{}lccc@{}}\\toprule % rules\n"
    + CSV.replace(",", " & ").replace("\n", " \\\\ \\hline\n").replace("M1", "\\textbf{M1}")
    + "\\bottomrule\\end{tabular}",
    "dressed latex": WIDE.map(lambda v: f"\\textcolor{{red}}{{${v}_{{\\pm 0.2}}$}}$^\\dagger$").to_latex(),
    "grouped means and spreads": pd.concat([LONG] * 2)
    .groupby(["dataset", "method"])
    .agg({"accuracy": ["mean", "std"]})
    .to_csv(),
    "standard errors": WIDE.join((WIDE / 20).add_suffix(" SE")).to_csv(),
    "wide, stacked metrics": pd.concat([WIDE.assign(metric="accuracy"), (1 - WIDE).assign(metric="loss")]).to_csv(),
    "a column for each fold": LONG.assign(fold1=LONG.accuracy - 0.01, fold2=LONG.accuracy + 0.01)
    .drop(columns="accuracy")
    .to_csv(index=False),
    "a seed for each row": pd.concat([LONG.assign(accuracy=LONG.accuracy + by) for by in (-0.01, 0.01)])
    .assign(seed=range(100, 136))
    .to_csv(index=False),
    "scikit-learn's cv_results_": LONG.rename(columns={"accuracy": "mean_test_score"})
    .assign(rank_test_score=1, split0_test_score=0.1, split1_test_score=0.2, mean_fit_time=3, param_loss="hinge")
    .to_csv(index=False),
    "an experiment tracker's export": LONG.set_axis(["params.dataset", "params.model", "metrics.acc"], axis=1)
    .assign(**{"params.lr": 0.1, "start_time": 1.7e9})
    .to_csv(index=False),
}


@pytest.mark.parametrize("name", TEXTS)
def test_tables_as_people_type_them(tmp_path, name):
    assert_clean(compare(write(tmp_path / "table.csv", TEXTS[name])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(TEXTS["spreads"].replace("M0", "Größe").encode(encoding))
    assert "Größe" in compare(tmp_path / "t.csv").order


@pytest.mark.parametrize("name", ["M0−x", "M±", "Ré", "核", "M0’"])
def test_one_odd_character_in_utf8_reads_as_typed(tmp_path, name):
    assert name in compare(write(tmp_path / "t.csv", CSV.replace("M0", name))).order


def test_other_formats_and_frames(tmp_path):
    WIDE.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1)
    LONG.pivot_table(index="dataset", columns="method").to_excel(tmp_path / "pivot.xlsx")
    LONG.to_parquet(tmp_path / "a.parquet")
    LONG.to_json(tmp_path / "a.json", orient="records")
    WIDE.to_json(tmp_path / "b.json")
    for source in [*tmp_path.iterdir(), WIDE, LONG, WIDE.reset_index(drop=True), LONG.set_index(["dataset", "method"])]:
        assert_clean(compare(source))


def test_several_files_merge(tmp_path):
    assert_clean(compare(WIDE[["M0"]], LONG[LONG.method != "M0"]))
    for name in WIDE:
        WIDE[name].rename("accuracy").to_csv(tmp_path / f"{name}.csv")
    assert_clean(compare(sorted(tmp_path.iterdir())))
    for name in WIDE:
        (tmp_path / name).mkdir()
        (tmp_path / f"{name}.csv").rename(tmp_path / name / "scores.csv")
    assert_clean(compare(sorted(tmp_path.glob("*/scores.csv"))))


def test_folds_are_averaged_with_their_spread():
    c = compare(
        pd.concat(
            [LONG.assign(Fold=fold, accuracy=LONG.accuracy + shift) for fold, shift in enumerate([-0.01, 0, 0.01])]
        )
    )
    assert_clean(c)
    np.testing.assert_allclose(c.table.measures["accuracy"].spreads, 0.01)


@pytest.mark.parametrize(
    ("name", "lower"),
    {
        "Error rate": True,
        "test_RMSE": True,
        "logLoss": True,
        "F1": False,
        "neg_mean_squared_error": False,
        "false_positive_rate": True,
        "runtime": True,
        "mean reciprocal rank": False,
        "TPR@FPR=0.1": False,
        "Recall at 1% FPR": False,
        "FPR at 95% TPR": True,
        "Rank-10 accuracy": False,
        "rank-1 error": True,
        "cost-sensitive accuracy": False,
        "d2_absolute_error_score": False,
        "neg_brier_score": False,
        "negative log likelihood": True,
        "false negative error": True,
        "1-AUC": True,
        "1/MSE": False,
        "accuracy drop": True,
        "error reduction": False,
        "Dice loss": True,
        "LPIPS ↓": True,
    }.items(),
)
def test_direction_is_inferred(name, lower):
    assert compare(long_form(WIDE, name)).table.lower_is_better is lower
    assert compare(WIDE, metric=name).table.lower_is_better is lower


def test_a_guessed_direction_is_said_to_be_one(tmp_path):
    assert "higher is assumed" in repr(compare(WIDE))
    assert "lower is better, judging by the file's name" in repr(compare(write(tmp_path / "test_errors.csv", CSV)))
    assert "If not, give --higher-is-better" in repr(compare(tmp_path / "test_errors.csv"))


@pytest.mark.parametrize(
    ("name", "text", "lower"),
    [
        ("t.csv", "Table 2: LPIPS (lower is better)\n" + CSV, True),
        ("t.csv", "Test RMSE on six tasks\n" + CSV, True),
        ("t.csv", WIDE.add_suffix(" loss").to_csv(), True),
        ("t.csv", WIDE.set_axis(["hinge loss", "focal loss", "log loss"], axis=1).to_csv(), False),
        ("loss_ablation.csv", CSV, False),
        ("low_rank_results.csv", CSV, False),
        ("error_correcting_codes.csv", CSV, False),
    ],
)
def test_direction_from_the_text_around_a_table(tmp_path, name, text, lower):
    assert compare(write(tmp_path / name, text)).table.lower_is_better is lower


@pytest.mark.parametrize(
    ("table", "caution"),
    [
        (pd.concat([LONG.assign(seed=1, state="done"), LONG.assign(seed=2, state="crashed")]), "differ in 'state'"),
        (pd.concat([LONG.assign(run=1, lr=0.1), LONG.assign(run=2, lr=0.01)]), "differ in 'lr'"),
        (pd.concat([LONG.assign(fold=1), LONG.assign(fold=2), LONG.assign(fold=3, accuracy=np.nan)]), "are blank"),
        (WIDE.assign(Gain=WIDE.M0 + 0.001), "'Gain' is taken as a method"),
        (long_form(WIDE.mul([1, 100, 100, 100, 100, 100], axis=0)), "d00 are all at most 1"),
    ],
)
def test_doubts_are_said(table, caution):
    assert caution in repr(compare(table))


def test_a_method_may_be_called_mean_or_kernel():
    assert set(compare(WIDE.set_axis(["Mean", "Kernel", "kNN"], axis=1)).order) == {"Mean", "Kernel", "kNN"}
    assert len(compare(WIDE.assign(D=0.1, Delta=WIDE.M1)).order) == 5
    assert len(compare(WIDE.join(WIDE.add_suffix("-SE"))).order) == 6
    odd = compare(WIDE.assign(DIM=0.5, SEC=0.6, **{"M0-SD": 0.7}).rename(index={"d00": "Year"}))
    assert (odd.n_methods, odd.n_datasets) == (6, 6)


def test_excluding_a_name_keeps_its_twin_in_another_case():
    assert "MI-SVM" in compare(WIDE.set_axis(["MI-SVM", "mi-SVM", "kNN"], axis=1), exclude=["mi-SVM"]).order


@pytest.mark.parametrize(
    ("text", "message", "cure"),
    [
        (CSV + "d00,0.1,0.2,0.3\n", "(?s)line 2 and 0.1 at .*line 8.*--duplicates", {"duplicates": "first"}),
        (CSV.replace(str(WIDE.iloc[1, 1]), "0.8x"), "line 3, column 'M1': '0.8x'", None),
        (LONG.rename(columns={"accuracy": "p"}).assign(q=LONG.accuracy / 2).to_csv(), "--metric", {"metric": "P"}),
        (
            LONG.set_axis(["a", "b", "c"], axis=1).to_csv(index=False),
            "--dataset-column",
            {"dataset_column": "a", "method_column": "b"},
        ),
        (
            pd.concat([LONG.assign(split="test"), LONG.assign(split="train", accuracy=1)]).to_csv(index=False),
            "--where split=test",
            {"where": {"split": "test"}},
        ),
        (LONG.rename(columns={"accuracy": "score"}).assign(loss=1).to_csv(), "--metric", {"metric": "score"}),
        (LONG.rename(columns={"accuracy": "held"}).assign(train_acc=1).to_csv(), "--metric", {"metric": "held"}),
        (WIDE.assign(M1=WIDE.M1.map("{}¹".format)).to_csv(), "line 2, column 'M1'", None),
        (LONG.assign(f1=0.5, accuracy=LONG.accuracy.map("about {}".format)).to_csv(), "column 'accuracy'", None),
        (
            pd.concat([LONG.assign(iteration=100, accuracy=0.1), LONG.assign(iteration=200)]).to_csv(index=False),
            "--where iteration=200",
            {"where": {"iteration": "200"}},
        ),
        (WIDE.assign(M1="\\ms{85}{2}").to_latex(), "column 'M1'", None),
        (CSV.replace("M1", "M0"), "2 columns are called 'M0'", None),
        (CSV.split("\n", 1)[1], "Add a header", None),
        ("dataset;A;B\nx;1,234;2,345\ny;3,456;1,111\n", "--decimal", None),
        (score_table(2, 5001, step=0).to_csv(), "The limit is", None),
    ],
)
def test_ambiguity_names_the_cause_and_the_cure(tmp_path, text, message, cure):
    with pytest.raises(InputError, match=message):
        compare(write(tmp_path / "t.csv", text))
    if cure:
        assert_clean(compare(tmp_path / "t.csv", **cure))


def test_a_frames_floats_are_spelt_as_python_spells_them():
    rng = np.random.default_rng(0)
    values = [*(rng.normal(size=2000) * 10.0 ** rng.integers(-8, 20, 2000)).tolist(), 0.0, 1.0, 1e-4, 1e-5, np.inf]
    grid = grid_from_frame(pd.DataFrame({"method": "A", "rate": [*values, np.nan]}), "frame")
    assert [row[1] for row in grid.rows[1:]] == [*map(str, values), ""]
