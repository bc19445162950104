"""Tables of answers as people write them: shuffled, without ids, with a judge's marks or with numbers for answers."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import InputError, compare
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

N = 60
RIGHT = 1 * (np.random.default_rng(0).random((2, N)) < [[0.8], [0.5]])
MCNEMAR = mcnemar(pd.crosstab(*RIGHT), exact=True).pvalue
PROMPTS = [f"What follows {number}?" for number in range(N)]


def shuffled(values=RIGHT, column="correct", **of_examples):
    """Each model has its rows in an order of its own."""
    tables = [pd.DataFrame({"model": name, **of_examples, column: row}) for name, row in zip("AB", values, strict=True)]
    return pd.concat([table.sample(frac=1, random_state=seed) for seed, table in enumerate(tables)], ignore_index=True)


def error_over_groups(values, n_groups):
    """That of the paired t-test, with one more answer in favour of each model."""
    differences = (values[0] - values[1]).reshape(n_groups, -1).mean(axis=1)
    return np.hypot(stats.sem(differences), 2**0.5 / values.shape[1])


def offered(message, condition):
    """The options that a message offers, as arguments of compare."""
    flags, options = shlex.split(re.search(f"{condition}, (.*?) reads", message)[1]), {}
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        options.setdefault(flag[2:].replace("-", "_"), []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in options.items()}


def said(*sources, **options):
    try:
        return repr(compare(*sources, **options))
    except InputError as error:
        return str(error)


def in_files(table, folder):
    for model, rows in table.groupby("model"):
        rows.drop(columns="model").to_json(folder / f"{model}.jsonl", orient="records", lines=True)
    return folder


def test_a_cluster_and_a_slice_together_name_the_example():
    table = shuffled(question_id=np.arange(N) // 3, language=["de", "en", "fr"] * 20)
    pair = compare(table, cluster_column="question_id", slice_column="language").one_dataset.pairs[0]
    assert pair.advantage.error == pytest.approx(error_over_groups(RIGHT, 20))
    one_short = compare(table[1:], cluster_column="question_id", slice_column="language").one_dataset.pairs[0]
    assert one_short.is_paired and one_short.n_left_out == 1


@pytest.mark.parametrize("option", ["cluster_column", "slice_column"])
def test_rows_without_ids_are_not_paired_across_their_groups(option):
    assert "be in different orders" in said(shuffled(ward=np.arange(N) // 3), **{option: "ward"})


def test_files_must_agree_on_each_examples_cluster(tmp_path):
    table = shuffled(id=range(N), ward=np.arange(N) // 3)
    table.loc[(table.model == "B") & (table.id == 7), "ward"] = 0
    assert "The 'ward' of the example '7' of 'A'" in said(in_files(table, tmp_path), cluster_column="ward")


@pytest.mark.parametrize("names", [PROMPTS, list(range(1000, 1000 + N))])
def test_one_repeated_prompt_does_not_make_the_order_count(names):
    table = shuffled(prompt=[names[1], *names[1:]])
    assert "be in different orders" in said(table)
    in_order = pd.DataFrame({"model": np.repeat(["A", "B"], N), "prompt": [names[1], *names[1:]] * 2})
    assert compare(in_order.assign(correct=RIGHT.ravel())).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_ids_that_were_given_after_shuffling_are_noticed():
    table = shuffled(prompt=PROMPTS).assign(id=[*range(N)] * 2)
    options = offered(said(table), "tells the examples apart")
    assert compare(table, **options).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_times_that_meet_by_chance_are_no_sign_of_shuffling():
    table = shuffled(id=range(N)).assign(millis=np.random.default_rng(0).choice(400, 2 * N))
    assert compare(table).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_the_verdict_names_welchs_test_where_nothing_is_paired():
    found = compare(shuffled()[1:]).one_dataset
    assert found.test == "Welch's t-test" and not found.pairs[0].is_paired


def test_ids_that_start_again_in_each_slice_get_the_option_that_says_so():
    table = shuffled(id=np.arange(N) % 20, subject=np.repeat(["art", "law", "math"], 20))
    options = offered(said(table, slice_column="subject"), "start again in each slice")
    assert compare(table, slice_column="subject", **options).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


@pytest.mark.parametrize("truth", ["y_true", "answer"])
@pytest.mark.parametrize("stray", [7, 7.5])
def test_answers_that_are_any_number_are_right_or_wrong(truth, stray):
    rng = np.random.default_rng(1)
    sums = rng.lognormal(5, 1, N).astype(int) + 10
    given = np.where(RIGHT, sums, sums + rng.lognormal(6, 3, (2, N)).astype(int) + 1).astype(float)
    given[0, RIGHT[0].argmin()] = stray
    found = compare(pd.DataFrame({"id": range(N), truth: sums, "m1": given[0], "m2": given[1]}))
    assert list(found.mean_scores.values()) == pytest.approx(RIGHT.mean(axis=1))
    assert found.one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_a_tree_that_often_hits_whole_amounts_is_still_a_regression():
    ages = np.random.default_rng(1).integers(18, 90, N)
    predicted = ages + np.array([0, 1, -2] * 20) + 0.5 * (np.arange(N) < 3)
    assert compare(pd.DataFrame({"id": range(N), "y_true": ages, "y_pred": predicted})).about.metric == "rmse"


def test_a_column_of_ones_and_zeros_for_each_model_is_of_examples():
    table = pd.DataFrame({"question_id": PROMPTS, "ours": RIGHT[0], "theirs": RIGHT[1]})
    assert compare(table).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_a_folder_of_true_and_false_needs_no_options(tmp_path):
    table = shuffled(RIGHT == 1, "passed", task_id=[f"Code/{number}" for number in range(N)])
    assert compare(in_files(table, tmp_path)).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_completions_and_their_errors_do_not_hide_the_tries(tmp_path):
    rng = np.random.default_rng(2)
    passed = rng.random((2, 4 * N)) < [[0.7], [0.5]]
    table = shuffled(passed, "passed", task_id=[f"Code/{number // 4}" for number in range(4 * N)])
    table["completion"] = [f"return {task[5:]} + {rng.integers(3)}" for task in table.task_id]
    table["result"] = np.where(table.passed, "passed", rng.choice(["timed out", "failed: wrong"], len(table)))
    pair = compare(in_files(table, tmp_path)).one_dataset.pairs[0]
    assert pair.advantage.error == pytest.approx(error_over_groups(1 * passed, N))


def test_marks_in_ones_own_words_need_the_right_one_named():
    table = shuffled(np.where(RIGHT, "Richtig", "Falsch"), "urteil", id=range(N))
    options = offered(said(table, correct_column="urteil"), "'richtig' marks a right answer")
    found = compare(table, correct_column="urteil", **options)
    assert found.mean_scores == pytest.approx(dict(zip("AB", RIGHT.mean(axis=1), strict=True)))


@pytest.mark.parametrize("shape", ["long", "wide", "files"])
def test_a_judges_marks_get_the_options_that_read_them_as_examples(shape, tmp_path):
    marks = np.random.default_rng(3).integers(1, 11, (2, N))
    source = shuffled(marks, "score", question_id=np.arange(N) + 81)
    if shape != "long":
        wide = source.pivot(index="question_id", columns="model", values="score").reset_index()
        source = wide if shape == "wide" else in_files(source, tmp_path)
    found = compare(source, **offered(said(source), "(?:of one test set|tells examples apart)")).one_dataset
    assert found.basis == f"{N} examples" and found.pairs[0].p == pytest.approx(stats.ttest_rel(*marks).pvalue)
    assert "--score-column" in said(source, id_column="question_id")


@pytest.mark.parametrize(("n_negative", "is_cautioned"), [(2, True), (20, False)])
def test_a_rare_negative_score_may_mark_a_failure(n_negative, is_cautioned):
    marks = np.where(np.arange(N) < n_negative, -1, RIGHT)
    assert ("only negative score" in said(shuffled(marks, "mark", id=range(N)), score_column="mark")) == is_cautioned


def test_a_function_that_is_given_classes_in_place_of_scores_says_so():
    table = pd.DataFrame({"id": range(N), "y_true": RIGHT[1], "prob": np.random.default_rng(4).random(N)})
    assert "is given classes" in said(table, metric=lambda y, p: roc_auc_score(y, p), lower_is_better=False)
    assert "is given classes" not in said(table, metric=roc_auc_score, lower_is_better=False)


def test_a_column_with_few_values_shows_another_order():
    table = shuffled(subject=np.arange(N) % 4).assign(id=[*range(N)] * 2)
    assert compare(table, **offered(said(table), "the ids are right")).one_dataset.pairs[0].is_paired


def test_the_prompts_overrule_a_shorter_text_that_has_moved():
    table = shuffled(id=range(N), prompt=PROMPTS).assign(trace=[f"{number}.json" for number in range(N)] * 2)
    assert compare(table).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


@pytest.mark.parametrize("are_files", [False, True])
def test_the_prompt_is_preferred_to_an_id_of_each_request(are_files, tmp_path):
    table = shuffled(prompt=PROMPTS).assign(request_id=[f"r{number}" for number in range(2 * N)])
    assert compare(in_files(table, tmp_path) if are_files else table).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


def test_only_what_is_the_same_in_each_models_file_may_be_a_cluster(tmp_path):
    table = shuffled(id=range(N), ward=np.arange(N) // 5).assign(tokens=np.random.default_rng(0).choice(9, 2 * N))
    assert "bagbench does not use 'ward'. Such a column" in said(in_files(table, tmp_path))


@pytest.mark.parametrize("options", [{}, {"score_column": ["ours", "theirs"]}])
@pytest.mark.parametrize("marks", [("FAIL", "PASS"), ("failed", "passed"), ("no", "yes")])
def test_a_failed_answer_is_wrong_and_not_missing(marks, options):
    ours, theirs = np.array(marks)[RIGHT]
    found = compare(pd.DataFrame({"question_id": range(N), "ours": ours, "theirs": theirs}), **options)
    assert list(found.mean_scores.values()) == pytest.approx(RIGHT.mean(axis=1))


@pytest.mark.parametrize("column", ["score", "passed"])
def test_a_status_that_repeats_the_result_drops_no_rows(column):
    table = shuffled(column=column, question_id=PROMPTS)
    found = compare(table.assign(status=np.where(table[column], "passed", "failed")))
    assert list(found.mean_scores.values()) == pytest.approx(RIGHT.mean(axis=1))


def test_a_cost_beside_the_marks_gets_the_option_that_reads_them(tmp_path):
    table = shuffled(RIGHT == 1, "resolved", instance_id=PROMPTS).assign(cost=np.linspace(0.1, 2, 2 * N))
    options = offered(said(in_files(table, tmp_path)), "marks right answers")
    assert compare(tmp_path, **options).one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


@pytest.mark.parametrize("fraction", [0, 0.5])
def test_numbers_that_may_be_answers_or_amounts_offer_the_other_metric(fraction):
    truth = np.arange(N) * 17 + 100 + fraction
    table = pd.DataFrame({"id": range(N), "y_true": truth, "a": truth + 9 * (1 - RIGHT[0]), "b": truth + 1 - RIGHT[1]})
    assert f"--metric {'accuracy' if fraction else 'rmse'} reads 2 methods" in said(table)
    assert list(compare(table, metric="accuracy").mean_scores.values()) == pytest.approx(RIGHT.mean(axis=1))


def test_a_model_that_is_seldom_right_is_still_a_model():
    truth, wrong = np.arange(30) * 31, np.random.default_rng(0).integers(1000, 2000, (2, 30))
    weak, strong = np.where(np.arange(30) < [[2], [15]], truth, wrong)
    table = pd.DataFrame({"id": range(30), "answer": truth, "weak": weak, "strong": strong})
    found = compare(table, prediction_column=["weak", "strong"])
    assert found.mean_scores == pytest.approx({"strong": 0.5, "weak": 2 / 30})
    assert "weak" in compare(table).mean_scores or "bagbench does not use 'weak'. If such" in said(table)


def test_bars_in_the_prompts_do_not_separate_the_columns(tmp_path):
    shuffled(prompt=[f"<|user|>{prompt}" for prompt in PROMPTS]).to_csv(tmp_path / "chat.csv", index=False)
    assert compare(tmp_path / "chat.csv").one_dataset.pairs[0].p == pytest.approx(MCNEMAR)


@pytest.mark.parametrize(("name", "summary"), [("Total", np.sum), ("mean", np.mean), ("total", np.max)])
def test_a_row_that_sums_up_the_others_is_no_example(name, summary):
    table = pd.DataFrame(
        {"id": [*PROMPTS, name], **{m: [*row, summary(row)] for m, row in zip("AB", RIGHT, strict=True)}}
    )
    assert ("sums up the other rows" in said(table, score_column=["A", "B"])) == (summary is not np.max)
