import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from partita.algorithms.distances import MetricSpace
from partita.algorithms.distances.formulas import COLUMNWISE_CODES
from partita.algorithms.hierarchy import matrix
from partita.algorithms.hierarchy.cophenetic import compute_cophenetic_correlation
from partita.algorithms.hierarchy.divisive import build_divisive_linkage
from partita.algorithms.hierarchy.matrix import LINKAGES, build_matrix_linkage
from partita.algorithms.hierarchy.small_clusters import merge_small_clusters
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from tests.distance.support import is_same_partition, load_saved

RUN = RunContext()
X = np.random.default_rng(0).normal(size=(600, 3))


def build_tree(space, linkage):
    return Tree(build_matrix_linkage(space, np.ones(space.n), linkage, RUN))


@pytest.mark.parametrize("linkage", LINKAGES)
def test_matrix_linkage_matches_scipy(linkage):
    assert np.allclose(build_tree(MetricSpace(X), linkage).linkage, hierarchy.linkage(X, linkage))


@pytest.mark.parametrize("linkage", ["average", "centroid", "ward"])
def test_linkage_with_row_reordering_and_lazy_updates_matches_scipy(linkage):
    points = np.random.default_rng(1).normal(size=(3000, 4))
    actual = build_matrix_linkage(
        MetricSpace(points), np.ones(3000), linkage, RunContext(threads=3)
    )
    assert np.allclose(actual, hierarchy.linkage(points, linkage))


@pytest.mark.parametrize("linkage", ["average", "weighted", "complete", "single"])
@pytest.mark.parametrize("formula", COLUMNWISE_CODES)
def test_large_table_algorithm_gives_the_tree_of_the_full_matrix(monkeypatch, linkage, formula):
    rng = np.random.default_rng(3)
    space = MetricSpace(rng.normal(10, size=(900, 4)) + 4 * rng.integers(2, size=(900, 1)), formula)
    weights = rng.exponential(size=900)
    expected = build_matrix_linkage(space, weights, linkage, RUN)
    monkeypatch.setattr(matrix, "MIN_LARGE_ROWS", 900)
    with RunContext(threads=3) as run:
        actual = build_matrix_linkage(space, weights, linkage, run)
    assert np.array_equal(actual, build_matrix_linkage(space, weights, linkage, RUN))
    assert np.allclose(actual, expected, rtol=1e-12, atol=0)
    assert (
        linkage == "single"
        or len(merge_small_clusters(space, weights, linkage, RUN).merges.a) > 300
    )


@pytest.mark.parametrize(("linkage", "aggregate"), [("complete", np.max), ("average", np.mean)])
def test_large_table_with_ties_always_merges_a_closest_pair(monkeypatch, linkage, aggregate):
    points = np.random.default_rng(4).normal(size=(450, 2)).round(1)
    monkeypatch.setattr(matrix, "MIN_LARGE_ROWS", 450)
    monkeypatch.setattr(matrix, "can_merge_small_clusters", lambda *_: True)
    D, members = squareform(pdist(points)), {row: [row] for row in range(450)}
    between = np.full((899, 899), np.inf)
    between[:450, :450] = D + np.diag(np.full(450, np.inf))
    tree = build_tree(MetricSpace(points), linkage)
    for node, (a, b), height in zip(range(450, 899), tree.children, tree.heights, strict=True):
        assert [between[a, b], between.min()] == pytest.approx([height, height])
        between[[a, b]] = between[:, [a, b]] = np.inf
        rows = members.pop(a) + members.pop(b)
        to_rows = aggregate(D[rows], axis=0)
        for other, other_rows in members.items():
            between[node, other] = between[other, node] = aggregate(to_rows[other_rows])
        members[node] = rows


@pytest.mark.parametrize("linkage", LINKAGES)
def test_weight_is_equivalent_to_duplicate_rows(linkage):
    weights = 1 + np.arange(50) % 4
    weighted = build_matrix_linkage(MetricSpace(X[:50]), weights.astype(float), linkage, RUN)
    repeated = build_tree(MetricSpace(X[:50].repeat(weights, axis=0)), linkage)
    assert weighted[:, 2] == pytest.approx(repeated.heights[-49:])


@pytest.mark.parametrize(("linkage", "aggregate"), [("single", np.min), ("average", np.mean)])
def test_heights_match_the_linkage_definition_with_ties(linkage, aggregate):
    grid = np.random.default_rng(2).integers(3, size=(80, 3)).astype(float)
    tree, D = build_tree(MetricSpace(grid), linkage), squareform(pdist(grid))
    leaf_masks = [
        tree.get_leaf_order()[s : s + size]
        for s, size in zip(tree.leaf_offsets, tree.sizes, strict=True)
    ]
    assert tree.heights == pytest.approx(
        [aggregate(D[leaf_masks[a]][:, leaf_masks[b]]) for a, b in tree.children]
    )


def test_ward_on_manhattan_distances_matches_r_hclust():
    merge, height, order = build_tree(
        MetricSpace(load_saved("points"), "manhattan"), "ward"
    ).to_hclust()
    assert np.allclose(np.column_stack([merge, height]), load_saved("hclust-ward"))
    assert np.array_equal(order, load_saved("hclust-ward-order"))


def test_leaf_order_cut_and_cophenetic_correlation_match_scipy_with_inversions():
    linkage = hierarchy.linkage(X, "centroid")
    tree, rows = Tree(linkage), np.array([500, 3, 77, 140, 599])
    assert np.array_equal(tree.get_leaf_order(), hierarchy.leaves_list(linkage))
    assert is_same_partition(tree.cut_at_height(0.7), hierarchy.fcluster(linkage, 0.7, "distance"))
    cophenetic_distances = squareform(squareform(hierarchy.cophenet(linkage))[np.ix_(rows, rows)])
    expected = np.corrcoef(cophenetic_distances, pdist(X[rows]))[0, 1]
    assert compute_cophenetic_correlation(tree, MetricSpace(X), rows, RUN) == pytest.approx(
        expected
    )
    correlation = compute_cophenetic_correlation(tree, MetricSpace(X), np.arange(600), RUN)
    assert correlation == pytest.approx(hierarchy.cophenet(linkage, pdist(X))[0])


def test_cophenetic_correlation_of_a_wide_table_matches_scipy():
    wide = np.random.default_rng(0).normal(size=(700, 200))  # Needs several tiles.
    linkage = hierarchy.linkage(wide, "average")
    correlation = compute_cophenetic_correlation(
        Tree(linkage), MetricSpace(wide), np.arange(700), RunContext(threads=2)
    )
    assert correlation == pytest.approx(hierarchy.cophenet(linkage, pdist(wide))[0])


def test_cut_gives_k_clusters_when_heights_tie():
    tree = build_tree(MetricSpace(np.arange(6.0)[:, None]), "single")
    assert [len(set(tree.cut(k))) for k in range(1, 7)] == [1, 2, 3, 4, 5, 6]


def test_newick_quotes_special_characters_in_names():
    tree = Tree.from_edges([0, 2, 1], [1, 3, 3], [1, 2, 3], 4)
    text = tree.to_newick(["a", "b_c", "it's,(x):1;", "two\nlines"])
    assert text == "((a:1,'b_c':1):2,('it''s,(x):1;':2,'two lines':2):1);"


def test_deep_tree_does_not_overflow_the_stack():
    n = 50_000
    tree = Tree.from_edges(np.zeros(n - 1), np.arange(1, n), np.arange(1, n), n)
    assert tree.to_newick(["x"] * n).count("(") == n - 1
    assert np.bincount(tree.cut(2)).tolist() == [1, n - 1]


def test_diana_matches_manual_calculation():
    tree = Tree(build_divisive_linkage(MetricSpace(np.array([[0.0], [1], [5], [7], [20]])), RUN))
    assert tree.heights.tolist() == [1, 2, 7, 20]
    assert tree.compute_coefficient() == pytest.approx(1 - (1 + 1 + 2 + 2 + 20) / 5 / 20)


def test_diana_agrees_with_r():
    tree = Tree(build_divisive_linkage(MetricSpace(load_saved("points"), "manhattan"), RUN))
    expected, labels = load_saved("diana").T
    assert [*tree.heights, tree.compute_coefficient()] == pytest.approx(expected)
    assert is_same_partition(tree.cut(7), labels)


def test_extreme_outlier_does_not_change_other_diana_heights():
    without_outlier = build_divisive_linkage(MetricSpace(X[:200]), RUN)
    with_outlier = build_divisive_linkage(MetricSpace(np.vstack([X[:200], [1e15, 0, 0]])), RUN)
    assert np.array_equal(with_outlier[:-1, 2], without_outlier[:, 2])
