import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from partita.algorithms.hierarchy.geometric import build_geometric_linkage
from partita.algorithms.run import RunContext

LINKAGES = ["ward", "single", "centroid", "median"]


def build_linkage(X, linkage, weights=None, threads=1):
    weights = np.ones(len(X)) if weights is None else weights
    return build_geometric_linkage(X, weights, linkage, RunContext(threads=threads))


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize(("n", "d"), [(2, 1), (3, 2), (65, 1), (2000, 3), (800, 10), (300, 80)])
def test_linkage_matches_scipy(linkage, n, d):
    X = np.random.default_rng(n).normal(size=(n, d))
    assert np.allclose(build_linkage(X, linkage), hierarchy.linkage(X, linkage), rtol=1e-9, atol=0)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_one_row_has_no_merges(linkage):
    assert build_linkage(np.ones((1, 2)), linkage).shape == (0, 4)


def test_inversion_stays_in_merge_order():
    triangle = np.array([[0.0, 0], [10, 0], [5, 9]])
    assert build_linkage(triangle, "centroid").tolist() == [[0, 1, 10, 2], [2, 3, 9, 3]]


@pytest.mark.parametrize("linkage", LINKAGES)
def test_weight_is_equivalent_to_duplicate_rows(linkage):
    rng = np.random.default_rng(2)
    X, weights = rng.normal(size=(200, 2)), rng.integers(1, 5, 200)
    heights = hierarchy.linkage(np.repeat(X, weights, axis=0), linkage)[-199:, 2]
    assert build_linkage(X, linkage, weights * 1.0)[:, 2] == pytest.approx(heights)
    assert build_linkage(np.repeat(X, weights, axis=0), linkage)[-199:, 2] == pytest.approx(heights)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_linkage_is_invariant_to_offset_and_scale(linkage):
    X = np.random.default_rng(3).integers(1 << 20, size=(300, 2)) / 1024
    tree = build_linkage(X, linkage)
    assert np.array_equal(build_linkage(X + 1.7e12, linkage), tree)
    assert np.allclose(build_linkage(X * 1e-12, linkage) * [1, 1, 1e12, 1], tree)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_chain_with_one_reciprocal_pair_matches_scipy(linkage):
    X = np.cumsum(np.sort(np.random.default_rng(4).random(1500)))[:, None]
    assert np.allclose(build_linkage(X, linkage), hierarchy.linkage(X, linkage))


@pytest.mark.parametrize("linkage", ["ward", "centroid", "median"])
@pytest.mark.parametrize("X", [np.indices((13, 11)).reshape(2, -1).T * 1.0, np.eye(70)])
def test_each_merge_joins_a_closest_pair_with_ties(linkage, X):
    clusters = {leaf: (point, 1) for leaf, point in enumerate(X)}
    for node, (a, b, height, _) in enumerate(build_linkage(X, linkage), len(X)):
        points, sizes = map(np.array, zip(*clusters.values(), strict=True))
        D = cdist(points, points) + np.diag(np.full(len(points), np.inf))
        if linkage == "ward":
            D *= np.sqrt(2 / np.add.outer(1 / sizes, 1 / sizes))
        names = list(clusters)
        assert [D.min(), D[names.index(a), names.index(b)]] == pytest.approx([height, height])
        (p, m), (q, n) = clusters.pop(a), clusters.pop(b)
        clusters[node] = (p + q) / 2 if linkage == "median" else (m * p + n * q) / (m + n), m + n


@pytest.mark.parametrize("linkage", LINKAGES)
def test_linkage_is_invariant_to_thread_count_with_ties(linkage):
    X = np.random.default_rng(5).integers(40, size=(20_000, 3)) * 1.0
    assert np.array_equal(build_linkage(X, linkage), build_linkage(X, linkage, threads=3))
