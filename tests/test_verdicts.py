"""Families, small tables, places and the lead, against brute force and scipy."""

import re
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from bagbench.analysis import compare
from bagbench.cli.arguments import located
from bagbench.data.files import readable
from bagbench.reports import Report
from conftest import CASES, long_form, score_table
from scipy import stats


def with_copies(table, copies):
    alone = long_form(table)
    return pd.concat([alone.assign(source=alone.dataset, dataset=alone.dataset + f"-{i}") for i in range(copies)])


@pytest.mark.parametrize("posthoc", ["wilcoxon", "nemenyi", "sign"])
@pytest.mark.parametrize("step", [0.002, 0.03])
def test_copies_in_a_family_change_no_verdict(posthoc, step):
    table = score_table(10, 4, step=step)
    alone = compare(table, posthoc=posthoc, control="M1")
    copied = compare(with_copies(table, 8), family_column="source", posthoc=posthoc, control="M1")
    assert copied.overall_test == pytest.approx(alone.overall_test)
    assert (copied.separated_pairs(), copied.places) == (alone.separated_pairs(), alone.places)
    assert copied.bars() == alone.bars() and copied.adjusted() == pytest.approx(alone.adjusted())
    assert copied.against_control == alone.against_control
    assert copied.bayesian("M0", "M1") == pytest.approx(alone.bayesian("M0", "M1"), abs=0.01)
    assert list(copied.lead.advantage) == pytest.approx(list(alone.lead.advantage))
    assert copied.friedman.p == pytest.approx(stats.friedmanchisquare(*np.tile(table.values, (8, 1)).T).pvalue)


def test_the_first_diagram_counts_each_family_once():
    table = pd.concat([with_copies(score_table(1, 3, step=-0.2), 30), with_copies(score_table(12, 3, step=0.2)[1:], 1)])
    c = compare(table, family_column="source")
    name, figure = next(iter(Report(c).figures.items()))
    texts = " ".join(text.get_text() for text in figure.axes[0].texts)
    assert name == "cd-wilcoxon" and f"{14 / 12:.2f}" in texts
    assert c.order[0] == "M2" and "M0 has the best mean rank (1.17) with each family counted once" in repr(c)
    # A click in the matrix finds its pair by row and column, so these keep the order of the table.
    matrix = Report(c).html.partition('id="table-pairwise-matrix"')[2].partition("</table>")[0]
    assert re.findall(r">(M\d)<", matrix) == c.order * 2


def test_one_family_gets_no_verdict():
    c = compare(long_form(score_table(20, 3, step=0.2)).assign(source="news"), family_column="source")
    assert not c.methods_differ and not c.separated_pairs() and c.places["M0"] == [1, 3]
    assert c.to_dict(True, True, True)["lead"]["low"] is None and "and so count as one" in Report(c).html


def test_a_familys_largest_scores_do_not_decide_for_it():
    errors = pd.DataFrame({"A": [1, 1, 1, 1010], "B": [2, 2, 2, 1000]}, pd.Index(list("abcd"), name="dataset"))
    table = long_form(errors).rename(columns={"accuracy": "rmse"}).assign(source="one")
    assert compare(table, family_column="source").families_once().order == ["A", "B"]


def test_the_papers_verdict_says_what_remains():
    c = compare(located("paper"))
    figures = list(Report(c).figures)
    assert figures[:2] == ["cd-nemenyi", "cd-families-once"]
    assert any("these remain with each family counted once" in line for line in c.verdict)


@pytest.mark.parametrize(("n", "k", "decimals"), [(3, 3, 9), (5, 3, 2), (3, 4, 2), (2, 5, 9)])
def test_a_small_tables_p_value_is_that_of_all_orders(n, k, decimals):
    c = compare(score_table(n, k, step=0.01).round(decimals))
    everything = np.array([np.sum(rows, axis=0) for rows in product(*map(permutations, c.ranks))])
    expected = ((everything**2).sum(axis=1) >= (c.ranks.sum(axis=0) ** 2).sum()).mean()
    assert (c.overall_test.p, c.overall_test.method) == (pytest.approx(expected), "exact")


def test_a_middling_tables_p_value_is_scipys_by_permutation():
    table = score_table(6, 8, step=0.003)
    ranks = stats.rankdata(table.values, axis=1).T
    expected = stats.permutation_test(
        ranks,
        lambda *columns, axis: sum(column.sum(axis=axis) ** 2 for column in columns),
        permutation_type="samples",
        alternative="greater",
        random_state=0,
    )
    assert compare(table).overall_test[1:3] == (pytest.approx(expected.pvalue, abs=0.02), "permutation")


@pytest.mark.parametrize("posthoc", ["wilcoxon", "nemenyi", "conover", "mean-ranks"])
def test_four_wins_of_four_show_no_difference(posthoc):
    c = compare(score_table(4, 2, step=0.2), posthoc=posthoc)
    assert c.friedman.p < 0.05 and c.overall_test.p == 0.125
    assert not c.methods_differ and not c.separated_pairs() and c.places == {"M0": [1, 2], "M1": [1, 2]}


def test_places_follow_the_pairs_that_differ():
    table = score_table(30, 4, step=0) + np.array([0.1, 0.05, 0.05, 0])
    assert compare(table).to_dict()["places"] == {"M0": [1, 1], "M1": [2, 3], "M2": [2, 3], "M3": [4, 4]}


@pytest.mark.parametrize("is_lower_better", [False, True])
def test_the_lead_is_the_paired_t_interval(is_lower_better):
    table = score_table(9, 3, step=0.05)
    lead = compare(table, metric="error" if is_lower_better else "accuracy").to_dict()["lead"]
    a, b, gains = ("M2", "M1", table.M1 - table.M2) if is_lower_better else ("M0", "M1", table.M0 - table.M1)
    assert (lead["a"], lead["b"], lead["unit"]) == (a, b, "error" if is_lower_better else "accuracy")
    expected = [gains.mean(), *stats.ttest_1samp(gains, 0).confidence_interval()]
    assert [lead["value"], lead["low"], lead["high"]] == pytest.approx(expected)


def test_the_lead_is_a_ratio_where_scales_differ():
    table = score_table(9, 2, step=0.05).mul(3.0 ** np.arange(9), axis=0)
    lead = compare(table, metric="rmse").to_dict()["lead"]
    assert (lead["a"], lead["unit"], lead["value"]) == ("M1", "ratio", pytest.approx(stats.gmean(table.M0 / table.M1)))
    assert compare(table - 1, metric="rmse").to_dict()["lead"]["unit"] == "normalised"


def test_families_that_agree_by_chance_do_not_narrow_the_lead():
    gains = np.array([3, -1, 1, -3, 5, 0.9])
    table = pd.DataFrame({"dataset": list("uvwxyz"), "family": list("pppqqq"), "A": 80 + gains, "B": 80.0})
    lead = compare(table, metric="accuracy", family_column="family").lead.advantage
    assert lead[1:] == pytest.approx(stats.ttest_1samp(gains, 0).confidence_interval())


def test_a_large_family_does_not_take_the_headline_or_the_first_place():
    gains = np.r_[np.linspace(2, 4, 20), np.linspace(-3, -1, 14)]
    table = pd.DataFrame({"dataset": [f"d{i}" for i in range(34)], "family": ["f"] * 20 + [""] * 14})
    c = compare(table.assign(A=80 + gains, B=80.0, C=70.0), metric="accuracy", family_column="family")
    assert c.order == ["A", "B", "C"] and c.places == {"A": [2, 2], "B": [1, 1], "C": [3, 3]}
    assert c.verdict[0].startswith("The methods differ in accuracy, and B has the best mean rank")


def test_the_verdict_says_where_the_leads_interval_is_surer_than_the_test():
    table = pd.DataFrame({"A": [0.82, 0.73, 0.925, 0.62], "B": [0.8, 0.7, 0.9, 0.6]}, index=list("wxyz"))
    c = compare(table, metric="accuracy")
    assert c.lead.advantage.low > 0 and not c.methods_differ and "too few for the test" in c.verdict[1]
    c = compare(CASES / "twelve_methods.csv")
    assert c.lead.advantage.low > 0 and c.adjusted()[0] > 0.05 and "Trust the test" in c.verdict[0]


def test_a_leader_that_is_behind_on_average_is_named_as_the_one_that_the_test_favours():
    table = pd.DataFrame({"A": [0.8 + at / 1000 for at in range(11)] + [0.1], "B": 0.78}, index=list("abcdefghijkl"))
    headline = compare(table, metric="accuracy").verdict[0]
    assert "A is ahead by rank, but behind on average" in headline and "shows A to be significantly better" in headline


def test_the_verdict_starts_with_the_lead_the_wins_the_rivals_and_the_fastest():
    table = score_table(12, 4, step=0) + np.array([0.071, 0.05, -0.05, -0.1])
    timed = long_form(table).assign(seconds=lambda rows: rows.method.map({"M0": 14180, "M1": 20, "M2": 3, "M3": 9}))
    gains, lines = (table.M0 - table.M1).round(9), compare(timed).verdict
    assert lines[0].startswith(f"M0 ranks first, and leads M1 by {gains.mean():.3g} in mean accuracy (95% interval")
    assert f"wins on {(gains > 0).sum()} datasets, ties on 0 and loses on {(gains < 0).sum()}" in lines[1]
    assert lines[2].endswith("is significantly better than M2 and M3; it is not shown to beat M1.")
    assert lines[4] == "The fastest is M2, at 3 seconds on average, where M0 takes 14,180."


def test_the_verdict_names_the_datasets_on_which_the_lead_depends():
    table = score_table(9, 2)
    lost = {name for name in table.index if stats.wilcoxon(*table.drop(name).values.T).pvalue >= 0.05}
    [line] = [line for line in compare(table).verdict if "no longer significant" in line]
    assert set() < set(re.findall(r"d\d\d", line)) <= lost
    table = pd.DataFrame({"A": [0.9, 0.7, 0.8], "B": [0.8, 0.8, 0.8], "C": [0.85, 0.6, 0.7]}, index=list("xyz"))
    assert "A is no longer alone in first place without x." in " ".join(compare(table, metric="accuracy").verdict)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (14180, "14,180"),
        (1234567.8, "1,234,568"),
        (999.96, "1,000"),
        (0.000025, "0.000025"),
        (-0.0, "0"),
        (3e-9, "3e-09"),
    ],
)
def test_numbers_read_as_people_write_them(value, text):
    assert readable(value) == text


def test_on_a_few_datasets_the_verdict_names_one_that_makes_the_whole_lead():
    means = pd.DataFrame({"A": [0.9, 0.7, 0.7], "B": [0.8, 0.71, 0.72]}, pd.Index(list("xyz"), name="dataset"))
    runs = pd.concat([long_form(means + score_table(3, 2, seed).values / 50).assign(seed=seed) for seed in range(3)])
    assert "Without x, A is no longer ahead of B." in compare(runs).verdict
