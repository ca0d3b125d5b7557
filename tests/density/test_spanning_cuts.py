"""Genie and Lumbermark, against direct implementations of their definitions."""

import gc

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from partita.algorithms.run import RunContext
from partita.algorithms.spanning_cuts.lumbermark import RootedTree, find_cuts, label_nodes
from partita.algorithms.spatial.spanning import Edges
from partita.algorithms.tree import Tree
from partita.errors import UnsuitableData
from tests.support import run_job, run_predict

UNSCALED = {"prepare": {"scale": "none"}}
METHODS = ["genie", "lumbermark"]


def is_same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def build_sorted_edges(X):
    tree = minimum_spanning_tree(cdist(X, X)).tocoo()
    return Edges(tree.row.astype(np.int64), tree.col.astype(np.int64), tree.data).sort_by_length()


def compute_gini_index(sizes):
    return np.abs(sizes[:, None] - sizes).sum() / 2 / ((len(sizes) - 1) * sizes.sum())


def run_naive_genie(X, k, threshold):
    edges, labels = build_sorted_edges(X), np.arange(len(X))
    for _ in range(len(X) - k):
        sizes = np.bincount(labels)
        min_size = sizes[sizes > 0].min()
        a, b = labels[edges.a], labels[edges.b]
        is_eligible = a != b
        if compute_gini_index(sizes[sizes > 0]) > threshold:
            is_eligible &= (sizes[a] == min_size) | (sizes[b] == min_size)
        labels[labels == a[is_eligible.argmax()]] = b[is_eligible.argmax()]
    return labels


def make_rings_with_outliers():
    rng = np.random.default_rng(0)
    classes, angles = np.arange(600) % 2, rng.uniform(0, 2 * np.pi, 600)
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 1.5 * classes[:, None])
    return np.vstack([rng.normal(X, 0.08), [[6, 6], [-7, 5], [0, -8]]]), classes


@pytest.mark.parametrize("threshold", [0, 0.1, 0.3, 0.5, 1])
@pytest.mark.parametrize("k", [2, 7, 40])
def test_genie_matches_its_definition(threshold, k):
    X = np.random.default_rng(k).standard_t(3, (150, 3))
    outcome = run_job(
        X, UNSCALED | {"method": {"name": "genie", "k": k, "gini_threshold": threshold}}
    )
    assert is_same_partition(outcome.labels, run_naive_genie(X, k, threshold))
    expected_index = compute_gini_index(np.array(outcome.result.sizes))
    assert outcome.result.model.gini_index == pytest.approx(expected_index)
    assert (np.diff(outcome.linkage[:, 2]) >= 0).all()


@pytest.mark.parametrize("factor", [0, 0.25, 0.5])
def test_lumbermark_cuts_the_longest_edge_that_leaves_two_large_parts(factor):
    X = np.random.default_rng(1).standard_t(3, (200, 2))
    edges, n, k = build_sorted_edges(X), 200, 5
    is_internal = np.bincount(np.append(edges.a, edges.b)) > 1
    is_kept = np.ones(n - 1, bool)
    for count in range(2, k + 1):
        for edge in np.flatnonzero(is_kept)[::-1]:
            remaining = edges.take(is_kept & (np.arange(n - 1) != edge))
            graph = coo_array((remaining.lengths, remaining[:2]), shape=(n, n))
            expected = connected_components(graph, directed=False)[1]
            sizes = np.bincount(expected, is_internal)[expected[[edges.a[edge], edges.b[edge]]]]
            if sizes.min() >= max(4, factor * is_internal.sum() / count):
                is_kept[edge] = False
                break
    tree = RootedTree.from_edges(edges)
    cuts = find_cuts(tree, np.ones(n), k, 4, factor, RunContext())
    assert is_same_partition(label_nodes(tree.parents, cuts)[tree.nodes], expected)


@pytest.mark.parametrize("name", METHODS)
def test_rings_are_found_despite_outliers(name):
    X, classes = make_rings_with_outliers()
    outcome = run_job(X, {"method": {"name": name, "k": 2}})
    assert is_same_partition(outcome.labels[:600], classes)
    assert (run_predict(outcome, X)["labels"] == outcome.labels).all()


@pytest.mark.parametrize("name", METHODS)
def test_frequency_weights_equal_repeated_rows(name):
    rng = np.random.default_rng(3)
    X, weights = rng.normal(size=(120, 2)), rng.integers(1, 4, 120)
    spec = UNSCALED | {"method": {"name": name, "k": 4}}
    weighted = run_job(
        {"a": X[:, 0], "b": X[:, 1], "w": weights}, spec | {"columns": {"weight": "w"}}
    )
    repeated = run_job(X.repeat(weights, axis=0), spec)
    assert is_same_partition(weighted.labels.repeat(weights), repeated.labels)


@pytest.mark.parametrize("name", METHODS)
def test_k_may_equal_but_not_exceed_the_unique_row_count(name):
    table = {"x": [0.5, 0.5, 1.5, 4.5, 4.5, 9.5]}
    assert run_job(table, {"method": {"name": name, "k": 4}}).result.sizes == [2, 2, 1, 1]
    with pytest.raises(UnsuitableData, match="distinct rows"):
        run_job(table, {"method": {"name": name, "k": 5}})


def test_genie_frees_each_candidate_tree_without_the_garbage_collector():
    X = np.random.default_rng(0).normal(size=(60, 2))

    def count_trees():
        return sum(type(each) is Tree for each in gc.get_objects())

    run_job(X, {"method": {"name": "genie"}})  # Compiles the kernels.
    gc.collect()
    expected = count_trees()
    gc.disable()
    try:
        run_job(X, {"method": {"name": "genie"}})
        assert count_trees() == expected
    finally:
        gc.enable()
