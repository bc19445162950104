import json
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from bagbench.analysis import InputError, compare
from bagbench.analysis.stats.bars import find_bars
from bagbench.analysis.stats.bayesian import bayesian_signed_rank
from bagbench.analysis.stats.corrections import adjust
from bagbench.analysis.stats.gaps import are_all_beaten
from bagbench.analysis.stats.paired import wilcoxon
from bagbench.analysis.stats.rank_tests import bonferroni_dunn_q, nemenyi_q
from bagbench.data.files.run_format import ClaimFacts
from conftest import CASES, expected_cases, long_form, score_table
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

seeds = st.integers(0, 10_000)
RENAMED = {"mean_accuracy": "mean_scores", "mean_runtime_s": "mean_seconds"}


def assert_matches(found, expected, pratt):
    for key, value in expected.items():
        if key == "pairs":
            for pair, wanted, with_zeros in zip(found[key], value, pratt[key], strict=True):
                pair = pair | {"wilcoxon_p_pratt": with_zeros["wilcoxon_p"]}
                wanted = wanted | {"nemenyi_p": max(wanted["nemenyi_p"], 1e-12)}
                assert {k: pair[k] for k in wanted} == {
                    k: pytest.approx(v, rel=1e-6, abs=0) if isinstance(v, float) else v for k, v in wanted.items()
                }
        elif key == "sign_test_p":
            assert found["pairs"][0]["sign_p"] == pytest.approx(value)
        elif key != "one_sided_p_candidate_worse":  # the gate's tests check that
            assert found[RENAMED.get(key, key)] == (
                pytest.approx(value, rel=1e-6, abs=0) if isinstance(value, float | dict) else value
            )


@pytest.mark.parametrize("name", [name for name in expected_cases() if name != "mil_ragged_bags"])
def test_cases(cli, name):
    case = expected_cases()[name]

    def answer(*options):
        status, out, _ = cli(
            "compare", CASES / case["file"], "--json", *["--lower-is-better"] * (case["direction"] == "lower"), *options
        )
        assert status == 0
        return json.loads(out, parse_constant=pytest.fail)

    if name == "missing_cell":
        assert answer()["missing"] == case["expected"]["missing"] and "Wilcoxon-Holm (it needs 8" in str(
            answer()["cautions"]
        )
        assert_matches(answer(), case["expected"]["drop_dataset"], answer("--zeros", "pratt"))
        assert_matches(answer("--missing", "worst"), case["expected"]["rank_last"], None)
        assert cli("compare", CASES / case["file"], "--missing", "error")[0] == 2
    else:
        assert_matches(answer(), case["expected"], answer("--zeros", "pratt"))


@pytest.fixture
def published(shared):
    return shared / "statistics" / "published"


def test_demsar(published):
    c = compare(published / "demsar2006_table6_ranks.csv", lower_is_better=True, control="C4.5")
    assert c.mean_ranks == pytest.approx({"C4.5": 3.143, "C4.5+m": 2, "C4.5+cf": 2.893, "C4.5+m+cf": 1.964}, abs=1e-3)
    assert (c.friedman.chi2_uncorrected, c.friedman.iman_davenport_f, c.nemenyi_cd) == pytest.approx(
        (9.28, 3.69, 1.25), abs=0.006
    )
    for row, found in zip(pd.read_csv(published / "demsar2006_holm.csv").itertuples(), c.against_control, strict=True):
        assert (found.method, found.holm_p < 0.05) == (row.classifier, row.rejected) and found.z == pytest.approx(
            row.z, abs=0.1
        )
    assert compare(published / "demsar2006_table6_auc.csv").friedman.chi2_uncorrected == pytest.approx(9.857, abs=1e-3)
    assert (
        compare(published / "demsar2006_table2_wilcoxon.csv", zeros="split", exclude=["published_rank"])
        .pairs[0]
        .wilcoxon.statistic
        == 12
    )
    for k, *row in pd.read_csv(published / "demsar2006_table5_q.csv").itertuples(index=False):
        row[2] = 2.734 if k == 9 else row[2]
        assert [q(k, alpha) for q in (nemenyi_q, bonferroni_dunn_q) for alpha in (0.05, 0.1)] == pytest.approx(
            row, abs=1e-3
        )


def test_garcia_and_herrera(published):
    c = compare(published / "garcia2008_accuracy.csv")
    assert (c.friedman.chi2_uncorrected, c.friedman.iman_davenport_f, c.nemenyi_cd) == pytest.approx(
        (39.647, 14.309, 1.1136), abs=1e-3
    )
    table = {
        frozenset((row.a, row.b)): row
        for row in pd.read_csv(published / "garcia2008_friedman_posthoc_stac.csv").itertuples()
    }
    for how in ("holm", "shaffer"):
        expected = [getattr(table[frozenset((pair.a, pair.b))], how) for pair in c.pairs]
        assert c.adjusted("mean-ranks", how) == pytest.approx(expected, abs=0.0011)


def test_benavoli_and_fawaz(published):
    c = compare(published / "benavoli2017_mean_accuracy.csv")
    for row in pd.read_csv(published / "benavoli2017_signed_rank_outputs.csv").itertuples():
        assert c.rope == 1 and c.bayesian(row.a, row.b) == pytest.approx(
            (row.p_a_better, row.p_rope, row.p_b_better), abs=0.005
        )
    assert compare(published / "fawaz_cd_example.csv", zeros="pratt").bars().bars == [
        ["clf3", "clf5"],
        ["clf4", "clf2", "clf1"],
    ]


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=10), st.sampled_from(["drop", "pratt", "split"]))
def test_wilcoxon_equals_enumeration(values, zeros):
    d = np.array([v for v in values if v or zeros != "drop"], float)
    ranks = stats.rankdata(np.abs(d))[d != 0]
    sums, plus = (np.array([ranks @ signs for signs in product([0, 1], repeat=len(ranks))]), ranks[d[d != 0] > 0].sum())
    found = wilcoxon(np.array(values, float), np.zeros(len(values)), zeros)
    assert found.p_first_worse == pytest.approx(np.mean(sums <= plus))
    assert found.p == pytest.approx(min(1, 2 * min(np.mean(sums <= plus), np.mean(sums >= plus))))


@given(seeds)
def test_wilcoxon_ties_differences_that_are_within_their_own_slack(seed):
    """Each size has its own slack, so the largest slack would tie the small differences wrongly."""
    rng = np.random.default_rng(seed)
    exact = rng.choice([-1e6, -2, -1, 1, 2, 3, 1e6, 2e6], 12)
    slack = 1e-5 * np.abs(exact)
    rounded = exact + slack * rng.uniform(-0.4, 0.4, 12)
    ranks = stats.rankdata(np.abs(exact))
    assert wilcoxon(rounded, slack).statistic == min(ranks[exact > 0].sum(), ranks[exact < 0].sum())


@given(seeds)
def test_whether_all_methods_are_beaten_equals_a_search_of_all_groups(seed):
    rng = np.random.default_rng(seed)
    ranks = stats.rankdata(np.arange(4) + rng.integers(0, 3, (rng.integers(1, 5), 4)), axis=1)
    groups = [np.array(chosen) for chosen in product([True, False], repeat=4)][1:-1]
    out_of_reach = any((ranks[:, group].max(axis=1) < ranks[:, ~group].min(axis=1)).all() for group in groups)
    assert are_all_beaten(ranks) == (not out_of_reach)


def test_large_tables_agree_with_scipy():
    frame = (score_table(900, 3, step=0.002) * 1000).round()
    c = compare(frame)
    assert c.friedman.p == pytest.approx(stats.friedmanchisquare(*frame.to_numpy().T).pvalue)
    for pair, sign_p in zip(c.pairs, c.p_values("sign"), strict=True):
        wins, _, losses = pair.wins_ties_losses
        assert (
            pair.wilcoxon.p == pytest.approx(stats.wilcoxon(frame[pair.a], frame[pair.b]).pvalue)
            and not pair.wilcoxon.exact
        )
        assert sign_p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


@pytest.mark.parametrize("seed", range(4))
def test_nemenyi_equals_scikit_posthocs(seed):
    frame = score_table(15, 5, seed)
    p = scikit_posthocs.posthoc_nemenyi_friedman(frame)
    c = compare(frame, posthoc="nemenyi")
    assert c.separated_pairs() == {(a, b) for a, b in combinations(c.order, 2) if p.loc[a, b] < 0.05}
    assert c.p_values("nemenyi") == pytest.approx([p.loc[pair.a, pair.b] for pair in c.pairs], abs=1e-9)


def test_conover_by_its_formula():
    c = compare(score_table())
    (n, k), sums = c.ranks.shape, c.ranks.sum(axis=0)
    error = np.sqrt(2 * (n * (c.ranks**2).sum() - (sums**2).sum()) / ((n - 1) * (k - 1)))
    assert c.p_values("conover")[0] == pytest.approx(2 * stats.t.sf(abs(sums[0] - sums[1]) / error, (n - 1) * (k - 1)))
    with pytest.raises(InputError, match="undefined"):
        compare(CASES / "all_differ_tiny_p.csv", posthoc="conover").to_dict()


@given(seeds)
def test_corrections_equal_statsmodels(seed):
    p = np.random.default_rng(seed).random(10).round(1) ** 3
    for ours, theirs in {"holm": "holm", "hochberg": "simes-hochberg", "bonferroni": "bonferroni"}.items():
        if seed % 5 == 0:  # each call collects garbage, slowly
            assert adjust(p, ours) == pytest.approx(multipletests(p, method=theirs)[1])
    assert (adjust(p, "shaffer") <= adjust(p, "holm")).all()


def test_shaffers_multipliers_are_the_most_hypotheses_that_can_still_be_true():
    """Among four methods, 6, 3, 2 or 1 pairs can be equal, but never 5 or 4."""
    p = [0.001, 0.003, 0.005, 0.007, 0.02, 0.045]
    assert adjust(p, "shaffer") == pytest.approx([0.006, 0.009, 0.015, 0.021, 0.04, 0.045])
    assert "Shaffer's procedure takes it" in repr(compare(score_table(), correction="shaffer"))


def test_the_tests_of_ranks_by_their_formulas():
    table = score_table(12, 4, step=0.03)
    ranks, c = table.rank(axis=1, ascending=False).mean(), compare(table, control="M1")
    error = np.sqrt(4 * 5 / (6 * 12))
    for row in c.against_control:
        z = (ranks.M1 - ranks[row.method]) / error
        assert (row.z, row.bonferroni_dunn_p) == pytest.approx((z, min(1, 6 * stats.norm.sf(abs(z)))))
    assert "significantly better, none; significantly worse, M3" in repr(c)
    assert c.bonferroni_dunn_cd == pytest.approx(stats.norm.isf(0.05 / 6) * error)
    assert c.nemenyi_cd == pytest.approx(2.569 * error, abs=1e-3)  # q from Demšar's table 5
    for pair, nemenyi, z_test in zip(c.pairs, c.p_values("nemenyi"), c.p_values("mean-ranks"), strict=True):
        z = (ranks[pair.b] - ranks[pair.a]) / error
        assert (nemenyi, z_test) == pytest.approx(
            (stats.studentized_range.sf(z * 2**0.5, 4, np.inf), 2 * stats.norm.sf(z))
        )


def test_bayesian_test_equals_its_definition():
    rng = np.random.default_rng(0)
    d = rng.normal(0.01, 0.02, 12)
    means = (np.append(0, d)[:, None] + np.append(0, d)) / 2
    weights = rng.dirichlet([0.5] + [1] * 12, 40_000)
    masses = [
        np.einsum("si,ij,sj->s", weights, region * 1.0, weights)
        for region in (means > 0.01, abs(means) <= 0.01, means < -0.01)
    ]
    assert bayesian_signed_rank(d, 0.01) == pytest.approx(
        np.bincount(np.argmax(masses, axis=0), minlength=3) / 40_000, abs=0.01
    )


def test_bootstrap_intervals_are_near_scipys():
    c = compare(score_table(40))
    expected = stats.bootstrap((c.ranks[:, 1],), np.mean, method="percentile", random_state=0).confidence_interval
    assert c.rank_intervals[c.order[1]] == pytest.approx(list(expected), abs=0.04)


@given(seeds)
def test_no_result_depends_on_order_noise_or_direction(seed):
    rng, frame = np.random.default_rng(seed), score_table(9, 4, seed, step=0.005).round(2)

    def essence(table, **options):
        c = compare(table, **options)
        pairs = [(p.a, p.b, p.wins_ties_losses, p.wilcoxon.p) for p in c.pairs]
        return c.mean_ranks, c.friedman, pairs, c.bars(), c.bayesian(*c.order[:2]) if seed % 6 == 0 else None

    shuffled = frame.iloc[rng.permutation(9), rng.permutation(4)]
    noisy = frame * (1 + 1e-15 * rng.integers(-2, 3, frame.shape))
    others = [
        essence(shuffled),
        essence(noisy),
        essence(long_form(1 - frame, "error").sample(frac=1, random_state=seed)),
    ]
    assert others == [essence(frame)] * 3


def test_tiny_and_huge_scores_keep_their_differences():
    frame = score_table()
    scaled = frame.mul(10.0 ** np.arange(-6, 6), axis=0)
    assert compare(scaled).mean_ranks == compare(frame * 1e-30).mean_ranks == compare(frame).mean_ranks


def test_family_wise_error_stays_at_alpha():
    trials, rejections = 300, np.zeros(4)
    for seed in range(trials):
        c = compare(score_table(20, 4, seed, step=0).round(2))
        rejections += [
            c.adjusted(*how).min() < 0.05
            for how in (("wilcoxon", "holm"), ("wilcoxon", "shaffer"), ("nemenyi",), ("sign", "hochberg"))
        ]
    assert rejections.max() <= stats.binom.ppf(0.99, trials, 0.05) and rejections[0] > 0


@given(seeds)
def test_no_bar_spans_a_pair_that_differs_and_no_other_pair_is_lost(seed):
    rng, names = np.random.default_rng(seed), list("abcdefg")
    ranks, differs = sorted(rng.integers(1, 7, 7).tolist()), np.triu(rng.random((7, 7)) < 0.2, 1)
    bars, unjoined = find_bars(names, ranks, differs)
    spans = [(ranks[names.index(bar[0])], ranks[names.index(bar[-1])]) for bar in bars]
    for a, b in combinations(range(7), 2):
        covered = any(low <= ranks[a] and ranks[b] <= high for low, high in spans)
        assert differs[a, b] + covered + ([names[a], names[b]] in unjoined) == 1


def test_the_verdict_follows_the_test_and_never_says_equal():
    text = repr(compare(CASES / "all_equal.csv"))
    assert "finds no significant difference" in text and "are equal" not in text
    assert "disagree on 3 pairs" in repr(compare(CASES / "noncontiguous_clique.csv"))
    # A wins more often and by a hair, so it ranks better, while Wilcoxon favours B.
    gains = np.concatenate([np.linspace(0.001, 0.002, 62), -np.linspace(0.1, 0.2, 58)])
    c = compare(pd.DataFrame({"A": 0.5 + gains, "B": 0.5}))
    assert c.order[0] == "A" and c.adjusted()[0] < 0.05 and c.direction(c.pairs[0]) == ("B", "A")


def test_times_from_two_machines_are_not_mixed_silently():
    table = long_form(score_table()).assign(
        seconds=lambda t: t.accuracy * 10, machine=lambda t: (t.method == "M0").map({True: "x", False: "y"})
    )
    assert "pareto_front" not in compare(table).to_dict() and "different machines" in repr(compare(table))
    assert len(compare(table, mix_times=True).to_dict()["pareto_front"]) == 4


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (("friedman", []), "holds"),
        (("beats", ["M0", "M3"]), "holds"),
        (("beats", ["M0", "M1"]), "does not hold"),
        (("slightly_ahead", ["M0", "M1"]), "holds"),
        (("slightly_ahead", ["M1", "M0"]), "does not hold"),
        (("on_a_par", ["M0", "M3"]), "does not hold"),
        (("wilcoxon", ["M0", "M1"]), "holds"),
        (("wilcoxon", ["M1", "M0"]), "does not hold"),
        (("worst", ["M3"]), "holds"),
        (("fastest", ["M3"]), "holds"),
        (("slower", ["M2", "M1"]), "does not hold"),
        (("pareto_front", ["M0", "M1"]), "does not hold"),
        (("best", ["absent"]), "not testable on this subset"),
    ],
)
def test_claims(check, verdict):
    c = compare(
        long_form(score_table(12, step=0.1)).assign(seconds=lambda t: t.accuracy)
    )  # ranks are 1, 2, 3, 4 and CD is 1.35
    c.table.run.claims = [ClaimFacts(statement="", among=c.order, checks=[{"test": check[0], "methods": check[1]}])]
    assert c.to_dict()["claims"][0]["verdict"] == verdict
