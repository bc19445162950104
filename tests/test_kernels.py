import json
from itertools import product

import numpy as np
import ot
import pytest
from bagbench.benchmark import kernels as K
from bagbench.data import InputError
from conftest import CASES, random_bags
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

KNOWN = json.loads((CASES / "kernel_values.json").read_text())
seeds = st.integers(0, 10_000)
ALL = [
    K.NSK(0.3),
    K.NSK(0.3, "none"),
    K.NSK(0.3, "feature_space"),
    K.MMD(0.3, 2),
    K.MiGraph(0.3),
    K.EMD(0.3),
    K.YARDS(0.3, 0.1),
    K.Box(10),
    K.Box(10, form="min"),
    K.Box(10, form="and"),
    K.MILES(0.3, 0.1),
    K.MinMax(0.3),
    K.EdgeGraph(0.3),
    K.Cosine(K.NSK(0.3)),
    K.Sum([K.NSK(), K.EMD()], [1, 2]),
    K.Product([K.NSK(), K.EMD()]),
    K.SimilarityFeatures(K.EMD()),
]


def rbf(a, b, gamma=0.3):
    return np.exp(-gamma * cdist(a, b, "sqeuclidean"))


def each_pair(function, rows, columns=None):
    return np.array([[function(a, b) for b in columns or rows] for a in rows])


@pytest.mark.parametrize(
    ("name", "kernel"),
    {
        "NSK": K.NSK(KNOWN["gamma"]),
        "MMD": K.MMD(KNOWN["gamma"], KNOWN["outer_gamma"]),
        "MiGraph": K.MiGraph(KNOWN["gamma"]),
        "MiGraph_euclidean": K.MiGraph(KNOWN["gamma"], "euclidean"),
        "YARDS": K.YARDS(KNOWN["gamma"], KNOWN["outer_gamma"]),
        "EMD": K.EMD(KNOWN["emd_gamma"]),
    }.items(),
)
def test_known_values(name, kernel):
    np.testing.assert_allclose(kernel(KNOWN["bags"]), KNOWN[name], atol=1e-10)


@given(seeds)
def test_brute_force_across_tiles(seed):
    new, train = random_bags(seed, 3, largest=200), random_bags(seed + 1, 6, largest=250)
    nsk = each_pair(lambda a, b: rbf(a, b).mean(), new, train)
    np.testing.assert_allclose(K.NSK(0.3)(new, train), nsk, atol=1e-12)
    np.testing.assert_allclose(K.NSK(0.3, "none")(train), each_pair(lambda a, b: rbf(a, b).sum(), train), rtol=1e-10)
    own_new, own_train = (np.array([rbf(bag, bag).mean() for bag in side]) for side in (new, train))
    np.testing.assert_allclose(K.MMD(0.3, 2)(new, train), np.exp(-2 * (own_new[:, None] + own_train - 2 * nsk)))
    np.testing.assert_allclose(K.NSK(0.3, "feature_space")(new, train), nsk / np.sqrt(np.outer(own_new, own_train)))
    for kernel, pool in ((K.YARDS(0.3, 0.01), np.mean), (K.MILES(0.3, 0.01), np.max)):
        a, b = (np.array([pool(rbf(bag, np.concatenate(train)), axis=0) for bag in side]) for side in (new, train))
        np.testing.assert_allclose(kernel(new, train), rbf(a, b, 0.01), atol=1e-10)


@given(seeds, st.sampled_from([4, 12, 70]))
def test_emd_equals_pot(seed, largest):
    bags = [bag.round(seed % 3) for bag in random_bags(seed, 5, largest=largest)]  # rounding makes ties
    np.testing.assert_allclose(
        K.EMD(0.3)(bags), np.exp(-0.3 * each_pair(lambda a, b: ot.emd2([], [], cdist(a, b)), bags))
    )


@pytest.mark.parametrize("kind", ["linear", "polynomial", "sigmoid"])
def test_instance_kernels(kind):
    bags, settings = random_bags(0), {"gamma": 0.3, "degree": 2, "coef0": 0.5}
    expected = each_pair(
        lambda a, b: pairwise.pairwise_kernels(a, b, kind, filter_params=True, **settings).mean(), bags
    )
    np.testing.assert_allclose(K.NSK(instance_kernel=kind, **settings)(bags), expected, atol=1e-12)


def test_min_max():
    bags = random_bags(0)
    vectors = np.array([[*bag.min(axis=0), *bag.max(axis=0)] for bag in bags])
    np.testing.assert_allclose(K.MinMax(0.3)(bags), rbf(vectors, vectors))


def test_edge_graph_by_its_definition():
    def edges(bag):
        d = cdist(bag, bag)
        joined = [
            (u, v)
            for u, v in product(range(len(bag)), repeat=2)
            if u != v and d[u, v] < d.sum() / (len(bag) * (len(bag) - 1))
        ]

        def end(node, other):
            own = [1 / d[u, v] for u, v in joined if u == node]
            return [len(own) / (len(joined) / 2), 1 / d[node, other] / sum(own)]

        return np.array([end(u, v) + end(v, u) for u, v in joined])

    bags = list(np.random.default_rng(0).normal(size=(4, 5, 2)))
    raw = each_pair(lambda a, b: rbf(a, b).sum() + rbf(edges(a), edges(b)).sum() / 4, bags)
    np.testing.assert_allclose(K.EdgeGraph(0.3)(bags), raw / np.sqrt(np.outer(raw.diagonal(), raw.diagonal())))


def boxes_by_brute_force(first, second, grid):
    counts = {"and": 0, "or": 0, "min": 0}
    for box in product(*([(low, high) for low in range(s + 1) for high in range(low, s + 1)] for s in grid)):
        low, high = np.transpose(box)
        a, b = (int(((bag >= low) & (bag <= high)).all(axis=1).sum()) for bag in (first, second))
        counts = {
            "and": counts["and"] + bool(a and b),
            "or": counts["or"] + bool(a or b),
            "min": counts["min"] + min(a, b),
        }
    return counts


@pytest.mark.parametrize("seed", range(4))
def test_box_counts(seed):
    box, rng = KNOWN["box"], np.random.default_rng(seed)
    first, second, grid, exact = box["P"], box["Q"], box["grid_max"], box
    if seed:
        grid = [4, 3, 2]
        first, second = (rng.integers(0, np.add(grid, 1), (size, 3)) for size in (4, 3))
        exact = boxes_by_brute_force(first, second, grid)
    for form in ("and", "or", "min"):
        log_count, error = K.count_boxes(first, second, grid, form, seed=seed)
        assert error <= 0.01 and abs(log_count - np.log(exact[form])) <= 4 * error + 1e-12
    assert np.exp(K.karp_luby_madras(first, second, grid, 0.1, 0.01, seed)) == pytest.approx(exact["and"], rel=0.1)


@pytest.mark.parametrize("form", ["and/or", "and", "min"])
def test_box_kernel_by_brute_force(form):
    rng = np.random.default_rng(0)
    bags = [np.array([[0, 0], [4, 3]]), *(rng.integers(0, [5, 4], (3, 2)) for _ in range(3))]

    def value(a, b):
        counts = boxes_by_brute_force(a, b, [4, 3])
        return counts["and"] / counts["or"] if form == "and/or" else counts[form]

    rows = each_pair(value, bags) ** (1 / 2)
    gram = K.Box(1, form=form, root=2, tolerance=0.002)(bags)
    np.testing.assert_allclose(gram, rows @ rows.T / (rows @ rows.T).max(), rtol=0.01)


@pytest.mark.parametrize("kernel", ALL, ids=repr)
def test_degenerate_bags_and_independence_of_rows(kernel):
    train = [np.column_stack([bag, np.ones(len(bag))]) for bag in [*random_bags(1), np.ones((1, 3)), np.ones((3, 3))]]
    new = [np.column_stack([9 * bag, np.ones(len(bag))]) for bag in random_bags(2, 3)]
    gram = kernel(train)
    assert np.isfinite(gram).all() and np.allclose(gram, gram.T)
    np.testing.assert_allclose(kernel(train, train), gram, atol=1e-7)
    np.testing.assert_allclose(kernel([bag[::-1] for bag in train]), gram, atol=1e-7)
    np.testing.assert_allclose(kernel(new[:1], train), kernel(new, train)[:1], atol=1e-12)
    np.testing.assert_allclose(kernel.gram(train, None, 1.0) + 1, gram, atol=1e-12)


@pytest.mark.parametrize("kind", [K.NSK, K.MMD, K.MiGraph, K.YARDS, K.MILES, K.EdgeGraph])
def test_search_grams_keep_the_digits_of_nearly_constant_kernels(kind):
    bags, variants = random_bags(3, 12), [kind(gamma) for gamma in (1e-6, 1e-2, 10)]
    for variant, single in zip(variants, kind.search_grams(variants, bags), strict=True):
        exact = variant.gram(bags, None, 1.0)
        assert np.abs(single - exact).max() < 1e-4 * np.ptp(exact)


def test_combinations_and_repairs():
    bags = random_bags(4, 10)
    nsk, sigmoid = K.NSK()(bags), K.NSK(2.0, instance_kernel="sigmoid", coef0=-1)
    raw = sigmoid(bags)
    np.testing.assert_allclose(K.Sum([K.NSK(), sigmoid], [1, 2])(bags), nsk + 2 * raw)
    np.testing.assert_allclose(K.Product([K.NSK(), sigmoid])(bags), nsk * raw)
    np.testing.assert_allclose(K.Cosine(K.NSK())(bags), nsk / np.sqrt(np.outer(nsk.diagonal(), nsk.diagonal())))
    least = np.linalg.eigvalsh(raw)[0]
    assert least < -0.01
    np.testing.assert_allclose(K.ShiftDiagonal(sigmoid)(bags), raw - least * np.eye(10), atol=1e-12)
    np.testing.assert_allclose(
        K.MatrixExponential(sigmoid, 2)(bags), expm(2 * raw / np.linalg.norm(raw, 2)), atol=1e-10
    )
    np.testing.assert_allclose(K.SimilarityFeatures(sigmoid)(bags), raw @ raw, atol=1e-12)


@pytest.mark.parametrize("bad", [np.empty((0, 3)), np.full((1, 3), np.nan), np.ones((2, 4))])
def test_a_bad_bag_is_named(bad):
    with pytest.raises(InputError, match="bag 2"):
        K.NSK()([*random_bags(0, 2), bad])


def test_a_distance_and_a_similarity_are_not_mistaken_for_each_other():
    def apart(a, b):
        return np.linalg.norm(a.mean(axis=0) - b.mean(axis=0))

    def alike(a, b):
        return np.exp(-apart(a, b))

    some = list(np.random.default_rng(0).normal(size=(6, 3, 2)))
    np.testing.assert_allclose(K.FunctionKernel(alike)(some), K.DistanceKernel(apart)(some))
    with pytest.raises(ValueError, match="like a distance"):
        K.FunctionKernel(apart)(some)
    with pytest.raises(ValueError, match="like a similarity"):
        K.DistanceKernel(alike)(some)
